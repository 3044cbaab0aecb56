//! Finds out which guesses were right, and lexes again where they were not.
//!
//! Each piece names the next piece whose guess is right if its own is. Only the chain of those
//! links from the start of the part counts, so a wrong guess never spreads. The pieces that a link passes over are
//! its *gap*, and are lexed again.

use super::lane::{Lane, bounded_text};
use super::passage::Passages;
use super::walk::{Walk, n_before};
use super::{LexEnd, Scanner};
use crate::interleave::Interleaved;
use crate::{Batch, Entry};
use core::sync::atomic::Ordering::Relaxed;

/// The most tokens that are read to mend the start of a piece.
const MAX_MENDED_TOKENS: usize = 16;

/// Each round of verifying marks this many times as much of the chain as the one before.
pub const VERIFY_RADIX: u32 = 4;

/// What is known of a piece's `entry`: nothing; that its guess is right; or that a walk from such a piece found it.
const UNKNOWN: u32 = 0;
const VERIFIED: u32 = 1;
const ALLOTTED: u32 = 2;

pub(crate) fn rejoin<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    let target = if batch.plan.repairs_in_order {
        index
    } else {
        find_rejoin(batch, index).unwrap_or(index)
    };
    piece.rejoin.set(target);
    piece.jumps[0].set(target);
    piece.entry.set(piece.start.get());
    let is_first = index == batch.part_of(index).first_piece;
    piece.standing.store(if is_first { VERIFIED } else { UNKNOWN }, Relaxed);
}

/// Lexes on from a piece's guess, until a token starts just where a later piece guessed one.
#[inline(always)]
fn find_rejoin<'a>(batch: &'a Batch<'a>, index: u32) -> Option<u32> {
    let (piece, part) = (batch.piece(index), batch.part_of(index));
    let (mut offset, exit) = (piece.start.get() as usize, piece.exit.get() as usize);
    if index == part.last_piece() {
        return None;
    } else if is_whole(batch, index) {
        return Some(index + 1);
    } else if exit == offset && index != part.first_piece
        || piece.skims.is_covered.get() && piece.lex_end.get() == LexEnd::Unknown
    {
        // Such a piece is likely to lie within a long token, which its neighbours would all read too.
        return None;
    }
    let mut walk = Walk::from_guess(batch, index, batch.stop_of(index).max(exit));
    for next in index + 1..=part.last_piece() {
        offset = walk.cross(next - 1, offset).ok()?;
        if offset == batch.piece(next).start.get() as usize && walk.is_plain(offset) {
            return Some(next);
        }
    }
    None
}

/// Whether a piece has been lexed right up to the next one's guess, or to the end of the part.
#[inline(always)]
fn is_whole(batch: &Batch, index: u32) -> bool {
    let piece = batch.piece(index);
    piece.lex_end.get() == LexEnd::Reached && piece.exit.get() as usize == batch.stop_of(index)
}

/// After round `r`, the first `VERIFY_RADIX^(r+1)` pieces of the chain are marked.
pub(crate) fn verify<'a>(batch: &'a Batch<'a>, index: u32, round: u32) {
    let (piece, parity) = (batch.piece(index), round as usize % 2);
    let (is_verified, mut target) =
        (piece.standing.load(Relaxed) == VERIFIED, piece.jumps[parity].get());
    for _ in 1..VERIFY_RADIX {
        if is_verified {
            batch.piece(target).standing.store(VERIFIED, Relaxed);
        }
        target = batch.piece(target).jumps[parity].get();
    }
    piece.jumps[1 - parity].set(target);
}

/// The last piece before a piece's rejoin. Where the chain ends early, that is the last of the part.
#[inline(always)]
fn last_of_gap(batch: &Batch, index: u32) -> u32 {
    let rejoin = batch.piece(index).rejoin.get();
    if rejoin == index { batch.part_of(index).last_piece() } else { rejoin - 1 }
}

