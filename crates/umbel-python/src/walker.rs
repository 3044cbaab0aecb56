//! Walks a tree, and calls Python only for the nodes that have a handler.

use crate::context::{Context, ERROR_CLASS};
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::cell::OnceCell;

const NODES_BETWEEN_SIGNALS: usize = 1 << 20;

/// Indices into the names of a plan.
type Names = Vec<usize>;

/// The methods to call for each class of one grammar.
#[pyclass(frozen, module = "umbel._umbel")]
pub struct Plan {
    names: Vec<Py<PyString>>,
    /// Those on entering a node, and those on leaving it.
    of_classes: Vec<(Names, Names)>,
    /// For each kind, whether any of its classes has one, and whether a node beneath it can.
    of_kinds: Vec<(bool, bool)>,
}

impl Plan {
    /// Calls `visit` on each node, with its depth and its handlers if it has any. That returns whether to go beneath it.
    fn drive<'p>(
        &'p self,
        root: &Bound<Context>,
        mut visit: impl FnMut(umbel::Node<'static>, usize, Option<&'p (Names, Names)>) -> PyResult<bool>,
    ) -> PyResult<()> {
        let (py, root) = (root.py(), &root.get().0);
        let (classes, has_errors) =
            (root.tree.get().parser.get().classes(py)?, !root.tree.get().tree.errors().is_empty());
        let handlers = |class: usize| {
            self.of_classes.get(class).filter(|it| !it.0.is_empty() || !it.1.is_empty())
        };
        let (mut walk, mut n_nodes) = (root.node.walk(), 0);
        root.tree.get().contexts.walking(py, || {
            while let Some(node) = walk.next() {
                let (is_wanted, leads_on) =
                    self.of_kinds.get(usize::from(node.kind_id())).copied().unwrap_or_default();
                let found = match has_errors {
                    true if node.is_error() => None,
                    true if node.is_missing() || node.parent().is_some_and(|it| it.is_error()) => {
                        handlers(ERROR_CLASS)
                    }
                    _ if is_wanted => handlers(classes.index_of(node)),
                    _ => None,
                };
                if !visit(node, walk.depth(), found)? || !leads_on {
                    walk.skip_children();
                }
                n_nodes += 1;
                if n_nodes % NODES_BETWEEN_SIGNALS == 0 {
                    py.check_signals()?;
                }
            }
            Ok(())
        })
    }
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        names: Vec<Py<PyString>>,
        of_classes: Vec<(Names, Names)>,
        of_kinds: Vec<(bool, bool)>,
    ) -> Self {
        Self { names, of_classes, of_kinds }
    }

    fn walk(&self, root: &Bound<Context>, listener: &Bound<PyAny>) -> PyResult<()> {
        // Each is bound when it is first needed.
        let methods = vec![OnceCell::new(); self.names.len()];
        let call = |names: &Names, context: &Bound<Context>| {
            names.iter().try_for_each(|&index| {
                if methods[index].get().is_none() {
                    _ = methods[index].set(listener.getattr(&self.names[index])?);
                }
                methods[index].get().iter().try_for_each(|it| it.call1((context,)).map(drop))
            })
        };
        let mut open: Vec<(usize, &Names, Bound<Context>)> = Vec::new();
        self.drive(root, |node, depth, handlers| {
            while let Some((_, names, context)) = open.pop_if(|it| it.0 >= depth) {
                call(names, &context)?;
            }
            if let Some((enter, exit)) = handlers {
                let context = Context::of(root.py(), &root.get().0, node)?;
                call(enter, &context)?;
                open.extend((!exit.is_empty()).then_some((depth, exit, context)));
            }
            Ok(true)
        })?;
        open.iter().rev().try_for_each(|(_, names, context)| call(names, context))
    }

    /// What ANTLR's own `visitChildren` gives: the result of the last child, which is `None` for a token.
    fn visit_children<'py>(
        &self,
        root: &Bound<'py, Context>,
        visitor: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut result = None;
        self.drive(root, |node, depth, handlers| {
            let name =
                handlers.and_then(|it| Some(&self.names[*it.0.first()?])).filter(|_| depth > 0);
            result = name
                .map(|name| {
                    visitor.call_method1(name, (Context::of(root.py(), &root.get().0, node)?,))
                })
                .transpose()?;
            Ok(name.is_none())
        })?;
        Ok(result)
    }
}
