//! Finds where the entries of each item belong in the trees.

use super::ItemCell;
use super::queue::each_item;
use super::sum::offset_within;
use crate::assemble::{Task, n_carried_entries};
use crate::parse::Content;
use crate::{Batch, Share};
use core::sync::atomic::Ordering::Relaxed;

/// How to correct the size of a node whose subtree starts before its segment.
#[derive(Clone, Copy)]
pub(crate) struct Sizing<'a> {
    item: &'a ItemCell<'a>,
    /// The index of the segment's first entry in the part's tree.
    position: u32,
}

impl Sizing<'_> {
    /// The true size of the node at `rank` in the segment, whose subtree starts at the item's index `start`.
    #[inline(never)]
    pub fn size_of(self, rank: u32, start: u32) -> u32 {
        self.position + rank + 1 - self.item.index_in_tree(start, |item| item.position.get())
    }
}

/// The index of an item's first entry in its part's tree, unless it is no part of that.
#[inline(always)]
fn position_of(mut cell: &ItemCell) -> Option<u32> {
    let mut position = 0u32;
    loop {
        let head = cell.get().sums.head?.get();
        position = position.wrapping_add(cell.get().sums.offset_in_chain);
        let Some(origin) = head.fan.origin else {
            return Some(position.wrapping_add(head.first_entry));
        };
        (cell, position) = (origin, position.wrapping_add(head.sums.offset_in_origin?));
    }
}

/// Makes a task for each segment of entries.
#[inline(always)]
pub(crate) fn place_items<'a>(batch: &'a Batch<'a>, share: Share) {
    each_item(batch, share, |cell| {
        let item = cell.get();
        let outcome = batch.outcomes[batch.piece(item.fan.piece).part.get() as usize].get();
        let Some(position) = position_of(cell).filter(|_| outcome.n_entries > 0) else { return };
        let (rope, first_entry) = (item.rope, item.first_entry);
        item.position.set(position);
        let filled = || rope.segments().filter(|it| matches!(it.content, Content::Entries(_)));
        let first_task = batch.counters().n_tasks[0].fetch_add(filled().count() as u32, Relaxed);
        let tree_origin = outcome.first_entry.wrapping_sub(n_carried_entries(batch));
        for (segment, index) in filled().zip(first_task..) {
            let position = position + offset_within(segment.previous, first_entry, segment.offset);
            batch.tasks[index as usize].set(Task {
                segment,
                origin: tree_origin.wrapping_add(position).wrapping_sub(segment.offset),
                list_extra: 0,
                sizing: Some(Sizing { item: cell, position }),
            });
        }
    });
}
