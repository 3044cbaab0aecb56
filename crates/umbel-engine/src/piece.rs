//! What the stages note about each piece.

use crate::lex::LexEnd;
use crate::parse::PieceParsing;
use core::cell::Cell;
use core::sync::atomic::AtomicU32;

/// The stretch of a part that one lane lexes and then parses.
#[derive(Default)]
#[repr(C)]
pub struct Piece<'a> {
    pub(crate) part: Cell<u32>,
    /// Where a token is guessed to start. The piece owns the tokens that start from here up to the
    /// next piece's `start`.
    pub(crate) start: Cell<u32>,
    /// Where lexing stopped.
    pub(crate) exit: Cell<u32>,
    pub(crate) lex_end: Cell<LexEnd>,
    pub(crate) first_slot: Cell<u32>,
    pub(crate) end_slot: Cell<u32>,
    /// The next piece whose guess is right if this one's is; itself if none was found.
    pub(crate) rejoin: Cell<u32>,
    /// `rejoin` applied a power of two times, for even and odd rounds.
    pub(crate) jumps: [Cell<u32>; 2],
    /// Nonzero once the guess is known to be right.
    pub(crate) is_verified: AtomicU32,
    pub(crate) parsing: PieceParsing<'a>,
}
