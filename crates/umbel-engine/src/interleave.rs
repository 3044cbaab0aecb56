//! Steps several lanes in turn on one thread, so that each waits for its tables while the others
//! work. A GPU hides that latency with more threads instead, and runs one lane on each.

use crate::warp::{ROW_WORDS, Warp};
use crate::{Batch, ON_GPU, ptx};

pub(crate) trait Interleaved: Sized {
    /// Runs the inner loop on lanes that are all ready for it, for a while or until one of them no longer is.
    fn burst(lanes: &mut [&mut Self]);

    /// The same for a warp with rows, all of whose threads come here, until too many are no longer ready.
    fn burst_in_warp(&mut self, warp: Warp, is_ready: bool);
}

/// Runs bursts until the work is done. `prepare` makes a lane ready for a burst, giving it new
/// work if need be, and returns false when none is left.
#[inline(always)]
pub(crate) fn interleave<Lane: Interleaved, const LANES: usize>(
    batch: &Batch,
    idle: impl Fn() -> Lane,
    mut prepare: impl FnMut(&mut Lane) -> bool,
) {
    let lane = &mut idle();
    if ON_GPU || batch.plan.acts_as_warp {
        let (mut is_ready, mut own_row) = (true, [0; ROW_WORDS]);
        let warp = Warp::new(batch, (!ON_GPU).then_some(&mut own_row));
        loop {
            is_ready = is_ready && prepare(lane);
            // Without this wait the threads drift apart for good, and take turns at the inner loop.
            if ptx::ballot(is_ready) == 0 {
                return;
            } else if let Some(warp) = warp {
                lane.burst_in_warp(warp, is_ready);
            } else if is_ready {
                Lane::burst(&mut [lane]);
            }
        }
    }
    if batch.pieces.len() == 1 {
        // Setting the other lanes up would take longer than a short text does.
        while prepare(lane) {
            Lane::burst(&mut [lane]);
        }
        return;
    }
    let mut all_lanes: [Lane; LANES] = core::array::from_fn(|_| idle());
    let mut all_lanes = all_lanes.each_mut();
    let mut lanes = &mut all_lanes[..];
    loop {
        for index in (0..lanes.len()).rev() {
            if !prepare(lanes[index]) {
                let last = lanes.len() - 1;
                lanes.swap(index, last);
                lanes = &mut lanes[..last];
            }
        }
        if lanes.is_empty() {
            return;
        }
        Lane::burst(lanes);
    }
}
