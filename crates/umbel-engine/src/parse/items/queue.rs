//! The queues through which lanes hand items to one another while one stage runs.
//!
//! They lie at the start of the arena. A word of a queue names a fan and one of its items, and is zero until it has been
//! written. Nothing is removed, so the queues are also the list of all items for the later stages.

use super::chain::REACHED;
use super::{Fan, Item, ItemCell, List};
use crate::arena::Allocator;
use crate::parse::Frame;
use crate::{ArenaWord, Batch, Ending, Share, ptx};
use core::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::Relaxed};

/// The queues take one part in this many of the arena.
pub const QUEUE_SHARE: usize = 64;

/// Who an item is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Queue {
    /// A lane that only takes LR steps and reads the memo.
    Plain,
    /// A lane that also runs GLR.
    Conflicts,
    Core,
}

/// The state of one queue.
#[derive(Debug, Default)]
#[repr(C)]
struct Ends {
    head: AtomicU32,
    tail: AtomicU32,
    /// The items that nobody has claimed. It is negative while too many claims are being given back.
    n_free: AtomicI32,
}

/// The totals of a batch's items.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Agenda {
    ends: [Ends; 3],
    /// The items that lanes are working on or have yet to take.
    pub(super) n_unfinished: AtomicU32,
    /// The greatest number of holes that an item lies within.
    pub deepest_level: AtomicU32,
}

impl Agenda {
    /// The number of items that have been left to a core.
    pub fn n_errands(&self) -> usize {
        self.ends[Queue::Core as usize].tail.load(Relaxed) as usize
    }

    /// The number of all items.
    pub fn n_items(&self) -> usize {
        self.ends.iter().map(|ends| ends.tail.load(Relaxed) as usize).sum()
    }
}

/// One item of a fan, as a queue holds it.
#[derive(Clone, Copy)]
pub(super) struct Ticket<'a> {
    pub fan: &'a Fan<'a>,
    pub index: u32,
}

impl Queue {
    #[inline(always)]
    fn ends<'a>(self, batch: &'a Batch<'a>) -> &'a Ends {
        &batch.counters().agenda.ends[self as usize]
    }

    #[inline(always)]
    fn words<'a>(self, batch: &'a Batch<'a>) -> &'a [AtomicU64] {
        let all = all_words(batch);
        let (plain, rest) = all.split_at(all.len() / 8 * 5);
        let (conflicts, core) = rest.split_at(all.len() / 4);
        match self {
            Self::Plain => plain,
            Self::Conflicts => conflicts,
            Self::Core => core,
        }
    }

    /// Stores a fan with room for `n_items`, and queues those.
    #[inline(never)]
    pub fn push<'a>(
        self,
        batch: &'a Batch<'a>,
        fan: Fan<'a>,
        n_items: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<&'a Fan<'a>, Ending> {
        let fan = fan.store(n_items, allocator)?;
        if batch.counters().agenda.deepest_level.load(Relaxed) < fan.level.into() {
            batch.counters().agenda.deepest_level.fetch_max(fan.level.into(), Relaxed);
        }
        self.add(batch, fan, n_items).map(|()| fan)
    }

    /// Queues the items of a stored fan.
    #[inline(never)]
    pub fn add<'a>(
        self,
        batch: &'a Batch<'a>,
        fan: &'a Fan<'a>,
        n_items: u32,
    ) -> Result<(), Ending> {
        let agenda = &batch.counters().agenda;
        let first = self.ends(batch).tail.fetch_add(n_items, Relaxed) as usize;
        let words = self.words(batch).get(first..first + n_items as usize).ok_or(Ending::Full)?;
        let n_waiting = if self == Self::Core { 0 } else { n_items };
        ptx::add_after_writes(&agenda.n_unfinished, n_waiting);
        let offset = core::ptr::from_ref(fan).expose_provenance() - batch.arena.as_ptr().addr();
        for (word, index) in words.iter().zip(0..) {
            word.store(((offset / size_of::<ArenaWord>()) as u64) << 32 | index, Relaxed);
        }
        self.ends(batch).n_free.fetch_add(n_waiting as i32, Relaxed);
        Ok(())
    }

    /// The items that could be claimed just now.
    #[inline(always)]
    pub fn n_free<'a>(self, batch: &'a Batch<'a>) -> u32 {
        self.ends(batch).n_free.load(Relaxed).max(0) as u32
    }

    /// Claims up to `n_wanted` items. Returns the rank of the first, and their number.
    #[inline(always)]
    pub fn claim<'a>(self, batch: &'a Batch<'a>, n_wanted: u32) -> (u32, u32) {
        let ends = self.ends(batch);
        let n_taken =
            ends.n_free.fetch_sub(n_wanted as i32, Relaxed).clamp(0, n_wanted as i32) as u32;
        if n_taken < n_wanted {
            ends.n_free.fetch_add((n_wanted - n_taken) as i32, Relaxed);
        }
        (if n_taken > 0 { ends.head.fetch_add(n_taken, Relaxed) } else { 0 }, n_taken)
    }

    /// The item with this rank, unless that is past the last.
    #[inline(always)]
    pub fn get<'a>(self, batch: &'a Batch<'a>, rank: u32) -> Option<Ticket<'a>> {
        let word =
            Some(self.words(batch).get(rank as usize)?.load(Relaxed)).filter(|&it| it != 0)?;
        ptx::see_writes();
        let address = batch.arena.as_ptr().addr() + (word >> 32) as usize * size_of::<ArenaWord>();
        // SAFETY: a fan has been stored there.
        let fan = unsafe { &*core::ptr::with_exposed_provenance(address) };
        Some(Ticket { fan, index: word as u32 })
    }
}

