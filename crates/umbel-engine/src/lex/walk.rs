//! Follows the tokens of a part without writing them, and passes what other lanes have read already.

use super::lane::bounded_text;
use super::passage::Passages;
use super::{LexEnd, Scanner};
use crate::tables::LONG_TOKEN_END;
use crate::{Batch, Entry};
use core::cell::Cell;

pub(super) struct Walk<'a> {
    batch: &'a Batch<'a>,
    scanner: Scanner<'a>,
    takes_detours: bool,
}

impl<'a> Walk<'a> {
    /// A walk from a guess in piece `index`, which reads only so far past `offset`.
    #[inline(always)]
    pub fn from_guess(batch: &'a Batch<'a>, index: u32, offset: usize) -> Self {
        let mut scanner = Scanner::new(&batch.tables, &[], false);
        scanner.read_rationed(batch, index, offset);
        Self { batch, scanner, takes_detours: batch.plan.spreads_repairs }
    }

    /// A walk from the true start of piece `index`, which reads as much in all as a repair may. It sees no text until
    /// [`Self::look_from`] is called.
    #[inline(always)]
    pub fn from_truth(batch: &'a Batch<'a>, index: u32) -> Self {
        let mut scanner = Scanner::new(&batch.tables, &[], false);
        scanner.ration(batch.piece(index).start.get() as usize + batch.plan.repair_limit as usize);
        scanner.use_passages(Passages::of(batch, index));
        Self { batch, scanner, takes_detours: batch.plan.spreads_repairs }
    }

    /// A walk over piece `index` and its last token, for while the passages are being found.
    #[inline(always)]
    pub fn without_passages(batch: &'a Batch<'a>, index: u32) -> Self {
        let (text, is_whole) =
            bounded_text(batch, index, batch.stop_of(index) + batch.plan.lane_reach());
        Self { batch, scanner: Scanner::new(&batch.tables, text, is_whole), takes_detours: false }
    }

    /// Lets the walk see as far past `offset` as a repair may read, so that it soon gives up on a longer token.
    #[inline(always)]
    pub fn look_from(&mut self, index: u32, offset: usize) {
        self.scanner.extend(bounded_text(
            self.batch,
            index,
            offset + self.batch.plan.repair_limit as usize,
        ));
    }

    /// Whether the lexer at `offset` is in the context that lanes guess.
    #[inline(always)]
    pub fn is_plain(&self, offset: usize) -> bool {
        self.scanner.context.is_plain(offset)
    }

    /// Whether a lane that starts at `offset` would know all that the walk does. Without the walk's dead ends, each
    /// such lane could read an unclosed comment to the end of the file again.
    #[inline(always)]
    pub fn can_hand_over(&self, offset: usize) -> bool {
        self.is_plain(offset) && self.scanner.dead_until <= offset
    }

    /// From a token at `offset`, finds the first that starts after piece `index`. The error is the start of a token
    /// whose end is out of reach.
    #[inline(never)]
    pub fn cross(&mut self, index: u32, mut offset: usize) -> Result<usize, usize> {
        let (batch, piece, stop) = (self.batch, self.batch.piece(index), self.batch.stop_of(index));
        let (origin, mut tokens) = (batch.part_of(index).origin, batch.slots_of(index));
        let has_context = batch.tables.shape.has_context != 0;
        // The piece's own exit is right for a walk that is in step with it. A piece keeps no context, though.
        let exit = piece.exit.get() as usize;
        let has_exit = piece.lex_end.get() == LexEnd::Reached || !has_context;
        while offset < stop {
            let is_plain = self.is_plain(offset);
            tokens = &tokens[n_before(tokens, origin + offset as u32)..];
            // A wrong guess mostly falls into step after a few tokens.
            let is_in_step = is_plain && offset == piece.start.get() as usize
                || !has_context
                    && tokens.first().is_some_and(|it| it.get().value() == origin + offset as u32);
            let detour = || piece.passages.iter().find_map(|it| it.detour_from(offset));
            let known = match is_in_step && has_exit && exit > offset {
                true => Some(exit),
                false => (self.takes_detours && is_plain).then(detour).flatten(),
            };
            offset = match known {
                Some(end) => {
                    self.scanner.allow(end - offset);
                    end
                }
                None => self.scanner.scan(offset).ok_or(offset)?.0,
            };
        }
        Ok(offset)
    }

    /// The same, or else the start of that token; or `offset` itself, if the context there is not plain.
    #[inline(always)]
    pub fn cross_or_stop(&mut self, index: u32, offset: usize) -> usize {
        match self.cross(index, offset) {
            Ok(end) if self.is_plain(end) => end,
            Err(start) if self.batch.tables.shape.has_context == 0 => start,
            _ => offset,
        }
    }
}

/// The number of entries of tokens that start before the file offset `start`. It gallops, since they are mostly few.
#[inline(always)]
pub(super) fn n_before(tokens: &[Cell<Entry>], start: u32) -> usize {
    let is_before = |slot: &Cell<Entry>| slot.get().value() < start;
    let mut bound = 1;
    while tokens.get(bound - 1).is_some_and(is_before) {
        bound *= 2;
    }
    let count =
        bound / 2 + tokens[bound / 2..tokens.len().min(bound - 1)].partition_point(is_before);
    count + usize::from(tokens.get(count).is_some_and(|it| it.get().terminal() == LONG_TOKEN_END))
}
