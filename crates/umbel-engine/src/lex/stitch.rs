//! Finds out which guesses were right, and lexes again where they were not.
//!
//! Each piece names the next piece whose guess is right if its own is. Only the chain of those
//! links from the start of the part counts, so a wrong guess never spreads.

use super::lane::{Lane, bounded_text};
use super::{LexEnd, Scanner};
use crate::tables::LONG_TOKEN_END;
use crate::{Batch, Entry};

use crate::interleave::Interleaved;
use core::sync::atomic::Ordering::Relaxed;

/// The most tokens that are read to mend the start of a piece.
const MAX_MENDED_TOKENS: usize = 16;

pub(crate) fn rejoin<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    let target = if batch.plan.repairs_in_order {
        index
    } else {
        find_rejoin(batch, index).unwrap_or(index)
    };
    piece.rejoin.set(target);
    piece.jumps[0].set(target);
    piece.is_verified.store((index == batch.part_of(index).first_piece).into(), Relaxed);
}

/// Lexes on from a piece's exit, until a token starts just where a later piece guessed one.
fn find_rejoin<'a>(batch: &'a Batch<'a>, index: u32) -> Option<u32> {
    let piece = batch.piece(index);
    // A piece keeps no context, so one that ended in any has to be read again to find it.
    let mut offset = match piece.lex_end.get() {
        LexEnd::Reached => piece.exit.get(),
        LexEnd::InContext => piece.start.get(),
        _ => return None,
    } as usize;
    let (text, is_whole) =
        bounded_text(batch, index, piece.exit.get() as usize + batch.plan.guess_reach as usize);
    let mut scanner = Scanner::new(&batch.tables, text, is_whole);
    let part = batch.part_of(index);
    for next in index + 1..=part.last_piece() {
        let start = batch.piece(next).start.get() as usize;
        // A wrong guess mostly falls into step after a few tokens, and then its exit is right.
        let (passed, mut tokens) = (batch.piece(next - 1), batch.tokens_of(next - 1));
        while offset < start {
            let file_offset = part.origin + offset as u32;
            tokens =
                &tokens[tokens.iter().take_while(|token| token.value() < file_offset).count()..];
            let is_in_step = tokens.first().is_some_and(|token| token.value() == file_offset);
            offset = match is_in_step
                && batch.tables.shape.has_context == 0
                && passed.lex_end.get() == LexEnd::Reached
            {
                true => passed.exit.get() as usize,
                false => scanner.scan(offset)?.0,
            };
        }
        if offset == start && scanner.context.is_plain(offset) {
            return Some(next);
        }
    }
    None
}

/// After round `r`, the first `2^(r+1)` pieces of the chain are marked.
pub(crate) fn verify<'a>(batch: &'a Batch<'a>, index: u32, round: u32) {
    let (piece, parity) = (batch.piece(index), round as usize % 2);
    let target = batch.piece(piece.jumps[parity].get());
    if piece.is_verified.load(Relaxed) != 0 {
        target.is_verified.store(1, Relaxed);
    }
    piece.jumps[1 - parity].set(target.jumps[parity].get());
}

/// Lexes the pieces between a verified piece and its rejoin. Where the chain ends early, that is
/// the whole rest of the part, though pieces that turn out to be right are kept.
pub(crate) fn repair<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    if piece.is_verified.load(Relaxed) == 0 || piece.rejoin.get() == index + 1 {
        return;
    }
    let last = if piece.rejoin.get() == index {
        batch.part_of(index).last_piece()
    } else {
        piece.rejoin.get() - 1
    };
    let mut lane = Lane::idle(batch);
    let mut budget = batch.plan.repair_limit as usize;
    let mut bound = 0;
    let (mut offset, mut lex_end) = (piece.start.get() as usize, LexEnd::Reached);
    for index in index..=last {
        let piece = batch.piece(index);
        if matches!(lex_end, LexEnd::Starved | LexEnd::Unknown) {
            piece.end_slot.set(piece.first_slot.get());
            piece.exit.set(offset as u32);
            continue;
        }
        let was_right = lex_end == LexEnd::Reached
            && (offset == piece.start.get() as usize || mend_start(batch, index, offset).is_some());
        if !was_right || matches!(piece.lex_end.get(), LexEnd::Unknown | LexEnd::InContext) {
            // The scanner is kept where it can be, since it remembers its dead ends.
            let wanted = (offset + budget).min(batch.part_of(index).text.len());
            if wanted > bound {
                bound = wanted;
                lane.read_up_to(index, bound);
            }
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
        let is_wrong = |token: Entry| token.value() < start || token.terminal() == LONG_TOKEN_END;
        n_wrong += slots[n_wrong..].iter().position(|slot| !is_wrong(slot.get()))?;
        if slots[n_wrong].get().value() == start {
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
