//! Runs stages as kernels, with texts arriving and trees leaving on streams of their own.

use super::driver::{Context, DeviceBuffer, Stream};
use super::staging::{Staging, pinned_block};
use super::{Gpu, Mirror};
use crate::Grammar;
use crate::memory::{Block, Pool, SMALL_BYTES};
use crate::pipeline::{Buffer, Executor, Failure, Goal, Job, Sizes};
use crate::threads::Threads;
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::{Memo, Stage, Tables};

const BLOCK_THREADS: usize = 64;
const WARP_THREADS: usize = 32;
/// Past this many blocks for each multiprocessor, a thread takes several items.
const MAX_BLOCKS_PER_MULTIPROCESSOR: usize = 64;

/// The streams and memory of one batch at a time.
pub(super) struct Workspace {
    kernels: Stream,
    deliveries: Stream,
    /// The first has the current text, and the second any that was prefetched.
    stagings: [Staging; 2],
    buffers: [DeviceBuffer; Buffer::COUNT],
}

impl Workspace {
    pub fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            kernels: Stream::new(context)?,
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
        self.gpu.sizes
    }

    fn tables<'a>(&mut self, grammar: &'a Grammar) -> Result<(Tables<'a>, Memo<'a>), Failure> {
        self.gpu.tables(grammar)
    }

    fn place_texts(&mut self, texts: &[&[u8]], addresses: &mut Vec<usize>) -> Result<(), Failure> {
        if let Some(mirror) = self.mirror {
            addresses.extend(texts.iter().map(|text| mirror.address_of(text)));
            return Ok(());
        }
        let (prefetched, threads) = (std::mem::take(&mut self.prefetched), self.threads);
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
        // SAFETY: the caller vouches for the ranges, and the source is ordinary memory.
        unsafe { self.workspace().kernels.write(address, source, len) }
    }

    unsafe fn read(&mut self, address: usize, target: *mut u8, len: usize) -> Result<(), Failure> {
        // Waiting first keeps the driver's lock free while the kernels run.
        self.wait()?;
        // SAFETY: the caller vouches for the ranges, and the wait comes before it sees the target.
        unsafe { self.workspace().kernels.read(address, target, len)? };
        self.wait()
    }

    unsafe fn run(
        &mut self,
        stage: Stage,
        round: u32,
        address: usize,
        n_items: usize,
    ) -> Result<(), Failure> {
        let n_threads = if stage == Stage::Copy { n_items * WARP_THREADS } else { n_items };
        let max_blocks = self.gpu.context.n_multiprocessors * MAX_BLOCKS_PER_MULTIPROCESSOR;
        let n_blocks = n_threads.div_ceil(BLOCK_THREADS).clamp(1, max_blocks);
        // SAFETY: the caller vouches for the batch.
        unsafe {
            self.workspace().kernels.launch(
                stage,
                round,
                address,
                n_blocks as u32,
                BLOCK_THREADS as u32,
            )
        }
    }

    fn wait(&mut self) -> Result<(), Failure> {
        self.workspace().kernels.wait()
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
        unsafe { self.workspace().kernels.copy(grown.address(), column.address(), n_kept)? };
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
        [kernels.wait(), deliveries.wait(), stagings[0].wait(), stagings[1].wait()]
            .into_iter()
            .collect()
    }
}
