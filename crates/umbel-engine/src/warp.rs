//! Moves a lane's data between its own stretch of device memory and a *row* of shared memory.
//!
//! Lanes lie far apart, so a GPU spends more on their scattered loads and stores than on all else. A lane
//! therefore works in its row for a few steps, and then the warp copies each row with neighbouring accesses.

use crate::{Batch, Entry, ON_GPU, ptx};

/// The threads of a warp.
pub const WARP_THREADS: usize = 32;
/// The shared memory of one thread, in words of eight bytes. An odd number spreads the rows over the banks.
pub const ROW_WORDS: usize = 37;

const WIDTH: usize = if ON_GPU { WARP_THREADS } else { 1 };
/// A length travels in the bits of an address that no address uses.
const LEN_SHIFT: u32 = 56;

/// One thread's view of its warp. Every thread of the warp must make the same calls.
#[derive(Clone, Copy)]
pub(crate) struct Warp {
    rows: *mut u64,
    rank: usize,
    /// In device memory.
    any_word: *const u64,
}

impl Warp {
    /// `None` if the launch has no shared memory. A core has only `own_row`, which tests lend it.
    #[inline(always)]
    pub fn new(batch: &Batch, own_row: Option<&mut [u64; ROW_WORDS]>) -> Option<Self> {
        let (start, index) = ptx::shared_memory().or(own_row.map(|row| (row.as_mut_ptr(), 0)))?;
        let rank = index % WARP_THREADS;
        Some(Self {
            rows: start.wrapping_add((index - rank) * ROW_WORDS),
            rank,
            any_word: batch.counters.as_ptr().cast(),
        })
    }

    /// The thread's own row, from a word on.
    #[inline(always)]
    pub fn row<T>(self, word: usize) -> *mut T {
        self.row_of(self.rank, word)
    }

    #[inline(always)]
    fn row_of<T>(self, rank: usize, word: usize) -> *mut T {
        self.rows.wrapping_add(rank * ROW_WORDS + word).cast()
    }

    /// The warp works in teams of `team` threads, each for one thread at a time. Returns whom this thread's team
    /// serves in a turn, and that one's address and length.
    #[inline(always)]
    fn serve<T>(
        self,
        team: usize,
        turn: usize,
        start: *const T,
        len: usize,
    ) -> (usize, *mut T, usize) {
        let owner = self.rank / team * team + turn;
        let packed =
            ptx::value_of(owner, start.expose_provenance() as u64 | (len as u64) << LEN_SHIFT);
        let address = (packed % (1 << LEN_SHIFT)) as usize;
        (owner, core::ptr::with_exposed_provenance_mut(address), (packed >> LEN_SHIFT) as usize)
    }

    /// Copies `items` into the row from a word on, and returns where they start there.
    ///
    /// # Safety
    /// They must lie within `N` aligned words, which is 4 or 8, and the row must have room for those.
    #[inline(always)]
    pub unsafe fn fetch<T: Copy, const N: usize>(self, items: &[T], word: usize) -> *const T {
        let n_before = items.as_ptr().addr() % 8;
        let copy = self.row::<T>(word).wrapping_byte_add(n_before);
        if !ON_GPU {
            // SAFETY: the caller vouches for the room.
            unsafe { copy.copy_from(items.as_ptr(), items.len()) };
            return copy;
        }
        // A load that some threads skip would be waited for by itself, so each reads some word.
        let (start, n_words) = match items {
            [] => (self.any_word, 1),
            _ => (
                items.as_ptr().wrapping_byte_sub(n_before).cast(),
                (n_before + size_of_val(items)).div_ceil(8),
            ),
        };
        let index = self.rank % N;
        let load = |turn: usize| {
            if turn >= N {
                return 0;
            }
            let (_, start, n_words) = self.serve(N, turn, start, n_words);
            // SAFETY: it has some of the owner's items, and device memory comes in whole words.
            unsafe { ptx::load_once(start.add(index.min(n_words - 1))) }
        };
        ptx::ballot(true);
        // All loads are under way before the first is needed. A loop would leave them in local memory.
        let loaded = [load(0), load(1), load(2), load(3), load(4), load(5), load(6), load(7)];
        for turn in 0..N {
            // SAFETY: the owner has vouched for its row.
            unsafe { *self.row_of(self.rank - index + turn, word + index) = loaded[turn] };
        }
        ptx::ballot(true);
        copy
    }

    /// Copies `len` items for each thread that has any, one thread after another.
    ///
    /// # Safety
    /// The items must exist on both sides.
    #[inline(always)]
    pub unsafe fn copy_for_few<T: Copy>(self, from: *const T, to: *mut T, len: usize) {
        let mut owners = ptx::ballot(len > 0);
        while owners != 0 {
            let owner = owners.trailing_zeros() as usize;
            let ((_, from, len), (_, to, _)) =
                (self.serve(WIDTH, owner, from, len), self.serve(WIDTH, owner, to, 0));
            // SAFETY: the owner has vouched for both.
            for_few(self.rank..len, WIDTH, |index| unsafe { *to.add(index) = *from.add(index) });
            owners &= owners - 1;
        }
        ptx::ballot(true);
    }

    /// Copies the first `len` entries of the row to `target`.
    ///
    /// # Safety
    /// They must have been written, and the target must have room for them.
    #[inline(always)]
    pub unsafe fn flush(self, target: *mut Entry, len: usize) {
        let team = WIDTH.min(8);
        ptx::ballot(true);
        for turn in 0..team {
            let (owner, target, len) = self.serve(team, turn, target, len);
            for_few(self.rank % team..len, team, |index| {
                // SAFETY: the owner has vouched for both.
                unsafe { ptx::store_once(target.add(index).cast(), *self.row_of(owner, index)) }
            });
        }
        ptx::ballot(true);
    }
}

/// A loop that is too short to be worth unrolling.
#[inline(always)]
fn for_few(indices: core::ops::Range<usize>, stride: usize, mut work: impl FnMut(usize)) {
    let mut index = indices.start as u32;
    while index < indices.end as u32 {
        work(index as usize);
        index += stride as u32;
        ptx::keep_rolled();
    }
}

/// Whether a burst that began with `n_ready` threads should go on. It ends once a quarter of them wait.
#[inline(always)]
pub(crate) fn most_go_on(goes_on: bool, n_ready: u32) -> bool {
    4 * ptx::ballot(goes_on).count_ones() > 3 * n_ready
}
