//! The ANTLR 4 reader: text to syntax, files to a lexer and a parser, names to ids.

mod chars;
mod files;
mod lexer_rules;
mod parser;
mod parser_rules;
mod patterns;
mod properties;
mod syntax;
mod unsupported;
mod vocabulary;

use crate::{Grammar, Options, Problem, Source};
use std::sync::Arc;
use vocabulary::Vocabulary;

pub(crate) fn read(sources: Vec<Arc<Source>>, options: &Options) -> Result<Grammar, Vec<Problem>> {
    let merged =
        files::merge(sources, options.start.as_deref()).map_err(|problem| vec![problem])?;
    let mut problems = if options.ignores_code { Vec::new() } else { unsupported::find(&merged) };
    let vocabulary = Vocabulary::new(&merged, &mut problems);
    let mut lexer_rules = lexer_rules::resolve(&merged, &vocabulary, &mut problems);
    let after_eof = lexer_rules::rule_after_eof(&lexer_rules, merged.modes().len());
    let n_modes = merged.modes().len() + usize::from(after_eof.is_some());
    lexer_rules.extend(after_eof);
    let rules = parser_rules::resolve(&merged, &vocabulary, &mut problems);
    if problems.is_empty() {
        let start = (!rules.is_empty()).then_some(crate::RuleId(0));
        return Ok(Grammar {
            numbered_tokens: vocabulary.in_order().collect(),
            channels: merged.declarations.channels.iter().map(|it| it.text().into()).collect(),
            tokens: vocabulary.into_tokens(),
            lexer_rules,
            modes: vec![None; n_modes],
            rules,
            start,
            bison: None,
            hooks: None,
            sources: merged.sources,
        });
    }
    problems.sort_by_key(|problem| {
        problem.span.as_ref().map(|span| (span.source.path.clone(), span.range.start))
    });
    Err(problems)
}
