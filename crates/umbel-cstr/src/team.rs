//! The threads that work on one string together. A host has no warps, so it takes their lanes in turn.

pub(crate) trait Team {
    const SIZE: usize;

    /// How many words each lane asks for before it looks at one.
    const DEPTH: usize = if Self::SIZE == 1 { 1 } else { 2 };

    /// The least of the lanes' results.
    #[inline(always)]
    fn least(work: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        (0..Self::SIZE).filter_map(work).min()
    }

    /// Lets each lane work. One that calls `meet` waits until the others have too.
    #[inline(always)]
    fn each(work: impl Fn(usize)) {
        (0..Self::SIZE).for_each(work);
    }

    #[inline(always)]
    fn meet() {}
}

pub(crate) struct Solo;
pub(crate) struct Warp;

impl Team for Solo {
    const SIZE: usize = 1;
}

#[cfg(not(target_arch = "nvptx64"))]
impl Team for Warp {
    const SIZE: usize = 32;
}

#[cfg(target_arch = "nvptx64")]
impl Team for Warp {
    const SIZE: usize = 32;

    #[inline(always)]
    fn least(work: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let (own, voters): (_, u32);
        own = work(lane());
        // SAFETY: the whole warp is here, as every warp form requires.
        unsafe {
            core::arch::asm!(
                "{{ .reg .pred has; setp.ne.u32 has, {1}, 0; vote.sync.ballot.b32 {0}, has, -1; }}",
                out(reg32) voters, in(reg32) u32::from(own.is_some()),
            );
        }
        let swap = |half: u32, distance: u32| {
            let other: u32;
            // SAFETY: as above, since all lanes have the same `voters`.
            unsafe {
                core::arch::asm!(
                    "shfl.sync.bfly.b32 {0}, {1}, {2}, 31, -1;",
                    out(reg32) other, in(reg32) half, in(reg32) distance,
                );
            }
            other as usize
        };
        let lesser = |own: usize, distance| {
            own.min(swap(own as u32, distance) | swap((own >> 32) as u32, distance) << 32)
        };
        (voters != 0).then(|| [1, 2, 4, 8, 16].into_iter().fold(own.unwrap_or(usize::MAX), lesser))
    }

    #[inline(always)]
    fn each(work: impl Fn(usize)) {
        work(lane());
        Self::meet();
    }

    #[inline(always)]
    fn meet() {
        // SAFETY: the whole warp is here.
        unsafe { core::arch::asm!("bar.warp.sync -1;") };
    }
}

#[cfg(target_arch = "nvptx64")]
#[inline(always)]
fn lane() -> usize {
    let lane: u32;
    // SAFETY: it only reads a special register.
    unsafe { core::arch::asm!("mov.u32 {}, %laneid;", out(reg32) lane, options(pure, nomem)) };
    lane as usize
}
