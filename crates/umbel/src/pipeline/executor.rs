//! What the pipeline needs from a processor: memory, copies, and running a stage.

use crate::memory::{Block, Pool};
use crate::unstable::Tuning;
use crate::{Error, Grammar};
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::{Batch, Stage, View};

/// The scratch buffers of a batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Buffer {
    Batch,
    Parts,
    Carried,
    Pieces,
    Slots,
    Links,
    Packed,
    Errands,
    Arena,
    Counters,
    Outcomes,
    Tasks,
    Steps,
    Words,
    Hits,
    Codes,
    Values,
}

impl Buffer {
    pub const COUNT: usize = Self::Values as usize + 1;
}

/// Why a whole batch has no result.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    HostMemory,
    Cancelled,
    Device(String),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::HostMemory => {
                Self::Limit("there is not enough memory to parse this input".into())
            }
            Failure::Cancelled => Self::Cancelled,
            Failure::Device(message) => Self::Device(message),
        }
    }
}

/// The sizes and limits that suit a processor. [`umbel_engine::Plan`] explains most of them.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// The size of a batch of files.
    pub batch_bytes: usize,
    /// The size of a window of one file.
    pub window_bytes: usize,
    /// Whether a window may grow when a token or a conflict spans it.
    pub windows_grow: bool,
    pub piece_bytes: u32,
    /// A long window has larger pieces, rather than more than this many.
    pub max_pieces: u32,
    pub fan_in: u32,
    /// Zero if no grammar is parsed in items.
    pub cell_len: u32,
    pub item_work_limit: u64,
    /// The most threads that work on the items of a batch.
    pub item_threads: usize,
    /// For a grammar that has conflicts.
    pub lane_spacing: u32,
    pub repairs_in_order: bool,
    pub guess_reach: u32,
    pub repair_limit: u32,
    pub work_limit: u64,
    pub guess_work_limit: u64,
    /// The arena starts at this size for each byte of input.
    pub arena_ratio: usize,
    /// How many times larger it is made when it is full.
    pub arena_growth: usize,
    /// How much more than its first size it may grow to.
    pub max_extra_arena_bytes: usize,
}

impl Sizes {
    pub fn tuned(self, tuning: &Tuning) -> Self {
        Self {
            batch_bytes: tuning.batch_bytes.unwrap_or(self.batch_bytes).max(1),
            window_bytes: tuning.batch_bytes.unwrap_or(self.window_bytes).max(1),
            piece_bytes: tuning.piece_bytes.unwrap_or(self.piece_bytes).max(1),
            max_pieces: tuning.piece_bytes.map_or(self.max_pieces, |_| u32::MAX),
            fan_in: tuning.fan_in.unwrap_or(self.fan_in).max(2),
            cell_len: tuning.cell_len.unwrap_or(self.cell_len),
            item_work_limit: tuning.item_work_limit.unwrap_or(self.item_work_limit),
            item_threads: tuning.item_threads.unwrap_or(self.item_threads),
            lane_spacing: tuning
                .lane_spacing
                .unwrap_or(self.lane_spacing)
                .next_power_of_two()
                .min(32),
            guess_work_limit: tuning.guess_work_limit.unwrap_or(self.guess_work_limit),
            repairs_in_order: self.repairs_in_order && !tuning.always_rejoins,
            // A short reach makes guesses fail in one more way.
            guess_reach: tuning
                .piece_bytes
                .map_or(self.guess_reach, |bytes| self.guess_reach.min(bytes.saturating_mul(8))),
            ..self
        }
    }
}

/// A processor with one batch's worth of memory. An *address* is one that its stages can use.
///
/// Calls take effect in order, though perhaps after they return.
pub(crate) trait Executor {
    /// Whether its threads are many and slow, so that a stage lasts as long as its longest item.
    const HAS_SLOW_THREADS: bool = true;

    fn sizes(&self) -> Sizes;

