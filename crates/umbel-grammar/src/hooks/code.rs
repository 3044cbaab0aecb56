//! What a grammar's predicates and actions mean, as decision diagrams and deeds.

use crate::TokenId;

/// Where a decision goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    /// To an earlier one of [`Code::tests`].
    Test(usize),
    /// To the answer of a predicate.
    Holds(bool),
    /// To the variant that a token is.
    Token(TokenId),
}

/// Something that a predicate asks. Of tokens, 1 is the next, -1 the one before and 0 the lexer's match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Is this token of this kind?
    Kind(i8, TokenId),
    /// Has it this text?
    Text(i8, String),
    /// Is its text an imported name?
    Imported(i8),
    /// Is there a line break between it and the token before?
    LineBreak(i8),
    /// Is it at the very start of a line?
    StartsLine(i8),
    /// What does this one of [`Code::callbacks`] say?
    Callback(usize),
    /// Does this text follow the lexer's position?
    Ahead(String),
    /// Does the match start the file?
    AtStart,
    /// Is the flag raised?
    Flag,
    /// Is the counter at its latest mark?
    AtMark,
    /// Is the match the saved text?
    Saved,
}

/// What a lexer's action does to its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the manual has them")]
pub enum Deed {
    Open,
    Mark,
    Unmark,
    Close,
    Enter,
    Leave,
    Raise,
    Save,
    Indent,
}

/// All that stands for a grammar's target code.
#[derive(Debug, Default)]
pub struct Code {
    /// Each with the ways for yes and for no.
    pub tests: Vec<(Question, [Way; 2])>,
    /// For each predicate of the parser, the tokens before which it holds.
    pub guards: Vec<Vec<TokenId>>,
    /// The tokens that have variants, each with the way to them.
    pub classified: Vec<(TokenId, Way)>,
    /// Each variant, and the token that it is one of.
    pub variants: Vec<(TokenId, TokenId)>,
    /// The code of the predicates that the caller answers.
    pub callbacks: Vec<String>,
    /// The line break, the indent and the dedent; and the byte that starts a comment.
    pub indentation: Option<([TokenId; 3], u8)>,
    /// Whether a lexer rule has a predicate or a deed.
    pub is_in_lexer: bool,
    /// Whether the lexer asks about more than the text up to the end of its match.
    pub lexer_reads_state: bool,
}

impl Code {
    /// Whether a predicate needs the names that a file imports.
    pub fn asks_about_imports(&self) -> bool {
        self.tests.iter().any(|it| matches!(it.0, Question::Imported(_)))
    }

    /// These tokens with their variants.
    pub fn with_variants<'c>(&'c self, tokens: &'c [TokenId]) -> impl Iterator<Item = TokenId> {
        let variants = self.variants.iter().filter(|it| tokens.contains(&it.1));
        tokens.iter().copied().chain(variants.map(|it| it.0))
    }
}
