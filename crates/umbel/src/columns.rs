//! The two columns that hold trees and token lists.
//!
//! Invariants:
//! - Entries are in postorder, so a subtree is one stretch that ends with its root.
//! - A node's value is the length of that stretch, and a token's is its byte offset.
//! - A long token takes two entries, the second with its end offset. That one stands for the token.

use crate::Grammar;
use crate::memory::{Block, Pool};
use std::ops::Range;
use std::sync::{Arc, Weak};
use umbel_engine::tables::{CodeInfo, Symbol};
use umbel_engine::{Entry, Tables};

/// The columns of one batch, which its trees share.
pub(crate) struct Columns {
    pub grammar: Grammar,
    pub codes: Block,
    pub values: Block,
    /// Where the blocks go afterwards, if the parser is still there.
    pub pool: Weak<Pool>,
}

impl Drop for Columns {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade() {
            pool.give(std::mem::take(&mut self.codes));
            pool.give(std::mem::take(&mut self.values));
        }
    }
}

/// A share in a batch's columns. Trees count references to this rather than to the columns, so
/// that threads that drop trees of one large batch do not all write to one counter.
pub(crate) struct Lease(pub Arc<Columns>);

/// One input's stretch of a batch's columns.
pub(crate) struct Stretch {
    /// Points into the lease's columns, and is only ever lent for as long as `self` is.
    entries: Entries<'static>,
    lease: Arc<Lease>,
}

impl Stretch {
    pub fn new(lease: Arc<Lease>, range: Range<usize>) -> Self {
        fn column<'a, T: bytemuck::Pod>(block: &'a Block, range: &Range<usize>) -> &'a [T] {
            bytemuck::cast_slice(
                &block.bytes()[range.start * size_of::<T>()..range.end * size_of::<T>()],
            )
        }
        // SAFETY: the columns are on the heap, and the lease keeps them unchanged.
        let Columns { grammar, codes, values, .. } = unsafe { &*Arc::as_ptr(&lease.0) };
        let entries = Entries {
            tables: grammar.tables(),
            codes: column(codes, &range),
            values: column(values, &range),
        };
        Self { entries, lease }
    }

    /// A stretch with columns of its own.
    pub fn of_entries(grammar: &Grammar, entries: &[Entry]) -> Self {
        let codes = Block::copy_of(&entries.iter().map(|entry| entry.code()).collect::<Vec<_>>());
        let values = Block::copy_of(&entries.iter().map(|entry| entry.value()).collect::<Vec<_>>());
        let columns = Columns { grammar: grammar.clone(), codes, values, pool: Weak::new() };
        Self::new(Arc::new(Lease(Arc::new(columns))), 0..entries.len())
    }

    #[inline]
    pub fn grammar(&self) -> &Grammar {
        &self.lease.0.grammar
    }

    #[inline]
    pub fn entries(&self) -> Entries<'_> {
        self.entries
    }
}

/// Reads one input's entries.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'a> {
    pub tables: &'a Tables<'a>,
    pub codes: &'a [u16],
    pub values: &'a [u32],
}

impl<'a> Entries<'a> {
    #[inline]
    pub fn info(&self, entry: u32) -> CodeInfo {
        self.tables.codes[usize::from(self.codes[entry as usize])]
    }

    #[inline]
    pub fn is_token(&self, entry: u32) -> bool {
        u32::from(self.codes[entry as usize]) < self.tables.shape.first_production_code
    }

    /// Whether the entry stands for a token, which the first of a long token's two does not.
    #[inline]
    pub fn is_whole_token(&self, entry: u32) -> bool {
        self.is_token(entry)
            && (entry as usize + 1 == self.codes.len()
                || self.info(entry + 1).len != CodeInfo::LONG)
    }

    /// The first entry of the subtree or the token that `entry` stands for.
    #[inline]
    pub fn first_of(&self, entry: u32) -> u32 {
        let n_token_entries = 1 + u32::from(self.info(entry).len == CodeInfo::LONG);
        entry + 1
            - std::hint::select_unpredictable(
                self.is_token(entry),
                n_token_entries,
                self.values[entry as usize],
            )
    }

    #[inline]
    pub fn token_span(&self, entry: u32) -> Range<usize> {
        let value = self.values[entry as usize] as usize;
        match self.info(entry).len {
            CodeInfo::LONG => self.values[entry as usize - 1] as usize..value,
            len => value..value + usize::from(len),
        }
    }

    /// The symbols that the production with this code expects of its children.
    #[inline]
    pub fn right_side(&self, code: u16) -> &'a [Symbol] {
        let info = self.tables.codes[usize::from(code)];
        &self.tables.right_sides.slice()[info.right_side as usize..][..usize::from(info.len)]
    }
}
