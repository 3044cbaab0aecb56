//! Resolves conflicts as Bison does, and counts those that are left.

use super::automaton::Automaton;
use super::lookahead::Reduction;
use crate::cfg::Cfg;
use crate::terminal_of;
use fixedbitset::FixedBitSet;
use std::cmp::Ordering;
use umbel_grammar::{Associativity, Bison, Grammar, Problem, TokenId};

/// The terminals that a state shifts. Accepting counts as shifting the end of the input.
fn shifts(cfg: &Cfg, automaton: &Automaton, reductions: &[Reduction], state: usize) -> FixedBitSet {
    let mut shifts = automaton.states[state].shifts(cfg);
    reductions
        .iter()
        .filter(|it| is_accepting(cfg, it))
        .for_each(|it| shifts.union_with(&it.terminals));
    shifts
}

fn is_accepting(cfg: &Cfg, reduction: &Reduction) -> bool {
    cfg.productions[reduction.production].lhs == Cfg::ROOT
}

/// Returns the numbers of shift/reduce and reduce/reduce conflicts that precedence leaves. Unless
/// the grammar asks for GLR, those then go to the shift, or to the earlier rule.
pub(super) fn resolve(
    grammar: &Grammar,
    bison: &Bison,
    cfg: &Cfg,
    automaton: &mut Automaton,
    reductions: &mut [Vec<Reduction>],
) -> Result<[u32; 2], Problem> {
    let mut precedences = vec![None; cfg.n_terminals];
    (grammar.tokens.iter().enumerate())
        .for_each(|(index, token)| precedences[terminal_of(TokenId(index))] = token.precedence);
    for (state, reductions) in automaton.states.iter_mut().zip(&mut *reductions) {
        reductions.sort_by_key(|it| {
            (!is_accepting(cfg, it), cfg.productions[it.production].ranking.order)
        });
        let mut shifts = state.shifts(cfg);
        for reduction in reductions.iter_mut() {
            let Some(level) = cfg.productions[reduction.production].ranking.level else { continue };
            for terminal in (&shifts & &reduction.terminals).ones() {
                let Some(precedence) = precedences[terminal] else { continue };
                let (does_shift, does_reduce) =
                    match (precedence.level.cmp(&level), precedence.associativity) {
                        (Ordering::Greater, _) | (Ordering::Equal, Some(Associativity::Right)) => {
                            (true, false)
                        }
                        (Ordering::Less, _) | (Ordering::Equal, Some(Associativity::Left)) => {
                            (false, true)
                        }
                        (Ordering::Equal, Some(Associativity::Neither)) => (false, false),
                        (Ordering::Equal, None) => (true, true),
                    };
                shifts.set(terminal, does_shift);
                reduction.terminals.set(terminal, does_reduce);
                state.errors.extend((!does_shift && !does_reduce).then_some(terminal));
            }
        }
        state
            .transitions
            .retain(|&(symbol, _)| usize::from(symbol) >= cfg.n_terminals || shifts[symbol.into()]);
    }

    let (mut counts, reachable) = ([0; 2], reachable(automaton));
    for (state, reductions) in reductions.iter_mut().enumerate() {
        let shifts = shifts(cfg, automaton, reductions, state);
        let mut reduced = FixedBitSet::with_capacity(cfg.n_terminals);
        let is_counted = u32::from(reachable[state] || bison.keeps_unreachable_states);
        for reduction in reductions.iter_mut().filter(|it| !is_accepting(cfg, it)) {
            counts[1] += is_counted * reduced.intersection_count(&reduction.terminals) as u32;
            let taken = &reduced | &shifts;
            reduced.union_with(&reduction.terminals);
            automaton.states[state]
                .errors
                .iter()
                .for_each(|&terminal| reduction.terminals.remove(terminal));
            if !bison.is_glr {
                reduction.terminals.difference_with(&taken);
            }
        }
        counts[0] += is_counted * reduced.intersection_count(&shifts) as u32;
    }
    // How often a conflict is counted depends on how states were split, which is not Bison's way.
    if !bison.is_lr1 {
        check_expected(bison, counts)?;
    }
    Ok(counts)
}

fn reachable(automaton: &Automaton) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(automaton.states.len());
    let mut pending = vec![Automaton::START];
    while let Some(state) = pending.pop() {
        if !reached.put(state as usize) {
            pending.extend(
                automaton.states[state as usize].transitions.iter().map(|&(_, target)| target),
            );
        }
    }
    reached
}

/// Stating one number makes the other zero. Only GLR may expect reduce/reduce conflicts.
fn check_expected(bison: &Bison, counts: [u32; 2]) -> Result<(), Problem> {
    let expected =
        [bison.expected[0].as_ref(), bison.expected[1].as_ref().filter(|_| bison.is_glr)];
    let Some((_, any_span)) = expected.into_iter().flatten().next() else { return Ok(()) };
    for ((expected, found), kind) in
        expected.into_iter().zip(counts).zip(["shift/reduce", "reduce/reduce"])
    {
        let (wanted, span) = expected.map_or((0, any_span), |(wanted, span)| (*wanted, span));
        if found != wanted {
            return Err(span.problem(format!("{kind} conflicts: {found} found, {wanted} expected")));
        }
    }
    Ok(())
}
