//! Parses tokens that the caller already has, on one lane.

use super::{Content, Frame, parse_groups};
use crate::pair::pair;
use crate::{
    ArenaWord, Batch, Counters, Ending, Entry, Memo, Part, Piece, Plan, Share, Tables, Tally, View,
};
use core::cell::Cell;
use core::slice;

/// Calls `work` on a batch whose one piece has these tokens. `None` if the arena is too small even for that.
pub(crate) fn with_batch<R>(
    (tables, memo): (&Tables, Memo),
    stack: &[Frame],
    tokens: &mut [Entry],
    (arena, work_limit): (&[ArenaWord], u64),
    work: impl for<'a> FnOnce(&'a Batch<'a>) -> R,
) -> Option<R> {
    let slots = Cell::from_mut(tokens).as_slice_of_cells();
    let part =
        Part { text: View::default(), origin: 0, first_piece: 0, n_pieces: 1, first_slot: 0 };
    let (piece, counters) = (Piece::default(), Counters::default());
    piece.end_slot.set(slots.len() as u32);
    // The links take the start of the arena, which the caller makes larger if that leaves too little.
    let n_links = if tables.brackets.is_empty() { 0 } else { slots.len() };
    let (links, arena) = arena.split_at_checked(n_links.div_ceil(size_of::<ArenaWord>() / 4))?;
    // SAFETY: arena words are aligned and may be written through a shared reference. A link is written before it is read.
    let links = unsafe { View::at(links.as_ptr().expose_provenance(), n_links) };
    Some(work(&Batch {
        links,
        tables: *tables,
        memo,
        plan: Plan { work_limit, fan_in: 2, large_group: Plan::LARGE_GROUP, ..Plan::default() },
        parts: slice::from_ref(&part).into(),
        carried: stack.into(),
        pieces: slice::from_ref(&piece).into(),
        slots: slots.into(),
        arena: arena.into(),
        counters: slice::from_ref(&counters).into(),
        ..Batch::default()
    }))
}

/// Parses `tokens` on top of `stack`, or from the start if that is empty. Returns how that ended,
/// how many tokens came before the one where it did, and what was built. Unless that was
/// a failure, `keep` gets the new entries a stretch at a time, last first. `keep_stack` gets the
/// stack as it was before that token. `limits` are the arena and the most steps.
///
/// # Safety
/// The tables must come from [`Tables::from_image`], and the memo, the tokens and the stack from them.
pub unsafe fn parse_given(
    (tables, memo): (&Tables, Memo),
    stack: &[Frame],
    tokens: &mut [Entry],
    limits: (&[ArenaWord], u64),
    mut keep: impl FnMut(&[Entry]),
    keep_stack: impl FnOnce(&[Frame]),
) -> (Ending, usize, Tally) {
    with_batch((tables, memo), stack, tokens, limits, |batch| {
        if !batch.links.is_empty() {
            pair(batch, 0, Share::ALL);
        }
        parse_groups(batch, 0, 0..1);
        let Some(run) = batch.piece(0).parsing.runs.get() else {
            return (Ending::Full, 0, Tally::default());
        };
        let progress = run.progress.get();
        keep_stack(progress.frames);
        let has_entries = matches!(progress.ending, Ending::Accepted | Ending::Paused);
        for segment in progress.rope.segments().filter(|_| has_entries) {
            if let Content::Entries(entries) = segment.content {
                keep(entries);
            }
        }
        (progress.ending, progress.end.slot as usize, progress.tally)
    })
    .unwrap_or((Ending::Full, 0, Tally::default()))
}
