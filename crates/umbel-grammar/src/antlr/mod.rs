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

use crate::hooks::HooksFile;
use crate::{Grammar, Options, Problem, Source};
use std::sync::Arc;
use syntax::Setting;
use vocabulary::Vocabulary;

/// The file beside the grammar, or else the bundled one for its base class.
fn find_hooks(merged: &files::Merged, options: &Options) -> Result<Option<HooksFile>, Problem> {
    let first = merged.parser_rules.first().or(merged.lexer_rules.first());
    let beside = first.map_or(Ok(None), |rule| HooksFile::beside(&rule.name.source))?;
    match Setting::find(&merged.declarations.options, "superClass") {
        Some(class) if beside.is_none() && !options.ignores_code => {
            HooksFile::for_base_class(class.text())
        }
        _ => Ok(beside),
    }
}

/// If `hooks` is there and empty, it gets the grammar's own.
pub(crate) fn read(
    sources: Vec<Arc<Source>>,
    options: &Options,
    mut hooks: Option<&mut Option<HooksFile>>,
) -> Result<Grammar, Vec<Problem>> {
    let merged =
        files::merge(sources, options.start.as_deref()).map_err(|problem| vec![problem])?;
    if let Some(hooks @ None) = &mut hooks {
        **hooks = find_hooks(&merged, options).map_err(|problem| vec![problem])?;
    }
    let (hooks, empty, mut problems) =
        (hooks.and_then(|it| it.as_ref()), HooksFile::empty(), Vec::new());
    let vocabulary = Vocabulary::new(&merged, &mut problems);
    let find_token = |name: &str| vocabulary.find(name);
    let mut meanings = hooks.unwrap_or(&empty).meanings(&find_token);
    if !options.ignores_code {
        problems.extend(unsupported::find(&merged, &meanings, hooks.is_some()));
    }
    let mut lexer_rules = lexer_rules::resolve(&merged, &vocabulary, &mut meanings, &mut problems);
    let after_eof = lexer_rules::rule_after_eof(&lexer_rules, merged.modes().len());
    let n_modes = merged.modes().len() + usize::from(after_eof.is_some());
    lexer_rules.extend(after_eof);
    let rules = parser_rules::resolve(&merged, &vocabulary, &mut meanings, &mut problems);
    if problems.is_empty() {
        let mut tokens = vocabulary.tokens.clone();
        let start = (!rules.is_empty()).then_some(crate::RuleId(0));
        return Ok(Grammar {
            numbered_tokens: vocabulary.in_order().collect(),
            channels: merged.declarations.channels.iter().map(|it| it.text().into()).collect(),
            code: meanings.finish(&mut tokens).map_err(|problem| vec![problem])?,
            tokens,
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
