//! Lexes in pieces where matches depend on the lexer's state.
//!
//! Every piece is lexed from a guessed state. A pass over each file's pieces then *forecasts* the true state at each, and
//! those whose tokens do not hold for it are lexed again, side by side. After a few such rounds, a last pass *settles* the
//! file: it follows the true state, and itself lexes any piece that still does not hold. Only that pass has to be right.

use super::actor::Actor;
use super::carry::{Carry, Exit, Footing, Status};
use super::lane::{Lane, bounded_text};
use super::passage::Passages;
use super::{burst, staged};
use crate::Batch;
use crate::interleave::{Interleaved, interleave};
use crate::warp::Warp;
use core::borrow::{Borrow, BorrowMut};

/// A lane with the rest of the lexer's state.
struct ActingLane<'a> {
    lane: Lane<'a>,
    actor: Actor,
    /// The piece in hand.
    index: Option<u32>,
}

impl<'a> ActingLane<'a> {
    #[inline(always)]
    fn idle(batch: &'a Batch<'a>) -> Self {
        Self { lane: Lane::idle(batch), actor: Actor::default(), index: None }
    }

    /// Takes up piece `index`, at `entry`, in the state of `carry` or else in the one that the lane is in.
    #[inline(never)]
    fn begin(&mut self, index: u32, entry: usize, carry: Option<&Carry>) {
        if let Some(carry) = carry {
            self.actor.restore(&mut self.lane.scanner, carry);
        }
        self.lane.begin(index, entry);
        self.actor.seen_slot = self.lane.next_slot();
        self.index = Some(index);
    }

    /// As [`Lane::prepare`]. A piece that is finished gets its exit.
    #[inline(always)]
    fn prepare(&mut self) -> bool {
        if self.lane.prepare(Some(&mut self.actor)) {
            return true;
        }
        if let Some(index) = self.index.take() {
            let piece = self.lane.batch.piece(index);
            self.actor.note_previous(&mut self.lane);
            let exit = self.actor.exit(&self.lane.scanner, piece.exit.get());
            let has_footing = exit.has_footing && piece.lex_end.get().is_reached();
            piece.state.exit.set(Exit { has_footing, ..exit });
            piece.state.status.set(Status::Lexed);
        }
        false
    }
}

impl<'a> Borrow<Lane<'a>> for ActingLane<'a> {
    #[inline(always)]
    fn borrow(&self) -> &Lane<'a> {
        &self.lane
    }
}

impl<'a> BorrowMut<Lane<'a>> for ActingLane<'a> {
    #[inline(always)]
    fn borrow_mut(&mut self) -> &mut Lane<'a> {
        &mut self.lane
    }
}

impl Interleaved for ActingLane<'_> {
    #[inline(always)]
    fn burst(lanes: &mut [&mut Self]) {
        burst::burst(lanes, burst::SHORT_BURST_BYTES);
    }

    #[inline(always)]
    fn burst_in_warp(&mut self, warp: Warp, is_ready: bool) {
        staged::burst(&mut self.lane, warp, is_ready);
    }
}

/// Lexes each piece that is guessed or stale, from its entry.
#[inline(always)]
pub(crate) fn lex_with_state<'a>(batch: &'a Batch<'a>, pieces: impl Iterator<Item = u32>) {
    let mut pieces = pieces.filter(|&index| batch.piece(index).state.status.get() != Status::Lexed);
    interleave::<_, 8>(
        batch,
        || ActingLane::idle(batch),
        |own| {
            while !own.prepare() {
                let Some(index) = pieces.next() else { return false };
                let state = &batch.piece(index).state;
                if state.status.get() == Status::Guessed {
                    own.lane.read_as_guess(index);
                } else {
                    own.lane.read_with_passages(index);
                }
                let entry = state.entry.get();
                own.begin(index, entry.footing.offset as usize, Some(&entry));
            }
            true
        },
    );
}

/// Gives each piece of a part the entry that the pieces before it seem to leave, and makes it stale if that matters.
#[inline(always)]
pub(crate) fn forecast<'a>(batch: &'a Batch<'a>, part: u32) {
    let (part, mut carry, mut has_footing) = (&batch.parts[part as usize], Carry::default(), true);
    for index in part.first_piece..=part.last_piece() {
        let (piece, state) = (batch.piece(index), &batch.piece(index).state);
        let (entry, exit) = (state.entry.get(), state.exit.get());
        if !has_footing {
            carry = Carry { flag: carry.flag, saved: carry.saved, ..entry };
        }
        if carry.footing.offset as usize >= batch.stop_of(index) && index != part.last_piece() {
            has_footing = true;
            continue;
        }
        if !state.holds_for(&carry) || !piece.lex_end.get().is_reached() {
            state.entry.set(carry);
            state.status.set(Status::Stale);
        }
        // A wrong guess mostly falls into step. One that ends within something has more likely taken a closing quote
        // for an opening one, and must not spoil the next piece.
        let footing = &exit.carry.footing;
        has_footing = exit.has_footing
            && (entry.footing.is(&carry.footing) || footing.is(&Footing::plain(footing.offset)));
        carry = exit.after(&carry);
    }
}

/// Follows the true state through a part, and lexes each piece whose tokens do not hold for it.
#[inline(always)]
pub(crate) fn settle<'a>(batch: &'a Batch<'a>, part: u32) {
    let (part, mut own) = (&batch.parts[part as usize], ActingLane::idle(batch));
    own.lane.scanner.use_passages(Passages::of(batch, part.first_piece));
    // There is no carry where only the lane knows the state, at the exit of the piece that it has just lexed.
    let (mut carry, mut exit) = (Some(Carry::default()), 0);
    let (mut budget, mut has_given_up) = (batch.plan.repair_limit as usize, false);
    for index in part.first_piece..=part.last_piece() {
        let (piece, state) = (batch.piece(index), &batch.piece(index).state);
        let is_last = index == part.last_piece() && piece.lex_end.get().is_reached();
        if has_given_up {
            piece.end_slot.set(piece.first_slot.get());
        } else if let Some(entry) = &carry
            && state.holds_for(entry)
            && (state.exit.get().has_footing || is_last)
        {
            carry = Some(state.exit.get().after(entry));
        } else {
            let entry = carry.map_or(exit, |it| it.footing.offset as usize);
            own.lane.scanner.extend(bounded_text(batch, index, entry + budget));
            own.begin(index, entry, carry.as_ref());
            while own.prepare() {
                ActingLane::burst(&mut [&mut own]);
            }
            carry = Some(state.exit.get()).filter(|exit| exit.has_footing).map(|exit| exit.carry);
            exit = piece.exit.get() as usize;
            budget = budget.saturating_sub(exit - entry);
            has_given_up = budget == 0 || !piece.lex_end.get().is_reached();
        }
    }
}
