//! Lists the unstored chains, for the tree's reader and for comparing parses.

use crate::cfg::{Cfg, NonterminalId, Part};
use crate::units::Units;
use rustc_hash::FxHashMap;
use umbel_engine::tables::Symbol;

pub(crate) struct Chains {
    /// For each nonterminal, where its row starts in `starts`. Those with no chains share row zero,
    /// where each symbol's chain is just itself.
    pub rows: Vec<u32>,
    pub starts: Vec<u32>,
    pub pool: Vec<u16>,
    known: FxHashMap<Vec<u16>, u32>,
}

impl Chains {
    pub fn new(cfg: &Cfg, units: &Units) -> Self {
        let mut this = Self {
            rows: Vec::new(),
            starts: Vec::new(),
            pool: Vec::new(),
            known: FxHashMap::default(),
        };
        let with = |above: &[Symbol], part| match part {
            Part::Tokens(_) => [above, &[0]].concat(),
            Part::Nonterminal(it) if cfg.is_visible(it) => [above, &[cfg.symbol(it)]].concat(),
            Part::Nonterminal(_) => above.to_vec(),
        };
        let nonterminals = || (0..cfg.nonterminals.len()).map(NonterminalId);
        let parts = std::iter::repeat_n(Part::Tokens(0), cfg.n_terminals)
            .chain(nonterminals().map(Part::Nonterminal));
        this.starts = parts.map(|part| this.add(0, &with(&[], part))).collect();

        let units_of = |it: NonterminalId| {
            cfg.nonterminals[it.0]
                .productions
                .iter()
                .copied()
                .filter(|&index| units.in_chains[index])
        };
        for top in nonterminals() {
            let above = with(&[], Part::Nonterminal(top));
            let mut pending: Vec<_> =
                units_of(top).map(|first| (first, first, above.clone())).collect();
            let row = if pending.is_empty() { 0 } else { this.starts.len() };
            this.rows.push(row as u32);
            if row > 0 {
                this.starts.extend_from_within(..cfg.n_symbols());
            }
            while let Some((first, last, above)) = pending.pop() {
                let part = cfg.productions[last].rhs[0];
                let chain = with(&above, part);
                let start = this.add(first, &chain);
                cfg.symbols(part).for_each(|symbol| this.starts[row + usize::from(symbol)] = start);
                if let Part::Nonterminal(child) = part {
                    pending.extend(units_of(child).map(|next| (first, next, chain.clone())));
                }
            }
        }
        this
    }

    fn add(&mut self, first_production: usize, symbols: &[Symbol]) -> u32 {
        let chain = [&[first_production as u16, symbols.len() as u16], symbols].concat();
        *self.known.entry(chain).or_insert_with_key(|chain| {
            self.pool.extend(chain);
            (self.pool.len() - chain.len()) as u32
        })
    }
}
