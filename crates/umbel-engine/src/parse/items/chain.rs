//! Tells items, while they are being parsed, that their chain has reached them.
//!
//! A cell whose cut lies past the end of its list may parse well for a long way. If it could divide lists in its turn,
//! such work would multiply. So an item that has not been reached *parks* the rest of its work instead, in a fan that is
//! only queued if the chain does get there.
//!
//! An item is reached and finished in either order. Whoever does the second passes the news on to the next item.

use super::queue::{Queue, Ticket};
use super::{Fan, ItemCell};
use crate::{Batch, Ending, ptx};
use core::sync::atomic::Ordering::Relaxed;

/// The flags of an item's state. Its other bits are the address of what comes next, or zeros.
pub(super) const REACHED: u64 = 1;
const FINISHED: u64 = 2;
/// The address is that of a parked fan, and not of an item.
const PARKED: u64 = 4;

/// What comes after an item.
#[derive(Clone, Copy)]
pub(super) enum Sequel<'a> {
    Nothing,
    Item(&'a ItemCell<'a>),
    Parked(&'a Fan<'a>),
}

impl<'a> Sequel<'a> {
    #[inline(always)]
    pub fn item(self) -> Option<&'a ItemCell<'a>> {
        match self {
            Self::Nothing => None,
            Self::Item(item) => Some(item),
            Self::Parked(fan) => Some(&fan.items[0]),
        }
    }
}

impl<'a> ItemCell<'a> {
    #[inline(always)]
    pub(super) fn is_reached(&self) -> bool {
        self.state.load(Relaxed) & REACHED != 0
    }

    /// Notes that the item is finished, and if it has been reached, that so has what comes after it.
    #[inline(never)]
    pub(super) fn finish(&self, batch: &'a Batch<'a>, sequel: Sequel<'a>) {
        let mut state = FINISHED
            | match sequel {
                Sequel::Nothing => 0,
                Sequel::Item(item) => core::ptr::from_ref(item).expose_provenance() as u64,
                Sequel::Parked(fan) => {
                    ptx::add_after_writes(&batch.counters().agenda.n_unfinished, 0);
                    core::ptr::from_ref(fan).expose_provenance() as u64 | PARKED
                }
            };
        if self.state.fetch_or(state, Relaxed) & REACHED == 0 {
            return;
        }
        while let address @ 1.. = (state & !(REACHED | FINISHED | PARKED)) as usize {
            ptx::see_writes();
            if state & PARKED != 0 {
                // SAFETY: the address is that of a fan in the arena.
                return wake(batch, unsafe { &*core::ptr::with_exposed_provenance(address) });
            }
            // SAFETY: the address is that of an item in the arena.
            let next: &ItemCell = unsafe { &*core::ptr::with_exposed_provenance(address) };
            state = next.state.fetch_or(REACHED, Relaxed);
        }
    }
}

#[inline(always)]
fn wake<'a>(batch: &'a Batch<'a>, fan: &'a Fan<'a>) {
    let items = ptx::read_fresh(fan).items;
    items[0].state.store(REACHED, Relaxed);
    if Queue::Plain.add(batch, fan, 1).is_err() {
        Ticket { fan, index: 0 }.leave_empty(items, Ending::Full);
    }
}
