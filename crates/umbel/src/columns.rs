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
use umbel_engine::Tables;
use umbel_engine::tables::{CodeInfo, Symbol};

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

/// One input's stretch of a batch's columns.
#[derive(Clone)]
pub(crate) struct Stretch {
    pub columns: Arc<Columns>,
    pub entries: Range<u32>,
}

impl Stretch {
    #[inline]
    pub fn grammar(&self) -> &Grammar {
        &self.columns.grammar
    }

    #[inline]
    pub fn entries(&self) -> Entries<'_> {
        fn column<'a, T: bytemuck::Pod>(block: &'a Block, range: &Range<u32>) -> &'a [T] {
            bytemuck::cast_slice(
                &block.bytes()
                    [range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>()],
            )
        }
        let Columns { grammar, codes, values, .. } = &*self.columns;
        Entries {
            tables: grammar.tables(),
            codes: column(codes, &self.entries),
            values: column(values, &self.entries),
        }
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

    /// The symbols that a node's production expects of its children.
    #[inline]
    pub fn right_side(&self, entry: u32) -> &'a [Symbol] {
        let production = self.tables.production(self.codes[entry as usize]);
        &self.tables.right_sides.slice()[production.right_side as usize..]
            [..usize::from(production.len)]
    }
}
