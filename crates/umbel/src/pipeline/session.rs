//! Runs whole files on one executor: small ones together, and a large one window by window.

use super::stages::{Stages, Window};
use super::{Executor, Failure, Goal, Job};
use crate::columns::{Columns, Lease};
use crate::memory::Block;
use std::sync::Arc;
use umbel_engine::query::Hit;
use umbel_engine::{Ending, Frame, Outcome, Tally};

/// A window usually resumes this close to the end of the one before.
const RESUME_MARGIN: usize = 64 << 10;

/// How some files ended, and their columns if the goal has any on the host.
#[derive(Default)]
pub(super) struct Results {
    /// A file that is run by itself needs no lists.
    only: Option<Outcome>,
    outcomes: Vec<Outcome>,
    /// For each file, the index of its outcome.
    ranks: Vec<u32>,
    columns: Option<Arc<Columns>>,
    /// If a query has been matched in place: its hits, and for each outcome where its own start.
    hits: Option<(Vec<Hit>, Vec<u32>)>,
}

impl Results {
    pub fn outcome(&self, file: usize) -> Option<(Outcome, Option<&[Hit]>)> {
        if let Some(only) = self.only {
            return Some((only, None));
        }
        let rank = *self.ranks.get(file)? as usize;
        let hits = self
            .hits
            .as_ref()
            .map(|(hits, starts)| &hits[starts[rank] as usize..starts[rank + 1] as usize]);
        Some((self.outcomes[rank], hits))
    }

    /// That of a file that was run by itself.
    pub fn only(&self) -> Outcome {
        self.only.expect("one file was run by itself")
    }

    pub fn lease(&self) -> Option<Arc<Lease>> {
        self.columns.clone().map(Lease).map(Arc::new)
    }
}

pub(super) struct Session<'s, X: Executor> {
    job: Job<'s>,
    executor: X,
    /// The columns being filled. Deliveries to them may be under way.
    columns: [Block; 2],
    n_entries: usize,
}

impl<X: Executor> Drop for Session<'_, X> {
    fn drop(&mut self) {
        // The columns must outlive their deliveries. A device that fails here has stopped them.
        _ = self.executor.finish();
    }
}

impl<'s, X: Executor> Session<'s, X> {
    pub fn new(job: Job<'s>, executor: X) -> Self {
        Self { job, executor, columns: Default::default(), n_entries: 0 }
    }

    pub fn run(mut self, texts: &[&[u8]]) -> Result<Results, Failure> {
        if let [text] = texts
            && (self.job.query.is_none() || text.len() > self.executor.sizes().window_bytes)
        {
            return Ok(self.run_windows(text, true)?.0);
        }
        let order = by_falling_size(texts);
        let window =
            Window { texts, order: &order, origin: 0, carried: &[], is_final: true, next: &[] };
        let mut stages = Stages::new(self.job, &mut self.executor);
        stages.parse(&window)?;
        let hits = self.job.query.map(|program| stages.match_in_place(program)).transpose()?;
        if hits.is_none() {
            assemble(self.job, &mut stages, &mut self.columns, &mut self.n_entries, 1.0)?;
        }
        let hits = hits.map(|mut hits| {
            let starts = group(&mut hits, texts.len());
            (hits, starts)
        });
        let (outcomes, mut ranks) = (stages.outcomes, vec![0; order.len()]);
        order.iter().zip(0..).for_each(|(&index, rank)| ranks[index as usize] = rank);
        self.job.runtime.stats.lock().parsed_bytes +=
            texts.iter().map(|text| text.len() as u64).sum::<u64>();
        Ok(Results { only: None, outcomes, ranks, columns: self.take_columns()?, hits })
    }

