//! Writes the parser's rows, with chains of unit reductions collapsed.
//!
//! After a symbol is pushed, the parser often does nothing but unit reductions that store no entry.
//! Each replaces the top state by another goto of the state beneath. A row here stands for a
//! state together with those gotos, so for each terminal it can hold the action at the chain's end.

use super::automaton::Automaton;
use super::lookahead::Reduction;
use crate::IndexSet;
use crate::analysis::Analysis;
use crate::cfg::{Cfg, NonterminalId, Part};
use crate::inline::MAX_INLINED_NODES;
use crate::units::Units;
use fixedbitset::FixedBitSet;
use std::rc::Rc;
use umbel_engine::Entry;
use umbel_engine::tables::{Action, EOF, LONG_TOKEN_END, Symbol};

/// Chains are collapsed until the rows for them have this many cells.
const MAX_COLLAPSED_CELLS: usize = 1 << 21;

pub(super) struct Rows {
    pub cells: Vec<u32>,
    pub actions: Vec<Action>,
    pub forks: Vec<u32>,
    /// For each row, its LR(0) state.
    pub cores: Vec<u32>,
    /// For each row, whether `%nonassoc` has made errors in it.
    pub has_errors: Vec<bool>,
}

/// The number of cells in a row.
pub(super) fn row_width(cfg: &Cfg) -> usize {
    cfg.n_symbols() + 2
}

/// The state of row `index`. A row of zeros comes before them all.
pub(super) fn row_offset(cfg: &Cfg, index: usize) -> u32 {
    ((index + 1) * row_width(cfg)) as u32
}

/// What a row stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    core: u32,
    /// The gotos of the state beneath that chains from `core` can reach.
    gotos: Vec<(NonterminalId, u32)>,
}

/// Where the chain ends for some terminals.
struct ChainEnd {
    state: u32,
    terminals: FixedBitSet,
    /// The visible nodes on the way.
    n_nodes: u32,
}

/// The rows that an LR(0) state's transitions lead to.
type Targets = Rc<[(Symbol, u32)]>;

struct Builder<'a> {
    cfg: &'a Cfg,
    analysis: &'a Analysis<'a>,
    units: &'a Units,
    automaton: &'a Automaton,
    reductions: &'a [Vec<Reduction>],
    first_production_code: u16,
    collapsible: FixedBitSet,
    /// Whether `EOF` only ever ends the start rule, so that shifting it cannot go on forever.
    is_eof_last: bool,
    keys: IndexSet<Key>,
    n_collapsed: usize,
    /// By LR(0) state.
    targets: Vec<Option<Targets>>,
    actions: IndexSet<Action>,
    fork_lists: IndexSet<Vec<u32>>,
}

pub(super) fn build(
    cfg: &Cfg,
    analysis: &Analysis,
    units: &Units,
    automaton: &Automaton,
    reductions: &[Vec<Reduction>],
    first_production_code: u16,
    collapses: bool,
) -> Rows {
    let mut builder = Builder {
        cfg,
        analysis,
        units,
        automaton,
        reductions,
        first_production_code,
        collapsible: if collapses { collapsible(cfg, analysis, units) } else { FixedBitSet::new() },
        is_eof_last: is_eof_last(cfg),
        keys: IndexSet::from_iter([Key { core: Automaton::START, gotos: Vec::new() }]),
        n_collapsed: 0,
        targets: vec![None; automaton.states.len()],
        actions: IndexSet::default(),
        fork_lists: IndexSet::default(),
    };
    builder.add_action(Action::ERROR, Action::default());
    let mut cells = vec![0; row_width(cfg)];
    let (mut cores, mut has_errors) = (Vec::new(), Vec::new());
    while let Some(key) = builder.keys.get_index(cores.len()).cloned() {
        let state = row_offset(cfg, cores.len());
        // Two states of a chain may disagree on a goto. One row cannot serve both.
        let row = builder
            .row(&key, state)
            .or_else(|| builder.row(&Key { gotos: Vec::new(), ..key }, state));
        cells.extend(row.into_iter().flatten());
        cores.push(key.core);
        let mut chain = key.gotos.iter().map(|&(_, state)| state).chain([key.core]);
        has_errors.push(chain.any(|state| !automaton.states[state as usize].errors.is_empty()));
    }

    let (mut forks, mut starts) = (Vec::new(), Vec::new());
    for list in &builder.fork_lists {
        starts.push(forks.len() as u32);
        forks.extend(list.iter().chain(&[0]));
    }
    let mut actions: Vec<Action> = builder.actions.into_iter().collect();
    for fork in actions.iter_mut().filter(|action| action.kind == Action::FORK) {
        fork.branches = starts[fork.branches as usize];
    }
    Rows { cells, actions, forks, cores, has_errors }
}

