//! Lexing: every piece from a guessed token boundary, then repairs where a guess was wrong.

mod actor;
mod automaton;
mod burst;
mod carry;
mod context;
mod cut;
mod delimited;
mod indenter;
mod lane;
mod lines;
mod nested;
mod passage;
mod reading;
mod scanner;
mod scopes;
mod skim;
mod staged;
mod state;
mod stateful;
mod stitch;
mod threads;
mod walk;
mod writer;

pub(crate) use carry::PieceState;
pub(crate) use cut::cut;
pub(crate) use lane::lex_pieces;
pub(crate) use lines::{PieceLines, SPARE_LINE_SLOTS, follow_lines, indent, outline_lines};
pub use passage::N_PASSAGES;
pub(crate) use passage::{Passage, find_passage};
pub use scanner::Scanner;
pub use skim::SKIM_GROUP_PIECES;
pub(crate) use skim::{Skims, follow_skims, join_skims, skim};
pub(crate) use stateful::{forecast, lex_with_state, settle};
pub use stitch::VERIFY_RADIX;
pub(crate) use stitch::{allot, rejoin, repair, verify};
pub use threads::{Spread, Thread};

/// The byte order mark in UTF-8.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// How the lexing of a piece ended.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum LexEnd {
    /// At the first token boundary in a later piece, or at the end of the file.
    #[default]
    Reached,
    /// The same, but in another context than the one that the next piece guessed.
    InContext,
    /// At a token that may go on past the part. The pieces after it have no tokens.
    Starved,
    /// At a token that goes further than a guess may read.
    Unknown,
}

impl LexEnd {
    /// Whether the piece has all its tokens.
    #[inline(always)]
    fn is_reached(self) -> bool {
        matches!(self, Self::Reached | Self::InContext)
    }
}
