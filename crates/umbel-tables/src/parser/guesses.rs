//! Picks the states that lanes start from: those with a left-recursive list on top of the stack.
//!
//! Adding an item to such a list returns to the same state whatever lies beneath, so a lane can
//! parse any number of items knowing nothing else.

use super::automaton::Automaton;
use super::layout::Row;
use super::rows::Rows;
use crate::analysis::Analysis;
use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use umbel_engine::tables::{CutMasks, Guess, LONG_TOKEN_END};

/// The most guesses up to the end of each tier: sequences such as statements, then lists with
/// separators, then chains of operators. Within a tier, states nearer the start come first.
const TIER_ENDS: [usize; 3] = [28, 56, 64];

pub(crate) struct Guesses {
    pub guesses: Vec<Guess>,
    pub masks: Vec<CutMasks>,
    pub tiers: [u64; 3],
}

struct Candidate {
    row: usize,
    list: NonterminalId,
    tier: usize,
    first: FixedBitSet,
}

impl Guesses {
    /// Also adds each guess's floor row.
    pub(super) fn new(
        cfg: &Cfg,
        analysis: &Analysis,
        automaton: &Automaton,
        rows: &mut Rows,
    ) -> Self {
        let candidate = |(row, &core): (usize, &u32)| {
            let kernel = automaton.kernels[core as usize].iter().filter(|item| item.dot == 1);
            let mut found: Option<Candidate> = None;
            for production in kernel.map(|item| &cfg.productions[item.production as usize]) {
                let Some(item @ [head, ..]) = production.appended() else { continue };
                // Bison's lists are rules like any other, so only their shape tells them from operators.
                let is_operator = cfg.is_visible(production.lhs)
                    && (!cfg.is_bison || item.last() == production.rhs.first());
                let tier =
                    if is_operator { 2 } else { usize::from(matches!(head, Part::Tokens(_))) };
                let first = FixedBitSet::with_capacity(cfg.n_terminals);
                let found =
                    found.get_or_insert(Candidate { row, list: production.lhs, tier, first });
                found.tier = found.tier.min(tier);
                analysis.add_first(item, &mut found.first);
            }
            found
        };
        let mut candidates: Vec<Candidate> =
            rows.cores.iter().enumerate().filter_map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.tier);

        let mut this = Self {
            guesses: Vec::new(),
            masks: vec![CutMasks::default(); cfg.n_terminals],
            tiers: [0; 3],
        };
        for candidate in candidates {
            if this.guesses.len() >= TIER_ENDS[candidate.tier] {
                continue;
            }
            let bit = 1 << this.guesses.len();
            this.tiers[candidate.tier] |= bit;
            candidate.first.ones().for_each(|terminal| this.masks[terminal].before |= bit);
            analysis
                .last(candidate.list)
                .ones()
                .for_each(|terminal| this.masks[terminal].after |= bit);

            let guess =
                Guess { state: candidate.row as u32 + 1, floor_state: rows.rows.len() as u32 + 1 };
            let goto = (cfg.symbol(candidate.list).into(), guess.state);
            let gotos = rows.patterns.half(std::iter::once(goto));
            rows.rows.push(Row {
                actions: rows.patterns.half(std::iter::empty()),
                gotos,
                symbol: 0,
            });
            this.guesses.push(guess);
        }
        this.masks[usize::from(LONG_TOKEN_END)].after = u64::MAX;
        this
    }
}
