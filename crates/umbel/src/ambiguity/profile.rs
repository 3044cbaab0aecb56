//! Finds the conflicts that an input meets, and how long each keeps several stacks alive.

use super::{TokenList, observe};
use crate::pipeline::Goal;
use crate::position::LineIndex;
use crate::{Error, Input, Parser, Position};
use rustc_hash::FxHashMap;
use umbel_engine::tables::{Action, Symbol};
use umbel_engine::{Level, Observer, Tables};

/// One conflict of a grammar, as an input met it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fork {
    /// The rules that the choices belong to.
    pub rules: Vec<String>,
    /// What the parser could do: `shift`, or `reduce` and a production.
    pub choices: Vec<String>,
    /// How often it split a single stack.
    pub count: u64,
    /// The tokens from each of those places until one stack was left.
    pub tokens: u64,
    /// Where the longest such stretch began, and its number of tokens.
    pub longest: (Position, u64),
}

struct Profiler<'t> {
    tables: &'t Tables<'t>,
    n_tokens: usize,
    /// The state, the terminal and the token of the fork that is open.
    open: Option<(u32, Symbol, usize)>,
    stretches: Vec<(u32, Symbol, std::ops::Range<usize>)>,
}

impl Observer for Profiler<'_> {
    const CHOOSES: bool = true;
    const PRUNES: bool = true;

    fn level(&mut self, level: &Level) -> bool {
        let action_of =
            |state| self.tables.actions[self.tables.action_id(state, level.terminal) as usize];
        let fork = level.heads().find(|&state| action_of(state).kind == Action::FORK);
        self.open = self.open.or(fork.map(|state| (state, level.terminal, self.n_tokens)));
        self.n_tokens += 1;
        true
    }

    fn rejoin(&mut self, _: usize, _: impl Iterator<Item = Option<u32>>) {
        let open = self.open.take();
        self.stretches
            .extend(open.map(|(state, terminal, first)| (state, terminal, first..self.n_tokens)));
    }
}

impl Parser {
    /// The conflicts that split the parser's stack on a valid input, the costliest first.
    pub fn profile<'a>(&self, input: impl Into<Input<'a>>) -> Result<Vec<Fork>, Error> {
        let (job, tables) = (self.job(Goal::Counts), self.grammar.tables());
        let tokens = self.parser_tokens(input.into())?;
        let (list, lines) = (TokenList::new(&tokens), LineIndex::new(&tokens.text));
        let start = || Profiler { tables, n_tokens: 0, open: None, stretches: Vec::new() };
        let mut forks: FxHashMap<Vec<Option<u16>>, Fork> = FxHashMap::default();
        for (state, terminal, stretch) in observe(job, &tokens, &list, start)?.stretches {
            let fork = &tables.actions[tables.action_id(state, terminal) as usize];
            let actions = || tables.branches(fork).map(|id| &tables.actions[id as usize]);
            let codes = actions().map(|it| (it.kind == Action::REDUCE).then(|| it.node.code()));
            let fork = forks.entry(codes.collect()).or_insert_with(|| Fork {
                rules: self.grammar.rules_of_fork(fork),
                choices: actions().map(|action| self.grammar.describe(action)).collect(),
                count: 0,
                tokens: 0,
                longest: (Position { line: 1, column: 1 }, 0),
            });
            fork.count += 1;
            fork.tokens += stretch.len() as u64;
            if stretch.len() as u64 > fork.longest.1 {
                fork.longest = (
                    lines.position(&tokens.text, list.tokens[stretch.start].1.start),
                    stretch.len() as u64,
                );
            }
        }
        let mut forks: Vec<_> = forks.into_values().collect();
        forks.sort_by_key(|fork| (std::cmp::Reverse(fork.tokens), fork.longest));
        Ok(forks)
    }
}
