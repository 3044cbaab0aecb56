//! What the stages note about each piece, and which slots it has.

use crate::hooks::{MAX_IMPORTS, PieceNotes};
use crate::lex::{LexEnd, N_PASSAGES, Passage, PieceLines, PieceState, SPARE_LINE_SLOTS, Skims};
use crate::parse::PieceParsing;
use crate::{Batch, Entry, Part, Plan, Tables};
use core::cell::Cell;
use core::ops::Range;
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
    /// `rejoin` applied a power of [`VERIFY_RADIX`](crate::VERIFY_RADIX) times, for even and odd rounds.
    pub(crate) jumps: [Cell<u32>; 2],
    /// Where the true tokens enter the piece, if `standing` says that this is known.
    pub(crate) entry: Cell<u32>,
    pub(crate) standing: AtomicU32,
    pub(crate) notes: PieceNotes,
    pub(crate) parsing: PieceParsing<'a>,
    pub(crate) skims: Skims,
    /// Set only where the plan spreads repairs.
    pub(crate) passages: [Passage; N_PASSAGES],
    /// Set only for the lexers that need them.
    pub(crate) lines: PieceLines,
    pub(crate) state: PieceState,
}

/// Room in each piece for two tokens at the end of the input, a long token's end, a skipped token,
/// and the parts of a last token that is split.
const SPARE_SLOTS: u32 = 7;

/// The number of slots for the first `n_pieces` of a part, which have `len` bytes.
#[inline(always)]
fn n_token_slots(tables: &Tables, n_pieces: u32, len: usize) -> u64 {
    let n_spare = SPARE_SLOTS + if tables.shape.indents_later != 0 { SPARE_LINE_SLOTS } else { 0 };
    len as u64 * tables.shape.slots_per_byte + u64::from(n_pieces) * u64::from(n_spare)
}

/// The number of slots after those of a part's pieces, for the names that it imports.
#[inline(always)]
fn n_name_slots(tables: &Tables, len: usize) -> usize {
    if tables.shape.has_imports != 0 { len.min(MAX_IMPORTS) } else { 0 }
}

impl Plan {
    /// The number of slots for a part of `len` bytes.
    pub fn n_slots(&self, tables: &Tables, len: u32) -> u64 {
        n_token_slots(tables, self.n_pieces(len), len as usize)
            + n_name_slots(tables, len as usize) as u64
    }
}

impl<'a> Batch<'a> {
    /// Tokens that start from here on belong to pieces after piece `index`.
    #[inline(always)]
    pub(crate) fn stop_of(&self, index: u32) -> usize {
        let part = self.part_of(index);
        if index == part.last_piece() {
            part.text.len()
        } else {
            self.piece(index + 1).start.get() as usize
        }
    }

    /// All the slots that a piece may use.
    #[inline(always)]
    pub(crate) fn room_of(&self, index: u32) -> Range<usize> {
        let (part, start) = (self.part_of(index), self.piece(index).start.get() as usize);
        let slot = |index: u32, offset: usize| {
            part.first_slot as usize
                + n_token_slots(&self.tables, index - part.first_piece, offset) as usize
        };
        slot(index, start)..slot(index + 1, self.stop_of(index))
    }

    /// Where the lexer puts a piece's first token. It leaves room before that for what indentation adds later.
    #[inline(always)]
    pub(crate) fn first_lexed_slot(&self, index: u32) -> u32 {
        let first = self.room_of(index).start as u32;
        if self.tables.shape.indents_later == 0 {
            return first;
        }
        first + (self.stop_of(index) as u32 - self.piece(index).start.get()) + SPARE_LINE_SLOTS
    }

    /// The slots for the names that a part imports.
    #[inline(always)]
    pub(crate) fn name_slots(&self, part: &Part) -> &'a [Cell<Entry>] {
        let first = self.room_of(part.last_piece()).end;
        &self.slots.slice()[first..][..n_name_slots(&self.tables, part.text.len())]
    }
}
