//! Moves the pieces' starts to where tokens almost surely start, in a lexer whose tokens can span lines.
//!
//! Nothing in a piece says whether it starts within a comment or a long string. But at the start of a line the lexer
//! can be in only a few states, which `skim_states` lists. A *rank* is an index into that list.
//!
//! 1. Each piece is *skimmed* from each of those states: the automaton runs over it, and writes no tokens.
//! 2. In a long part, the skims of each group of pieces are joined, so that the next step can pass a group at once.
//! 3. Each piece follows the skims from the start of its part, each from the state that the one before ended in, and
//!    moves its start to the next end of a token.
//!
//! A skim approximates whatever would need the scanner. Its results are only guesses, which are verified like any
//! others. The starts stay in order, though the pieces within one token may all come to start at its end.

use super::automaton::Automaton;
use crate::tables::{LEX_HIGH_BYTE, MAX_SKIM_STATES};
use crate::{Batch, Tables};
use core::cell::Cell;

/// The pieces of a group. A part with no more than this needs no joining.
pub const SKIM_GROUP_PIECES: u32 = 64;
/// The most pieces within one token that are left to the lane where it starts. Passages take a longer token sooner.
const MAX_EMPTIED_PIECES: u32 = 16;
/// In place of an offset, where no token ends in the piece.
const NO_END: u32 = u32::MAX;

/// What becomes of one state over one piece.
#[derive(Default)]
#[repr(C)]
struct Skim {
    /// The end of the first token that leaves the lexer in its first mode, or [`NO_END`].
    first_end: Cell<u32>,
    /// The rank at the start of the next piece.
    exit: Cell<u16>,
    /// In the first piece of a group, the rank at the start of the next group.
    group_exit: Cell<u16>,
}

/// What skimming notes about a piece.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Skims {
    by_rank: [Skim; MAX_SKIM_STATES],
    /// Whether the piece seems to lie within a token that is too long for one lane, and so has kept its start.
    pub(super) is_covered: Cell<bool>,
}

impl Batch<'_> {
    /// The number of items in the first two steps.
    #[inline(always)]
    pub fn n_skims(&self) -> usize {
        self.pieces.count() * self.tables.skim_states.len()
    }

    /// Whether the pieces are skimmed. That multiplies the work, and so pays only where threads are many and slow.
    #[inline(always)]
    pub fn skims(&self) -> bool {
        self.plan.spreads_repairs
            && self.plan.guess_seed == 0
            && self.tables.skim_states.count() > 0
    }
}

#[inline(always)]
fn skim_of<'a>(batch: &Batch<'a>, index: u32, rank: u16) -> &'a Skim {
    &batch.piece(index).skims.by_rank[usize::from(rank)]
}

/// The piece and the rank that an item of the first two steps stands for.
#[inline(always)]
fn piece_and_rank(batch: &Batch, item: u32) -> (u32, u16) {
    let n_ranks = batch.tables.skim_states.len() as u32;
    (item / n_ranks, (item % n_ranks) as u16)
}

/// The first step, for one piece and one rank.
#[inline(always)]
pub(crate) fn skim<'a>(batch: &'a Batch<'a>, item: u32) {
    let (tables, states) = (&batch.tables, batch.tables.skim_states.slice());
    let (index, rank) = piece_and_rank(batch, item);
    let (piece, automaton) = (batch.piece(index), Automaton::of(tables));
    let (mut state, mut offset, mut first_end) =
        (states[usize::from(rank)], piece.start.get(), NO_END);
    let text = &batch.part_of(index).text.slice()[offset as usize..batch.stop_of(index)];
    let mut take = |column: u32| {
        let before = state;
        let ends_token = automaton.step(&mut state, column);
        if state == automaton.sink {
            state = approximate(tables, automaton, before, column);
        } else if ends_token && first_end == NO_END && automaton.mode_after(before) == 0 {
            first_end = offset;
        }
        offset += 1;
    };
    // Four columns take no longer to wait for than one.
    let (fours, rest) = text.as_chunks::<4>();
    for &[a, b, c, d] in fours {
        let column = |byte| automaton.column(byte);
        let columns = [column(a), column(b), column(c), column(d)];
        for at in 0..4 {
            take(columns[at]);
        }
    }
    rest.iter().for_each(|&byte| take(automaton.column(byte)));
    let within = automaton.settled(state).and_then(|it| states.iter().position(|&own| own == it));
    // The list starts with the modes.
    let exit = within.unwrap_or(automaton.mode_after(state).into()).min(states.len() - 1);
    let skim = skim_of(batch, index, rank);
    skim.first_end.set(first_end);
    skim.exit.set(exit as u16);
}

/// A likely state after a column that leads from `state` to the sink. A byte above ASCII passes for a letter, and any
/// other starts a token if it can.
#[inline(always)]
fn approximate(tables: &Tables, automaton: Automaton, state: u32, column: u32) -> u32 {
    let mode = tables.modes.get(usize::from(automaton.mode_after(state)));
    let start = mode.map_or(state, |mode| mode.starts[0]);
    let (mut next, column) = match column as usize {
        LEX_HIGH_BYTE => (state, automaton.column(b'x')),
        _ => (start, column),
    };
    automaton.step(&mut next, column);
    if next == automaton.sink { start } else { next }
}

/// The second step, for one piece and one rank. The last group of a part is never passed.
#[inline(always)]
pub(crate) fn join_skims<'a>(batch: &'a Batch<'a>, item: u32) {
    let (index, rank) = piece_and_rank(batch, item);
    let (part, next_group) = (batch.part_of(index), index + SKIM_GROUP_PIECES);
    if (index - part.first_piece).is_multiple_of(SKIM_GROUP_PIECES)
        && next_group <= part.last_piece()
    {
        let exit = (index..next_group).fold(rank, |rank, it| skim_of(batch, it, rank).exit.get());
        skim_of(batch, index, rank).group_exit.set(exit);
    }
}

/// The third step. All the pieces within one token decide alike whether to move, which keeps the starts in order.
#[inline(always)]
pub(crate) fn follow_skims<'a>(batch: &'a Batch<'a>, index: u32) {
    let (piece, part) = (batch.piece(index), batch.part_of(index));
    if index == part.first_piece {
        return;
    }
    // The piece where the token that reaches this one starts. It is exact only if it is near enough to matter.
    let mut opening = index.saturating_sub(MAX_EMPTIED_PIECES + 1).max(part.first_piece);
    let (mut at, mut rank) = (part.first_piece, 0);
    while at + SKIM_GROUP_PIECES <= opening {
        (at, rank) = (at + SKIM_GROUP_PIECES, skim_of(batch, at, rank).group_exit.get());
    }
    while at <= index.max(opening + MAX_EMPTIED_PIECES + 1) {
        if at > part.last_piece() {
            return piece.start.set(part.text.len() as u32);
        }
        let skim = skim_of(batch, at, rank);
        match skim.first_end.get() {
            NO_END => {}
            end if at >= index => return piece.start.set(end),
            _ => opening = opening.max(at),
        }
        (at, rank) = (at + 1, skim.exit.get());
    }
    piece.skims.is_covered.set(true);
}
