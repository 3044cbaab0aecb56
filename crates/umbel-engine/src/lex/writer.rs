//! Writes tokens into their slots.

use super::automaton::Automaton;
use crate::tables::{HIDDEN_TAG, LONG_TOKEN_END, NO_TAG};
use crate::{Batch, Entry};
use core::cell::Cell;
use core::ops::Range;

/// Turns token boundaries into tokens.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub next_slot: *mut Entry,
    /// Where the current token starts, as a file offset.
    pub start: u32,
    /// Tokens with a tag from here on are left out.
    pub first_dropped_tag: u32,
    pub max_len: u32,
}

impl Writer {
    /// A writer that has no slots yet.
    #[inline(always)]
    pub fn new(batch: &Batch) -> Self {
        Self {
            next_slot: core::ptr::null_mut(),
            start: 0,
            first_dropped_tag: if batch.plan.keeps_hidden { NO_TAG } else { HIDDEN_TAG },
            max_len: batch.tables.shape.max_token_len,
        }
    }

    /// Writes a token of any span at the start of `free`, and returns the number of slots that it takes.
    #[inline(always)]
    pub fn write_into(&mut self, free: &[Cell<Entry>], tag: u32, span: Range<usize>) -> usize {
        assert!(free.len() >= 2);
        let first = free.as_ptr().cast::<Entry>().cast_mut();
        (self.next_slot, self.start) = (first, span.start as u32);
        // SAFETY: a token takes at most two slots, and cells may be written through a shared reference.
        unsafe {
            self.write(tag, span.end as u32);
            self.next_slot.offset_from_unsigned(first)
        }
    }

    /// # Safety
    /// The token must start in the lane's piece, which has a slot for each of its bytes and some
    /// to spare.
    #[inline(always)]
    pub unsafe fn write(&mut self, tag: u32, end: u32) {
        let (start, len) = (self.start, end - self.start);
        let is_kept = tag < self.first_dropped_tag;
        self.start = end;
        // SAFETY: a token takes one slot, or two if it is longer than a byte.
        unsafe {
            if len > self.max_len {
                core::hint::cold_path();
                let end_code = (tag & 0xffff) + self.max_len + 1;
                self.next_slot.write(Entry::new(start, tag + self.max_len));
                self.next_slot
                    .add(1)
                    .write(Entry::new(end, u32::from(LONG_TOKEN_END) << 16 | end_code));
                self.next_slot = self.next_slot.add(2 * usize::from(is_kept));
            } else {
                // Writing a slot twice is cheaper than a branch.
                self.next_slot.write(Entry::new(start, tag + len));
                self.next_slot = self.next_slot.add(usize::from(is_kept));
            }
        }
    }

    /// Writes some tokens, and returns the last state of the last. `end` gives the offset after one, counted from the
    /// file offset `base`, and its last state.
    ///
    /// # Safety
    /// As for `write`. There must be a token, and none but the first may be long.
    #[inline(always)]
    pub unsafe fn write_all(
        &mut self,
        automaton: Automaton,
        base: u32,
        count: usize,
        end: impl Fn(usize) -> (u32, u32),
    ) -> u32 {
        let (mut start, mut state) = end(0);
        // SAFETY: each token has a slot.
        unsafe {
            self.write(automaton.tag(state), base + start);
            let (slots, first_dropped_tag, mut n_kept) =
                (self.next_slot, self.first_dropped_tag, 0);
            for (after, last_state) in (1..count).map(end) {
                let tag = automaton.tag(last_state);
                slots.add(n_kept).cast::<[u32; 2]>().write([base + start, tag + after - start]);
                n_kept += usize::from(tag < first_dropped_tag);
                (start, state) = (after, last_state);
            }
            (self.next_slot, self.start) = (slots.add(n_kept), base + start);
        }
        state
    }
}
