//! ANTLR's labels, found by matching a node's children against its rule.

use super::Node;
use umbel_engine::Tables;
use umbel_engine::tables::LabelNode;

/// A depth-first search that comes to each pair of a child and a place in the rule at most once.
#[derive(Default)]
pub(super) struct Matcher {
    kinds: Vec<u16>,
    /// The choices left: a node of the automaton, and the number of children before it.
    choices: Vec<(u32, usize)>,
    seen: rustc_hash::FxHashSet<(u32, usize)>,
    /// The label of each child, once `find` has returned one for the node.
    pub fields: Vec<u32>,
}

impl Matcher {
    /// The name of the label of `node`'s alternative. `None` if its rule has no labels of any kind.
    pub fn find(&mut self, node: Node) -> Option<u32> {
        let tables = node.tree.stretch.entries().tables;
        let rule = usize::from(node.kind_id()).checked_sub(tables.shape.n_terminals as usize)?;
        let start = Some(tables.label_starts[rule]).filter(|&start| start != LabelNode::NONE)?;
        self.kinds.clear();
        // A token may be shown as another kind than the one that the rule names.
        let kind_of =
            |child: Node| if child.is_token() { child.handle.symbol } else { child.kind_id() };
        self.kinds.extend(node.children().map(kind_of));
        self.search(tables, start)
    }

    fn search(&mut self, tables: &Tables, start: u32) -> Option<u32> {
        // Clearing takes as long as the set is large, so one wide node must not leave it so.
        self.seen.clear();
        self.seen.shrink_to(256);
        self.choices.clear();
        self.choices.push((start, 0));
        while let Some((mut index, n_before)) = self.choices.pop() {
            self.fields.truncate(n_before);
            loop {
                let (node, n_matched) = (tables.label_nodes[index as usize], self.fields.len());
                let kinds = &tables.label_kinds[node.kinds[0] as usize..node.kinds[1] as usize];
                if node.other != LabelNode::NONE {
                    if !self.seen.insert((index, n_matched)) {
                        break;
                    }
                    self.choices.push((node.other, n_matched));
                } else if node.next == LabelNode::NONE && n_matched == self.kinds.len() {
                    return Some(node.label);
                } else if self
                    .kinds
                    .get(n_matched)
                    .is_some_and(|it| kinds.binary_search(it).is_ok())
                {
                    self.fields.push(node.label);
                } else {
                    break;
                }
                index = node.next;
            }
        }
        None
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
        self.tree.stretch.grammar().label(Matcher::default().find(*self)?)
    }

    /// The children whose elements are labelled, as `name=…` or `name+=…`, each with that name.
    pub fn fields(&self) -> impl Iterator<Item = (&'t str, Self)> + use<'t> {
        let (mut matcher, grammar) = (Matcher::default(), self.tree.stretch.grammar());
        let fields = matcher.find(*self).map_or(Vec::new(), |_| matcher.fields);
        let children = fields.into_iter().zip(self.children());
        children.filter_map(|(name, child)| Some((grammar.label(name)?, child)))
    }

    /// The child with this label. Of several it is the last, which is the one that ANTLR keeps.
    pub fn field(&self, name: &str) -> Option<Self> {
        self.fields().filter(|&(own, _)| own == name).last().map(|(_, child)| child)
    }
}
