//! What one thread has learned from the texts of types and attributes. Files of one corpus mostly
//! have the same ones, so this outlives a file.

use super::Type;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// Past this many bytes of text, everything is forgotten when a file ends.
const MAX_BYTES: usize = 256 << 10;

pub(super) struct KnownType {
    pub ty: Type,
    /// The last moment at which the text means this; the end of time if it has no alias.
    pub good_until: u64,
    /// The moment at which the latest file that has it began, and its index among that file's types.
    pub listed: (u64, u32),
}

#[derive(Default)]
pub(super) struct Known {
    pub types: FxHashMap<Box<[u8]>, KnownType>,
    /// Attributes that are valid wherever they stand.
    pub attributes: FxHashSet<Box<[u8]>>,
    /// Goes up with each file, and whenever its aliases change.
    pub moment: u64,
    n_bytes: usize,
}

impl Known {
    /// The two languages read some texts differently, so each has its own.
    pub fn with<R>(is_legacy: bool, work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KNOWN: RefCell<[Known; 2]> = RefCell::default());
        KNOWN.with_borrow_mut(|both| {
            let known = &mut both[usize::from(is_legacy)];
            known.moment += 1;
            let result = work(known);
            if known.n_bytes > MAX_BYTES {
                *known = Self::default();
            }
            result
        })
    }

    pub fn key(&mut self, text: &[u8]) -> Box<[u8]> {
        self.n_bytes += text.len();
        text.into()
    }
}
