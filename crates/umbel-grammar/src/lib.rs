//! Reads grammar files into one model with source spans.
//!
//! Invariants:
//! - A [`Grammar`] has no unresolved name, and no construct that the engine cannot run.
//! - Every [`Problem`] in a grammar file points at the text that causes it.

#![forbid(unsafe_code)]

mod antlr;
mod model;
mod source;

pub use model::{
    Alternative, CharAtom, Grammar, LexerAlternative, LexerRule, Pattern, Quantifier, Rule,
    RuleAtom, RuleId, TokenId, TokenKind,
};
pub use source::{Problem, Source, Span};

use std::sync::Arc;

/// Reads the grammar that `sources` make up together.
///
/// Imports and `tokenVocab` are looked up among `sources` first, and then on disk beside the
/// file that names them.
pub fn read(sources: Vec<Source>) -> Result<Grammar, Vec<Problem>> {
    antlr::read(sources.into_iter().map(Arc::new).collect())
}
