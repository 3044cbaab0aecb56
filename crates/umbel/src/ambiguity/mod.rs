//! Every parse of an input, not just the preferred one: counted, kept in a forest, or traced.
//!
//! Each is an observer of the engine's GLR driver, run on the grammar's step-by-step tables.

mod count;
mod counter;
mod dense;
mod dot;
mod forest;
mod prefix;
mod profile;
mod trace;
mod trees;
mod wavefront;

pub use count::Count;
pub(crate) use dense::Dense;
pub use forest::{Derivation, Forest, ForestNode};
pub(crate) use prefix::parse_prefix;
pub use profile::Fork;
pub use trees::Trees;

use crate::pipeline::{Goal, Job, Parsed};
use crate::{Error, Input, Parser, Tokens};
use std::io::Write;
use std::ops::Range;
use umbel_engine::tables::{CodeInfo, LONG_TOKEN_END};
use umbel_engine::{Ending, Entry, Observer, explore_all};

/// The tokens of one input, as the engine takes them.
pub(crate) struct TokenList {
    pub entries: Vec<Entry>,
    /// Where each token starts in `entries`, and its offsets. The end of the input is last.
    pub tokens: Vec<(usize, Range<usize>)>,
}

impl TokenList {
    pub fn new(tokens: &Tokens) -> Self {
        let columns = tokens.stretch.entries();
        let mut list = Self { entries: Vec::new(), tokens: Vec::new() };
        for (index, (&code, &value)) in columns.codes.iter().zip(columns.values).enumerate() {
            let (info, span) = (columns.info(index as u32), columns.token_span(index as u32));
            let terminal = if info.len == CodeInfo::LONG { LONG_TOKEN_END } else { info.symbol };
            list.entries.push(Entry::new(value, u32::from(terminal) << 16 | u32::from(code)));
            match list.tokens.last_mut() {
                Some(last) if terminal == LONG_TOKEN_END => last.1 = span,
                _ => list.tokens.push((index, span)),
            }
        }
        list
    }

    pub fn entries_of(&self, token: usize) -> &[Entry] {
        let end = self.tokens.get(token + 1).map_or(self.entries.len(), |next| next.0);
        &self.entries[self.tokens[token].0..end]
    }

    /// The offsets of the tokens with these indices. With none, it is empty at the next token.
    fn span(&self, indices: &Range<u32>) -> Range<usize> {
        let start = self.tokens[indices.start as usize].1.start;
        start..if indices.is_empty() { start } else { self.tokens[indices.end as usize - 1].1.end }
    }
}

impl Parser {
    /// The exact number of parses of an input, after precedence.
    ///
    /// ```
    /// let parser = umbel::Parser::new(&umbel::Grammar::bundled("rna")?);
    /// assert_eq!(parser.count("acuggau")?.to_string(), "361");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn count<'a>(&self, input: impl Into<Input<'a>>) -> Result<Count, Error> {
        // The one result leaves the stream as the sink's error.
        match self.count_each([((), input.into())], |(), count| count, Err) {
            Err(count) => count,
            Ok(()) => unreachable!("every input has a result"),
        }
    }

    /// Like [`parse_each`](Self::parse_each), for what [`count`](Self::count) gives. Densely
    /// ambiguous inputs of one length are counted together, on the GPU if the parser uses it.
    pub fn count_each<'a, K: Send, R: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = (K, Input<'a>)>,
        map: impl Fn(K, Result<Count, Error>) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.stepwise() {
            Ok(stepwise) => count::count_each(&stepwise, inputs.into_iter(), map, sink),
            Err(Error::Grammar(problems)) => inputs
                .into_iter()
                .map(|(key, _)| map(key, Err(Error::Grammar(problems.clone()))))
                .try_for_each(sink),
            Err(_) => unreachable!("only the grammar can keep its tables from being built"),
        }
    }

    /// Every parse of an input, with what they have in common shared.
    ///
    /// ```
    /// let forest = umbel::Parser::new(&umbel::Grammar::bundled("rna")?).forest("au")?;
    /// let trees: Vec<_> = forest.trees().map(|tree| tree.to_string()).collect();
    /// assert_eq!(trees, ["(S (S a) (S u))", "(S a u)"]);
    /// assert_eq!(forest.root().derivations().count(), 2);
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn forest<'a>(&self, input: impl Into<Input<'a>>) -> Result<Forest<'a>, Error> {
        let stepwise = self.stepwise()?;
        Forest::new(&stepwise, stepwise.parser_tokens(input.into())?)
    }

    /// Writes a line for every shift, reduction, fork, merge and dead branch. The outer result is
    /// that of writing, and the inner one the verdict on the input.
    pub fn trace<'a>(
        &self,
        input: impl Into<Input<'a>>,
        out: &mut impl Write,
    ) -> std::io::Result<Result<(), Error>> {
        match self
            .stepwise()
            .and_then(|stepwise| Ok((stepwise.parser_tokens(input.into())?, stepwise)))
        {
            Ok((tokens, stepwise)) => trace::trace(&stepwise, &tokens, out),
            Err(error) => Ok(Err(error)),
        }
    }

    /// The tokens as the hooks leave them.
    fn parser_tokens<'a>(&self, input: Input<'a>) -> Result<Tokens<'a>, Error> {
        self.job(Goal::Counts).run_one(input).map(Parsed::into_tokens)
    }

    /// This parser with the grammar's step-by-step tables.
    pub(crate) fn stepwise(&self) -> Result<Self, Error> {
        Ok(self.for_grammar(self.grammar.stepwise()?))
    }
}

/// Runs GLR under an observer, over a whole sentence.
fn observe<O: Observer>(
    job: Job,
    tokens: &Tokens,
    list: &TokenList,
    start: impl FnMut() -> O,
) -> Result<O, Error> {
    let (ending, offset, observer) = explore(job, list, start)?;
    job.judge(&tokens.text, ending, offset).map(|()| observer)
}

/// Returns how GLR ended, and where. `start` is called again if the engine needs a larger arena.
fn explore<O: Observer>(
    job: Job,
    list: &TokenList,
    mut start: impl FnMut() -> O,
) -> Result<(Ending, u32, O), Error> {
    let (mut entries, limit) = (list.entries.clone(), job.step_limit(list.entries.len()));
    let (ending, index, observer) = job.with_arena(|arena| {
        let mut observer = start();
        // SAFETY: the tokens were lexed with these tables.
        let (ending, index) = unsafe {
            explore_all(job.grammar.tables(), &mut entries, (arena, limit), &mut observer)
        };
        (ending != Ending::Full).then_some((ending, index, observer))
    })?;
    Ok((ending, entries[index].value(), observer))
}
