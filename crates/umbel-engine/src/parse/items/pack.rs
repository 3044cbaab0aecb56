//! Moves the tokens of each part side by side, so that slots count tokens, and notes the depth of brackets at each.

use crate::tables::Bracket;
use crate::{Batch, PAIR_FAN_IN, Share};

/// What some tokens add up to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    n_slots: u32,
    /// The opening brackets less the closing ones. It may wrap around.
    depth: u32,
}

impl Span {
    #[inline(always)]
    fn then(self, next: Self) -> Self {
        Self { n_slots: self.n_slots + next.n_slots, depth: self.depth.wrapping_add(next.depth) }
    }
}

/// The depth after a token.
#[inline(always)]
pub(super) fn depth_after(depth: u32, bracket: Bracket) -> u32 {
    depth.wrapping_add(bracket.opens().into()).wrapping_sub(bracket.closes().into())
}

/// Sums each group of pieces of this level in its first piece. Each of its other members notes what comes before it.
#[inline(always)]
pub(crate) fn count<'a>(batch: &'a Batch<'a>, level: u32, share: Share) {
    batch.each_piece(share, |first| {
        let Some(members) = batch.members_at(first, level, PAIR_FAN_IN) else { return };
        let mut total = Span::default();
        if level == 0 {
            let tokens = batch.tokens_of(first);
            let brackets = tokens.iter().map(|token| batch.tables.bracket(token.terminal()));
            total = Span { n_slots: tokens.len() as u32, depth: brackets.fold(0, depth_after) };
        } else {
            for member in members.map(|member| &batch.piece(member).parsing) {
                member.before.set(total);
                total = total.then(member.total.get());
            }
        }
        batch.piece(first).parsing.total.set(total);
    });
}

/// Copies each piece's tokens to their place in `packed`, which the caller then makes the batch's slots.
#[inline(always)]
pub(crate) fn pack<'a>(batch: &'a Batch<'a>, _: u32, share: Share) {
    batch.each_piece(share, |index| {
        let (part, piece) = (batch.part_of(index), batch.piece(index));
        let (mut rank, mut unit, mut before) = (index - part.first_piece, 1u32, Span::default());
        while rank > 0 {
            unit = unit.saturating_mul(PAIR_FAN_IN);
            if !rank.is_multiple_of(unit) {
                before = before.then(batch.piece(part.first_piece + rank).parsing.before.get());
                rank -= rank % unit;
            }
        }
        let (tokens, first_slot) = (batch.tokens_of(index), part.first_slot + before.n_slots);
        let slots = first_slot as usize..first_slot as usize + tokens.len();
        let mut depth = before.depth;
        for ((&token, slot), link) in
            tokens.iter().zip(&batch.packed[slots.clone()]).zip(&batch.links[slots.clone()])
        {
            slot.set(token);
            link.set(depth);
            depth = depth_after(depth, batch.tables.bracket(token.terminal()));
        }
        piece.first_slot.set(first_slot);
        piece.end_slot.set(slots.end as u32);
    });
}
