//! Places within a token that is being read, from which the scanner can go on.

/// A state of the automaton within a token, and the offset of the next byte.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Spot {
    pub state: u32,
    pub offset: u32,
}

/// How far a scan has come, and the last spot on its way that ends a match.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Reading {
    pub at: Spot,
    pub matched: Spot,
}

impl Reading {
    /// A reading that has passed no match.
    #[inline(always)]
    pub fn at(at: Spot) -> Self {
        Self { at, matched: Spot::default() }
    }

    #[inline(always)]
    pub fn has_match(&self) -> bool {
        self.matched.offset != 0
    }
}
