//! A query as it has been read, with its names resolved.

use std::ops::Range;
use umbel_engine::query::Test;
use umbel_engine::tables::Symbol;
use umbel_grammar::Quantifier;

pub(super) struct Pattern {
    pub root: Item,
    pub predicates: Vec<Predicate>,
}

pub(super) struct Item {
    pub span: Range<usize>,
    pub shape: Shape,
    pub label: Option<u32>,
    pub quantifier: Option<Quantifier>,
    pub captures: Vec<u32>,
    /// Whether an anchor comes before it.
    pub is_anchored: bool,
}

pub(super) enum Shape {
    Node(Symbols, List),
    Choice(Vec<Item>),
    Group(List),
}

#[derive(Default)]
pub(super) struct List {
    pub items: Vec<Item>,
    pub ends_anchored: bool,
    /// The label that the node's alternative must have.
    pub alternative: Option<u32>,
    /// The labels that no child may have.
    pub lacks: Vec<u32>,
    pub descendants: Vec<Item>,
}

pub(super) struct Predicate {
    pub capture: u32,
    pub test: Test,
    pub is_negated: bool,
    pub is_any: bool,
    /// The test's argument, as the engine reads it; or the other capture.
    pub words: Vec<u32>,
}

/// A set of symbols, as bits.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Symbols(pub Vec<u32>);

impl Symbols {
    pub fn new(n_symbols: usize, has: impl Fn(Symbol) -> bool) -> Self {
        let mut words = vec![0; n_symbols.div_ceil(32)];
        (0..n_symbols).for_each(|it| words[it / 32] |= u32::from(has(it as Symbol)) << (it % 32));
        Self(words)
    }

    pub fn has(&self, symbol: Symbol) -> bool {
        self.0[usize::from(symbol) / 32] >> (symbol % 32) & 1 != 0
    }

    fn union(self, other: Self) -> Self {
        Self(self.0.iter().zip(other.0).map(|(own, other)| own | other).collect())
    }
}

impl Item {
    pub fn new(span: Range<usize>, shape: Shape) -> Self {
        Self {
            span,
            shape,
            label: None,
            quantifier: None,
            captures: Vec::new(),
            is_anchored: false,
        }
    }

    /// What its node can be, if one round of it is always one node with at most its own label.
    pub fn symbols(&self) -> Option<Symbols> {
        match &self.shape {
            Shape::Node(symbols, _) => Some(symbols.clone()),
            Shape::Choice(items) => {
                items.iter().map(Self::plain_symbols).reduce(|a, b| Some(a?.union(b?)))?
            }
            Shape::Group(_) => None,
        }
    }

    /// The same, if it has no label and no quantifier.
    pub fn plain_symbols(&self) -> Option<Symbols> {
        self.symbols().filter(|_| self.label.is_none() && self.quantifier.is_none())
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.quantifier, Some(Quantifier::Optional | Quantifier::Star))
    }

    /// Whether one round of it can match no node.
    pub fn has_empty_round(&self) -> bool {
        let can_be_empty = |item: &Self| item.is_optional() || item.has_empty_round();
        match &self.shape {
            Shape::Node(..) => false,
            Shape::Choice(items) => items.iter().any(can_be_empty),
            Shape::Group(list) => list.items.iter().all(can_be_empty),
        }
    }

    /// Whether `test` holds for it, or for an item within it that stands among the same siblings.
    pub fn any_sibling(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.shape {
                Shape::Node(..) => false,
                Shape::Choice(items) | Shape::Group(List { items, .. }) => {
                    items.iter().any(|it| it.any_sibling(test))
                }
            }
    }

    /// The first of the innermost items within it, or itself, for which `test` holds.
    pub fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        let inner = match &self.shape {
            Shape::Choice(items) => items.iter().find_map(|it| it.find(test)),
            Shape::Node(_, list) | Shape::Group(list) => {
                list.items.iter().chain(&list.descendants).find_map(|it| it.find(test))
            }
        };
        inner.or_else(|| test(self).then_some(self))
    }

    /// Lists each capture, and whether every match has it here, just once.
    pub fn list_captures(&self, is_certain: bool, captures: &mut Vec<(u32, bool)>) {
        let is_certain = is_certain && self.quantifier.is_none();
        captures.extend(self.captures.iter().map(|&index| (index, is_certain)));
        match &self.shape {
            Shape::Choice(items) => items.iter().for_each(|it| it.list_captures(false, captures)),
            Shape::Node(_, list) | Shape::Group(list) => {
                list.items
                    .iter()
                    .chain(&list.descendants)
                    .for_each(|it| it.list_captures(is_certain, captures));
            }
        }
    }

    /// Gives the label and the captures of something that is not one node to the first node in it.
    pub fn hand_down(&mut self) {
        if self.symbols().is_some() {
            return;
        }
        let (label, captures) = (self.label.take(), std::mem::take(&mut self.captures));
        let heirs = match &mut self.shape {
            Shape::Choice(items) => &mut items[..],
            Shape::Node(_, list) | Shape::Group(list) => &mut list.items[..1],
        };
        for heir in heirs {
            heir.label = heir.label.or(label);
            heir.captures.extend(&captures);
            heir.hand_down();
        }
    }
}
