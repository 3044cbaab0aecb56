//! Takes one batch of inputs to its results: on which device, and what happens when that gives up.

use super::cpu::Cpu;
use super::explain::explain;
use super::further::{Further, is_final};
use super::session::{Results, Session};
use super::{Executor, Failure, FirstError, Goal, Job, Output, Parsed, Runtime};
use crate::ambiguity::parse_prefix;
use crate::columns::{Lease, Stretch};
use crate::gpu::Gpu;
use crate::input::Text;
use crate::memory::Block;
use crate::recovery::recover;
use crate::{Device, Error, Grammar, Input, Stats, SyntaxError};
use std::sync::Arc;
use umbel_engine::query::Hit;
use umbel_engine::{Ending, Outcome};
use umbel_grammar::Problem;

/// The usual limit on the steps of one file: so many, and so many more for each byte.
const MAX_STEPS: u64 = 200_000_000;
const STEPS_PER_BYTE: u64 = 100;

type Chunk<'a, K> = Vec<(K, Result<Text<'a>, Error>)>;

impl<'j> Job<'j> {
    pub fn new(runtime: &'j Runtime, grammar: &'j Grammar, goal: Goal) -> Self {
        let job = Self {
            runtime,
            grammar,
            goal,
            work_limit: u64::MAX,
            query: None,
            recovers: false,
            has_callbacks: true,
            is_decoded: true,
            mirror: None,
        };
        Self { work_limit: job.first_turn(0), ..job }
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
        let longest = texts.iter().map(|text| text.len()).max().unwrap_or(0);
        let work_limit = self.first_turn(longest).min(self.step_limit(0));
        Session::new(Self { work_limit, ..*self }, executor).run(texts)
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
                let is_on_gpu = matches!(rest, Further::Tree { is_on_gpu: true, .. });
                stats.fallback_bytes += if is_gpu && !is_on_gpu { text.len() as u64 } else { 0 };
                match rest {
                    Further::Glr(results) => ((results.only(), None), results.lease()),
                    Further::Tree { stretch, tally, .. } => {
                        let output = Output::Host(stretch);
                        return Ok(Parsed { text, output, tally, errors: Vec::new() });
                    }
                    Further::Error(error) => return self.fail(text, error.span.start, Some(error)),
                }
            }
        };
        let Outcome { tally, ending, offset, first_entry, n_entries } = outcome;
        if ending == Ending::Error {
            return self.fail(text, offset as usize, None);
        }
        self.judge(&text, ending, offset)?;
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

    /// Concludes a text whose first error is at `offset`. `found` is there if a search has found it.
    #[cold]
    fn fail<'a>(
        &self,
        text: Text<'a>,
        offset: usize,
        found: Option<FirstError>,
    ) -> Result<Parsed<'a>, Error> {
        if self.grammar.takes_prefix()
            && let Some((stretch, tally)) = parse_prefix(*self, &text)?
        {
            return Ok(Parsed { text, output: Output::Host(stretch), tally, errors: Vec::new() });
        }
        let recovered = match self.recovers {
            true => recover(Self { mirror: None, ..*self }, &text, offset)?,
            false => None,
        };
        // Recovery comes upon the expected tokens anyway, which spares parsing the text for them.
        let found = found.or_else(|| recovered.as_ref()?.first.clone());
        match (self.reword(&text, explain(*self, &text, offset, found)?), recovered) {
            (Error::Syntax(first), Some(recovered)) => match recovered.with_first(*first) {
                (errors, Some((stretch, tally))) => {
                    Ok(Parsed { text, output: Output::Host(stretch), tally, errors })
                }
                (errors, None) => Err(Error::of_all(errors)),
            },
            (error, _) => Err(error),
        }
    }

    fn reword(&self, text: &[u8], error: SyntaxError) -> Error {
        let better = self.grammar.semantics().and_then(|it| (it.reword)(text, &error));
        better.map_or(Error::Syntax(error.into()), |flaw| flaw.into_error(text))
    }

    /// The error that a final ending at `offset` stands for, if any.
    pub fn judge(&self, text: &[u8], ending: Ending, offset: u32) -> Result<(), Error> {
        match ending {
            Ending::Accepted => Ok(()),
            Ending::Error => Err(self.reword(text, explain(*self, text, offset as usize, None)?)),
            Ending::TooLarge => {
                Err(Error::Limit("the tree has more than 2^32 stored nodes and tokens".into()))
            }
            Ending::Spent => Err(Error::too_much_work()),
            _ => Err(Error::too_ambiguous()),
        }
    }
}
