//! Makes a tree's contexts seem to last, though they are made on demand: a node has one at a time.

use crate::context::Context;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyWeakrefReference};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

const MAX_RECENT: usize = 8;

#[derive(Default)]
pub struct Known {
    /// It is locked only under the GIL, and never while Python code can run.
    live: Mutex<Live>,
    /// The contexts that users have set attributes on, and the token stream.
    pub shared: OnceLock<Py<PyDict>>,
}

#[derive(Default)]
struct Live {
    /// Strong references would make a cycle, and so keep the tree until the collector runs.
    weak: FxHashMap<umbel::Node<'static>, Py<PyWeakrefReference>>,
    /// The size at which dead ones are dropped.
    limit: usize,
    /// During a walk the latest are held here, since most die before they need a weak reference.
    recent: Vec<Py<Context>>,
    n_walks: usize,
}

impl Known {
    fn lock(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find<'py>(
        &self,
        py: Python<'py>,
        node: umbel::Node<'static>,
    ) -> Option<Bound<'py, Context>> {
        let live = self.lock();
        let recent =
            live.recent.iter().find(|it| it.get().0.node == node).map(|it| it.bind(py).clone());
        recent.or_else(|| live.weak.get(&node)?.bind(py).upgrade()?.cast_into().ok())
    }

    pub fn add(&self, context: &Bound<Context>) -> PyResult<()> {
        let mut live = self.lock();
        if live.n_walks == 0 {
            drop(live);
            return self.add_weakly(context);
        }
        live.recent.push(context.clone().unbind());
        let oldest = (live.recent.len() > MAX_RECENT).then(|| live.recent.remove(0));
        drop(live);
        oldest.map_or(Ok(()), |it| self.retire(it.into_bound(context.py())))
    }

    fn retire(&self, context: Bound<Context>) -> PyResult<()> {
        // SAFETY: the object is alive.
        if unsafe { pyo3::ffi::Py_REFCNT(context.as_ptr()) } > 1 {
            self.add_weakly(&context)
        } else {
            Ok(())
        }
    }

    fn add_weakly(&self, context: &Bound<Context>) -> PyResult<()> {
        let (reference, mut live) = (PyWeakrefReference::new(context)?, self.lock());
        if live.weak.len() >= live.limit {
            live.weak.retain(|_, it| it.bind(context.py()).upgrade().is_some());
            live.limit = 2 * live.weak.len() + 100;
        }
        live.weak.insert(context.get().0.node, reference.unbind());
        Ok(())
    }

    pub fn walking<R>(&self, py: Python, walk: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
        self.lock().n_walks += 1;
        let (result, mut live) = (walk(), self.lock());
        live.n_walks -= 1;
        let recent = if live.n_walks == 0 { std::mem::take(&mut live.recent) } else { Vec::new() };
        drop(live);
        recent.into_iter().try_for_each(|it| self.retire(it.into_bound(py))).and(result)
    }
}
