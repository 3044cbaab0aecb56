//! The two columns of a tree or a list of tokens.
//!
//! Invariants:
//! - Entries are in postorder, so a subtree is one stretch that ends with its root.
//! - A node's value is the length of that stretch, and a token's is its byte offset.
//! - A long token takes two entries, the second with its end offset. That one stands for the token.

use crate::Tables;
use crate::tables::CodeInfo;
use core::ops::Range;

/// Reads one input's entries.
#[derive(Clone, Copy)]
pub struct Entries<'a> {
    /// The grammar.
    pub tables: &'a Tables<'a>,
    /// What each entry is.
    pub codes: &'a [u16],
    /// The offset or the size of each.
    pub values: &'a [u32],
}

impl<'a> Entries<'a> {
    /// What the entry's code stands for.
    #[inline(always)]
    pub fn info(&self, entry: u32) -> CodeInfo {
        self.tables.codes[usize::from(self.codes[entry as usize])]
    }

    /// Whether it is a token, or half of one.
    #[inline(always)]
    pub fn is_token(&self, entry: u32) -> bool {
        u32::from(self.codes[entry as usize]) < self.tables.shape.first_production_code
    }

    /// Whether the entry stands for a token, which the first of a long token's two does not.
    #[inline(always)]
    pub fn is_whole_token(&self, entry: u32) -> bool {
        self.is_token(entry)
            && (entry as usize + 1 == self.codes.len()
                || self.info(entry + 1).len != CodeInfo::LONG)
    }

    /// The first entry of the subtree or the token that `entry` stands for.
    #[inline(always)]
    pub fn first_of(&self, entry: u32) -> u32 {
        let n_token_entries = 1 + u32::from(self.info(entry).len == CodeInfo::LONG);
        entry + 1
            - core::hint::select_unpredictable(
                self.is_token(entry),
                n_token_entries,
                self.values[entry as usize],
            )
    }

    /// The byte offsets of a token.
    #[inline(always)]
    pub fn token_span(&self, entry: u32) -> Range<usize> {
        let value = self.values[entry as usize] as usize;
        match self.info(entry).len {
            CodeInfo::LONG => self.values[entry as usize - 1] as usize..value,
            len => value..value + usize::from(len),
        }
    }
}
