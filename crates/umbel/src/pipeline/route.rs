//! Takes one batch of inputs to its results: on which device, and what happens when that gives up.

use super::cpu::{self, Cpu};
use super::explain::explain;
use super::session::{Session, Verdict};
use super::{Executor, Failure, Goal, Job, Parsed};
use crate::gpu::Gpu;
use crate::input::Text;
use crate::{Device, Error, Input};
use umbel_engine::Ending;
use umbel_grammar::Problem;

/// Rough speeds from text in host memory to trees there, in bytes a second.
const CORE_SPEED: f64 = 0.45e9;
const GPU_SPEED: f64 = 8e9;
/// Opening a GPU and filling its buffers for the first time, in seconds.
const GPU_START_UP: f64 = 1.0;
/// The least time for a batch on an open GPU.
const GPU_LATENCY: f64 = 0.005;

impl<'j> Job<'j> {
    /// The size from which a job is given to the GPU.
    pub(super) fn gpu_threshold(&self, known_bytes: u64) -> u64 {
        match self.runtime.options.device {
            Device::Cpu => u64::MAX,
            Device::Gpu => 0,
            // Counting the cores takes longer than a small job.
            Device::Auto if known_bytes < cpu::BATCH_BYTES as u64 => u64::MAX,
            Device::Auto => {
                let saving =
                    1.0 / (CORE_SPEED * self.runtime.threads.count() as f64) - 1.0 / GPU_SPEED;
                let cost = if self.runtime.is_gpu_open() { GPU_LATENCY } else { GPU_START_UP };
                if saving > 0.0 { (cost / saving) as u64 } else { u64::MAX }
            }
        }
    }

