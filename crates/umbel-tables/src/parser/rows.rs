//! Writes the parser's rows, with chains of unit reductions collapsed.
//!
//! After a symbol is pushed, the parser often does nothing but unit reductions that store no entry.
//! Each replaces the top state by another goto of the state beneath. A row here stands for a
//! state together with those gotos, so for each terminal it can hold the action at the chain's end.

use super::automaton::Automaton;
use super::classes::ClassLists;
use super::layout::{Patterns, Row};
use super::lookahead::Reduction;
use super::restrict::Restrictions;
use crate::IndexSet;
use crate::analysis::Analysis;
use crate::cfg::{Cfg, NonterminalId, Part};
use crate::codes::Codes;
use crate::inline::MAX_INLINED_NODES;
use crate::units::Units;
use fixedbitset::FixedBitSet;
use std::rc::Rc;
use umbel_engine::Entry;
use umbel_engine::tables::{Action, EOF, LONG_TOKEN_END, Restriction, Symbol};

/// Chains are collapsed until the rows for them have this many cells under terminals.
const MAX_COLLAPSED_CELLS: usize = 1 << 23;
/// Where more words than this could come next, each with a state of its own, they are too rare to get
/// rows of their own too.
const MAX_COLLAPSED_WORDS: usize = 48;

pub(super) struct Rows {
    pub rows: Vec<Row>,
    pub patterns: Patterns,
    pub actions: Vec<Action>,
    pub forks: Vec<u32>,
    pub class_lists: Vec<u32>,
    /// For each row, its LR(0) state.
    pub cores: Vec<u32>,
    /// For each row, the reduction that is all it can do, if it may be taken before any terminal.
    pub only_reductions: Vec<Option<Action>>,
    /// For each action, whether it is a shift that can be joined with such a reduction.
    pub may_fuse: Vec<bool>,
    pub restrictions: Vec<Restriction>,
    pub barred: Vec<u32>,
}

/// The work that the rows may spare the parser.
pub(super) struct Shortcuts<'a> {
    pub collapses: bool,
    pub restrictions: &'a Restrictions,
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

/// The row that is being written.
struct Cells {
    actions: Vec<u32>,
    gotos: Vec<(usize, u32)>,
}

impl Cells {
    fn new(cfg: &Cfg) -> Self {
        Self { actions: vec![0; cfg.n_terminals], gotos: Vec::new() }
    }
}

struct Builder<'a> {
    cfg: &'a Cfg,
    analysis: &'a Analysis<'a>,
    units: &'a Units,
    automaton: &'a Automaton,
    reductions: &'a [Vec<Reduction>],
    codes: &'a Codes,
    restrictions: &'a Restrictions,
    collapsible: FixedBitSet,
    /// Whether `EOF` only ever ends the start rule, so that shifting it cannot go on forever.
    is_eof_last: bool,
    keys: IndexSet<Key>,
    n_collapsed: usize,
    /// By LR(0) state.
    targets: Vec<Option<Targets>>,
    /// By LR(0) state, the terminals before which it has an action, and those where it has several.
    occupancies: Vec<(FixedBitSet, FixedBitSet)>,
    /// Each with whether it may be fused.
    actions: IndexSet<(Action, bool)>,
    fork_lists: IndexSet<Vec<u32>>,
    class_lists: ClassLists,
}

