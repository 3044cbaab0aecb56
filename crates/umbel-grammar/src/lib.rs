//! Reads grammar files into one model with source spans.
//!
//! Invariants:
//! - A [`Grammar`] has no unresolved name, and no construct that the engine cannot run.
//! - Every [`Problem`] in a grammar file points at the text that causes it.

#![forbid(unsafe_code)]

mod antlr;
mod bison;
mod escapes;
mod model;
mod scanner;
mod source;

pub use model::{
    Alternative, Associativity, Bison, CharAtom, Grammar, LexerAlternative, LexerRule, Pattern,
    Precedence, Quantifier, Ranking, Rule, RuleAtom, RuleId, TokenId, TokenKind,
};
pub use source::{Problem, Source, Span};

use std::sync::Arc;

/// Reads the grammar that `sources` make up together.
///
/// A file is a Bison grammar if its extension is `.y` or the like, and else an ANTLR grammar.
/// Imports and `tokenVocab` are looked up among `sources` first, and then on disk beside the
/// file that names them. Among several unrelated ANTLR grammars, the rule `start` picks one.
pub fn read(sources: Vec<Source>, start: Option<&str>) -> Result<Grammar, Vec<Problem>> {
    let has_extension = |source: &Source, known: &[&str]| {
        source
            .path
            .extension()
            .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
    };
    let refuse = |message: &str| Err(vec![Problem::new(message)]);
    if sources.iter().any(|source| has_extension(source, &["l", "ll", "lex", "lpp", "lxx"])) {
        return refuse(
            "Flex files are not supported yet; an ANTLR lexer grammar can feed a Bison grammar",
        );
    }
    let is_bison = |source: &Arc<Source>| has_extension(source, &["y", "yy", "ypp", "yxx", "yacc"]);
    let (mut parsers, others): (Vec<_>, Vec<_>) =
        sources.into_iter().map(Arc::new).partition(is_bison);
    let Some(parser) = parsers.pop() else { return antlr::read(others, start) };
    let lexer = (!others.is_empty()).then(|| antlr::read(others, None)).transpose()?;
    if !parsers.is_empty() || lexer.as_ref().is_some_and(|lexer| !lexer.rules.is_empty()) {
        return refuse("a Bison grammar can be joined only by a lexer, not by more parser rules");
    }
    bison::read(parser, lexer)
}
