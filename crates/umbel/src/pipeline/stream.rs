//! Groups a stream of inputs into batches, runs several at once, and hands results on in order.

use super::choice::Pace;
use super::cpu;
use super::{Goal, Job, Parsed};
use crate::gpu::{Gpu, N_STREAMS};
use crate::{Error, Input};
use std::collections::VecDeque;
use std::iter::Peekable;
use std::sync::mpsc;

/// The most inputs that are sized up before the device is chosen.
const MAX_PREVIEW: usize = 1 << 14;
/// What an input costs a batch besides its text, so that empty ones fill it too.
pub(super) const INPUT_OVERHEAD_BYTES: u64 = 128;
const COUNT_BATCH_BYTES: usize = 16 << 10;
/// For each CPU thread, the most batches and the most bytes under way.
const BATCHES_PER_THREAD: usize = 16;
const BYTES_PER_THREAD: u64 = 16 << 20;

/// Work to do on another thread.
type Work<'w> = Box<dyn FnOnce() + Send + 'w>;

impl Job<'_> {
    pub fn stream<'a, K: Send, R: Send, E>(
        &self,
        mut inputs: impl Iterator<Item = (K, Input<'a>)>,
        map: impl Fn(K, Result<Parsed<'a>, Error>) -> R + Sync,
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut sink = |results: Vec<Vec<R>>| results.into_iter().flatten().try_for_each(&mut sink);
        let (preview, mut gpu) = self.preview(&mut inputs);
        // Counting takes so long for each byte that fewer inputs are worth a thread.
        let usual = if self.goal == Goal::Counts { COUNT_BATCH_BYTES } else { cpu::BATCH_BYTES };
        let batch_bytes = self.runtime.options.tuning.batch_bytes.unwrap_or(usual) as u64;
        let mut batches =
            Batches { inputs: preview.into_iter().chain(inputs).peekable(), batch_bytes };
        if gpu.is_none() {
            self.stream_on_cpu(
                &mut batches,
                &|inputs| self.run_batch(inputs, None, &map),
                &mut sink,
            )?;
            gpu = batches.inputs.peek().and_then(|_| self.runtime.gpu().ok());
        }
        let Some(gpu) = gpu else { return Ok(()) };
        batches.batch_bytes = gpu.batch_bytes() as u64;
        overlap_on_gpu(gpu, batches, &|inputs| self.run_batch(inputs, Some(gpu), &map), sink)
    }

    /// Leaves the rest of the batches once it has opened the GPU for them.
    fn stream_on_cpu<'a, K: Send, R: Send, E>(
        &self,
        batches: &mut Batches<impl Iterator<Item = (K, Input<'a>)>>,
        run: &(impl Fn(Vec<Vec<(K, Input<'a>)>>) -> R + Sync),
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(first) = batches.next() else { return Ok(()) };
        if batches.inputs.peek().is_none() {
            return sink(run(first.0));
        }
        std::thread::scope(|scope| {
            let (mut first, mut pace, mut is_opening) = (Some(first), Pace::start(), false);
            let mut batches = std::iter::from_fn(|| {
                (!is_opening || !self.runtime.is_gpu_open()).then_some(())?;
                let (chunks, n_bytes) = first.take().or_else(|| batches.next())?;
                let (n_inputs, n_left) =
                    (chunks.iter().map(Vec::len).sum(), batches.inputs.size_hint());
                let n_left = Some(n_left.0).filter(|&least| n_left.1 == Some(least));
                if self.has_choice() && !is_opening && pace.calls_for_gpu(n_inputs, n_bytes, n_left)
                {
                    is_opening = std::thread::Builder::new()
                        .spawn_scoped(scope, || _ = self.runtime.gpu())
                        .is_ok();
                }
                Some((chunks, n_bytes))
            });
            // A pool thread must not wait for the pool, as it would when `map` parses something too.
            let Some(pool) =
                self.runtime.threads.pool().filter(|pool| pool.current_thread_index().is_none())
            else {
                return batches.try_for_each(|(inputs, _)| sink(run(inputs)));
            };
            let n_threads = pool.current_num_threads();
            let limits = (BATCHES_PER_THREAD * n_threads, BYTES_PER_THREAD * n_threads as u64);
            pool.in_place_scope(|scope| {
                overlap(batches, limits, run, |work| scope.spawn(|_| work()), sink)
            })
        })
    }

    /// Where the GPU is open, reads ahead until it is clear whether that should take the job.
    fn preview<'a, K>(
        &self,
        inputs: &mut impl Iterator<Item = (K, Input<'a>)>,
    ) -> (Vec<(K, Input<'a>)>, Option<&Gpu>) {
        let (mut preview, mut n_bytes) = (Vec::new(), 0);
        while self.has_choice()
            && self.runtime.is_gpu_open()
            && preview.len() < MAX_PREVIEW
            && self.open_gpu_for(n_bytes).is_none()
            && let Some((key, input)) = inputs.next()
        {
            n_bytes += input.size();
            preview.push((key, input));
        }
        let n_expected =
            (n_bytes / preview.len().max(1) as u64).saturating_mul(inputs.size_hint().0 as u64);
        (preview, self.open_gpu_for(n_bytes.saturating_add(n_expected)))
    }
}

struct Batches<I: Iterator> {
    inputs: Peekable<I>,
    batch_bytes: u64,
}

impl<'a, K, I: Iterator<Item = (K, Input<'a>)>> Iterator for Batches<I> {
    /// The inputs in chunks the size of a CPU batch, and their size in all.
    type Item = (Vec<Vec<I::Item>>, u64);

    fn next(&mut self) -> Option<Self::Item> {
        let cost = |(_, input): &I::Item| input.size().max(INPUT_OVERHEAD_BYTES);
        let (mut chunks, mut n_bytes) = (Vec::<Vec<_>>::new(), 0);
        while let Some(first) =
            self.inputs.next_if(|it| n_bytes == 0 || n_bytes + cost(it) <= self.batch_bytes)
        {
            let limit = self.batch_bytes.min(n_bytes + cpu::BATCH_BYTES as u64);
            let mut chunk = Vec::with_capacity(chunks.last().map_or(1, Vec::len));
            n_bytes += cost(chunk.push_mut(first));
            while let Some(next) = self.inputs.next_if(|next| n_bytes + cost(next) <= limit) {
                n_bytes += cost(chunk.push_mut(next));
            }
            chunks.push(chunk);
        }
        (n_bytes > 0).then_some((chunks, n_bytes))
    }
}

/// Its threads mostly wait for the device, so they are not the pool's.
pub(super) fn overlap_on_gpu<T: Send, R: Send, E>(
    gpu: &Gpu,
    batches: impl Iterator<Item = (T, u64)>,
    run: &(impl Fn(T) -> R + Sync),
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut batches = batches.peekable();
    let Some(first) = batches.next() else { return Ok(()) };
    if batches.peek().is_none() {
        return sink(run(first.0));
    }
    let batches = std::iter::once(first).chain(batches);
    let limits = (N_STREAMS, (N_STREAMS * gpu.batch_bytes()) as u64);
    std::thread::scope(|scope| overlap(batches, limits, run, |work| drop(scope.spawn(work)), sink))
}

/// Keeps up to `max_batches` and `max_bytes` under way, or one batch of any size.
fn overlap<'w, T: Send + 'w, R: Send + 'w, E>(
    batches: impl Iterator<Item = (T, u64)>,
    (max_batches, max_bytes): (usize, u64),
    run: &'w (impl Fn(T) -> R + Sync),
    spawn: impl Fn(Work<'w>),
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut under_way: VecDeque<(mpsc::Receiver<R>, u64)> = VecDeque::new();
    let mut n_bytes_under_way = 0;
    // A worker that panicked sends nothing, and its scope then passes the panic on.
    let mut drain = |results: mpsc::Receiver<R>| results.recv().into_iter().try_for_each(&mut sink);
    for (batch, n_bytes) in batches {
        while (under_way.len() >= max_batches || n_bytes_under_way + n_bytes > max_bytes)
            && let Some((results, n_bytes)) = under_way.pop_front()
        {
            n_bytes_under_way -= n_bytes;
            drain(results)?;
        }
        let (sender, results) = mpsc::sync_channel(1);
        spawn(Box::new(move || drop(sender.send(run(batch)))));
        under_way.push_back((results, n_bytes));
        n_bytes_under_way += n_bytes;
    }
    under_way.into_iter().try_for_each(|(results, _)| drain(results))
}