pub(super) fn build(
    cfg: &Cfg,
    analysis: &Analysis,
    units: &Units,
    automaton: &Automaton,
    reductions: &[Vec<Reduction>],
    codes: &Codes,
    Shortcuts { collapses, restrictions }: Shortcuts,
) -> Rows {
    let mut builder = Builder {
        cfg,
        analysis,
        units,
        automaton,
        reductions,
        codes,
        restrictions,
        collapsible: if collapses { collapsible(cfg, analysis, units) } else { FixedBitSet::new() },
        is_eof_last: is_eof_last(cfg),
        keys: std::iter::once(Automaton::START)
            .chain(Automaton::floors(cfg).map(|(floor, _)| floor))
            .map(|core| Key { core, gotos: Vec::new() })
            .collect(),
        n_collapsed: 0,
        targets: vec![None; automaton.states.len()],
        occupancies: automaton
            .states
            .iter()
            .zip(reductions)
            .map(|(state, reductions)| super::occupancy(cfg, state, reductions))
            .collect(),
        actions: IndexSet::default(),
        fork_lists: IndexSet::default(),
        class_lists: ClassLists::new(cfg),
    };
    builder.add_action(Action::ERROR, Action::default());
    let (mut rows, mut patterns, mut cells) = (Vec::new(), Patterns::new(), Cells::new(cfg));
    let (mut cores, mut only_reductions) = (Vec::new(), Vec::new());
    while let Some(key) = builder.keys.get_index(rows.len()).cloned() {
        let state = rows.len() as u32 + 1;
        // Two states of a chain may disagree on a goto. One row cannot serve both.
        if builder.row(&mut cells, &key, state).is_none() {
            builder.row(&mut cells, &Key { gotos: Vec::new(), ..key }, state);
        }
        let long_token_end = cells.actions[usize::from(LONG_TOKEN_END)];
        let row = Row {
            actions: patterns.half(cells.actions.iter().copied().enumerate()),
            gotos: patterns.half(cells.gotos.iter().copied()),
            symbol: automaton.states[key.core as usize].symbol,
        };
        // A reduction must not get round an error that `%nonassoc` has put there.
        let mut chain = key.gotos.iter().map(|&(_, state)| state).chain([key.core]);
        let has_errors = chain.any(|state| !automaton.states[state as usize].errors.is_empty());
        let mut ids = row.actions.values[1..].iter().filter(|&&id| id != long_token_end);
        let only = ids.next().filter(|_| ids.next().is_none() && !has_errors);
        let only = only.map(|&id| builder.actions[id as usize].0);
        only_reductions
            .push(only.filter(|action| action.kind == Action::REDUCE && action.rise < 0));
        cores.push(key.core);
        rows.push(row);
    }

    let (restrictions, barred) = builder.restrictions();
    let (mut forks, mut starts) = (Vec::new(), Vec::new());
    for list in &builder.fork_lists {
        starts.push(forks.len() as u32);
        forks.extend(list.iter().chain(&[0]));
    }
    let (mut actions, may_fuse): (Vec<Action>, _) = builder.actions.into_iter().unzip();
    for fork in actions.iter_mut().filter(|action| action.kind == Action::FORK) {
        fork.branches = starts[fork.branches as usize];
    }
    let class_lists = builder.class_lists.words;
    Rows {
        rows,
        patterns,
        actions,
        forks,
        class_lists,
        cores,
        only_reductions,
        may_fuse,
        restrictions,
        barred,
    }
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
        self.add_fusing(kind, action, false)
    }

    fn add_fusing(&mut self, kind: u8, action: Action, may_fuse: bool) -> u32 {
        let column =
            if kind == Action::REDUCE { action.column } else { self.cfg.n_symbols() as u32 };
        let n_shifted = (kind == Action::SHIFT).into();
        self.actions.insert_full((Action { kind, column, n_shifted, ..action }, may_fuse)).0 as u32
    }

    fn restrictions(&self) -> (Vec<Restriction>, Vec<u32>) {
        let (cfg, mut restrictions, mut sets) = (self.cfg, Vec::new(), IndexSet::default());
        let n_words = cfg.n_symbols().div_ceil(32);
        for (key, state) in self.keys.iter().zip(1..) {
            for (item, barred) in self.restrictions.barred.get(&key.core).into_iter().flatten() {
                // A row with a chain also has the gotos of other states.
                let end = if key.gotos.is_empty() { cfg.n_symbols() } else { cfg.n_terminals };
                let mut words = vec![0u32; n_words];
                barred
                    .ones()
                    .take_while(|&symbol| symbol < end)
                    .for_each(|it| words[it / 32] |= 1 << (it % 32));
                let barred = (sets.insert_full(words).0 * n_words) as u32;
                restrictions.push(Restriction { state, item: cfg.symbol(*item).into(), barred });
            }
        }
        (restrictions, sets.into_iter().flatten().collect())
    }

    fn targets_of(&mut self, state: u32) -> Targets {
        if let Some(known) = &self.targets[state as usize] {
            return known.clone();
        }
        let transitions = &self.automaton.states[state as usize].transitions;
        let codes = self.codes;
        let is_word = |symbol: Symbol| codes.can_be_long.get(usize::from(symbol)) == Some(&false);
        let mut words =
            transitions.iter().filter(|it| is_word(it.0)).map(|it| it.1).collect::<Vec<_>>();
        words.sort_unstable();
        words.dedup();
        let mut rows = rustc_hash::FxHashMap::default();
        for &(_, core) in
            transitions.iter().filter(|it| words.len() <= MAX_COLLAPSED_WORDS || !is_word(it.0))
        {
            rows.entry(core).or_insert_with(|| self.state_after(state, core));
        }
        let mut plain = |core| self.keys.insert_full(Key { core, gotos: Vec::new() }).0 as u32 + 1;
        let targets = transitions
            .iter()
            .map(|&(symbol, core)| (symbol, *rows.entry(core).or_insert_with(|| plain(core))));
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
            if self.n_collapsed * self.cfg.n_terminals > MAX_COLLAPSED_CELLS {
                key.gotos.clear();
            }
        }
        self.keys.insert_full(key).0 as u32 + 1
    }

    /// Writes the cells of the row at `state`, unless its chains disagree on a goto.
    fn row(&mut self, row: &mut Cells, key: &Key, state: u32) -> Option<()> {
        let cfg = self.cfg;
        let symbol = self.automaton.states[key.core as usize].symbol;
        row.actions.fill(0);
        row.gotos.clear();
        let mut pending = vec![ChainEnd {
            state: key.core,
            terminals: self.occupancies[key.core as usize].0.clone(),
            n_nodes: 0,
        }];
        while let Some(mut end) = pending.pop() {
            let (taken, conflicts) = self.occupancies[end.state as usize].clone();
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
                self.fill(row, &end, &conflicts);
            }
        }

        if key.core == Automaton::ACCEPTING {
            row.actions[usize::from(EOF)] = self.add_action(Action::ACCEPT, Action::default());
        } else if key.core == Automaton::AFTER_CLASS && !cfg.classes.is_empty() {
            row.actions.fill(self.add_action(Action::ACCEPT, Action::default()));
        } else if key.core != Automaton::START && usize::from(symbol) < cfg.n_terminals {
            // The end of a long token joins the frame that its token has just made.
            let action =
                Action { target: state, rise: -1, advance: 1, counts: 1, ..Action::default() };
            row.actions[usize::from(LONG_TOKEN_END)] = self.add_action(Action::SHIFT, action);
        }
        row.gotos.sort_unstable();
        row.gotos.dedup();
        row.gotos.is_sorted_by(|left, right| left.0 < right.0).then_some(())
    }

    /// Writes the actions and gotos of a chain's end.
    fn fill(&mut self, cells: &mut Cells, end: &ChainEnd, conflicts: &FixedBitSet) {
        let (row, mut previous) = (&mut cells.actions[..], None);
        let cfg = self.cfg;
        // An action that might repeat forever goes through GLR, which always ends.
        let mut forks: Vec<(usize, u32)> = Vec::new();
        let mut put = |row: &mut [u32], terminal: usize, id: u32, is_fork: bool| {
            if is_fork || conflicts[terminal] {
                forks.push((terminal, id))
            } else {
                row[terminal] = id
            }
        };
        for &(symbol, target) in self.targets_of(end.state).iter() {
            let column = usize::from(symbol);
            if column >= cfg.n_terminals {
                cells.gotos.push((column, target));
            } else if end.terminals[column] {
                let advance = u8::from(symbol != EOF);
                let counts =
                    u64::from(advance) << Action::TOKEN_BIT | counts(true, end.n_nodes + 1);
                let kernel = &self.automaton.kernels[self.keys[target as usize - 1].core as usize];
                let (branches, n_classes) = self.class_lists.opened_by(cfg, symbol, kernel);
                // The end of a long token has to be shifted before anything is reduced.
                let shift = (
                    Action { target, counts, advance, branches, ..Action::default() },
                    symbol != EOF && !self.codes.can_be_long[column],
                );
                let known = previous.filter(|&(known, _)| known == shift);
                let id = previous
                    .insert(known.unwrap_or_else(|| {
                        (shift, self.add_fusing(Action::SHIFT, shift.0, shift.1))
                    }))
                    .1;
                // Several classes make a fork of one branch, so that the parser sees how large the group is.
                put(row, column, id, (symbol == EOF && !self.is_eof_last) || n_classes > 1);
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
                    u32::from(self.codes.first_production) + reduction.production as u32,
                ),
                column: cfg.symbol(production.lhs).into(),
                rise: -(production.rhs.len() as i8),
                ..Action::default()
            };
            let (mut ids, absorbed) =
                ([None; 2], self.restrictions.absorbed.get(&reduction.production));
            for terminal in reduction.terminals.intersection(&end.terminals) {
                let item = absorbed.filter(|(_, first)| first[terminal] && conflicts[terminal]);
                let branches = item.map_or(0, |&(item, _)| cfg.symbol(item).into());
                let id = *ids[usize::from(item.is_some())].get_or_insert_with(|| {
                    self.add_action(Action::REDUCE, Action { branches, ..action })
                });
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
    }
}
