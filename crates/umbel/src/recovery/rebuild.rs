//! Makes the tree of the edited tokens, with the skipped ones put back in error nodes.
//!
//! No production fits a node that holds an error, so every node of this tree is stored, with a plain code.

use super::tokens::TokenLine;
use crate::columns::Stretch;
use crate::pipeline::Job;
use crate::{Node, Tree};
use umbel_engine::tables::Symbol;
use umbel_engine::{Ending, Entry, Tally};

struct Builder<'b> {
    line: &'b TokenLine<'b>,
    entries: Vec<Entry>,
    /// The nodes that are open, each with its first entry.
    open: Vec<(Symbol, usize)>,
    /// The first of the lexer's entries that the tree does not have yet.
    next_entry: u32,
    tally: Tally,
}

/// With tokens that still do not parse, they are all one error.
pub(super) fn tree(job: Job, line: &TokenLine, is_repaired: bool) -> (Stretch, Tally) {
    let mut builder = Builder {
        line,
        entries: Vec::new(),
        open: Vec::new(),
        next_entry: 0,
        tally: Tally::default(),
    };
    let tables = job.grammar.tables();
    let mut tokens: Vec<_> = (0..line.len())
        .filter(|_| is_repaired)
        .map(|it| line.engine_token(line.terminal(it), it))
        .collect();
    let parsed = job.parse_given(&mut tokens).ok().filter(|it| it.0 == Ending::Accepted);
    drop(tokens);
    if let Some((.., entries, tally)) = parsed {
        let tree = Tree::from_entries(job.grammar, line.text.into(), &entries, Some(tally));
        drop(entries);
        let (mut walk, mut next_token) = (tree.walk(), 0);
        while let Some(node) = walk.next() {
            builder.close_to(walk.depth());
            builder.add(node, &mut next_token);
        }
    } else {
        let start = tables
            .production_codes()
            .find(|&it| u32::from(tables.symbol_of_code(it)) == tables.shape.root_symbol);
        builder.open.extend(start.map(|code| (tables.right_side(code)[0], 0)));
    }
    builder.close_to(1);
    builder.add_skipped(line.entries.codes.len() as u32 - 1, false);
    builder.close_to(0);
    (Stretch::of_entries(job.grammar, &builder.entries), builder.tally)
}

impl Builder<'_> {
    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some((symbol, first)) = self.open.pop()
        {
            let code = self.line.grammar.tables().plain_code(symbol);
            self.entries.push(Entry::new((self.entries.len() + 1 - first) as u32, code.into()));
            self.tally.nodes += 1;
        }
    }

    /// Copies the lexer's entries up to `end`.
    fn copy(&mut self, end: u32) {
        let lexed = self.line.entries;
        for entry in std::mem::replace(&mut self.next_entry, end)..end {
            self.entries
                .push(Entry::new(lexed.values[entry as usize], lexed.codes[entry as usize].into()));
            let is_whole = lexed.is_whole_token(entry);
            self.tally.nodes += u64::from(is_whole);
            self.tally.tokens += u32::from(is_whole && entry as usize + 1 < lexed.codes.len());
        }
    }

    fn add_skipped(&mut self, end: u32, even_if_none: bool) {
        if self.next_entry < end || even_if_none {
            let depth = self.open.len();
            self.open.push((self.line.grammar.tables().error_symbol(), self.entries.len()));
            self.copy(end.max(self.next_entry));
            self.close_to(depth);
        }
    }

    /// Skipped tokens go in the highest node between their neighbours, or else in place of Bison's `error`.
    fn add(&mut self, node: Node, next_token: &mut usize) {
        let (line, tables) = (self.line, self.line.grammar.tables());
        let is_error =
            |index: usize| u32::from(line.terminal(index)) == tables.shape.error_terminal;
        let start_after = |index: usize| {
            let entry = (index..line.len()).find_map(|it| line.entry(it));
            entry.map_or(0, |entry| line.entries.first_of(entry))
        };
        // What was skipped before a run of missing tokens has gone in before the first of them.
        let follows_real = *next_token == 0 || line.entry(*next_token - 1).is_some();
        if !self.open.is_empty()
            && *next_token < line.len()
            && follows_real
            && !is_error(*next_token)
        {
            self.add_skipped(start_after(*next_token), false);
        }
        if !node.is_token() {
            return self.open.push((node.symbol(), self.entries.len()));
        }
        let index = node.tree().entries().values[node.entry() as usize] as usize;
        *next_token = index + 1;
        match line.entry(index) {
            Some(entry) => {
                self.next_entry = line.entries.first_of(entry);
                self.copy(entry + 1);
            }
            None if is_error(index) => self.add_skipped(start_after(index), true),
            None => {
                let offset =
                    self.next_entry.checked_sub(1).map_or(0, |it| line.entries.token_span(it).end);
                self.entries.push(Entry::new(
                    offset as u32,
                    tables.missing_code(line.terminal(index)).into(),
                ));
                self.tally.nodes += 1;
            }
        }
    }
}
