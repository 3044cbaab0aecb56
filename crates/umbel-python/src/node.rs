//! Nodes, tokens and matches.

use crate::context::Context;
use crate::source::Offsets;
use crate::tree::Tree;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::gc::{PyTraverseError, PyVisit};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use umbel::Escape;

const MAX_SHOWN_CHARS: usize = 40;

fn quoted(py: Python, text: &str) -> PyResult<String> {
    let end = text.char_indices().nth(MAX_SHOWN_CHARS).map_or(text.len(), |(end, _)| end);
    Ok(format!(
        "{}{}",
        PyString::new(py, &text[..end]).repr()?,
        if end < text.len() { "..." } else { "" }
    ))
}

/// A rule or a token in a tree.
#[pyclass(frozen, eq, hash, module = "umbel")]
pub struct Node {
    /// It borrows from `tree`.
    pub node: umbel::Node<'static>,
    #[pyo3(get)]
    pub tree: Py<Tree>,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl Node {
    /// # Safety
    /// The result may be read only while its tree is kept.
    pub unsafe fn unbound(node: umbel::Node) -> umbel::Node<'static> {
        // SAFETY: only the lifetime differs, and a frozen object neither moves nor changes.
        unsafe { std::mem::transmute(node) }
    }

    pub fn root(tree: &Bound<Tree>) -> Self {
        // SAFETY: the tree is kept beside it.
        Self { node: unsafe { Self::unbound(tree.get().tree.root()) }, tree: tree.clone().unbind() }
    }

    /// Another node of the same tree.
    pub fn beside(&self, py: Python, node: umbel::Node<'static>) -> Self {
        Self { node, tree: self.tree.clone_ref(py) }
    }
}

#[pymethods]
impl Node {
    /// The name of the rule or the token.
    #[getter]
    fn kind(&self) -> &str {
        self.node.kind()
    }

    #[getter]
    fn is_token(&self) -> bool {
        self.node.is_token()
    }

    /// Whether it holds tokens that recovery has skipped.
    #[getter]
    fn is_error(&self) -> bool {
        self.node.is_error()
    }

    /// Whether it is a token that recovery has supplied.
    #[getter]
    fn is_missing(&self) -> bool {
        self.node.is_missing()
    }

    /// Its stretch of the source, with any skipped text between its tokens.
    #[getter]
    fn text(&self) -> Cow<'_, str> {
        self.node.text()
    }

    #[getter]
    fn start(&self) -> usize {
        self.tree.get().source.offsets.of(self.node.span().start)
    }

    #[getter]
    fn end(&self) -> usize {
        self.tree.get().source.offsets.of(self.node.span().end)
    }

    #[getter]
    fn line(&self) -> u32 {
        self.node.position().line
    }

    #[getter]
    fn column(&self) -> u32 {
        self.node.position().column
    }

    /// The label of its alternative, written `# Label`.
    #[getter]
    fn label(&self) -> Option<&str> {
        self.node.label()
    }

    #[getter]
    fn parent(&self, py: Python) -> Option<Self> {
        self.node.parent().map(|it| self.beside(py, it))
    }

    #[getter]
    fn children(&self, py: Python) -> Vec<Self> {
        self.node.children().map(|it| self.beside(py, it)).collect()
    }

    /// The same node in ANTLR's conventions.
    #[getter]
    pub fn context<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Context>> {
        Context::of(py, self, self.node)
    }

    /// The last child with this label, written `name=` or `name+=`.
    fn field(&self, py: Python, name: &str) -> Option<Self> {
        self.node.field(name).map(|it| self.beside(py, it))
    }

    /// Every child with this label.
    fn fields(&self, py: Python, name: &str) -> Vec<Self> {
        self.node.fields().filter(|it| it.0 == name).map(|it| self.beside(py, it.1)).collect()
    }

    /// This node and all beneath it, or those of these kinds.
    #[pyo3(signature = (*kinds))]
    pub fn nodes(&self, py: Python, kinds: Vec<String>) -> PyResult<Nodes> {
        let grammar = &self.tree.get().parser.get().engine.grammar;
        if let Some(unknown) = kinds.iter().find(|&kind| grammar.kinds().all(|it| it != kind)) {
            return Err(PyValueError::new_err(format!(
                "the grammar has no rule or token {unknown:?}"
            )));
        }
        let is_wanted = grammar
            .kinds()
            .map(|own| kinds.is_empty() || kinds.iter().any(|it| it == own))
            .collect();
        Ok(Nodes { walk: self.node.walk(), is_wanted, root: self.beside(py, self.node) })
    }

    /// The subtree with a line for each node.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        written(py, |out| self.node.write_outline(out, Escape::Controls))
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        written(py, |out| self.node.write_lisp(out, Escape::Whitespace))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let bytes = self.node.bytes();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * (MAX_SHOWN_CHARS + 1))]);
        Ok(format!("<{} at {}:{} {}>", self.kind(), self.line(), self.column(), quoted(py, &text)?))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.tree)
    }
}

