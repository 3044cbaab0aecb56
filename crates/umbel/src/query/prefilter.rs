//! Works out which codes can have a node that an item matches, so that the matcher passes over the rest.

use super::pattern::{Item, Shape, Symbols};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use umbel_engine::Tables;
use umbel_engine::query::{OWN_NODE, SLOT_NODES};
use umbel_engine::tables::{LabelNode, Symbol, SymbolInfo};

struct Production<'t> {
    code: usize,
    symbol: usize,
    children: &'t [Symbol],
    is_stored: bool,
}

pub(super) struct Prefilter<'t> {
    tables: &'t Tables<'t>,
    productions: Vec<Production<'t>>,
}

impl<'t> Prefilter<'t> {
    pub fn new(tables: &'t Tables<'t>) -> Self {
        let productions = tables.production_codes().map(|code| Production {
            code: code.into(),
            symbol: tables.symbol_of_code(code).into(),
            children: tables.right_side(code),
            is_stored: tables.production(code).is_stored != 0,
        });
        Self { tables, productions: productions.collect() }
    }

    fn is_hidden(&self, symbol: usize) -> bool {
        self.tables.symbols[symbol].name == SymbolInfo::HIDDEN
    }

    /// Marks the symbol of each production that `passes` and that has a marked child, until none is left.
    fn spread(&self, marks: &mut [bool], passes: impl Fn(&Production) -> bool) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for production in self.productions.iter().rev().filter(|it| passes(it)) {
                if !marks[production.symbol] && production.has_any(marks) {
                    (marks[production.symbol], has_grown) = (true, true);
                }
            }
        }
    }

    /// The symbols of a right side that can give a child in `wanted`. There, any token may stand for a set.
    fn sources(&self, wanted: &Symbols) -> Vec<bool> {
        let n_terminals = self.tables.shape.n_terminals as Symbol;
        let has_token = (0..n_terminals).any(|it| wanted.has(it));
        let symbols = 0..self.tables.shape.n_symbols as Symbol;
        let mut marks: Vec<_> =
            symbols.map(|it| if it < n_terminals { has_token } else { wanted.has(it) }).collect();
        self.spread(&mut marks, |production| self.is_hidden(production.symbol));
        marks
    }

    /// The fewest children of a `symbol` that has the label on a child or on its alternative.
    fn least_children(&self, symbol: Symbol, label: u32) -> usize {
        let start = self.tables.labelled_rule(symbol).map(|rule| (0, rule.start, false));
        let (mut queue, mut seen) = (BTreeSet::from_iter(start), FxHashSet::default());
        while let Some((n_children, index, has_label)) = queue.pop_first() {
            let node = self.tables.label_nodes[index as usize];
            let has_label = has_label || node.label == label;
            if node.next == LabelNode::NONE && has_label {
                return n_children;
            } else if seen.insert((index, has_label)) {
                let n_children = n_children + usize::from(node.other == LabelNode::NONE);
                let targets =
                    [node.next, node.other].into_iter().filter(|&it| it != LabelNode::NONE);
                queue.extend(targets.map(|index| (n_children, index, has_label)));
            }
        }
        usize::MAX
    }

    /// Whether the tree of some valid input may have a node that the item matches, or else it names `ERROR`.
    pub fn is_possible(&self, item: &Item) -> bool {
        let (flags, error) = (self.table(std::iter::once(item)), self.tables.error_symbol());
        let names_error = |it: &Item| {
            it.symbols().is_some_and(|own| {
                own.has(error) && !own.has(self.tables.shape.n_terminals as Symbol + 1)
            })
        };
        let has_error =
            matches!(&item.shape, Shape::Node(_, list) if list.items.iter().any(names_error));
        has_error
            || names_error(item)
            || flags[..self.tables.shape.first_plain_code as usize].iter().any(|&it| it != 0)
    }

    /// A byte of flags for each code. Each item is one node.
    pub fn table<'i>(&self, items: impl Iterator<Item = &'i Item>) -> Vec<u8> {
        let (mut flags, mut is_above) =
            (vec![0; self.tables.codes.len()], vec![false; self.tables.symbols.len()]);
        items.for_each(|item| self.add(item, &mut flags, &mut is_above));
        self.spread(&mut is_above, |production| !production.is_stored);
        for production in self.productions.iter().filter(|it| it.is_stored && it.has_any(&is_above))
        {
            flags[production.code] |= SLOT_NODES;
        }
        flags
    }

    /// `is_above` is for the symbols that can match while they are above another's entry.
    fn add(&self, item: &Item, flags: &mut [u8], is_above: &mut [bool]) {
        let (symbols, list) = match &item.shape {
            Shape::Node(symbols, list) => (symbols, list),
            Shape::Choice(items) => {
                return items.iter().for_each(|it| self.add(it, flags, is_above));
            }
            Shape::Group(_) => return,
        };
        let mut needs = Vec::new();
        list_needs(&list.items, &mut needs);
        let needs: Vec<_> = needs.iter().map(|wanted| self.sources(wanted)).collect();
        let tokens = &self.tables.codes[..self.tables.shape.first_production_code as usize];
        for (flags, _) in
            flags.iter_mut().zip(tokens).filter(|it| needs.is_empty() && symbols.has(it.1.symbol))
        {
            *flags |= OWN_NODE;
        }
        let plain =
            self.tables.codes.iter().enumerate().skip(self.tables.shape.first_plain_code as usize);
        plain.filter(|it| symbols.has(it.1.symbol)).for_each(|(code, _)| flags[code] |= OWN_NODE);
        let certain = list.items.iter().filter(|item| !item.is_optional());
        let labels: Vec<_> =
            certain.filter_map(|item| item.label).chain(list.alternative).collect();
        let mut least_children = FxHashMap::default();
        for production in self.productions.iter().filter(|it| symbols.has(it.symbol as Symbol)) {
            let least = *least_children.entry(production.symbol).or_insert_with(|| {
                let with_labels = labels
                    .iter()
                    .map(|&label| self.least_children(production.symbol as Symbol, label));
                with_labels.fold(needs.len(), usize::max)
            });
            let has_room = least <= production.children.len()
                || production.children.iter().any(|&it| self.is_hidden(it.into()));
            if least != usize::MAX
                && has_room
                && needs.iter().all(|sources| production.has_any(sources))
            {
                flags[production.code] |= OWN_NODE;
                is_above[production.symbol] |= !production.is_stored;
            }
        }
    }
}

impl Production<'_> {
    fn has_any(&self, marks: &[bool]) -> bool {
        self.children.iter().any(|&it| marks[usize::from(it)])
    }
}

/// Adds a set for each child that every match has.
fn list_needs(items: &[Item], needs: &mut Vec<Symbols>) {
    for item in items.iter().filter(|item| !item.is_optional()) {
        match &item.shape {
            Shape::Group(list) => list_needs(&list.items, needs),
            _ => needs.extend(item.symbols()),
        }
    }
}
