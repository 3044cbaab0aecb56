//! Chooses between the CPU and the GPU.
//!
//! Opening a GPU takes longer than most jobs, and the speed of a core depends on the grammar and the machine. So
//! unless the GPU is open, the CPU starts, and its own pace says whether to open it.

use super::cpu::{self, Cpu};
use super::session::Session;
use super::{Goal, Job};
use crate::Device;
use crate::gpu::Gpu;
use std::time::Instant;

/// Speeds from text in host memory to trees there, in bytes a second: a usual core, the slowest, and a GPU.
const CORE_SPEED: f64 = 0.3e9;
const SLOWEST_CORE_SPEED: f64 = 0.1e9;
const GPU_SPEED: f64 = 10e9;
/// What each thread adds to the speed of one large file, where a core alone gives one.
const THREAD_GAIN: f64 = 0.75;
/// In seconds: opening the GPU, filling its buffers for the first time and closing it.
const GPU_START_UP: f64 = 0.5;
/// The least time for a batch on an open GPU.
const GPU_LATENCY: f64 = 0.005;
/// How long a stream runs before its pace means anything.
const SETTLING_TIME: f64 = 0.02;

/// Whether the GPU, after `delay` seconds, finishes `n_bytes` before a CPU of this speed.
fn is_gpu_sooner(n_bytes: f64, cpu_speed: f64, delay: f64) -> bool {
    delay + n_bytes / GPU_SPEED < n_bytes / cpu_speed
}

impl<'j> Job<'j> {
    /// Whether the device is left to choose.
    pub(super) fn has_choice(&self) -> bool {
        // A GPU thread is so slow at GLR that a grammar which forks gains little there. Counting chooses for itself.
        self.runtime.options.device == Device::Auto
            && self.mirror.is_none()
            && self.goal != Goal::Counts
            && !self.may_fork()
    }

    /// The GPU, if it must be used, or is open and faster for so many bytes.
    pub(super) fn open_gpu_for(&self, n_bytes: u64) -> Option<&'j Gpu> {
        let runtime = self.runtime;
        let is_asked_for = runtime.options.device == Device::Gpu && self.goal != Goal::Counts;
        let is_sooner = || {
            is_gpu_sooner(n_bytes as f64, CORE_SPEED * runtime.threads.count() as f64, GPU_LATENCY)
        };
        let is_chosen = self.has_choice() && runtime.is_gpu_open() && is_sooner();
        (self.mirror.is_some() || is_asked_for || is_chosen).then(|| runtime.gpu().ok())?
    }

    /// The GPU, if one text is worth opening it for, by the time that a core takes for its start.
    pub(super) fn gpu_for_text(&self, text: &[u8]) -> Option<&'j Gpu> {
        let len = text.len() as f64;
        (self.has_choice()
            && self.grammar.has_windows()
            && is_gpu_sooner(len, SLOWEST_CORE_SPEED, GPU_START_UP))
        .then_some(())?;
        let trial =
            Self { goal: if self.goal.only_lexes() { self.goal } else { Goal::Verdicts }, ..*self };
        let seconds = |_| {
            let started = Instant::now();
            _ = Session::new(trial, Cpu::new(&trial, 0))
                .run_windows(&text[..cpu::BATCH_BYTES], false);
            started.elapsed().as_secs_f64()
        };
        let core_speed =
            cpu::BATCH_BYTES as f64 / (0..3).map(seconds).fold(f64::INFINITY, f64::min);
        let speed = core_speed * THREAD_GAIN * self.runtime.threads.count() as f64;
        is_gpu_sooner(len, speed, GPU_START_UP).then(|| self.runtime.gpu().ok())?
    }
}

/// How fast the CPU is getting through a stream.
pub(super) struct Pace {
    started: Instant,
    n_inputs: usize,
    n_bytes: u64,
}

impl Pace {
    pub fn start() -> Self {
        Self { started: Instant::now(), n_inputs: 0, n_bytes: 0 }
    }

    /// Notes a batch that is about to start, and says whether to open the GPU. Where the number of inputs left is
    /// not known, a stream is taken to be halfway through.
    pub fn calls_for_gpu(&mut self, n_inputs: usize, n_bytes: u64, n_left: Option<usize>) -> bool {
        let (seconds, speed) =
            (self.started.elapsed().as_secs_f64(), |seconds| self.n_bytes as f64 / seconds);
        let (speed, n_left) = (speed(seconds), n_left.unwrap_or(self.n_inputs) + n_inputs);
        (self.n_inputs, self.n_bytes) = (self.n_inputs + n_inputs, self.n_bytes + n_bytes);
        let n_bytes_left = self.n_bytes as f64 / self.n_inputs as f64 * n_left as f64;
        seconds > SETTLING_TIME && speed > 0.0 && is_gpu_sooner(n_bytes_left, speed, GPU_START_UP)
    }
}