/// Finds where the true tokens enter each piece between a verified piece and its rejoin, so that each can be repaired
/// by a thread of its own.
#[inline(always)]
pub(crate) fn allot<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    if piece.standing.load(Relaxed) != VERIFIED || last_of_gap(batch, index) == index {
        return;
    }
    let (rejoin, mut offset, mut head) = (piece.rejoin.get(), piece.start.get() as usize, index);
    let mut walk = Walk::from_truth(batch, index);
    for next in index + 1..=last_of_gap(batch, index) {
        walk.look_from(index, offset);
        let Ok(entry) = walk.cross(next - 1, offset) else { break };
        offset = entry;
        if walk.can_hand_over(entry) {
            batch.piece(head).rejoin.set(next);
            batch.piece(next).entry.set(entry as u32);
            batch.piece(next).standing.store(ALLOTTED, Relaxed);
            head = next;
        }
    }
    batch.piece(head).rejoin.set(if rejoin == index { head } else { rejoin });
}

/// Lexes the pieces from one whose entry is known up to its rejoin, though those that turn out to be right are kept.
pub(crate) fn repair<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    if piece.standing.load(Relaxed) == UNKNOWN {
        return;
    }
    let last = last_of_gap(batch, index);
    if last == index && piece.entry == piece.start && is_whole(batch, index) {
        return;
    }
    let mut lane = Lane::idle(batch);
    lane.scanner.use_passages(Passages::of(batch, index));
    // The pieces from a rejoin on count on these. A walk has got that far, so the work is bounded.
    let mut budget =
        if piece.rejoin.get() == index { batch.plan.repair_limit } else { u32::MAX } as usize;
    let (mut offset, mut lex_end) = (piece.entry.get() as usize, LexEnd::Reached);
    for index in index..=last {
        let piece = batch.piece(index);
        if !lex_end.is_reached() {
            piece.end_slot.set(piece.first_slot.get());
            piece.exit.set(offset as u32);
            continue;
        }
        let was_right = lex_end == LexEnd::Reached
            && (offset == piece.start.get() as usize || mend_start(batch, index, offset).is_some());
        if !was_right || matches!(piece.lex_end.get(), LexEnd::Unknown | LexEnd::InContext) {
            lane.scanner.extend(bounded_text(batch, index, offset + budget));
            lane.begin(index, offset);
            while lane.prepare(None) {
                Lane::burst(&mut [&mut lane]);
            }
            budget = budget.saturating_sub(piece.exit.get() as usize - offset);
        }
        (offset, lex_end) = (piece.exit.get() as usize, piece.lex_end.get());
    }
}

/// A wrong guess mostly falls into step with the true tokens, which start at `offset`, after a few. If those few
/// fit in the slots of the wrong ones, they are put there, and the rest of the piece is kept.
#[inline(never)]
fn mend_start<'a>(batch: &'a Batch<'a>, index: u32, mut offset: usize) -> Option<()> {
    let (piece, shape, slots) = (batch.piece(index), &batch.tables.shape, batch.slots_of(index));
    (shape.has_context == 0 && piece.lex_end.get() == LexEnd::Reached).then_some(())?;
    let (text, is_whole) = bounded_text(batch, index, piece.exit.get() as usize);
    let mut scanner = Scanner::new(&batch.tables, text, is_whole);
    let (mut mended, mut n_mended, mut n_wrong) = ([Entry::default(); MAX_MENDED_TOKENS], 0, 0);
    for _ in 0..MAX_MENDED_TOKENS {
        let start = batch.part_of(index).origin + offset as u32;
        n_wrong += n_before(&slots[n_wrong..], start);
        if slots.get(n_wrong)?.get().value() == start {
            let n_spare = n_wrong.checked_sub(n_mended)?;
            slots[n_spare..]
                .iter()
                .zip(&mended[..n_mended])
                .for_each(|(slot, &token)| slot.set(token));
            piece.first_slot.set(piece.first_slot.get() + n_spare as u32);
            return Some(());
        }
        let (end, tag) = scanner.scan(offset).filter(|_| !scanner.is_too_deep)?;
        if batch.plan.keeps_hidden || !Scanner::is_hidden(tag) {
            let len = Some((end - offset) as u32).filter(|&len| len <= shape.max_token_len)?;
            mended[n_mended] = Entry::new(start, tag + len);
            n_mended += 1;
        }
        offset = end;
    }
    None
}
