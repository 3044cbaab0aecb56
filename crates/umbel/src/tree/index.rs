//! What a tree works out on first use: parents, lines, and the tokens near an entry.

use super::Tree;
use crate::position::LineIndex;
use std::ops::Range;
use std::sync::OnceLock;
use umbel_engine::tables::Symbol;
use umbel_engine::tree::{Chain, Handle};

/// A search for a token looks at one block of this many entries, and then asks the index.
const BLOCK: u32 = 64;

#[derive(Default)]
pub(super) struct Indexes {
    parents: OnceLock<Vec<Parent>>,
    lines: OnceLock<LineIndex>,
    /// The blocks that hold a token, in order.
    token_blocks: OnceLock<Vec<u32>>,
    pub errors: Vec<crate::SyntaxError>,
    pub meaning: OnceLock<Box<dyn std::any::Any + Send + Sync>>,
}

/// For one entry, the topmost visible node on its chain and that node's parent.
#[derive(Clone, Copy, Default)]
struct Parent {
    entry: u32,
    symbol: Symbol,
    top: Symbol,
}

impl Tree<'_> {
    pub(super) fn lines(&self) -> &LineIndex {
        self.indexes().lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// That of every node on the entry's chain.
    #[inline]
    pub(super) fn span_of(&self, entry: u32) -> Range<usize> {
        let entries = self.stretch.entries();
        if entries.is_token(entry) {
            return entries.token_span(entry);
        }
        let first = self.token_from(entries.first_of(entry));
        let start = first.map_or(self.text.len(), |token| entries.values[token as usize] as usize);
        let last = first.filter(|&first| first < entry).and_then(|_| self.token_up_to(entry));
        start..last.map_or(start, |token| entries.token_span(token).end)
    }

    pub(super) fn parent(&self, node: Handle) -> Option<Handle> {
        if node == self.root().handle {
            return None;
        }
        let Parent { entry, symbol, top } =
            self.indexes().parents.get_or_init(|| self.find_parents())[node.entry as usize];
        let entries = self.stretch.entries();
        let chain = Chain::from(&entries, Handle { symbol: top, ..node });
        let above =
            (0..chain.symbols.len()).map(|index| chain.handle(index)).take_while(|&it| it != node);
        Some(above.last().unwrap_or(Handle { entry, symbol }))
    }

    fn find_parents(&self) -> Vec<Parent> {
        let mut parents = vec![Parent::default(); self.stretch.entries().codes.len()];
        let (mut walk, mut ancestors) = (self.walk(), Vec::<Handle>::new());
        while let Some(node) = walk.next() {
            ancestors.truncate(walk.depth());
            let Handle { entry, symbol } =
                ancestors.last().copied().unwrap_or(Handle { entry: u32::MAX, symbol: 0 });
            if entry != node.handle.entry {
                parents[node.handle.entry as usize] =
                    Parent { entry, symbol, top: node.handle.symbol };
            }
            ancestors.push(node.handle);
        }
        parents
    }

    /// The first token entry from `entry` on.
    pub(super) fn token_from(&self, entry: u32) -> Option<u32> {
        let entries = self.stretch.entries();
        let search = |from: u32| {
            (from..entries.codes.len() as u32).take(BLOCK as usize).find(|&it| entries.is_token(it))
        };
        search(entry).or_else(|| {
            let blocks = self.token_blocks();
            search(blocks.get(blocks.partition_point(|&block| block <= entry / BLOCK))? * BLOCK)
        })
    }

    /// The last token entry up to `entry`.
    pub(super) fn token_up_to(&self, entry: u32) -> Option<u32> {
        let entries = self.stretch.entries();
        let search =
            |from: u32| (0..=from).rev().take(BLOCK as usize).find(|&it| entries.is_token(it));
        search(entry).or_else(|| {
            let blocks = self.token_blocks();
            search(
                blocks[..blocks.partition_point(|&block| block < entry / BLOCK)].last()? * BLOCK
                    + BLOCK
                    - 1,
            )
        })
    }

    fn token_blocks(&self) -> &[u32] {
        self.indexes().token_blocks.get_or_init(|| {
            let entries = self.stretch.entries();
            let tokens = (0..entries.codes.len() as u32).filter(|&entry| entries.is_token(entry));
            let mut blocks = Vec::new();
            tokens
                .map(|entry| entry / BLOCK)
                .for_each(|block| blocks.extend((blocks.last() != Some(&block)).then_some(block)));
            blocks
        })
    }
}
