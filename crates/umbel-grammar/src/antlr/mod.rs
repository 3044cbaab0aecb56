//! The ANTLR 4 reader: text to syntax, files to a lexer and a parser, names to ids.

mod chars;
mod files;
mod lexer_rules;
mod parser;
mod parser_rules;
mod patterns;
mod scanner;
mod syntax;
mod unsupported;
mod vocabulary;

use crate::{Grammar, Problem, Source};
use std::sync::Arc;
use vocabulary::Vocabulary;

pub(crate) fn read(sources: Vec<Arc<Source>>) -> Result<Grammar, Vec<Problem>> {
    let merged = files::merge(sources).map_err(|problem| vec![problem])?;
    let mut problems = unsupported::find(&merged);
    let vocabulary = Vocabulary::new(&merged, &mut problems);
    let lexer_rules = lexer_rules::resolve(&merged, &vocabulary, &mut problems);
    let rules = parser_rules::resolve(&merged, &vocabulary, &mut problems);
    if problems.is_empty() {
        return Ok(Grammar { tokens: vocabulary.into_tokens(), lexer_rules, rules });
    }
    problems.sort_by_key(|problem| {
        problem.span.as_ref().map(|span| (span.source.path.clone(), span.range.start))
    });
    Err(problems)
}
