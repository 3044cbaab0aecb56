//! The words and punctuation of a grammar file, read on demand because `[` depends on its context.

use crate::{Problem, Source, Span};
use std::sync::Arc;

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// A cursor that always stands past white space and comments.
#[derive(Clone)]
pub(crate) struct Scanner {
    source: Arc<Source>,
    /// What a word may hold besides letters and digits.
    word_marks: &'static str,
    position: usize,
    /// Where the last thing taken ends.
    previous_end: usize,
}

impl Scanner {
    pub fn new(source: Arc<Source>, word_marks: &'static str) -> Self {
        let mut scanner = Self { source, word_marks, position: 0, previous_end: 0 };
        scanner.take(0);
        scanner
    }

    pub fn at_offset(source: Arc<Source>, position: usize) -> Self {
        let mut scanner = Self { source, word_marks: "_", position, previous_end: position };
        scanner.take(0);
        scanner
    }

    pub fn rest(&self) -> &str {
        &self.source.text[self.position..]
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The span from `start` to the end of the last thing taken.
    pub fn span_from(&self, start: usize) -> Span {
        Span { source: self.source.clone(), range: start..self.previous_end.max(start) }
    }

    fn take(&mut self, len: usize) -> Span {
        let start = self.position;
        self.position += len;
        self.previous_end = self.position;
        loop {
            let rest =
                self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let comment = comment_len(rest);
            self.position = self.source.text.len() - rest.len() + comment.unwrap_or(0);
            if comment.is_none() {
                return self.span_from(start);
            }
        }
    }

    /// A problem at the next word or character.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        let first = self.rest().chars().next().map_or(0, char::len_utf8);
        self.clone().take(self.peek_word().len().max(first)).problem(message)
    }

    pub fn unexpected(&self, expected: &str) -> Problem {
        self.problem(match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => format!("expected {expected}, found the end of the file"),
            _ if self.at("/*") => "this comment is never closed".to_owned(),
            _ if self.position == 0 && self.rest().contains('\0') => {
                "this is not UTF-8 text; if it is UTF-16, save it as UTF-8".to_owned()
            }
            ("", Some(c)) => format!("expected {expected}, found `{c}`"),
            (word, _) => format!("expected {expected}, found `{word}`"),
        })
    }

    pub fn at(&self, punctuation: &str) -> bool {
        self.rest().starts_with(punctuation)
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let is_next = self.at(punctuation);
        if is_next {
            self.take(punctuation.len());
        }
        is_next
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{punctuation}`")))
        }
    }

    /// The next name or number; empty if something else comes next.
    pub fn peek_word(&self) -> &str {
        let rest = self.rest();
        &rest[..rest
            .find(|c: char| !c.is_alphanumeric() && !self.word_marks.contains(c))
            .unwrap_or(rest.len())]
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_word() == keyword && self.eat(keyword)
    }

    /// Takes `keyword {`. Without the brace, the same word is an ordinary name.
    pub fn eat_section(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let is_next = ahead.eat_keyword(keyword) && ahead.eat("{");
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub fn word(&mut self, expected: &str) -> Result<Span> {
        match self.peek_word().len() {
            0 => Err(self.unexpected(expected)),
            len => Ok(self.take(len)),
        }
    }

    /// Takes a literal or a character set, which ends on its line at an unescaped `close`.
    pub fn quoted(&mut self, close: char, what: &str) -> Result<Span> {
        match quoted_len(self.rest(), close) {
            Some(len) => Ok(self.take(len)),
            None => Err(self.problem(format!("this {what} is not closed on its line"))),
        }
    }

    /// Takes target code between balanced brackets. Its strings and comments may hold brackets.
    pub fn code(&mut self, open: char, close: char) -> Result<Span> {
        if !self.rest().starts_with(open) {
            return Err(self.unexpected(&format!("`{open}`")));
        }
        let (mut len, mut depth) = (0, 0usize);
        while let Some(c) = self.rest()[len..].chars().next() {
            let rest = &self.rest()[len..];
            len += if rest.starts_with("->") { 2 } else { code_unit_len(rest, c) };
            depth = depth + usize::from(c == open) - usize::from(c == close);
            if depth == 0 {
                return Ok(self.take(len));
            }
        }
        Err(self.problem(format!("this `{open}` is never closed")))
    }

    /// Takes code up to and with `end`.
    pub fn code_until(&mut self, end: &str) -> Result<Span> {
        let mut len = 0;
        while let Some(c) = self.rest()[len..].chars().next() {
            if self.rest()[len..].starts_with(end) {
                return Ok(self.take(len + end.len()));
            }
            len += code_unit_len(&self.rest()[len..], c);
        }
        Err(self.problem(format!("no `{end}` closes this")))
    }
}

/// The length of the string, comment or other character `first` that `code` starts with.
pub(crate) fn code_unit_len(code: &str, first: char) -> usize {
    match first {
        '"' | '\'' => quoted_len(code, first).unwrap_or(1),
        '\\' => code.chars().take(2).map(char::len_utf8).sum(),
        _ => comment_len(code).unwrap_or(first.len_utf8()),
    }
}

fn comment_len(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        Some(text.find(['\r', '\n']).unwrap_or(text.len()))
    } else {
        Some(text.strip_prefix("/*")?.find("*/")? + 4)
    }
}

fn quoted_len(text: &str, close: char) -> Option<usize> {
    let mut chars = text.char_indices().skip(1);
    while let Some((index, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '\r' | '\n' => break,
            _ if c == close => return Some(index + 1),
            _ => {}
        }
    }
    None
}