    /// Parses `text`, which is a whole file if `is_whole` and else the start of one. Also returns
    /// the stack at the last pause.
    pub fn run_windows(
        &mut self,
        text: &[u8],
        is_whole: bool,
    ) -> Result<(Results, Vec<Frame>), Failure> {
        let sizes = self.executor.sizes();
        let mut total = Outcome {
            ending: Ending::Paused,
            offset: 0,
            tally: Tally::default(),
            first_entry: 0,
            n_entries: 0,
        };
        let (mut stack, mut len, mut end) = (Vec::<Frame>::new(), sizes.window_bytes, None);
        while total.ending == Ending::Paused && end != Some(text.len()) {
            self.job.runtime.go_on()?;
            // The stack is copied for each window, so a deep one needs long windows to stay linear.
            len = len.max(4 * stack.len());
            if !self.job.grammar.has_windows() {
                len = len.max(text.len());
            }
            if len > sizes.window_bytes && !sizes.windows_grow {
                total.ending = Ending::Spent;
                break;
            }
            let start = total.offset as usize;
            let end = *end.insert(text.len().min(start + len));
            let next =
                &text[end.saturating_sub(RESUME_MARGIN)..text.len().min(end + sizes.window_bytes)];
            let window = Window {
                texts: &[&text[start..end]],
                order: &[0],
                origin: start as u32,
                carried: &stack,
                is_final: is_whole && end == text.len(),
                next: if end < text.len() { next } else { &[] },
            };
            let mut stages = Stages::new(self.job, &mut self.executor);
            stages.parse(&window)?;
            let outcome = stages.outcomes[0];
            (total.ending, total.offset) = (outcome.ending, outcome.offset);
            total.tally += outcome.tally;
            if self.n_entries + stages.n_entries() > u32::MAX as usize {
                total.ending = Ending::TooLarge;
                break;
            }
            let paused_stack = stages.paused_stack()?;
            let scale = if end == text.len() { 1.0 } else { text.len() as f64 / end as f64 };
            assemble(self.job, &mut stages, &mut self.columns, &mut self.n_entries, scale)?;
            stack = paused_stack;
            if is_whole {
                let passed =
                    if total.ending == Ending::Paused { total.offset as usize } else { text.len() };
                self.job.runtime.stats.lock().parsed_bytes += (passed - start) as u64;
            }
            // Doubling keeps the work linear where a token or a conflict outlasts windows.
            len =
                if total.offset as usize - start < len / 2 { 2 * len } else { sizes.window_bytes };
        }
        total.n_entries = self.n_entries as u32;
        Ok((
            Results {
                outcomes: Vec::new(),
                ranks: Vec::new(),
                only: Some(total),
                columns: self.take_columns()?,
                hits: None,
            },
            stack,
        ))
    }

    fn take_columns(&mut self) -> Result<Option<Arc<Columns>>, Failure> {
        self.job.runtime.timed("deliver", || self.executor.finish())?;
        let [codes, values] = std::mem::take(&mut self.columns);
        let columns = || Columns {
            grammar: self.job.grammar.clone(),
            codes,
            values,
            pool: Arc::downgrade(self.executor.pool()),
        };
        Ok((self.job.goal != Goal::Verdicts).then(columns).map(Arc::new))
    }
}

/// The indices of the texts, roughly longest first. Lanes that run together then end together.
fn by_falling_size(texts: &[&[u8]]) -> Vec<u32> {
    const N_CLASSES: usize = 64;
    const CLASS_BYTES: usize = 64;
    let class_of = |text: &[u8]| (N_CLASSES - 1).saturating_sub(text.len() / CLASS_BYTES);
    let mut starts = [0; N_CLASSES + 1];
    texts.iter().for_each(|text| starts[class_of(text) + 1] += 1);
    (1..N_CLASSES).for_each(|class| starts[class] += starts[class - 1]);
    let mut order = vec![0; texts.len()];
    for (text, index) in texts.iter().zip(0..) {
        let start = &mut starts[class_of(text)];
        order[*start] = index;
        *start += 1;
    }
    order
}

/// Appends a batch's entries to `columns`, which will in the end hold about `scale` times as many.
fn assemble<X: Executor>(
    job: Job,
    stages: &mut Stages<X>,
    columns: &mut [Block; 2],
    n_entries: &mut usize,
    scale: f64,
) -> Result<(), Failure> {
    if job.goal == Goal::Verdicts || stages.n_entries() == 0 {
        return Ok(());
    }
    let (old, new) = (*n_entries, *n_entries + stages.n_entries());
    *n_entries = new;
    for (column, width) in columns.iter_mut().zip([size_of::<u16>(), size_of::<u32>()]) {
        if column.len() < new * width {
            stages.executor().grow_column(
                column,
                old * width,
                new * width,
                (new as f64 * scale) as usize * width,
            )?;
        }
    }
    // SAFETY: a session reads, replaces and drops its columns only after `finish`.
    unsafe { stages.assemble(Some((columns, old))) }
}

/// Sorts hits by their subjects, and returns where those of each start, and where the last end.
fn group(hits: &mut Vec<Hit>, n_subjects: usize) -> Vec<u32> {
    let mut starts = vec![0; n_subjects + 2];
    hits.iter().for_each(|hit| starts[hit.subject as usize + 2] += 1);
    (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    for hit in std::mem::replace(hits, vec![Hit::default(); hits.len()]) {
        let next = &mut starts[hit.subject as usize + 1];
        hits[*next as usize] = hit;
        *next += 1;
    }
    starts
}
