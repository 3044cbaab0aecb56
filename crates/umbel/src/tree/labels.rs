//! ANTLR's labels, found by matching a node's children against its rule.

use super::Node;
use umbel_engine::tree::{Slot, list_children, match_labels};

impl Node<'_> {
    /// The label of its alternative, with its children, last first, added to `slots`. `None`, with no children,
    /// if its rule has no labels of any kind.
    pub(super) fn labels(&self, slots: &mut Vec<Slot>) -> Option<u32> {
        let (entries, first) = (self.tree.entries(), slots.len());
        entries.tables.labelled_rule(self.handle.symbol)?;
        let Ok(()) = list_children(&entries, self.handle, &mut Vec::new(), slots);
        let Ok(label) = match_labels(entries.tables, self.handle.symbol, slots, first);
        Some(label)
    }
}

impl<'t> Node<'t> {
    /// The label of the alternative that this node took, written `# Label` in the grammar.
    ///
    /// ```
    /// let grammar = umbel::Grammar::from_source(
    ///     "grammar G; e : left=e '+' right=e # Add | N # Number ; N : [0-9] ;",
    /// )?;
    /// let tree = umbel::Parser::new(&grammar).parse("1+2+3")?;
    /// assert_eq!(tree.root().label(), Some("Add"));
    /// assert_eq!(tree.root().field("left").unwrap().text(), "1+2");
    /// assert_eq!(tree.root().field("right").unwrap().label(), Some("Number"));
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn label(&self) -> Option<&'t str> {
        self.tree.stretch.grammar().label(self.labels(&mut Vec::new())?)
    }

    /// The children whose elements are labelled, as `name=…` or `name+=…`, each with that name.
    pub fn fields(&self) -> impl Iterator<Item = (&'t str, Self)> + use<'t> {
        let (mut slots, tree) = (Vec::new(), self.tree);
        self.labels(&mut slots);
        let labelled = move |slot: Slot| {
            Some((tree.grammar().label(slot.label())?, Node { tree, handle: slot.node() }))
        };
        slots.into_iter().rev().filter_map(labelled)
    }

    /// The child with this label. Of several it is the last, which is the one that ANTLR keeps.
    pub fn field(&self, name: &str) -> Option<Self> {
        self.fields().filter(|&(own, _)| own == name).last().map(|(_, child)| child)
    }
}
