//! Parses texts that are on the GPU into trees that stay there. A GPU takes a small file in a few dozen
//! nanoseconds, so the host does nothing for a valid one but note where its entries are.

use super::stream::{INPUT_OVERHEAD_BYTES, overlap_on_gpu};
use super::{Failure, Goal, Job, Parsed};
use crate::columns::Lease;
use crate::gpu::Gpu;
use crate::{Error, Input, Stats};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::Ending;

/// Columns on the device, and one tree's entries there.
pub(crate) type Placed = (Arc<Lease>, Range<usize>);

/// The results of one batch of texts.
pub(crate) struct Resident {
    /// The indices of the texts.
    pub texts: Range<usize>,
    pub lease: Option<Arc<Lease>>,
    /// For each text, its first entry and the number of them, unless it is among the others.
    pub entries: Vec<[u32; 2]>,
    /// The texts that needed the host, by their indices.
    pub others: BTreeMap<usize, Result<Placed, Error>>,
}

impl Job<'_> {
    /// `place` gets the result of each text that the GPU has not finished with.
    pub fn keep_on_device(
        &self,
        stand_in: &[u8],
        spans: &[Range<usize>],
        place: impl Fn(Result<Parsed, Error>) -> Result<Placed, Error> + Sync,
    ) -> Result<Vec<Resident>, Failure> {
        let (gpu, mut end, mut all) = (self.runtime.gpu()?, 0, Vec::new());
        let batches = std::iter::from_fn(|| {
            let (start, mut n_bytes) = (end, 0);
            for span in &spans[start..] {
                let more = n_bytes + INPUT_OVERHEAD_BYTES.max(span.len() as u64);
                if n_bytes > 0 && more > gpu.batch_bytes() as u64 {
                    break;
                }
                (n_bytes, end) = (more, end + 1);
            }
            (end > start).then_some((start..end, n_bytes))
        });
        let text = |index: usize| stand_in.get(spans[index].clone()).unwrap_or_default();
        let run = |texts| self.run_resident(gpu, texts, &text, &place);
        overlap_on_gpu(gpu, batches, &run, |batch| batch.map(|batch| all.push(batch)))?;
        Ok(all)
    }

    fn run_resident<'t>(
        &self,
        gpu: &Gpu,
        indices: Range<usize>,
        text_at: &impl Fn(usize) -> &'t [u8],
        place: &(impl Fn(Result<Parsed, Error>) -> Result<Placed, Error> + Sync),
    ) -> Result<Resident, Failure> {
        // An empty text stands in for one that is refused.
        let admitted = |text| if self.load(Input::from(text)).is_ok() { text } else { &[][..] };
        let texts: Vec<&[u8]> = indices.clone().map(text_at).map(admitted).collect();
        let results = self.run_together(gpu.executor(self)?, &texts)?;
        let (lease, mut stats, mut unfinished) = (results.lease(), Stats::default(), Vec::new());
        let entries = texts.iter().enumerate().map(|(rank, text)| match results.outcome(rank) {
            Some((outcome, _))
                if outcome.ending == Ending::Accepted
                    && self.goal == Goal::DeviceTrees
                    && !text.is_empty() =>
            {
                stats.gpu_bytes += text.len() as u64;
                stats.add_tokens(&outcome.tally);
                [outcome.first_entry, outcome.n_entries]
            }
            outcome => {
                unfinished.push((
                    indices.start + rank,
                    Input::from(text_at(indices.start + rank)),
                    outcome,
                ));
                [0; 2]
            }
        });
        let entries = entries.collect();
        self.runtime.stats.lock().add_shares(&stats);
        let others = self.runtime.threads.map(unfinished, |(index, input, outcome)| {
            let mut stats = Stats::default();
            let parsed = self
                .load(input)
                .and_then(|text| self.conclude(text, outcome, lease.clone(), true, &mut stats));
            self.runtime.stats.lock().add_shares(&stats);
            (index, place(parsed))
        });
        Ok(Resident { texts: indices, lease, entries, others: others.into_iter().collect() })
    }
}
