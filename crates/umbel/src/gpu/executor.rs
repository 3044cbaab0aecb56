//! Runs stages as kernels, with texts arriving and trees leaving on streams of their own.

use super::driver::{Context, DeviceBuffer, Stream};
use super::staging::{Staging, pinned_block};
use super::transit::Transit;
use super::{Gpu, Mirror};
use crate::Grammar;
use crate::memory::{Block, Pool, SMALL_BYTES};
use crate::pipeline::{Buffer, Executor, Failure, Goal, Job, Sizes};
use crate::threads::Threads;
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::{Batch, Grain, ROW_WORDS, Stage, WARP_THREADS};

const MAX_WAIT_FOR_TURN: std::time::Duration = std::time::Duration::from_millis(50);
const BLOCK_THREADS: usize = 64;
/// Past this many blocks for each multiprocessor, a thread takes several items.
const MAX_BLOCKS_PER_MULTIPROCESSOR: usize = 64;

/// The streams and memory of one batch at a time.
pub(super) struct Workspace {
    kernels: Transit,
    deliveries: Stream,
    /// The first has the current text, and the second any that was prefetched.
    stagings: [Staging; 2],
    buffers: [DeviceBuffer; Buffer::COUNT],
}

impl Workspace {
    pub fn size(&self) -> usize {
        self.buffers.iter().map(DeviceBuffer::len).sum()
    }

    pub fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            kernels: Transit::new(context)?,
            deliveries: Stream::new(context)?,
            stagings: [Staging::new(context)?, Staging::new(context)?],
            buffers: std::array::from_fn(|_| DeviceBuffer::new(context)),
        })
    }
}

pub(crate) struct GpuExecutor<'g> {
    gpu: &'g Gpu,
    threads: &'g Threads,
    /// There until drop.
    workspace: Option<Workspace>,
    mirror: Option<&'g Mirror>,
    keeps_columns: bool,
    has_forks: bool,
    /// The host addresses of the prefetched text.
    prefetched: Range<usize>,
}

fn addresses_of(bytes: &[u8]) -> Range<usize> {
    bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
}

/// The offset of `text` within the bytes at `outer`, if it lies there.
fn offset_within(outer: &Range<usize>, text: &[u8]) -> Option<usize> {
    let inner = addresses_of(text);
    (outer.start <= inner.start && inner.end <= outer.end).then(|| inner.start - outer.start)
}

impl<'g> GpuExecutor<'g> {
    pub(super) fn new(gpu: &'g Gpu, job: &Job<'g>, workspace: Workspace) -> Self {
        Self {
            gpu,
            threads: &job.runtime.threads,
            workspace: Some(workspace),
            mirror: job.mirror,
            keeps_columns: job.goal == Goal::DeviceTrees,
            has_forks: job.grammar.has_forks(),
            prefetched: 0..0,
        }
    }

    fn workspace(&mut self) -> &mut Workspace {
        self.workspace.as_mut().expect("the workspace is only taken in drop")
    }
}

impl Drop for GpuExecutor<'_> {
    fn drop(&mut self) {
        self.gpu.workspaces.lock().extend(self.workspace.take());
    }
}

