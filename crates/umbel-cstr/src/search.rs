//! Substring search. It compares the needle wherever a scan finds its first two bytes. If that wastes
//! more than a few steps a byte, it turns to Crochemore and Perrin's two-way algorithm, which is linear.
//!
//! # Safety
//! Every function here needs readers of valid strings.

use crate::reader::{Counted, Exact, Reader, splat, zero_flags};
use crate::scan;
use crate::team::{Solo, Team};

/// The steps that failed comparisons may take: so many, and so many more for each byte passed.
const FREE_STEPS: usize = 64;
const STEPS_PER_BYTE: usize = 4;

/// Flags the bytes at which the needle may start.
#[inline(always)]
unsafe fn starts<R: Reader>(needle: Counted) -> impl Fn(u128) -> u128 {
    // SAFETY: the reader has a length.
    let [first, second] = [0, 1].map(|offset| splat(unsafe { needle.byte(offset) }));
    let unknown = if needle.1 == 1 { u128::MAX } else { 0x80 << (8 * (R::WIDTH - 1)) };
    move |word| zero_flags(word ^ first) & (zero_flags(word ^ second) >> 8 | unknown)
}

/// How much of the needle is at the start of `text`. Most candidates fail at once, so it goes by bytes.
#[inline(always)]
unsafe fn n_equal(text: impl Reader, needle: Counted) -> usize {
    // SAFETY: a terminator differs from every byte of a terminated needle.
    (1..needle.1).find(|&it| unsafe { text.byte(it) != needle.byte(it) }).unwrap_or(needle.1)
}

/// With no `len`, the text is terminated.
#[inline(always)]
pub(crate) unsafe fn first<T: Team, R: Reader>(
    text: R,
    len: Option<usize>,
    needle: Counted,
) -> Option<usize> {
    if needle.1 == 0 {
        return Some(0);
    }
    let limit = len.map_or(Some(usize::MAX), |len| Some(len.checked_sub(needle.1)? + 1))?;
    let (mut offset, mut n_steps) = (0, 0);
    // SAFETY: the terminator is flagged, and the limit leaves room for the needle.
    unsafe {
        let starts = starts::<R>(needle);
        let flags = |_, word| starts(word) | if len.is_none() { zero_flags(word) } else { 0 };
        while n_steps < FREE_STEPS + STEPS_PER_BYTE * offset {
            offset += scan::first::<T, _>(text.after(offset), limit - offset, flags);
            if offset == limit || (len.is_none() && text.byte(offset) == 0) {
                return None;
            }
            match n_equal(text.after(offset), needle) {
                all if all == needle.1 => return Some(offset),
                some => (offset, n_steps) = (offset + 1, n_steps + some),
            }
        }
        let rest = text.after(offset);
        let len = len.map_or_else(|| scan::length::<T>(rest, usize::MAX), |len| len - offset);
        Some(offset + two_way(Counted(rest.start(), len), needle, false)?)
    }
}

#[inline(always)]
pub(crate) unsafe fn last<T: Team>(text: Counted, needle: Counted) -> Option<usize> {
    if needle.1 == 0 {
        return Some(text.1);
    }
    let (mut limit, mut n_steps) = (text.1.checked_sub(needle.1)? + 1, 0);
    // SAFETY: both readers have lengths.
    unsafe {
        let starts = starts::<Counted>(needle);
        while n_steps < FREE_STEPS + STEPS_PER_BYTE * (text.1 - limit) {
            limit = scan::last::<T>(text, limit, &starts)?;
            match n_equal(text.after(limit), needle) {
                all if all == needle.1 => return Some(limit),
                some => n_steps += some,
            }
        }
        Some(limit.checked_sub(1)? - two_way(Counted(text.0, limit - 1 + needle.1), needle, true)?)
    }
}

#[inline(always)]
pub(crate) unsafe fn in_string<T: Team>(
    text: impl Reader,
    needle: *const u8,
    is_last: bool,
) -> *mut u8 {
    // SAFETY: both are terminated.
    unsafe {
        let needle = Counted(needle, scan::length::<Solo>(Exact(needle), usize::MAX));
        let found = match is_last {
            true => last::<T>(Counted(text.start(), scan::length::<T>(text, usize::MAX)), needle),
            false => first::<T, _>(text, None, needle),
        };
        scan::pointer(text, found)
    }
}

/// The start and the period of the greatest suffix of `len` bytes, in their order or its opposite.
#[inline(always)]
fn greatest_suffix(len: usize, at: impl Fn(usize) -> u8, is_opposite: bool) -> (usize, usize) {
    let (mut best, mut rival, mut n_same, mut period) = (0, 1, 0, 1);
    while rival + n_same < len {
        let (own, other) = (at(best + n_same), at(rival + n_same));
        if own == other {
            (rival, n_same) =
                if n_same + 1 == period { (rival + period, 0) } else { (rival, n_same + 1) };
        } else if (other < own) != is_opposite {
            (rival, n_same) = (rival + n_same + 1, 0);
            period = rival - best;
        } else {
            (best, rival, n_same, period) = (rival, rival + 1, 0, 1);
        }
    }
    (best, period)
}

/// With `is_backward`, both are read from their ends, and so is the result counted.
#[cold]
#[inline(never)]
unsafe fn two_way(text: Counted, needle: Counted, is_backward: bool) -> Option<usize> {
    // SAFETY: the readers have lengths.
    let read = |from: Counted, at: usize| unsafe {
        from.byte(if is_backward { from.1 - 1 - at } else { at })
    };
    let (len, wanted) = (needle.1, |at| read(needle, at));
    let (cut, period) = greatest_suffix(len, wanted, false).max(greatest_suffix(len, wanted, true));
    let is_periodic = (0..cut).all(|at| wanted(at) == wanted(at + period));
    let (shift, n_kept) =
        if is_periodic { (period, len - period) } else { (cut.max(len - cut) + 1, 0) };
    let (mut offset, mut n_known) = (0, 0);
    while offset + len <= text.1 {
        let differs = |at: &usize| wanted(*at) != read(text, offset + at);
        (offset, n_known) = match (cut.max(n_known)..len).find(differs) {
            Some(at) => (offset + at - cut + 1, 0),
            None if (n_known..cut).any(|at| differs(&at)) => (offset + shift, n_kept),
            None => return Some(offset),
        };
    }
    None
}
