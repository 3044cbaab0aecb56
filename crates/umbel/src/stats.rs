//! Where the time and the input went.

use std::time::Duration;

/// Totals over everything that a [`Parser`](crate::Parser) has done.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The time of each stage, summed over batches that may have run side by side. Empty unless
    /// [`Options::time_stages`](crate::Options::time_stages) is set.
    pub stages: Vec<(&'static str, Duration)>,
    /// The bytes parsed so far. It also rises within a large input, so it can show progress.
    pub parsed_bytes: u64,
    /// The bytes that went to the CPU from the start.
    pub cpu_bytes: u64,
    /// The bytes that went to the GPU.
    pub gpu_bytes: u64,
    /// Those of them that it gave up on, and the CPU then handled.
    pub fallback_bytes: u64,
    /// The tokens of valid inputs that lanes parsed.
    pub lane_tokens: u64,
    /// The tokens of valid inputs that stitchers had to parse for themselves.
    pub stitched_tokens: u64,
}

impl Stats {
    pub(crate) fn add_shares(&mut self, other: &Self) {
        self.cpu_bytes += other.cpu_bytes;
        self.gpu_bytes += other.gpu_bytes;
        self.fallback_bytes += other.fallback_bytes;
        self.lane_tokens += other.lane_tokens;
        self.stitched_tokens += other.stitched_tokens;
    }

    pub(crate) fn add_tokens(&mut self, tally: &umbel_engine::Tally) {
        self.lane_tokens += u64::from(tally.tokens - tally.stitched);
        self.stitched_tokens += u64::from(tally.stitched);
    }

    pub(crate) fn add_time(&mut self, stage: &'static str, time: Duration) {
        match self.stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.stages.push((stage, time)),
        }
    }
}
