//! Finds bytes, from either end.
//!
//! # Safety
//! Every function here needs readers of valid strings, and a `limit` that stops it at their end if no
//! terminator does.

use crate::reader::{Counted, Exact, Reader, WORD, nonzero_flags, splat, zero_flags};
use crate::team::{Solo, Team};

/// The first offset that is flagged, or else `limit`. `flags` gets a word's offset and its bytes.
#[inline(always)]
pub(crate) unsafe fn first<T: Team, R: Reader>(
    text: R,
    limit: usize,
    flags: impl Fn(usize, u128) -> u128,
) -> usize {
    // All words but the first are aligned, so the first two may overlap.
    let (lead, mut base) = (text.start().addr() % R::WIDTH, 0);
    while base < limit.saturating_add(lead) {
        let found = T::first(|lane| {
            let offset = (base + lane * R::WIDTH).saturating_sub(lead);
            // SAFETY: nothing before this offset was flagged, or else the reader has a length.
            let flags = (offset < limit).then(|| flags(offset, unsafe { text.word(offset) }))?;
            let flags = flags & u128::MAX >> (8 * (WORD - R::WIDTH));
            (flags != 0).then(|| offset + flags.trailing_zeros() as usize / 8)
        });
        if let Some(offset) = found {
            return offset.min(limit);
        }
        base += T::SIZE * R::WIDTH;
    }
    limit
}

/// The last offset below `limit` that is flagged.
#[inline(always)]
pub(crate) unsafe fn last<T: Team>(
    text: Counted,
    limit: usize,
    flags: impl Fn(u128) -> u128,
) -> Option<usize> {
    let lead = text.start().addr() % WORD;
    let mut n_words = if limit == 0 { 0 } else { (limit + lead).div_ceil(WORD) };
    while n_words > 0 {
        let found = T::first(|lane| {
            let offset = (n_words.checked_sub(lane + 1)? * WORD).saturating_sub(lead);
            let n_beyond = (offset + WORD).saturating_sub(limit);
            // SAFETY: the reader has a length.
            let flags = flags(unsafe { text.word(offset) }) & u128::MAX >> (8 * n_beyond);
            flags.checked_ilog2().map(|bit| offset + bit as usize / 8)
        });
        if found.is_some() {
            return found;
        }
        n_words = n_words.saturating_sub(T::SIZE);
    }
    None
}

#[inline(always)]
pub(crate) unsafe fn length<T: Team>(text: impl Reader, limit: usize) -> usize {
    // SAFETY: the terminator is flagged.
    unsafe { first::<T, _>(text, limit, |_, word| zero_flags(word)) }
}

/// The first offset at which two strings differ, or at which both end if `are_terminated`.
#[inline(always)]
pub(crate) unsafe fn mismatch<T: Team, R: Reader>(
    [left, right]: [R; 2],
    limit: usize,
    are_terminated: bool,
) -> usize {
    // SAFETY: where either ends, they differ or `left` ends.
    unsafe {
        first::<T, _>(left, limit, |offset, word| {
            nonzero_flags(word ^ right.word(offset))
                | if are_terminated { zero_flags(word) } else { 0 }
        })
    }
}

#[inline(always)]
pub(crate) unsafe fn compare<T: Team, R: Reader>(
    texts: [R; 2],
    limit: usize,
    are_terminated: bool,
) -> i32 {
    // SAFETY: neither has ended before the offset.
    unsafe {
        let offset = mismatch::<T, _>(texts, limit, are_terminated);
        if offset == limit {
            0
        } else {
            i32::from(texts[0].byte(offset)) - i32::from(texts[1].byte(offset))
        }
    }
}

#[inline(always)]
pub(crate) fn pointer(text: impl Reader, offset: Option<usize>) -> *mut u8 {
    offset.map_or(core::ptr::null_mut(), |offset| text.start().wrapping_add(offset).cast_mut())
}