/// The first item of a hidden list is still reduced by a step of its own, so that the state after
/// it is the one that lanes guess.
fn collapsible(cfg: &Cfg, analysis: &Analysis, units: &Units) -> FixedBitSet {
    let is_kept = |lhs: NonterminalId| {
        let is_hidden_list =
            !cfg.is_visible(lhs) && cfg.productions_of(lhs).any(|it| it.appended().is_some());
        lhs == Cfg::ROOT || is_hidden_list || analysis.derives_itself(lhs)
    };
    let mut collapsible = units.in_chains.clone();
    units
        .in_chains
        .ones()
        .filter(|&index| is_kept(cfg.productions[index].lhs))
        .for_each(|index| collapsible.remove(index));
    collapsible
}

fn counts(is_stored: bool, n_nodes: u32) -> u64 {
    u64::from(n_nodes) << Action::NODE_BIT | u64::from(is_stored)
}

pub(super) fn is_eof_last(cfg: &Cfg) -> bool {
    if cfg.productions.iter().flat_map(|it| &it.rhs).all(|&part| cfg.representative(part) != EOF) {
        return true;
    }
    let Some(&start) = cfg.productions_of(Cfg::ROOT).next().and_then(|root| root.rhs.first())
    else {
        return true;
    };
    cfg.productions.iter().filter(|production| production.lhs != Cfg::ROOT).all(|production| {
        let is_start = Part::Nonterminal(production.lhs) == start;
        let inner = &production.rhs[..production.rhs.len().saturating_sub(is_start.into())];
        !production.rhs.contains(&start)
            && inner.iter().all(|&part| cfg.representative(part) != EOF)
    })
}

