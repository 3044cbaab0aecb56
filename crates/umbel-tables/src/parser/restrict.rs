//! Finds what ANTLR's preferred parse never starts after certain reductions. This is `absorb`'s
//! argument for the conflicts that stay in the tables, applied to the stack at hand.
//!
//! Say that a production is reduced that would rather have taken one more *item* of a list, and that,
//! with no token between, the parser comes to a state where that same item is predicted. If the item
//! can be deleted from every place that predicts it there, then moving it into the reduced production
//! gives a smaller parse. So that branch need not start the item, or anything that only leads to it.
//!
//! Statements in a list of batches are the usual case. Without this, the branch that starts a new batch
//! lives as long as the statements go on.

use super::absorb::absorbed_by;
use super::automaton::{Automaton, Item, first_items};
use crate::analysis::Analysis;
use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Restrictions {
    /// By production, the item that it would rather have taken, and the terminals that start that.
    pub absorbed: FxHashMap<usize, (NonterminalId, FixedBitSet)>,
    /// By LR(0) state, each such item with the symbols that need not be pushed after it.
    pub barred: FxHashMap<u32, Vec<(NonterminalId, FixedBitSet)>>,
}

impl Restrictions {
    pub fn new(cfg: &Cfg, analysis: &Analysis, automaton: &Automaton) -> Self {
        let only =
            |parts: &[Part]| if let [Part::Nonterminal(it)] = *parts { Some(it) } else { None };
        let item_of = |list| {
            cfg.productions_of(list).filter(|it| it.is_turn()).find_map(|it| only(it.appended()?))
        };
        let items: FxHashSet<_> =
            (0..cfg.nonterminals.len()).map(NonterminalId).filter_map(item_of).collect();
        let deletions = Deletions::new(cfg);

        let mut this = Self::default();
        let mut wanted = FxHashSet::default();
        for (index, production) in cfg.productions.iter().enumerate() {
            let taken = absorbed_by(cfg, production, false).into_iter().filter_map(only);
            let as_item = |it| {
                item_of(it)
                    .filter(|&item| deletions.has(it, &[Part::Nonterminal(item)]))
                    .unwrap_or(it)
            };
            let mut first = FixedBitSet::with_capacity(cfg.n_terminals);
            if let Some(item) = taken.map(as_item).filter(|it| items.contains(it)).min()
                && !analysis.add_first(&[Part::Nonterminal(item)], &mut first)
            {
                this.absorbed.insert(index, (item, first));
                wanted.insert(item);
            }
        }
        for (state, index) in automaton.states.iter().zip(0..) {
            let kernel = &automaton.kernels[index as usize];
            let candidates: Vec<_> =
                state.predicted.iter().filter(|it| wanted.contains(it)).collect();
            if candidates.is_empty() || !kernel.iter().any(|&item| deletions.can_skip(item)) {
                continue;
            }
            let needed = deletions.needed(kernel, &state.predicted);
            for &item in candidates.into_iter().filter(|it| !needed[it.0]) {
                let mut barred = symbols_after(cfg, kernel, Some(item));
                barred.toggle_range(..);
                let mut pushed = FixedBitSet::with_capacity(cfg.n_symbols());
                pushed.extend(state.transitions.iter().map(|&(symbol, _)| symbol.into()));
                this.barred.entry(index).or_default().push((item, &barred & &pushed));
            }
        }
        let used: FxHashSet<_> = this.barred.values().flatten().map(|&(item, _)| item).collect();
        this.absorbed.retain(|_, (item, _)| used.contains(item));
        this
    }
}

/// Says where a symbol can be deleted, leaving a parse with the same decisions before it.
struct Deletions<'a> {
    cfg: &'a Cfg,
    right_sides: FxHashSet<(NonterminalId, &'a [Part])>,
}

impl<'a> Deletions<'a> {
    fn new(cfg: &'a Cfg) -> Self {
        Self { cfg, right_sides: cfg.productions.iter().map(|it| (it.lhs, &it.rhs[..])).collect() }
    }

    fn has(&self, lhs: NonterminalId, rhs: &[Part]) -> bool {
        self.right_sides.contains(&(lhs, rhs))
    }

    /// Whether the item's own nonterminal can do without the symbol after the dot.
    fn can_skip(&self, item: Item) -> bool {
        let production = &self.cfg.productions[item.production as usize];
        let (lhs, dot) = (production.lhs, item.dot as usize);
        let [_, rest @ ..] = item.rest(self.cfg) else { return false };
        if dot > 0 {
            let before = production.split_steps(dot).0;
            let mut others = self.cfg.productions_of(lhs);
            return (dot == 1 && rest.is_empty() && production.is_turn())
                || others
                    .any(|it| it.rhs.get(dot..) == Some(rest) && it.split_steps(dot).0 == before);
        }
        // A list is its first item, alone or before a list of the others.
        let has_list = |list| {
            let mut productions = self.cfg.productions_of(list);
            productions.all(|it| match it.appended() {
                Some(item) => self.has(list, item),
                None => self.has(lhs, &it.rhs) && self.has(lhs, &[&it.rhs, rest].concat()),
            })
        };
        self.has(lhs, rest) || matches!(*rest, [Part::Nonterminal(list)] if has_list(list))
    }

    /// The predicted nonterminals that cannot be deleted from some place.
    fn needed(&self, kernel: &[Item], predicted: &[NonterminalId]) -> FixedBitSet {
        let cfg = self.cfg;
        let mut pending = Vec::new();
        for item in
            kernel.iter().copied().chain(predicted.iter().flat_map(|&it| first_items(cfg, it)))
        {
            // A unit can go whenever its own nonterminal can.
            if let [Part::Nonterminal(next), rest @ ..] = item.rest(cfg)
                && (item.dot > 0 || !rest.is_empty())
                && !self.can_skip(item)
            {
                pending.push(*next);
            }
        }
        let mut needed = FixedBitSet::with_capacity(cfg.nonterminals.len());
        while let Some(nonterminal) = pending.pop() {
            if !needed.put(nonterminal.0) && !self.has(nonterminal, &[]) {
                let units = cfg.productions_of(nonterminal).filter(|it| it.rhs.len() == 1);
                pending.extend(units.filter_map(|it| {
                    if let Part::Nonterminal(child) = it.rhs[0] { Some(child) } else { None }
                }));
            }
        }
        needed
    }
}

/// The symbols that can be pushed after `kernel` if `left_out` is never predicted.
pub(super) fn symbols_after(
    cfg: &Cfg,
    kernel: &[Item],
    left_out: Option<NonterminalId>,
) -> FixedBitSet {
    let (mut symbols, mut pending) = (FixedBitSet::with_capacity(cfg.n_symbols()), kernel.to_vec());
    while let Some(item) = pending.pop() {
        match item.rest(cfg).first() {
            Some(&Part::Nonterminal(next))
                if Some(next) == left_out || symbols.put(cfg.symbol(next).into()) => {}
            Some(&Part::Nonterminal(next)) => pending.extend(first_items(cfg, next)),
            Some(&Part::Tokens(set)) => symbols.union_with(&cfg.sets[set]),
            None => {}
        }
    }
    symbols
}
