//! What is parsed: a text in memory, or a file that a worker thread reads.

use crate::Error;
use crate::memory::{Block, Pages};
use crate::threads::Threads;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::path::{Path, PathBuf};

/// The largest input, so that offsets fit in 32 bits.
pub const MAX_INPUT_BYTES: u64 = 4_000_000_000;

/// Files larger than this are read in stretches of this size, side by side.
const STRETCH_BYTES: usize = 4 << 20;

/// One input of a stream. Strings, byte slices and vectors convert into it.
#[derive(Debug)]
pub struct Input<'a>(Origin<'a>);

#[derive(Debug)]
enum Origin<'a> {
    Memory(Cow<'a, [u8]>),
    File { path: PathBuf, len: u64 },
}

/// The bytes of an input.
pub(crate) enum Text<'a> {
    Small(Cow<'a, [u8]>),
    Large(Box<Block>, usize),
}

impl<'a> From<&'a [u8]> for Text<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Small(bytes.into())
    }
}

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Small(bytes) => bytes,
            Self::Large(block, len) => &block.bytes()[..*len],
        }
    }
}

impl<'a> Input<'a> {
    /// A file, which is read only when its turn comes.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let len = path.metadata().map_or(0, |metadata| metadata.len());
        Self(Origin::File { path, len })
    }

    /// The number of bytes. For a file, that is its size when the input was made.
    pub fn size(&self) -> u64 {
        match &self.0 {
            Origin::Memory(bytes) => bytes.len() as u64,
            Origin::File { len, .. } => *len,
        }
    }

    #[inline]
    pub(crate) fn load(self, threads: &Threads) -> Result<Text<'a>, Error> {
        let too_large =
            || Error::Limit(format!("the input is larger than {MAX_INPUT_BYTES} bytes"));
        if self.size() > MAX_INPUT_BYTES {
            return Err(too_large());
        }
        let text = match self.0 {
            Origin::Memory(bytes) => Text::Small(bytes),
            Origin::File { path, len } => {
                read(&path, len as usize, threads).map_err(|cause| Error::Read { path, cause })?
            }
        };
        if text.len() as u64 > MAX_INPUT_BYTES { Err(too_large()) } else { Ok(text) }
    }
}

/// Reads rather than maps, so that a file that shrinks meanwhile is an error and not a crash.
fn read(path: &Path, len: usize, threads: &Threads) -> io::Result<Text<'static>> {
    if len > STRETCH_BYTES {
        let mut block = Block::new(len, Pages::Huge)?;
        let stretches: Vec<_> =
            block.bytes_mut()[..len].chunks_mut(STRETCH_BYTES).enumerate().collect();
        let results = threads.map(stretches, |(index, stretch)| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start((index * STRETCH_BYTES) as u64))?;
            file.read_exact(stretch)
        });
        results.into_iter().collect::<io::Result<()>>()?;
        return Ok(Text::Large(Box::new(block), len));
    }
    // A pipe has no size, so the read is bounded rather than exact.
    let mut bytes = Vec::with_capacity(len + 1);
    File::open(path)?.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Text::Small(bytes.into()))
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(text: &'a T) -> Self {
        Self(Origin::Memory(text.as_ref().into()))
    }
}

impl From<Vec<u8>> for Input<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Origin::Memory(bytes.into()))
    }
}

impl From<String> for Input<'_> {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}
