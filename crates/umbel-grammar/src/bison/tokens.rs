//! Gives a Bison grammar its lexer.

use super::symbols::Symbols;
use crate::{
    CharAtom, Grammar, LexerAlternative, LexerRule, Pattern, Problem, Source, TokenId, TokenKind,
    flex,
};
use std::sync::Arc;

fn add_token(grammar: &mut Grammar, name: &str) -> TokenId {
    grammar.tokens.push(TokenKind { name: name.into(), literal: None, precedence: None });
    TokenId(grammar.tokens.len() - 1)
}

/// Character literals and string aliases match themselves, and other white space is skipped.
pub(super) fn match_literals(grammar: &mut Grammar, symbols: &Symbols) {
    let rule = |span, pattern, token, is_hidden| LexerRule {
        span,
        is_fragment: false,
        modes: vec![0],
        is_anchored: false,
        alternatives: vec![LexerAlternative {
            pattern,
            token,
            is_hidden,
            channel: None,
            effects: Vec::new(),
        }],
    };
    for (index, token) in symbols.tokens.iter().enumerate().skip(1) {
        if let Some((span, text)) = &token.literal {
            let chars = text.chars().map(|c| Pattern::Atom(CharAtom::Chars(vec![(c, c)])));
            grammar.lexer_rules.push(rule(
                span.clone(),
                Pattern::Sequence(chars.collect()),
                TokenId(index),
                false,
            ));
        }
    }
    // One character at a time, so that a literal such as '\n' wins the tie.
    let space = Pattern::Atom(CharAtom::Chars(vec![('\t', '\r'), (' ', ' ')]));
    let token = add_token(grammar, "<space>");
    grammar.lexer_rules.push(rule(grammar.rules[0].span.clone(), space, token, true));
}

/// A token of `lexer` is the grammar's token of the same name, or else the one with its literal.
pub(super) fn take_lexer(grammar: &mut Grammar, symbols: &Symbols, mut lexer: Grammar) {
    let mut texts = vec![None; lexer.tokens.len()];
    for alternative in lexer
        .lexer_rules
        .iter()
        .filter(|rule| !rule.is_fragment)
        .flat_map(|rule| &rule.alternatives)
    {
        let text = &mut texts[alternative.token.0];
        *text = text.take().or_else(|| only_text(&alternative.pattern));
    }
    let ids: Vec<TokenId> = (lexer.tokens.iter().zip(texts))
        .map(|(token, text)| {
            let by_text = || symbols.find_text(&text.filter(|_| token.literal.is_some())?);
            symbols
                .find(&token.name)
                .or_else(by_text)
                .unwrap_or_else(|| add_token(grammar, &token.name))
        })
        .collect();
    for alternative in lexer.lexer_rules.iter_mut().flat_map(|rule| &mut rule.alternatives) {
        alternative.token = ids[alternative.token.0];
    }
    grammar.sources.extend(lexer.sources);
    (grammar.lexer_rules, grammar.modes) = (lexer.lexer_rules, lexer.modes);
}

pub(super) fn read_flex(
    grammar: &mut Grammar,
    symbols: &Symbols,
    source: Arc<Source>,
    ignores_code: bool,
) -> Result<(), Vec<Problem>> {
    grammar.sources.push(source.clone());
    let skipped = add_token(grammar, "<skipped>");
    (grammar.lexer_rules, grammar.modes) =
        flex::read(source, &FlexNames { symbols, skipped }, ignores_code)?;
    Ok(())
}

struct FlexNames<'a> {
    symbols: &'a Symbols,
    skipped: TokenId,
}

impl flex::Vocabulary for FlexNames<'_> {
    fn named(&self, name: &str) -> Option<TokenId> {
        name.strip_prefix(&self.symbols.prefix)
            .and_then(|name| self.symbols.find(name))
            .or_else(|| self.symbols.find(name))
    }

    fn of_char(&self, c: char) -> TokenId {
        self.symbols.find(&format!("'{c}")).unwrap_or(Symbols::UNDEFINED)
    }

    fn invalid(&self) -> TokenId {
        Symbols::UNDEFINED
    }

    fn skipped(&self) -> TokenId {
        self.skipped
    }
}

/// The text of a literal, in lower case if it ignores case.
fn only_text(pattern: &Pattern<CharAtom>) -> Option<String> {
    match pattern {
        Pattern::Atom(CharAtom::Chars(ranges)) => ranges.last().map(|&(c, _)| c.into()),
        Pattern::Sequence(parts) => parts.iter().map(only_text).collect(),
        _ => None,
    }
}
