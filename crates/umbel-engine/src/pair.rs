//! Matches the brackets of a batch: each piece by itself, and then ever larger groups of pieces.
//!
//! Invariant: the link of an opening bracket is greater than its own slot exactly if it has a partner. The link is
//! then that partner's slot, and everything between the two nests properly.

use crate::tables::Bracket;
use crate::{Batch, Share};
use core::cell::Cell;

/// How many groups of pieces of one level make a group of the next.
pub const PAIR_FAN_IN: u32 = 32;

/// The tokens that are searched for brackets at once, with no branch for each.
const WORD_TOKENS: usize = 64;

/// A list of brackets, threaded through their links. The last one's link is not part of it.
#[derive(Clone, Copy, Default)]
struct List {
    first: u32,
    last: u32,
    len: u32,
}

/// The brackets of a stretch of tokens that have no partner within it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unpaired {
    /// Those that close, in order, up to the first mismatch.
    closers: List,
    /// Those that open after the last mismatch, innermost first. Each links to an earlier slot.
    openers: List,
    /// Nonzero after a closing bracket of the wrong kind. No group can then reach across the stretch.
    has_mismatch: u32,
}

impl Unpaired {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.closers.len + self.openers.len + self.has_mismatch == 0
    }
}

struct Pairing<'a> {
    batch: &'a Batch<'a>,
    links: &'a [Cell<u32>],
    left: Unpaired,
}

impl Pairing<'_> {
    #[inline(always)]
    fn bracket_at(&self, slot: u32) -> Bracket {
        self.batch.tables.bracket(self.batch.slots[slot as usize].get().terminal())
    }

    #[inline(always)]
    fn open(&mut self, inner: List) {
        let outer = self.left.openers;
        self.links[inner.last as usize].set(if outer.len > 0 { outer.first } else { 0 });
        let last = if outer.len > 0 { outer.last } else { inner.last };
        self.left.openers = List { first: inner.first, last, len: outer.len + inner.len };
    }

    #[inline(always)]
    fn close(&mut self, slot: u32) {
        let Unpaired { closers, openers, .. } = self.left;
        if openers.len > 0 && self.bracket_at(openers.first).is_closed_by(self.bracket_at(slot)) {
            let outer = self.links[openers.first as usize].replace(slot);
            self.left.openers = List { first: outer, len: openers.len - 1, ..openers };
        } else if openers.len > 0 {
            self.note_mismatch();
        } else if self.left.has_mismatch == 0 {
            if closers.len > 0 {
                self.links[closers.last as usize].set(slot);
            }
            let first = if closers.len > 0 { closers.first } else { slot };
            self.left.closers = List { first, last: slot, len: closers.len + 1 };
        }
    }

    fn note_mismatch(&mut self) {
        (self.left.openers.len, self.left.has_mismatch) = (0, 1);
    }

    #[inline(always)]
    fn take_piece(&mut self, index: u32) {
        let (tables, first_slot) = (&self.batch.tables, self.batch.piece(index).first_slot.get());
        for (tokens, start) in
            self.batch.tokens_of(index).chunks(WORD_TOKENS).zip((first_slot..).step_by(WORD_TOKENS))
        {
            let mut word = 0u64;
            for (bit, token) in tokens.iter().enumerate() {
                word |= u64::from(tables.bracket(token.terminal()) != Bracket::NONE) << bit;
            }
            while word != 0 {
                let slot = start + word.trailing_zeros();
                word &= word - 1;
                if self.bracket_at(slot).closes() {
                    self.close(slot);
                } else {
                    self.open(List { first: slot, last: slot, len: 1 });
                }
            }
        }
    }

    fn append(&mut self, next: Unpaired) {
        let mut slot = next.closers.first;
        for n_left in (0..next.closers.len).rev() {
            let after = if n_left > 0 { self.links[slot as usize].get() } else { 0 };
            self.close(slot);
            slot = after;
        }
        if next.has_mismatch != 0 {
            self.note_mismatch();
        }
        if next.openers.len > 0 {
            self.open(next.openers);
        }
    }
}

/// Matches the brackets within each group of pieces of this level. Its first piece keeps those that are left.
#[inline(always)]
pub(crate) fn pair<'a>(batch: &'a Batch<'a>, level: u32, share: Share) {
    batch.each_piece(share, |first| {
        let Some(members) = batch.members_at(first, level, PAIR_FAN_IN) else { return };
        let mut pairing = Pairing { batch, links: batch.links.slice(), left: Unpaired::default() };
        if level == 0 {
            pairing.take_piece(first);
        } else {
            members.for_each(|member| pairing.append(batch.piece(member).parsing.unpaired.get()));
        }
        batch.piece(first).parsing.unpaired.set(pairing.left);
    });
}
