//! Scratch that grows: a vector on the host, or the arena in a stage.

use crate::arena::{Allocator, ArenaVec};
use crate::{Batch, Ending};
use core::ops::{Deref, DerefMut};

/// A stack whose growth may fail.
pub trait Stack<T>: DerefMut<Target = [T]> {
    /// Why it could not grow.
    type Full;

    /// Adds an item.
    fn try_push(&mut self, item: T) -> Result<(), Self::Full>;

    /// Keeps the first `len` items.
    fn keep(&mut self, len: usize);

    /// Removes the last item.
    #[inline(always)]
    fn take_last(&mut self) -> Option<T>
    where
        T: Copy,
    {
        let last = *self.last()?;
        self.keep(self.len() - 1);
        Some(last)
    }
}

#[cfg(not(target_arch = "nvptx64"))]
impl<T> Stack<T> for alloc::vec::Vec<T> {
    type Full = core::convert::Infallible;

    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<(), Self::Full> {
        self.push(item);
        Ok(())
    }

    #[inline(always)]
    fn keep(&mut self, len: usize) {
        self.truncate(len);
    }
}

pub(crate) struct ArenaStack<'a, T> {
    items: ArenaVec<'a, T>,
    allocator: Allocator<'a>,
}

impl<'a, T> ArenaStack<'a, T> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        Self { items: ArenaVec::default(), allocator: Allocator::new(batch) }
    }
}

impl<T: Copy> Stack<T> for ArenaStack<'_, T> {
    type Full = Ending;

    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<(), Ending> {
        self.items.push(item, &mut self.allocator)
    }

    #[inline(always)]
    fn keep(&mut self, len: usize) {
        self.items.truncate(len);
    }
}

impl<T> Deref for ArenaStack<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for ArenaStack<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
