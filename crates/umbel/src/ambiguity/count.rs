//! Counting: by GLR, or by the chart where the ambiguity is dense and the tables allow it.

use super::counter::Counter;
use super::wavefront::{self, Plan};
use super::{TokenList, observe};
use crate::pipeline::{Goal, Parsed};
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
        let (mut n_bytes, mut batch) = (0, Vec::new());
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
        let counts = count_dense(parser, &batch);
        let finish = |((key, progress), count)| map(key, finish(parser, progress, count));
        threads
            .map(batch.into_iter().zip(counts).collect(), finish)
            .into_iter()
            .try_for_each(&mut sink)?;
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
    Progress::Dense(tokens, terminals)
}

fn by_glr(parser: &Parser, tokens: &Tokens) -> Result<Count, Error> {
    observe(parser.job(Goal::Counts), tokens, &TokenList::new(tokens), || Counter::new(false))
        .map(Counter::total)
}

/// The chart's result for each input that needs one.
fn count_dense<K>(parser: &Parser, batch: &[(K, Progress)]) -> Vec<Option<Result<BigUint, Error>>> {
    let (job, runtime) = (parser.job(Goal::Counts), &parser.runtime);
    let mut by_len: BTreeMap<usize, (Vec<usize>, Vec<&[Symbol]>)> = BTreeMap::new();
    for (index, (_, progress)) in batch.iter().enumerate() {
        if let Progress::Dense(_, terminals) = progress {
            let (indices, texts) = by_len.entry(terminals.len()).or_default();
            indices.push(index);
            texts.push(terminals);
        }
    }
    let groups: Vec<_> = by_len
        .iter()
        .map(|(&len, group)| (Plan::new(parser.grammar.tables(), len), group))
        .collect();
    let work: f64 =
        groups.iter().map(|(plan, (indices, _))| plan.work() * indices.len() as f64).sum();
    let gpu = wavefront::choose_gpu(runtime, work);

    let mut counts: Vec<_> = batch.iter().map(|_| None).collect();
    for (plan, (indices, texts)) in &groups {
        let count_all = |texts: &[&[Symbol]]| {
            let on_cpu = |error| {
                if runtime.options.device == Device::Gpu {
                    Err(error)
                } else {
                    plan.residues(job, None, texts)
                }
            };
            let residues = plan.residues(job, gpu, texts).or_else(on_cpu);
            let count = |index| {
                residues
                    .as_ref()
                    .map(|residues| plan.count(residues, index))
                    .map_err(|failure| failure.clone().into())
            };
            let indices = 0..texts.len();
            if gpu.is_some() {
                runtime.threads.map(indices.collect(), count)
            } else {
                indices.map(count).collect()
            }
        };
        let is_short = texts[0].len() <= SHORT_TOKENS;
        let tasks = texts.chunks(if gpu.is_some() {
            texts.len()
        } else if is_short {
            TEXTS_PER_TASK
        } else {
            1
        });
        let results = runtime.threads.map(tasks.collect(), count_all).into_iter().flatten();
        indices.iter().zip(results).for_each(|(&index, count)| counts[index] = Some(count));
    }
    counts
}

fn finish(
    parser: &Parser,
    progress: Progress,
    count: Option<Result<BigUint, Error>>,
) -> Result<Count, Error> {
    match (progress, count.transpose()?) {
        (Progress::Done(result), _) => result,
        (_, Some(count)) if count != BigUint::ZERO => Ok(Count::Finite(count)),
        // Only an LR parser knows where the error is.
        (Progress::Dense(tokens, _), _) => by_glr(parser, &tokens),
    }
}
