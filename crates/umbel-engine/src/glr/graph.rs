//! The graph-structured stack, which grows from the top of the parser's own stack.

use crate::arena::{Allocator, ArenaVec};
use crate::parse::Frame;
use crate::tables::Symbol;
use crate::{Ending, Tables};

/// In place of an index.
pub(super) const NONE: u32 = u32::MAX;
/// In place of a production's code, for a group that was stepped over as one class.
pub(super) const GROUP: u32 = u32::MAX - 3;
/// In place of a production's code, for a symbol whose actions are on the tape.
pub(super) const TAPE: u32 = u32::MAX - 2;
/// In place of a production's code, for a token shifted since the conflict.
pub(super) const TOKEN: u32 = u32::MAX - 1;
/// In place of a production's code, for a symbol that was on the stack before the conflict.
pub(super) const FRAME: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub state: u32,
    /// The number of tokens shifted between the conflict and this node.
    pub level: u32,
    pub first_edge: u32,
    /// For a frame of the parser's stack, its depth; otherwise `NONE`.
    pub depth: u32,
    /// The latest item that has reached this node, if `items_level` is the current level.
    last_item: u32,
    items_level: u32,
    /// One or zero; a `bool` would leave padding, which a sanitizer sees as read before written.
    pub has_one_path: u16,
    /// The item of a list that a reduction on the way here has passed up, or zero.
    pub passed_up: Symbol,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub below: u32,
    /// The item that is the symbol between the two nodes.
    pub tree: u32,
    pub next: u32,
}

/// The children of a production from some position to its end, as a linked list.
#[derive(Clone, Copy)]
pub(super) struct Derivation {
    /// The production's code, `GROUP`, `TAPE`, `TOKEN` or `FRAME`.
    pub code: u32,
    /// The first child's item, or `NONE` at the end of the list. For a leaf, its symbol.
    pub child: u32,
    /// The item with the other children. At the end of the list, and for a token or a group, the
    /// parser's cue.
    pub rest: u32,
}

/// A leaf, or a reduction that has walked down to `node`. With no symbols left it is a tree.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// The preferred way to get here.
    pub derivation: Derivation,
    pub node: u32,
    pub key: u16,
    pub n_left: u16,
    pub next_at_node: u32,
    /// The latest other way to get here, as an index into the chooser's list.
    pub last_rival: u32,
    /// One more than the level where it ends; zero for a frame beneath the top of the stack.
    pub end: u32,
    /// In a Bison grammar, the code of a rival that nothing ranks against it; otherwise zero.
    pub tied_code: u16,
    /// As for a node. Items merge only if this is the same.
    pub passed_up: Symbol,
    /// The last two trees of the same start that this one was compared with, and one if it won.
    pub verdicts: [(u32, u32); 2],
    /// For the chooser's searches.
    pub mark: u32,
    /// Its place on its left spine, once `jump` is not `NONE`.
    pub height: u32,
    pub jump: u32,
}

impl Item {
    pub fn leaf(derivation: Derivation, end: u32) -> Self {
        Self {
            derivation,
            node: NONE,
            key: 0,
            n_left: 0,
            next_at_node: NONE,
            last_rival: NONE,
            end,
            tied_code: 0,
            passed_up: 0,
            verdicts: [(NONE, 0); 2],
            mark: 0,
            height: 0,
            jump: NONE,
        }
    }

    pub fn is_leaf(&self) -> bool {
        self.derivation.code >= GROUP
    }

    /// The symbol of a leaf or a tree.
    pub fn symbol(&self) -> Symbol {
        if self.is_leaf() { self.derivation.child as Symbol } else { self.key }
    }
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: ArenaVec<'a, Node>,
    pub edges: ArenaVec<'a, Edge>,
    pub items: ArenaVec<'a, Item>,
    pub level: u32,
    /// The depth of the lowest frame that has a node.
    pub lowest: usize,
}

impl<'a> Graph<'a> {
    /// Starts over, with a node for the top of `stack`.
    pub fn begin(
        &mut self,
        tables: &Tables,
        stack: &[Frame],
        allocator: &mut Allocator<'a>,
    ) -> Result<u32, Ending> {
        self.nodes.clear();
        self.edges.clear();
        self.items.clear();
        self.level = 0;
        let top = self.add_frame(stack, stack.len() - 1, allocator)?;
        if stack.len() > 1 {
            self.first_edge(top, tables, stack, allocator)?;
        }
        Ok(top)
    }

