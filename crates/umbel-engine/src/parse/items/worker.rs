//! Takes items from the queues and parses them, until none is left.
//!
//! Most warps run only LR steps and the memo, with an item for each thread. Some are kept for the conflicts that the
//! memo does not know, and take only a few at a time, since the threads of a warp run GLR one after another.

use super::burst::burst;
use super::queue::Queue;
use super::task::Task;
use crate::parse::parser::Parser;
use crate::{Batch, ON_GPU, Share, WARP_THREADS, ptx};
use core::sync::atomic::Ordering::Relaxed;

const WIDTH: u32 = if ON_GPU { WARP_THREADS as u32 } else { 1 };
/// The warps of one multiprocessor in this many take conflicts. The others then have only the small inner loop and
/// what surrounds it in their instruction caches.
const CONFLICT_SPACING: u32 = 4;
/// A warp leaves the device to other batches once it has found no work so many times. One in `STAYING_SPACING` stays
/// until all is done, for the work that comes late.
const MAX_IDLE_POLLS: u32 = 600;
const STAYING_SPACING: u32 = 7;
/// After this many, a warp takes the other kind of item too.
const CHOOSY_POLLS: u32 = if ON_GPU { 60 } else { 0 };
/// After this many, it takes however few items there are.
const FILLING_POLLS: u32 = 4;
/// It does that only at one poll in this many, so that items can gather.
const TIRED_SPACING: u32 = 16;

#[inline(always)]
pub(crate) fn work<'a>(batch: &'a Batch<'a>, _: u32, share: Share) {
    let (warp, rank, n_warps) =
        (share.index / WIDTH, share.index - share.index / WIDTH * WIDTH, share.of / WIDTH);
    let is_for_conflicts = ptx::multiprocessor() % CONFLICT_SPACING == CONFLICT_SPACING - 1;
    let most_conflicts = (WIDTH / batch.plan.lane_spacing).max(1);
    let (mut parser, mut task, mut n_polls) = (Parser::idle(batch, false), None, 0);
    loop {
        let idle = ptx::ballot(task.is_none());
        let (n_idle, n_busy) = (idle.count_ones(), WIDTH - idle.count_ones());
        let mut claim = 0;
        if rank == 0 && n_idle > 0 {
            let (own, other) = if is_for_conflicts {
                (Queue::Conflicts, Queue::Plain)
            } else {
                (Queue::Plain, Queue::Conflicts)
            };
            let (mut queue, mut n_free) = (own, own.n_free(batch));
            if n_free == 0 && n_busy == 0 && n_polls + 1 > CHOOSY_POLLS {
                (queue, n_free) = (other, other.n_free(batch));
            }
            let takes_conflicts = queue == Queue::Conflicts;
            let room = if takes_conflicts { most_conflicts.saturating_sub(n_busy) } else { n_idle };
            // An instruction costs the same for one thread as for all, so a warp waits a little for many items.
            let is_tired =
                n_busy == 0 && n_polls >= FILLING_POLLS && (n_polls + warp) % TIRED_SPACING == 0;
            let least =
                if takes_conflicts || is_tired { 1 } else { batch.plan.least_claim.min(WIDTH) };
            let n_wanted = room.min(if takes_conflicts {
                (2 * n_free).div_ceil(n_warps / CONFLICT_SPACING + 1)
            } else {
                n_free
            });
            if n_wanted >= least {
                let (first, n_taken) = queue.claim(batch, n_wanted);
                claim =
                    u64::from(first) << 32 | u64::from(n_taken) << 1 | u64::from(takes_conflicts);
            }
        }
        let claim = ptx::value_of(0, claim);
        let turn = (idle & ((1 << rank) - 1)).count_ones();
        if task.is_none() && turn < claim as u32 >> 1 {
            let queue = if claim & 1 == 1 { Queue::Conflicts } else { Queue::Plain };
            let ticket = loop {
                // The lane that queued an earlier item may not have written it yet.
                if let Some(ticket) = queue.get(batch, (claim >> 32) as u32 + turn) {
                    break ticket;
                }
            };
            task = Task::begin(&mut parser, ticket, queue == Queue::Conflicts);
        }
        if let Some(own) = &mut task
            && let Err(ending) = parser.prepare(|parser| own.visit(parser))
        {
            own.finish(&mut parser, ending);
            task = None;
        }
        if ptx::ballot(task.is_some()) != 0 || claim as u32 >> 1 > 0 || n_busy > 0 {
            n_polls = 0;
            burst(&mut parser, task.is_some());
            continue;
        }
        // Whoever queues an item comes here later, so a warp that finds the queues empty can always leave.
        let is_patient = ON_GPU && (n_polls < MAX_IDLE_POLLS || warp % STAYING_SPACING == 0);
        let stays = rank == 0
            && (Queue::Plain.n_free(batch) + Queue::Conflicts.n_free(batch) > 0
                || (batch.counters().agenda.n_unfinished.load(Relaxed) > 0
                    && (is_patient || warp == 0)));
        if ptx::ballot(stays) == 0 {
            break;
        }
        n_polls += 1;
        ptx::pause();
    }
    if parser.n_segments > 0 {
        batch.counters().n_segments.fetch_add(parser.n_segments, Relaxed);
    }
}
