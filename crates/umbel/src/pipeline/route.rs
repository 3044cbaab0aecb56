//! Takes one batch of inputs to its results: on which device, and what happens when that gives up.

use super::cpu::Cpu;
use super::explain::explain;
use super::session::{Results, Session};
use super::{Executor, Failure, Goal, Job, Output, Parsed, Runtime};
use crate::ambiguity::{Dense, parse_prefix};
use crate::columns::{Lease, Stretch};
use crate::gpu::Gpu;
use crate::input::Text;
use crate::memory::Block;
use crate::recovery::{Recovered, recover};
use crate::{Device, Error, Grammar, Input, Stats, SyntaxError};
use std::sync::Arc;
use umbel_engine::query::Hit;
use umbel_engine::{Ending, Outcome, Tally};
use umbel_grammar::Problem;

/// Where the tables have a chart, GLR stops after so many steps to see whether that would be faster.
const STEPS_BEFORE_CHART: u64 = 50_000;

/// The usual limit on the steps of one file: so many, and so many more for each byte.
const MAX_STEPS: u64 = 200_000_000;
const STEPS_PER_BYTE: u64 = 100;

type Chunk<'a, K> = Vec<(K, Result<Text<'a>, Error>)>;

/// What became of a text that its batch did not finish.
enum Further {
    Glr(Results),
    Chart { stretch: Stretch, tally: Tally, is_on_gpu: bool },
}

fn is_final(outcome: &Outcome) -> bool {
    !matches!(outcome.ending, Ending::Full | Ending::Spent)
}

impl<'j> Job<'j> {
    pub fn new(runtime: &'j Runtime, grammar: &'j Grammar, goal: Goal) -> Self {
        let has_chart = !goal.only_lexes() && !grammar.tables().chart_symbols.is_empty();
        let steps = runtime.options.tuning.steps_before_chart.unwrap_or(STEPS_BEFORE_CHART);
        let work_limit = if has_chart { steps } else { u64::MAX };
        Self {
            runtime,
            grammar,
            goal,
            work_limit,
            query: None,
            recovers: false,
            has_callbacks: true,
            is_decoded: true,
            mirror: None,
        }
    }

    /// The most steps for a text of this length.
    pub fn step_limit(&self, len: usize) -> u64 {
        self.runtime
            .options
            .max_steps
            .unwrap_or(MAX_STEPS)
            .saturating_add(STEPS_PER_BYTE * len as u64)
    }

    pub(super) fn may_fork(&self) -> bool {
        self.grammar.has_forks() && !self.goal.only_lexes()
    }

