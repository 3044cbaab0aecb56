//! Parse trees: the stored columns, read as the tree that ANTLR or Bison would build.

mod extras;
mod index;
mod labels;
mod node;
mod print;
mod walk;

pub use extras::Extra;
pub use node::{Children, Node};
pub use print::Escape;
pub use walk::Walk;

use crate::columns::Stretch;
use crate::input::Text;
use crate::{Diagnostic, Error, Grammar, Position, SyntaxError};
use index::Indexes;
use std::any::Any;
use std::fmt;
use std::sync::OnceLock;
use umbel_engine::tree::{Entries, Handle};
use umbel_engine::{Entry, Tally, Tie};

/// The parse tree of one input.
///
/// The trees of one batch share their memory, which is freed when the last of them is dropped.
/// `Display` gives the tree as ANTLR's `toStringTree` does.
pub struct Tree<'a> {
    text: Text<'a>,
    stretch: Stretch,
    tally: Tally,
    indexes: OnceLock<Box<Indexes>>,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(text: Text<'a>, stretch: Stretch, tally: Tally) -> Self {
        Self { text, stretch, tally, indexes: OnceLock::new() }
    }

    /// A tree with columns of its own. Without a tally, its nodes are counted.
    pub(crate) fn from_entries(
        grammar: &Grammar,
        text: Text<'a>,
        entries: &[Entry],
        tally: Option<Tally>,
    ) -> Self {
        let mut tree = Self::new(text, Stretch::of_entries(grammar, entries), Tally::default());
        tree.tally = tally.unwrap_or_else(|| Tally {
            nodes: tree.walk().count() as u64,
            tokens: tree.walk().filter(|node| node.is_token() && !node.is_eof()).count() as u32,
            ..Tally::default()
        });
        tree
    }

    /// The first ambiguity in this tree that its Bison grammar settles by neither precedence,
    /// `%dprec` nor `%merge`, as a warning. The tree takes the earlier rule there.
    pub fn ambiguity(&self) -> Option<Diagnostic> {
        let Tie { entry, codes } = Some(self.tally.tie).filter(|tie| tie.codes[0] != 0)?;
        let [chosen, other] = codes.map(|code| self.stretch.grammar().production(code));
        let message = if codes[0] == codes[1] {
            format!(
                "ambiguous: `{chosen}` matches this in several ways; the tree has the one that is longest on the left"
            )
        } else {
            format!("ambiguous: both `{chosen}` and `{other}` match this; the tree has the first")
        };
        let span = Node { tree: self, handle: Handle { entry, symbol: 0 } }.span();
        Some(Diagnostic::new(message, &self.text, span).into_warning())
    }

    pub(crate) fn with_errors(mut self, errors: Vec<SyntaxError>) -> Self {
        if !errors.is_empty() {
            self.indexes();
            self.indexes.get_mut().into_iter().for_each(|it| it.errors.clone_from(&errors));
        }
        self
    }

    /// The input's errors, in order. Only a [recovering](crate::Parser::recovering) parser gives trees that have any.
    pub fn errors(&self) -> &[SyntaxError] {
        self.indexes.get().map_or(&[], |it| &it.errors)
    }

    pub(crate) fn require_depth(&self, max_depth: usize) -> Result<(), Error> {
        let mut walk = self.walk();
        while let Some(node) = walk.next() {
            if walk.depth() > max_depth {
                let Position { line, column } = node.position();
                return Err(Error::Limit(format!(
                    "at {line}:{column}, the tree is more than {max_depth} deep"
                )));
            }
        }
        Ok(())
    }

    /// The node of the start rule.
    pub fn root(&self) -> Node<'_> {
        Node::root(self)
    }

    /// Every node, each before its children.
    pub fn walk(&self) -> Walk<'_> {
        self.root().walk()
    }

    /// The whole input, skipped text included.
    pub fn source(&self) -> &[u8] {
        &self.text
    }

    /// The number of nodes, tokens and `EOF` among them. For most large grammars this reads the
    /// whole tree.
    pub fn node_count(&self) -> u64 {
        let entries = self.stretch.entries();
        if entries.tables.shape.counts_nodes != 0 {
            self.tally.nodes
        } else {
            walk::count_nodes(&entries, self.root().handle)
        }
    }

    /// The number of tokens, without `EOF`.
    pub fn token_count(&self) -> u64 {
        self.tally.tokens.into()
    }

    /// The bytes that the tokens and the tree take, without the text.
    pub fn stored_bytes(&self) -> usize {
        let entries = self.stretch.entries();
        size_of_val(entries.codes) + size_of_val(entries.values)
    }

    pub(crate) fn grammar(&self) -> &Grammar {
        self.stretch.grammar()
    }

    pub(crate) fn entries(&self) -> Entries<'_> {
        self.stretch.entries()
    }

    pub(crate) fn node(&self, handle: Handle) -> Node<'_> {
        Node { tree: self, handle }
    }

    pub(crate) fn into_text(self) -> Text<'a> {
        self.text
    }

    /// The lowest node of a visible entry.
    pub(crate) fn node_at(&self, entry: u32) -> Node<'_> {
        Node { tree: self, handle: Handle { entry, symbol: self.entries().info(entry).symbol } }
    }

    /// What the checks of a bundled language have worked out, once they have run.
    pub(crate) fn meaning(&self) -> &OnceLock<Box<dyn Any + Send + Sync>> {
        &self.indexes().meaning
    }

    fn indexes(&self) -> &Indexes {
        self.indexes.get_or_init(Box::default)
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}

impl fmt::Debug for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("root", &self.root())
            .field("nodes", &self.node_count())
            .finish()
    }
}
