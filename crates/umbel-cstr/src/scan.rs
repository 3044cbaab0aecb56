//! Finds bytes.
//!
//! # Safety
//! Every function here needs readers of valid strings, and a `limit` that stops it at their end if no
//! terminator does.

use crate::reader::{Counted, Exact, FEW, Reader, splat};
use crate::team::{Solo, Team};
use core::cell::Cell;

/// An aligned word of a string.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// The first may start before the string.
    pub offset: isize,
    pub bytes: u128,
    /// The bits of the bytes that are not before the string.
    pub inside: u128,
}

impl Word {
    /// The offset of the lowest flag.
    #[inline(always)]
    pub fn first<R: Reader>(self, flags: u128) -> usize {
        (self.offset + if R::WIDTH == 1 { 0 } else { flags.trailing_zeros() as isize / 8 }) as usize
    }
}

/// The first offset that is flagged, or else `limit`.
#[inline(always)]
pub(crate) unsafe fn first<T: Team, R: Reader>(
    text: R,
    limit: usize,
    flags: impl Fn(Word) -> u128,
) -> usize {
    let read = |offset, inside| {
        // SAFETY: nothing before the offset was flagged, or else the reader has a length.
        let bytes = unsafe { text.aligned_word(offset) };
        Word { offset, bytes, inside }
    };
    let find = |word: Word| {
        Some(flags(word) & word.inside).filter(|&it| it != 0).map(|it| word.first::<R>(it))
    };
    if R::WIDTH == 1 {
        let (find, mut base) = (|offset: usize| find(read(offset as isize, u128::MAX)), 0);
        // Four bytes a round save more than a call costs.
        while limit == usize::MAX || limit - base >= 4 {
            if let Some(offset) = find(base)
                .or_else(|| find(base + 1))
                .or_else(|| find(base + 2))
                .or_else(|| find(base + 3))
            {
                return offset;
            }
            base += 4;
        }
        return (base..limit).find_map(find).unwrap_or(limit);
    }
    let (lead, end) = (text.start().addr() % R::WIDTH, limit.min(isize::MAX as usize) as isize);
    let (mut base, mut inside) = (-(lead as isize), u128::MAX << (8 * lead));
    while base < end && limit > 0 {
        let found = T::least(|lane| {
            let own =
                read(base + (lane * R::WIDTH) as isize, if lane == 0 { inside } else { u128::MAX });
            let ahead =
                (T::DEPTH > 1).then(|| read(own.offset + (T::SIZE * R::WIDTH) as isize, u128::MAX));
            find(own).or_else(|| find(ahead?))
        });
        if let Some(offset) = found {
            return offset.min(limit);
        }
        (base, inside) = (base + (T::DEPTH * T::SIZE * R::WIDTH) as isize, u128::MAX);
    }
    limit
}

/// The last place that a scan has noted.
#[derive(Default)]
pub(crate) struct Latest(Cell<Option<usize>>);

impl Latest {
    #[inline(always)]
    pub fn note<T: Team>(&self, offset: usize) {
        self.0.set(if T::SIZE == 1 { Some(offset) } else { self.0.get().max(Some(offset)) });
    }

    #[inline(always)]
    pub fn get<T: Team>(&self) -> Option<usize> {
        T::least(|_| self.0.get().map(|it| !it)).map(|it| !it)
    }
}

/// The flags of a word that come before its terminator, which is flagged in `ends`.
#[inline(always)]
pub(crate) fn before(word: Word, flags: u128, ends: u128) -> u128 {
    let ends = ends & word.inside;
    flags & word.inside & ends.wrapping_sub(1) & !ends
}

#[inline(always)]
pub(crate) unsafe fn length<T: Team, R: Reader>(text: R, limit: usize) -> usize {
    // SAFETY: the terminator is flagged.
    unsafe { first::<T, _>(text, limit, |word| R::zeros(word.bytes)) }
}

#[inline(always)]
pub(crate) unsafe fn measured<T: Team>(text: impl Reader) -> Counted {
    // SAFETY: the contracts are the same.
    Counted(text.start(), unsafe { length::<T, _>(text, usize::MAX) })
}

