//! Finds the places where a list is likely to go from one element to the next.
//!
//! These only decide how work is divided. A cut counts only if a lane comes to it with the stack of its cell.

use super::pack::depth_after;
use super::{Fan, List};
use crate::Batch;
use crate::tables::{Bracket, LONG_TOKEN_END, Symbol};

/// A run of more brackets than this hides the depth at its start.
const MAX_BRACKET_RUN: u32 = 32;

#[inline(always)]
fn terminal_at(batch: &Batch, slot: u32) -> Symbol {
    batch.slots[slot as usize].get().terminal()
}

/// The terminal of the token that ends before `slot`, which is not the first of its part.
#[inline(always)]
pub(super) fn terminal_before(batch: &Batch, slot: u32) -> Symbol {
    match terminal_at(batch, slot - 1) {
        LONG_TOKEN_END => terminal_at(batch, slot - 2),
        terminal => terminal,
    }
}

/// The number of brackets that are open before `slot`. The links of brackets hold their partners, so it is read off
/// the next other token.
#[inline(always)]
pub(super) fn depth_before(batch: &Batch, slot: u32, end: u32) -> Option<u32> {
    let mut change = 0;
    for next in slot..end.min(slot + MAX_BRACKET_RUN) {
        match batch.tables.bracket(terminal_at(batch, next)) {
            Bracket::NONE => return Some(batch.links[next as usize].get().wrapping_sub(change)),
            bracket => change = depth_after(change, bracket),
        }
    }
    None
}

/// The guesses whose lists can have one element end with `previous` and the next start with `next`, and those of them
/// for which that is all but certain.
#[inline(always)]
pub(super) fn fitting_guesses(batch: &Batch, previous: Symbol, next: Symbol) -> (u64, u64) {
    let masks = &batch.tables.cut_masks;
    let (before, previous) = (masks[usize::from(next)].before, &masks[usize::from(previous)]);
    (previous.after & before, previous.surely_after & before)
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
pub(super) fn look_ahead(batch: &Batch, start: u32, end: u32, mut n_tokens: u32) -> Outlook {
    if end.saturating_sub(start) < n_tokens {
        return Outlook::End;
    }
    let [sequences, separated, operators] = batch.tables.shape.guess_tiers;
    let (mut slot, mut previous, mut best, mut best_rank) = (start, None, None, u32::MAX);
    while n_tokens > 0 {
        if slot >= end {
            return Outlook::End;
        }
        let terminal = terminal_at(batch, slot);
        let (bracket, mut next) = (batch.tables.bracket(terminal), slot + 1);
        if bracket.closes() {
            // The lane is within a small group, and what has been found so far is too.
            (best, best_rank) = (None, u32::MAX);
        } else if let Some(previous) = previous.filter(|_| best_rank > 0) {
            let (fitting, sure) = fitting_guesses(batch, previous, terminal);
            let rank = match () {
                () if sure != 0 => 0,
                () if fitting & sequences != 0 => {
                    2 - u32::from(batch.tables.bracket(previous).closes())
                }
                () if fitting & separated != 0 => 3,
                () if fitting & operators != 0 => 4,
                () => u32::MAX,
            };
            if rank < best_rank {
                (best, best_rank) = (Some(slot), rank);
            }
        }
        if let Some(closer) = bracket.opens().then(|| batch.closer_of(slot)).flatten() {
            next = closer + 1;
        }
        n_tokens = n_tokens.saturating_sub(if next - slot > batch.plan.cell_len {
            2
        } else {
            next - slot
        });
        (slot, previous) = (next, Some(terminal_before(batch, next)));
    }
    best.map_or(Outlook::NoCut, Outlook::Cut)
}

impl Fan<'_> {
    /// The first slot of the cell with this index.
    #[inline(always)]
    pub(super) fn cell_start(&self, index: u32) -> u32 {
        self.start + (index * self.cell_len).min(self.list.n_slots)
    }

    /// Where the item of a cell starts, if it has one.
    #[inline(never)]
    pub(super) fn cut_in(&self, batch: &Batch, index: u32) -> Option<u32> {
        let (mut slot, end) = (self.cell_start(index), self.cell_start(index + 1));
        let (List { guess, enders, .. }, mut depth) =
            (self.list, depth_before(batch, slot, self.end)?);
        let is_sequence = batch.tables.shape.guess_tiers[0] >> guess & 1 != 0;
        let (mut previous, mut last_resort) = (terminal_before(batch, slot), None);
        while slot < end {
            let terminal = terminal_at(batch, slot);
            let bracket = batch.tables.bracket(terminal);
            if depth == self.list.depth {
                let (fitting, sure) = fitting_guesses(batch, previous, terminal);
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
            match bracket.opens().then(|| batch.closer_of(slot)).flatten() {
                Some(closer) => slot = closer + 1,
                None => (slot, depth) = (slot + 1, depth_after(depth, bracket)),
            }
            previous = terminal_before(batch, slot);
        }
        last_resort
    }
}
