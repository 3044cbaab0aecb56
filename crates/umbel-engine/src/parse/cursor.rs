//! Reads tokens across the pieces of a group.

use super::Position;
use crate::tables::LONG_TOKEN_END;
use crate::{Batch, Ending, Entry};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    batch: &'a Batch<'a>,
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
        let offset = self.tokens.as_ptr().addr() - self.batch.slots.as_ptr().addr();
        Position { piece: self.piece, slot: (offset / size_of::<Entry>()) as u32 }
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

    /// Passes the token that `peek` gave, with its end if it is long.
    #[inline(always)]
    pub fn skip_token(&mut self) {
        let is_long = self.tokens.get(1).is_some_and(|next| next.terminal() == LONG_TOKEN_END);
        self.tokens = &self.tokens[1 + usize::from(is_long)..];
    }
}
