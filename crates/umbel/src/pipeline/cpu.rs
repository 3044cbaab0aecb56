//! Runs stages on the calling thread, or shared among the pool's.

use super::{Buffer, Executor, Failure, Job, Runtime, Sizes};
use crate::Grammar;
use crate::memory::{Block, Pages, Pool};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::{Batch, Grain, Share, Stage, View};

/// A batch of this size keeps its text, tokens and entries near one core's cache.
pub(super) const BATCH_BYTES: usize = 256 << 10;
/// Below this size a file is not worth sharing among threads.
const MIN_SHARED_BYTES: usize = 2 * BATCH_BYTES;
/// The most that each thread gets of one window.
const MAX_THREAD_BYTES: usize = 1 << 20;
/// Buffers larger than this are not kept between batches.
const MAX_KEPT_BYTES: usize = 512 << 20;

/// The scratch of one batch at a time.
#[derive(Default)]
pub(super) struct Buffers {
    blocks: [Block; Buffer::COUNT],
    /// The address and the length of each, which a short text asks for more often than it has bytes.
    places: [(usize, usize); Buffer::COUNT],
}

impl Buffers {
    #[cold]
    fn grow(&mut self, buffer: Buffer, len: usize) -> Result<(), Failure> {
        let (block, place) = (&mut self.blocks[buffer as usize], &mut self.places[buffer as usize]);
        (*block, *place) = Default::default();
        let pages = if matches!(buffer, Buffer::Slots | Buffer::Links | Buffer::Packed) {
            Pages::Small
        } else {
            Pages::Huge
        };
        *block = Block::new(len + len / 4, pages).map_err(|_| Failure::HostMemory)?;
        *place = (block.bytes_mut().as_mut_ptr().expose_provenance(), block.len());
        Ok(())
    }

    pub fn free_the_largest(&mut self) {
        for (block, place) in
            self.blocks.iter_mut().zip(&mut self.places).filter(|it| it.1.1 > MAX_KEPT_BYTES)
        {
            (*block, *place) = Default::default();
        }
    }
}

pub(super) struct Cpu<'r> {
    runtime: &'r Runtime,
    /// There until drop.
    buffers: Option<Box<Buffers>>,
    n_threads: usize,
    pieces_in_share: usize,
    sizes: Sizes,
}

impl<'r> Cpu<'r> {
    /// An executor for one file of `len` bytes, or with `len` zero for a batch of small ones.
    pub fn new(job: &Job<'r>, len: usize) -> Self {
        let runtime = job.runtime;
        let tuning = &runtime.options.tuning;
        let is_large = len > tuning.batch_bytes.unwrap_or(MIN_SHARED_BYTES);
        let n_threads = if is_large { runtime.threads.count() } else { 1 };
        // Scratch takes about ten times a window, which should be little beside the file.
        let shared_bytes = (len / 10).clamp(MIN_SHARED_BYTES, n_threads * MAX_THREAD_BYTES);
        let batch_bytes = if n_threads == 1 { BATCH_BYTES } else { shared_bytes };
        // Where the grammar forks, a wrong guess costs more than an idle lane.
        let (pieces_in_share, most) = if job.may_fork() { (4, 64 << 10) } else { (8, 16 << 10) };
        let piece_bytes = (batch_bytes / (pieces_in_share * n_threads)).clamp(4 << 10, most) as u32;
        let sizes = Sizes {
            batch_bytes,
            window_bytes: batch_bytes,
            windows_grow: true,
            piece_bytes,
            max_pieces: u32::MAX,
            fan_in: 16,
            // A core's pieces are long enough for guesses to cost little.
            cell_len: 0,
            item_work_limit: u32::MAX.into(),
            item_threads: (1, [1, n_threads]),
            lane_spacing: 1,
            repairs_in_order: n_threads == 1,
            guess_reach: 4 * piece_bytes,
            repair_limit: u32::MAX,
            work_limit: u64::MAX,
            guess_work_limit: 1 << 20,
            arena_ratio: 8,
            // Pages that are never touched cost nothing, while starting over does.
            arena_growth: 8,
            max_extra_arena_bytes: 4 << 30,
        };
        Self {
            runtime,
            buffers: Some(runtime.take_buffers()),
            n_threads,
            pieces_in_share,
            sizes: sizes.tuned(tuning),
        }
    }

