//! Reads grammar files into one model with source spans.
//!
//! Invariants:
//! - A [`Grammar`] has no unresolved name, and no construct that the engine cannot run.
//! - Every [`Problem`] in a grammar file points at the text that causes it.

#![forbid(unsafe_code)]

mod antlr;
mod bison;
mod escapes;
mod flex;
mod hooks;
mod model;
mod scanner;
mod source;

pub use hooks::{
    Ascii, Code, Deed, Delimiter, Hooks, MAX_HOOK_TEXT, MAX_SPLIT, Question, Retyping, TokenRole,
    Way, WordRole,
};
pub use model::{
    Alternative, Associativity, Bison, CharAtom, Effect, Element, Grammar, LexerAlternative,
    LexerRule, Pattern, Precedence, Quantifier, Ranking, Rule, RuleAtom, RuleId, TokenId,
    TokenKind,
};
pub use source::{Problem, Source, Span};

use hooks::HooksFile;
use std::sync::Arc;

/// How to read a grammar.
#[derive(Clone, Debug, Default, Hash)]
pub struct Options {
    /// The start rule, if it is not the grammar's own. It picks one among unrelated ANTLR grammars.
    pub start: Option<String>,
    /// Whether actions are left out and predicates taken as true, rather than refused.
    pub ignores_code: bool,
}

/// Reads the grammar that `sources` make up together.
///
/// A file is a Bison grammar if its extension is `.y` or the like, a Flex file if it is `.l` or
/// the like, a hooks file if it is `.toml`, and else an ANTLR grammar. With no hooks file given, the one
/// for `Name.g4` is `Name.hooks.toml` beside it, or else the bundled one for its `superClass`.
/// Imports and `tokenVocab` are looked up among `sources` first, and then on disk beside the
/// file that names them.
pub fn read(sources: Vec<Source>, options: &Options) -> Result<Grammar, Vec<Problem>> {
    let (mut hooks, sources): (Vec<_>, Vec<_>) =
        sources.into_iter().partition(|it| has_extension(it, &["toml"]));
    if hooks.len() > 1 {
        return Err(vec![Problem::new("a grammar takes one hooks file")]);
    }
    let mut hooks = hooks.pop().map(HooksFile::parse).transpose().map_err(|it| vec![it])?;
    let mut grammar = read_rules(sources, options, &mut hooks)?;
    if let (None, Some(rule)) = (&hooks, grammar.rules.first()) {
        hooks = HooksFile::beside(&rule.span.source).map_err(|it| vec![it])?;
    }
    hooks.map_or(Ok(()), |it| it.apply(&mut grammar)).map(|()| grammar).map_err(|it| vec![it])
}

fn has_extension(source: &Source, known: &[&str]) -> bool {
    source
        .path
        .extension()
        .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn read_rules(
    sources: Vec<Source>,
    options: &Options,
    hooks: &mut Option<HooksFile>,
) -> Result<Grammar, Vec<Problem>> {
    let (mut parsers, mut lexers, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for source in sources {
        let is_bison = has_extension(&source, &["y", "yy", "ypp", "yxx", "yacc"]);
        let is_flex = has_extension(&source, &["l", "ll", "lex", "lpp", "lxx"]);
        if is_bison {
            &mut parsers
        } else if is_flex {
            &mut lexers
        } else {
            &mut others
        }
        .push(Arc::new(source));
    }
    let refuse = |message: &str| Err(vec![Problem::new(message)]);
    match (&parsers[..], &lexers[..], others.is_empty()) {
        ([], [], _) => antlr::read(others, options, Some(hooks)),
        ([parser], [], true) => bison::read(parser.clone(), bison::Lexer::Literals, options),
        ([parser], [lexer], true) => {
            bison::read(parser.clone(), bison::Lexer::Flex(lexer.clone()), options)
        }
        ([parser], [], false) => {
            match antlr::read(others, &Options { start: None, ..*options }, None)? {
                lexer if lexer.rules.is_empty() => {
                    bison::read(parser.clone(), bison::Lexer::Antlr(lexer.into()), options)
                }
                _ => refuse(
                    "a Bison grammar can be joined only by a lexer, not by more parser rules",
                ),
            }
        }
        ([], [_], true) => refuse("a Flex file needs the Bison grammar that declares its tokens"),
        ([_, _, ..], ..) => refuse("only one Bison grammar can be used at a time"),
        _ => refuse("a Bison grammar takes one lexer: a Flex file, or an ANTLR lexer grammar"),
    }
}
