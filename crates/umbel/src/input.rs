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
    pub(crate) fn load(self, threads: &Threads, max_bytes: Option<u64>) -> Result<Text<'a>, Error> {
        let max_bytes = max_bytes.map_or(MAX_INPUT_BYTES, |it| it.min(MAX_INPUT_BYTES));
        require_size(self.size(), max_bytes)?;
        let text = match self.0 {
            Origin::Memory(bytes) => Text::Small(bytes),
            Origin::File { path, len } => {
                read(&path, len as usize, threads).map_err(|cause| Error::Read { path, cause })?
            }
        };
        require_size(text.len() as u64, max_bytes).map(|()| text)
    }
}

#[inline]
fn require_size(size: u64, max_bytes: u64) -> Result<(), Error> {
    if size <= max_bytes {
        Ok(())
    } else {
        Err(Error::Limit(format!("the input is larger than {max_bytes} bytes")))
    }
}

/// A character encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Encoding {
    /// UTF-8.
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);

    /// The encoding with one of the labels that browsers know, such as `gbk`, `latin1` or `utf-16le`.
    pub fn named(label: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self)
    }

    /// The text of a file, where a byte order mark wins over this.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode(bytes).0
    }
}

impl Text<'_> {
    /// The same as UTF-8, with any byte order mark kept. UTF-8 itself is left as it is, valid or not.
    #[inline]
    pub fn decoded(self, encoding: Option<Encoding>) -> Result<Self, Error> {
        let own = encoding
            .map(|it| it.0)
            .or_else(|| encoding_rs::Encoding::for_bom(&self).map(|it| it.0));
        let Some(own) = own.filter(|&it| it != encoding_rs::UTF_8) else { return Ok(self) };
        let text = own.decode_without_bom_handling(&self).0.into_owned();
        require_size(text.len() as u64, MAX_INPUT_BYTES)
            .map(|()| Self::Small(text.into_bytes().into()))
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
        results.into_iter().collect::<io::Result<()>>().map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), "it has shrunk while it was read")
            }
            _ => error,
        })?;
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
