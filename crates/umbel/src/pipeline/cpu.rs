//! Runs stages on the calling thread, or shared among the pool's.

use super::{Buffer, Executor, Failure, Job, Runtime, Sizes};
use crate::Grammar;
use crate::memory::{Block, Pages, Pool};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::{Batch, Memo, Share, Stage, Tables, View};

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
pub(super) struct Buffers([Block; Buffer::COUNT]);

pub(super) struct Cpu<'r> {
    runtime: &'r Runtime,
    buffers: Box<Buffers>,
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
            fan_in: 16,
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
            buffers: runtime.take_buffers(),
            n_threads,
            pieces_in_share,
            sizes: sizes.tuned(tuning),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.n_threads > 1
    }
}

impl Drop for Cpu<'_> {
    fn drop(&mut self) {
        self.buffers
            .0
            .iter_mut()
            .filter(|block| block.len() > MAX_KEPT_BYTES)
            .for_each(|block| *block = Block::default());
        self.runtime.give_buffers(std::mem::take(&mut self.buffers));
    }
}

impl Executor for Cpu<'_> {
    fn sizes(&self) -> Sizes {
        self.sizes
    }

    fn tables<'a>(&mut self, grammar: &'a Grammar) -> Result<(Tables<'a>, Memo<'a>), Failure> {
        let (tables, memo) = grammar.tables_and_memo();
        Ok((*tables, memo))
    }

    fn place_texts(&mut self, texts: &[&[u8]], addresses: &mut Vec<usize>) -> Result<(), Failure> {
        addresses.extend(texts.iter().map(|text| text.as_ptr().expose_provenance()));
        Ok(())
    }

    fn reserve(&mut self, buffer: Buffer, len: usize) -> Result<usize, Failure> {
        let block = &mut self.buffers.0[buffer as usize];
        if block.len() < len {
            *block = Block::default();
            let pages = if buffer == Buffer::Slots { Pages::Small } else { Pages::Huge };
            *block = Block::new(len + len / 4, pages).map_err(|_| Failure::HostMemory)?;
        }
        Ok(block.bytes_mut().as_mut_ptr().expose_provenance())
    }

    fn capacity(&mut self, buffer: Buffer) -> usize {
        self.buffers.0[buffer as usize].len()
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
        let n_shares = match stage {
            // A share needs four pieces or more, to keep its lanes busy.
            Stage::Lex | Stage::Parse if round == 0 => {
                (n_items / self.pieces_in_share).min(8 * self.n_threads)
            }
            Stage::Cut | Stage::Filter | Stage::Rejoin | Stage::Repair | Stage::Parse => {
                (n_items / 32).min(self.n_threads)
            }
            Stage::Chart => (n_items / 256).min(2 * self.n_threads),
            Stage::Match => (n_items / 64).min(4 * self.n_threads),
            Stage::Copy => n_items.min(16 * self.n_threads),
            _ => 1,
        } as u32;
        match (n_shares > 1 && self.is_shared()).then(|| self.runtime.threads.pool()).flatten() {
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
