//! The few instructions that a GPU needs and Rust does not emit. On a core, a warp is one thread.

use crate::tables::Action;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering};

cfg_select! {
    target_arch = "nvptx64" => {
        use core::arch::{asm, global_asm};

        global_asm!(".extern .shared .align 8 .b8 umbel_rows[];");

        /// The block's shared memory, if the launch has any, and the thread's index in the block.
        #[inline(always)]
        pub(crate) fn shared_memory() -> Option<(*mut u64, usize)> {
            let (address, n_bytes, index): (*mut u64, u32, u32);
            // SAFETY: it only reads special registers and an address.
            unsafe {
                asm!(
                    "cvta.shared.u64 {0}, umbel_rows; mov.u32 {1}, %dynamic_smem_size; mov.u32 {2}, %tid.x;",
                    out(reg64) address, out(reg32) n_bytes, out(reg32) index,
                    options(nostack, nomem, pure),
                );
            }
            (n_bytes > 0).then_some((address, index as usize))
        }

        /// Waits for the whole warp, which must all come here, and gives a bit for each thread that has `flag`.
        #[inline(always)]
        pub(crate) fn ballot(flag: bool) -> u32 {
            let mut word = u32::from(flag);
            // SAFETY: it only waits, orders the warp's accesses, and writes its output.
            unsafe {
                asm!(
                    "bar.warp.sync 0xffffffff;",
                    "{{ .reg .pred p; setp.ne.u32 p, {0}, 0; vote.sync.ballot.b32 {0}, p, 0xffffffff; }}",
                    inout(reg32) word,
                    options(nostack),
                );
            }
            word
        }

        /// The `value` of the warp's thread with this rank. The whole warp must come here.
        #[inline(always)]
        pub(crate) fn value_of(rank: usize, value: u64) -> u64 {
            let [low, high] = [value as u32, (value >> 32) as u32].map(|mut half| {
                // SAFETY: it only writes its output.
                unsafe {
                    asm!(
                        "shfl.sync.idx.b32 {0}, {0}, {1}, 31, 0xffffffff;",
                        inout(reg32) half, in(reg32) rank as u32,
                        options(nostack, nomem),
                    );
                }
                u64::from(half)
            });
            high << 32 | low
        }

        /// Reads a word of device memory, and leaves the nearest cache to the tables.
        #[inline(always)]
        pub(crate) unsafe fn load_once(address: *const u64) -> u64 {
            let value;
            // SAFETY: the caller vouches for the address.
            unsafe {
                asm!(
                    "{{ .reg .u64 a; cvta.to.global.u64 a, {1}; ld.global.cg.u64 {0}, [a]; }}",
                    out(reg64) value, in(reg64) address,
                    options(nostack, readonly),
                );
            }
            value
        }

        /// Writes a word of device memory likewise.
        #[inline(always)]
        pub(crate) unsafe fn store_once(address: *mut u64, value: u64) {
            // SAFETY: the caller vouches for the address.
            unsafe {
                asm!(
                    "{{ .reg .u64 a; cvta.to.global.u64 a, {0}; st.global.cg.u64 [a], {1}; }}",
                    in(reg64) address, in(reg64) value,
                    options(nostack),
                );
            }
        }

        /// Adds to a counter, once all threads can see what this one has written. A full fence would also empty the
        /// nearest cache, which holds the tables.
        #[inline(always)]
        pub(crate) fn add_after_writes(counter: &AtomicU32, more: u32) {
            // SAFETY: it is an atomic addition to a valid word.
            unsafe {
                asm!("red.release.gpu.add.u32 [{0}], {1};", in(reg64) counter, in(reg32) more, options(nostack));
            }
        }

        /// The counterpart for a reader, which on a GPU uses `read_fresh` instead.
        #[inline(always)]
        pub(crate) fn see_writes() {}

        /// Copies what another thread has written during this stage, past the nearest cache.
        #[inline(always)]
        pub(crate) fn read_fresh<T: Copy>(value: &T) -> T {
            const { assert!(align_of::<T>() == 8) };
            let (from, mut copy) = (core::ptr::from_ref(value).cast::<u64>(), core::mem::MaybeUninit::<T>::uninit());
            // SAFETY: both are whole aligned words, and the callers' types have no padding.
            unsafe {
                for word in 0..size_of::<T>() / 8 {
                    copy.as_mut_ptr().cast::<u64>().add(word).write(from.add(word).read_volatile());
                }
                copy.assume_init()
            }
        }

        /// Reads a word that is written only once, and never as zero. So the nearest cache serves unless it has a zero.
        #[inline(always)]
        pub(crate) fn load_settled(word: &AtomicU32) -> u32 {
            let value;
            // SAFETY: it reads a valid word.
            unsafe { asm!("ld.ca.u32 {0}, [{1}];", out(reg32) value, in(reg64) word, options(nostack, readonly)) };
            if value != 0 { value } else { word.load(Ordering::Relaxed) }
        }

        /// The same for a wide word.
        #[inline(always)]
        pub(crate) fn load_settled_wide(word: &AtomicU64) -> u64 {
            let value;
            // SAFETY: it reads a valid word.
            unsafe { asm!("ld.ca.u64 {0}, [{1}];", out(reg64) value, in(reg64) word, options(nostack, readonly)) };
            if value != 0 { value } else { word.load(Ordering::Relaxed) }
        }

        /// The number of the multiprocessor that runs this thread.
        #[inline(always)]
        pub(crate) fn multiprocessor() -> u32 {
            let number;
            // SAFETY: it only reads a special register.
            unsafe { asm!("mov.u32 {0}, %smid;", out(reg32) number, options(nostack, nomem)) };
            number
        }

        /// Leaves the multiprocessor to other warps for about eight microseconds.
        #[inline(always)]
        pub(crate) fn pause() {
            // SAFETY: it only waits.
            unsafe { asm!("nanosleep.u32 8000;", options(nostack)) };
        }

        /// Keeps the loop around it from being unrolled.
        #[inline(always)]
        pub(crate) fn keep_rolled() {
            // SAFETY: it is only a hint.
            unsafe { asm!(".pragma \"nounroll\";", options(nostack, nomem)) };
        }

        /// Copies an action of the tables in two wide loads, where the compiler would make one for each field.
        #[inline(always)]
        pub(crate) fn load_action(action: &Action) -> Action {
            let mut words = [0u64; 4];
            // SAFETY: the tables are in global memory, which no kernel writes, and an action is aligned.
            unsafe {
                asm!(
                    "{{ .reg .u64 a; cvta.to.global.u64 a, {4};",
                    "ld.global.nc.v2.u64 {{{0}, {1}}}, [a]; ld.global.nc.v2.u64 {{{2}, {3}}}, [a+16]; }}",
                    out(reg64) words[0], out(reg64) words[1], out(reg64) words[2], out(reg64) words[3],
                    in(reg64) action,
                    options(nostack, readonly),
                );
            }
            bytemuck::cast(words)
        }
    }
    _ => {
        use core::sync::atomic::fence;

        pub(crate) fn shared_memory() -> Option<(*mut u64, usize)> {
            None
        }

        pub(crate) fn ballot(flag: bool) -> u32 {
            flag.into()
        }

        pub(crate) fn value_of(_: usize, value: u64) -> u64 {
            value
        }

        pub(crate) unsafe fn load_once(_: *const u64) -> u64 {
            unreachable!("a core copies a row at once")
        }

        pub(crate) unsafe fn store_once(address: *mut u64, value: u64) {
            // SAFETY: the caller vouches for the address.
            unsafe { address.write(value) }
        }

        pub(crate) fn add_after_writes(counter: &AtomicU32, more: u32) {
            fence(Ordering::Release);
            counter.fetch_add(more, Ordering::Relaxed);
        }

        pub(crate) fn see_writes() {
            fence(Ordering::Acquire);
        }

        pub(crate) fn read_fresh<T: Copy>(value: &T) -> T {
            *value
        }

        #[inline(always)]
        pub(crate) fn load_settled(word: &AtomicU32) -> u32 {
            word.load(Ordering::Relaxed)
        }

        #[inline(always)]
        pub(crate) fn load_settled_wide(word: &AtomicU64) -> u64 {
            word.load(Ordering::Acquire)
        }

        pub(crate) fn multiprocessor() -> u32 {
            0
        }

        pub(crate) fn pause() {
            core::hint::spin_loop();
        }

        pub(crate) fn keep_rolled() {}

        pub(crate) fn load_action(action: &Action) -> Action {
            *action
        }
    }
}
