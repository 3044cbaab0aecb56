//! What a bundled language asks of its input besides its grammar.

use crate::{Error, SyntaxError, Tree};
use std::ops::Range;

pub(crate) struct Semantics {
    /// Finds what is wrong in a tree, in order, and may leave its meaning there.
    pub check: fn(&Tree) -> Vec<Flaw>,
    /// A better place or message for a syntax error.
    pub reword: fn(&[u8], &SyntaxError) -> Option<Flaw>,
}

/// Something wrong at a place.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub span: Range<usize>,
    pub message: String,
}

impl Flaw {
    pub fn into_error(self, text: &[u8]) -> Error {
        Error::Syntax(SyntaxError::with_message(text, self.span, self.message, Vec::new()).into())
    }
}
