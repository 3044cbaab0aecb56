//! A slice whose layout the host and the device agree on.

use core::marker::PhantomData;
use core::ops::Deref;

/// A shared slice with a fixed layout, so that it can be written on the host and read on a device.
#[repr(C)]
pub struct View<'a, T> {
    start: *const T,
    len: usize,
    lifetime: PhantomData<&'a [T]>,
}

impl<'a, T> View<'a, T> {
    /// The `len` items at `address`.
    ///
    /// # Safety
    /// The items must be aligned and live for `'a` on the processor that reads through the view.
    pub unsafe fn at(address: usize, len: usize) -> Self {
        if len == 0 {
            return Self::default();
        }
        Self { start: core::ptr::with_exposed_provenance(address), len, lifetime: PhantomData }
    }

    /// Where the first item is.
    pub fn address(self) -> usize {
        self.start.expose_provenance()
    }

    /// The number of items, which unlike `len` does not touch them.
    pub fn count(self) -> usize {
        self.len
    }

    /// The items, for as long as they live.
    #[inline(always)]
    pub fn slice(self) -> &'a [T] {
        // SAFETY: the view came from a slice, or from the caller of `at`.
        unsafe { core::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<'a, T> From<&'a [T]> for View<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self { start: items.as_ptr(), len: items.len(), lifetime: PhantomData }
    }
}

impl<T> Deref for View<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.slice()
    }
}

impl<T> Default for View<'_, T> {
    fn default() -> Self {
        Self::from(&[][..])
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

// SAFETY: a view is a `&[T]`.
unsafe impl<T: Sync> Send for View<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for View<'_, T> {}
