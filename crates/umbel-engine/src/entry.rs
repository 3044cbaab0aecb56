//! One token or stored node, as lanes write it.

use crate::tables::Symbol;

/// A token or a node: a 32-bit value, a 16-bit code and, for a token, its terminal.
///
/// A token's value is its byte offset, and its code gives its kind and length. A node's value is
/// the number of entries in its subtree, and its code gives its production. A tree keeps only the
/// codes and the values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Entry(u64);

impl Entry {
    /// `tag` holds the terminal above the code.
    #[inline(always)]
    pub const fn new(value: u32, tag: u32) -> Self {
        Self(value as u64 | (tag as u64) << 32)
    }

    /// The same with more added to its value.
    #[inline(always)]
    pub(crate) fn plus(self, more: u32) -> Self {
        Self(self.0 + u64::from(more))
    }

    /// The offset or the subtree size.
    #[inline(always)]
    pub fn value(self) -> u32 {
        self.0 as u32
    }

    /// An index into the tables' codes.
    #[inline(always)]
    pub fn code(self) -> u16 {
        (self.0 >> 32) as u16
    }

    /// The table column of a token.
    #[inline(always)]
    pub fn terminal(self) -> Symbol {
        (self.0 >> 48) as Symbol
    }
}
