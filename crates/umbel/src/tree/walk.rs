//! Finds the children of a node, and from those every node in order.
//!
//! Unit chains are not stored, and hidden nodes are not shown. So a visible node is a stored entry
//! together with a symbol: the entry's own, or one on the chain above it.

use super::{Node, Tree};
use crate::columns::Entries;
use umbel_engine::tables::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    pub entry: u32,
    pub symbol: Symbol,
}

/// A stored entry, with the visible symbols of its chain from the top down. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Chain<'t> {
    pub entry: u32,
    /// The entry's own symbol.
    pub stored: Symbol,
    pub symbols: &'t [Symbol],
}

impl<'t> Chain<'t> {
    /// The chain from `node` down.
    pub fn from(entries: &Entries<'t>, node: Handle) -> Self {
        let stored = entries.info(node.entry).symbol;
        Self { entry: node.entry, stored, symbols: entries.tables.chain(node.symbol, stored) }
    }

    pub fn handle(&self, index: usize) -> Handle {
        Handle {
            entry: self.entry,
            symbol: if self.symbols[index] == 0 { self.stored } else { self.symbols[index] },
        }
    }
}

/// The symbols that a stored node still expects, and the entry where its subtree starts.
pub(super) type Unfinished<'t> = (&'t [Symbol], u32);

/// Calls `visit` on each child of the stored node `parent`, last first. `unfinished` is scratch.
#[inline(always)]
pub(super) fn for_each_child<'t>(
    entries: &Entries<'t>,
    parent: u32,
    unfinished: &mut Vec<Unfinished<'t>>,
    mut visit: impl FnMut(Chain<'t>),
) {
    let tables = entries.tables;
    let open = |node: u32| {
        (entries.right_side(entries.codes[node as usize]), node + 1 - entries.values[node as usize])
    };
    let ((mut expected, mut start), mut end) = (open(parent), parent);
    loop {
        let Some((&symbol, before)) = expected.split_last() else {
            let Some(outer) = unfinished.pop() else { return };
            (expected, start) = outer;
            continue;
        };
        let item_code = tables.symbols[usize::from(symbol)].item_code;
        if item_code != 0 {
            // A flat list has one more item as long as the symbols before it leave any entries over.
            let item = entries.right_side(item_code);
            let rest = (0..item.len() + before.len()).fold(end, |end, _| entries.first_of(end - 1));
            unfinished.push((if rest == start { before } else { expected }, start));
            expected = item;
            continue;
        }
        let (entry, stored, first) =
            (end - 1, entries.info(end - 1).symbol, entries.first_of(end - 1));
        let symbols = tables.chain(symbol, stored);
        if symbols.is_empty() {
            unfinished.extend((!before.is_empty()).then_some((before, start)));
            ((expected, start), end) = (open(entry), entry);
        } else {
            visit(Chain { entry, stored, symbols });
            (expected, end) = (before, first);
        }
    }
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
}

impl<'t> Walk<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, root: Handle) -> Self {
        let (entries, mut pending) = (tree.stretch.entries(), Vec::with_capacity(32));
        pending.push((Chain::from(&entries, root), 0));
        let chain = Chain { entry: 0, stored: 0, symbols: &[] };
        Self { tree, entries, chain, pending, unfinished: Vec::new(), depth: 0, first_child: 1 }
    }

    /// How far the latest node is below the one that the walk began at.
    pub fn depth(&self) -> usize {
        self.depth as usize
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
