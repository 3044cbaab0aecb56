//! Copies a batch's records to and from the device by way of pinned memory. The driver would do the same for
//! ordinary memory, but under a lock that holds up every other batch.

use super::driver::{Context, Stream};
use super::staging::pinned_block;
use crate::memory::{Block, SMALL_BYTES};
use crate::pipeline::Failure;
use crate::threads::Threads;
use std::sync::Arc;

/// Longer copies go in stretches of this size.
const TRANSIT_BYTES: usize = 4 << 20;

pub(super) struct Transit {
    context: Arc<Context>,
    pub stream: Stream,
    /// Empty until a copy needs it.
    block: Block,
}

impl Transit {
    pub fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            context: context.clone(),
            stream: Stream::new(context)?,
            block: Block::default(),
        })
    }

    /// Calls `copy` with the offset and the length of each stretch, and with pinned memory that nothing else uses.
    fn in_stretches(
        &mut self,
        len: usize,
        threads: &Threads,
        mut copy: impl FnMut(&Stream, usize, usize, *mut u8) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.block.len() == 0 {
            self.block = pinned_block(&self.context, TRANSIT_BYTES, threads)?;
        }
        (0..len).step_by(TRANSIT_BYTES).try_for_each(|offset| {
            self.stream.wait()?;
            copy(
                &self.stream,
                offset,
                TRANSIT_BYTES.min(len - offset),
                self.block.bytes_mut().as_mut_ptr(),
            )
        })
    }

    /// # Safety
    /// Both ranges must be valid, and the source ordinary memory.
    pub unsafe fn write(
        &mut self,
        address: usize,
        source: *const u8,
        len: usize,
        threads: &Threads,
    ) -> Result<(), Failure> {
        // SAFETY: the caller vouches for the ranges, and the pinned bytes are next touched after a wait.
        unsafe {
            if len <= SMALL_BYTES {
                return self.stream.write(address, source, len);
            }
            self.in_stretches(len, threads, |stream, offset, len, pinned| {
                pinned.copy_from(source.add(offset), len);
                stream.write(address + offset, pinned, len)
            })
        }
    }

    /// # Safety
    /// Both ranges must be valid.
    pub unsafe fn read(
        &mut self,
        address: usize,
        target: *mut u8,
        len: usize,
        threads: &Threads,
    ) -> Result<(), Failure> {
        self.in_stretches(len, threads, |stream, offset, len, pinned| {
            // SAFETY: the caller vouches for the ranges, and the wait comes before the pinned bytes are read.
            unsafe {
                stream.read(address + offset, pinned, len)?;
                stream.wait().map(|()| pinned.copy_to(target.add(offset), len))
            }
        })
    }

    /// The words of several ranges, one after another, with one wait for all that fit in a stretch.
    ///
    /// # Safety
    /// The ranges, each an address and a number of words, must be valid.
    pub unsafe fn gather(
        &mut self,
        ranges: &[(usize, usize)],
        threads: &Threads,
    ) -> Result<Vec<u64>, Failure> {
        let mut words = vec![0u64; ranges.iter().map(|range| range.1).sum()];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        let (mut ranges, mut rest) = (ranges.iter(), 0..0);
        self.in_stretches(bytes.len(), threads, |stream, offset, len, pinned| {
            let mut n_asked = 0;
            while n_asked < len {
                if rest.is_empty()
                    && let Some(&(address, n_words)) = ranges.next()
                {
                    rest = address..address + n_words * size_of::<u64>();
                }
                let n_bytes = rest.len().min(len - n_asked);
                // SAFETY: the caller vouches for the source, and the pinned block has `len` bytes.
                unsafe { stream.read(rest.start, pinned.add(n_asked), n_bytes)? };
                (rest.start, n_asked) = (rest.start + n_bytes, n_asked + n_bytes);
            }
            // SAFETY: the wait comes before the pinned bytes are read.
            stream
                .wait()
                .map(|()| unsafe { pinned.copy_to(bytes[offset..][..len].as_mut_ptr(), len) })
        })?;
        Ok(words)
    }
}
