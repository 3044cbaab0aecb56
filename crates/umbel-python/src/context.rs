//! What ANTLR's contexts need to be fast. `umbel._contexts` derives their classes from this one.

use crate::errors::raise;
use crate::node::Node;
use pyo3::exceptions::PyTypeError;
use pyo3::gc::{PyTraverseError, PyVisit};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// The class of a node that recovery has skipped or supplied. That of other tokens comes next.
pub const ERROR_CLASS: usize = 0;

/// A grammar's classes.
pub struct Classes {
    pub names: Py<PyDict>,
    pub all: Vec<Py<PyType>>,
    /// For each kind, the index of its class and those of its labels.
    pub of_kinds: Vec<(usize, FxHashMap<String, usize>)>,
}

impl Classes {
    pub fn new(py: Python, grammar: &umbel::Grammar) -> PyResult<Self> {
        let outline = grammar.outline().map_err(|it| raise(py, it, None))?;
        let tokens: Vec<_> =
            outline.tokens.into_iter().map(|it| (it.name, it.literal, it.channel)).collect();
        let nodes: Vec<_> = outline
            .nodes
            .into_iter()
            .map(|it| (it.rule, it.label, it.children, it.fields))
            .collect();
        let kinds: Vec<_> = grammar.kinds().collect();
        let (names, all, of_kinds) = py
            .import("umbel._classes")?
            .call_method1("generate", (kinds, tokens, nodes, outline.channels))?
            .extract()?;
        Ok(Self { names, all, of_kinds })
    }

    /// Whether a token is within an `ERROR` node is left to the caller.
    pub fn index_of(&self, node: umbel::Node) -> usize {
        let (own, labels) = &self.of_kinds[usize::from(node.kind_id())];
        match labels.is_empty() {
            true if node.is_missing() => ERROR_CLASS,
            true => *own,
            false => *node.label().and_then(|it| labels.get(it)).unwrap_or(own),
        }
    }
}

thread_local! {
    /// Hands a node to the constructor, which is then the only way to make a context.
    static NEXT: Cell<Option<Node>> = const { Cell::new(None) };
}

#[pyclass(frozen, subclass, weakref, module = "umbel._umbel")]
pub struct Context(pub Node);

type Found<'py> = PyResult<Option<Bound<'py, Context>>>;

impl Context {
    /// The context of `node`, which is in the tree of `other`.
    pub fn of<'py>(
        py: Python<'py>,
        other: &Node,
        node: umbel::Node<'static>,
    ) -> PyResult<Bound<'py, Self>> {
        let tree = other.tree.get();
        if let Some(context) = tree.contexts.find(py, node) {
            return Ok(context);
        }
        let classes = tree.parser.get().classes(py)?;
        let is_skipped = node.is_token()
            && !tree.tree.errors().is_empty()
            && node.parent().is_some_and(|it| it.is_error());
        NEXT.set(Some(other.beside(py, node)));
        let context = classes.all[if is_skipped { ERROR_CLASS } else { classes.index_of(node) }]
            .bind(py)
            .call0()?;
        let context = context.cast_into()?;
        tree.contexts.add(&context).map(|()| context)
    }

    fn wrap<'py>(&self, py: Python<'py>, node: Option<umbel::Node<'static>>) -> Found<'py> {
        node.map(|it| Self::of(py, &self.0, it)).transpose()
    }

    fn wrap_all<'py>(
        &self,
        py: Python<'py>,
        nodes: impl Iterator<Item = umbel::Node<'static>>,
    ) -> PyResult<Vec<Bound<'py, Self>>> {
        nodes.map(|it| Self::of(py, &self.0, it)).collect()
    }

    fn of_kind(&self, kind: u16) -> impl Iterator<Item = umbel::Node<'static>> {
        self.0.node.children().filter(move |it| it.kind_id() == kind)
    }
}

#[pymethods]
impl Context {
    #[new]
    fn new() -> PyResult<Self> {
        NEXT.take().map(Self).ok_or_else(|| PyTypeError::new_err("contexts come from a tree"))
    }

    /// The same node in Umbel's conventions.
    #[getter]
    fn _node(&self, py: Python) -> Node {
        self.0.beside(py, self.0.node)
    }

    /// Shared by the contexts of one tree.
    #[getter]
    fn _shared(&self, py: Python) -> &Py<PyDict> {
        let (shared, new) = (&self.0.tree.get().contexts.shared, PyDict::new(py));
        shared.get_or_init(|| new.unbind())
    }

    #[getter(parentCtx)]
    fn parent<'py>(&self, py: Python<'py>) -> Found<'py> {
        self.wrap(
            py,
            std::iter::successors(self.0.node.parent(), umbel::Node::parent)
                .find(|it| !it.is_error()),
        )
    }

    /// As in ANTLR, skipped tokens stand among the others.
    fn _children<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, Self>>> {
        let mut children = Vec::new();
        for child in self.0.node.children() {
            if child.is_error() { children.extend(child.children()) } else { children.push(child) }
        }
        self.wrap_all(py, children.into_iter())
    }

    fn _nth<'py>(&self, py: Python<'py>, kind: u16, index: usize) -> Found<'py> {
        self.wrap(py, self.of_kind(kind).nth(index))
    }

    fn _all<'py>(&self, py: Python<'py>, kind: u16) -> PyResult<Vec<Bound<'py, Self>>> {
        self.wrap_all(py, self.of_kind(kind))
    }

    fn _fields<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Vec<Bound<'py, Self>>> {
        self.wrap_all(py, self.0.node.fields().filter(|it| it.0 == name).map(|it| it.1))
    }

    /// The first token from this node's start on, or the last up to its end.
    fn _edge<'py>(&self, py: Python<'py>, is_last: bool) -> Found<'py> {
        self.wrap(py, if is_last { self.0.node.last_token() } else { self.0.node.first_token() })
    }

    #[pyo3(name = "getText")]
    fn text(&self) -> String {
        let mut text = String::new();
        let mut add = |token: umbel::Node| match token.text() {
            own if own.is_empty() => text += &token.to_string(),
            own => text += &own,
        };
        if self.0.node.is_token() {
            add(self.0.node)
        } else {
            self.0.node.walk().filter(umbel::Node::is_token).for_each(add)
        }
        text
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.0.tree)
    }
}
