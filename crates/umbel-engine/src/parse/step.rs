//! The inner loop of LR parsing, and the same steps for a script.

use super::parser::Parser;
use super::registers::{Cells, Registers};
use super::script::Order;
use crate::tables::{Action, LONG_TOKEN_END};
use crate::{Batch, Ending, ON_GPU, ptx};
use core::sync::atomic::AtomicU32;

/// The most steps in a burst. A short one lets the threads of a warp handle their conflicts
/// together.
pub(super) const BURST_STEPS: usize = if ON_GPU { 48 } else { MAX_STEPS };
/// The most steps that the packed tally can count.
pub(super) const MAX_STEPS: usize = 1024;

const _: () =
    assert!(2 * MAX_STEPS as u32 * Action::MAX_NODES < 1 << (Action::TOKEN_BIT - Action::NODE_BIT));

/// Passes a conflict that the memo knows, within a burst. Returns the number of steps taken.
///
/// # Safety
/// As for [`Registers::apply`], with room for `max_steps` steps.
#[inline(never)]
unsafe fn pass_fork<'a, const IS_COMPACT: bool>(
    lane: &mut Registers,
    batch: &'a Batch<'a>,
    fork: &Action,
    max_steps: usize,
) -> Option<usize> {
    let tables = &batch.tables;
    let script = known_script(batch, lane, fork).filter(|script| script.len() <= max_steps)?;
    let (cells, mut own) = (Cells::laid_out::<IS_COMPACT>(tables), *lane);
    let mut n_taken = 0;
    for cue in script {
        let action = &tables.actions[ptx::load_settled(cue) as usize];
        if needs_class(batch, &own, action) {
            break;
        }
        n_taken += 1;
        // SAFETY: the script takes only tokens that the memo has just read, and the caller vouches
        // for the room.
        let is_taken = unsafe { own.apply(cells, action) };
        debug_assert!(is_taken);
    }
    *lane = own;
    (n_taken > 0).then_some(n_taken)
}

/// The way past a fork, if the memo knows it. A burst does not look past an opening bracket, so each cue is an action.
#[inline(always)]
pub(super) fn known_script<'a>(
    batch: &'a Batch<'a>,
    lane: &Registers,
    fork: &Action,
) -> Option<&'a [AtomicU32]> {
    if batch.tables.sole_opening(fork).is_none() {
        return batch.memo.recall(*lane);
    }
    let branch = &batch.tables.forks[fork.branches as usize];
    // SAFETY: an atomic word has the layout of a plain one, and a script is only read.
    Some(unsafe { core::slice::from_raw_parts(core::ptr::from_ref(branch).cast(), 1) })
}

/// Whether `action` shifts the opening bracket of a group that may have to be given a class first.
#[inline(always)]
pub(super) fn needs_class(batch: &Batch, lane: &Registers, action: &Action) -> bool {
    action.opens_group() && {
        let slot = batch.slot_of(lane.token);
        batch.is_large(action, batch.closer_of(slot).map_or(u32::MAX, |closer| closer - slot))
    }
}

/// Takes the plain actions of a script, as far as the piece, the stop and the room allow. A last one that opens a group is left.
#[inline(always)]
pub(super) fn follow_script(parser: &mut Parser) -> Result<(), Ending> {
    let tables = &parser.batch.tables;
    parser.make_room()?;
    let (cells, stop) = (Cells::of(tables), parser.tokens_before(parser.stop).as_ptr_range().end);
    let (n_steps, mut lane) = (n_free_steps(parser), Registers::load(parser, 0));
    let script = &mut parser.glr.script;
    // SAFETY: there is a token and room for each step.
    unsafe {
        for _ in 0..n_steps {
            let Some(Order::Act(id)) = script.peek().filter(|_| lane.token != stop) else { break };
            let mut action = &tables.actions[id as usize];
            if (*lane.token).terminal() == LONG_TOKEN_END {
                action = lane.action(cells, tables.actions.as_ptr());
            } else if action.opens_group() && script.rest().len() == 1 {
                break;
            } else {
                script.skip();
            }
            if !lane.apply(cells, action) {
                return Err(Ending::Floor);
            }
        }
        lane.store(parser);
    }
    Ok(())
}

/// A step takes at most one frame and two entries.
#[inline(always)]
fn n_free_steps(parser: &Parser) -> usize {
    BURST_STEPS.min(parser.stack.room()).min(parser.entries.room() / 2)
}

/// Takes one given step.
#[inline(always)]
pub(super) fn apply(parser: &mut Parser, action_id: u32) -> Result<(), Ending> {
    let tables = &parser.batch.tables;
    parser.make_room()?;
    parser.cursor.peek()?;
    let mut registers = Registers::load(parser, 0);
    // SAFETY: there is a token and room, as just checked.
    unsafe {
        if !registers.apply(Cells::of(tables), &tables.actions[action_id as usize]) {
            return Err(Ending::Floor);
        }
        registers.store(parser);
    }
    Ok(())
}

/// Steps the parsers in turn, until one of them meets anything but a plain shift or reduction.
#[inline(always)]
pub(super) fn burst<const N: usize>(parsers: [&mut Parser; N]) {
    // Each kind of table gets a loop of its own. A warp leaves its forks until it can take them together.
    let tables = &parsers[0].batch.tables;
    match (Cells::of(tables).is_compact, !ON_GPU && !tables.forks.is_empty()) {
        (true, _) if ON_GPU => burst_in::<N, true, false>(parsers),
        (true, _) => burst_in::<N, true, true>(parsers),
        (false, true) => burst_in::<N, false, true>(parsers),
        (false, false) => burst_in::<N, false, false>(parsers),
    }
}

#[inline(never)]
fn burst_in<const N: usize, const IS_COMPACT: bool, const PASSES_FORKS: bool>(
    mut parsers: [&mut Parser; N],
) {
    let tables = &parsers[0].batch.tables;
    let (cells, actions) = (Cells::laid_out::<IS_COMPACT>(tables), tables.actions.as_ptr());
    let batch = parsers[0].batch;
    let mut n_steps =
        parsers.iter().fold(BURST_STEPS, |n_steps, parser| n_steps.min(n_free_steps(parser)));
    let mut lanes = parsers.each_mut().map(|parser| {
        let floor = usize::from(parser.awaits_first_item);
        Registers {
            stop: parser.free_tokens().as_ptr_range().end,
            ..Registers::load(parser, floor)
        }
    });
    // SAFETY: there is room for so many steps, and each reads a token only before its stop.
    unsafe {
        'burst: while n_steps > 0 {
            n_steps -= 1;
            for lane in &mut lanes {
                if lane.token == lane.stop {
                    break 'burst;
                }
                if lane.step(cells, actions) {
                    continue;
                }
                let fork = lane.action(cells, actions);
                if !PASSES_FORKS || fork.kind != Action::FORK {
                    break 'burst;
                }
                // The copy lets the lanes stay in registers.
                let mut own = *lane;
                let Some(n_taken) = pass_fork::<IS_COMPACT>(&mut own, batch, fork, n_steps + 1)
                else {
                    break 'burst;
                };
                (*lane, n_steps) = (own, n_steps + 1 - n_taken);
            }
        }
        for (lane, parser) in lanes.iter().zip(parsers) {
            lane.store(parser);
            parser.is_blocked =
                lane.token == lane.stop || lane.next(cells, lane.action(cells, actions)).2 == 0;
        }
    }
}
