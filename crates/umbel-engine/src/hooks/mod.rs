//! What a grammar's hooks do to its tokens, between lexing and parsing.

mod branches;
mod classify;
mod filter;
mod imports;
mod stretches;
mod tokens;

pub(crate) use branches::choose_branches;
pub use classify::classify;
pub(crate) use classify::classify_piece;
pub(crate) use filter::filter;
pub(crate) use imports::{MAX_IMPORTS, find_imports, list_imports};
pub(crate) use stretches::sum_up_stretches;

use crate::tables::{CodeInfo, LONG_TOKEN_END, Symbol};
use crate::{Batch, Entry, Part, Tables};
use core::cell::Cell;
use core::ops::Range;
use tokens::FileTokens;

/// In place of a terminal, where tokens start that are not parsed. The entry's value is the slot after them.
const INACTIVE: Symbol = Symbol::MAX;

/// What the hooks' stages note about a piece for one another.
#[derive(Default)]
#[repr(C)]
pub(crate) struct PieceNotes {
    /// The number of stretches in the slots after its tokens.
    n_stretches: Cell<u32>,
    /// The indices from its first import keyword to just after its last.
    keywords: Cell<[u32; 2]>,
    /// In the first piece of a file, the number of names that the file imports.
    n_names: Cell<u32>,
}

impl PieceNotes {
    /// Says that there are no notes, for the stages that are left out.
    #[inline(always)]
    pub fn clear(&self) {
        self.n_stretches.set(0);
        self.n_names.set(0);
    }
}

#[inline(always)]
fn tokens_of_part<'a>(
    batch: &'a Batch<'a>,
    part: &'a Part<'a>,
) -> FileTokens<'a, impl Fn(usize) -> &'a [Cell<Entry>]> {
    FileTokens {
        tables: &batch.tables,
        text: part.text.slice(),
        n_pieces: part.n_pieces as usize,
        piece: move |rank: usize| batch.slots_of(part.first_piece + rank as u32),
    }
}

/// The offsets of the token that `slots` start with. Hooks see whole files, so those index its part.
#[inline(always)]
pub(crate) fn span_of(tables: &Tables, slots: &[Cell<Entry>]) -> Range<usize> {
    span_between(tables, slots[0].get(), slots.get(1).map(Cell::get))
}

/// The offsets of a token, given the entry after it.
#[inline(always)]
fn span_between(tables: &Tables, token: Entry, next: Option<Entry>) -> Range<usize> {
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

    /// The index of the next such token.
    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            let len = Some(self.flags.len().min(63)).filter(|&len| len > 0)?;
            let bits = (0..len)
                .zip(&mut self.flags)
                .map(|(bit, flags)| u64::from(flags & self.wanted != 0) << bit);
            self.word = bits.fold(0, |word, bit| word | bit);
            (self.next, self.end) = (self.end, self.end + len);
        }
        let n_passed = self.word.trailing_zeros() + 1;
        (self.word, self.next) = (self.word >> n_passed, self.next + n_passed as usize);
        Some(self.next - 1)
    }
}
