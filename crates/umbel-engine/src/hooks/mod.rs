//! What a grammar's hooks do to its tokens, between lexing and parsing.

mod branches;
mod classify;
mod filter;

pub(crate) use branches::choose_branches;
pub use classify::classify;
pub(crate) use classify::classify_part;
pub(crate) use filter::filter;

use crate::tables::{CodeInfo, HIDDEN_TAG, LONG_TOKEN_END};
use crate::{Batch, Entry};
use core::cell::Cell;

/// Set in the terminal of a token in a branch that is not parsed.
const INACTIVE: u16 = (HIDDEN_TAG >> 16) as u16;

/// The slots of a piece's tokens.
#[inline(always)]
fn slots_of<'a>(batch: &'a Batch<'a>, piece: u32) -> &'a [Cell<Entry>] {
    let piece = batch.piece(piece);
    &batch.slots.slice()[piece.first_slot.get() as usize..piece.end_slot.get() as usize]
}

/// The offsets of the token that `slots` start with. Hooks see whole files, so those index its part.
#[inline(always)]
fn span_of(tables: &crate::Tables, slots: &[Cell<Entry>]) -> core::ops::Range<usize> {
    let (token, next) = (slots[0].get(), slots.get(1).map(Cell::get));
    let CodeInfo { len, .. } = tables.codes[usize::from(token.code())];
    let long_end = next.filter(|next| next.terminal() == LONG_TOKEN_END).map(Entry::value);
    token.value() as usize..long_end.unwrap_or(token.value() + u32::from(len)) as usize
}