#[inline(always)]
fn all_words<'a>(batch: &'a Batch<'a>) -> &'a [AtomicU64] {
    let len = batch.arena.len() / QUEUE_SHARE * (size_of::<ArenaWord>() / 8);
    // SAFETY: the caller of the stages keeps the allocators out of this share of the arena.
    unsafe { core::slice::from_raw_parts(batch.arena.as_ptr().cast(), len) }
}

/// Calls `visit` on this share of all items, once they have all been written.
#[inline(always)]
pub(super) fn each_item<'a>(
    batch: &'a Batch<'a>,
    share: Share,
    mut visit: impl FnMut(&'a ItemCell<'a>),
) {
    let [n_plain, n_conflicts, n_errands] =
        [Queue::Plain, Queue::Conflicts, Queue::Core].map(|it| it.ends(batch).tail.load(Relaxed));
    for rank in share.items((n_plain + n_conflicts + n_errands) as usize) {
        let ticket = match rank.checked_sub(n_plain) {
            None => Queue::Plain.get(batch, rank),
            Some(rank) if rank < n_conflicts => Queue::Conflicts.get(batch, rank),
            Some(rank) => Queue::Core.get(batch, rank - n_conflicts),
        };
        if let Some(Ticket { fan, index }) = ticket {
            visit(&fan.items[index as usize]);
        }
    }
}

/// Round zero empties the queues, and round one queues the first item of each part.
#[inline(always)]
pub(crate) fn seed<'a>(batch: &'a Batch<'a>, round: u32, share: Share) {
    if round == 0 {
        let words = all_words(batch);
        return share.items(words.len()).for_each(|index| words[index as usize].store(0, Relaxed));
    }
    let mut allocator = Allocator::new(batch);
    batch.each_part(share, |index| {
        let part = &batch.parts[index as usize];
        let (first, last) = (batch.piece(part.first_piece), batch.piece(part.last_piece()));
        first.parsing.runs.set(None);
        last.first_slot.set(part.first_slot);
        let fresh = [Frame { state: batch.tables.shape.start_state, end: 0 }];
        let Ok(frames) =
            allocator.copy(if batch.carried.is_empty() { &fresh } else { &batch.carried })
        else {
            return;
        };
        // A file whose brackets do not match has an error, which only a core can explain.
        let is_file = batch.carried.is_empty() && batch.plan.is_final;
        let is_hopeless = is_file && !first.parsing.unpaired.get().is_empty();
        let fan = Fan {
            frames,
            items: &[],
            origin: None,
            outer: None,
            piece: part.last_piece(),
            start: if is_hopeless { last.end_slot.get() } else { part.first_slot },
            end: last.end_slot.get(),
            level: 0,
            is_head: 1,
            max_cells: u32::MAX,
            cell_len: 0,
            list: List::default(),
        };
        // A part that has no run when parsing is over is reported as having found the arena full.
        _ = Queue::Plain.push(batch, fan, 1, &mut allocator);
    });
}

impl<'a> Fan<'a> {
    /// Puts it in the arena, with room for so many items.
    #[inline(always)]
    pub fn store(self, n_items: u32, allocator: &mut Allocator<'a>) -> Result<&'a Self, Ending> {
        let items = allocator.uninit::<ItemCell>(n_items as usize)?;
        let state = if self.is_head == 1 { REACHED } else { 0 };
        // SAFETY: only the state of an item's cell has to be written.
        let items = unsafe {
            items
                .iter_mut()
                .for_each(|item| (&raw mut (*item.as_mut_ptr()).state).write(state.into()));
            items.assume_init_ref()
        };
        allocator.store(Self { items, ..self })
    }
}

impl<'a> Ticket<'a> {
    /// Writes the item as one that has made nothing.
    #[inline(always)]
    pub fn leave_empty(self, items: &'a [ItemCell<'a>], ending: Ending) {
        items[self.index as usize].set(Item::empty(self.fan, ending));
    }
}