    pub fn run_one<'a>(&self, input: Input<'a>) -> Result<Parsed<'a>, Error> {
        let (runtime, mut stats) = (self.runtime, Stats::default());
        let text = runtime.timed("read", || self.load(input))?;
        let gpu = self.open_gpu_for(text.len() as u64).or_else(|| self.gpu_for_text(&text));
        let results = gpu.map(|gpu| self.run_texts(Some(gpu), &[&text])).transpose()?;
        let (outcome, lease) =
            results.as_ref().map_or((None, None), |it| (it.outcome(0), it.lease()));
        let parsed = self.conclude(text, outcome, lease, gpu.is_some(), &mut stats);
        runtime.stats.lock().add_shares(&stats);
        parsed
    }

    /// Texts that get no outcome are left to the CPU, one at a time.
    fn run_texts(&self, gpu: Option<&Gpu>, texts: &[&[u8]]) -> Result<Results, Failure> {
        let results = match (gpu, texts) {
            (Some(gpu), _) => {
                gpu.executor(self).and_then(|executor| self.run_together(executor, texts))
            }
            (None, [_]) => Ok(Results::default()),
            (None, _) => self.run_together(Cpu::new(self, 0), texts),
        };
        let needs_gpu = self.runtime.options.device == Device::Gpu || self.mirror.is_some();
        if needs_gpu { results } else { results.or(Ok(Results::default())) }
    }

    /// The inputs are small files that fill a batch, or one file of any size. They come in chunks,
    /// which are read, and whose results are used, side by side.
    pub(super) fn run_batch<'a, K: Send, R: Send>(
        &self,
        chunks: Vec<Vec<(K, Input<'a>)>>,
        gpu: Option<&Gpu>,
        map: &(impl Fn(K, Result<Parsed<'a>, Error>) -> R + Sync),
    ) -> Vec<Vec<R>> {
        let runtime = self.runtime;
        let load = |chunk: Vec<(K, Input<'a>)>| {
            chunk.into_iter().map(|(key, input)| (key, self.load(input))).collect()
        };
        let chunks: Vec<Chunk<K>> = runtime.timed("read", || runtime.threads.map(chunks, load));
        let mut texts = Vec::with_capacity(chunks.iter().map(Vec::len).sum());
        let mut first_texts = Vec::with_capacity(chunks.len());
        for chunk in &chunks {
            first_texts.push(texts.len());
            texts.extend(chunk.iter().filter_map(|(_, text)| text.as_deref().ok()));
        }
        let gpu =
            gpu.or_else(|| if let [text] = texts[..] { self.gpu_for_text(text) } else { None });
        let results = self.run_texts(gpu, &texts);
        let finish = |(chunk, first): (Chunk<'a, K>, usize)| {
            let lease = results.iter().find_map(Results::lease);
            let (mut indices, mut stats) = (first.., Stats::default());
            let mut conclude = |text: Text<'a>| {
                let results = results.as_ref().map_err(Failure::clone)?;
                let outcome = indices.next().and_then(|index| results.outcome(index));
                self.conclude(text, outcome, lease.clone(), gpu.is_some(), &mut stats)
            };
            let mapped = chunk
                .into_iter()
                .map(|(key, text)| map(key, text.and_then(&mut conclude)))
                .collect();
            runtime.stats.lock().add_shares(&stats);
            mapped
        };
        runtime.threads.map(chunks.into_iter().zip(first_texts).collect(), finish)
    }

    pub fn load<'a>(&self, input: Input<'a>) -> Result<Text<'a>, Error> {
        if !matches!(self.goal, Goal::Tokens { .. }) && !self.grammar.has_parser_rules() {
            return Err(Error::of_grammar([Problem::new(
                "the grammar has no parser rules, so it can only lex",
            )]));
        }
        if self.grammar.has_callbacks() && !self.has_callbacks {
            return Err(Error::of_grammar([Problem::new(
                "the hooks leave predicates to callbacks, and this call has none",
            )]));
        }
        self.runtime.go_on()?;
        let options = &self.runtime.options;
        let text =
            input.load(&self.runtime.threads, options.max_bytes.filter(|_| !self.is_decoded))?;
        if self.is_decoded || self.mirror.is_some() {
            Ok(text)
        } else {
            text.decoded(options.encoding)
        }
    }

    /// No outcomes if the texts are more than a batch, as when files grew after they were sized.
    pub(super) fn run_together(
        &self,
        executor: impl Executor,
        texts: &[&[u8]],
    ) -> Result<Results, Failure> {
        let n_bytes: usize = texts.iter().map(|text| text.len()).sum();
        if texts.is_empty() || (texts.len() > 1 && n_bytes > 2 * executor.sizes().batch_bytes) {
            return Ok(Results::default());
        }
        // A text that needs more than any is allowed gets its own limit afterwards.
        Session::new(
            Self { work_limit: self.work_limit.min(self.step_limit(0)), ..*self },
            executor,
        )
        .run(texts)
    }

    fn run_alone(&self, text: &[u8]) -> Result<Results, Failure> {
        let cpu = Cpu::new(self, text.len());
        let is_shared = cpu.is_shared();
        let run = || Ok(Session::new(*self, cpu).run_windows(text, true)?.0);
        if is_shared { self.runtime.threads.enter(run) } else { run() }
    }

    /// Where there is a chart, GLR gets as long as that would take, so the two together take at
    /// most twice as long as the better one.
    fn take_further(&self, text: &[u8]) -> Result<Further, Error> {
        let goal = if self.goal == Goal::DeviceTrees { Goal::Trees } else { self.goal };
        let by_glr = |work_limit: u64| {
            Self { goal, work_limit: self.step_limit(text.len()).min(work_limit), ..*self }
                .run_alone(text)
        };
        if self.work_limit != u64::MAX {
            let tokens =
                Self::new(self.runtime, self.grammar, Goal::Counts).run_one(text.into())?;
            if let Some(dense) = Dense::new(*self, &tokens.into_tokens()) {
                let results =
                    by_glr(self.runtime.options.tuning.steps_before_chart.unwrap_or(dense.cost()))?;
                if is_final(&results.only()) {
                    return Ok(Further::Glr(results));
                } else if let Some((entries, tally)) = dense.parse()? {
                    let stretch = Stretch::of_entries(self.grammar, &entries);
                    return Ok(Further::Chart { stretch, tally, is_on_gpu: dense.is_on_gpu() });
                }
            }
        }
        // Only an LR parser knows where an error is.
        Ok(Further::Glr(by_glr(u64::MAX)?))
    }

    /// A text with no final outcome gets the CPU to itself. In its batch, another file may have
    /// taken the memory that it needed; or it was too much for one GPU thread.
    pub(super) fn conclude<'a>(
        &self,
        mut text: Text<'a>,
        outcome: Option<(Outcome, Option<&[Hit]>)>,
        lease: Option<Arc<Lease>>,
        is_gpu: bool,
        stats: &mut Stats,
    ) -> Result<Parsed<'a>, Error> {
        *if is_gpu { &mut stats.gpu_bytes } else { &mut stats.cpu_bytes } += text.len() as u64;
        let outcome = outcome.filter(|(outcome, _)| is_final(outcome));
        let stays = |(outcome, hits): (Outcome, Option<_>)| {
            outcome.ending == Ending::Accepted && (hits.is_some() || self.goal == Goal::DeviceTrees)
        };
        if let Some(mirror) = self.mirror.filter(|_| !outcome.is_some_and(stays)) {
            // SAFETY: the caller has vouched for the bytes that the text stands for.
            text = Text::Small(
                unsafe { self.runtime.gpu()?.download(mirror.address_of(&text), text.len()) }?
                    .into(),
            );
        }
        let ((outcome, hits), lease) = match outcome {
            Some(outcome) => (outcome, lease),
            None => {
                let rest = self.take_further(&text)?;
                let is_on_gpu = matches!(rest, Further::Chart { is_on_gpu: true, .. });
                stats.fallback_bytes += if is_gpu && !is_on_gpu { text.len() as u64 } else { 0 };
                match rest {
                    Further::Glr(results) => ((results.only(), None), results.lease()),
                    Further::Chart { stretch, tally, .. } => {
                        return Ok(Parsed {
                            text,
                            output: Output::Host(stretch),
                            tally,
                            errors: Vec::new(),
                        });
                    }
                }
            }
        };
        let Outcome { tally, ending, offset, first_entry, n_entries } = outcome;
        if ending == Ending::Error
            && self.grammar.takes_prefix()
            && let Some((stretch, tally)) = parse_prefix(*self, &text)?
        {
            return Ok(Parsed { text, output: Output::Host(stretch), tally, errors: Vec::new() });
        }
        match self.judge(&text, ending, offset) {
            Err(Error::Syntax(first)) if self.recovers => return self.recover(text, first, offset),
            verdict => verdict?,
        }
        stats.add_tokens(&tally);
        let entries = first_entry as usize..first_entry as usize + n_entries as usize;
        let output = match (hits, lease) {
            (Some(hits), _) => Output::Hits(hits.to_vec()),
            (_, Some(lease)) if matches!(lease.0.codes, Block::Device(_)) => {
                Output::Device(lease, entries)
            }
            (_, Some(lease)) => Output::Host(Stretch::new(lease, entries)),
            (_, None) => Output::Verdict,
        };
        Ok(Parsed { text, output, tally, errors: Vec::new() })
    }

    #[cold]
    fn recover<'a>(
        &self,
        text: Text<'a>,
        first: Box<SyntaxError>,
        offset: u32,
    ) -> Result<Parsed<'a>, Error> {
        match recover(Self { mirror: None, ..*self }, &text, (&first, offset as usize))?
            .ok_or(Error::Syntax(first))?
        {
            Recovered { errors, tree: Some((stretch, tally)) } => {
                Ok(Parsed { text, output: Output::Host(stretch), tally, errors })
            }
            Recovered { errors, tree: None } => Err(Error::of_all(errors)),
        }
    }

    /// The error that a final ending at `offset` stands for, if any.
    pub fn judge(&self, text: &[u8], ending: Ending, offset: u32) -> Result<(), Error> {
        match ending {
            Ending::Accepted => Ok(()),
            Ending::Error => {
                let error = explain(*self, text, offset as usize)?;
                let better = self.grammar.semantics().and_then(|it| (it.reword)(text, &error));
                Err(better.map_or(Error::Syntax(error.into()), |flaw| flaw.into_error(text)))
            }
            Ending::TooLarge => {
                Err(Error::Limit("the tree has more than 2^32 stored nodes and tokens".into()))
            }
            Ending::Spent => Err(Error::too_much_work()),
            _ => Err(Error::too_ambiguous()),
        }
    }
}
