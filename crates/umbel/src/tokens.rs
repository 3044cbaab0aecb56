//! The result of lexing alone.

use crate::columns::Stretch;
use crate::input::Text;
use crate::position::Locator;
use crate::{Escape, Position, SyntaxError};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::Range;
use umbel_engine::tables::{CodeInfo, EOF, Symbol, UNMATCHED};

/// The tokens of one input, without the end of the input.
///
/// ```
/// let parser = umbel::Parser::new(&umbel::Grammar::bundled("json")?);
/// let tokens = parser.lex("[1, true]", false)?;
/// let kinds: Vec<_> = tokens.iter().map(|token| token.kind).collect();
/// assert_eq!(kinds, ["LeftBracket", "Number", "Comma", "True", "RightBracket"]);
/// assert!(tokens.first_error().is_none());
/// # Ok::<(), umbel::Error>(())
/// ```
pub struct Tokens<'a> {
    pub(crate) text: Text<'a>,
    pub(crate) stretch: Stretch,
}

/// One token.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token<'a> {
    /// Its name, or its quoted literal where it has none.
    pub kind: &'a str,
    /// Its bytes.
    pub bytes: &'a [u8],
    /// Its byte offsets.
    pub span: Range<usize>,
    /// Where it starts.
    pub position: Position,
    pub(crate) terminal: Symbol,
}

impl<'a> Token<'a> {
    /// Its text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }
}

impl Tokens<'_> {
    fn spans(&self) -> impl Iterator<Item = (Symbol, Range<usize>)> {
        let entries = self.stretch.entries();
        // The last entry is the end of the input, so every other has one after it.
        let tokens = (1..entries.codes.len() as u32)
            .filter(move |&next| entries.info(next).len != CodeInfo::LONG);
        tokens.map(move |next| (entries.info(next - 1).symbol, entries.token_span(next - 1)))
    }

    pub(crate) fn terminals(&self) -> Vec<Symbol> {
        let mut terminals = Vec::with_capacity(self.stretch.entries().codes.len());
        terminals.extend(self.spans().map(|(terminal, _)| terminal));
        terminals
    }

    /// The tokens in order, leaving out characters that match no token.
    pub fn iter(&self) -> impl Iterator<Item = Token<'_>> {
        let (text, mut locator) = (&*self.text, Locator::new(&self.text));
        self.spans().filter(|&(terminal, _)| terminal != UNMATCHED && terminal != EOF).map(
            move |(terminal, span)| Token {
                kind: self.stretch.grammar().name(terminal),
                bytes: &text[span.clone()],
                position: locator.advance(text, span.start),
                span,
                terminal,
            },
        )
    }

    /// The number of tokens, without reading their places.
    pub fn count(&self) -> usize {
        let entries = self.stretch.entries();
        let is_counted = |info: CodeInfo| (info.len != CodeInfo::LONG) & (info.symbol > UNMATCHED);
        (0..entries.codes.len() as u32).filter(|&entry| is_counted(entries.info(entry))).count()
    }

    /// The first character that matches no token, or the first token that the hooks call an error.
    pub fn first_error(&self) -> Option<SyntaxError> {
        self.spans().find_map(|(terminal, span)| match self.stretch.grammar().error_of(terminal) {
            Some(message) => {
                Some(SyntaxError::with_message(&self.text, span, message.into(), Vec::new()))
            }
            None => (terminal == UNMATCHED)
                .then(|| SyntaxError::new(&self.text, span, true, Vec::new())),
        })
    }

    /// A cursor before the first token.
    ///
    /// ```
    /// let tokens = umbel::Parser::new(&umbel::Grammar::bundled("cuda")?).lex("__global__ void", false)?;
    /// let mut cursor = tokens.cursor();
    /// assert_eq!(cursor.peek().unwrap().kind, "GLOBAL");
    /// assert_eq!(cursor.peek_ahead(1).unwrap().kind, "VOID");
    /// assert_eq!(cursor.next().unwrap().text(), "__global__");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn cursor(&self) -> TokenCursor<'_> {
        TokenCursor { rest: Box::new(self.iter()), ahead: VecDeque::new() }
    }

    /// Writes a line for each token: `LINE:COLUMN`, its kind and its text, with tabs between.
    pub fn write_lines(&self, out: &mut impl Write, escape: Escape) -> io::Result<()> {
        let (mut line, mut column) = (itoa::Buffer::new(), itoa::Buffer::new());
        for token in self.iter() {
            let (line, column) =
                (line.format(token.position.line), column.format(token.position.column));
            [line, ":", column, "\t", token.kind, "\t"]
                .iter()
                .try_for_each(|part| out.write_all(part.as_bytes()))?;
            escape.write(out, token.bytes)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

/// Reads tokens in order, and looks any number of them ahead.
pub struct TokenCursor<'a> {
    rest: Box<dyn Iterator<Item = Token<'a>> + Send + 'a>,
    ahead: VecDeque<Token<'a>>,
}

impl<'a> TokenCursor<'a> {
    /// The token that `next` would give.
    pub fn peek(&mut self) -> Option<&Token<'a>> {
        self.peek_ahead(0)
    }

    /// The token that comes `distance` tokens after that one.
    pub fn peek_ahead(&mut self, distance: usize) -> Option<&Token<'a>> {
        let n_missing = distance.saturating_add(1).saturating_sub(self.ahead.len());
        self.ahead.extend(self.rest.by_ref().take(n_missing));
        self.ahead.get(distance)
    }
}

impl<'a> Iterator for TokenCursor<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.ahead.pop_front().or_else(|| self.rest.next())
    }
}
