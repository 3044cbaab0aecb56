//! The fewest tokens that finish a parse.

use super::graph::Heads;
use super::neighbours::Neighbours;
use super::stacks::Stacks;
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
    plainest_first: std::sync::OnceLock<Vec<Symbol>>,
    neighbours: std::sync::OnceLock<Neighbours>,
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
        let (plainest_first, neighbours) = Default::default();
        let mut this = Self { lens, codes, has_error_rules, plainest_first, neighbours };
        let mut has_changed = true;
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

    /// The terminals in the order in which edits put them in.
    pub fn plainest_first(&self, grammar: &crate::Grammar) -> &[Symbol] {
        self.plainest_first.get_or_init(|| {
            let mut terminals: Vec<_> = grammar.tables().text_terminals().collect();
            terminals.sort_by_key(|&it| super::search::plainness(grammar, it));
            terminals
        })
    }

    pub fn neighbours(&self, tables: &Tables) -> &Neighbours {
        self.neighbours.get_or_init(|| Neighbours::new(tables))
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

    /// A search for the shortest way, where each step finishes one item of the top state. No step leads up the
    /// stack, so it settles one node at a time, and keeps little but the steps that add tokens.
    pub fn completion(&self, stacks: &mut Stacks, heads: Heads) -> Option<Vec<Symbol>> {
        let (tables, root) = (stacks.tables, stacks.tables.shape.root_symbol as Symbol);
        // Each step's last, and the symbols that it adds.
        let mut steps: Vec<(usize, &[Symbol])> = vec![(0, &[])];
        let mut queue = BinaryHeap::new();
        for head in heads {
            if head == 0 {
                let whole = tables.right_side(self.codes[usize::from(root)]);
                queue.push((0, Reverse(self.len(&[root])), 0, (0, whole)));
            }
            let state = stacks.state(head);
            queue.extend(stacks.below(head).map(|below| (below, Reverse(0), state, steps[0])));
        }
        let (mut node, mut settled, mut n_settled) = (0, Vec::new(), 0);
        while let Some((below, Reverse(len), state, step)) = queue.pop() {
            if std::mem::replace(&mut node, below) != below {
                settled.clear();
            }
            if stacks.is_spent() {
                return None;
            } else if len > FREE_TOKENS + TOKENS_PER_NODE * n_settled || settled.contains(&state) {
                continue;
            } else if state == 0 {
                let before = |&(last, _): &(usize, _)| (last != 0).then(|| steps[last]);
                let path: Vec<_> = std::iter::successors(Some(step), before).collect();
                let mut tokens = Vec::new();
                path.iter().rev().for_each(|step| self.expand(tables, step.1, &mut tokens));
                return Some(tokens);
            }
            settled.push(state);
            n_settled += 1;
            steps.extend((!step.1.is_empty()).then_some(step));
            let last = if step.1.is_empty() { step.0 } else { steps.len() - 1 };
            for item in tables.kernel(state).iter().filter(|item| item.n_popped > 0) {
                let symbol = tables.symbol_of_code(item.code);
                let rest = &tables.right_side(item.code)[item.n_popped.into()..];
                let longer = Reverse(len + self.len(rest));
                for (exposed, under) in stacks.exposed(below, usize::from(item.n_popped) - 1) {
                    let next = if symbol == root { 0 } else { tables.goto(under, symbol) };
                    if symbol == root || next != 0 {
                        queue.push((exposed, longer, next, (last, rest)));
                    }
                }
                stacks.work += 2;
            }
        }
        None
    }
}
