//! Reads a string a word at a time, as far as its kind of buffer allows.
//!
//! A word has its first byte lowest. *Flags* mark bytes of a word by their top bits.

pub(crate) const WORD: usize = 16;
/// Up to this many bytes are faster one at a time, since most would be in words that are not whole.
pub(crate) const FEW: usize = 40;
const LOW_BITS: u128 = splat(0x7f);

#[inline(always)]
pub(crate) const fn splat(byte: u8) -> u128 {
    let half = byte as u64 * (u64::MAX / 255);
    (half as u128) << 64 | half as u128
}

pub(crate) trait Reader: Copy {
    /// The number of bytes of a word that mean anything.
    const WIDTH: usize;

    /// Flags the bytes that are not zero.
    #[inline(always)]
    fn nonzeros(word: u128) -> u128 {
        match Self::WIDTH {
            1 => {
                if word as u8 != 0 {
                    0x80
                } else {
                    0
                }
            }
            _ => (((word & LOW_BITS) + LOW_BITS) | word) & !LOW_BITS,
        }
    }

    #[inline(always)]
    fn zeros(word: u128) -> u128 {
        Self::nonzeros(word) ^ if Self::WIDTH == 1 { 0x80 } else { !LOW_BITS }
    }

    fn start(self) -> *const u8;

    /// The same, without its first `offset` bytes.
    fn after(self, offset: usize) -> Self;

    /// The bytes from `offset`. Those after the string's end may be anything.
    ///
    /// # Safety
    /// Unless the reader has a length, the string must not end before `offset`.
    unsafe fn word(self, offset: usize) -> u128;

    /// The same, from an offset that may be up to a word before the start. Bytes there may be anything.
    ///
    /// # Safety
    /// As for `word`.
    #[inline(always)]
    unsafe fn word_around(self, offset: isize) -> u128 {
        // SAFETY: the contracts are the same.
        let word = unsafe { self.word(offset.max(0) as usize) };
        if offset < 0 { word << (8 * -offset) } else { word }
    }

    /// The same, where that offset is aligned.
    ///
    /// # Safety
    /// As for `word`.
    #[inline(always)]
    unsafe fn aligned_word(self, offset: isize) -> u128 {
        // SAFETY: the contracts are the same.
        unsafe { self.word(offset as usize) }
    }

    /// # Safety
    /// As for `word`.
    #[inline(always)]
    unsafe fn byte(self, offset: usize) -> u8 {
        // SAFETY: the byte is in the string.
        unsafe { *self.start().add(offset) }
    }
}

/// A byte at a time: for a terminated string after which nothing may be read, and for a few bytes.
#[derive(Clone, Copy)]
pub(crate) struct Exact(pub *const u8);

/// A terminated string in a buffer of whole aligned words.
#[derive(Clone, Copy)]
pub(crate) struct Padded(pub *const u8);

/// So many bytes, which read as if zeros followed.
#[derive(Clone, Copy)]
pub(crate) struct Counted(pub *const u8, pub usize);

/// # Safety
/// The address must be aligned, and its word readable.
#[inline(always)]
unsafe fn load(address: *const u8) -> u128 {
    // SAFETY: the caller vouches for it.
    u128::from_le(unsafe { address.cast::<u128>().read() })
}

impl Reader for Exact {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn start(self) -> *const u8 {
        self.0
    }

    #[inline(always)]
    fn after(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    unsafe fn word(self, offset: usize) -> u128 {
        // SAFETY: the contracts are the same.
        unsafe { self.byte(offset) }.into()
    }
}

impl Reader for Padded {
    const WIDTH: usize = WORD;

    #[inline(always)]
    fn start(self) -> *const u8 {
        self.0
    }

    #[inline(always)]
    fn after(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset))
    }

    #[inline(always)]
    unsafe fn word(self, offset: usize) -> u128 {
        let address = self.0.wrapping_add(offset);
        let lead = address.addr() % WORD;
        // SAFETY: the first word has a byte of the string, and so has the second if the first has no end.
        unsafe {
            let first = load(address.wrapping_sub(lead));
            if lead == 0 {
                return first;
            }
            let has_end = Self::zeros(first) >> (8 * lead) != 0;
            let second = if has_end { 0 } else { load(address.add(WORD - lead)) };
            first >> (8 * lead) | second << (128 - 8 * lead)
        }
    }

    #[inline(always)]
    unsafe fn aligned_word(self, offset: isize) -> u128 {
        // SAFETY: the word has a byte of the string.
        unsafe { load(self.0.wrapping_offset(offset)) }
    }
}

impl Reader for Counted {
    const WIDTH: usize = WORD;

    #[inline(always)]
    fn start(self) -> *const u8 {
        self.0
    }

    #[inline(always)]
    fn after(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset), self.1.saturating_sub(offset))
    }

    #[inline(always)]
    unsafe fn word(self, offset: usize) -> u128 {
        let Self(address, n_left) = self.after(offset);
        let lead = address.addr() % WORD;
        // SAFETY: each branch checks that it stays among the bytes.
        unsafe {
            if lead == 0 && n_left >= WORD {
                load(address)
            } else if lead != 0 && offset >= lead && n_left >= 2 * WORD - lead {
                let (first, second) = (load(address.sub(lead)), load(address.add(WORD - lead)));
                first >> (8 * lead) | second << (128 - 8 * lead)
            } else {
                // A fixed count unrolls, so that no load waits for another.
                let n_left = n_left.min(WORD) as u32;
                let byte =
                    |index: usize| if (index as u32) < n_left { *address.add(index) } else { 0 };
                (0..WORD).fold(0, |word, index| word | u128::from(byte(index)) << (8 * index))
            }
        }
    }

    #[inline(always)]
    unsafe fn aligned_word(self, offset: isize) -> u128 {
        let is_whole = (offset as usize) < self.1.saturating_sub(WORD - 1);
        // SAFETY: a whole word is among the bytes.
        unsafe { if is_whole { load(self.0.offset(offset)) } else { self.word_around(offset) } }
    }

    #[inline(always)]
    unsafe fn byte(self, offset: usize) -> u8 {
        // SAFETY: it is among the bytes.
        if offset < self.1 { unsafe { *self.0.add(offset) } } else { 0 }
    }
}
