//! What is compiled to PTX: the engine's kernels, or the string library.

#![no_std]
#![feature(stdarch_nvptx)]
#![cfg_attr(feature = "engine", feature(abi_ptx))]

#[cfg(feature = "engine")]
mod stages;

// A crate that nothing names would not be linked.
use umbel_cstr as _;

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: the instruction only aborts the kernel, which the host then reports.
    unsafe { core::arch::nvptx::trap() }
}
