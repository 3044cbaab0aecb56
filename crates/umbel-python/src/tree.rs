//! `umbel.Tree`.

use crate::context::Context;
use crate::errors::{parse_error, raise};
use crate::known::Known;
use crate::node::{Match, Node, Nodes, written};
use crate::parser::Parser;
use crate::source::Source;
use pyo3::gc::{PyTraverseError, PyVisit};
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::sync::Arc;

/// The page of a larger tree would slow a notebook down.
const MAX_SHOWN_TOKENS: u64 = 50_000;

/// The parse tree of one text. Its nodes are made as they are asked for.
#[pyclass(frozen, module = "umbel")]
pub struct Tree {
    /// It borrows from `source`, and so is dropped first.
    pub tree: umbel::Tree<'static>,
    pub source: Arc<Source>,
    #[pyo3(get)]
    pub parser: Py<Parser>,
    pub contexts: Known,
}

impl Tree {
    pub fn new(tree: umbel::Tree<'static>, source: Arc<Source>, parser: Py<Parser>) -> Self {
        Self { tree, source, parser, contexts: Known::default() }
    }

    pub fn matches(this: &Bound<Self>, query: umbel::Query) -> PyResult<Vec<Match>> {
        let (py, root, tree) = (this.py(), Node::root(this), this.clone().unbind());
        let names: Arc<[String]> = query.capture_names().into();
        let found = this.get().parser.get().engine.run(
            py,
            this.get().source.bytes.len(),
            move |parser| {
                let matches = parser.query_tree(&query, &tree.get().tree)?;
                let keep = |capture: umbel::Capture| {
                    // SAFETY: the nodes are only read through `root`, which keeps their tree.
                    Some((capture.index(), unsafe { Node::unbound(capture.node()?) }))
                };
                Ok(matches
                    .iter()
                    .map(|it| (it.pattern(), it.captures().filter_map(keep).collect::<Vec<_>>()))
                    .collect::<Vec<_>>())
            },
        )?;
        let found = found.map_err(|it| raise(py, it, None))?.into_iter();
        Ok(found
            .map(|(pattern, nodes)| Match {
                pattern,
                nodes,
                names: names.clone(),
                root: root.beside(py, root.node),
            })
            .collect())
    }
}

#[pymethods]
impl Tree {
    /// The node of the start rule.
    #[getter]
    fn root(this: &Bound<Self>) -> Node {
        Node::root(this)
    }

    /// The same as an ANTLR context.
    #[getter]
    fn context<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, Context>> {
        Node::root(this).context(this.py())
    }

    /// The `str` or `bytes` that was parsed.
    #[getter]
    fn source(&self) -> &Py<PyAny> {
        &self.source.object
    }

    /// The errors that `recover` has repaired.
    #[getter]
    fn errors<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.tree
            .errors()
            .iter()
            .map(|it| parse_error(py, it, Some(&self.source.offsets)))
            .collect()
    }

    /// Every node, or those of these kinds, each before its children.
    #[pyo3(signature = (*kinds))]
    fn nodes(this: &Bound<Self>, kinds: Vec<String>) -> PyResult<Nodes> {
        Node::root(this).nodes(this.py(), kinds)
    }

    /// The matches of a query.
    fn query(this: &Bound<Self>, query: &str) -> PyResult<Vec<Match>> {
        Self::matches(this, this.get().parser.get().compile(this.py(), query)?)
    }

    /// Calls a listener's `enter…` and `exit…` methods, as ANTLR's walker does.
    fn walk(this: &Bound<Self>, listener: &Bound<PyAny>) -> PyResult<()> {
        Self::context(this)?.call_method1(pyo3::intern!(this.py(), "_walk"), (listener,)).map(drop)
    }

    /// Lets `visitor.visit(tree)` work.
    fn accept<'py>(
        this: &Bound<'py, Self>,
        visitor: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Self::context(this)?.call_method1("accept", (visitor,))
    }

    /// One self-contained page, with the source beside a folding tree.
    #[pyo3(signature = (title = "tree"))]
    fn html(this: &Bound<Self>, title: &str) -> PyResult<String> {
        let (tree, title) = (this.clone().unbind(), title.to_owned());
        let write = move |parser: &umbel::Parser| {
            let mut page = umbel::HTML_HEAD.as_bytes().to_vec();
            parser
                .write_html(&title, &tree.get().tree, &mut page)
                .map(|()| String::from_utf8_lossy(&page).into_owned())
        };
        Ok(this.get().parser.get().engine.run(
            this.py(),
            this.get().source.bytes.len(),
            write,
        )??)
    }

    fn _repr_html_(this: &Bound<Self>) -> PyResult<Option<String>> {
        if this.get().tree.token_count() > MAX_SHOWN_TOKENS {
            return Ok(None);
        }
        let page =
            this.py().import("html")?.call_method1("escape", (Self::html(this, "tree")?,))?;
        Ok(Some(format!(
            r#"<iframe sandbox="allow-scripts" style="width:100%;height:420px;border:0" srcdoc="{page}"></iframe>"#
        )))
    }

    fn __str__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        written(py, |out| self.tree.root().write_lisp(out, umbel::Escape::Whitespace))
    }

    fn __repr__(&self) -> String {
        let errors = match self.tree.errors().len() {
            0 => String::new(),
            1 => ", 1 error".into(),
            count => format!(", {count} errors"),
        };
        format!(
            "<umbel.Tree {}: {} tokens{errors}>",
            self.tree.root().kind(),
            self.tree.token_count()
        )
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(self.contexts.shared.get())
    }
}
