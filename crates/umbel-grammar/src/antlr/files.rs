//! Joins the files of a grammar: split lexers and parsers, and what they import.

use super::parser::parse;
use super::syntax::{Declarations, File, FileKind, Rule, Setting};
use crate::scanner::Result;
use crate::{Problem, Source, Span};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Every rule and declaration that the files contribute, with overridden rules left out.
#[derive(Default)]
pub(super) struct Merged {
    /// Whether a literal in a parser rule may define a token of its own.
    pub is_combined: bool,
    pub is_case_insensitive: bool,
    pub sources: Vec<Arc<Source>>,
    pub declarations: Declarations,
    pub lexer_rules: Vec<Rule>,
    pub parser_rules: Vec<Rule>,
}

impl Merged {
    /// The names of the lexer's modes.
    pub fn modes(&self) -> Vec<&str> {
        let mut modes = vec!["DEFAULT_MODE"];
        for mode in &self.declarations.modes {
            modes.extend((!modes.contains(&mode.text())).then_some(mode.text()));
        }
        modes
    }
}

pub(super) fn merge(sources: Vec<Arc<Source>>, start: Option<&str>) -> Result<Merged> {
    let given = sources.into_iter().map(parse).collect::<Result<Vec<_>>>()?;
    let has_start = |file: &&File| file.rules.iter().any(|rule| Some(rule.name.text()) == start);
    let named = top_files(&given).find(has_start);
    let root = named.map_or_else(|| choose_root(&given), Ok)?;
    let mut merger = Merger { given: &given, seen: HashSet::new(), merged: Merged::default() };
    merger.merged.is_combined = root.kind == FileKind::Combined;

    let mut lexer = root.clone();
    if root.kind == FileKind::Parser {
        lexer = match Setting::find(&root.declarations.options, "tokenVocab") {
            Some(name) => merger.find(name)?,
            None => {
                top_files(&given).find(|file| file.kind == FileKind::Lexer).cloned().ok_or_else(
                    || root.name.problem("this parser needs a lexer: name one with `tokenVocab`"),
                )?
            }
        };
        merger.add(lexer.clone())?;
    }
    merger.merged.is_case_insensitive = case_option(&lexer.declarations.options).unwrap_or(false);
    merger.add(root.clone())?;

    match given.iter().find(|file| named.is_none() && !merger.seen.contains(file.name.text())) {
        Some(unused) => Err(unused.name.problem(format!(
            "grammar `{}` neither imports this grammar nor takes its tokens: leave it out, or name a start rule",
            root.name.text()
        ))),
        None => Ok(merger.merged),
    }
}

pub(super) fn case_option(options: &[Setting]) -> Option<bool> {
    Setting::find(options, "caseInsensitive").map(|value| value.text() == "true")
}

/// The given files that no other given file imports.
fn top_files(given: &[File]) -> impl Iterator<Item = &File> {
    let imports = || given.iter().flat_map(|file| &file.imports);
    given.iter().filter(move |file| imports().all(|name| name.text() != file.name.text()))
}

fn choose_root(given: &[File]) -> Result<&File> {
    let root = top_files(given).min_by_key(|file| file.kind == FileKind::Lexer);
    root.or(given.first()).ok_or_else(|| Problem::new("no grammar file was given"))
}

struct Merger<'a> {
    given: &'a [File],
    seen: HashSet<String>,
    merged: Merged,
}

impl Merger<'_> {
    fn find(&self, reference: &Span) -> Result<File> {
        let name = reference.text().trim_matches('\'');
        let last_part = name.rsplit('/').next();
        if let Some(file) = self.given.iter().find(|file| Some(file.name.text()) == last_part) {
            return Ok(file.clone());
        }
        let path = reference.source.path.with_file_name(format!("{name}.g4"));
        let source = reference
            .source
            .read_other(&path)
            .map_err(|problem| reference.problem(problem.message))?;
        parse(Arc::new(source))
    }

    /// Adds `file` and then its imports, depth first: the first definition of a rule wins.
    fn add(&mut self, file: File) -> Result<()> {
        if !self.seen.insert(file.name.text().to_owned()) {
            return Ok(());
        }
        let merged = &mut self.merged;
        merged.sources.push(file.name.source.clone());
        let earlier = merged.lexer_rules.iter().chain(&merged.parser_rules);
        let mut is_local: HashMap<_, _> =
            earlier.map(|rule| (rule.name.text().to_owned(), false)).collect();
        for rule in file.rules {
            match is_local.insert(rule.name.text().to_owned(), true) {
                Some(true) => {
                    let message = format!("rule `{}` is defined twice", rule.name.text());
                    return Err(rule.name.problem(message));
                }
                None if rule.is_lexer_rule()
                    && file.kind == FileKind::Parser
                    && !merged.is_combined =>
                {
                    return Err(rule.name.problem("a lexer rule in a parser grammar"));
                }
                Some(false) => {}
                None if rule.is_lexer_rule() => merged.lexer_rules.push(rule),
                None => merged.parser_rules.push(rule),
            }
        }
        let (all, own) = (&mut merged.declarations, file.declarations);
        all.options.extend(own.options);
        all.tokens.extend(own.tokens);
        all.channels.extend(own.channels);
        all.modes.extend(own.modes);
        all.code_blocks.extend(own.code_blocks);
        file.imports.iter().try_for_each(|name| {
            let mut imported = self.find(name)?;
            // ANTLR ignores them.
            imported.declarations.options.clear();
            self.add(imported)
        })
    }
}