    /// The GPU, if a job of `n_bytes` should use it and can.
    pub(super) fn choose_gpu(&self, n_bytes: u64) -> Option<&'j Gpu> {
        (n_bytes.min(u64::MAX - 1) >= self.gpu_threshold(n_bytes))
            .then(|| self.runtime.gpu().ok())
            .flatten()
    }

    pub fn run_one<'a>(&self, input: Input<'a>) -> Result<Parsed<'a>, Error> {
        let gpu = self.choose_gpu(input.size());
        self.run_batch(vec![((), input)], gpu, &|(), result| result).remove(0)
    }

    /// `inputs` are small files that fill a batch, or one file of any size.
    pub(super) fn run_batch<'a, K: Send, R: Send>(
        &self,
        inputs: Vec<(K, Input<'a>)>,
        gpu: Option<&Gpu>,
        map: &(impl Fn(K, Result<Parsed<'a>, Error>) -> R + Sync),
    ) -> Vec<R> {
        let runtime = self.runtime;
        let load = |(key, input): (K, Input<'a>)| (key, self.load(input));
        let loaded = runtime.timed("read", || self.map_each(gpu.is_some(), inputs, load));
        let texts: Vec<&[u8]> =
            loaded.iter().filter_map(|(_, text)| text.as_deref().ok()).collect();
        let mut verdicts = match gpu {
            Some(gpu) => self.run_on_gpu(gpu, &texts),
            None => self.run_on_cpu(&texts),
        };
        self.count(&texts, &verdicts, gpu.is_some());

        verdicts.reverse();
        let paired =
            loaded.into_iter().map(|(key, text)| (key, text.map(|text| (text, verdicts.pop()))));
        let finish = |(key, loaded): (K, Result<(Text<'a>, Option<_>), Error>)| {
            map(
                key,
                loaded.and_then(|(text, verdict)| {
                    self.conclude(text, verdict.expect("each text has a verdict")?)
                }),
            )
        };
        runtime.timed("use results", || self.map_each(gpu.is_some(), paired.collect(), finish))
    }

    /// CPU batches already run side by side; a GPU batch is large enough to share out.
    fn map_each<T: Send, R: Send>(
        &self,
        is_shared: bool,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if is_shared {
            self.runtime.threads.map(items, work)
        } else {
            items.into_iter().map(work).collect()
        }
    }

    fn load<'a>(&self, input: Input<'a>) -> Result<Text<'a>, Error> {
        if !matches!(self.goal, Goal::Tokens { .. }) && !self.grammar.has_parser_rules() {
            return Err(Error::of_grammar([Problem::new(
                "the grammar has no parser rules, so it can only lex",
            )]));
        }
        input.load(&self.runtime.threads)
    }

    fn run_on_cpu(&self, texts: &[&[u8]]) -> Vec<Result<Verdict, Failure>> {
        let run_alone = |text: &[u8]| {
            let cpu = Cpu::new(self.runtime, text.len());
            let is_shared = cpu.is_shared();
            let run = || Ok(Session::new(*self, cpu).run_windows(text, true)?.0);
            if is_shared { self.runtime.threads.enter(run) } else { run() }
        };
        if let [text] = texts {
            return vec![run_alone(text)];
        }
        // Where memory ran out, one file may have taken what the others needed.
        let verdicts = self.run_together(Cpu::new(self.runtime, 0), texts).unwrap_or_default();
        retry(texts, verdicts, run_alone)
    }

    fn run_on_gpu(&self, gpu: &Gpu, texts: &[&[u8]]) -> Vec<Result<Verdict, Failure>> {
        let verdicts = match gpu
            .executor(self.runtime)
            .and_then(|executor| self.run_together(executor, texts))
        {
            Ok(verdicts) => verdicts,
            Err(failure) if self.runtime.options.device == Device::Gpu => {
                return texts.iter().map(|_| Err(failure.clone())).collect();
            }
            Err(_) => Vec::new(),
        };
        retry(texts, verdicts, |text| {
            self.runtime.stats.lock().fallback_bytes += text.len() as u64;
            self.run_on_cpu(&[text]).remove(0)
        })
    }

    /// No verdicts if the texts are more than a batch, as when files grew after they were sized.
    fn run_together(
        &self,
        executor: impl Executor,
        texts: &[&[u8]],
    ) -> Result<Vec<Verdict>, Failure> {
        let n_bytes: usize = texts.iter().map(|text| text.len()).sum();
        if texts.is_empty() || (texts.len() > 1 && n_bytes > 2 * executor.sizes().batch_bytes) {
            return Ok(Vec::new());
        }
        Session::new(*self, executor).run(texts)
    }

    fn count(&self, texts: &[&[u8]], verdicts: &[Result<Verdict, Failure>], is_gpu: bool) {
        let n_bytes: u64 = texts.iter().map(|text| text.len() as u64).sum();
        let valid = verdicts.iter().flatten().filter(|verdict| verdict.ending == Ending::Accepted);
        let (n_tokens, n_stitched) = valid.fold((0, 0), |(tokens, stitched), verdict| {
            (tokens + u64::from(verdict.tally.tokens), stitched + u64::from(verdict.tally.stitched))
        });
        let mut stats = self.runtime.stats.lock();
        *if is_gpu { &mut stats.gpu_bytes } else { &mut stats.cpu_bytes } += n_bytes;
        stats.lane_tokens += n_tokens - n_stitched;
        stats.stitched_tokens += n_stitched;
    }

    fn conclude<'a>(&self, text: Text<'a>, verdict: Verdict) -> Result<Parsed<'a>, Error> {
        match verdict.ending {
            Ending::Accepted => Ok(Parsed { text, stretch: verdict.stretch, tally: verdict.tally }),
            Ending::Error => Err(Error::Syntax(Box::new(explain(*self, &text, verdict.offset)?))),
            Ending::TooLarge => {
                Err(Error::Limit("the tree has more than 2^32 stored nodes and tokens".into()))
            }
            _ => Err(Error::Limit(
                "the input is so ambiguous that its parses need more than 4 GiB of memory".into(),
            )),
        }
    }
}

/// Keeps each verdict that is final, and gets the others from `run_again`.
fn retry(
    texts: &[&[u8]],
    verdicts: Vec<Verdict>,
    run_again: impl Fn(&[u8]) -> Result<Verdict, Failure>,
) -> Vec<Result<Verdict, Failure>> {
    let mut verdicts = verdicts.into_iter();
    let is_final = |verdict: &Verdict| !matches!(verdict.ending, Ending::Full | Ending::Spent);
    texts
        .iter()
        .map(|text| verdicts.next().filter(is_final).map_or_else(|| run_again(text), Ok))
        .collect()
}
