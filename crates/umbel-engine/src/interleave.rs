//! Steps several lanes in turn on one thread, so that each waits for its tables while the others
//! work. A GPU hides that latency with more threads instead, and runs one lane on each.

use crate::ON_GPU;
use crate::gpu::any_in_warp;

const LANES: usize = if ON_GPU { 1 } else { 4 };

pub(crate) trait Interleaved: Sized {
    /// Runs the inner loop on lanes that are all ready for it, until one of them no longer is.
    fn burst<const N: usize>(lanes: &mut [Self; N]);
}

/// Runs bursts until the work is done. `prepare` makes a lane ready for a burst, giving it new
/// work if need be, and returns false when none is left.
#[inline(always)]
pub(crate) fn interleave<Lane: Interleaved>(
    idle: impl Fn() -> Lane,
    mut prepare: impl FnMut(&mut Lane) -> bool,
) {
    let mut all_lanes: [Lane; LANES] = core::array::from_fn(|_| idle());
    if ON_GPU {
        let mut is_ready = true;
        loop {
            is_ready = is_ready && prepare(&mut all_lanes[0]);
            if !any_in_warp(is_ready) {
                break;
            } else if is_ready {
                Lane::burst(&mut all_lanes);
            }
        }
        return;
    }
    let mut lanes = &mut all_lanes[..];
    loop {
        for index in (0..lanes.len()).rev() {
            if !prepare(&mut lanes[index]) {
                let last = lanes.len() - 1;
                lanes.swap(index, last);
                lanes = &mut lanes[..last];
            }
        }
        if let Some(lanes) = lanes.first_chunk_mut::<LANES>() {
            Lane::burst(lanes);
        } else if let Some(lanes) = lanes.first_chunk_mut::<3>() {
            Lane::burst(lanes);
        } else if let Some(lanes) = lanes.first_chunk_mut::<2>() {
            Lane::burst(lanes);
        } else if let Some(lanes) = lanes.first_chunk_mut::<1>() {
            Lane::burst(lanes);
        } else {
            return;
        }
    }
}
