//! The state that a lexer carries from one piece into the next, and when a piece's tokens hold for it.
//!
//! A piece is lexed from a state that may be wrong. Its tokens are right all the same if it began at the right offset
//! and nesting, and no predicate asked about a part of the state that was wrong.

use super::indenter::Levels;
use super::scopes::{Flag, Scopes};
use super::state::Usage;
use crate::tables::Symbol;
use core::cell::Cell;

/// The most saved modes, and the most marks, that a carry holds.
const CARRIED_DEPTH: usize = 4;

/// The parts of the state that any token may depend on.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Footing {
    /// Where the next token starts.
    pub offset: u32,
    pub mode: u32,
    pub saved_modes: Levels<CARRIED_DEPTH>,
    /// Each mark less the counter, since nothing else depends on the counter itself.
    pub marks: Levels<CARRIED_DEPTH>,
}

impl Footing {
    /// The footing that a lane guesses.
    #[inline(always)]
    pub fn plain(offset: u32) -> Self {
        Self { offset, ..Self::default() }
    }

    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        (self.offset, self.mode) == (other.offset, other.mode)
            && self.saved_modes.items().iter().eq(other.saved_modes.items())
            && self.marks.items().iter().eq(other.marks.items())
    }
}

/// The lexer's state between two tokens. The default is that at the start of a file.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Carry {
    pub footing: Footing,
    pub previous: [Symbol; 2],
    pub saved: [u32; 2],
    pub flag: Flag,
}

/// What came of lexing a piece from its entry.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Exit {
    pub carry: Carry,
    /// False if the piece was not lexed to its end, or the nesting there does not fit in a footing.
    pub has_footing: bool,
    pub usage: Usage,
    pub scopes: Scopes,
}

impl Exit {
    /// The state after the piece, if its tokens hold for `entry`.
    #[inline(always)]
    pub fn after(&self, entry: &Carry) -> Carry {
        let own = &self.carry;
        Carry {
            footing: own.footing,
            previous: match self.usage.n_own_previous {
                0 => entry.previous,
                1 => [own.previous[0], entry.previous[0]],
                _ => own.previous,
            },
            saved: if self.usage.has_own_saved { own.saved } else { entry.saved },
            flag: self.scopes.flag_after(entry.flag),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Status {
    /// The piece is yet to be lexed, from a guess.
    #[default]
    Guessed,
    /// It is to be lexed again, from what the piece before it leaves.
    Stale,
    Lexed,
}

/// What a piece notes for a lexer that has a state.
#[derive(Default)]
#[repr(C)]
pub(crate) struct PieceState {
    pub(super) status: Cell<Status>,
    pub(super) entry: Cell<Carry>,
    pub(super) exit: Cell<Exit>,
}

impl PieceState {
    #[inline(always)]
    pub(super) fn guess(&self, start: u32) {
        self.status.set(Status::Guessed);
        self.entry.set(Carry { footing: Footing::plain(start), ..Carry::default() });
    }

    /// Whether lexing the piece from `carry` would give the tokens that it has.
    #[inline(always)]
    pub(super) fn holds_for(&self, carry: &Carry) -> bool {
        let (entry, Exit { usage, scopes, .. }) = (self.entry.get(), self.exit.get());
        entry.footing.is(&carry.footing)
            && (!usage.asked_previous || entry.previous == carry.previous)
            && (!usage.asked_saved || entry.saved == carry.saved)
            && (!usage.asked_flag || scopes.treats_alike(entry.flag, carry.flag))
    }
}
