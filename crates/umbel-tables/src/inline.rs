//! Replaces each rule that is only ever one token by its set of tokens, for the automaton alone.
//!
//! Such a rule would have to be reduced right after its token, and two of them that share a token,
//! like a variable's type and a function's, would conflict. The tree loses nothing: its reader
//! still expects the rule there, and finds the chain down to the stored token.

use crate::cfg::{Cfg, NonterminalId, Part};
use crate::units::Units;
use fixedbitset::FixedBitSet;

/// Keeps the nodes that one action adds under its limit.
pub(crate) const MAX_INLINED_NODES: u32 = 50;

/// Returns whether reductions still know how many nodes they add. They do not once a rule is inlined
/// whose tokens lie at different depths.
pub(crate) fn inline_token_rules(cfg: &mut Cfg, units: &Units) -> bool {
    let (mut has_changed, mut counts_nodes) = (true, true);
    while std::mem::take(&mut has_changed) {
        let rules: Vec<_> = (0..cfg.nonterminals.len())
            .map(|index| as_tokens(cfg, units, NonterminalId(index)))
            .collect();
        for production in &mut cfg.productions {
            for part in &mut production.rhs {
                if let Part::Nonterminal(rule) = *part
                    && let Some((tokens, n_nodes)) = &rules[rule.0]
                {
                    *part = Part::Tokens(cfg.sets.insert_full(tokens.clone()).0);
                    match n_nodes
                        .map(|n| n + production.n_inlined_nodes)
                        .filter(|&n| n <= MAX_INLINED_NODES)
                    {
                        Some(n_nodes) => production.n_inlined_nodes = n_nodes,
                        None => counts_nodes = false,
                    }
                    has_changed = true;
                }
            }
        }
    }
    counts_nodes
}

/// The tokens of a rule, and the visible nodes above each if that number is the same for all.
fn as_tokens(cfg: &Cfg, units: &Units, rule: NonterminalId) -> Option<(FixedBitSet, Option<u32>)> {
    let indices = &cfg.nonterminals[rule.0].productions;
    let mut n_nodes = Some(cfg.productions[*indices.first()?].n_inlined_nodes);
    let mut tokens = FixedBitSet::with_capacity(cfg.n_terminals);
    for (&index, production) in indices.iter().zip(cfg.productions_of(rule)) {
        match production.rhs[..] {
            [Part::Tokens(set)] if units.in_chains[index] => tokens |= &cfg.sets[set],
            _ => return None,
        }
        n_nodes = n_nodes.filter(|&n_nodes| n_nodes == production.n_inlined_nodes);
    }
    Some((tokens, n_nodes.map(|n_nodes| n_nodes + u32::from(cfg.is_visible(rule)))))
}
