//! Picks the states that lanes start from: those with a left-recursive list on top of the stack.
//!
//! Adding an item to such a list returns to the same state whatever lies beneath, so a lane can
//! parse any number of items knowing nothing else. A list has a state for each place where it is used,
//! and most of those take an item alike. They make one *family*, whose guess is a state of its own. It
//! has their cells for an item, and ends the run wherever else any of them could go on.

use super::automaton::{Automaton, Item};
use super::layout::Row;
use super::restrict::symbols_after;
use super::rows::Rows;
use crate::analysis::Analysis;
use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use umbel_engine::tables::{Action, CutMasks, Guess, LONG_TOKEN_END, Symbol};

/// The most guesses up to the end of each tier: sequences such as statements, then lists with
/// separators, then chains of operators. Within a tier, states nearer the start come first.
const TIER_ENDS: [usize; 3] = [28, 56, 64];

pub(crate) struct Guesses {
    pub guesses: Vec<Guess>,
    pub masks: Vec<CutMasks>,
    pub tiers: [u64; 3],
    /// For each row, the row of zeros first, one more than the index of its guess; or else zero.
    pub of_row: Vec<u8>,
}

/// The turns of a list that one LR(0) state has.
struct List {
    nonterminal: NonterminalId,
    tier: usize,
    first: FixedBitSet,
    /// The columns that taking an item reads.
    columns: FixedBitSet,
}

impl List {
    fn of(cfg: &Cfg, analysis: &Analysis, kernel: &[Item]) -> Option<Self> {
        let production_of = |item: &Item| &cfg.productions[item.production as usize];
        let is_turn = |item: &Item| {
            item.dot == 1 && production_of(item).appended().is_some_and(|it| !it.is_empty())
        };
        let turns: Vec<Item> = kernel.iter().copied().filter(is_turn).collect();
        let nonterminal = production_of(turns.first()?).lhs;
        let (mut tier, mut first) = (2, FixedBitSet::with_capacity(cfg.n_terminals));
        for item in turns.iter().map(|turn| turn.rest(cfg)) {
            // Bison's lists are rules like any other, so only their shape tells them from operators.
            let is_operator = cfg.is_visible(nonterminal)
                && (!cfg.is_bison || item.last() == Some(&Part::Nonterminal(nonterminal)));
            tier = tier.min(if is_operator {
                2
            } else {
                usize::from(matches!(item, [Part::Tokens(_), ..]))
            });
            analysis.add_first(item, &mut first);
        }
        let columns = &symbols_after(cfg, &turns, None) | &first;
        Some(Self { nonterminal, tier, first, columns })
    }
}

struct Family {
    core: u32,
    /// Those of its first row, for an item.
    cells: Vec<(usize, u32)>,
    rows: Vec<usize>,
}