impl Builder<'_> {
    fn add_action(&mut self, kind: u8, action: Action) -> u32 {
        let column =
            if kind == Action::REDUCE { action.column } else { self.cfg.n_symbols() as u32 };
        self.actions
            .insert_full(Action {
                kind,
                column,
                n_shifted: (kind == Action::SHIFT).into(),
                ..action
            })
            .0 as u32
    }

    fn targets_of(&mut self, state: u32) -> Targets {
        if let Some(known) = &self.targets[state as usize] {
            return known.clone();
        }
        let transitions = &self.automaton.states[state as usize].transitions;
        let mut previous = None;
        let targets = transitions.iter().map(|&(symbol, core)| {
            let known = previous.filter(|&(known_core, _)| known_core == core);
            (
                symbol,
                previous.insert(known.unwrap_or_else(|| (core, self.state_after(state, core)))).1,
            )
        });
        let targets: Rc<[_]> = targets.collect();
        self.targets[state as usize] = Some(targets.clone());
        targets
    }

    /// The row for `core` on top of `below`.
    fn state_after(&mut self, below: u32, core: u32) -> u32 {
        let mut key = Key { core, gotos: Vec::new() };
        let (mut state, mut n_followed) = (Some(core), 0);
        while let Some(current) = state {
            for reduction in self.reductions[current as usize]
                .iter()
                .filter(|it| self.collapsible[it.production])
            {
                let lhs = self.cfg.productions[reduction.production].lhs;
                if key.gotos.iter().all(|&(known, _)| known != lhs) {
                    key.gotos.push((
                        lhs,
                        self.automaton.states[below as usize].target(self.cfg.symbol(lhs)),
                    ));
                }
            }
            state = key.gotos.get(n_followed).map(|&(_, target)| target);
            n_followed += 1;
        }
        if !key.gotos.is_empty() && !self.keys.contains(&key) {
            self.n_collapsed += 1;
            if self.n_collapsed * row_width(self.cfg) > MAX_COLLAPSED_CELLS {
                key.gotos.clear();
            }
        }
        row_offset(self.cfg, self.keys.insert_full(key).0)
    }

    fn occupancy(&self, state: u32) -> (FixedBitSet, FixedBitSet) {
        super::occupancy(
            self.cfg,
            &self.automaton.states[state as usize],
            &self.reductions[state as usize],
        )
    }

    /// The cells of the row at `state`, unless its chains disagree on a goto.
    fn row(&mut self, key: &Key, state: u32) -> Option<Vec<u32>> {
        let cfg = self.cfg;
        let symbol = self.automaton.states[key.core as usize].symbol;
        let mut row = vec![0; row_width(cfg)];
        let mut pending =
            vec![ChainEnd { state: key.core, terminals: self.occupancy(key.core).0, n_nodes: 0 }];
        while let Some(mut end) = pending.pop() {
            let (taken, conflicts) = self.occupancy(end.state);
            end.terminals.intersect_with(&taken);
            for reduction in self.reductions[end.state as usize]
                .iter()
                .filter(|it| self.collapsible[it.production])
            {
                let lhs = cfg.productions[reduction.production].lhs;
                let goto = key.gotos.iter().find(|&&(known, _)| known == lhs);
                let mut terminals = &end.terminals & &reduction.terminals;
                terminals.difference_with(&conflicts);
                if let Some(&(_, state)) = goto.filter(|_| {
                    !terminals.is_clear()
                        && end.n_nodes + 2 * (MAX_INLINED_NODES + 1) <= Action::MAX_NODES
                }) {
                    end.terminals.difference_with(&terminals);
                    pending.push(ChainEnd {
                        state,
                        terminals,
                        n_nodes: end.n_nodes + cfg.n_nodes(&cfg.productions[reduction.production]),
                    });
                }
            }
            if !end.terminals.is_clear() {
                self.fill(&mut row, &end, &conflicts)?;
            }
        }

        if key.core == Automaton::ACCEPTING {
            row[usize::from(EOF)] = self.add_action(Action::ACCEPT, Action::default());
        } else if key.core != Automaton::START && usize::from(symbol) < cfg.n_terminals {
            // The end of a long token joins the frame that its token has just made.
            let action =
                Action { target: state, rise: -1, advance: 1, counts: 1, ..Action::default() };
            row[usize::from(LONG_TOKEN_END)] = self.add_action(Action::SHIFT, action);
        }
        row[cfg.n_symbols() + 1] = symbol.into();
        Some(row)
    }

    /// Writes the actions and gotos of a chain's end.
    fn fill(&mut self, row: &mut [u32], end: &ChainEnd, conflicts: &FixedBitSet) -> Option<()> {
        let cfg = self.cfg;
        // An action that might repeat forever goes through GLR, which always ends.
        let mut forks: Vec<(usize, u32)> = Vec::new();
        let mut put = |row: &mut [u32], terminal: usize, id: u32, may_loop: bool| {
            if may_loop || conflicts[terminal] {
                forks.push((terminal, id))
            } else {
                row[terminal] = id
            }
        };
        for &(symbol, target) in self.targets_of(end.state).iter() {
            let column = usize::from(symbol);
            if column >= cfg.n_terminals {
                (row[column] == 0 || row[column] == target).then(|| row[column] = target)?;
            } else if end.terminals[column] {
                let advance = u8::from(symbol != EOF);
                let counts =
                    u64::from(advance) << Action::TOKEN_BIT | counts(true, end.n_nodes + 1);
                let id = self.add_action(
                    Action::SHIFT,
                    Action { target, counts, advance, ..Action::default() },
                );
                put(row, column, id, symbol == EOF && !self.is_eof_last);
            }
        }
        for reduction in &self.reductions[end.state as usize] {
            let production = &cfg.productions[reduction.production];
            let action = Action {
                counts: counts(
                    self.units.is_stored(reduction.production),
                    end.n_nodes + cfg.n_nodes(production),
                ),
                node: Entry::new(
                    1,
                    u32::from(self.first_production_code) + reduction.production as u32,
                ),
                column: cfg.symbol(production.lhs).into(),
                rise: -(production.rhs.len() as i8),
                ..Action::default()
            };
            let mut id = None;
            for terminal in reduction.terminals.intersection(&end.terminals) {
                let id = *id.get_or_insert_with(|| self.add_action(Action::REDUCE, action));
                put(row, terminal, id, self.analysis.derives_itself(production.lhs));
            }
        }
        forks.sort_by_key(|&(terminal, _)| terminal);
        for fork in forks.chunk_by(|left, right| left.0 == right.0) {
            let branches =
                self.fork_lists.insert_full(fork.iter().map(|&(_, id)| id).collect()).0 as u32;
            row[fork[0].0] =
                self.add_action(Action::FORK, Action { branches, ..Action::default() });
        }
        Some(())
    }
}
