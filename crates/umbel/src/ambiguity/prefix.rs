//! The longest prefix of a text that the start rule matches.
//!
//! Its tables allow any one token after the start rule, so GLR reduces that rule wherever it can end.

use super::{TokenList, explore};
use crate::Error;
use crate::columns::Stretch;
use crate::pipeline::{Goal, Job};
use umbel_engine::tables::{CodeInfo, Symbol};
use umbel_engine::{Boundary, Ending, Entry, Level, Observer, Tables, Tally};

/// Notes the last token before which the start rule was whole.
struct Ends<'t> {
    tables: &'t Tables<'t>,
    start_symbol: Symbol,
    n_tokens: usize,
    longest: Option<usize>,
}

impl Observer for Ends<'_> {
    const CHOOSES: bool = false;

    fn level(&mut self, level: &Level) -> bool {
        let is_start = |item| {
            matches!(
                level.stretch(item),
                umbel_engine::Stretch::Reduction { start: Boundary::Frame(0), n_left: 0 }
            ) && level
                .steps(item)
                .any(|step| self.tables.symbol_of_code(step.code) == self.start_symbol)
        };
        if level.items().any(is_start) {
            self.longest = Some(self.n_tokens);
        }
        self.n_tokens += 1;
        true
    }

    fn rejoin(&mut self, _: usize, _: impl Iterator<Item = Option<u32>>) {}
}

/// The tree of the longest prefix of `text`, which is no sentence as a whole.
pub(crate) fn parse_prefix(job: Job, text: &[u8]) -> Result<Option<(Stretch, Tally)>, Error> {
    let job = Job::new(job.runtime, job.grammar.for_prefixes()?, Goal::Counts);
    let (tables, list) =
        (job.grammar.tables(), TokenList::new(&job.run_one(text.into())?.into_tokens()));
    let is_root = |info: &&CodeInfo| u32::from(info.symbol) == tables.shape.root_symbol;
    let root = tables.codes.iter().find(is_root).expect("a grammar that parses has a root");
    let (start_symbol, n_tokens) = (tables.right_sides[root.right_side as usize], 0);
    let (_, _, ends) =
        explore(job, &list, || Ends { tables, start_symbol, n_tokens, longest: None })?;
    let Some(&(n_entries, ref next)) = ends.longest.map(|token| &list.tokens[token]) else {
        return Ok(None);
    };
    // Only the root takes a character that nothing matches, so that ends the start rule here.
    let mut tokens = list.entries[..n_entries].to_vec();
    tokens.extend(
        [tables.shape.unmatched_tag, tables.shape.eof_tag]
            .map(|tag| Entry::new(next.start as u32, tag)),
    );
    let (ending, _, entries, tally) = job.parse_given(&mut tokens)?;
    debug_assert_ne!(ending, Ending::Error);
    job.judge(text, ending, next.start as u32)?;
    let tally = Tally { nodes: tally.nodes - 1, tokens: tally.tokens - 1, ..tally };
    Ok(Some((Stretch::of_entries(job.grammar, &entries), tally)))
}
