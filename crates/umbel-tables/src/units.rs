//! Chooses the productions that trees do not store.
//!
//! A reader knows the symbol that a parent expects and the symbol that is stored there. So a unit
//! production needs no entry as long as at most one chain of such productions joins any two symbols,
//! or the preferred parse always takes the same one.
//!
//! A reader can also count a node's stored children. So a hidden list with one kind of item needs no
//! entries either, as long as no production has two such *flat* lists.

use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use umbel_grammar::RuleId;

pub(crate) struct Units {
    /// The unit productions that are not stored.
    pub in_chains: FixedBitSet,
    /// A bit for each nonterminal. The first production of a flat list is its first item.
    pub flat_lists: FixedBitSet,
    stored: FixedBitSet,
}

impl Units {
    pub fn new(cfg: &Cfg, has_preferred_chains: bool, always_stored: &[RuleId]) -> Self {
        let flat_lists = flat_lists(cfg);
        let mut reaches = vec![FixedBitSet::with_capacity(cfg.n_symbols()); cfg.nonterminals.len()];
        for (index, reach) in reaches.iter_mut().enumerate() {
            reach.insert(cfg.n_terminals + index);
        }
        let mut in_chains = FixedBitSet::with_capacity(cfg.productions.len());
        let mut stored = in_chains.clone();
        for (index, production) in
            cfg.productions.iter().enumerate().filter(|(_, it)| !flat_lists[it.lhs.0])
        {
            let rule = cfg.nonterminals[production.lhs.0].rule;
            let added = match production.rhs[..] {
                _ if rule.is_some_and(|rule| always_stored.contains(&rule)) => None,
                [Part::Tokens(set)] => Some(cfg.sets[set].clone()),
                [Part::Nonterminal(child)] if !flat_lists[child.0] => {
                    Some(reaches[child.0].clone())
                }
                _ => None,
            };
            if has_preferred_chains && added.is_some() {
                in_chains.insert(index);
                continue;
            }
            let lhs = cfg.symbol(production.lhs).into();
            match added
                .filter(|added| reaches.iter().all(|reach| !reach[lhs] || reach.is_disjoint(added)))
            {
                Some(added) => {
                    reaches
                        .iter_mut()
                        .filter(|reach| reach[lhs])
                        .for_each(|reach| reach.union_with(&added));
                    in_chains.insert(index);
                }
                None => stored.insert(index),
            }
        }
        Self { in_chains, flat_lists, stored }
    }

    pub fn is_stored(&self, production: usize) -> bool {
        self.stored[production]
    }
}

fn flat_lists(cfg: &Cfg) -> FixedBitSet {
    let has_one_item =
        |&index: &usize| match cfg.productions_of(NonterminalId(index)).collect::<Vec<_>>()[..] {
            [first, more] => !first.rhs.is_empty() && more.appended() == Some(&first.rhs),
            _ => false,
        };
    let mut flat = FixedBitSet::with_capacity(cfg.nonterminals.len());
    flat.extend(
        (0..cfg.nonterminals.len())
            .filter(|&index| !cfg.is_visible(NonterminalId(index)))
            .filter(has_one_item),
    );
    for production in &cfg.productions {
        let mut has_flat_list = false;
        for part in &production.rhs {
            if let Part::Nonterminal(list) = part
                && flat[list.0]
                && std::mem::replace(&mut has_flat_list, true)
            {
                flat.remove(list.0);
            }
        }
    }
    flat
}
