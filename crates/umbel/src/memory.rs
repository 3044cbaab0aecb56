//! Blocks of host memory, and a pool that saves their page faults and pinning.

use crate::gpu::{DeviceBuffer, Pinned};
use memmap2::{MmapMut, MmapOptions};
use parking_lot::Mutex;
use std::io;
use umbel_engine::tables::ImageWord;

/// Smaller blocks come from the allocator, and are not pooled.
pub(crate) const SMALL_BYTES: usize = 32 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pages {
    /// For memory that is touched here and there.
    Small,
    /// For memory that is filled from its start, or read all over.
    Huge,
}

/// Initialised bytes, aligned to 16. Pages that are never touched cost nothing unless pinned.
pub(crate) enum Block {
    Heap(Vec<ImageWord>),
    Mapped(MmapMut),
    Pinned(Pinned),
    /// The host sees none of its bytes.
    Device(DeviceBuffer),
}

impl Default for Block {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Block {
    pub fn new(len: usize, pages: Pages) -> io::Result<Self> {
        if len <= SMALL_BYTES {
            return Ok(Self::Heap(vec![
                ImageWord::default();
                len.div_ceil(size_of::<ImageWord>())
            ]));
        }
        let is_huge = pages == Pages::Huge && len >= 2 * HUGE_PAGE_BYTES;
        let len = if is_huge { len.next_multiple_of(HUGE_PAGE_BYTES) } else { len };
        let map = MmapOptions::new().len(len).no_reserve_swap().map_anon()?;
        #[cfg(target_os = "linux")]
        if is_huge {
            // Only advice: a kernel without huge pages refuses it, and nothing is lost.
            _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self::Mapped(map))
    }

    pub fn copy_of<T: bytemuck::Pod>(items: &[T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let mut block =
            Self::Heap(vec![ImageWord::default(); bytes.len().div_ceil(size_of::<ImageWord>())]);
        block.bytes_mut()[..bytes.len()].copy_from_slice(bytes);
        block
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(words) => bytemuck::cast_slice(words),
            Self::Mapped(map) => map,
            Self::Pinned(pinned) => pinned.bytes(),
            Self::Device(_) => &[],
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(words) => bytemuck::cast_slice_mut(words),
            Self::Mapped(map) => map,
            Self::Pinned(pinned) => pinned.bytes_mut(),
            Self::Device(_) => &mut [],
        }
    }

    /// Becomes `other`, with its own first `n_kept` bytes.
    pub fn move_into(&mut self, mut other: Self, n_kept: usize) {
        other.bytes_mut()[..n_kept].copy_from_slice(&self.bytes()[..n_kept]);
        *self = other;
    }

    pub fn len(&self) -> usize {
        if let Self::Device(buffer) = self { buffer.len() } else { self.bytes().len() }
    }

    pub fn address(&self) -> usize {
        if let Self::Device(buffer) = self {
            buffer.address()
        } else {
            self.bytes().as_ptr().addr()
        }
    }
}

/// Blocks that trees have finished with. It never holds more than was once in use at one time.
#[derive(Default)]
pub(crate) struct Pool {
    /// In order of size.
    free: Mutex<Vec<Block>>,
}

impl Pool {
    /// A block of at least `len` bytes, from `allocate` if none fits well.
    pub fn take<E>(
        &self,
        len: usize,
        allocate: impl FnOnce(usize) -> Result<Block, E>,
    ) -> Result<Block, E> {
        if len <= SMALL_BYTES {
            return Ok(Block::new(len, Pages::Small).unwrap_or_default());
        }
        let mut free = self.free.lock();
        let index = free.partition_point(|block| block.len() < len);
        if free.get(index).is_some_and(|block| block.len() <= 2 * len + HUGE_PAGE_BYTES.min(len)) {
            return Ok(free.remove(index));
        }
        let (mut released, mut n_released) = (Vec::new(), 0);
        while let Some(block) = free.pop_if(|_| n_released < len) {
            n_released += block.len();
            released.push(block);
        }
        drop((free, released));
        // Batches vary a little, and a little to spare lets one block serve most of them.
        allocate(len + len / 8)
    }

    pub fn give(&self, block: Block) {
        if !matches!(block, Block::Heap(_)) {
            let mut free = self.free.lock();
            let index = free.partition_point(|known| known.len() <= block.len());
            free.insert(index, block);
        }
    }
}
