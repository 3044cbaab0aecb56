//! Draws a forest in Graphviz's language.

use super::{Forest, ForestNode};
use crate::diagnostic::shown;
use std::collections::HashSet;
use std::io::{self, Write};

/// The most characters of a token that a label shows.
const MAX_LABEL_CHARS: usize = 40;

/// Graphviz gives backslashes and ampersands in a label a meaning of their own.
fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// The node and the children that follow from it without a choice.
fn plain_children<'f>(
    first: Option<ForestNode<'f>>,
    rest: Option<ForestNode<'f>>,
) -> Vec<ForestNode<'f>> {
    let (mut children, mut pending) = (Vec::new(), Vec::from_iter(rest.into_iter().chain(first)));
    while let Some(node) = pending.pop() {
        let mut derivations = node.derivations();
        match (node.kind(), derivations.next(), derivations.next()) {
            (None, Some(only), None) => pending.extend(only.rest.into_iter().chain(only.first)),
            _ => children.push(node),
        }
    }
    children
}

impl Forest<'_> {
    /// Writes the forest as a Graphviz graph. Tokens are boxes. Where a stretch has several
    /// derivations, each hangs from a dot, the preferred one first.
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "digraph forest {{\n  ordering=out;")?;
        let (mut pending, mut seen) = (vec![self.root()], HashSet::from([self.root().id()]));
        while let Some(node) = pending.pop() {
            let (id, span, kind) = (node.id(), node.span(), quoted(node.kind().unwrap_or("…")));
            if node.is_token() {
                let text: String =
                    shown(&self.source.text[span]).chars().take(MAX_LABEL_CHARS).collect();
                writeln!(out, "  n{id} [shape=box, label=\"{kind}\\n{}\"];", quoted(&text))?;
                continue;
            }
            writeln!(out, "  n{id} [label=\"{kind}\\n{}..{}\"];", span.start, span.end)?;
            let is_ambiguous = node.derivations().nth(1).is_some();
            for (rank, derivation) in node.derivations().enumerate() {
                let parent = if is_ambiguous { format!("n{id}_{rank}") } else { format!("n{id}") };
                if is_ambiguous {
                    writeln!(
                        out,
                        "  {parent} [shape=point];\n  n{id} -> {parent} [style=dashed, arrowhead=none];"
                    )?;
                }
                for child in plain_children(derivation.first, derivation.rest) {
                    writeln!(out, "  {parent} -> n{};", child.id())?;
                    pending.extend(seen.insert(child.id()).then_some(child));
                }
            }
        }
        writeln!(out, "}}")
    }
}
