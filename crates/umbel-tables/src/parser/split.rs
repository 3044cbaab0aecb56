//! Splits LALR(1) states until they act as canonical LR(1) states do.
//!
//! Merging states can only change an action where LALR has a conflict. So states are told apart
//! only by the lookaheads that can reach a conflict, which keeps their number near LALR's.

use super::automaton::{Automaton, State};
use super::lookahead::{Lookaheads, Reduction};
use crate::IndexSet;
use crate::cfg::Cfg;
use crate::closure::close;
use fixedbitset::FixedBitSet;
use umbel_grammar::Problem;

pub(super) fn split(
    cfg: &Cfg,
    automaton: &Automaton,
    lookaheads: &Lookaheads,
    reductions: &[Vec<Reduction>],
) -> Result<Automaton, Problem> {
    let none = FixedBitSet::with_capacity(cfg.n_terminals);
    let mut relevant = vec![none.clone(); lookaheads.sources.len()];
    for (state, reductions) in automaton.states.iter().zip(reductions) {
        let conflicts = super::occupancy(cfg, state, reductions).1;
        reductions
            .iter()
            .for_each(|it| relevant[it.node as usize].union_with(&(&conflicts & &it.terminals)));
    }
    let mut heirs = vec![Vec::new(); relevant.len()];
    for (sources, node) in lookaheads.sources.iter().zip(0..) {
        sources.iter().for_each(|&source| heirs[source as usize].push(node));
    }
    close(&mut relevant, &heirs);

    // A state is a core, and the relevant lookaheads of each of its kernel items.
    let mut keys: IndexSet<(u32, Vec<FixedBitSet>)> = [Automaton::START, Automaton::ACCEPTING]
        .map(|core| (core, Vec::new()))
        .into_iter()
        .collect();
    let mut split = Automaton { kernels: Vec::new(), states: Vec::new() };
    while let Some((core, mut sets)) = keys.get_index(split.states.len()).cloned() {
        cfg.require_room(keys.len())?;
        let (state, nodes) =
            (&automaton.states[core as usize], lookaheads.nodes_of(automaton, core));
        let local = |node: usize| {
            let sources = lookaheads.sources[node]
                .iter()
                .filter(|&&source| nodes.contains(&(source as usize)));
            sources.map(|&source| source - nodes.start as u32).collect::<Vec<_>>()
        };
        let mut sources = vec![Vec::new(); sets.len()];
        for prediction in nodes.start + sets.len()..nodes.end {
            sets.push(lookaheads.own_sets[prediction].clone());
            sources.push(local(prediction));
        }
        close(&mut sets, &sources);

        let transitions = state.transitions.iter().map(|&(symbol, target)| {
            let kernel = lookaheads
                .nodes_of(automaton, target)
                .take(automaton.kernels[target as usize].len());
            let inherited = |node: usize| {
                &local(node).iter().fold(none.clone(), |all, &source| &all | &sets[source as usize])
                    & &relevant[node]
            };
            (symbol, keys.insert_full((target, kernel.map(inherited).collect())).0 as u32)
        });
        split.states.push(State { transitions: transitions.collect(), ..state.clone() });
        split.kernels.push(automaton.kernels[core as usize].clone());
    }
    Ok(split)
}
