//! One self-contained page that shows trees beside their sources.

use crate::{Node, Parser, Tree};
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::ops::Range;

/// The start of a page, with its style and its script. Each tree then adds its data with [`Parser::write_html`].
pub const HTML_HEAD: &str = concat!(
    include_str!("html/page.html"),
    "<style>\n",
    include_str!("html/page.css"),
    "</style>\n<script>\n",
    include_str!("html/page.js"),
    "</script>\n",
);

/// Every parse of a larger file is not worth finding.
const MAX_FOREST_TOKENS: u64 = 200_000;

// The flags of a node, as the script reads them.
const TOKEN: u32 = 1;
const ERROR: u32 = 2;
const MISSING: u32 = 4;

impl Parser {
    /// Adds a tree to a page that [`HTML_HEAD`] has begun, with its errors and ambiguities marked.
    pub fn write_html(&self, title: &str, tree: &Tree, out: &mut impl Write) -> io::Result<()> {
        let (source, offsets) = for_javascript(tree.source());
        let offset = |at: usize| offsets.get(at).map_or(at as u32, |&it| it);
        let (mut kinds, mut ids, mut nodes, mut walk) =
            (Vec::new(), FxHashMap::default(), Vec::new(), tree.walk());
        let flags = |node: Node| {
            [(node.is_token(), TOKEN), (node.is_error(), ERROR), (node.is_missing(), MISSING)]
        };
        while let Some(node) = walk.next() {
            let kind = *ids.entry(node.kind_id()).or_insert_with(|| {
                kinds.push(node.kind());
                kinds.len() as u32 - 1
            });
            let (span, flags) =
                (node.span(), flags(node).iter().map(|&(has, flag)| u32::from(has) * flag).sum());
            nodes.extend([kind, walk.depth() as u32, offset(span.start), offset(span.end), flags]);
        }
        let ambiguities = self.ambiguities(tree);
        let errors = tree
            .errors()
            .iter()
            .map(|it| ("error", it.span.clone(), it.diagnostic.message().to_owned()));
        let marks = errors.chain(
            ambiguities
                .iter()
                .flatten()
                .map(|(span, message)| ("ambiguity", span.clone(), message.clone())),
        );
        let marks: Vec<_> = marks
            .map(|(kind, span, message)| (kind, offset(span.start), offset(span.end), message))
            .collect();
        let note = if ambiguities.is_some() { "" } else { "ambiguities not looked for" };
        let data = serde_json::to_string(&(title, source, kinds, nodes, marks, note))?;
        // No text can then end the element.
        writeln!(out, "<script type=\"application/json\">{}</script>", data.replace('<', "\\u003c"))
    }

    /// `None` if the input has errors, or too many parses.
    fn ambiguities(&self, tree: &Tree) -> Option<Vec<(Range<usize>, String)>> {
        let is_possible = tree.errors().is_empty() && tree.token_count() <= MAX_FOREST_TOKENS;
        let forest = is_possible.then(|| self.for_decoded_text().forest(tree.source()).ok())??;
        let mut pending = vec![(forest.root(), forest.root())];
        let mut found = std::collections::BTreeMap::new();
        // Only the preferred parse is followed, since only that is shown.
        while let Some((node, rule)) = pending.pop() {
            let (rule, mut derivations) =
                (if node.kind().is_some() { node } else { rule }, node.derivations());
            let Some(preferred) = derivations.next() else { continue };
            if derivations.next().is_some() {
                found.insert((rule.span().start, rule.span().end), rule.kind().unwrap_or_default());
            }
            pending.extend(
                [preferred.first, preferred.rest].into_iter().flatten().map(|child| (child, rule)),
            );
        }
        Some(
            found
                .into_iter()
                .map(|((start, end), kind)| {
                    (start..end, format!("`{kind}` matches this in several ways"))
                })
                .collect(),
        )
    }
}

/// The text, and for each byte offset its offset in UTF-16; or no offsets where they are the same.
fn for_javascript(bytes: &[u8]) -> (String, Vec<u32>) {
    let (mut offsets, mut n_units) = (Vec::new(), 0);
    for chunk in bytes.utf8_chunks().filter(|_| !bytes.is_ascii()) {
        let invalid = (!chunk.invalid().is_empty()).then_some((chunk.invalid().len(), 1));
        for (n_bytes, own) in
            chunk.valid().chars().map(|c| (c.len_utf8(), c.len_utf16())).chain(invalid)
        {
            offsets.extend(std::iter::repeat_n(n_units, n_bytes));
            n_units += own as u32;
        }
    }
    offsets.extend((!offsets.is_empty()).then_some(n_units));
    (String::from_utf8_lossy(bytes).into_owned(), offsets)
}
