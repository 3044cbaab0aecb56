//! Chooses where in a piece a lane starts, and from which states.

use super::Position;
use crate::Batch;

/// How far to look for a better place than the first one found.
const SEARCH_TOKENS: u32 = 24;
/// The most states tried at one place.
const MAX_GUESSES: u32 = 8;

/// A place between two items of a list, with a bit for each of the tables' guesses that fits.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    pub position: Position,
    pub guesses: u64,
}

/// The next cut in the piece of `from`.
#[inline(never)]
pub(super) fn find_cut<'a>(batch: &'a Batch<'a>, from: Position) -> Option<Cut> {
    let (tables, tokens) = (&batch.tables, batch.tokens_of(from.piece));
    let first_slot = batch.piece(from.piece).first_slot.get();
    let skipped = (from.slot - first_slot) as usize;
    let previous = match skipped {
        0 => batch.tokens_of(from.piece - 1).last(),
        _ => tokens.get(skipped - 1),
    };
    let masks = tables.cut_masks.slice();
    let mut after = previous.map_or(u64::MAX, |token| masks[usize::from(token.terminal())].after);
    let mut best: Option<(usize, Cut)> = None;
    for (token, slot) in tokens.get(skipped..)?.iter().zip(from.slot..) {
        let mask = masks[usize::from(token.terminal())];
        let mut fitting = core::mem::replace(&mut after, mask.after) & mask.before;
        if batch.plan.guess_seed != 0 && mask.before != 0 {
            fitting = batch.plan.scramble(slot)
                & tables.shape.guess_tiers.iter().fold(0, |all, tier| all | tier);
        }
        if fitting != 0 {
            let tiers = &tables.shape.guess_tiers;
            let tier = tiers.iter().position(|tier| fitting & tier != 0)?;
            if best.is_none_or(|(best_tier, _)| tier < best_tier) {
                let mut guesses = fitting & tiers[tier];
                while guesses.count_ones() > MAX_GUESSES {
                    guesses ^= 1 << guesses.ilog2();
                }
                best = Some((tier, Cut { position: Position { slot, ..from }, guesses }));
            }
        }
        if best.is_some_and(|(tier, cut)| tier == 0 || slot - cut.position.slot >= SEARCH_TOKENS) {
            break;
        }
    }
    best.map(|(_, cut)| cut)
}