impl Executor for GpuExecutor<'_> {
    fn sizes(&self) -> Sizes {
        let Gpu { sizes, resident_window_bytes, .. } = *self.gpu;
        if self.mirror.is_some() {
            Sizes { window_bytes: resident_window_bytes, ..sizes }
        } else {
            sizes
        }
    }

    fn set_tables<'a>(
        &mut self,
        grammar: &'a Grammar,
        batch: &mut Batch<'a>,
    ) -> Result<(), Failure> {
        self.gpu.tables(grammar).map(|both| (batch.tables, batch.memo) = both)
    }

    fn place_texts(&mut self, texts: &[&[u8]], addresses: &mut Vec<usize>) -> Result<(), Failure> {
        if let Some(mirror) = self.mirror {
            addresses.extend(texts.iter().map(|text| mirror.address_of(text)));
            return Ok(());
        }
        let (prefetched, threads, gpu) =
            (std::mem::take(&mut self.prefetched), self.threads, self.gpu);
        let stagings = &mut self.workspace().stagings;
        if let [text] = texts
            && let Some(offset) = offset_within(&prefetched, text)
        {
            stagings.swap(0, 1);
            addresses.push(offset);
        } else {
            addresses.extend(
                texts.iter().scan(0, |end, text| Some(std::mem::replace(end, *end + text.len()))),
            );
            // Batches that are sent together do everything together, and leave the other direction idle. The wait has
            // an end, since whoever has the turn may need this thread.
            let _turn = gpu.sending.try_lock_for(MAX_WAIT_FOR_TURN);
            stagings[0].send(texts, addresses, threads)?;
        }
        addresses.iter_mut().for_each(|offset| *offset += stagings[0].address());
        stagings[0].wait()
    }

    fn prefetch(&mut self, text: &[u8]) -> Result<(), Failure> {
        if !text.is_empty() && self.mirror.is_none() {
            let threads = self.threads;
            self.workspace().stagings[1].send(&[text], &[0], threads)?;
            self.prefetched = addresses_of(text);
        }
        Ok(())
    }

    fn reserve(&mut self, buffer: Buffer, len: usize) -> Result<usize, Failure> {
        self.workspace().buffers[buffer as usize].reserve(len)
    }

    fn capacity(&mut self, buffer: Buffer) -> usize {
        self.workspace().buffers[buffer as usize].len()
    }

    unsafe fn write(
        &mut self,
        address: usize,
        source: *const u8,
        len: usize,
    ) -> Result<(), Failure> {
        let threads = self.threads;
        // SAFETY: the caller vouches for the ranges, and the source is ordinary memory.
        unsafe { self.workspace().kernels.write(address, source, len, threads) }
    }

    unsafe fn read(&mut self, address: usize, target: *mut u8, len: usize) -> Result<(), Failure> {
        let threads = self.threads;
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.workspace().kernels.read(address, target, len, threads) }
    }

    unsafe fn gather(&mut self, ranges: &[(usize, usize)]) -> Result<Vec<u64>, Failure> {
        let threads = self.threads;
        // SAFETY: the caller vouches for the ranges.
        unsafe { self.workspace().kernels.gather(ranges, threads) }
    }

    unsafe fn run(
        &mut self,
        stage: Stage,
        round: u32,
        address: usize,
        n_items: usize,
    ) -> Result<(), Failure> {
        let n_threads =
            if stage.grain() == Grain::Warps { n_items * WARP_THREADS } else { n_items };
        let max_blocks = self.gpu.context.n_multiprocessors * MAX_BLOCKS_PER_MULTIPROCESSOR;
        let n_blocks = n_threads.div_ceil(BLOCK_THREADS).clamp(1, max_blocks);
        // Rows take their memory from the cache, which serves conflicts and stitching better.
        let has_rows = stage.grain() == Grain::Lanes
            && round == 0
            && !(stage == Stage::Parse && self.has_forks);
        let shared_bytes = if has_rows { BLOCK_THREADS * ROW_WORDS * size_of::<u64>() } else { 0 };
        // SAFETY: the caller vouches for the batch.
        unsafe {
            self.workspace().kernels.stream.launch(
                stage,
                round,
                address,
                [n_blocks, BLOCK_THREADS, shared_bytes].map(|it| it as u32),
            )
        }
    }

    fn wait(&mut self) -> Result<(), Failure> {
        self.workspace().kernels.stream.wait()
    }

    fn pool(&self) -> &Arc<Pool> {
        if self.keeps_columns { &self.gpu.device_pool } else { &self.gpu.pool }
    }

    fn grow_column(
        &mut self,
        column: &mut Block,
        n_kept: usize,
        len: usize,
        estimate: usize,
    ) -> Result<(), Failure> {
        let (context, len) = (&self.gpu.context, len.max(estimate));
        if !self.keeps_columns {
            let grown = self.pool().take(len, |len| pinned_block(context, len, self.threads))?;
            if n_kept > 0 {
                self.finish()?;
            }
            column.move_into(grown, n_kept);
            return Ok(());
        }
        // The pool would give a small block from the host's heap.
        let grown = self.pool().take(len.max(SMALL_BYTES + 1), |len| {
            let mut buffer = DeviceBuffer::new(context);
            buffer.reserve(len).map(|_| Block::Device(buffer))
        })?;
        // SAFETY: both have that many bytes, and stay until the wait is over.
        unsafe { self.workspace().kernels.stream.copy(grown.address(), column.address(), n_kept)? };
        self.wait()?;
        let old = std::mem::replace(column, grown);
        self.pool().give(old);
        Ok(())
    }

    fn column_address(
        &mut self,
        buffer: Buffer,
        column: &mut Block,
        bytes: Range<usize>,
    ) -> Result<usize, Failure> {
        if self.keeps_columns {
            return Ok(column.address() + bytes.start);
        }
        // The window before may still be leaving this buffer.
        self.workspace().deliveries.wait()?;
        self.reserve(buffer, bytes.len())
    }

    unsafe fn deliver(
        &mut self,
        address: usize,
        column: &mut Block,
        bytes: Range<usize>,
    ) -> Result<(), Failure> {
        let Some(target) = column.bytes_mut().get_mut(bytes) else { return Ok(()) };
        self.wait()?;
        // SAFETY: the buffer was sized for the target, which the caller keeps until `finish`.
        unsafe { self.workspace().deliveries.read(address, target.as_mut_ptr(), target.len()) }
    }

    fn finish(&mut self) -> Result<(), Failure> {
        let Workspace { kernels, deliveries, stagings, .. } = self.workspace();
        [kernels.stream.wait(), deliveries.wait(), stagings[0].wait(), stagings[1].wait()]
            .into_iter()
            .collect()
    }
}
