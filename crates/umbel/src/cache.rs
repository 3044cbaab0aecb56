//! Built tables, kept on disk.
//!
//! A file is named by a hash of this build of Umbel and of all that the tables were made from. It
//! holds their image, and then a checksum of that name and the image. Any file may be deleted at any
//! time, and one that is not sound is written again.

use crate::grammar::Image;
use crate::memory::{Block, Pages};
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use umbel_engine::tables::ImageWord;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Tables that are built faster than this are not worth a file.
pub(crate) const LEAST_SAVING: Duration = Duration::from_millis(10);
/// Past this size in all, the files written longest ago are deleted.
const MAX_BYTES: u64 = 1 << 30;
const EXTENSION: &str = "umbel-tables";

/// An empty `UMBEL_CACHE_DIR` turns the cache off.
pub(crate) fn usual_folder() -> Option<PathBuf> {
    match std::env::var_os("UMBEL_CACHE_DIR") {
        Some(folder) => (!folder.is_empty()).then(|| folder.into()),
        None => dirs::cache_dir().map(|folder| folder.join("umbel")),
    }
}

/// The place for one grammar's tables.
pub(crate) struct Cache<'c> {
    folder: &'c Path,
    digest: u128,
}

impl<'c> Cache<'c> {
    pub fn new(folder: &'c Path, key: &impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), env!("BUILDER_DIGEST"), key).hash(&mut hasher);
        Self { folder, digest: hasher.digest128() }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", self.digest))
    }

    fn checksum(&self, image: &[u8]) -> [u8; 16] {
        (xxh3_128(image) ^ self.digest).to_le_bytes()
    }

    pub fn read(&self) -> Option<Image> {
        // Opening a named pipe would wait for a writer.
        let size = fs::metadata(self.path())
            .ok()
            .filter(|it| it.is_file() && it.len() <= MAX_BYTES)?
            .len();
        let (len, mut checksum) = (size.checked_sub(16)? as usize, [0; 16]);
        let (mut file, mut block) =
            (File::open(self.path()).ok()?, Block::new(len, Pages::Huge).ok()?);
        file.read_exact(&mut block.bytes_mut()[..len]).ok()?;
        file.read_exact(&mut checksum).ok()?;
        (checksum == self.checksum(&block.bytes()[..len])).then(|| Image::new(block, len))?
    }

    /// Readers see the whole file or none, since it gets its name last.
    pub fn write(&self, words: &[ImageWord]) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        let mut file =
            tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(self.folder)?;
        file.write_all(bytemuck::cast_slice(words))?;
        file.write_all(&self.checksum(bytemuck::cast_slice(words)))?;
        file.persist(self.path())?;
        self.trim()
    }

    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.folder)? {
            let path = entry?.path();
            if let Ok(metadata) = path.metadata()
                && path.extension().is_some_and(|it| it == EXTENSION)
            {
                files.push((metadata.modified()?, metadata.len(), path));
            }
        }
        files.sort();
        let mut n_bytes = 0;
        for (_, len, path) in files.into_iter().rev() {
            n_bytes += len;
            if n_bytes > MAX_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
