//! Runs a parser without the GIL, through forks and Ctrl-C.

use pyo3::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use umbel::{Grammar, Options};

/// A smaller input takes less time than handing the GIL over.
const LEAST_DETACHED_BYTES: usize = 256;
/// From this size on, a call runs on a thread of its own, so that the caller can look for signals.
pub const LONG: usize = 4 << 20;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

static N_FORKS: AtomicU32 = AtomicU32::new(0);

/// Called in the child of each fork.
#[pyfunction]
pub fn note_fork() {
    N_FORKS.fetch_add(1, Relaxed);
}

pub struct Engine {
    pub grammar: Grammar,
    options: Options,
    /// With the forks before it was made. It is locked only under the GIL, so never across a fork.
    parser: Mutex<(Arc<umbel::Parser>, u32)>,
}

impl Engine {
    pub fn new(grammar: Grammar, options: Options) -> Result<Self, umbel::Error> {
        let parser = umbel::Parser::with_options(&grammar, options)?;
        Ok(Self { grammar, options, parser: Mutex::new((parser.into(), N_FORKS.load(Relaxed))) })
    }

    fn lock(&self, _: Python) -> MutexGuard<'_, (Arc<umbel::Parser>, u32)> {
        self.parser.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Puts a new parser in place, and returns the old one.
    fn renew(&self, py: Python) -> PyResult<Arc<umbel::Parser>> {
        let new = umbel::Parser::with_options(&self.grammar, self.options)
            .map_err(|it| crate::errors::raise(py, it, None))?;
        Ok(std::mem::replace(&mut *self.lock(py), (new.into(), N_FORKS.load(Relaxed))).0)
    }

    /// `size` is the bytes that `work` parses, or as many as would take as long.
    pub fn run<R: Send + 'static>(
        &self,
        py: Python,
        size: usize,
        work: impl FnOnce(&umbel::Parser) -> R + Send + 'static,
    ) -> PyResult<R> {
        if self.lock(py).1 != N_FORKS.load(Relaxed) {
            // Its threads are gone, and may have held its locks.
            std::mem::forget(self.renew(py)?);
        }
        let parser = self.lock(py).0.clone();
        if size < LEAST_DETACHED_BYTES {
            return Ok(work(&parser));
        } else if size < LONG {
            return Ok(py.detach(|| work(&parser)));
        }
        let (sender, mut receiver) = mpsc::channel();
        let used = Arc::downgrade(&parser);
        let worker = std::thread::Builder::new().spawn(move || _ = sender.send(work(&parser)))?;
        loop {
            let waiting = &mut receiver;
            match py.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL)) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(worker.join().expect_err("it sent nothing"))
                }
            }
            if let Err(interrupt) = py.check_signals() {
                drop(self.renew(py)?);
                // If another call shares the old parser, this one's work is left to finish unheard.
                if let (1, Some(parser)) = (used.strong_count(), used.upgrade()) {
                    parser.cancel();
                }
                return Err(interrupt);
            }
        }
    }
}