#[inline(always)]
pub(crate) unsafe fn byte_in_memory<T: Team>(text: Counted, byte: u8) -> *mut u8 {
    let wanted = splat(byte);
    // SAFETY: the limit is the length.
    let offset = unsafe { first::<T, _>(text, text.1, |_, word| zero_flags(word ^ wanted)) };
    pointer(text, (offset < text.1).then_some(offset))
}

#[inline(always)]
pub(crate) unsafe fn first_byte<T: Team>(text: impl Reader, byte: u8) -> *mut u8 {
    let wanted = splat(byte);
    // SAFETY: the terminator is flagged.
    unsafe {
        let offset =
            first::<T, _>(text, usize::MAX, |_, word| zero_flags(word) | zero_flags(word ^ wanted));
        pointer(text, (text.byte(offset) == byte).then_some(offset))
    }
}

#[inline(always)]
pub(crate) unsafe fn last_byte<T: Team>(text: impl Reader, byte: u8) -> *mut u8 {
    let wanted = splat(byte);
    // SAFETY: the second pass has the length that the first found.
    unsafe {
        let len = length::<T>(text, usize::MAX);
        let search =
            || last::<T>(Counted(text.start(), len), len, |word| zero_flags(word ^ wanted));
        pointer(text, if byte == 0 { Some(len) } else { search() })
    }
}

/// The length of the start of `text` whose bytes are all in `set`, or with `is_inside` off, all outside it.
#[inline(always)]
pub(crate) unsafe fn span<T: Team, R: Reader>(text: R, set: *const u8, is_inside: bool) -> usize {
    // An array that is indexed would leave a GPU's registers for its memory.
    let bits = core::cell::Cell::new([0u64; 4]);
    let add = |_, word: u128| {
        let (byte, old) = (word as u8, bits.get());
        let bit = |index: usize| u64::from(usize::from(byte / 64) == index) << (byte % 64);
        bits.set(core::array::from_fn(|index| old[index] | bit(index)));
        zero_flags(word)
    };
    // SAFETY: the terminator is flagged.
    unsafe { first::<Solo, _>(Exact(set), usize::MAX, add) };
    let [a, b, c, d] = bits.get().map(|bits| if is_inside { !bits } else { bits });
    let stops = |byte: u8| {
        let (low, high) = if byte & 64 == 0 { (a | 1, c) } else { (b, d) };
        (if byte < 128 { low } else { high }) >> (byte % 64) & 1
    };
    let flag = |word: u128, index: usize| {
        u128::from(stops((word >> (8 * index)) as u8)) << (8 * index + 7)
    };
    let flags = |_, word| (0..R::WIDTH).fold(0, |flags, index| flags | flag(word, index));
    // SAFETY: the terminator always stops it.
    unsafe { first::<T, _>(text, usize::MAX, flags) }
}

#[inline(always)]
pub(crate) unsafe fn first_of<T: Team>(text: impl Reader, set: *const u8) -> *mut u8 {
    // SAFETY: the span ends at the terminator or before.
    unsafe {
        let offset = span::<T, _>(text, set, false);
        pointer(text, (text.byte(offset) != 0).then_some(offset))
    }
}

/// `strtok_r`, where `text` is the string or else what `rest` points to.
#[inline(always)]
pub(crate) unsafe fn token<T: Team>(
    text: impl Reader,
    delimiters: *const u8,
    rest: *mut *mut u8,
) -> *mut u8 {
    // SAFETY: each span ends at the terminator or before, and a delimiter is in the string.
    unsafe {
        let text = text.after(span::<T, _>(text, delimiters, true));
        let len = span::<T, _>(text, delimiters, false);
        let (end, is_last) = (pointer(text, Some(len)), text.byte(len) == 0);
        T::meet();
        T::each(|lane| {
            if lane == 0 && !is_last {
                *end = 0;
            }
        });
        *rest = end.add(usize::from(!is_last));
        pointer(text, (len > 0).then_some(0))
    }
}