#[pyclass(module = "umbel")]
pub struct Nodes {
    walk: umbel::Walk<'static>,
    is_wanted: Vec<bool>,
    root: Node,
}

#[pymethods]
impl Nodes {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> Option<Node> {
        self.walk
            .find(|it| self.is_wanted[usize::from(it.kind_id())])
            .map(|it| self.root.beside(py, it))
    }
}

/// One token of `Parser.lex`.
#[pyclass(frozen, eq, hash, module = "umbel")]
#[derive(PartialEq, Hash)]
pub struct Token {
    #[pyo3(get)]
    pub kind: String,
    #[pyo3(get)]
    text: String,
    #[pyo3(get)]
    start: usize,
    #[pyo3(get)]
    end: usize,
    #[pyo3(get)]
    line: u32,
    #[pyo3(get)]
    column: u32,
    /// As the library counts.
    pub span: std::ops::Range<usize>,
}

impl Token {
    pub fn new(token: &umbel::Token, offsets: &Offsets) -> Self {
        let ((start, end), umbel::Position { line, column }) =
            (offsets.span(token.span.clone()), token.position);
        Self {
            kind: token.kind.into(),
            text: token.text().into(),
            start,
            end,
            line,
            column,
            span: token.span.clone(),
        }
    }
}

#[pymethods]
impl Token {
    /// The same token with another kind, for a filter. With `empty`, one with no text, at its start.
    #[pyo3(signature = (kind, *, empty = false))]
    fn with_kind(&self, kind: String, empty: bool) -> Self {
        let (text, end, span) = if empty {
            (String::new(), self.start, self.span.start..self.span.start)
        } else {
            (self.text.clone(), self.end, self.span.clone())
        };
        Self { kind, text, end, span, ..*self }
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("<{} at {}:{} {}>", self.kind, self.line, self.column, quoted(py, &self.text)?))
    }
}

/// One way in which a pattern fits a node. `match["name"]` is the first node of a capture.
#[pyclass(frozen, module = "umbel")]
pub struct Match {
    #[pyo3(get)]
    pub pattern: usize,
    /// Each with the index of its name. They are of the tree of `root`.
    pub nodes: Vec<(usize, umbel::Node<'static>)>,
    pub names: Arc<[String]>,
    pub root: Node,
}

#[pymethods]
impl Match {
    /// The nodes of each capture that has any.
    #[getter]
    fn captures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let captures = PyDict::new(py);
        for &(index, node) in &self.nodes {
            let nodes =
                captures.call_method1("setdefault", (&self.names[index], PyList::empty(py)))?;
            nodes.cast::<PyList>()?.append(self.root.beside(py, node))?;
        }
        Ok(captures)
    }

    fn get(&self, py: Python, name: &str) -> Option<Node> {
        self.nodes.iter().find(|it| self.names[it.0] == name).map(|it| self.root.beside(py, it.1))
    }

    fn __getitem__(&self, py: Python, name: &str) -> PyResult<Node> {
        self.get(py, name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    fn __contains__(&self, py: Python, name: &str) -> bool {
        self.get(py, name).is_some()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("<umbel.Match {}>", self.captures(py)?))
    }
}

/// What the library writes, which is always UTF-8, with no copy on the way.
pub fn written(
    py: Python<'_>,
    write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>,
) -> PyResult<Bound<'_, PyString>> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    PyString::from_bytes(py, &bytes)
}
