//! Lists the unstored chains, for the tree's reader and for comparing parses. Where several join the
//! same two symbols, the one with the smallest decisions is the one that the preferred parse takes.

use crate::cfg::{Cfg, NonterminalId, Part, Step};
use crate::units::Units;
use rustc_hash::{FxHashMap, FxHashSet};
use umbel_engine::tables::Symbol;

pub(crate) struct Chains {
    /// For each nonterminal, where its row starts in `starts`. Those with no chains share row zero,
    /// where each symbol's chain is just itself.
    pub rows: Vec<u32>,
    pub starts: Vec<u32>,
    pub pool: Vec<u16>,
    known: FxHashMap<Vec<u16>, u32>,
}

/// A chain from some top, ordered by its decisions.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    decisions: Vec<Step>,
    bottom: Part,
    symbols: Vec<Symbol>,
    first_production: Option<usize>,
}

/// What `part` adds to a chain's visible symbols.
fn shown(cfg: &Cfg, part: Part) -> Option<Symbol> {
    match part {
        Part::Tokens(_) => Some(0),
        Part::Nonterminal(it) => cfg.is_visible(it).then(|| cfg.symbol(it)),
    }
}

impl Chains {
    pub fn new(cfg: &Cfg, units: &Units) -> Self {
        let mut this = Self {
            rows: Vec::new(),
            starts: Vec::new(),
            pool: Vec::new(),
            known: FxHashMap::default(),
        };
        let nonterminals = || (0..cfg.nonterminals.len()).map(NonterminalId);
        let parts = std::iter::repeat_n(Part::Tokens(0), cfg.n_terminals)
            .chain(nonterminals().map(Part::Nonterminal));
        this.starts = parts.map(|part| this.add(0, shown(cfg, part).as_slice())).collect();

        // Only the cells of symbols that can be stored beneath a top are ever read, so rows overlap.
        let mut taken = fixedbitset::FixedBitSet::with_capacity(cfg.n_symbols());
        taken.insert_range(..);
        let mut first_free = cfg.n_symbols();
        for top in nonterminals() {
            let cells = this.cells_of(cfg, units, top);
            let fits = |row: &usize| cells.iter().all(|&(symbol, _)| !taken.contains(row + symbol));
            let earliest = first_free.max(this.starts.len().saturating_sub(2 * cfg.n_symbols()));
            let row = if cells.len() == 1 {
                0
            } else {
                (earliest - cells[0].0..).find(fits).unwrap_or(0)
            };
            this.rows.push(row as u32);
            for (symbol, start) in cells {
                this.starts.resize(this.starts.len().max(row + symbol + 1), 0);
                this.starts[row + symbol] = start;
                taken.grow_and_insert(row + symbol);
            }
            first_free = (first_free..).find(|&cell| !taken.contains(cell)).unwrap_or(0);
        }
        this
    }

    /// Each symbol beneath `top`, in order, with the start of its chain.
    fn cells_of(&mut self, cfg: &Cfg, units: &Units, top: NonterminalId) -> Vec<(usize, u32)> {
        let bottom = Part::Nonterminal(top);
        let symbols = Vec::from_iter(shown(cfg, bottom));
        let start = Path { decisions: Vec::new(), bottom, symbols, first_production: None };
        let (mut paths, mut seen, mut cells) =
            (std::collections::BTreeSet::from([start]), FxHashSet::default(), Vec::new());
        while let Some(path) = paths.pop_first() {
            if !seen.insert(path.bottom) {
                continue;
            }
            let start = self.add(path.first_production.unwrap_or(0), &path.symbols);
            cells.extend(cfg.symbols(path.bottom).map(|symbol| (usize::from(symbol), start)));
            let Part::Nonterminal(lowest) = path.bottom else { continue };
            for &index in
                cfg.nonterminals[lowest.0].productions.iter().filter(|&&it| units.in_chains[it])
            {
                let (unit, bottom) = (&cfg.productions[index], cfg.productions[index].rhs[0]);
                let decisions =
                    unit.steps.iter().take_while(|step| matches!(step, Step::Decision(_)));
                paths.insert(Path {
                    decisions: path.decisions.iter().chain(decisions).copied().collect(),
                    bottom,
                    symbols: path.symbols.iter().copied().chain(shown(cfg, bottom)).collect(),
                    first_production: path.first_production.or(Some(index)),
                });
            }
        }
        cells.sort_by_key(|&(symbol, _)| symbol);
        cells.dedup_by_key(|&mut (symbol, _)| symbol);
        cells
    }

    fn add(&mut self, first_production: usize, symbols: &[Symbol]) -> u32 {
        let chain = [&[first_production as u16, symbols.len() as u16], symbols].concat();
        *self.known.entry(chain).or_insert_with_key(|chain| {
            self.pool.extend(chain);
            (self.pool.len() - chain.len()) as u32
        })
    }
}
