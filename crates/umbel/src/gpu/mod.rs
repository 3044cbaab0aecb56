//! The GPU: opening it, its share of memory, and executors that run batches on it.

mod driver;
mod executor;
mod staging;
mod transit;

pub(crate) use driver::{DeviceBuffer, Pinned};

use crate::columns::{Columns, Lease};
use crate::memory::{Block, Pool};
use crate::pipeline::{Failure, Job, Sizes};
use crate::unstable::Tuning;
use crate::{Grammar, Tree};
use driver::{Context, Stream};
use executor::{GpuExecutor, Workspace};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::{Arc, Weak};
use umbel_engine::{Memo, Tables};

/// How many batches are under way at once, so that copies in both directions overlap kernels.
pub(crate) const N_STREAMS: usize = 12;

/// A window of one file takes the memory of this many batches, since it has the device to itself.
const WINDOW_BATCHES: usize = 8;
/// A text that is on the device has no copies to overlap, and fewer windows mean fewer rounds of stitching.
const MAX_RESIDENT_WINDOW_BYTES: usize = 1280 << 20;
/// The threads of the lexer or the parser that fit at once, with the most registers that the driver allows them.
const THREADS_PER_MULTIPROCESSOR: usize = 512;
const MAX_BATCH_BYTES: usize = 32 << 20;
const MIN_BATCH_BYTES: usize = 512 << 10;
/// The device memory set aside for each byte of a batch: text, tokens, arena and trees, with room
/// for the arena to grow once.
const DEVICE_BYTES_PER_BYTE: usize = 64;

/// Host addresses that stand for device memory. The host's bytes there mean nothing.
pub(crate) struct Mirror {
    host: usize,
    device: usize,
}

impl Mirror {
    pub fn new(host: &[u8], device: usize) -> Self {
        Self { host: host.as_ptr().addr(), device }
    }

    pub fn address_of(&self, text: &[u8]) -> usize {
        // An empty text may lie anywhere.
        self.device.wrapping_add(text.as_ptr().addr().wrapping_sub(self.host))
    }
}

pub(crate) struct Gpu {
    context: Arc<Context>,
    sizes: Sizes,
    resident_window_bytes: usize,
    /// Pinned blocks for trees.
    pool: Arc<Pool>,
    /// Held by the batch whose turn it is to send its texts.
    sending: Mutex<()>,
    workspaces: Mutex<Vec<Workspace>>,
    /// The grammars whose tables are on the device, each followed by its memo.
    images: Mutex<Vec<(Grammar, DeviceBuffer)>>,
    /// Blocks for trees that stay on the device.
    device_pool: Arc<Pool>,
}

impl Gpu {
    pub fn open(tuning: &Tuning) -> Result<Self, Failure> {
        let context = Context::shared()?;
        let free_bytes = context.free_bytes()?.min(tuning.device_bytes.unwrap_or(usize::MAX));
        let batch_bytes = (free_bytes / (N_STREAMS * DEVICE_BYTES_PER_BYTE)).min(MAX_BATCH_BYTES);
        if batch_bytes < MIN_BATCH_BYTES {
            let needed = MIN_BATCH_BYTES * N_STREAMS * DEVICE_BYTES_PER_BYTE;
            let message = format!(
                "the GPU has {} MiB of memory free, and Umbel needs {} MiB",
                free_bytes >> 20,
                needed >> 20
            );
            return Err(Failure::Device(message));
        }
        // One GPU thread is some fifty times slower than a core. Past these limits, which take it
        // tens of milliseconds, the CPU is the faster way.
        let sizes = Sizes {
            batch_bytes,
            window_bytes: WINDOW_BATCHES * batch_bytes,
            windows_grow: false,
            piece_bytes: 4096,
            max_pieces: (context.n_multiprocessors * THREADS_PER_MULTIPROCESSOR) as u32,
            fan_in: 4,
            cell_len: 256,
            item_work_limit: 3000,
            item_threads: context.n_multiprocessors * THREADS_PER_MULTIPROCESSOR / 4,
            lane_spacing: 8,
            repairs_in_order: false,
            guess_reach: 16 << 10,
            repair_limit: 1 << 20,
            work_limit: tuning.work_limit.unwrap_or(200_000),
            guess_work_limit: 20_000,
            arena_ratio: 10,
            arena_growth: 2,
            max_extra_arena_bytes: 64 << 20,
        };
        let sizes = sizes.tuned(tuning);
        let resident_window_bytes = tuning
            .batch_bytes
            .unwrap_or((free_bytes / 64).min(MAX_RESIDENT_WINDOW_BYTES))
            .max(sizes.window_bytes);
        Ok(Self {
            context,
            sizes,
            resident_window_bytes,
            pool: Arc::default(),
            sending: Mutex::default(),
            workspaces: Mutex::default(),
            images: Mutex::default(),
            device_pool: Arc::default(),
        })
    }

