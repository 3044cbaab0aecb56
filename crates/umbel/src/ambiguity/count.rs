//! Counting: by GLR, or by the chart where the ambiguity is dense and the tables allow it.

use super::counter::Counter;
use super::wavefront::{self, Plan};
use super::{TokenList, observe};
use crate::pipeline::{Failure, Goal, Parsed};
use crate::{Device, Error, Input, Parser, Tokens};
use num_bigint::BigUint;
use std::collections::BTreeMap;
use std::fmt;
use umbel_engine::tables::Symbol;

/// The most inputs that are counted together.
const MAX_INPUTS: usize = 1 << 17;
const MAX_BYTES: u64 = 16 << 20;
/// Up to this length the chart costs less than finding out whether GLR would be faster.
const SHORT_TOKENS: usize = 40;
const CHART_WORK_PER_STEP: u64 = 100_000;
/// The number of short texts that one core counts together.
const TEXTS_PER_TASK: usize = 16;

/// The number of parses of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    /// So many, and at least one.
    Finite(BigUint),
    /// A rule derives itself within some parse, as often as one likes.
    Infinite,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(count) => count.fmt(f),
            Self::Infinite => f.write_str("infinite"),
        }
    }
}

enum Progress<'a> {
    Done(Result<Count, Error>),
    /// The chart is to count these terminals.
    Dense(Tokens<'a>, Vec<Symbol>),
}

/// `parser` has the step-by-step tables.
pub(super) fn count_each<'a, K: Send, R: Send, E>(
    parser: &Parser,
    inputs: impl Iterator<Item = (K, Input<'a>)>,
    map: impl Fn(K, Result<Count, Error>) -> R + Sync,
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let (mut inputs, threads) = (inputs.peekable(), &parser.runtime.threads);
    while inputs.peek().is_some() {
        let (mut n_bytes, mut batch) =
            (0, Vec::with_capacity(inputs.size_hint().0.min(MAX_INPUTS)));
        let mut has_room = |(_, input): &(K, Input)| {
            n_bytes += input.size();
            n_bytes - input.size() < MAX_BYTES
        };
        let taken = std::iter::from_fn(|| inputs.next_if(&mut has_room)).take(MAX_INPUTS);
        let start = |key, tokens: Result<Parsed<'a>, Error>| {
            (
                key,
                tokens.map_or_else(
                    |error| Progress::Done(Err(error)),
                    |it| start(parser, it.into_tokens()),
                ),
            )
        };
        let Ok(()) = parser.job(Goal::Counts).stream(taken, start, |started| {
            batch.push(started);
            Ok::<_, std::convert::Infallible>(())
        });
        let charted = Charted::new(parser, &batch);
        let finish =
            |(index, (key, progress))| map(key, finish(parser, progress, || charted.count(index)));
        threads.map_indexed(batch, finish).into_iter().try_for_each(&mut sink)?;
    }
    Ok(())
}

fn start<'a>(parser: &Parser, tokens: Tokens<'a>) -> Progress<'a> {
    let tables = parser.grammar.tables();
    if tables.chart_symbols.is_empty() {
        return Progress::Done(by_glr(parser, &tokens));
    }
    let terminals = tokens.terminals();
    let suits_chart = wavefront::suits(tables, terminals.len());
    if !suits_chart || terminals.len() > SHORT_TOKENS {
        let watch = || Counter::new(suits_chart);
        match observe(parser.job(Goal::Counts), &tokens, &TokenList::new(&tokens), watch) {
            // The counter gave up because the ambiguity is dense.
            Err(Error::Limit(_)) if suits_chart => {}
            result => return Progress::Done(result.map(Counter::total)),
        }
    }
    // The chart is cubic, and its numbers grow with the text too.
    let n_steps = (terminals.len() as u64).saturating_pow(4) / CHART_WORK_PER_STEP;
    if n_steps > parser.job(Goal::Counts).step_limit(terminals.len()) {
        return Progress::Done(Err(Error::too_much_work()));
    }
    Progress::Dense(tokens, terminals)
}

fn by_glr(parser: &Parser, tokens: &Tokens) -> Result<Count, Error> {
    observe(parser.job(Goal::Counts), tokens, &TokenList::new(tokens), || Counter::new(false))
        .map(Counter::total)
}

/// The chart's residues for the inputs of a batch that need them.
struct Charted {
    plans: Vec<Plan>,
    /// Each is for some texts of one plan.
    tasks: Vec<(usize, Result<Vec<u32>, Failure>)>,
    /// For each such input, its task and its index there.
    places: Vec<[u32; 2]>,
}

impl Charted {
    fn new<K>(parser: &Parser, batch: &[(K, Progress)]) -> Self {
        let (job, runtime) = (parser.job(Goal::Counts), &parser.runtime);
        let mut by_len: BTreeMap<usize, (Vec<usize>, Vec<&[Symbol]>)> = BTreeMap::new();
        for (index, (_, progress)) in batch.iter().enumerate() {
            if let Progress::Dense(_, terminals) = progress {
                let (indices, texts) = by_len.entry(terminals.len()).or_default();
                indices.push(index);
                texts.push(terminals);
            }
        }
        let plans: Vec<_> =
            by_len.keys().map(|&len| Plan::new(parser.grammar.tables(), len)).collect();
        let work = plans
            .iter()
            .zip(by_len.values())
            .map(|(plan, (indices, _))| plan.work() * indices.len() as f64);
        let gpu = wavefront::choose_gpu(runtime, work.sum());

        let (mut tasks, mut places) = (Vec::new(), vec![[0; 2]; batch.len()]);
        for (group, (&len, (indices, texts))) in by_len.iter().enumerate() {
            let n_together = match gpu {
                Some(_) => texts.len(),
                None if len <= SHORT_TOKENS => TEXTS_PER_TASK,
                None => 1,
            };
            for (rank, &index) in indices.iter().enumerate() {
                places[index] =
                    [tasks.len() + rank / n_together, rank % n_together].map(|it| it as u32);
            }
            let run = |texts: &[&[Symbol]]| {
                let on_cpu = |failure| match runtime.options.device {
                    Device::Gpu => Err(failure),
                    _ => plans[group].residues(job, None, texts),
                };
                (group, plans[group].residues(job, gpu, texts).or_else(on_cpu))
            };
            tasks.extend(runtime.threads.map(texts.chunks(n_together).collect(), run));
        }
        Self { plans, tasks, places }
    }

    fn count(&self, input: usize) -> Result<BigUint, Error> {
        let [task, index] = self.places[input].map(|it| it as usize);
        let (group, residues) = &self.tasks[task];
        Ok(self.plans[*group].count(residues.as_ref().map_err(Failure::clone)?, index))
    }
}

fn finish(
    parser: &Parser,
    progress: Progress,
    by_chart: impl FnOnce() -> Result<BigUint, Error>,
) -> Result<Count, Error> {
    match progress {
        Progress::Done(result) => result,
        Progress::Dense(tokens, _) => match by_chart()? {
            // Only an LR parser knows where the error is.
            count if count == BigUint::ZERO => by_glr(parser, &tokens),
            count => Ok(Count::Finite(count)),
        },
    }
}
