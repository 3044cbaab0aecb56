//! Passes the items that are too long for a GPU thread to the caller, and takes its results back.

use super::chain::Sequel;
use super::queue::{Queue, Ticket};
use super::{Fan, Item};
use crate::arena::Allocator;
use crate::parse::{Content, Frame, Rope};
use crate::{Batch, Ending, Entry, Share, Tally, View};
use core::sync::atomic::Ordering::Relaxed;

/// An item for a core, and then its reply. The caller writes only the reply.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Errand<'a> {
    /// The stack that the item starts from.
    pub frames: View<'a, Frame>,
    /// All the tokens that the core may need: those up to the end of the group or the part, and one more.
    pub tokens: View<'a, Entry>,
    /// How many of them a lane has read without finding the end of its conflict.
    pub n_read: u32,
    /// Its rank among all errands of the batch.
    pub rank: u32,
    /// What the core has made of it.
    pub reply: Reply<'a>,
}

/// How far a core has taken an item.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reply<'a> {
    /// The entries that it has made.
    pub entries: View<'a, Entry>,
    /// The stack that it has left.
    pub frames: View<'a, Frame>,
    /// What the entries hold.
    pub tally: Tally,
    /// The number of slots before the token where it ended.
    pub n_slots: u32,
    /// `Joined` if lanes are to go on from there.
    pub ending: Ending,
}

/// Describes the items that have been left to a core, from the rank `first` on.
#[inline(always)]
pub(crate) fn list_errands<'a>(batch: &'a Batch<'a>, first: u32, share: Share) {
    for index in share.items(batch.errands.len()) {
        let (rank, none) = (first + index, View::default());
        let fan = Queue::Core.get(batch, rank).map(|ticket| ticket.fan);
        let tokens = fan.map_or(&[][..], |fan| {
            let (all, first_slot) =
                (batch.tokens_of(fan.piece), batch.piece(fan.piece).first_slot.get());
            // The closing bracket may be a long token.
            &all[(fan.start - first_slot) as usize
                ..all.len().min((fan.end - first_slot) as usize + 2)]
        });
        batch.errands[index as usize].set(Errand {
            frames: fan.map_or(none, |fan| fan.frames.into()),
            tokens: tokens.into(),
            n_read: fan.map_or(0, |fan| fan.list.n_slots),
            rank,
            reply: Reply {
                entries: View::default(),
                frames: none,
                tally: Tally::default(),
                n_slots: 0,
                ending: Ending::Full,
            },
        });
    }
}

/// Writes the item of each reply, and queues what is left of it.
#[inline(always)]
pub(crate) fn adopt<'a>(batch: &'a Batch<'a>, _: u32, share: Share) {
    let mut allocator = Allocator::new(batch);
    for index in share.items(batch.errands.len()) {
        let Errand { rank, reply, .. } = batch.errands[index as usize].get();
        let Some(ticket) = Queue::Core.get(batch, rank) else { continue };
        match item_of(batch, ticket, reply, &mut allocator) {
            Ok(item) => {
                let sequel = item.next.map_or(Sequel::Nothing, Sequel::Item);
                ticket.fan.items[0].set(item);
                ticket.fan.items[0].finish(batch, sequel);
            }
            Err(ending) => ticket.leave_empty(ticket.fan.items, ending),
        }
    }
}

#[inline(always)]
fn item_of<'a>(
    batch: &'a Batch<'a>,
    Ticket { fan, .. }: Ticket<'a>,
    reply: Reply<'a>,
    allocator: &mut Allocator<'a>,
) -> Result<Item<'a>, Ending> {
    let (frames, end) = (reply.frames.slice(), fan.start + reply.n_slots);
    let (Some(first), Some(last)) = (fan.frames.last(), frames.last()) else {
        return Err(reply.ending);
    };
    let (mut rope, mut next) = (Rope::default(), None);
    if !reply.entries.is_empty() {
        rope.push(first.end, Content::Entries(reply.entries.slice()), allocator)?;
        batch.counters().n_segments.fetch_add(1, Relaxed);
    }
    if reply.ending == Ending::Joined {
        let rest = Fan { frames, origin: Some(&fan.items[0]), start: end, ..*fan };
        next = Some(&Queue::Plain.push(batch, rest, 1, allocator)?.items[0]);
    }
    let (first_entry, end_entry, tally) = (first.end, last.end, reply.tally);
    Ok(Item {
        rope,
        first_entry,
        end_entry,
        tally,
        end,
        next,
        frames,
        ..Item::empty(fan, reply.ending)
    })
}
