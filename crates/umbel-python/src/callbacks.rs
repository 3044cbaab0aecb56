//! A token filter and predicates in Python.

use crate::node::Token;
use crate::source::Source;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::sync::Arc;

pub struct Callbacks {
    pub source: Arc<Source>,
    pub grammar: umbel::Grammar,
    pub filter: Option<Py<PyAny>>,
    pub predicate: Option<Py<PyAny>>,
    /// As the predicate gets them.
    pub tokens: Option<Py<PyTuple>>,
    /// After the first, nothing more is called.
    pub exception: Option<PyErr>,
}

impl Callbacks {
    fn try_filter(&mut self, py: Python, tokens: &mut Vec<umbel::Token>) -> PyResult<()> {
        let own: Vec<_> = tokens.iter().map(|it| Token::new(it, &self.source.offsets)).collect();
        let (Some(filter), Some(pattern)) = (&self.filter, tokens.first().cloned()) else {
            self.tokens = Some(PyTuple::new(py, own)?.unbind());
            return Ok(());
        };
        let kept =
            py.get_type::<PyTuple>().call1((filter.call1(py, (own,))?,))?.cast_into::<PyTuple>()?;
        let originals = std::mem::take(tokens);
        for item in kept.iter() {
            let item = item.cast_into::<Token>()?;
            let (kind, span) = (&item.get().kind, item.get().span.clone());
            let original =
                originals.get(originals.partition_point(|it| it.span.start < span.start));
            let mut token = original.unwrap_or(&pattern).clone();
            if token.kind != kind {
                let name = self.grammar.kinds().find(|it| it == kind).ok_or_else(|| {
                    PyValueError::new_err(format!("the grammar has no token {kind:?}"))
                })?;
                // SAFETY: the parser keeps this grammar for longer than the tokens.
                token.kind = unsafe { &*std::ptr::from_ref(name) };
            }
            token.span = span;
            tokens.push(token);
        }
        self.tokens = Some(kept.unbind());
        Ok(())
    }
}

impl umbel::Callbacks for Callbacks {
    fn filter(&mut self, tokens: &mut Vec<umbel::Token>) {
        self.exception = Python::attach(|py| self.try_filter(py, tokens)).err();
    }

    fn predicate(&mut self, code: &str, _: &[umbel::Token], next: usize) -> bool {
        let ask = |py: Python| {
            let predicate = self.predicate.as_ref().ok_or_else(|| {
                PyValueError::new_err(format!("the hooks leave `{code}` to a predicate"))
            })?;
            predicate.call1(py, (code, &self.tokens, next))?.is_truthy(py)
        };
        self.exception.is_none()
            && Python::attach(ask).map_err(|it| self.exception = Some(it)).unwrap_or(false)
    }
}
