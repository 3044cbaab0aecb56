//! The fewest tokens that finish a parse.

use super::stacks::{Heads, Stacks};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use umbel_engine::Tables;
use umbel_engine::tables::{EOF, N_RESERVED_TERMINALS, Symbol};

/// The cost of what no text can stand for.
const NEVER: u64 = 1 << 40;
/// No completion has more tokens than this, or than so many for each node that it passes.
const FREE_TOKENS: u64 = 10_000;
const TOKENS_PER_NODE: u64 = 8;

/// The shortest text of each symbol.
pub(crate) struct Yields {
    /// Its number of tokens.
    lens: Vec<u64>,
    /// For a nonterminal, the production that gives it.
    codes: Vec<u16>,
    pub has_error_rules: bool,
}

impl Yields {
    pub fn new(tables: &Tables) -> Self {
        let shape = &tables.shape;
        let first_len = |symbol: u32| match symbol {
            _ if symbol == u32::from(EOF) => 0,
            _ if symbol == shape.error_terminal || symbol < u32::from(N_RESERVED_TERMINALS) => {
                NEVER
            }
            _ if symbol < shape.n_terminals => 1,
            _ => NEVER,
        };
        let has_error_rules =
            tables.right_sides.iter().any(|&it| u32::from(it) == shape.error_terminal);
        let (lens, codes) =
            ((0..shape.n_symbols).map(first_len).collect(), vec![0; shape.n_symbols as usize]);
        let (mut this, mut has_changed) = (Self { lens, codes, has_error_rules }, true);
        while std::mem::take(&mut has_changed) {
            for code in tables.production_codes().rev() {
                let (symbol, len) =
                    (usize::from(tables.symbol_of_code(code)), this.len(tables.right_side(code)));
                if len < this.lens[symbol] {
                    (this.lens[symbol], this.codes[symbol], has_changed) = (len, code, true);
                }
            }
        }
        this
    }

    pub fn len(&self, symbols: &[Symbol]) -> u64 {
        symbols.iter().map(|&it| self.lens[usize::from(it)]).sum::<u64>().min(NEVER)
    }

    /// Adds the shortest text of symbols that have one, without `EOF`.
    pub fn expand(&self, tables: &Tables, symbols: &[Symbol], tokens: &mut Vec<Symbol>) {
        let mut pending: Vec<_> = symbols.iter().rev().copied().collect();
        while let Some(symbol) = pending.pop() {
            match self.lens[usize::from(symbol)] {
                0 | NEVER => {}
                _ if tables.is_terminal(symbol) => tokens.push(symbol),
                _ => {
                    pending.extend(tables.right_side(self.codes[usize::from(symbol)]).iter().rev())
                }
            }
        }
    }

    /// Dijkstra's search, where each step finishes one item of the top state.
    pub fn completion(&self, stacks: &mut Stacks, heads: Heads) -> Option<Vec<Symbol>> {
        let tables = stacks.tables;
        // Each step's last, and the symbols that it adds.
        let mut steps: Vec<(usize, &[Symbol])> = vec![(0, &[])];
        let (mut queue, mut seen) = (BinaryHeap::new(), FxHashSet::default());
        for head in heads {
            if head == 0 {
                queue.push((
                    Reverse(self.len(&[tables.shape.root_symbol as Symbol])),
                    0,
                    0,
                    steps.len(),
                ));
                steps.push((0, tables.right_side(self.codes[tables.shape.root_symbol as usize])));
            }
            queue
                .extend(stacks.below(head).map(|below| (Reverse(0), below, stacks.state(head), 0)));
        }
        while let Some((Reverse(len), below, state, mut step)) = queue.pop() {
            if len > FREE_TOKENS + TOKENS_PER_NODE * seen.len() as u64 || stacks.is_spent() {
                return None;
            } else if state == 0 {
                let (mut path, mut tokens) = (Vec::new(), Vec::new());
                while step != 0 {
                    path.push(steps[step].1);
                    step = steps[step].0;
                }
                path.into_iter()
                    .rev()
                    .for_each(|symbols| self.expand(tables, symbols, &mut tokens));
                return Some(tokens);
            } else if !seen.insert((below, state)) {
                continue;
            }
            for item in tables.kernel(state).iter().filter(|item| item.n_popped > 0) {
                let (symbol, rest) = (
                    tables.symbol_of_code(item.code),
                    &tables.right_side(item.code)[item.n_popped.into()..],
                );
                for exposed in stacks.beneath(below, usize::from(item.n_popped) - 1).to_vec() {
                    let is_root = u32::from(symbol) == tables.shape.root_symbol;
                    let next = if is_root { 0 } else { tables.goto(stacks.state(exposed), symbol) };
                    if is_root || next != 0 {
                        queue.push((Reverse(len + self.len(rest)), exposed, next, steps.len()));
                        steps.push((step, rest));
                    }
                }
                stacks.work += 2;
            }
        }
        None
    }
}
