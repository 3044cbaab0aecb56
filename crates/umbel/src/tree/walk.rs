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

/// Calls `visit` on each child of `parent`, last first. `unfinished` is scratch.
#[inline(always)]
pub(super) fn for_each_child<'a>(
    entries: &Entries<'a>,
    parent: Handle,
    unfinished: &mut Vec<&'a [Symbol]>,
    mut visit: impl FnMut(Handle),
) {
    let tables = entries.tables;
    let stored = entries.info(parent.entry).symbol;
    let (mut expected, mut end) = if parent.symbol != stored {
        (std::slice::from_ref(&tables.unit_step(parent.symbol, stored).child), parent.entry + 1)
    } else if tables.is_terminal(stored) {
        return;
    } else {
        (entries.right_side(parent.entry), parent.entry)
    };
    loop {
        let Some(&symbol) = expected.split_off_last() else {
            let Some(outer) = unfinished.pop() else { return };
            expected = outer;
            continue;
        };
        let entry = end - 1;
        let stored = entries.info(entry).symbol;
        let mut symbol =
            std::hint::select_unpredictable(tables.is_terminal(symbol), stored, symbol);
        while tables.is_hidden(symbol) && symbol != stored {
            symbol = tables.unit_step(symbol, stored).child;
        }
        if tables.is_hidden(symbol) {
            unfinished.extend((!expected.is_empty()).then_some(expected));
            (expected, end) = (entries.right_side(entry), entry);
        } else {
            visit(Handle { entry, symbol });
            end = entries.first_of(entry);
        }
    }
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
    /// The nodes still to come whose parents have come, next last, each with its depth.
    pending: Vec<(Handle, u32)>,
    unfinished: Vec<&'t [Symbol]>,
    depth: u32,
    /// Where the children of the latest node start in `pending`.
    first_child: usize,
}

impl<'t> Walk<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, root: Handle) -> Self {
        let mut pending = Vec::with_capacity(64);
        pending.push((root, 0));
        Self {
            tree,
            entries: tree.stretch.entries(),
            pending,
            unfinished: Vec::new(),
            depth: 0,
            first_child: 1,
        }
    }

    /// How far the latest node is below the one that the walk began at.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// Leaves out the descendants of the latest node.
    pub fn skip_children(&mut self) {
        self.pending.truncate(self.first_child);
    }

    pub(super) fn has_children(&self) -> bool {
        self.pending.len() > self.first_child
    }

    pub(super) fn has_next_sibling(&self) -> bool {
        self.pending[..self.first_child].last().is_some_and(|&(_, depth)| depth == self.depth)
    }

    /// The number of the latest node's ancestors, and itself, that end with it.
    pub(super) fn n_closing(&self) -> usize {
        self.depth() + 1 - self.pending.last().map_or(0, |&(_, depth)| depth as usize)
    }
}

impl<'t> Iterator for Walk<'t> {
    type Item = Node<'t>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'t>> {
        let (handle, depth) = self.pending.pop()?;
        (self.depth, self.first_child) = (depth, self.pending.len());
        for_each_child(&self.entries, handle, &mut self.unfinished, |child| {
            self.pending.push((child, depth + 1))
        });
        Some(Node { tree: self.tree, handle })
    }
}
