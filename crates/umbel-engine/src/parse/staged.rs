//! The inner loop of LR parsing for a warp with rows.
//!
//! A row has the tokens of one round, the entries that they make, and a window on the top of the stack.

use super::Frame;
use super::parser::Parser;
use super::registers::{Cells, Registers};
use super::step::MAX_STEPS;
use crate::warp::{ROW_WORDS, Warp, most_go_on};
use crate::{Entry, ptx};

/// The steps between two copies of the row.
const ROUND_STEPS: usize = 8;
/// A step makes at most one entry more than it takes tokens, so the entries never catch up with tokens from here on.
const TOKENS_WORD: usize = ROUND_STEPS + 1;
const WINDOW_WORD: usize = TOKENS_WORD + ROUND_STEPS;
const WINDOW_FRAMES: usize = ROW_WORDS - WINDOW_WORD;

#[inline(always)]
pub(super) fn burst(parser: &mut Parser, warp: Warp, is_ready: bool) {
    // The layout is the same for the whole warp.
    if Cells::of(&parser.batch.tables).is_compact {
        burst_in::<true>(parser, warp, is_ready);
    } else {
        burst_in::<false>(parser, warp, is_ready);
    }
}

#[inline(never)]
fn burst_in<const IS_COMPACT: bool>(parser: &mut Parser, warp: Warp, is_ready: bool) {
    let tables = &parser.batch.tables;
    let (cells, actions) = (Cells::laid_out::<IS_COMPACT>(tables), tables.actions.as_ptr());
    let (floor, n_ready) =
        (usize::from(parser.awaits_first_item), ptx::ballot(is_ready).count_ones());
    let mut real = if is_ready { Registers::load(parser, floor) } else { Registers::IDLE };
    let mut tokens = if is_ready { parser.free_tokens() } else { &[] };
    let (mut entry_room, stack_len) =
        (parser.entries.room(), parser.stack.len() + parser.stack.room());
    let mut window =
        Window { stack: parser.stack.start(), frames: warp.row(WINDOW_WORD), first: 0, len: 0 };
    let (mut is_on, mut has_stalled) = (is_ready, false);
    // SAFETY: a round reads only the tokens fetched, and stays within the window, the stack's room and the entries' room.
    unsafe {
        window.center(warp, is_ready.then_some(parser.stack.len()), floor);
        for _ in 0..MAX_STEPS / ROUND_STEPS {
            let own = &tokens[..if is_on { tokens.len().min(ROUND_STEPS) } else { 0 }];

            let (first_token, n_before) =
                (warp.fetch::<Entry, ROUND_STEPS>(own, TOKENS_WORD), real.counts as u32);
            let mut lane = Registers {
                token: first_token,
                stop: first_token.add(own.len()),
                top: window.frames.add(window.len).wrapping_sub(1),
                floor: window.frames,
                entries: warp.row::<Entry>(0).wrapping_sub(n_before as usize),
                ..real
            };
            let ceiling =
                window.frames.add(WINDOW_FRAMES.min(stack_len - window.first)).wrapping_sub(1);
            let mut n_left = if is_on { ROUND_STEPS.min(entry_room / 2) as u32 } else { 0 };
            let n_steps = n_left;
            while n_left > 0
                && lane.token != lane.stop
                && lane.top < ceiling
                && lane.step(cells, actions)
            {
                n_left -= 1;
            }
            let n_made = (lane.counts as u32 - n_before) as usize;
            warp.flush(real.entries.wrapping_add(n_before as usize), n_made);
            if is_on {
                (real.state, real.counts, entry_room) =
                    (lane.state, lane.counts, entry_room - n_made);
                tokens = &tokens[lane.token.offset_from_unsigned(first_token)..];
                window.len = lane.top.offset_from_unsigned(window.frames) + 1;
                is_on = !tokens.is_empty() && n_steps as usize == ROUND_STEPS;
            }
            // The step may have failed only for the window's edge.
            let has_failed = is_on && n_left > 0;
            if !window.center(warp, has_failed.then_some(window.first + window.len), floor)
                && has_failed
            {
                (is_on, has_stalled) = (false, true);
            }
            if !most_go_on(is_on, n_ready) {
                break;
            }
        }
        warp.copy_for_few(window.frames, window.stack.wrapping_add(window.first), window.len);
        if is_ready {
            (real.token, real.top) =
                (tokens.as_ptr(), window.stack.add(window.first + window.len - 1));
            real.store(parser);
            parser.is_blocked = has_stalled || tokens.is_empty();
        }
    }
}

/// The top frames of a stack, which are newer than the stack's own copies.
struct Window {
    stack: *mut Frame,
    frames: *mut Frame,
    /// The depth of the first.
    first: usize,
    len: usize,
}

impl Window {
    /// Puts the top of `n_frames` in the middle, as far as the floor allows. Returns whether that moved the window.
    ///
    /// # Safety
    /// The stack must have that many frames, once the window's are written back.
    #[inline(always)]
    unsafe fn center(&mut self, warp: Warp, n_frames: Option<usize>, floor: usize) -> bool {
        let first = n_frames.unwrap_or(0).saturating_sub(WINDOW_FRAMES / 2).max(floor);
        let moves = n_frames.is_some() && (first != self.first || self.len == 0);
        let (n_old, n_new) = if moves { (self.len, n_frames.unwrap_or(0) - first) } else { (0, 0) };
        // SAFETY: as for this function.
        unsafe {
            warp.copy_for_few(self.frames, self.stack.wrapping_add(self.first), n_old);
            warp.copy_for_few(self.stack.wrapping_add(first), self.frames, n_new);
        }
        if moves {
            (self.first, self.len) = (first, n_new);
        }
        moves
    }
}
