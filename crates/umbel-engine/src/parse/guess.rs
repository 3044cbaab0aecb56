//! Chooses where in a piece a lane starts, and from which states.

use super::Position;
use crate::Batch;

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
    let tiers = [sequences, separated & !shunned, operators & !shunned, shunned];
    let better_than = |guesses: u64| {
        tiers.iter().take_while(|&tier| tier & guesses == 0).fold(0, |all, tier| all | tier)
            & allowed
    };

    let (masks, is_arbitrary) = (tables.cut_masks.slice(), batch.plan.guess_seed != 0);
    let mut after = previous.map_or(u64::MAX, |token| masks[usize::from(token.terminal())].after);
    let (mut best, mut wanted, mut last_slot) =
        (None, (sequences | separated | operators) & allowed, u32::MAX);
    for (token, slot) in tokens.get(skipped..)?.iter().zip(from.slot..) {
        let mask = masks[usize::from(token.terminal())];
        let fitting = core::mem::replace(&mut after, mask.after) & mask.before;
        let fitting = wanted
            & if is_arbitrary && mask.before != 0 { batch.plan.scramble(slot) } else { fitting };
        if fitting != 0 {
            let mut guesses =
                tiers.iter().map(|tier| tier & fitting).find(|&guesses| guesses != 0)?;
            wanted = better_than(guesses);
            while guesses.count_ones() > MAX_GUESSES {
                guesses ^= 1 << guesses.ilog2();
            }
            best = Some(Cut { position: Position { slot, ..from }, guesses });
            last_slot = last_slot.min(slot + SEARCH_TOKENS);
        }
        if wanted == 0 || slot >= last_slot {
            break;
        }
    }
    best
}
