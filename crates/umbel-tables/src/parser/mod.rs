//! The parser: LALR(1) tables that keep their conflicts.

mod absorb;
mod automaton;
mod classes;
mod fuse;
mod guesses;
mod kernels;
mod layout;
mod lookahead;
mod precedence;
mod restrict;
mod rows;
mod split;

use crate::Purpose;
use crate::analysis::Analysis;
use crate::cfg::Cfg;
use crate::codes::Codes;
use crate::units::Units;
use automaton::{Automaton, State};
use fixedbitset::FixedBitSet;
use guesses::Guesses;
use kernels::Kernels;
use lookahead::{Lookaheads, Reduction};
use restrict::Restrictions;
use umbel_engine::tables::{Action, Restriction};
use umbel_grammar::{Grammar, Problem};

pub(crate) struct ParserTables {
    pub layout: layout::Layout,
    pub actions: Vec<Action>,
    pub forks: Vec<u32>,
    pub class_lists: Vec<u32>,
    pub restrictions: Vec<Restriction>,
    pub barred: Vec<u32>,
    pub kernels: Kernels,
    pub can_dominate: bool,
    pub can_tape: bool,
    pub start_state: u32,
    pub guesses: Guesses,
    pub conflicts: [u32; 2],
    /// Whether the parser forks, and finds every derivation of the plain grammar, finitely many.
    pub is_plainly_ambiguous: bool,
}

pub(crate) fn build(
    grammar: &Grammar,
    purpose: Purpose,
    cfg: &Cfg,
    analysis: &Analysis,
    units: &Units,
    codes: &Codes,
) -> Result<ParserTables, Problem> {
    let mut automaton = Automaton::new(cfg)?;
    let lookaheads = Lookaheads::new(cfg, analysis, &automaton);
    let mut reductions = lookaheads.reductions(cfg, &automaton);
    let is_fast = purpose == Purpose::OneTree;
    let n_actions = |automaton: &Automaton, reductions: &[Vec<Reduction>]| -> usize {
        let n_transitions: usize =
            automaton.states.iter().map(|state| state.transitions.len()).sum();
        n_transitions
            + reductions.iter().flatten().map(|it| it.terminals.count_ones(..)).sum::<usize>()
    };
    let (mut conflicts, n_before) = ([0; 2], n_actions(&automaton, &reductions));
    if let Some(bison) = &grammar.bison {
        if bison.is_lr1 {
            automaton = split::split(cfg, &automaton, &lookaheads, &reductions)?;
            reductions = Lookaheads::new(cfg, analysis, &automaton).reductions(cfg, &automaton);
        }
        let forks = bison.is_glr || purpose == Purpose::Conflicts;
        conflicts =
            precedence::resolve(grammar, bison, forks, cfg, &mut automaton, &mut reductions)?;
        if !forks {
            precedence::break_loops(cfg, &automaton, &mut reductions);
        }
    } else if !analysis.is_cyclic() {
        // With a cycle there is always a smaller parse, so the argument for pruning fails.
        absorb::prune(cfg, analysis, &automaton, &lookaheads, &mut reductions, !is_fast);
        if is_fast {
            reductions.iter_mut().for_each(|it| absorb::prune_twins(cfg, it));
        }
    }
    let is_plain = n_actions(&automaton, &reductions) == n_before
        && grammar.bison.as_ref().is_none_or(|bison| !bison.is_lr1)
        && cfg.productions.iter().all(|it| it.ranking.dprec == 0);
    // Collapsing delays a merge past the rule that is ambiguous, which Bison's GLR has to name.
    let collapses =
        is_fast && !grammar.bison.as_ref().is_some_and(|bison| bison.is_glr && conflicts != [0; 2]);
    let restricts = is_fast && !cfg.is_bison && !analysis.is_cyclic();
    let restrictions = if restricts {
        Restrictions::new(cfg, analysis, &automaton)
    } else {
        Restrictions::default()
    };
    let mut rows = rows::build(
        cfg,
        analysis,
        units,
        &automaton,
        &reductions,
        codes,
        rows::Shortcuts { collapses, restrictions: &restrictions },
    );
    if is_fast {
        fuse::fuse(&mut rows);
    }
    let mut guesses = Guesses::new(cfg, analysis, &automaton, &mut rows);
    let kernels =
        Kernels::new(cfg, &automaton, codes.first_production, &rows.cores, rows.rows.len());
    let layout = rows.patterns.lay_out(cfg, &rows.rows);
    // From here on a state is the offset of its row.
    let states = guesses
        .guesses
        .iter_mut()
        .flat_map(|it| [&mut it.state, &mut it.floor_state])
        .chain(rows.restrictions.iter_mut().map(|it| &mut it.state));
    states
        .chain(&mut rows.class_lists)
        .chain(rows.actions.iter_mut().map(|it| &mut it.target))
        .for_each(|it| *it *= layout.row_width);
    let can_tape = !rows.forks.is_empty()
        && (cfg.is_bison || !(analysis.is_cyclic() || analysis.has_hidden_left_recursion()));
    let start_state = if cfg.productions.is_empty() { 0 } else { layout.row_width };
    Ok(ParserTables {
        is_plainly_ambiguous: is_plain
            && !rows.forks.is_empty()
            && !analysis.is_cyclic()
            && rows::is_eof_last(cfg),
        can_dominate: restricts && can_tape,
        can_tape,
        layout,
        actions: rows.actions,
        forks: rows.forks,
        class_lists: rows.class_lists,
        restrictions: rows.restrictions,
        barred: rows.barred,
        kernels,
        start_state,
        guesses,
        conflicts,
    })
}

/// Whether the fastest tables of an ANTLR grammar with no cycle have any conflict.
pub(crate) fn has_conflicts(cfg: &Cfg, analysis: &Analysis) -> Result<bool, Problem> {
    let automaton = Automaton::new(cfg)?;
    let lookaheads = Lookaheads::new(cfg, analysis, &automaton);
    let mut reductions = lookaheads.reductions(cfg, &automaton);
    absorb::prune(cfg, analysis, &automaton, &lookaheads, &mut reductions, false);
    Ok(automaton.states.iter().zip(&mut reductions).any(|(state, reductions)| {
        absorb::prune_twins(cfg, reductions);
        !occupancy(cfg, state, reductions).1.is_clear()
    }))
}

/// The terminals before which a state has an action, and those where it has several.
fn occupancy(cfg: &Cfg, state: &State, reductions: &[Reduction]) -> (FixedBitSet, FixedBitSet) {
    let (mut taken, mut conflicts) =
        (state.shifts(cfg), FixedBitSet::with_capacity(cfg.n_terminals));
    for reduction in reductions {
        conflicts.union_with(&(&taken & &reduction.terminals));
        taken.union_with(&reduction.terminals);
    }
    (taken, conflicts)
}
