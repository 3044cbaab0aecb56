//! How the items of a stage are shared among threads.

use crate::ON_GPU;

/// How finely a stage is worth sharing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// An item takes so little time that one core takes them all.
    Tiny,
    /// A core takes at least so many items, and each core gets at most so many shares.
    Items {
        /// The fewest items in a share.
        least: usize,
        /// The most shares for each core.
        shares_per_core: usize,
    },
    /// In round zero each item is a lane. A core steps several in turn, and a GPU thread has a row.
    Lanes,
    /// A whole warp takes each item.
    Warps,
}

impl Grain {
    /// For a short loop over a piece.
    pub const LIGHT: Self = Self::Items { least: 32, shares_per_core: 1 };
}

/// One thread's share of a stage.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// Which share this is.
    pub index: u32,
    /// How many there are. On a GPU it is a multiple of the warp size.
    pub of: u32,
}

impl Share {
    /// The whole stage.
    pub const ALL: Self = Self { index: 0, of: 1 };

    /// This share of `0..n_items`: neighbours for a core's cache, strided for a warp's accesses.
    #[inline(always)]
    pub(crate) fn items(self, n_items: usize) -> impl Iterator<Item = u32> {
        let bound = |index: u32| (n_items as u64 * u64::from(index) / u64::from(self.of)) as u32;
        let (mut next, end, stride) = if ON_GPU {
            (self.index, n_items as u32, self.of)
        } else {
            (bound(self.index), bound(self.index + 1), 1)
        };
        core::iter::from_fn(move || {
            let item = (next < end).then_some(next);
            next = next.saturating_add(stride);
            item
        })
    }
}
