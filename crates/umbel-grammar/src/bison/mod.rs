//! The Bison reader: declarations, rules, and where the tokens come from.

mod declarations;
mod rules;
mod symbols;
mod tokens;

use crate::scanner::{Result, Scanner};
use crate::{Bison, Grammar, Options, Source};
use std::collections::HashMap;
use std::sync::Arc;
use symbols::Symbols;

/// Where a grammar's tokens come from.
pub(crate) enum Lexer {
    /// Literals match themselves.
    Literals,
    Flex(Arc<Source>),
    Antlr(Box<Grammar>),
}

pub(crate) fn read(
    source: Arc<Source>,
    lexer: Lexer,
    options: &Options,
) -> std::result::Result<Grammar, Vec<crate::Problem>> {
    let mut reader = Reader {
        input: Scanner::new(source.clone(), "_.-"),
        ignores_code: options.ignores_code,
        symbols: Symbols::new(),
        settings: Bison::default(),
        start: None,
        n_levels: 0,
        has_default_precedence: true,
        productions: Vec::new(),
        n_actions: 0,
        mergers: HashMap::new(),
    };
    reader.file().map_err(|problem| vec![problem])?;
    let mut grammar = reader.resolve()?;
    grammar.sources.push(source);
    match lexer {
        Lexer::Flex(source) => {
            tokens::read_flex(&mut grammar, &reader.symbols, source, options.ignores_code)?
        }
        Lexer::Antlr(lexer) => tokens::take_lexer(&mut grammar, &reader.symbols, *lexer),
        Lexer::Literals => tokens::match_literals(&mut grammar, &reader.symbols),
    }
    Ok(grammar)
}

struct Reader {
    input: Scanner,
    ignores_code: bool,
    symbols: Symbols,
    settings: Bison,
    start: Option<crate::Span>,
    /// The number of precedence declarations so far.
    n_levels: u32,
    has_default_precedence: bool,
    productions: Vec<rules::Production>,
    /// The number of actions in the middle of rules so far.
    n_actions: usize,
    mergers: HashMap<String, u16>,
}

impl Reader {
    fn file(&mut self) -> Result<()> {
        while !self.input.eat("%%") {
            if self.input.at("%{") {
                self.input.code_until("%}")?;
            } else if self.input.at("%") {
                self.declaration()?;
            } else if !self.input.eat(";") {
                return Err(self.input.unexpected("a declaration or `%%`"));
            }
        }
        // What follows a second `%%` is all code.
        while !self.input.rest().is_empty() && !self.input.at("%%") {
            if self.input.at("%") {
                self.declaration()?;
            } else if !self.input.eat(";") {
                self.rule()?;
            }
        }
        if self.productions.is_empty() { Err(self.input.unexpected("a rule")) } else { Ok(()) }
    }
}
