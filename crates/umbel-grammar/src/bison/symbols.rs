//! The tokens of a Bison grammar, under each of their spellings.

use crate::scanner::Result;
use crate::{Precedence, Span, TokenId};
use std::collections::HashMap;

pub(super) struct Token {
    pub name: String,
    /// The character literal or string alias, and the text that it stands for.
    pub literal: Option<(Span, String)>,
    pub precedence: Option<Precedence>,
}

pub(super) struct Symbols {
    pub tokens: Vec<Token>,
    /// What C code puts before a token's name.
    pub prefix: String,
    /// By name, or by a literal's opening quote and decoded text.
    ids: HashMap<String, TokenId>,
}

impl Symbols {
    /// The token for text that the grammar has none for.
    pub const UNDEFINED: TokenId = TokenId(2);

    pub fn new() -> Self {
        let mut this = Self { tokens: Vec::new(), prefix: String::new(), ids: HashMap::new() };
        let [eof, _, undefined] =
            ["YYEOF", "error", "YYUNDEF"].map(|name| this.add(name, name, None));
        this.tokens[eof.0].name = "EOF".into();
        // A lexer returns this to say that it has found an error.
        this.ids.insert("YYerror".into(), undefined);
        this
    }

    fn add(&mut self, key: &str, name: &str, literal: Option<(Span, String)>) -> TokenId {
        *self.ids.entry(key.into()).or_insert_with(|| {
            self.tokens.push(Token { name: name.into(), literal, precedence: None });
            TokenId(self.tokens.len() - 1)
        })
    }

    pub fn find(&self, name: &str) -> Option<TokenId> {
        self.ids.get(name).copied()
    }

    /// The token for a character literal or, failing that, a string alias with this text.
    pub fn find_text(&self, text: &str) -> Option<TokenId> {
        self.find(&format!("'{text}")).or_else(|| self.find(&format!("\"{text}")))
    }

    /// The token with this name or literal, which is new if need be.
    pub fn token(&mut self, spelling: &Span) -> Result<TokenId> {
        if !is_literal(spelling) {
            return Ok(self.add(spelling.text(), spelling.text(), None));
        }
        let (key, text) = key_of(spelling)?;
        Ok(self.add(&key, spelling.text(), Some((spelling.clone(), text))))
    }

    /// Declares a token. Number zero makes it the end of the input.
    pub fn declare(&mut self, name: &Span, is_eof: bool, alias: Option<Span>) -> Result<TokenId> {
        let alias = alias
            .map(|alias| key_of(&alias).map(|(key, text)| (key, (alias, text))))
            .transpose()?;
        let by_alias = alias.as_ref().and_then(|(key, _)| self.find(key));
        let id = match (is_eof.then_some(TokenId::EOF).or(self.find(name.text())), by_alias) {
            (Some(id), Some(other)) if id != other => {
                // Both were used before they were joined, as by a precedence declaration.
                self.tokens[id.0].precedence =
                    self.tokens[id.0].precedence.or(self.tokens[other.0].precedence);
                self.tokens[other.0].literal = None;
                id
            }
            (Some(id), _) => id,
            (None, Some(id)) if !is_literal(name) => {
                self.tokens[id.0].name = name.text().into();
                id
            }
            (None, _) => self.token(name)?,
        };
        self.ids.insert(name.text().into(), id);
        if let Some((key, literal)) = alias {
            self.ids.insert(key, id);
            self.tokens[id.0].literal.get_or_insert(literal);
        }
        Ok(id)
    }
}

pub(super) fn is_literal(spelling: &Span) -> bool {
    spelling.text().starts_with(['\'', '"'])
}

fn key_of(literal: &Span) -> Result<(String, String)> {
    let quoted = literal.text();
    let text = crate::escapes::unescape_c(&quoted[1..quoted.len() - 1])
        .ok_or_else(|| literal.problem("this literal has a bad escape sequence"))?;
    if quoted.starts_with('\'') && text.chars().count() != 1 {
        return Err(literal.problem("a character literal must hold one character"));
    }
    Ok((format!("{}{text}", &quoted[..1]), text))
}
