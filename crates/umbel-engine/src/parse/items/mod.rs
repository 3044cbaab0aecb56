//! Parses a batch as *items*: short stretches of tokens, each from a stack that is known. Nothing is parsed from a guess.
//!
//! A part starts as one item. A lane keeps its own item short by handing work on, in a [`Fan`] of new items:
//! - A large group goes to an item of its own, and leaves a *hole* of one entry. The lane jumps to its closing bracket.
//! - A long list is divided into *cells*, each of which starts at a cut between two of the list's elements, with a copy
//!   of the lane's stack. A lane that comes to a cut with that very stack *joins* the cell's item, and is done.
//! - A conflict that the memo does not know goes to a lane that runs GLR, and one that is too long for that, to a core.
//!
//! So the tokens of a group, or of a part, are covered by a *chain* of items. An item that no chain reaches, such as
//! a cell whose cut was not between two elements after all, is ignored. No lane waits for another.
//!
//! An item numbers its entries on from the top of the stack that it was given. A smaller index means what it means to
//! its *origin*, the item that made the fan. Only `sum` and `place` find out how large holes and cells really are.

mod burst;
mod chain;
mod cuts;
mod handover;
mod pack;
mod place;
mod queue;
mod sum;
mod task;
mod worker;

pub use handover::{Errand, Reply};
pub(crate) use handover::{adopt, list_errands};
pub(crate) use pack::{Span, count, pack};
pub(crate) use place::{Sizing, place_items};
pub(crate) use queue::seed;
pub use queue::{Agenda, QUEUE_SHARE};
pub(crate) use sum::sum;
pub(crate) use worker::work;

use super::{Frame, Rope};
use crate::tables::Symbol;
use crate::{Ending, Tally};
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::sync::atomic::AtomicU64;

/// Groups within more than this many large ones stay with their lane, since summing takes a round for each level.
const MAX_LEVEL: u16 = 40;

/// Items that start from one stack. It is never changed once it is queued.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Fan<'a> {
    frames: &'a [Frame],
    /// Each is written by the lane that takes it.
    items: &'a [ItemCell<'a>],
    /// `None` for the start of a part.
    origin: Option<&'a ItemCell<'a>>,
    /// The cells that a lane looks out for once it has left these behind, or else from its start.
    outer: Option<&'a Fan<'a>>,
    /// The last piece of the part, which has all its tokens.
    piece: u32,
    /// The slot of the first token, and that after the last token of the group or the part.
    start: u32,
    end: u32,
    /// The number of holes that the items lie within.
    level: u16,
    /// One if its item starts a chain.
    is_head: u16,
    /// The most cells for the next list that an item divides.
    max_cells: u32,
    /// The slots of a cell. Zero if there is just one item, which starts at the first token.
    cell_len: u32,
    list: List,
}

/// How to tell where a list can be cut.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct List {
    /// The index of the guess that stands for the list's state.
    guess: u32,
    /// The depth of brackets at its elements.
    depth: u32,
    /// Terminals that are known to end its elements.
    enders: [Symbol; 2],
    /// The slots that all cells have together. For a core's item, those that a lane has read in vain.
    n_slots: u32,
}

/// What became of an item.
pub(crate) struct Item<'a> {
    fan: &'a Fan<'a>,
    rope: Rope<'a>,
    /// The index of its first entry, and that after its last.
    first_entry: u32,
    end_entry: u32,
    tally: Tally,
    /// `Joined` if the chain goes on with `next`.
    ending: Ending,
    /// The slot where it ended.
    end: u32,
    next: Option<&'a ItemCell<'a>>,
    /// The last stack of a part.
    frames: &'a [Frame],
    sums: Sums<'a>,
    /// The index of its first entry in the part's tree, which `place` sets while other threads read the rest.
    position: Cell<u32>,
}

/// What `sum` finds out about an item.
#[derive(Clone, Copy, Default)]
struct Sums<'a> {
    /// Its entries with those in its holes; for a head, once its chain is summed, those of the whole chain.
    n_entries: u64,
    /// `None` unless it is in a chain.
    head: Option<&'a ItemCell<'a>>,
    /// The number of entries before it in that chain.
    offset_in_chain: u32,
    /// For a head, the number of entries before its hole in its origin; `None` if it has no hole there.
    offset_in_origin: Option<u32>,
}

#[repr(C, align(8))]
pub(crate) struct ItemCell<'a> {
    /// See `chain`.
    state: AtomicU64,
    item: Cell<MaybeUninit<Item<'a>>>,
}

impl<'a> ItemCell<'a> {
    /// Only for the stages after the one that has written the item.
    #[inline(always)]
    fn get(&self) -> &Item<'a> {
        // SAFETY: every queued item is written before its stage ends, and no reference is kept while it is changed.
        unsafe { (*self.item.as_ptr()).assume_init_ref() }
    }

    #[inline(always)]
    fn set(&self, item: Item<'a>) {
        self.item.set(MaybeUninit::new(item));
    }

    #[inline(always)]
    fn update(&self, change: impl FnOnce(&mut Item<'a>)) {
        // SAFETY: as for `get`. Within a round, only one thread has to do with an item that changes.
        change(unsafe { (*self.item.as_ptr()).assume_init_mut() });
    }
}

impl<'a> Item<'a> {
    /// One that has made nothing.
    #[inline(always)]
    fn empty(fan: &'a Fan<'a>, ending: Ending) -> Self {
        Self {
            fan,
            rope: Rope::default(),
            first_entry: 0,
            end_entry: 0,
            tally: Tally::default(),
            ending,
            end: 0,
            next: None,
            frames: &[],
            sums: Sums::default(),
            position: Cell::new(0),
        }
    }
}