    pub fn without_items(mut self) -> Self {
        self.sizes.cell_len = 0;
        self
    }

    pub fn is_shared(&self) -> bool {
        self.n_threads > 1
    }
}

impl Drop for Cpu<'_> {
    fn drop(&mut self) {
        self.buffers.take().into_iter().for_each(|buffers| self.runtime.give_buffers(buffers));
    }
}

impl Executor for Cpu<'_> {
    const HAS_SLOW_THREADS: bool = false;

    fn sizes(&self) -> Sizes {
        self.sizes
    }

    fn set_tables<'a>(
        &mut self,
        grammar: &'a Grammar,
        batch: &mut Batch<'a>,
    ) -> Result<(), Failure> {
        let (tables, memo) = grammar.tables_and_memo();
        batch.tables = *tables;
        batch.memo = memo;
        Ok(())
    }

    fn place_texts(&mut self, texts: &[&[u8]], addresses: &mut Vec<usize>) -> Result<(), Failure> {
        addresses.extend(texts.iter().map(|text| text.as_ptr().expose_provenance()));
        Ok(())
    }

    #[inline(always)]
    fn reserve(&mut self, buffer: Buffer, len: usize) -> Result<usize, Failure> {
        let buffers = self.buffers.get_or_insert_default();
        if buffers.places[buffer as usize].1 < len.max(1) {
            buffers.grow(buffer, len.max(1))?;
        }
        Ok(buffers.places[buffer as usize].0)
    }

    fn capacity(&mut self, buffer: Buffer) -> usize {
        self.buffers.get_or_insert_default().places[buffer as usize].1
    }

    unsafe fn write(
        &mut self,
        address: usize,
        source: *const u8,
        len: usize,
    ) -> Result<(), Failure> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { source.copy_to(std::ptr::with_exposed_provenance_mut(address), len) };
        Ok(())
    }

    unsafe fn read(&mut self, address: usize, target: *mut u8, len: usize) -> Result<(), Failure> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { target.copy_from(std::ptr::with_exposed_provenance(address), len) };
        Ok(())
    }

    unsafe fn run(
        &mut self,
        stage: Stage,
        round: u32,
        address: usize,
        n_items: usize,
    ) -> Result<(), Failure> {
        // SAFETY: the caller vouches for the batch, and each share runs once.
        let run = |share| unsafe {
            stage.run(&*std::ptr::with_exposed_provenance::<Batch>(address), round, share)
        };
        if !self.is_shared() {
            run(Share::ALL);
            return Ok(());
        }
        let shares = |least: usize, per_core| (n_items / least).min(per_core * self.n_threads);
        let n_shares = match stage.grain() {
            Grain::Tiny => 1,
            Grain::Items { least, shares_per_core } => shares(least, shares_per_core),
            // A share needs four pieces or more, to keep its lanes busy.
            Grain::Lanes if round == 0 => shares(self.pieces_in_share, 8),
            Grain::Lanes => shares(32, 1),
            Grain::Warps => shares(1, 16),
        } as u32;
        match (n_shares > 1).then(|| self.runtime.threads.pool()).flatten() {
            Some(pool) => pool.install(|| {
                (0..n_shares)
                    .into_par_iter()
                    .with_max_len(1)
                    .for_each(|index| run(Share { index, of: n_shares }));
            }),
            None => run(Share::ALL),
        }
        Ok(())
    }

    fn pool(&self) -> &Arc<Pool> {
        &self.runtime.pool
    }

    fn grow_column(
        &mut self,
        column: &mut Block,
        n_kept: usize,
        len: usize,
        estimate: usize,
    ) -> Result<(), Failure> {
        // Pages that are never touched are free, and growing means copying.
        let len = if estimate > len { 2 * estimate } else { len };
        let grown = self.pool().take(len, |len| Block::new(len, Pages::Huge));
        column.move_into(grown.map_err(|_| Failure::HostMemory)?, n_kept);
        Ok(())
    }

    fn column_address(
        &mut self,
        _: Buffer,
        column: &mut Block,
        bytes: Range<usize>,
    ) -> Result<usize, Failure> {
        Ok(column.bytes_mut()[bytes].as_mut_ptr().expose_provenance())
    }

    fn lend<'s, T>(&mut self, _: Buffer, items: &'s [T]) -> Result<View<'s, T>, Failure> {
        Ok(items.into())
    }
}
