//! Reads tokens across the pieces of a group.

use super::Position;
use crate::tables::LONG_TOKEN_END;
use crate::{Batch, Ending, Entry};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub batch: &'a Batch<'a>,
    pub piece: u32,
    /// The last piece that may be read.
    pub last_piece: u32,
    /// The tokens left in `piece`.
    pub tokens: &'a [Entry],
}

impl<'a> Cursor<'a> {
    pub fn idle(batch: &'a Batch<'a>) -> Self {
        Self { batch, piece: 0, last_piece: 0, tokens: &[] }
    }

    pub fn move_to(&mut self, position: Position) {
        let skipped = position.slot - self.batch.piece(position.piece).first_slot.get();
        self.piece = position.piece;
        self.tokens = &self.batch.tokens_of(position.piece)[skipped as usize..];
    }

    #[inline(always)]
    pub fn position(&self) -> Position {
        Position { piece: self.piece, slot: self.batch.slot_of(self.tokens.as_ptr()) }
    }

    /// The next token, which may be in a later piece.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Entry, Ending> {
        loop {
            if let Some(&token) = self.tokens.first() {
                return Ok(token);
            } else if self.piece == self.last_piece {
                return Err(Ending::Paused);
            }
            self.piece += 1;
            self.tokens = self.batch.tokens_of(self.piece);
        }
    }

    /// Moves past the bracket that closes the one in the slot `opener`. Returns false if that has no partner.
    #[inline(always)]
    pub fn leave_group(&mut self, opener: u32) -> Result<bool, Ending> {
        let Some(closer) = self.batch.closer_of(opener) else { return Ok(false) };
        match self.tokens.get((closer - self.position().slot) as usize..) {
            Some(rest @ [_, ..]) => self.tokens = rest,
            _ => self.move_to_later_piece(closer)?,
        }
        self.skip_token();
        Ok(true)
    }

    #[cold]
    fn move_to_later_piece(&mut self, slot: u32) -> Result<(), Ending> {
        let pieces = &self.batch.pieces[self.piece as usize..=self.last_piece as usize];
        let n_before = pieces.partition_point(|piece| piece.end_slot.get() <= slot);
        if n_before == pieces.len() {
            return Err(Ending::Paused);
        }
        self.move_to(Position { piece: self.piece + n_before as u32, slot });
        Ok(())
    }

    /// The slots up to the partner of the next token, which is an opening bracket; or else up to the last token.
    #[inline(always)]
    pub fn group_len(&self) -> u32 {
        let slot = self.position().slot;
        let end = || self.batch.piece(self.last_piece).end_slot.get();
        self.batch.closer_of(slot).unwrap_or_else(end) - slot
    }

    /// Passes the token that `peek` gave, with its end if it is long.
    #[inline(always)]
    pub fn skip_token(&mut self) {
        let is_long = self.tokens.get(1).is_some_and(|next| next.terminal() == LONG_TOKEN_END);
        self.tokens = &self.tokens[1 + usize::from(is_long)..];
    }
}
