//! Resolves conflicts as Bison does, and counts those that are left.

use super::automaton::Automaton;
use super::lookahead::Reduction;
use crate::cfg::Cfg;
use crate::terminal_of;
use fixedbitset::FixedBitSet;
use std::cmp::Ordering;
use umbel_engine::tables::Symbol;
use umbel_grammar::{Associativity, Bison, Grammar, Problem, TokenId};

/// Ends a trial where a rule derives itself, which GLR deals with.
const MAX_TRIED_REDUCTIONS: usize = 10_000;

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
/// the parser `forks`, those then go to the shift, or to the earlier rule.
pub(super) fn resolve(
    grammar: &Grammar,
    bison: &Bison,
    forks: bool,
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
            if !forks {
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

/// A resolved conflict can leave the parser pushing empty rules forever, until Bison's runs out of
/// memory. No input gets past that, so the first of those reductions becomes an error.
pub(super) fn break_loops(cfg: &Cfg, automaton: &Automaton, reductions: &mut [Vec<Reduction>]) {
    let nullable = cfg.deriving(|_| false);
    let is_nullable = |symbol: Symbol| {
        usize::from(symbol).checked_sub(cfg.n_terminals).is_some_and(|it| nullable[it])
    };
    let successors: Vec<Vec<u32>> = (automaton.states.iter())
        .map(|state| {
            state.transitions.iter().filter(|it| is_nullable(it.0)).map(|it| it.1).collect()
        })
        .collect();
    // Only a state with an endless path of such gotos can start a loop.
    let mut suspects: Vec<u32> = (0..successors.len() as u32).collect();
    loop {
        let leads_on = |&state: &u32| {
            successors[state as usize].iter().any(|it| suspects.binary_search(it).is_ok())
        };
        let kept: Vec<u32> = suspects.iter().copied().filter(leads_on).collect();
        if std::mem::replace(&mut suspects, kept).len() == suspects.len() {
            break;
        }
    }
    let is_endless = |state: u32, terminal: usize| {
        let mut stack = vec![state];
        for _ in 0..MAX_TRIED_REDUCTIONS {
            let top = &reductions[stack[stack.len() - 1] as usize];
            let Some(reduction) = top.iter().find(|it| it.terminals[terminal]) else { break };
            let production = &cfg.productions[reduction.production];
            stack.truncate(stack.len().saturating_sub(production.rhs.len()));
            let Some(&below) = stack.last().filter(|_| production.lhs != Cfg::ROOT) else { break };
            let next = automaton.states[below as usize].target(cfg.symbol(production.lhs));
            // The parser has come from that state to itself without looking beneath it.
            if stack.contains(&next) {
                return true;
            }
            stack.push(next);
        }
        false
    };
    let cells = suspects.iter().flat_map(|&state| (0..cfg.n_terminals).map(move |it| (state, it)));
    for (state, terminal) in cells.filter(|&(state, it)| is_endless(state, it)).collect::<Vec<_>>()
    {
        reductions[state as usize].iter_mut().for_each(|it| it.terminals.remove(terminal));
    }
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
