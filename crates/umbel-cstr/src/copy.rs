//! Writes bytes, in aligned words wherever the destination has them.
//!
//! # Safety
//! Every function here needs a valid source, and room at the destination for what it writes.

use crate::reader::{Counted, Exact, FEW, Reader, WORD, splat};
use crate::scan;
use crate::team::{Solo, Team};

/// Writes `len` bytes, given the word at each offset. Each step of a team reads before it writes.
#[inline(always)]
unsafe fn write<T: Team>(
    to: *mut u8,
    len: usize,
    is_backward: bool,
    word_at: impl Fn(usize) -> u128,
) {
    let lead = to.addr() % WORD;
    let n_words = (len + lead).div_ceil(WORD);
    for base in (0..n_words).step_by(T::SIZE) {
        T::each(|lane| {
            let index =
                if is_backward { n_words.wrapping_sub(base + lane + 1) } else { base + lane };
            let bound = |index: usize| (index * WORD).saturating_sub(lead).min(len);
            let (start, end) =
                if index < n_words { (bound(index), bound(index + 1)) } else { (0, 0) };
            let word = if start < end { word_at(start) } else { 0 };
            T::meet();
            // SAFETY: the range is within `len`, and is aligned if it is a whole word.
            unsafe {
                if end - start == WORD {
                    to.add(start).cast::<u128>().write(word.to_le());
                } else {
                    for index in (0..WORD - 1).filter(|index| start + index < end) {
                        *to.add(start + index) = (word >> (8 * index)) as u8;
                    }
                }
            }
        });
    }
}

#[inline(always)]
pub(crate) unsafe fn fill<T: Team>(to: *mut u8, byte: u8, len: usize) -> *mut u8 {
    let word = splat(byte);
    // SAFETY: the caller has room.
    unsafe { write::<T>(to, len, false, |_| word) };
    to
}

#[inline(always)]
pub(crate) unsafe fn memory<T: Team>(to: *mut u8, from: Counted, may_overlap: bool) -> *mut u8 {
    let is_backward = may_overlap && to.addr().wrapping_sub(from.0.addr()) < from.1;
    // SAFETY: the reader has a length, and the caller has room.
    unsafe {
        if T::SIZE == 1 && from.1 <= FEW {
            let len = from.1 as u32;
            let place = |index: u32| if is_backward { len - 1 - index } else { index } as usize;
            // Reading a few before writing any lets the loads overlap.
            let (n_fours, read) = (len / 4, |index| Exact(from.0).byte(place(index)));
            for base in (0..n_fours).map(|it| 4 * it) {
                let bytes = [0, 1, 2, 3].map(|it| (place(base + it), read(base + it)));
                bytes.into_iter().for_each(|(offset, byte)| *to.add(offset) = byte);
            }
            (0..3)
                .map(|it| 4 * n_fours + it)
                .filter(|&it| it < len)
                .for_each(|it| *to.add(place(it)) = read(it));
        } else {
            write::<T>(to, from.1, is_backward, |offset| from.word(offset));
        }
    }
    to
}

/// Copies at most `limit` bytes, and no terminator. Returns how many.
#[inline(always)]
unsafe fn text<T: Team, R: Reader>(to: *mut u8, from: R, limit: usize) -> usize {
    // SAFETY: only bytes before the terminator are copied.
    unsafe {
        if R::WIDTH == 1 {
            return scan::first::<Solo, _>(from, limit, |word| {
                if word.bytes != 0 {
                    *to.offset(word.offset) = word.bytes as u8;
                }
                R::zeros(word.bytes)
            });
        }
        let len = scan::length::<T, _>(from, limit);
        memory::<T>(to, Counted(from.start(), len), false);
        len
    }
}

/// Copies at most `limit` bytes to `offset`, and then a terminator.
#[inline(always)]
pub(crate) unsafe fn terminated<T: Team>(
    to: *mut u8,
    offset: usize,
    from: impl Reader,
    limit: usize,
) -> *mut u8 {
    // SAFETY: the caller has room.
    unsafe {
        let end = to.add(offset + text::<T, _>(to.add(offset), from, limit));
        T::each(|lane| {
            if lane == 0 {
                *end = 0;
            }
        });
    }
    to
}

/// Writes exactly `len` bytes: the string, and then zeros.
#[inline(always)]
pub(crate) unsafe fn with_zeros<T: Team>(to: *mut u8, from: impl Reader, len: usize) -> *mut u8 {
    // SAFETY: the caller has room.
    unsafe {
        let n_copied = text::<T, _>(to, from, len);
        if n_copied < len {
            fill::<T>(to.add(n_copied), 0, len - n_copied);
        }
    }
    to
}