    /// Gives `batch` the grammar's tables and memo, by address.
    fn set_tables<'a>(
        &mut self,
        grammar: &'a Grammar,
        batch: &mut Batch<'a>,
    ) -> Result<(), Failure>;

    /// Puts the texts in reach of the stages, and lists their addresses.
    fn place_texts(&mut self, texts: &[&[u8]], addresses: &mut Vec<usize>) -> Result<(), Failure>;

    /// Says that the next text placed is likely to lie within `text`, which stays unchanged till then.
    fn prefetch(&mut self, _text: &[u8]) -> Result<(), Failure> {
        Ok(())
    }

    /// The address of a buffer of at least `len` bytes, aligned to 16. Growing it loses its contents.
    fn reserve(&mut self, buffer: Buffer, len: usize) -> Result<usize, Failure>;

    /// How large a buffer is already.
    fn capacity(&mut self, buffer: Buffer) -> usize;

    /// Copies `len` bytes from the host.
    ///
    /// # Safety
    /// Both ranges must be valid.
    unsafe fn write(
        &mut self,
        address: usize,
        source: *const u8,
        len: usize,
    ) -> Result<(), Failure>;

    /// Copies `len` bytes to the host, after everything before has finished.
    ///
    /// # Safety
    /// Both ranges must be valid.
    unsafe fn read(&mut self, address: usize, target: *mut u8, len: usize) -> Result<(), Failure>;

    /// The words of several ranges, one after another. Each range is an address and a number of words.
    ///
    /// # Safety
    /// The ranges must be valid.
    unsafe fn gather(&mut self, ranges: &[(usize, usize)]) -> Result<Vec<u64>, Failure> {
        // SAFETY: the caller vouches for each range.
        let all = ranges.iter().map(|&(address, len)| unsafe { self.download(address, len) });
        Ok(all.collect::<Result<Vec<Vec<u64>>, _>>()?.concat())
    }

    /// Runs one round of a stage on the batch at `address`, which has about `n_items` to work on.
    ///
    /// # Safety
    /// As for [`Stage::run`].
    unsafe fn run(
        &mut self,
        stage: Stage,
        round: u32,
        address: usize,
        n_items: usize,
    ) -> Result<(), Failure>;

    /// Waits for the stages.
    fn wait(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Where the blocks for columns come from and return to.
    fn pool(&self) -> &Arc<Pool>;

    /// Makes a column at least `len` bytes long, with its first `n_kept`. About `estimate` will be needed in the end.
    fn grow_column(
        &mut self,
        column: &mut Block,
        n_kept: usize,
        len: usize,
        estimate: usize,
    ) -> Result<(), Failure>;

    /// The address for the copy stage to write at, so that `deliver` can fill these bytes of a column.
    fn column_address(
        &mut self,
        buffer: Buffer,
        column: &mut Block,
        bytes: Range<usize>,
    ) -> Result<usize, Failure>;

    /// Starts to bring them there, unless they have been written in place.
    ///
    /// # Safety
    /// The column must stay alive and unused until `finish` has returned.
    unsafe fn deliver(
        &mut self,
        _address: usize,
        _column: &mut Block,
        _bytes: Range<usize>,
    ) -> Result<(), Failure> {
        Ok(())
    }

    /// Waits for everything, deliveries included.
    fn finish(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// A buffer of `len` items, which stages must write before they read. The view is good until
    /// the buffer is next reserved.
    fn scratch<'s, T>(&mut self, buffer: Buffer, len: usize) -> Result<View<'s, T>, Failure> {
        let address = self.reserve(buffer, len * size_of::<T>())?;
        // SAFETY: the buffer is aligned and stays until it is next reserved. Stages write each
        // item before they read it.
        Ok(unsafe { View::at(address, len) })
    }

    /// Likewise, filled with `items`.
    fn upload<'s, T>(&mut self, buffer: Buffer, items: &[T]) -> Result<View<'s, T>, Failure> {
        let view: View<T> = self.scratch(buffer, items.len())?;
        // SAFETY: the buffer has just been given that size.
        unsafe { self.write(view.address(), items.as_ptr().cast(), size_of_val(items))? };
        Ok(view)
    }

    /// The same for items that stages only read, which need no copy on the host.
    fn lend<'s, T>(&mut self, buffer: Buffer, items: &'s [T]) -> Result<View<'s, T>, Failure> {
        self.upload(buffer, items)
    }

    /// # Safety
    /// There must be `len` valid items at `address`.
    unsafe fn download<T>(&mut self, address: usize, len: usize) -> Result<Vec<T>, Failure> {
        let mut items = Vec::<T>::with_capacity(len);
        // SAFETY: the read fills the capacity with the caller's valid items.
        unsafe {
            self.read(address, items.as_mut_ptr().cast(), len * size_of::<T>())?;
            items.set_len(len);
        }
        Ok(items)
    }
}
