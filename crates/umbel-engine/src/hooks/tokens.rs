//! Reads a token's neighbours, which may lie in other pieces.
//!
//! Other threads may be giving those their variants meanwhile. A variant has the kind and the span of its token, so
//! either entry will do, as long as each is read and written whole.

use super::span_between;
use crate::tables::{EOF, LONG_TOKEN_END, Symbol};
use crate::{Entry, Tables};
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[inline(always)]
fn shared(slot: &Cell<Entry>) -> &AtomicU64 {
    // SAFETY: an entry is an aligned 64-bit word. While a stage shares a slot, only its own piece's thread writes it,
    // through `store`, and all other threads read it through `load`.
    unsafe { AtomicU64::from_ptr(slot.as_ptr().cast()) }
}

#[inline(always)]
fn load(slot: &Cell<Entry>) -> Entry {
    bytemuck::cast(shared(slot).load(Relaxed))
}

#[inline(always)]
pub(super) fn store(slot: &Cell<Entry>, entry: Entry) {
    shared(slot).store(bytemuck::cast(entry), Relaxed);
}

/// The tokens of one file.
pub(super) struct FileTokens<'s, F> {
    pub tables: &'s Tables<'s>,
    pub text: &'s [u8],
    pub n_pieces: usize,
    /// Gives the slots of the piece with a rank in the file.
    pub piece: F,
}

/// A token, as an index into the slots of the piece with this rank.
#[derive(Clone, Copy)]
pub(super) struct Place<'s> {
    pub rank: usize,
    pub slots: &'s [Cell<Entry>],
    pub at: usize,
}

impl<'s, F: Fn(usize) -> &'s [Cell<Entry>]> FileTokens<'s, F> {
    /// The slots from the token `distance` tokens away from `place`; none past either end.
    #[inline(always)]
    pub fn neighbour(&self, place: Place<'s>, distance: isize) -> &'s [Cell<Entry>] {
        let Place { mut rank, mut slots, mut at } = place;
        let (step, mut n_left) = (distance.signum(), distance.unsigned_abs());
        while n_left > 0 {
            at = at.wrapping_add_signed(step);
            while at >= slots.len() {
                rank = rank.wrapping_add_signed(step);
                if rank >= self.n_pieces {
                    return &[];
                }
                slots = (self.piece)(rank);
                at = if step > 0 { 0 } else { slots.len().wrapping_sub(1) };
            }
            n_left -= usize::from(load(&slots[at]).terminal() != LONG_TOKEN_END);
        }
        &slots[at..]
    }

    /// The kind of the token that `slots` start with, whichever variant it is.
    #[inline(always)]
    pub fn kind(&self, slots: &[Cell<Entry>]) -> Symbol {
        slots.first().map_or(EOF, |it| self.tables.symbols[usize::from(load(it).terminal())].name)
    }

    /// The offsets of the token that `slots` start with.
    #[inline(always)]
    pub fn span(&self, slots: &[Cell<Entry>]) -> Range<usize> {
        let span = |first| span_between(self.tables, load(first), slots.get(1).map(load));
        slots.first().map_or(0..0, span)
    }
}
