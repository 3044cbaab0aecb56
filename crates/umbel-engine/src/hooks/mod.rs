//! What a grammar's hooks do to its tokens, between lexing and parsing.

mod branches;
mod classify;
mod filter;

pub(crate) use branches::choose_branches;
pub use classify::classify;
pub(crate) use classify::classify_part;
pub(crate) use filter::filter;

use crate::Entry;
use crate::tables::{CodeInfo, HIDDEN_TAG, LONG_TOKEN_END};
use core::cell::Cell;

/// Set in the terminal of a token in a branch that is not parsed.
const INACTIVE: u16 = (HIDDEN_TAG >> 16) as u16;

/// The offsets of the token that `slots` start with. Hooks see whole files, so those index its part.
#[inline(always)]
fn span_of(tables: &crate::Tables, slots: &[Cell<Entry>]) -> core::ops::Range<usize> {
    let (token, next) = (slots[0].get(), slots.get(1).map(Cell::get));
    let CodeInfo { len, .. } = tables.codes[usize::from(token.code())];
    let long_end = next.filter(|next| next.terminal() == LONG_TOKEN_END).map(Entry::value);
    token.value() as usize..long_end.unwrap_or(token.value() + u32::from(len)) as usize
}

/// Finds the tokens that have one of some flags, a word of them at a time, which takes no branch for the others.
struct Marks<I> {
    flags: I,
    wanted: u32,
    /// A bit for each token from `next` up to `end`.
    word: u64,
    next: usize,
    end: usize,
}

impl<I: ExactSizeIterator<Item = u32>> Marks<I> {
    #[inline(always)]
    fn new(flags: I, wanted: u32) -> Self {
        Self { flags, wanted, word: 0, next: 0, end: 0 }
    }

    /// The index of the next such token, or with `takes_any` of the next token.
    #[inline(always)]
    fn next(&mut self, takes_any: bool) -> Option<usize> {
        self.word |= u64::from(takes_any && self.next < self.end);
        while self.word == 0 {
            let len = Some(self.flags.len().min(63)).filter(|&len| len > 0)?;
            let bits = (0..len)
                .zip(&mut self.flags)
                .map(|(bit, flags)| u64::from(flags & self.wanted != 0) << bit);
            self.word = bits.fold(takes_any.into(), |word, bit| word | bit);
            (self.next, self.end) = (self.end, self.end + len);
        }
        let n_passed = self.word.trailing_zeros() + 1;
        (self.word, self.next) = (self.word >> n_passed, self.next + n_passed as usize);
        Some(self.next - 1)
    }
}
