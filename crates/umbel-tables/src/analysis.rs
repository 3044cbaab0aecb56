//! What each nonterminal can derive: nothing, a first terminal, a last terminal, or itself.

use crate::cfg::{Cfg, NonterminalId, Part};
use crate::closure::close;
use fixedbitset::FixedBitSet;

pub(crate) struct Analysis<'a> {
    cfg: &'a Cfg,
    nullable: FixedBitSet,
    firsts: Vec<FixedBitSet>,
    lasts: Vec<FixedBitSet>,
    /// The nonterminals that derive themselves with no text around, counting `EOF` as no text.
    cyclic: FixedBitSet,
}

impl<'a> Analysis<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        let nullable = cfg.deriving(|_| false);
        let firsts = edge_terminals(cfg, &nullable, false);
        let lasts = edge_terminals(cfg, &nullable, true);
        Self { cfg, nullable, firsts, lasts, cyclic: cyclic(cfg) }
    }

    pub fn is_cyclic(&self) -> bool {
        !self.cyclic.is_clear()
    }

    pub fn derives_itself(&self, nonterminal: NonterminalId) -> bool {
        self.cyclic[nonterminal.0]
    }

    pub fn last(&self, nonterminal: NonterminalId) -> &FixedBitSet {
        &self.lasts[nonterminal.0]
    }

    /// Adds the terminals that `parts` can start with to `set`. Returns whether they can be empty.
    pub fn add_first(&self, parts: &[Part], set: &mut FixedBitSet) -> bool {
        parts.iter().all(|part| match *part {
            Part::Tokens(tokens) => {
                set.union_with(&self.cfg.sets[tokens]);
                false
            }
            Part::Nonterminal(nonterminal) => {
                set.union_with(&self.firsts[nonterminal.0]);
                self.nullable[nonterminal.0]
            }
        })
    }
}

fn edge_terminals(cfg: &Cfg, nullable: &FixedBitSet, from_end: bool) -> Vec<FixedBitSet> {
    let mut sets = vec![FixedBitSet::with_capacity(cfg.n_terminals); cfg.nonterminals.len()];
    let mut sources = vec![Vec::new(); sets.len()];
    for production in &cfg.productions {
        let (lhs, len) = (production.lhs.0, production.rhs.len());
        for index in 0..len {
            match production.rhs[if from_end { len - 1 - index } else { index }] {
                Part::Tokens(tokens) => sets[lhs].union_with(&cfg.sets[tokens]),
                Part::Nonterminal(nonterminal) => {
                    sources[lhs].push(nonterminal.0 as u32);
                    if nullable[nonterminal.0] {
                        continue;
                    }
                }
            }
            break;
        }
    }
    close(&mut sets, &sources);
    sets
}

pub(crate) fn cyclic(cfg: &Cfg) -> FixedBitSet {
    let has_eof = |set: &FixedBitSet| set[umbel_engine::tables::EOF.into()];
    let weightless = cfg.deriving(has_eof);
    let is_weightless = |part: &Part| match *part {
        Part::Tokens(set) => has_eof(&cfg.sets[set]),
        Part::Nonterminal(nonterminal) => weightless[nonterminal.0],
    };
    let n_nonterminals = cfg.nonterminals.len();
    let mut derived = vec![FixedBitSet::with_capacity(n_nonterminals); n_nonterminals];
    let mut sources = vec![Vec::new(); n_nonterminals];
    for production in &cfg.productions {
        let n_heavy = production.rhs.iter().filter(|part| !is_weightless(part)).count();
        for part in
            production.rhs.iter().filter(|part| n_heavy == usize::from(!is_weightless(part)))
        {
            if let Part::Nonterminal(child) = part {
                derived[production.lhs.0].insert(child.0);
                sources[production.lhs.0].push(child.0 as u32);
            }
        }
    }
    close(&mut derived, &sources);
    let mut cyclic = FixedBitSet::with_capacity(n_nonterminals);
    cyclic.extend((0..n_nonterminals).filter(|&index| derived[index][index]));
    cyclic
}
