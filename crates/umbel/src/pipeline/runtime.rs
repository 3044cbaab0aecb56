//! What a parser keeps between calls.

use super::Failure;
use super::cpu::Buffers;
use crate::gpu::Gpu;
use crate::memory::Pool;
use crate::threads::Threads;
use crate::{Options, Stats};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Instant;

thread_local! {
    static THIS_THREAD: ThreadId = thread::current().id();
}

pub(crate) struct Runtime {
    pub options: Options,
    pub threads: Threads,
    pub stats: Mutex<Stats>,
    pub is_cancelled: AtomicBool,
    pub(super) pool: Arc<Pool>,
    /// Scratch that is not in use, each with the thread whose cache last held it.
    buffers: Mutex<Vec<(ThreadId, Box<Buffers>)>>,
    gpu: OnceLock<Result<Gpu, Failure>>,
}

impl Runtime {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            threads: Threads::new(options.threads),
            stats: Mutex::default(),
            is_cancelled: false.into(),
            pool: Arc::default(),
            buffers: Mutex::default(),
            gpu: OnceLock::new(),
        }
    }

    /// The GPU, which is opened on first use.
    pub fn gpu(&self) -> Result<&Gpu, Failure> {
        self.gpu
            .get_or_init(|| self.timed("open GPU", || Gpu::open(&self.options.tuning)))
            .as_ref()
            .map_err(Failure::clone)
    }

    pub(super) fn go_on(&self) -> Result<(), Failure> {
        if self.is_cancelled.load(Relaxed) { Err(Failure::Cancelled) } else { Ok(()) }
    }

    pub(super) fn is_gpu_open(&self) -> bool {
        self.gpu.get().is_some_and(Result::is_ok)
    }

    pub(super) fn take_buffers(&self) -> Box<Buffers> {
        let (mut free, this_thread) = (self.buffers.lock(), THIS_THREAD.with(|id| *id));
        let index =
            free.iter().position(|(owner, _)| *owner == this_thread).or(free.len().checked_sub(1));
        index.map(|index| free.swap_remove(index).1).unwrap_or_default()
    }

    pub(super) fn give_buffers(&self, mut buffers: Box<Buffers>) {
        buffers.free_the_largest();
        self.buffers.lock().push((THIS_THREAD.with(|id| *id), buffers));
    }

    /// Does `work`, and adds its time to a stage if stages are timed.
    #[inline(always)]
    pub(super) fn timed<R>(&self, stage: &'static str, work: impl FnOnce() -> R) -> R {
        let start = self.options.times_stages.then(Instant::now);
        let result = work();
        if let Some(time) = start.map(|start| start.elapsed()) {
            self.stats.lock().add_time(stage, time);
        }
        result
    }
}
