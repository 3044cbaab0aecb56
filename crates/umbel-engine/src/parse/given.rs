//! Parses tokens that the caller already has, on one lane.

use super::{Frame, parse_groups};
use crate::{ArenaWord, Batch, Counters, Ending, Entry, Part, Piece, Plan, Tables, View};
use core::cell::Cell;
use core::slice;

/// Parses `tokens` on top of `stack`, or from the start if that is empty. Returns how that ended,
/// and how many tokens came before the one where it did.
///
/// # Safety
/// The tables must come from [`Tables::from_image`], and the tokens and the stack from them.
pub unsafe fn parse_given(
    tables: &Tables,
    stack: &[Frame],
    tokens: &mut [Entry],
    arena: &[ArenaWord],
) -> (Ending, usize) {
    let slots = Cell::from_mut(tokens).as_slice_of_cells();
    let part =
        Part { text: View::default(), origin: 0, first_piece: 0, n_pieces: 1, first_slot: 0 };
    let (piece, counters) = (Piece::default(), Counters::default());
    piece.end_slot.set(slots.len() as u32);
    let batch = Batch {
        tables: *tables,
        plan: Plan { work_limit: u64::MAX, fan_in: 2, ..Plan::default() },
        parts: slice::from_ref(&part).into(),
        carried: stack.into(),
        pieces: slice::from_ref(&piece).into(),
        slots: slots.into(),
        arena: arena.into(),
        counters: slice::from_ref(&counters).into(),
        ..Batch::default()
    };
    parse_groups(&batch, 0, 0..1);
    let progress = piece.runs.get().map(|run| run.progress.get());
    progress.map_or((Ending::Full, 0), |progress| (progress.ending, progress.end.slot as usize))
}