/// Tells which forks are alike from a guess. There, all reductions that end the list and make one symbol are the
/// same, since none is ever taken.
#[derive(Default)]
struct Forks {
    known: FxHashMap<(u32, Symbol), u32>,
    first_with: FxHashMap<Vec<Branch>, u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Branch {
    Action(u32),
    Ending(Symbol),
}

impl Forks {
    /// The first action to be met that is like this one in a state of `list`.
    fn alike(&mut self, rows: &Rows, id: u32, list: Symbol) -> u32 {
        let fork = &rows.actions[id as usize];
        if fork.kind != Action::FORK {
            return id;
        }
        *self.known.entry((id, list)).or_insert_with(|| {
            let ids = rows.forks[fork.branches as usize..].iter().take_while(|&&id| id != 0);
            let branches = ids.map(|&id| match &rows.actions[id as usize] {
                it if it.kind == Action::REDUCE && it.pop() > 0 && it.symbol() != list => {
                    Branch::Ending(it.symbol())
                }
                _ => Branch::Action(id),
            });
            *self.first_with.entry(branches.collect()).or_insert(id)
        })
    }
}

impl Guesses {
    /// Also adds each guess's rows.
    pub(super) fn new(
        cfg: &Cfg,
        analysis: &Analysis,
        automaton: &Automaton,
        rows: &mut Rows,
    ) -> Self {
        let mut lists: FxHashMap<u32, List> = (0..)
            .zip(&automaton.kernels)
            .filter_map(|(core, kernel)| Some((core, List::of(cfg, analysis, kernel)?)))
            .collect();
        let endings = |lists: &FxHashMap<u32, List>, is_chosen: &dyn Fn(&List) -> bool| {
            let lasts = lists
                .values()
                .filter(|list| is_chosen(list))
                .map(|list| analysis.last(list.nonterminal));
            lasts.fold(FixedBitSet::with_capacity(cfg.n_terminals), |all, last| &all | last)
        };
        // A sequence of simple items, such as one of modifiers, is likely to be short. Bison's grammars
        // name every list, so there an item that ends as the richest ones do is as good as they are.
        let size_of = |list: &List| if list.tier == 0 { list.columns.count_ones(..) } else { 0 };
        let largest = lists.values().map(size_of).max().unwrap_or(0);
        let ends_items = endings(&lists, &|list| cfg.is_bison && size_of(list) > largest / 2);
        for list in lists.values_mut() {
            if size_of(list) < largest / 4
                && !analysis.last(list.nonterminal).is_subset(&ends_items)
            {
                list.tier = list.tier.max(1);
            }
        }
        let ends_operands = endings(&lists, &|list| list.tier == 2);

        let mut families = indexmap::IndexMap::with_hasher(FxBuildHasher);
        let mut forks = Forks::default();
        for (index, (row, &core)) in rows.rows.iter().zip(&rows.cores).enumerate() {
            let Some(list) = lists.get(&core) else { continue };
            let cells = [&row.actions, &row.gotos]
                .into_iter()
                .flat_map(|half| rows.patterns.cells_of(half));
            let cells: Vec<_> = cells.filter(|&(column, _)| list.columns[column]).collect();
            let symbol = cfg.symbol(list.nonterminal);
            let effects = cells.iter().map(|&(column, value)| match column < cfg.n_terminals {
                true => (column, forks.alike(rows, value, symbol)),
                false => (column, value),
            });
            let key = (list.nonterminal, effects.collect::<Vec<_>>());
            families
                .entry(key)
                .or_insert(Family { core, cells, rows: Vec::new() })
                .rows
                .push(index);
        }
        families.sort_by_key(|_, family| lists[&family.core].tier);

        let (leave, column) = (rows.actions.len() as u32, cfg.n_symbols() as u32);
        rows.actions.push(Action { kind: Action::LEAVE, column, ..Action::default() });
        let mut this = Self {
            guesses: Vec::new(),
            masks: vec![CutMasks::default(); cfg.n_terminals],
            tiers: [0; 3],
            of_row: vec![0; rows.rows.len() + 1],
        };
        for family in families.into_values() {
            let list = &lists[&family.core];
            if this.guesses.len() >= TIER_ENDS[list.tier] {
                continue;
            }
            let (bit, number) = (1 << this.guesses.len(), this.guesses.len() as u8 + 1);
            this.tiers[list.tier] |= bit;
            list.first.ones().for_each(|terminal| this.masks[terminal].before |= bit);
            analysis
                .last(list.nonterminal)
                .ones()
                .for_each(|terminal| this.masks[terminal].after |= bit);
            for terminal in analysis
                .last(list.nonterminal)
                .difference(&ends_operands)
                .filter(|_| list.tier == 0)
            {
                this.masks[terminal].surely_after |= bit;
            }
            family.rows.iter().for_each(|&row| this.of_row[row + 1] = number);
            this.of_row.extend([number, 0]);

            let mut actions = vec![0; cfg.n_terminals];
            for &row in &family.rows {
                rows.patterns
                    .cells_of(&rows.rows[row].actions)
                    .for_each(|(terminal, _)| actions[terminal] = leave);
            }
            let (own, gotos) = family
                .cells
                .split_at(family.cells.partition_point(|&(column, _)| column < cfg.n_terminals));
            own.iter().for_each(|&(terminal, id)| actions[terminal] = id);
            let (state, symbol) = (rows.rows.len() as u32 + 1, cfg.symbol(list.nonterminal));
            let mut row = |actions: &[u32], gotos: &[(usize, u32)], symbol| Row {
                actions: rows.patterns.half(actions.iter().copied().enumerate()),
                gotos: rows.patterns.half(gotos.iter().copied()),
                symbol,
            };
            let added = [row(&actions, gotos, symbol), row(&[], &[(symbol.into(), state)], 0)];
            rows.rows.extend(added);
            this.guesses.push(Guess { state, floor_state: state + 1 });
        }
        this.masks[usize::from(LONG_TOKEN_END)].after = u64::MAX;
        this
    }
}
