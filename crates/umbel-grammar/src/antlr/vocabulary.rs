//! Gives every token an id, and finds tokens by name or literal.

use super::files::Merged;
use super::syntax::{ElementKind, Rule, Setting, is_token_name};
use crate::{Problem, Span, TokenId, TokenKind};
use std::collections::HashMap;

pub(super) struct Vocabulary {
    pub tokens: Vec<TokenKind>,
    /// Names, and literals with their quotes.
    ids: HashMap<String, TokenId>,
    /// The declared tokens, in the order that ANTLR numbers them.
    declared: Vec<TokenId>,
    /// The literals of parser rules that no lexer rule spells, in order of first use.
    pub implicit_literals: Vec<(Span, TokenId)>,
}

impl Vocabulary {
    pub fn new(merged: &Merged, problems: &mut Vec<Problem>) -> Self {
        let mut this = Self {
            tokens: Vec::new(),
            ids: HashMap::new(),
            declared: Vec::new(),
            implicit_literals: Vec::new(),
        };
        this.define("EOF");
        for name in &merged.declarations.tokens {
            let id = this.define(name.text());
            this.declared.extend((!merged.is_combined).then_some(id));
        }
        for rule in merged.lexer_rules.iter().filter(|rule| !rule.is_fragment) {
            if rule.name.text() == "EOF" {
                problems.push(rule.name.problem("`EOF` is reserved for the end of the input"));
            }
            let is_new = merged.is_combined || this.find(rule.name.text()).is_none();
            let id = this.define(rule.name.text());
            let mut commands = rule.alternatives.iter().flat_map(|it| &it.commands);
            if is_new && !commands.any(|it| matches!(it.name.text(), "type" | "more")) {
                this.declared.push(id);
            }
            if let Some(literal) =
                sole_literal(rule).filter(|&literal| this.find(literal).is_none())
            {
                this.ids.insert(literal.to_owned(), id);
                this.tokens[id.0].literal = Some(literal.to_owned());
            }
        }
        for rule in &merged.parser_rules {
            rule.for_each_element(&mut |element| {
                let text = element.span.text();
                match element.kind {
                    // As in ANTLR, a token that nothing defines is legal and never matches.
                    ElementKind::Name if is_token_name(text) => _ = this.define(text),
                    ElementKind::Literal if this.find(text).is_none() => {
                        if !merged.is_combined {
                            problems.push(
                                element.span.problem("no lexer rule is exactly this literal"),
                            );
                        }
                        let id = this.define(text);
                        this.implicit_literals.push((element.span.clone(), id));
                    }
                    _ => {}
                }
            });
        }
        // A number that no token has makes a token of its own.
        let commands =
            merged.lexer_rules.iter().flat_map(|it| &it.alternatives).flat_map(|it| &it.commands);
        for Setting { name, value } in commands {
            let number = value.as_ref().map(Span::text).filter(|it| it.parse::<u32>().is_ok());
            if let Some(number) =
                number.filter(|it| name.text() == "type" && this.numbered(it).is_none())
            {
                this.define(number);
            }
        }
        this
    }

    fn define(&mut self, name: &str) -> TokenId {
        *self.ids.entry(name.to_owned()).or_insert_with(|| {
            self.tokens.push(TokenKind { name: name.to_owned(), literal: None, precedence: None });
            TokenId(self.tokens.len() - 1)
        })
    }

    pub fn find(&self, name_or_literal: &str) -> Option<TokenId> {
        self.ids.get(name_or_literal).copied()
    }

    /// The token that ANTLR gives this number.
    pub fn numbered(&self, number: &str) -> Option<TokenId> {
        self.in_order().nth(number.parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// The tokens that ANTLR numbers from 1 on.
    pub fn in_order(&self) -> impl Iterator<Item = TokenId> {
        self.implicit_literals.iter().map(|&(_, id)| id).chain(self.declared.iter().copied())
    }

    /// The tokens that a wildcard matches.
    pub fn all_but_eof(&self) -> impl Iterator<Item = TokenId> {
        (1..self.tokens.len()).map(TokenId)
    }
}

fn sole_literal(rule: &Rule) -> Option<&str> {
    let [alternative] = &rule.alternatives[..] else { return None };
    let (first, rest) = alternative.elements.split_first()?;
    let rest_is_code = rest.iter().all(|element| element.is_code());
    (matches!(first.kind, ElementKind::Literal) && rest_is_code).then(|| first.span.text())
}
