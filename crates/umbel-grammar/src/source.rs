//! Grammar files, places in them, and problems found there.

use encoding_rs::Encoding;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The text of one grammar file.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path that messages show, and beside which imports are found.
    pub path: PathBuf,
    /// The whole file.
    pub text: String,
    /// That of the files that it names.
    encoding: &'static Encoding,
}

impl Source {
    /// A text that is no file, or has been read already.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), encoding: encoding_rs::UTF_8 }
    }

    /// Reads a file that this one leads to.
    pub(crate) fn read_other(&self, path: &Path) -> Result<Self, Problem> {
        Self::read(path, self.encoding)
    }

    /// Reads the file at `path`. A byte order mark wins over the encoding, and bytes that do not
    /// fit become U+FFFD.
    pub fn read(path: &Path, encoding: &'static Encoding) -> Result<Self, Problem> {
        let bytes = std::fs::read(path)
            .map_err(|error| Problem::new(format!("cannot read {}: {error}", path.display())))?;
        Ok(Self { path: path.to_owned(), text: encoding.decode(&bytes).0.into_owned(), encoding })
    }
}

/// A stretch of a grammar file.
#[derive(Clone)]
pub struct Span {
    /// The file.
    pub source: Arc<Source>,
    /// Byte offsets into the file's text.
    pub range: Range<usize>,
}

impl Span {
    /// The text that the span covers.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// A problem at this place.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { span: Some(self.clone()), message: message.into() }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.path.display(), self.range)
    }
}

/// One reason why a grammar cannot be used.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where it is, unless it concerns the grammar as a whole.
    pub span: Option<Span>,
    /// What is wrong.
    pub message: String,
}

impl Problem {
    /// A problem with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into() }
    }
}
