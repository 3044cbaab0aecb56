//! Bump allocation from the one buffer that the caller lends for stacks, runs and entries.
//!
//! Nothing is freed before the batch ends, so an allocation lives as long as the batch.

use crate::{Batch, Ending, ON_GPU};
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::Ordering;

/// The unit of arena memory.
#[repr(C, align(16))]
pub struct ArenaWord(UnsafeCell<MaybeUninit<[u8; 16]>>);

/// A lane takes this many words at a time, which keeps the shared counter out of the profile.
const BLOCK_WORDS: usize = if ON_GPU { 64 } else { 512 };

/// One lane's access to the arena.
pub(crate) struct Allocator<'a> {
    batch: &'a Batch<'a>,
    block: &'a [ArenaWord],
}

impl<'a> Allocator<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        Self { batch, block: &[] }
    }

    fn take_words(&mut self, n_words: usize) -> Result<&'a [ArenaWord], Ending> {
        if n_words > self.block.len() {
            let is_large = n_words > BLOCK_WORDS / 2;
            let n_taken = if is_large { n_words } else { BLOCK_WORDS };
            let used = &self.batch.counters().arena_words;
            let start = used.fetch_add(n_taken as u64, Ordering::Relaxed) as usize;
            let words = self.batch.arena.slice().get(start..start + n_taken).ok_or(Ending::Full)?;
            if is_large {
                return Ok(words);
            }
            self.block = words;
        }
        let (taken, rest) = self.block.split_at(n_words);
        self.block = rest;
        Ok(taken)
    }

    pub fn uninit<T>(&mut self, len: usize) -> Result<&'a mut [MaybeUninit<T>], Ending> {
        const { assert!(align_of::<T>() <= align_of::<ArenaWord>()) };
        let words = self.take_words((len * size_of::<T>()).div_ceil(size_of::<ArenaWord>()))?;
        // SAFETY: the words are large and aligned enough, may be written through a shared
        // reference, and are handed out once.
        Ok(unsafe { core::slice::from_raw_parts_mut(words.as_ptr().cast_mut().cast(), len) })
    }

    pub fn store<T>(&mut self, value: T) -> Result<&'a T, Ending> {
        Ok(self.uninit(1)?[0].write(value))
    }

    pub fn copy<T: Copy>(&mut self, items: &[T]) -> Result<&'a [T], Ending> {
        let mut copy = ArenaVec { items: self.uninit(items.len())?, len: 0 };
        items.iter().try_for_each(|&item| copy.push(item, self))?;
        Ok(copy.take_filled())
    }
}

/// # Safety
/// Both stretches must have `n_bytes`.
#[inline(never)]
unsafe fn copy_words(from: *const MaybeUninit<u32>, to: *mut MaybeUninit<u32>, n_bytes: usize) {
    for word in 0..n_bytes / 4 {
        // SAFETY: the caller vouches for both.
        unsafe { to.add(word).write(from.add(word).read()) };
        crate::ptx::keep_rolled();
    }
}

/// A growable array in the arena.
pub(crate) struct ArenaVec<'a, T> {
    items: &'a mut [MaybeUninit<T>],
    len: usize,
}

impl<'a, T: Copy> ArenaVec<'a, T> {
    pub fn with_capacity(capacity: usize, allocator: &mut Allocator<'a>) -> Result<Self, Ending> {
        Ok(Self { items: allocator.uninit(capacity)?, len: 0 })
    }

    /// How many more items fit without growing.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.items.len() - self.len
    }

    #[inline(always)]
    pub fn reserve(&mut self, room: usize, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        if self.room() < room { self.grow(room, allocator) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, room: usize, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        let capacity = (self.len + room).max(self.items.len() * 2).max(16);
        // Indices are 32 bits wide, with the top value kept to mean "none".
        if capacity >= u32::MAX as usize {
            return Err(Ending::Full);
        }
        let items: &mut [MaybeUninit<T>] = allocator.uninit(capacity)?;
        const { assert!(align_of::<T>() >= 4) };
        // SAFETY: the items are whole aligned words, and both have room for those that are there.
        unsafe {
            copy_words(
                self.items.as_ptr().cast(),
                items.as_mut_ptr().cast(),
                size_of_val(&self[..]),
            )
        };
        self.items = items;
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, item: T, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        self.reserve(1, allocator)?;
        self.items[self.len].write(item);
        self.len += 1;
        Ok(())
    }

    /// Pushes `item` where there is known to be room.
    #[inline(always)]
    pub fn push_in_room(&mut self, item: T) {
        self.items[self.len].write(item);
        self.len += 1;
    }

    /// Pushes `item` and returns its index.
    #[inline(always)]
    pub fn add(&mut self, item: T, allocator: &mut Allocator<'a>) -> Result<u32, Ending> {
        self.push(item, allocator)?;
        Ok(self.len as u32 - 1)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Gives up the items for good. The room after them stays.
    pub fn take_filled(&mut self) -> &'a [T] {
        let (filled, room) = core::mem::take(&mut self.items).split_at_mut(self.len);
        (self.items, self.len) = (room, 0);
        // SAFETY: the first `len` items are initialised.
        unsafe { filled.assume_init_ref() }
    }

    /// The start of the items, valid for the room after them too.
    #[inline(always)]
    pub fn start(&mut self) -> *mut T {
        self.items.as_mut_ptr().cast()
    }

    /// # Safety
    /// The first `len` items must have been written.
    #[inline(always)]
    pub unsafe fn set_len(&mut self, len: usize) {
        debug_assert!(len <= self.items.len());
        self.len = len;
    }
}

impl<T> Default for ArenaVec<'_, T> {
    fn default() -> Self {
        Self { items: &mut [], len: 0 }
    }
}

impl<T> Deref for ArenaVec<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items exist and are initialised.
        unsafe { self.items.get_unchecked(..self.len).assume_init_ref() }
    }
}

impl<T> DerefMut for ArenaVec<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items exist and are initialised.
        unsafe { self.items.get_unchecked_mut(..self.len).assume_init_mut() }
    }
}
