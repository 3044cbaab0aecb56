//! ANTLR's tree for a densely ambiguous text, found by a search from the top.
//!
//! That tree is the first that a backtracking parser finds if it tries each decision's alternatives in order. GLR
//! keeps every reading of a text such as `a + b + …` alive until the end, which takes cubic time where statements need
//! no `;`. But in such a text nearly any choice leads to some parse, so the search seldom has to go back.
//!
//! `search` is that parser, and `calls` is its memory. `ways` filters choices by the next token, with the
//! sets of `terminals`, and `debts` by the number of tokens left. `groups` holds the finished subtrees.

mod calls;
mod debts;
mod groups;
mod search;
mod terminals;
mod ways;

use crate::ambiguity::TokenList;
use crate::pipeline::FirstError;
use debts::Debts;
use search::{Search, Stop};
use umbel_engine::tables::Symbol;
use umbel_engine::{Entry, Tables, Tally};

/// How a search ended.
pub(crate) enum Finding {
    Tree(Vec<Entry>, Tally),
    Error(FirstError),
}

/// A search that can be given more steps, a few at a time.
pub(crate) struct Descent<'d> {
    tables: &'d Tables<'d>,
    list: &'d TokenList,
    terminals: &'d [Symbol],
    /// `None` once it has run out of memory.
    search: Option<Search<'d>>,
    n_steps: u64,
    /// The number of steps at which to look again for a terminal that is worth counting.
    next_audit: u64,
}

impl<'d> Descent<'d> {
    /// The tables must have rules for a search. `terminals` are those of the list's tokens.
    pub fn new(tables: &'d Tables<'d>, list: &'d TokenList, terminals: &'d [Symbol]) -> Self {
        let search = Some(Search::new(tables, list, terminals, None));
        Self { tables, list, terminals, search, n_steps: 0, next_audit: terminals.len() as u64 }
    }

    /// Goes on until it has taken `limit` steps since it began.
    pub fn run(&mut self, limit: u64) -> Option<Finding> {
        while self.n_steps < limit {
            let search = self.search.as_mut()?;
            match search.run(&mut self.n_steps, limit.min(self.next_audit)) {
                Stop::Parsed(entries, tally) => return Some(Finding::Tree(entries, tally)),
                // Counting stops parses before they reach the error.
                Stop::Exhausted if search.counts_debts() => self.restart(None),
                Stop::Exhausted => {
                    let (token, expected) = search.first_error();
                    let (span, terminal) =
                        (self.list.tokens[token].1.clone(), self.terminals[token]);
                    return Some(Finding::Error(FirstError { span, terminal, expected }));
                }
                Stop::Full => self.search = None,
                Stop::Spent if self.n_steps >= self.next_audit => {
                    self.next_audit = self.n_steps.saturating_mul(2);
                    if let Some(set) = search.most_overdrawn() {
                        self.restart(Some(Debts::new(self.tables, self.terminals, set)));
                    }
                }
                Stop::Spent => {}
            }
        }
        None
    }

    fn restart(&mut self, debts: Option<Debts>) {
        self.search = Some(Search::new(self.tables, self.list, self.terminals, debts));
        self.next_audit = u64::MAX;
    }
}
