//! Substring search. It compares the needle wherever a scan finds its first two bytes. If that wastes
//! more than a few steps a byte, it turns to Crochemore and Perrin's two-way algorithm, which is linear.
//!
//! # Safety
//! Every function here needs readers of valid strings.

use crate::reader::{Counted, Exact, FEW, Reader, splat};
use crate::scan::{self, Latest, Word};
use crate::team::{Solo, Team};
use core::cell::Cell;

/// The steps that comparisons may take: so many, and so many more for each byte passed.
const FREE_STEPS: usize = 64;
const STEPS_PER_BYTE: usize = 4;

/// The first match or the last. With no `lens` for the text and the needle, both are terminated. The
/// needle is not empty. For the last, a team that reads ahead needs a reader that ends at the terminator.
#[inline(always)]
unsafe fn search<T: Team, R: Reader>(
    text: R,
    needle: Exact,
    lens: Option<[usize; 2]>,
    is_last: bool,
) -> Option<usize> {
    let limit = lens.map_or(Some(usize::MAX), |[len, own]| Some(len.checked_sub(own)? + 1))?;
    let (n_steps, latest) = (Cell::new(0), Latest::default());
    // SAFETY: the terminator is flagged and differs from every byte of the needle, or else the limit leaves room for that.
    unsafe {
        let is_over =
            |index: usize| lens.map_or_else(|| needle.byte(index) == 0, |[_, len]| index == len);
        let has_match_at = |offset: usize| {
            let n_equal = (1..)
                .find(|&it| is_over(it) || text.byte(offset + it) != needle.byte(it))
                .unwrap_or(0);
            n_steps.set(n_steps.get() + n_equal);
            is_over(n_equal)
        };
        let (first, second) =
            (splat(needle.byte(0)), (R::WIDTH > 1 && !is_over(1)).then(|| splat(needle.byte(1))));
        let flags = |word: Word| {
            let ends = if lens.is_none() { R::zeros(word.bytes) } else { 0 };
            let mut starts = R::zeros(word.bytes ^ first);
            if R::WIDTH > 1 {
                let fitting =
                    second.map_or(u128::MAX, |it| R::zeros(word.bytes ^ it) >> 8 | 1 << 127);
                starts = scan::before(word, starts & fitting, ends);
            }
            while starts != 0 && (R::WIDTH == 1 || word.first::<R>(starts) < limit) {
                let offset = word.first::<R>(starts);
                let is_match = has_match_at(offset);
                if (is_match && !is_last) || n_steps.get() > FREE_STEPS + STEPS_PER_BYTE * offset {
                    return starts;
                } else if is_match {
                    latest.note::<T>(offset);
                }
                starts = if R::WIDTH == 1 { 0 } else { starts & (starts - 1) };
            }
            ends
        };
        let offset = scan::first::<T, _>(text, limit, flags);
        if offset == limit || (lens.is_none() && text.byte(offset) == 0) {
            return if is_last { latest.get::<T>() } else { None };
        } else if !is_last && has_match_at(offset) {
            return Some(offset);
        }
        let [len, needle_len] =
            lens.unwrap_or_else(|| [scan::measured::<T>(text).1, scan::measured::<Solo>(needle).1]);
        let found = two_way(Counted(text.start(), len), Counted(needle.0, needle_len), is_last)?;
        Some(if is_last { len - needle_len - found } else { found })
    }
}

/// The same, a byte at a time. The threads of a warp stay together until one meets the needle's first two bytes.
#[inline(always)]
unsafe fn search_bytes(
    text: Exact,
    needle: Exact,
    lens: Option<[usize; 2]>,
    is_last: bool,
) -> Option<usize> {
    #[cold]
    #[inline(never)]
    unsafe fn rest(
        text: Exact,
        needle: Exact,
        lens: Option<[usize; 2]>,
        is_last: bool,
    ) -> Option<usize> {
        // SAFETY: as for the caller.
        unsafe { search::<Solo, _>(text, needle, lens, is_last) }
    }
    // SAFETY: the terminator is flagged, or else the limit is the length.
    unsafe {
        let mut start = 0;
        if lens.map_or_else(|| needle.byte(1) != 0, |[_, len]| len > 1) {
            let (pair, latest) =
                (u32::from(needle.byte(0)) << 8 | u32::from(needle.byte(1)), Cell::new(u32::MAX));
            let limit = lens.map_or(usize::MAX, |[len, _]| len);
            let offset = scan::first::<Solo, _>(text, limit, |word| {
                let both = latest.replace(word.bytes as u32) << 8 | word.bytes as u32;
                (both == pair || (lens.is_none() && word.bytes == 0)).into()
            });
            if offset == limit || (lens.is_none() && latest.get() == 0) {
                return None;
            }
            start = offset - 1;
        }
        let lens = lens.map(|[len, own]| [len - start, own]);
        rest(Exact(text.0.add(start)), needle, lens, is_last).map(|found| start + found)
    }
}

#[inline(always)]
pub(crate) unsafe fn in_memory<T: Team>(text: Counted, needle: Counted) -> *mut u8 {
    let lens = Some([text.1, needle.1]);
    // SAFETY: both have their lengths.
    let found = unsafe {
        match (text.1, needle.1) {
            (_, 0) => Some(0),
            (..=FEW, _) => search_bytes(Exact(text.0), Exact(needle.0), lens, false),
            _ => search::<T, _>(text, Exact(needle.0), lens, false),
        }
    };
    scan::pointer(text, found)
}

#[inline(always)]
pub(crate) unsafe fn in_string<T: Team, R: Reader>(
    text: R,
    needle: *const u8,
    is_last: bool,
) -> *mut u8 {
    // SAFETY: both are terminated.
    let found = unsafe {
        match *needle {
            0 => Some(if is_last { scan::measured::<T>(text).1 } else { 0 }),
            _ if R::WIDTH == 1 => search_bytes(Exact(text.start()), Exact(needle), None, is_last),
            _ => search::<T, _>(text, Exact(needle), None, is_last),
        }
    };
    scan::pointer(text, found)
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
