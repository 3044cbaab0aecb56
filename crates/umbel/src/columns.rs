//! The two columns that hold trees and token lists.

use crate::Grammar;
use crate::memory::{Block, Pool};
use std::ops::Range;
use std::sync::{Arc, Weak};
use umbel_engine::Entry;
use umbel_engine::tree::Entries;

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
