//! Visits every node in order.

use super::{Node, Tree};
use crate::Position;
use crate::position::Locator;
use std::ops::Range;
use umbel_engine::tree::{Chain, Entries, Handle, Unfinished};

/// Calls `visit` on each child of the stored node `parent`, last first. `unfinished` is scratch.
#[inline(always)]
pub(super) fn for_each_child<'t>(
    entries: &Entries<'t>,
    parent: u32,
    unfinished: &mut Vec<Unfinished<'t>>,
    mut visit: impl FnMut(Chain<'t>),
) {
    let Ok(()) = umbel_engine::tree::for_each_child(entries, parent, true, unfinished, |child| {
        visit(child);
        Ok(())
    });
}

/// The number of visible nodes from `root` down.
pub(super) fn count_nodes(entries: &Entries, root: Handle) -> u64 {
    let (mut pending, mut unfinished) = (vec![Chain::from(entries, root)], Vec::new());
    let mut n_nodes = pending[0].symbols.len();
    while let Some(Chain { entry, .. }) = pending.pop().filter(|it| !entries.is_token(it.entry)) {
        for_each_child(entries, entry, &mut unfinished, |child| {
            n_nodes += child.symbols.len();
            pending.extend((!entries.is_token(child.entry)).then_some(child));
        });
    }
    n_nodes as u64
}

/// The nodes of a subtree, each before its children. It uses no recursion, so any depth is safe.
///
/// ```
/// let tree = umbel::Parser::new(&umbel::Grammar::bundled("json")?).parse("[1, [2]]")?;
/// let numbers: Vec<_> = tree.walk().filter(|node| node.kind() == "Number").map(|node| node.text()).collect();
/// assert_eq!(numbers, ["1", "2"]);
/// # Ok::<(), umbel::Error>(())
/// ```
pub struct Walk<'t> {
    tree: &'t Tree<'t>,
    entries: Entries<'t>,
    /// What is left of the latest node's chain.
    chain: Chain<'t>,
    /// The chains still to come whose parents have come, next last, each with its depth.
    pending: Vec<(Chain<'t>, u32)>,
    unfinished: Vec<Unfinished<'t>>,
    depth: u32,
    /// Where the children of the latest chain start in `pending`.
    first_child: usize,
    /// At the latest place that was asked for.
    locator: Locator,
}

impl<'t> Walk<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, root: Handle) -> Self {
        let (entries, mut pending) = (tree.stretch.entries(), Vec::with_capacity(32));
        pending.push((Chain::from(&entries, root), 0));
        let chain = Chain { entry: root.entry, stored: 0, symbols: &[] };
        let (unfinished, locator) = (Vec::new(), Locator::new(tree.source()));
        Self { tree, entries, chain, pending, unfinished, depth: 0, first_child: 1, locator }
    }

    /// How far the latest node is below the one that the walk began at.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// The latest node's [span](Node::span) and [position](Node::position). This is the faster way to get those of
    /// most nodes.
    #[inline]
    pub fn place(&mut self) -> (Range<usize>, Position) {
        let span = self.tree.span_of(self.chain.entry);
        if !self.locator.is_just_before(span.start) {
            self.locator = self.tree.lines().locator_before(span.start);
        }
        let position = self.locator.advance(self.tree.source(), span.start);
        (span, position)
    }

    /// Leaves out the descendants of the latest node.
    pub fn skip_children(&mut self) {
        self.chain.symbols = &[];
        self.pending.truncate(self.first_child);
    }

    pub(super) fn has_children(&self) -> bool {
        !self.chain.symbols.is_empty() || self.pending.len() > self.first_child
    }

    pub(super) fn has_next_sibling(&self) -> bool {
        self.pending[..self.first_child].last().is_some_and(|&(_, depth)| depth == self.depth)
    }

    /// The number of the latest node's ancestors, and itself, that end with it.
    pub(super) fn n_closing(&self) -> usize {
        if self.has_children() {
            0
        } else {
            self.depth() + 1 - self.pending.last().map_or(0, |&(_, depth)| depth as usize)
        }
    }
}

impl<'t> Iterator for Walk<'t> {
    type Item = Node<'t>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'t>> {
        if self.chain.symbols.is_empty() {
            (self.chain, self.depth) = self.pending.pop()?;
            self.first_child = self.pending.len();
        } else {
            self.depth += 1;
        }
        let (entry, mut symbol) = (self.chain.entry, *self.chain.symbols.split_off_first()?);
        if self.chain.symbols.is_empty() {
            if symbol == 0 {
                symbol = self.chain.stored;
            } else {
                push_children(
                    &self.entries,
                    entry,
                    self.depth + 1,
                    &mut self.pending,
                    &mut self.unfinished,
                );
            }
        }
        Some(Node { tree: self.tree, handle: Handle { entry, symbol } })
    }
}

#[inline(never)]
fn push_children<'t>(
    entries: &Entries<'t>,
    parent: u32,
    depth: u32,
    pending: &mut Vec<(Chain<'t>, u32)>,
    unfinished: &mut Vec<Unfinished<'t>>,
) {
    for_each_child(entries, parent, unfinished, |child| pending.push((child, depth)));
}
