//! Chooses where in a piece a lane starts, and from which states.

use super::Position;
use crate::Batch;
use crate::tables::CutMasks;

/// How far to look for a better place than the first one found. A stitcher parses about this many
/// tokens in the time that a few poor attempts take.
const SEARCH_TOKENS: u32 = 64;
/// The most states tried at one place.
const MAX_GUESSES: u32 = 8;

/// A place between two items of a list, with a bit for each of the tables' guesses that fits.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub position: Position,
    pub guesses: u64,
}

/// The next cut in the piece of `from`. Of the `allowed` guesses, `shunned` ones count only where no
/// other is near.
#[inline(never)]
pub(super) fn find_cut<'a>(
    batch: &'a Batch<'a>,
    from: Position,
    allowed: u64,
    shunned: u64,
) -> Option<Cut> {
    let (tables, tokens) = (&batch.tables, batch.tokens_of(from.piece));
    let skipped = (from.slot - batch.piece(from.piece).first_slot.get()) as usize;
    let previous = match skipped {
        0 => batch.tokens_of(from.piece - 1).last(),
        _ => tokens.get(skipped - 1),
    };
    let [sequences, separated, operators] = tables.shape.guess_tiers;
    let (masks, is_arbitrary) = (tables.cut_masks.slice(), batch.plan.guess_seed != 0);
    let unknown = CutMasks { after: u64::MAX, ..CutMasks::default() };
    let mut previous = previous.map_or(unknown, |token| masks[usize::from(token.terminal())]);
    let (mut best, mut best_rank, mut last_slot) = (None, usize::MAX, u32::MAX);
    for (token, slot) in tokens.get(skipped..)?.iter().zip(from.slot..) {
        let CutMasks { after, surely_after, .. } =
            core::mem::replace(&mut previous, masks[usize::from(token.terminal())]);
        let before = previous.before;
        let fitting =
            if is_arbitrary && before != 0 { batch.plan.scramble(slot) } else { after & before };
        let fitting = fitting & allowed & (sequences | separated | operators);
        let ranks = [
            surely_after,
            sequences & !shunned,
            separated & !shunned,
            operators & !shunned,
            u64::MAX,
        ];
        if let Some(rank) = ranks.iter().take(best_rank).position(|guesses| guesses & fitting != 0)
        {
            let mut guesses = ranks[rank] & fitting;
            while guesses.count_ones() > MAX_GUESSES {
                guesses ^= 1 << guesses.ilog2();
            }
            (best, best_rank) = (Some(Cut { position: Position { slot, ..from }, guesses }), rank);
            last_slot = last_slot.min(slot + SEARCH_TOKENS);
        }
        if best_rank == 0 || slot >= last_slot {
            break;
        }
    }
    best
}
