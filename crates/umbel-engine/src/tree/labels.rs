//! Lists a node's children, and finds ANTLR's labels by matching them against its rule.

use super::{Chain, Entries, Handle, Stack, Unfinished, for_each_child};
use crate::Tables;
use crate::tables::{LabelNode, Symbol};

/// Four words of scratch. For a node they are its entry, its symbol and its label.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Slot(pub [u32; 4]);

impl Slot {
    /// A node with no label.
    #[inline(always)]
    pub fn of(node: Handle) -> Self {
        Self([node.entry, node.symbol.into(), LabelNode::NONE, 0])
    }

    /// The node.
    #[inline(always)]
    pub fn node(self) -> Handle {
        Handle { entry: self.0[0], symbol: self.0[1] as Symbol }
    }

    /// The line of the tables' names with its label.
    #[inline(always)]
    pub fn label(self) -> u32 {
        self.0[2]
    }
}

/// Pushes the children of `node`, last first.
#[inline(always)]
pub fn list_children<'t, S: Stack<Slot>>(
    entries: &Entries<'t>,
    node: Handle,
    unfinished: &mut impl Stack<Unfinished<'t>, Full = S::Full>,
    slots: &mut S,
) -> Result<(), S::Full> {
    let chain = Chain::from(entries, node);
    if chain.symbols.len() > 1 {
        slots.try_push(Slot::of(chain.handle(1)))
    } else if entries.is_token(node.entry) {
        Ok(())
    } else {
        for_each_child(entries, node.entry, true, unfinished, |child| {
            slots.try_push(Slot::of(child.handle(0)))
        })
    }
}

/// Labels the children of a `symbol`, which are the slots from `first` on, and returns the label of its
/// alternative. It is a depth-first search that comes to each child at each place in the rule at most once.
#[inline(never)]
pub fn match_labels<S: Stack<Slot>>(
    tables: &Tables,
    symbol: Symbol,
    slots: &mut S,
    first: usize,
) -> Result<u32, S::Full> {
    let Some(rule) = tables.labelled_rule(symbol) else { return Ok(LabelNode::NONE) };
    let (end, n_children) = (slots.len(), slots.len() - first);
    let n_seen_slots = (rule.n_nodes as usize * (n_children + 1)).div_ceil(128);
    (0..n_seen_slots).try_for_each(|_| slots.try_push(Slot::default()))?;
    let (mut index, mut n_matched) = (rule.start, 0);
    let label = loop {
        let node = tables.label_nodes[index as usize];
        while n_matched < n_children
            && slots[end - 1 - n_matched].node().symbol == tables.error_symbol()
        {
            n_matched += 1;
        }
        let goes_on = if node.other != LabelNode::NONE {
            let bit = n_matched * rule.n_nodes as usize + (index - rule.first_node) as usize;
            let word = &mut slots[end + bit / 128].0[bit / 32 % 4];
            let is_new = core::mem::replace(word, *word | 1 << (bit % 32)) >> (bit % 32) & 1 == 0;
            if is_new {
                slots.try_push(Slot([node.other, n_matched as u32, 0, 0]))?;
            }
            is_new
        } else if n_matched == n_children {
            if node.next == LabelNode::NONE {
                break node.label;
            }
            false
        } else {
            // A token may be shown as another kind than the one that the rule names.
            let child = &mut slots[end - 1 - n_matched];
            let own = child.node().symbol;
            let kind =
                if tables.is_terminal(own) { own } else { tables.symbols[usize::from(own)].name };
            (child.0[2], n_matched) = (node.label, n_matched + 1);
            tables.label_kinds[node.kinds[0] as usize..node.kinds[1] as usize]
                .binary_search(&kind)
                .is_ok()
        };
        if goes_on {
            index = node.next;
        } else if slots.len() > end + n_seen_slots
            && let Some(Slot([other, n_before, ..])) = slots.take_last()
        {
            (index, n_matched) = (other, n_before as usize);
        } else {
            slots[first..end].iter_mut().for_each(|child| child.0[2] = LabelNode::NONE);
            break LabelNode::NONE;
        }
    };
    slots.keep(end);
    Ok(label)
}
