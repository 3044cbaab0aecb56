//! The inner loop for a warp of items: LR steps and the memo, and nothing else.
//!
//! The threads take a few steps together, whether those come from the tables or from a script. Then all that have come
//! to a fork read the memo together.

use crate::parse::parser::Parser;
use crate::parse::registers::{Cells, Registers};
use crate::parse::step::{MAX_STEPS, known_script, needs_class};
use crate::ptx;
use crate::tables::Action;
use core::sync::atomic::AtomicU32;

/// The steps between two readings of the memo, unless a script has more.
const ROUND_STEPS: usize = 4;
/// The most steps before the warp looks after the threads that wait.
const BURST_STEPS: usize = MAX_STEPS / 4;

/// Every thread of the warp must come here. It ends once half of those that were ready wait for something else.
#[inline(always)]
pub(super) fn burst(parser: &mut Parser, is_ready: bool) {
    // The layout is the same for the whole warp.
    if Cells::of(&parser.batch.tables).is_compact {
        burst_in::<true>(parser, is_ready);
    } else {
        burst_in::<false>(parser, is_ready);
    }
}

#[inline(never)]
fn burst_in<const IS_COMPACT: bool>(parser: &mut Parser, is_ready: bool) {
    let (batch, n_ready) = (parser.batch, ptx::ballot(is_ready).count_ones());
    let (cells, actions) =
        (Cells::laid_out::<IS_COMPACT>(&batch.tables), batch.tables.actions.slice());
    let mut lane = Registers::IDLE;
    if is_ready {
        lane = Registers {
            stop: parser.free_tokens().as_ptr_range().end,
            ..Registers::load(parser, 0)
        };
    }
    let ceiling = lane.top.addr() + parser.stack.room() * size_of::<u64>();
    let last_entry = lane.counts as u32 as usize + parser.entries.room();
    let (mut is_on, mut is_blocked, mut fork, mut n_taken) = (is_ready, false, None::<&Action>, 0);
    // SAFETY: a step is taken only with room for it, and only before the stop. A script takes only tokens that the memo
    // has just read.
    unsafe {
        loop {
            let n_frames = (ceiling - lane.top.addr()) / size_of::<u64>();
            let room = n_frames
                .min((last_entry - lane.counts as u32 as usize) / 2)
                .min(MAX_STEPS - n_taken);
            let mut script: &[AtomicU32] = &[];
            if let Some(fork) = fork.take() {
                script = known_script(batch, &lane, fork)
                    .filter(|it| it.len() <= room)
                    .unwrap_or_default();
                (is_on, is_blocked) = (!script.is_empty(), script.is_empty());
            }
            ptx::ballot(true);
            is_on &= room > 0;
            let mut n_left = if is_on { script.len().max(ROUND_STEPS.min(room)) } else { 0 };
            n_taken += n_left;
            while n_left > 0 {
                n_left -= 1;
                if lane.token == lane.stop {
                    (is_on, is_blocked) = (false, true);
                    break;
                }
                let address = match script.split_off_first() {
                    Some(cue) => &actions[ptx::load_settled(cue) as usize],
                    None => lane.action(cells, actions.as_ptr()),
                };
                let action = ptx::load_action(address);
                if needs_class(batch, &lane, &action) || !lane.apply(cells, &action) {
                    fork = (action.kind == Action::FORK).then_some(address);
                    (is_on, is_blocked) = (fork.is_some(), fork.is_none());
                    break;
                }
            }
            is_on &= n_taken < BURST_STEPS;
            fork = fork.filter(|_| is_on);
            if 2 * ptx::ballot(is_on).count_ones() <= n_ready {
                break;
            }
        }
        if is_ready {
            lane.store(parser);
            parser.is_blocked = is_blocked;
        }
    }
}
