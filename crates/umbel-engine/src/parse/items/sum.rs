//! Adds up what items have made, from the innermost holes outwards, and gives each part its run.

use super::queue::each_item;
use super::{Item, ItemCell};
use crate::arena::Allocator;
use crate::parse::{Content, Frame, Position, Progress, Rope, Run};
use crate::{Batch, Ending, Share, Tally};
use core::cell::Cell;

/// Rounds go down from an odd number to zero. For each level, an odd one sums each item with its holes, and an even one
/// then sums each chain.
#[inline(always)]
pub(crate) fn sum<'a>(batch: &'a Batch<'a>, round: u32, share: Share) {
    each_item(batch, share, |item| {
        let fan = item.get().fan;
        if u32::from(fan.level) == round / 2 && round % 2 == 1 {
            sum_holes(item);
        } else if u32::from(fan.level) == round / 2 && fan.is_head == 1 {
            let last = sum_chain(item);
            if fan.level == 0 {
                let first_piece = batch.piece(batch.part_of(fan.piece).first_piece);
                first_piece
                    .parsing
                    .runs
                    .set(run_of(item.get(), last, &mut Allocator::new(batch)).ok());
            }
        }
    });
}

/// Each hole of a rope with its index, last first.
#[inline(always)]
fn holes_of<'a>(rope: Rope<'a>) -> impl Iterator<Item = (u32, &'a ItemCell<'a>)> {
    rope.segments().filter_map(|segment| match segment.content {
        Content::Hole(head) => Some((segment.offset, head)),
        _ => None,
    })
}

#[inline(always)]
fn sum_holes<'a>(cell: &'a ItemCell<'a>) {
    let Item { rope, first_entry, end_entry, mut tally, mut ending, .. } = *cell.get();
    let mut n_extra = 0;
    for (_, head) in holes_of(rope) {
        let chain = head.get();
        match chain.ending {
            Ending::Accepted => n_extra += chain.sums.n_entries - 1,
            Ending::Full | Ending::TooLarge => ending = chain.ending,
            // The class may have been the wrong one. A core finds that out by parsing the part in order.
            _ if ending != Ending::Full => ending = Ending::Spent,
            _ => {}
        }
        tally += chain.tally;
    }
    let mut n_before = n_extra;
    for (index, head) in holes_of(rope).filter(|(_, head)| head.get().ending == Ending::Accepted) {
        n_before -= head.get().sums.n_entries - 1;
        head.update(|it| {
            it.sums.offset_in_origin = Some((index - first_entry).wrapping_add(n_before as u32))
        });
    }
    cell.update(|item| {
        (item.tally, item.ending) = (tally, ending);
        item.sums.n_entries = u64::from(end_entry - first_entry) + n_extra;
    });
}

/// Makes the head's totals and ending those of its chain, and returns the chain's last item.
#[inline(always)]
fn sum_chain<'a>(head: &'a ItemCell<'a>) -> &'a ItemCell<'a> {
    let (mut last, mut n_entries, mut tally) = (head, 0, Tally::default());
    let ending = loop {
        last.update(|it| (it.sums.head, it.sums.offset_in_chain) = (Some(head), n_entries as u32));
        let item = last.get();
        n_entries += item.sums.n_entries;
        tally += item.tally;
        match item.next.filter(|_| item.ending == Ending::Joined) {
            Some(next) => last = next,
            None => break item.ending,
        }
    };
    let is_too_large = n_entries + u64::from(head.get().first_entry) > u64::from(u32::MAX / 2);
    head.update(|it| {
        (it.sums.n_entries, it.tally) = (n_entries, tally);
        // A core counts further.
        it.ending = if is_too_large { Ending::Spent } else { ending };
    });
    last
}

/// The run of a part, from the first and last items of its chain. It has no rope, since items are placed by themselves.
#[inline(always)]
fn run_of<'a>(
    head: &Item<'a>,
    last: &'a ItemCell<'a>,
    allocator: &mut Allocator<'a>,
) -> Result<&'a Run<'a>, Ending> {
    let has_tree = matches!(head.ending, Ending::Accepted | Ending::Paused);
    let own = if has_tree { last.get().frames } else { &[] };
    let frames = allocator.uninit(own.len())?;
    for (frame, &Frame { state, end }) in frames.iter_mut().zip(own) {
        frame.write(Frame {
            state,
            end: last.index_in_tree(end, |item| head.first_entry + item.sums.offset_in_chain),
        });
    }
    let slot =
        if has_tree || head.ending == Ending::Error { last.get().end } else { head.fan.start };
    let progress = Progress {
        // SAFETY: each has just been written.
        frames: unsafe { frames.assume_init_ref() },
        rope: Rope::default(),
        tally: head.tally,
        end: Position { piece: head.fan.piece, slot },
        ending: head.ending,
    };
    allocator.store(Run {
        start: 0,
        state: 0,
        next: Cell::new(None),
        progress: Cell::new(progress),
    })
}

/// The number of an item's entries before its own `index`, with those in holes.
#[inline(always)]
pub(super) fn offset_within(rope: Rope, first_entry: u32, index: u32) -> u32 {
    let last_hole = holes_of(rope).find(|&(hole, _)| hole < index);
    last_hole.map_or(index - first_entry, |(hole, head)| {
        let sums = &head.get().sums;
        sums.offset_in_origin.unwrap_or(0) + sums.n_entries as u32 + (index - hole - 1)
    })
}

impl<'a> ItemCell<'a> {
    /// What an index in this item's numbering is in the part's tree. `position_of` gives that of an item's first entry.
    #[inline(always)]
    pub(super) fn index_in_tree(&self, index: u32, position_of: impl Fn(&Item<'a>) -> u32) -> u32 {
        let mut item = self.get();
        while index < item.first_entry {
            // A carried stack has the tree's own indices.
            let Some(origin) = item.fan.origin else { return index };
            item = origin.get();
        }
        position_of(item) + offset_within(item.rope, item.first_entry, index)
    }
}
