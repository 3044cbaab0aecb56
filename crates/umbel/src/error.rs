//! What can go wrong.

use crate::position::LineIndex;
use crate::{Diagnostic, Position};
use std::ops::Range;
use std::path::PathBuf;

/// Why a grammar or an input gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not a sentence of the grammar.
    #[error(transparent)]
    Syntax(Box<SyntaxError>),
    /// The input is past one of Umbel's limits.
    #[error("{0}")]
    Limit(String),
    /// The grammar cannot be used, for each of these reasons.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Grammar(Vec<Diagnostic>),
    /// A query cannot be used.
    #[error("{0}")]
    Query(Box<Diagnostic>),
    /// An input file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// A token given to [`Parser::parse_tokens`](crate::Parser::parse_tokens) is of another
    /// grammar, lies outside the text, or starts before the one before it ends.
    #[error("token {index} is out of place, or of another grammar")]
    Token {
        /// Its index among the tokens.
        index: usize,
    },
    /// The GPU was asked for and cannot be used.
    #[error("{0}")]
    Device(String),
    /// The parser has been [cancelled](crate::Parser::cancel).
    #[error("the parser has been cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn too_ambiguous() -> Self {
        Self::Limit("the input is so ambiguous that its parses need gigabytes of memory".into())
    }

    pub(crate) fn too_much_work() -> Self {
        Self::Limit("the input is so ambiguous that it passes the limit on steps".into())
    }

    /// The first of some errors, with the others as its later ones.
    pub(crate) fn of_all(mut errors: Vec<SyntaxError>) -> Self {
        let first = errors.remove(0);
        Self::Syntax(SyntaxError { later: errors, ..first }.into())
    }

    pub(crate) fn of_grammar(problems: impl IntoIterator<Item = umbel_grammar::Problem>) -> Self {
        Self::Grammar(problems.into_iter().map(Diagnostic::of_grammar).collect())
    }
}

/// The first token that no parse can take.
///
/// ```
/// let grammar = umbel::Grammar::bundled("json")?;
/// let Err(umbel::Error::Syntax(error)) = umbel::Parser::new(&grammar).parse("[1 2]") else {
///     panic!("that is no JSON");
/// };
/// assert_eq!(error.to_string(), "1:4: expected ']' or ',', found `2`");
/// assert_eq!(error.span, 3..4);
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{diagnostic}")]
#[non_exhaustive]
pub struct SyntaxError {
    /// The token's byte offsets.
    pub span: Range<usize>,
    /// Its line and column.
    pub position: Position,
    /// Every token that could have stood there, by its literal if it has one and else its name.
    pub expected: Vec<String>,
    /// The message, ready to show.
    pub diagnostic: Diagnostic,
    /// The input's other errors, if the parser is [recovering](crate::Parser::recovering).
    pub later: Vec<SyntaxError>,
    /// Whether recovery has reached its limit here, so that the rest of the input is not parsed.
    pub ends_recovery: bool,
}

impl SyntaxError {
    /// The most expected tokens that a message lists.
    const MAX_LISTED: usize = 14;
    /// The most bytes of the token that it quotes.
    const MAX_QUOTED: usize = 40;

    /// `is_unmatched` says that `span` is a character that starts no token.
    pub(crate) fn new(
        text: &[u8],
        span: Range<usize>,
        is_unmatched: bool,
        expected: Vec<String>,
    ) -> Self {
        let message = Self::message(text, &span, is_unmatched, &expected);
        Self::with_message(text, span, message, expected)
    }

    pub(crate) fn message(
        text: &[u8],
        span: &Range<usize>,
        is_unmatched: bool,
        expected: &[String],
    ) -> String {
        let quoted_end =
            crate::position::char_start(text, span.end.min(span.start + Self::MAX_QUOTED));
        let quoted = crate::diagnostic::shown(&text[span.start..quoted_end]);
        let found = match (span.is_empty(), quoted_end < span.end) {
            (true, _) => "the end of the input".to_owned(),
            (false, true) => format!("`{quoted}...`"),
            (false, false) => format!("`{quoted}`"),
        };
        let wanted = match expected {
            [] if !is_unmatched => "no token can come next, but ".to_owned(),
            _ => Self::wanted(expected),
        };
        if is_unmatched && str::from_utf8(&text[span.clone()]).is_err() {
            format!("{wanted}found bytes that are not UTF-8; name the file's encoding")
        } else if is_unmatched && text[span.clone()] == [0] && span.start < 2 {
            format!("{wanted}found a zero byte; if this is UTF-16, name that encoding")
        } else if is_unmatched {
            // Many characters are invisible, or look like another.
            let wide = quoted
                .chars()
                .next()
                .filter(|c| c.len_utf8() == span.len())
                .filter(|&c| !c.is_ascii() && c != char::REPLACEMENT_CHARACTER);
            let code = wide.map_or(String::new(), |c| format!(" (U+{:04X})", u32::from(c)));
            format!("{wanted}found {found}{code}, which starts no valid token")
        } else {
            format!("{wanted}found {found}")
        }
    }

    /// The start of a message.
    pub(crate) fn wanted(expected: &[String]) -> String {
        let mut listed = expected.to_vec();
        if listed.len() > Self::MAX_LISTED {
            // What is missing is most often a sign that ends something, or else a name or a number.
            listed.sort_by_key(|it| {
                (
                    !["';'", "','", "')'", "']'", "'}'"].contains(&it.as_str()),
                    it.starts_with('\''),
                    it.len(),
                )
            });
            listed.truncate(Self::MAX_LISTED);
        }
        if expected.len() > listed.len() {
            listed.push(format!("{} more", expected.len() - listed.len()));
        }
        match &listed[..] {
            [] => String::new(),
            [only] => format!("expected {only}, "),
            [others @ .., last] => format!("expected {} or {last}, ", others.join(", ")),
        }
    }

    pub(crate) fn at(
        text: &[u8],
        span: Range<usize>,
        message: String,
        expected: Vec<String>,
        lines: &LineIndex,
    ) -> Self {
        let position = lines.position(text, span.start);
        let diagnostic = Diagnostic::at(message, text, span.clone(), position);
        Self { span, position, expected, diagnostic, later: Vec::new(), ends_recovery: false }
    }

    pub(crate) fn with_message(
        text: &[u8],
        span: Range<usize>,
        message: String,
        expected: Vec<String>,
    ) -> Self {
        let diagnostic = Diagnostic::new(message, text, span.clone());
        let position = diagnostic.position().expect("the diagnostic was given a place");
        Self { span, position, expected, diagnostic, later: Vec::new(), ends_recovery: false }
    }
}
