//! Finds the calls that can end at only one token, because brackets say where.
//!
//! A search need never come back into such a call for another end. Any two disjoint sets of terminals may be taken
//! as brackets, since what is claimed of a nonterminal is checked against all its productions. So the choice of
//! pairs affects only speed.

use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use umbel_engine::tables::EOF;

/// How many pairs are tried as brackets.
const N_PAIRS: usize = 8;
/// A stretch that closes more brackets than this, which it has not opened, counts as unbalanced.
const MAX_UNOPENED: i32 = 4;

/// What every text of a stretch does to the depth of one pair of brackets, counted from its start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depths {
    /// No text of it has been looked at yet.
    Unknown,
    Known {
        /// The depth at its end.
        last: i32,
        /// The least depth just before a token or a predicate, if it has any.
        least: Option<i32>,
    },
    /// Its texts differ.
    Mixed,
}

impl Depths {
    const NOTHING: Self = Self::Known { last: 0, least: None };

    fn of_token(change: i32) -> Self {
        Self::Known { last: change, least: Some(0) }
    }

    fn then(self, rest: Self) -> Self {
        match (self, rest) {
            (Self::Mixed, _) | (_, Self::Mixed) => Self::Mixed,
            (Self::Known { last: middle, least: early }, Self::Known { last, least }) => {
                let least = early.into_iter().chain(least.map(|it| middle + it)).min();
                match middle.checked_add(last).filter(|it| it.abs() <= i32::from(i16::MAX)) {
                    Some(last) if least.unwrap_or(0) >= -MAX_UNOPENED => {
                        Self::Known { last, least }
                    }
                    _ => Self::Mixed,
                }
            }
            _ => Self::Unknown,
        }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, only) | (only, Self::Unknown) => only,
            (Self::Known { last, least }, Self::Known { last: other_last, least: other_least })
                if last == other_last =>
            {
                Self::Known { last, least: least.into_iter().chain(other_least).min() }
            }
            _ => Self::Mixed,
        }
    }

    /// The depth at its end, if only its last token gets that low. None of its texts then starts with another.
    fn closing_depth(self) -> Option<i32> {
        match self {
            Self::Known { last, least: Some(least) } if last < least => Some(last),
            _ => None,
        }
    }
}

struct Pair {
    closers: FixedBitSet,
    of_sets: Vec<Depths>,
    of_nonterminals: Vec<Depths>,
}

impl Pair {
    fn new(cfg: &Cfg, [openers, closers]: [&FixedBitSet; 2]) -> Self {
        let of_set = |set: &FixedBitSet| {
            let change = |terminal| i32::from(openers[terminal]) - i32::from(closers[terminal]);
            set.ones().map(|it| Depths::of_token(change(it))).fold(Depths::Unknown, Depths::or)
        };
        let of_guard =
            |guard: &Option<_>| guard.as_ref().map_or(Depths::Unknown, |_| Depths::of_token(0));
        let mut this = Self {
            closers: closers.clone(),
            of_sets: cfg.sets.iter().map(of_set).collect(),
            of_nonterminals: cfg.nonterminals.iter().map(|it| of_guard(&it.guard)).collect(),
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for production in cfg.productions.iter().rev() {
                let known = this.of_nonterminals[production.lhs.0];
                if known != Depths::Mixed {
                    let wider = known.or(this.of_parts(&production.rhs));
                    this.of_nonterminals[production.lhs.0] = wider;
                    has_changed |= wider != known;
                }
            }
        }
        this
    }

    fn of_parts(&self, parts: &[Part]) -> Depths {
        let of_part = |part: &Part| match *part {
            Part::Tokens(set) => self.of_sets[set],
            Part::Nonterminal(nonterminal) => self.of_nonterminals[nonterminal.0],
        };
        parts.iter().map(of_part).fold(Depths::NOTHING, Depths::then)
    }

    /// Whether each text of the nonterminal ends with the bracket that closes its first token, or else each ends
    /// with the same one of the brackets that were open before it.
    fn closes(&self, cfg: &Cfg, nonterminal: NonterminalId) -> bool {
        let is_bracketed = |parts: &[Part]| {
            matches!(parts, [first @ Part::Tokens(_), rest @ ..]
                if self.of_parts(&[*first]) == Depths::of_token(1)
                    && self.of_parts(rest).closing_depth() == Some(-1))
        };
        self.of_nonterminals[nonterminal.0].closing_depth().is_some()
            || cfg.productions_of(nonterminal).all(|production| is_bracketed(&production.rhs))
    }
}

pub(super) struct Nesting {
    pairs: Vec<Pair>,
    bracketed: FixedBitSet,
}

impl Nesting {
    pub fn new(cfg: &Cfg) -> Self {
        let pairs: Vec<_> =
            likely_pairs(cfg).map(|pair| Pair::new(cfg, pair.map(|set| &cfg.sets[set]))).collect();
        let is_bracketed =
            |&index: &usize| pairs.iter().any(|pair| pair.closes(cfg, NonterminalId(index)));
        Self { bracketed: (0..cfg.nonterminals.len()).filter(is_bracketed).collect(), pairs }
    }

    /// Whether the nonterminal has at most one end, wherever it starts and whatever follows.
    pub fn is_bracketed(&self, nonterminal: NonterminalId) -> bool {
        self.bracketed.contains(nonterminal.0)
    }

    /// Whether the nonterminal has at most one end before a terminal of `follow`. It does if those are closing
    /// brackets and it is balanced, for it then cannot go past the first that it has not opened.
    pub fn is_enclosed(&self, nonterminal: NonterminalId, follow: &FixedBitSet) -> bool {
        self.pairs.iter().any(|pair| {
            pair.of_nonterminals[nonterminal.0] == Depths::of_token(0)
                && follow.is_subset(&pair.closers)
        })
    }
}

/// The pairs of sets that have only nonterminals between them in the most rules.
fn likely_pairs(cfg: &Cfg) -> impl Iterator<Item = [usize; 2]> {
    let mut users = FxHashMap::<_, FxHashSet<_>>::default();
    for production in &cfg.productions {
        let mut before = None;
        for (index, &part) in production.rhs.iter().enumerate() {
            if let Part::Tokens(set) = part
                && let Some((earlier, opener)) = before.replace((index, set))
                && earlier + 1 < index
            {
                users.entry([opener, set]).or_default().insert(production.lhs);
            }
        }
    }
    let mut pairs: Vec<_> = users.iter().map(|(&pair, users)| (users.len(), pair)).collect();
    pairs.retain(|(_, pair)| {
        let [openers, closers] = pair.map(|set| &cfg.sets[set]);
        openers.is_disjoint(closers) && !openers[EOF.into()] && !closers[EOF.into()]
    });
    pairs.sort_unstable();
    pairs.into_iter().rev().take(N_PAIRS).map(|(_, pair)| pair)
}
