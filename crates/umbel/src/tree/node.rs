//! One node of a tree.

use super::walk::for_each_child;
use super::{Escape, Tree, Walk};
use crate::Position;
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use umbel_engine::tables::{EOF, Symbol};
use umbel_engine::tree::{Chain, Handle, Slot, list_children};

/// A rule or a token in a [`Tree`]. It is a small handle, and is cheap to copy.
///
/// Two nodes are equal if they are the same node of the same tree. `Display` gives the subtree as
/// ANTLR's `toStringTree` does.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree<'t>,
    pub(super) handle: Handle,
}

impl<'t> Node<'t> {
    pub(super) fn root(tree: &'t Tree<'t>) -> Self {
        let entries = tree.stretch.entries();
        let entry = entries.codes.len() as u32 - 1;
        if u32::from(entries.codes[entry as usize]) >= entries.tables.shape.first_plain_code {
            return tree.node_at(entry);
        }
        let mut chain = Chain::from(
            &entries,
            Handle { entry, symbol: entries.tables.shape.root_symbol as Symbol },
        );
        if chain.symbols.is_empty() {
            // The hidden root is stored, and its one child is the start rule.
            for_each_child(&entries, entry, &mut Vec::new(), |child| chain = child);
        }
        Self { tree, handle: chain.handle(0) }
    }

    /// The name of the rule or the token. A token with no name has its quoted literal.
    #[inline]
    pub fn kind(&self) -> &'t str {
        self.tree.stretch.grammar().name(self.handle.symbol)
    }

    /// A small number that stands for [`kind`](Self::kind) within one grammar.
    #[inline]
    pub fn kind_id(&self) -> u16 {
        self.tree.stretch.entries().tables.symbols[usize::from(self.handle.symbol)].name
    }

    /// Whether this is a token, as opposed to a rule.
    #[inline]
    pub fn is_token(&self) -> bool {
        self.tree.stretch.entries().tables.is_terminal(self.handle.symbol)
    }

    /// Whether this is an `ERROR` node, which holds tokens that recovery has skipped.
    #[inline]
    pub fn is_error(&self) -> bool {
        self.handle.symbol == self.tree.entries().tables.error_symbol()
    }

    /// Whether this is a token that recovery has put in. It has no text.
    #[inline]
    pub fn is_missing(&self) -> bool {
        let entries = self.tree.entries();
        self.is_token()
            && entries.codes[self.handle.entry as usize]
                == entries.tables.missing_code(self.handle.symbol)
    }

    pub(crate) fn symbol(&self) -> Symbol {
        self.handle.symbol
    }

    /// The index of its entry, which it shares with the nodes that have it as their only child.
    pub(crate) fn entry(&self) -> u32 {
        self.handle.entry
    }

    pub(crate) fn tree(&self) -> &'t Tree<'t> {
        self.tree
    }

    pub(super) fn is_eof(&self) -> bool {
        self.handle.symbol == EOF
    }

    /// The children, in order.
    pub fn children(&self) -> Children<'t> {
        let mut slots = Vec::new();
        let Ok(()) = list_children(&self.tree.entries(), self.handle, &mut Vec::new(), &mut slots);
        Children { tree: self.tree, reversed: slots.into_iter() }
    }

    /// The parent, unless this is the root. The first call on a tree indexes it.
    pub fn parent(&self) -> Option<Self> {
        self.tree.parent(self.handle).map(|handle| Self { handle, ..*self })
    }

    /// This node and all beneath it, each before its children.
    pub fn walk(&self) -> Walk<'t> {
        Walk::new(self.tree, self.handle)
    }

    /// The byte offsets from the start of the first token to the end of the last. A rule with no
    /// tokens is an empty range at the next token, or at the end of the input.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.tree.span_of(self.handle.entry)
    }

    /// Its first token. For a rule that has none, that is the next one.
    pub fn first_token(&self) -> Option<Self> {
        let entries = self.tree.entries();
        let first = self.tree.token_from(entries.first_of(self.handle.entry))?;
        Some(self.tree.node_at(first + u32::from(!entries.is_whole_token(first))))
    }

    /// Its last token. For a rule that has none, that is the one before.
    pub fn last_token(&self) -> Option<Self> {
        self.tree.token_up_to(self.handle.entry).map(|it| self.tree.node_at(it))
    }

    /// The bytes of [`span`](Self::span), with any skipped text between the tokens.
    #[inline]
    pub fn bytes(&self) -> &'t [u8] {
        &self.tree.source()[self.span()]
    }

    /// The same as text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self) -> Cow<'t, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// The line and column where the node starts. The first call on a tree indexes its lines.
    pub fn position(&self) -> Position {
        self.tree.lines().position(self.tree.source(), self.span().start)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.handle == other.handle
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.handle.hash(state);
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:?}", self.kind(), self.span())
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        self.write_lisp(&mut bytes, Escape::Whitespace).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&bytes).map_err(|_| fmt::Error)?)
    }
}

/// The children of a [`Node`].
#[derive(Clone)]
pub struct Children<'t> {
    tree: &'t Tree<'t>,
    reversed: std::vec::IntoIter<Slot>,
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        self.reversed.next_back().map(|slot| Node { tree: self.tree, handle: slot.node() })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.reversed.size_hint()
    }
}

impl DoubleEndedIterator for Children<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.reversed.next().map(|slot| Node { tree: self.tree, handle: slot.node() })
    }
}

impl ExactSizeIterator for Children<'_> {}
