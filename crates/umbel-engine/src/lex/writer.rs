//! Writes tokens into their slots.

use super::automaton::Automaton;
use crate::Entry;
use crate::tables::LONG_TOKEN_END;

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
