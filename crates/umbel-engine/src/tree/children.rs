//! Finds the children of a node.

use super::{Entries, Stack};
use crate::tables::Symbol;

/// A visible node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    /// Its entry.
    pub entry: u32,
    /// Its symbol, on that entry's chain.
    pub symbol: Symbol,
}

/// A stored entry, with the visible symbols of its chain.
#[derive(Clone, Copy)]
pub struct Chain<'t> {
    /// The entry.
    pub entry: u32,
    /// The entry's own symbol.
    pub stored: Symbol,
    /// From the top down, with zero for a token. Only a hidden entry can have none.
    pub symbols: &'t [Symbol],
}

impl<'t> Chain<'t> {
    /// The chain from `node` down.
    #[inline(always)]
    pub fn from(entries: &Entries<'t>, node: Handle) -> Self {
        let stored = entries.info(node.entry).symbol;
        Self { entry: node.entry, stored, symbols: entries.tables.chain(node.symbol, stored) }
    }

    /// The node that is `index` below the top.
    #[inline(always)]
    pub fn handle(&self, index: usize) -> Handle {
        let symbol = self.symbols[index];
        Handle { entry: self.entry, symbol: if symbol == 0 { self.stored } else { symbol } }
    }
}

/// The symbols that a stored node still expects, and the entry where its subtree starts.
pub type Unfinished<'t> = (&'t [Symbol], u32);

/// Calls `visit` on each child of the stored node `parent`, last first. Those within its hidden stored
/// nodes count only if it `opens_hidden`. `unfinished` is empty scratch.
#[inline(always)]
pub fn for_each_child<'t, S: Stack<Unfinished<'t>>>(
    entries: &Entries<'t>,
    parent: u32,
    opens_hidden: bool,
    unfinished: &mut S,
    mut visit: impl FnMut(Chain<'t>) -> Result<(), S::Full>,
) -> Result<(), S::Full> {
    let tables = entries.tables;
    let open = |node: u32| {
        (tables.right_side(entries.codes[node as usize]), node + 1 - entries.values[node as usize])
    };
    let ((mut expected, mut start), mut end) = (open(parent), parent);
    if u32::from(entries.codes[parent as usize]) >= tables.shape.first_plain_code {
        while end > start {
            let entry = end - 1;
            visit(Chain::from(entries, Handle { entry, symbol: entries.info(entry).symbol }))?;
            end = entries.first_of(entry);
        }
        return Ok(());
    }
    loop {
        let Some((&symbol, before)) = expected.split_last() else {
            let Some(outer) = unfinished.take_last() else { return Ok(()) };
            (expected, start) = outer;
            continue;
        };
        let item_code = tables.symbols[usize::from(symbol)].item_code;
        if item_code != 0 {
            // A flat list has one more item as long as the symbols before it leave any entries over.
            let item = tables.right_side(item_code);
            let rest = (0..item.len() + before.len()).fold(end, |end, _| entries.first_of(end - 1));
            unfinished.try_push((if rest == start { before } else { expected }, start))?;
            expected = item;
            continue;
        }
        let (entry, stored, first) =
            (end - 1, entries.info(end - 1).symbol, entries.first_of(end - 1));
        let symbols = tables.chain(symbol, stored);
        if symbols.is_empty() && opens_hidden {
            if !before.is_empty() {
                unfinished.try_push((before, start))?;
            }
            ((expected, start), end) = (open(entry), entry);
        } else {
            visit(Chain { entry, stored, symbols })?;
            (expected, end) = (before, first);
        }
    }
}
