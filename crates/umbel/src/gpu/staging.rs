//! Brings texts from ordinary memory to the device, through a pinned buffer.

use super::driver::{Context, DeviceBuffer, Pinned, Stream};
use crate::memory::{Block, Pages};
use crate::pipeline::Failure;
use crate::threads::Threads;
use std::sync::Arc;

/// One thread gathers this much and then queues its copy, so that gathering and copying overlap.
const CHUNK_BYTES: usize = 2 << 20;

/// A block that the device can copy to and from at full speed, unless it is too small to matter.
pub(super) fn pinned_block(
    context: &Arc<Context>,
    len: usize,
    threads: &Threads,
) -> Result<Block, Failure> {
    match Block::new(len, Pages::Huge).map_err(|_| Failure::HostMemory)? {
        Block::Mapped(mut map) => {
            // The driver would fault the pages in on one thread.
            let touch =
                |chunk: &mut [u8]| chunk.iter_mut().step_by(4096).for_each(|byte| *byte = 1);
            threads.map(map.chunks_mut(CHUNK_BYTES).collect(), touch);
            Ok(Block::Pinned(Pinned::new(context, map)?))
        }
        small => Ok(small),
    }
}

pub(super) struct Staging {
    context: Arc<Context>,
    stream: Stream,
    host: Block,
    device: DeviceBuffer,
}

impl Staging {
    pub fn new(context: &Arc<Context>) -> Result<Self, Failure> {
        Ok(Self {
            context: context.clone(),
            stream: Stream::new(context)?,
            host: Block::default(),
            device: DeviceBuffer::new(context),
        })
    }

    /// Starts to copy `texts`, end to end, to `address()`. `starts` has the offset of each there.
    pub fn send(
        &mut self,
        texts: &[&[u8]],
        starts: &[usize],
        threads: &Threads,
    ) -> Result<(), Failure> {
        let len = starts.last().zip(texts.last()).map_or(0, |(start, text)| start + text.len());
        self.wait()?;
        if self.host.len() < len {
            self.host = Block::default();
            self.host = pinned_block(&self.context, len + len / 8, threads)?;
        }
        let address = self.device.reserve(len)?;
        let chunks =
            self.host.bytes_mut()[..len].chunks_mut(CHUNK_BYTES).zip((0..).step_by(CHUNK_BYTES));
        let results = threads.map(chunks.collect(), |(chunk, offset): (&mut [u8], usize)| {
            let first = starts.partition_point(|&start| start <= offset) - 1;
            let (mut skipped, mut n_filled) = (offset - starts[first], 0);
            for text in &texts[first..] {
                let n_taken = (text.len() - skipped).min(chunk.len() - n_filled);
                chunk[n_filled..][..n_taken].copy_from_slice(&text[skipped..][..n_taken]);
                (skipped, n_filled) = (0, n_filled + n_taken);
                if n_filled == chunk.len() {
                    break;
                }
            }
            self.context.bind()?;
            // SAFETY: both buffers have `len` bytes, and are next touched after a wait.
            unsafe { self.stream.write(address + offset, chunk.as_ptr(), chunk.len()) }
        });
        results.into_iter().collect()
    }

    pub fn address(&self) -> usize {
        self.device.address()
    }

    pub fn wait(&self) -> Result<(), Failure> {
        self.stream.wait()
    }
}