#[inline(always)]
pub(crate) unsafe fn compare<T: Team, R: Reader>(
    [left, right]: [R; 2],
    limit: usize,
    are_terminated: bool,
) -> i32 {
    // SAFETY: where either ends, they differ or `left` ends.
    unsafe {
        let offset = first::<T, _>(left, limit, |word| {
            let other = if R::WIDTH == 1 {
                right.aligned_word(word.offset)
            } else {
                right.word_around(word.offset)
            };
            R::nonzeros(word.bytes ^ other) | if are_terminated { R::zeros(word.bytes) } else { 0 }
        });
        if offset == limit {
            0
        } else {
            i32::from(left.byte(offset)) - i32::from(right.byte(offset))
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn compare_memory<T: Team>(texts: [*const u8; 2], len: usize) -> i32 {
    // SAFETY: the limit is the length.
    unsafe {
        match len {
            ..=FEW => compare::<Solo, _>(texts.map(Exact), len, false),
            _ => compare::<T, _>(texts.map(|it| Counted(it, len)), len, false),
        }
    }
}

#[inline(always)]
pub(crate) fn pointer(text: impl Reader, offset: Option<usize>) -> *mut u8 {
    offset.map_or(core::ptr::null_mut(), |offset| text.start().wrapping_add(offset).cast_mut())
}

#[inline(always)]
pub(crate) unsafe fn byte_in_memory<T: Team>(text: Counted, byte: u8) -> *mut u8 {
    // SAFETY: the limit is the length.
    let offset = unsafe {
        match text.1 {
            ..=FEW => first::<Solo, _>(Exact(text.0), text.1, |word| {
                Exact::zeros(word.bytes ^ u128::from(byte))
            }),
            _ => first::<T, _>(text, text.1, |word| Counted::zeros(word.bytes ^ splat(byte))),
        }
    };
    pointer(text, (offset < text.1).then_some(offset))
}

#[inline(always)]
pub(crate) unsafe fn first_byte<T: Team, R: Reader>(text: R, byte: u8) -> *mut u8 {
    // SAFETY: the terminator is flagged.
    unsafe {
        let offset = first::<T, _>(text, usize::MAX, |word| {
            R::zeros(word.bytes) | R::zeros(word.bytes ^ splat(byte))
        });
        pointer(text, (text.byte(offset) == byte).then_some(offset))
    }
}

/// For a team that reads ahead, the reader must end at the terminator.
#[inline(always)]
pub(crate) unsafe fn last_byte<T: Team, R: Reader>(text: R, byte: u8) -> *mut u8 {
    let latest = Latest::default();
    let flags = |word: Word| {
        let (ends, same) = (R::zeros(word.bytes), R::zeros(word.bytes ^ splat(byte)));
        if let Some(bit) =
            if R::WIDTH == 1 { same } else { before(word, same, ends) }.checked_ilog2()
        {
            latest.note::<T>(
                (word.offset + if R::WIDTH == 1 { 0 } else { bit as isize / 8 }) as usize,
            );
        }
        ends
    };
    // SAFETY: the terminator is flagged.
    let len = unsafe { first::<T, _>(text, usize::MAX, flags) };
    pointer(text, if byte == 0 { Some(len) } else { latest.get::<T>() })
}

/// The length of the start of `text` whose bytes are all in `set`, or with `is_inside` off, all outside it.
#[inline(always)]
pub(crate) unsafe fn span<T: Team, R: Reader>(text: R, set: *const u8, is_inside: bool) -> usize {
    // An array that is indexed would leave a GPU's registers for its memory.
    let bits = Cell::new([0u64; 4]);
    let add = |word: Word| {
        let (byte, old) = (word.bytes as u8, bits.get());
        let bit = |index: usize| u64::from(usize::from(byte / 64) == index) << (byte % 64);
        bits.set(core::array::from_fn(|index| old[index] | bit(index)));
        Exact::zeros(word.bytes)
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
    let flags = |word: Word| (0..R::WIDTH).fold(0, |flags, index| flags | flag(word.bytes, index));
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