    fn add_frame(
        &mut self,
        stack: &[Frame],
        depth: usize,
        allocator: &mut Allocator<'a>,
    ) -> Result<u32, Ending> {
        let index = self.add_head(stack[depth].state, 0, allocator)?;
        self.lowest = depth;
        let node = &mut self.nodes[index as usize];
        (node.level, node.depth, node.has_one_path) = (0, depth as u32, 1);
        Ok(index)
    }

    pub fn add_head(
        &mut self,
        state: u32,
        passed_up: Symbol,
        allocator: &mut Allocator<'a>,
    ) -> Result<u32, Ending> {
        let node = Node {
            state,
            level: self.level,
            first_edge: NONE,
            depth: NONE,
            last_item: NONE,
            items_level: self.level,
            has_one_path: 0,
            passed_up,
        };
        self.nodes.add(node, allocator)
    }

    pub fn add_edge(
        &mut self,
        node: u32,
        below: u32,
        tree: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<u32, Ending> {
        let first_edge = &mut self.nodes[node as usize].first_edge;
        *first_edge = self.edges.add(Edge { below, tree, next: *first_edge }, allocator)?;
        Ok(*first_edge)
    }

    /// The first edge of a node. Frames become nodes only as reductions reach them.
    pub fn first_edge(
        &mut self,
        index: u32,
        tables: &Tables,
        stack: &[Frame],
        allocator: &mut Allocator<'a>,
    ) -> Result<u32, Ending> {
        let Node { state, depth, first_edge, .. } = self.nodes[index as usize];
        if first_edge != NONE {
            return Ok(first_edge);
        }
        let below =
            self.add_frame(stack, depth.checked_sub(1).ok_or(Ending::Floor)? as usize, allocator)?;
        let derivation =
            Derivation { code: FRAME, child: tables.symbol_of_state(state).into(), rest: NONE };
        let end = u32::from(depth as usize == stack.len() - 1);
        let tree =
            self.items.add(Item { node: index, ..Item::leaf(derivation, end) }, allocator)?;
        self.add_edge(index, below, tree, allocator)
    }

    /// The only edge of a node with one path, unless the node is on the parser's stack already.
    pub fn new_edge_from(&self, node: u32) -> Option<Edge> {
        let edge = *self.edges.get(self.nodes[node as usize].first_edge as usize)?;
        (self.items[edge.tree as usize].derivation.code != FRAME).then_some(edge)
    }

    /// The items of the current level at `node`, with their indices, latest first.
    pub fn items_at(&self, node: u32) -> impl Iterator<Item = (u32, &Item)> {
        let node = &self.nodes[node as usize];
        let last = if node.items_level == self.level { node.last_item } else { NONE };
        let get = |index: u32| Some((index, self.items.get(index as usize)?));
        core::iter::successors(get(last), move |(_, item)| get(item.next_at_node))
    }

    pub fn add_item(
        &mut self,
        node: u32,
        (key, n_left, passed_up): (u16, u16, Symbol),
        derivation: Derivation,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let next_at_node = self.items_at(node).next().map_or(NONE, |(index, _)| index);
        let index = self.items.add(
            Item {
                node,
                key,
                n_left,
                passed_up,
                next_at_node,
                ..Item::leaf(derivation, self.level + 1)
            },
            allocator,
        )?;
        let node = &mut self.nodes[node as usize];
        (node.last_item, node.items_level) = (index, self.level);
        Ok(())
    }

    /// Whether a node has one path down, given that this is known for the nodes below it.
    pub fn has_one_path(&self, node: u32) -> bool {
        let edge = self.edges.get(self.nodes[node as usize].first_edge as usize);
        edge.is_none_or(|edge| {
            edge.next == NONE && self.nodes[edge.below as usize].has_one_path == 1
        })
    }

    /// Ends the current token. A head is taken to have several paths until this has
    /// come to it, so one pass is safe.
    pub fn close_level(&mut self, heads: &[u32]) {
        for &head in heads {
            self.nodes[head as usize].has_one_path = self.has_one_path(head).into();
        }
        self.level += 1;
    }
}
