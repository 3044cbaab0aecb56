//! The layout of a grammar's brackets.
//!
//! A *group* is the tokens from an opening bracket to its partner. Each bracketed stretch of a rule is a hidden
//! nonterminal, its *class*, which all stretches with the same contents share. A class has a *floor*: a state that
//! expects that class alone, and accepts after it. The engine knows a class by its floor.

use bytemuck::{Pod, Zeroable};

/// What a terminal is to the matching of brackets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bracket(u8);

impl Bracket {
    /// For a terminal that is no bracket.
    pub const NONE: Self = Self(0);

    /// One side of the pair with this index, which is below 127.
    pub fn new(pair: u8, closes: bool) -> Self {
        Self(2 * (pair + 1) + u8::from(closes))
    }

    /// Whether it starts a group.
    #[inline(always)]
    pub fn opens(self) -> bool {
        self != Self::NONE && !self.closes()
    }

    /// Whether it ends one.
    #[inline(always)]
    pub fn closes(self) -> bool {
        self.0 & 1 == 1
    }

    /// Whether this opening bracket and `closer` are a pair.
    #[inline(always)]
    pub fn is_closed_by(self, closer: Self) -> bool {
        self.0 | 1 == closer.0
    }
}
