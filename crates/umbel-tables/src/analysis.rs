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

    /// Whether a nonterminal can start with itself other than as a loop does. ANTLR refuses that.
    pub fn has_hidden_left_recursion(&self) -> bool {
        let mut starts = vec![Vec::new(); self.cfg.nonterminals.len()];
        for production in &self.cfg.productions {
            for (index, part) in production.rhs.iter().enumerate() {
                let Part::Nonterminal(child) = part else { break };
                if index > 0 || !production.is_turn() {
                    starts[production.lhs.0].push(child.0 as u32);
                }
                if !self.nullable[child.0] {
                    break;
                }
            }
        }
        !on_cycles(&starts).is_clear()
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
    let mut sources = vec![Vec::new(); cfg.nonterminals.len()];
    for production in &cfg.productions {
        let n_heavy = production.rhs.iter().filter(|part| !is_weightless(part)).count();
        for part in
            production.rhs.iter().filter(|part| n_heavy == usize::from(!is_weightless(part)))
        {
            if let Part::Nonterminal(child) = part {
                sources[production.lhs.0].push(child.0 as u32);
            }
        }
    }
    on_cycles(&sources)
}

/// The vertices that reach themselves.
fn on_cycles(edges: &[Vec<u32>]) -> FixedBitSet {
    let set_of = |targets: &Vec<u32>| {
        let mut set = FixedBitSet::with_capacity(edges.len());
        set.extend(targets.iter().map(|&it| it as usize));
        set
    };
    let mut reached: Vec<_> = edges.iter().map(set_of).collect();
    close(&mut reached, edges);
    let mut cyclic = FixedBitSet::with_capacity(edges.len());
    cyclic.extend((0..edges.len()).filter(|&index| reached[index][index]));
    cyclic
}
