//! The thread pool, which starts only when there is work to share.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::num::NonZeroUsize;
use std::sync::OnceLock;

/// More threads than this only cost memory.
const MAX_THREADS: usize = 1024;

pub(crate) struct Threads {
    wanted: Option<NonZeroUsize>,
    count: OnceLock<usize>,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    pub fn new(wanted: Option<NonZeroUsize>) -> Self {
        Self { wanted, count: OnceLock::new(), pool: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        let available = || std::thread::available_parallelism().ok();
        *self
            .count
            .get_or_init(|| self.wanted.or_else(available).map_or(1, usize::from).min(MAX_THREADS))
    }

    /// `None` where the calling thread does all the work, as also when no thread can be started.
    pub fn pool(&self) -> Option<&ThreadPool> {
        let build = || {
            ThreadPoolBuilder::new()
                .num_threads(self.count())
                .thread_name(|index| format!("umbel-{index}"))
                .build()
        };
        self.pool.get_or_init(|| (self.count() > 1).then(build)?.ok()).as_ref()
    }

    /// Runs `work` where it can share itself out cheaply.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    pub fn sort<T: Send>(
        &self,
        items: &mut [T],
        compare: impl Fn(&T, &T) -> std::cmp::Ordering + Sync + Send,
    ) {
        match (items.len() > 1 << 16).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| items.par_sort_unstable_by(compare)),
            None => items.sort_unstable_by(compare),
        }
    }

    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.map_indexed(items, |(_, item)| work(item))
    }

    pub fn map_indexed<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn((usize, T)) -> R + Sync,
    ) -> Vec<R> {
        match (items.len() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| items.into_par_iter().enumerate().map(&work).collect()),
            None => items.into_iter().enumerate().map(work).collect(),
        }
    }
}
