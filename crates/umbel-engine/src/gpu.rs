//! The few instructions that a GPU needs and Rust does not emit, each with what a core does instead.

use crate::tables::Action;
#[cfg(target_arch = "nvptx64")]
use core::arch::asm;

/// Waits for the whole warp. Without this its threads drift apart for good, and take turns at the
/// inner loop instead of running it together.
#[inline(always)]
pub(crate) fn any_in_warp(flag: bool) -> bool {
    cfg_select! {
        target_arch = "nvptx64" => {
            let mut word = u32::from(flag);
            // SAFETY: callers bring every thread of the warp here, and branch on the result together.
            unsafe {
                asm!(
                    "{{ .reg .pred p; setp.ne.u32 p, {0}, 0; vote.sync.ballot.b32 {0}, p, 0xffffffff; }}",
                    inout(reg32) word,
                    options(nostack),
                );
            }
            word != 0
        }
        _ => flag,
    }
}

/// Keeps the compiler from putting a load off until the branch that uses it.
#[inline(always)]
pub(crate) fn early<T: Copy + Into<u64>>(value: T) -> T {
    #[cfg(target_arch = "nvptx64")]
    // SAFETY: it is only a comment.
    unsafe {
        asm!("// {0}", in(reg64) value.into(), options(nostack, nomem));
    }
    value
}

/// A copy of an action of the tables, in two wide loads where the compiler would make one for each field.
#[inline(always)]
pub(crate) fn load_action(action: &Action) -> Action {
    cfg_select! {
        target_arch = "nvptx64" => {
            let mut words = [0u64; 4];
            // SAFETY: the tables are in global memory, which no kernel writes, and an action is aligned.
            unsafe {
                asm!(
                    "ld.global.nc.v2.u64 {{{0}, {1}}}, [{4}]; ld.global.nc.v2.u64 {{{2}, {3}}}, [{4}+16];",
                    out(reg64) words[0], out(reg64) words[1], out(reg64) words[2], out(reg64) words[3],
                    in(reg64) action,
                    options(nostack, readonly),
                );
            }
            bytemuck::cast(words)
        }
        _ => *action,
    }
}

/// Starts to bring the line at `address` into the GPU's shared cache.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "nvptx64")]
    // SAFETY: a prefetch changes nothing, and does not fault.
    unsafe {
        asm!("prefetch.global.L2 [{0}];", in(reg64) _address, options(nostack, readonly));
    }
}
