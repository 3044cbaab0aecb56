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

pub(crate) fn inline_token_rules(cfg: &mut Cfg, units: &Units) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let rules: Vec<_> = (0..cfg.nonterminals.len())
            .map(|index| as_tokens(cfg, units, NonterminalId(index)))
            .collect();
        for production in &mut cfg.productions {
            for part in &mut production.rhs {
                if let Part::Nonterminal(rule) = *part
                    && let Some((tokens, n_nodes)) = &rules[rule.0]
                    && production.n_inlined_nodes + n_nodes <= MAX_INLINED_NODES
                {
                    *part = Part::Tokens(cfg.sets.insert_full(tokens.clone()).0);
                    production.n_inlined_nodes += n_nodes;
                    has_changed = true;
                }
            }
        }
    }
}

/// The tokens of a rule and the visible nodes above each, if that number is the same for all.
fn as_tokens(cfg: &Cfg, units: &Units, rule: NonterminalId) -> Option<(FixedBitSet, u32)> {
    let indices = &cfg.nonterminals[rule.0].productions;
    let n_nodes = cfg.productions[*indices.first()?].n_inlined_nodes;
    let mut tokens = FixedBitSet::with_capacity(cfg.n_terminals);
    for (&index, production) in indices.iter().zip(cfg.productions_of(rule)) {
        match production.rhs[..] {
            [Part::Tokens(set)]
                if units.in_chains[index] && production.n_inlined_nodes == n_nodes =>
            {
                tokens |= &cfg.sets[set]
            }
            _ => return None,
        }
    }
    Some((tokens, n_nodes + u32::from(cfg.is_visible(rule))))
}
