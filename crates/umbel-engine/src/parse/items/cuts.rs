//! Finds the places where a list is likely to go from one element to the next.
//!
//! These only decide how work is divided. A cut counts only if a lane comes to it with the stack of its cell.

use super::pack::depth_after;
use super::{Fan, List};
use crate::tables::{Bracket, CutMasks, LONG_TOKEN_END, Symbol};
use crate::{Batch, Entry};
use core::cell::Cell;

/// A run of more brackets than this hides the depth at its start.
const MAX_BRACKET_RUN: u32 = 32;
/// So many tokens are searched for the best place to divide a list.
const SEARCH_TOKENS: u32 = 48;

/// What a search reads, in a form that stays in registers.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    slots: &'a [Cell<Entry>],
    links: &'a [Cell<u32>],
    brackets: &'a [Bracket],
    masks: &'a [CutMasks],
}

impl<'a> Scan<'a> {
    #[inline(always)]
    pub fn of(batch: &'a Batch<'a>) -> Self {
        Self {
            slots: batch.slots.slice(),
            links: batch.links.slice(),
            brackets: batch.tables.brackets.slice(),
            masks: batch.tables.cut_masks.slice(),
        }
    }

    #[inline(always)]
    fn at(self, slot: u32) -> (Symbol, Bracket) {
        let terminal = self.slots[slot as usize].get().terminal();
        (terminal, self.brackets[usize::from(terminal)])
    }

    /// The slot after the token in `slot`, or after its group if it opens one.
    #[inline(always)]
    fn after(self, slot: u32, bracket: Bracket) -> u32 {
        1 + if bracket.opens() { self.links[slot as usize].get().max(slot) } else { slot }
    }

    /// The terminal of the token that ends before `slot`, which is not the first of its part.
    #[inline(always)]
    pub fn terminal_before(self, slot: u32) -> Symbol {
        let terminal_at = |slot: u32| self.slots[slot as usize].get().terminal();
        terminal_at(slot - 1 - u32::from(terminal_at(slot - 1) == LONG_TOKEN_END))
    }

    /// The number of brackets that are open before `slot`. The links of brackets hold their partners, so it is read off
    /// the next other token.
    #[inline(always)]
    pub fn depth_before(self, slot: u32, end: u32) -> Option<u32> {
        let mut change = 0;
        for next in slot..end.min(slot + MAX_BRACKET_RUN) {
            match self.at(next).1 {
                Bracket::NONE => return Some(self.links[next as usize].get().wrapping_sub(change)),
                bracket => change = depth_after(change, bracket),
            }
        }
        None
    }

    /// The guesses whose lists can have one element end before `slot` and the next start there, and those of them for
    /// which that is all but certain.
    #[inline(always)]
    pub fn fitting_guesses(self, slot: u32) -> (u64, u64) {
        let before = self.masks[usize::from(self.at(slot).0)].before;
        let previous = &self.masks[usize::from(self.terminal_before(slot))];
        (previous.after & before, previous.surely_after & before)
    }
}

/// What a lane will meet.
pub(super) enum Outlook {
    /// The end of its group or part, soon.
    End,
    /// A slot where a list may be worth dividing.
    Cut(u32),
    NoCut,
}

/// Looks at the next `n_tokens` that a lane at `start` would parse for itself.
#[inline(never)]
pub(super) fn look_ahead<'a>(batch: &'a Batch<'a>, start: u32, end: u32, n_tokens: u32) -> Outlook {
    if end.saturating_sub(start) < n_tokens {
        return Outlook::End;
    }
    // A group that gets an item of its own costs the lane little, and one that is closed here holds the lane now.
    let (scan, cell_len) = (Scan::of(batch), batch.plan.cell_len);
    let (mut slot, mut n_own, mut outermost) = (start, 0, start);
    while n_own < n_tokens && slot < end {
        let (_, bracket) = scan.at(slot);
        let len = scan.after(slot, bracket) - slot;
        outermost = if bracket.closes() { slot } else { outermost };
        (slot, n_own) = (slot + len, n_own + if len > cell_len { 2 } else { len });
    }
    if slot >= end {
        return Outlook::End;
    }
    let [sequences, separated, operators] = batch.tables.shape.guess_tiers;
    let (mut slot, mut best, mut best_rank) = (outermost, Outlook::NoCut, u32::MAX);
    for _ in 0..SEARCH_TOKENS {
        slot = scan.after(slot, scan.at(slot).1);
        if slot >= end || best_rank == 0 || scan.at(slot).1.closes() {
            break;
        }
        let (fitting, sure) = scan.fitting_guesses(slot);
        let rank = match () {
            () if sure != 0 => 0,
            () if fitting & sequences != 0 => 2 - u32::from(scan.at(slot - 1).1.closes()),
            () if fitting & separated != 0 => 3,
            () if fitting & operators != 0 => 4,
            () => u32::MAX,
        };
        if rank < best_rank {
            (best, best_rank) = (Outlook::Cut(slot), rank);
        }
    }
    best
}

impl<'a> Fan<'a> {
    /// The first slot of the cell with this index.
    #[inline(always)]
    pub(super) fn cell_start(&self, index: u32) -> u32 {
        self.start + (index * self.cell_len).min(self.list.n_slots)
    }

    /// Where the item of a cell starts, if it has one.
    #[inline(never)]
    pub(super) fn cut_in(&self, batch: &'a Batch<'a>, index: u32) -> Option<u32> {
        let (scan, mut slot, end) =
            (Scan::of(batch), self.cell_start(index), self.cell_start(index + 1));
        let List { guess, enders, depth: own_depth, .. } = self.list;
        let is_sequence = batch.tables.shape.guess_tiers[0] >> guess & 1 != 0;
        let (mut depth, mut last_resort) = (scan.depth_before(slot, self.end)?, None);
        while slot < end {
            let (_, bracket) = scan.at(slot);
            if depth == own_depth {
                let ((fitting, sure), previous) =
                    (scan.fitting_guesses(slot), scan.terminal_before(slot));
                let is_likely = !is_sequence
                    || sure >> guess & 1 != 0
                    || previous == enders[0]
                    || previous == enders[1];
                if fitting >> guess & 1 != 0 && is_likely {
                    return Some(slot);
                } else if fitting >> guess & 1 != 0 && self.level == 0 && !bracket.opens() {
                    // No bracket around the list tells how its elements end.
                    last_resort = last_resort.or(Some(slot));
                }
            }
            let next = scan.after(slot, bracket);
            (slot, depth) =
                (next, if next == slot + 1 { depth_after(depth, bracket) } else { depth });
        }
        last_resort
    }
}
