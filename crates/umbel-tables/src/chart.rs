//! Rewrites a grammar for counting over spans: two symbols at most, and nothing empty.

use crate::IndexSet;
use crate::cfg::{Cfg, Part};
use umbel_engine::PRIME_LIMIT;
use umbel_engine::tables::{ChartPart, ChartSymbol, ChartTerm, EOF};

/// A chart's work grows with the whole grammar, where GLR's grows only with what a text uses.
const MAX_SYMBOLS: usize = 256;

/// Empty for a grammar that has no chart.
#[derive(Default)]
pub(crate) struct ChartTables {
    pub symbols: Vec<ChartSymbol>,
    pub terms: Vec<ChartTerm>,
    pub sets: Vec<u32>,
    pub parts: Vec<ChartPart>,
    pub n_leaves: u32,
}

/// A sequence of parts. One part is that set or nonterminal itself.
type Sequence<'a> = &'a [Part];

impl ChartTables {
    /// `cfg` must have no cycle, and `EOF` only at the very end, where it counts as empty.
    pub fn new(cfg: &Cfg) -> Option<Self> {
        let root = [Part::Nonterminal(Cfg::ROOT)];
        let parts = || {
            cfg.productions
                .iter()
                .flat_map(|production| production.rhs.iter().map(std::slice::from_ref))
        };
        let mut symbols: IndexSet<Sequence> =
            parts().filter(|part| matches!(part[0], Part::Tokens(_))).collect();
        let n_leaves = symbols.len();
        let mut others: IndexSet<Sequence> = parts().collect();
        for production in &cfg.productions {
            let mut rest = &production.rhs[..];
            while let [_, tail @ ..] = rest {
                others.extend((!tail.is_empty()).then_some(tail));
                rest = tail;
            }
        }
        if others.len() > MAX_SYMBOLS {
            return None;
        }
        let empties = empties(cfg);
        let expansions = |symbol: Sequence| match symbol {
            [Part::Nonterminal(it)] => {
                cfg.productions_of(*it).map(|production| production.rhs.clone()).collect()
            }
            _ => vec![symbol.to_vec()],
        };
        // A symbol must come after those that can cover the whole of its span.
        let mut pending: Vec<Sequence> =
            others.into_iter().filter(|it| !symbols.contains(it)).collect();
        while !pending.is_empty() {
            let is_ready = |symbol: Sequence| {
                expansions(symbol).iter().all(|it| {
                    alone(cfg, &empties, it).into_iter().all(|(part, _)| symbols.contains(part))
                })
            };
            let next = pending.remove(pending.iter().position(|&symbol| is_ready(symbol))?);
            symbols.insert(next);
        }
        symbols.insert(&root);

        let mut this = Self { n_leaves: n_leaves as u32, ..Self::default() };
        let index_of = |symbol: Sequence| symbols.get_index_of(symbol).map(|index| index as u32);
        for production in &cfg.productions {
            let rhs = &production.rhs;
            for index in 0..rhs.len() {
                let rest = index_of(&rhs[index + 1..]).unwrap_or(ChartTerm::ALONE);
                this.parts.push(ChartPart { own: index_of(&rhs[index..=index])?, rest });
            }
        }
        for &symbol in &symbols {
            let is_nullable = u32::from(n_empty(cfg, &empties, symbol) > 0);
            if let [Part::Tokens(set)] = *symbol {
                let start = this.sets.len();
                this.sets.resize(start + cfg.n_terminals.div_ceil(32), 0);
                cfg.sets[set]
                    .ones()
                    .for_each(|terminal| this.sets[start + terminal / 32] |= 1 << (terminal % 32));
                this.symbols.push(ChartSymbol {
                    start: start as u32,
                    end: this.sets.len() as u32,
                    is_nullable,
                });
                continue;
            }
            let start = this.terms.len() as u32;
            for parts in expansions(symbol) {
                for (part, weight) in alone(cfg, &empties, &parts) {
                    let weight = Some(weight).filter(|&weight| weight < PRIME_LIMIT)?;
                    this.terms.push(ChartTerm {
                        left: index_of(part)?,
                        right: ChartTerm::ALONE,
                        weight,
                    });
                }
                if parts.len() > 1 {
                    this.terms.push(ChartTerm {
                        left: index_of(&parts[..1])?,
                        right: index_of(&parts[1..])?,
                        weight: 1,
                    });
                }
            }
            this.symbols.push(ChartSymbol { start, end: this.terms.len() as u32, is_nullable });
        }
        Some(this)
    }
}

/// The first part and the rest, each if it can cover all of a span, with the number of ways for the
/// other to be empty.
fn alone<'a>(cfg: &Cfg, empties: &[u32], parts: Sequence<'a>) -> Vec<(Sequence<'a>, u32)> {
    let [first, rest @ ..] = parts else { return Vec::new() };
    let first = std::slice::from_ref(first);
    let mut both = vec![(first, n_empty(cfg, empties, rest)), (rest, n_empty(cfg, empties, first))];
    both.retain(|&(part, weight)| !part.is_empty() && weight > 0);
    both
}

/// For each nonterminal, the number of ways to be empty. With no cycle, each round settles one more.
fn empties(cfg: &Cfg) -> Vec<u32> {
    let mut empties = vec![0; cfg.nonterminals.len()];
    for _ in 0..empties.len() {
        let mut next = vec![0u32; empties.len()];
        for production in &cfg.productions {
            let sum = &mut next[production.lhs.0];
            *sum = sum.saturating_add(n_empty(cfg, &empties, &production.rhs));
        }
        empties = next;
    }
    empties
}

fn n_empty(cfg: &Cfg, empties: &[u32], parts: Sequence) -> u32 {
    let ways = |part: &Part| match *part {
        Part::Tokens(set) => cfg.sets[set][EOF.into()].into(),
        Part::Nonterminal(it) => empties[it.0],
    };
    parts.iter().map(ways).fold(1, u32::saturating_mul)
}
