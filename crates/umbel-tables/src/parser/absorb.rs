//! Removes the reductions that ANTLR's preferred parse never takes.
//!
//! Say that a production is reduced before a terminal, and that the terminal then starts the rest
//! δ of an enclosing production. Say also that
//! 1. the enclosing production is whole without δ, after the same decisions, and
//! 2. the reduced production can *absorb* δ: by a preferred longer production of its own, or by
//!    one more turn of the greedy loop that it ends with.
//!
//! Moving δ inwards then gives another parse of the same text. Its decisions are the same up to
//! the point of the reduction, and smaller there. So the reduction is not part of the best parse.
//! Where that holds for every δ that the terminal can start, the reduction is removed. No sentence
//! is lost, so errors stay where they were.
//!
//! This settles the dangling `else`, operator precedence and most lists of lists, and leaves every
//! other conflict to GLR.

use super::automaton::{Automaton, Item};
use super::lookahead::{Lookaheads, Reduction};
use crate::analysis::Analysis;
use crate::cfg::{Cfg, Part, Production, Step};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;
use umbel_engine::tables::EOF;

/// With `operators_only`, only the precedence of left-recursive rules is applied.
pub(super) fn prune(
    cfg: &Cfg,
    analysis: &Analysis,
    automaton: &Automaton,
    lookaheads: &Lookaheads,
    reductions: &mut [Vec<Reduction>],
    operators_only: bool,
) {
    let wholes: FxHashSet<_> =
        cfg.productions.iter().map(|it| (it.lhs, it.split_steps(it.rhs.len()).0)).collect();
    let is_optional = |item: &Item| {
        let production = &cfg.productions[item.production as usize];
        (item.dot == 1 && production.is_turn())
            || wholes.contains(&(production.lhs, production.split_steps(item.dot as usize).0))
    };
    let mut node_visits = vec![0; lookaheads.sources.len()];
    let mut state_visits = vec![0; automaton.states.len()];
    for (reduction, visit) in reductions.iter_mut().flatten().zip(1usize..) {
        let absorbed = absorbed_by(cfg, &cfg.productions[reduction.production], operators_only);
        let mut removed = FixedBitSet::with_capacity(cfg.n_terminals);
        absorbed.iter().for_each(|rest| _ = analysis.add_first(rest, &mut removed));
        removed.intersect_with(&reduction.terminals);
        removed.remove(EOF.into());

        let mut needed = FixedBitSet::with_capacity(cfg.n_terminals);
        let mut pending = vec![reduction.node];
        while let Some(node) = pending.pop().filter(|_| !removed.is_clear()) {
            let is_new = |visits: &mut [usize], index: u32| {
                std::mem::replace(&mut visits[index as usize], visit) != visit
            };
            pending.extend(
                lookaheads.sources[node as usize]
                    .iter()
                    .filter(|&&source| is_new(&mut node_visits, source)),
            );
            let Some(state) =
                lookaheads.successors[node as usize].filter(|&it| is_new(&mut state_visits, it))
            else {
                continue;
            };
            for item in &automaton.kernels[state as usize] {
                if !(absorbed.contains(item.rest(cfg)) && is_optional(item)) {
                    analysis.add_first(item.rest(cfg), &mut needed);
                }
            }
            removed.difference_with(&needed);
        }
        reduction.terminals.difference_with(&removed);
    }
}

/// Two reductions of one state, with one nonterminal and one length, make it of the same children. If
/// they first differ in a decision, the smaller always wins.
pub(super) fn prune_twins(cfg: &Cfg, reductions: &mut [Reduction]) {
    for pair in (0..reductions.len()).flat_map(|first| (0..first).map(move |other| [first, other]))
    {
        let Ok([first, other]) = reductions.get_disjoint_mut(pair) else { continue };
        let [left, right] = [&first, &other].map(|it| &cfg.productions[it.production]);
        match left.steps.iter().zip(&right.steps).find(|(left, right)| left != right) {
            _ if (left.lhs, left.rhs.len()) != (right.lhs, right.rhs.len()) => {}
            Some((Step::Decision(left), Step::Decision(right))) => {
                let (winner, loser) = if left < right { (first, other) } else { (other, first) };
                loser.terminals.difference_with(&winner.terminals);
            }
            _ => {}
        }
    }
}

/// The sequences that `production` would rather go on with than end.
pub(super) fn absorbed_by<'a>(
    cfg: &'a Cfg,
    production: &Production,
    operators_only: bool,
) -> FxHashSet<&'a [Part]> {
    let len = production.rhs.len();
    let (head, ending) = production.split_steps(len);
    let is_preferred = |steps: &[Step]| {
        let difference = steps.iter().zip(ending).find(|(step, other)| step != other);
        matches!(difference, Some((Step::Decision(rank), Step::Decision(other))) if rank < other)
    };
    let longer =
        cfg.productions_of(production.lhs).filter(|other| other.rhs.len() > len && !operators_only);
    let mut absorbed: FxHashSet<_> = longer
        .filter(|other| other.steps.strip_prefix(head).is_some_and(is_preferred))
        .map(|other| &other.rhs[len..])
        .collect();
    if let Some(&Part::Nonterminal(list)) = production.rhs.last()
        && (cfg.is_visible(list) || !operators_only)
    {
        let turns = cfg
            .productions_of(list)
            .filter(|turn| turn.is_turn() && is_preferred(&turn.steps[1..2]));
        absorbed.extend(turns.filter_map(Production::appended));
    }
    absorbed
}
