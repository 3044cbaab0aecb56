//! Chooses the unit productions that trees do not store.
//!
//! A reader knows the symbol that a parent expects and the symbol that is stored there. So a unit
//! production needs no entry as long as at most one chain of such productions joins any two symbols.

use crate::cfg::{Cfg, Part};
use fixedbitset::FixedBitSet;
use umbel_engine::tables::UnitStep;

pub(crate) struct Units {
    /// A bit for each production.
    pub unstored: FixedBitSet,
    /// For each nonterminal, where its row starts in `steps`. Those with no chains share row zero.
    pub rows: Vec<u32>,
    pub steps: Vec<UnitStep>,
}

impl Units {
    pub fn new(cfg: &Cfg) -> Self {
        let n_symbols = cfg.n_symbols();
        let mut reaches = vec![FixedBitSet::with_capacity(n_symbols); cfg.nonterminals.len()];
        for (index, reach) in reaches.iter_mut().enumerate() {
            reach.insert(cfg.n_terminals + index);
        }
        let reach_of = |reaches: &[FixedBitSet], part| match part {
            Part::Tokens(set) => cfg.sets[set].clone(),
            Part::Nonterminal(nonterminal) => reaches[nonterminal.0].clone(),
        };

        let mut unstored = FixedBitSet::with_capacity(cfg.productions.len());
        for (index, production) in cfg.productions.iter().enumerate() {
            let [part] = production.rhs[..] else { continue };
            let (lhs, added) = (cfg.symbol(production.lhs).into(), reach_of(&reaches, part));
            if reaches.iter().all(|reach| !reach[lhs] || reach.is_disjoint(&added)) {
                reaches
                    .iter_mut()
                    .filter(|reach| reach[lhs])
                    .for_each(|reach| reach.union_with(&added));
                unstored.insert(index);
            }
        }

        let mut rows = vec![0; cfg.nonterminals.len()];
        let mut steps = vec![UnitStep::default(); n_symbols];
        for index in unstored.ones() {
            let production = &cfg.productions[index];
            let (row, part) = (&mut rows[production.lhs.0], production.rhs[0]);
            if *row == 0 {
                *row = steps.len() as u32;
                steps.resize(steps.len() + n_symbols, UnitStep::default());
            }
            for symbol in reach_of(&reaches, part).ones() {
                let child = if let Part::Nonterminal(child) = part {
                    cfg.symbol(child)
                } else {
                    symbol as u16
                };
                steps[*row as usize + symbol] = UnitStep { production: index as u16, child };
            }
        }
        Self { unstored, rows, steps }
    }
}