    pub fn batch_bytes(&self) -> usize {
        self.sizes.batch_bytes
    }

    /// The device memory that one job may take for itself.
    pub fn spare_bytes(&self) -> usize {
        2 * self.sizes.batch_bytes * DEVICE_BYTES_PER_BYTE
    }

    /// An executor for the calling thread.
    pub fn executor<'g>(&'g self, job: &Job<'g>) -> Result<GpuExecutor<'g>, Failure> {
        self.context.bind()?;
        let kept = {
            // The largest is taken first, so that only one ever grows to hold a window.
            let mut free = self.workspaces.lock();
            free.sort_by_key(Workspace::size);
            free.pop()
        };
        let workspace = kept.map_or_else(|| Workspace::new(&self.context), Ok)?;
        Ok(GpuExecutor::new(self, job, workspace))
    }

    /// # Safety
    /// `stream` must be a stream of this device, or null.
    pub unsafe fn wait_for(&self, stream: *mut std::ffi::c_void) -> Result<(), Failure> {
        self.context.bind()?;
        // SAFETY: the caller vouches for the stream.
        Ok(unsafe { cudarc::driver::result::stream::synchronize(stream.cast()) }?)
    }

    /// # Safety
    /// There must be `len` items at `address`.
    pub unsafe fn download<T: bytemuck::Pod>(
        &self,
        address: usize,
        len: usize,
    ) -> Result<Vec<T>, Failure> {
        self.context.bind()?;
        let (mut items, stream) = (vec![T::zeroed(); len], Stream::new(&self.context)?);
        // SAFETY: the caller vouches for the source, and the wait comes before the target is used.
        unsafe { stream.read(address, items.as_mut_ptr().cast(), size_of_val(&items[..]))? };
        stream.wait().map(|()| items)
    }

    /// A copy of a tree's columns on the device, and its entries there.
    pub fn upload_tree(&self, tree: &Tree) -> Result<(Arc<Lease>, Range<usize>), Failure> {
        let entries = tree.entries();
        let codes = Block::Device(self.upload(bytemuck::cast_slice(entries.codes))?);
        let values = Block::Device(self.upload(bytemuck::cast_slice(entries.values))?);
        let columns = Columns { grammar: tree.grammar().clone(), codes, values, pool: Weak::new() };
        Ok((Arc::new(Lease(columns.into())), 0..entries.codes.len()))
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<DeviceBuffer, Failure> {
        self.context.bind()?;
        let (mut buffer, stream) = (DeviceBuffer::new(&self.context), Stream::new(&self.context)?);
        // SAFETY: the buffer has just been given that size.
        unsafe { stream.write(buffer.reserve(bytes.len())?, bytes.as_ptr(), bytes.len())? };
        stream.wait()?;
        Ok(buffer)
    }

    fn tables<'a>(&self, grammar: &'a Grammar) -> Result<(Tables<'a>, Memo<'a>), Failure> {
        let (mut images, image) = (self.images.lock(), grammar.image());
        let known = images.iter().find(|(known, _)| std::ptr::eq(known.image(), image));
        let memo_bytes = if grammar.has_forks() { Memo::BYTES } else { 0 };
        let upload =
            || self.upload(&[bytemuck::cast_slice(image), &vec![0; memo_bytes][..]].concat());
        let address = match known {
            Some((_, buffer)) => buffer.address(),
            None => images.push_mut((grammar.clone(), upload()?)).1.address(),
        };
        // SAFETY: the copy stays until the GPU is closed, after every batch.
        unsafe {
            let memo = if memo_bytes > 0 {
                Memo::at(address + size_of_val(image))
            } else {
                Memo::default()
            };
            Ok((grammar.tables().relocate(image, address), memo))
        }
    }
}
