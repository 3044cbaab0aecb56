//! The GPU: opening it, its share of memory, and executors that run batches on it.

mod driver;
mod executor;
mod staging;

pub(crate) use driver::Pinned;

use crate::Grammar;
use crate::memory::Pool;
use crate::pipeline::{Failure, Runtime, Sizes};
use crate::unstable::Tuning;
use driver::{Context, DeviceBuffer, Stream};
use executor::{GpuExecutor, Workspace};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use umbel_engine::{Memo, Tables};

/// How many batches are under way at once, so that copies in both directions overlap kernels.
pub(crate) const N_STREAMS: usize = 6;

/// A window of one file takes the memory of this many batches, since it has the device to itself.
const WINDOW_BATCHES: usize = 4;
const MAX_BATCH_BYTES: usize = 64 << 20;
const MIN_BATCH_BYTES: usize = 1 << 20;
/// The device memory set aside for each byte of a batch: text, tokens, arena and trees, with room
/// for the arena to grow once.
const DEVICE_BYTES_PER_BYTE: usize = 48;

/// Host bytes with a copy on the device.
pub(crate) struct Mirror {
    pub host: Vec<u8>,
    device: DeviceBuffer,
}

pub(crate) struct Gpu {
    context: Arc<Context>,
    sizes: Sizes,
    /// Pinned blocks for trees.
    pool: Arc<Pool>,
    workspaces: Mutex<Vec<Workspace>>,
    /// The grammars whose tables are on the device, each followed by its memo.
    images: Mutex<Vec<(Grammar, DeviceBuffer)>>,
    mirror: Mutex<Weak<Mirror>>,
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
            fan_in: 4,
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
        Ok(Self {
            context,
            sizes,
            pool: Arc::default(),
            workspaces: Mutex::default(),
            images: Mutex::default(),
            mirror: Mutex::default(),
        })
    }

    pub fn batch_bytes(&self) -> usize {
        self.sizes.batch_bytes
    }

    /// The device memory that one job may take for itself.
    pub fn spare_bytes(&self) -> usize {
        self.sizes.batch_bytes * DEVICE_BYTES_PER_BYTE
    }

    /// An executor for the calling thread.
    pub fn executor<'g>(&'g self, runtime: &'g Runtime) -> Result<GpuExecutor<'g>, Failure> {
        self.context.bind()?;
        let kept = self.workspaces.lock().pop();
        let workspace = kept.map_or_else(|| Workspace::new(&self.context), Ok)?;
        Ok(GpuExecutor::new(self, &runtime.threads, workspace))
    }

    /// Copies `host` to the device. While the mirror lives, texts within it need no copying.
    pub fn mirror(&self, host: Vec<u8>) -> Result<Arc<Mirror>, Failure> {
        let mirror = Arc::new(Mirror { device: self.upload(&host)?, host });
        *self.mirror.lock() = Arc::downgrade(&mirror);
        Ok(mirror)
    }

    fn upload(&self, bytes: &[u8]) -> Result<DeviceBuffer, Failure> {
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
