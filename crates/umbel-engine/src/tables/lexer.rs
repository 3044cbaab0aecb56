//! The layout of the lexer's tables.

use super::Tables;
use bytemuck::{Pod, Zeroable};

/// Set in a token's tag when the parser must not see it.
pub const HIDDEN_TAG: u32 = 1 << 31;

/// In place of a tag, in a lexer state that accepts nothing.
pub const NO_TAG: u32 = u32::MAX;

/// The lexer column with the tag of the token that ends in this state. A tag is a terminal above
/// a code, and the token's length is added to it.
pub const LEX_TAG: usize = 0;

/// Like [`LEX_TAG`], where the input ends here.
pub const LEX_TAG_AT_EOF: usize = 1;

/// The lexer column with the start of that token's list in `lex_effects`; zero if it has none.
pub const LEX_EFFECTS: usize = 2;

/// The lexer column with one more than the start of the state's threads in `lex_threads`, if some of
/// them are at a call. The DFA ends in such a state, and the NFA goes on. Otherwise zero.
pub const LEX_THREADS: usize = 3;

/// The lexer column with the mode after a token that the inner loop ends in this state.
pub const LEX_MODE: usize = 4;

/// The lexer column for any byte above ASCII. It leads to the sink unless all such characters,
/// and any number of them, lead to one state.
pub const LEX_HIGH_BYTE: usize = 5;

/// The first lexer column that stands for a class of characters.
pub const LEX_FIRST_CLASS: usize = 6;

/// The most states that a piece is skimmed from.
pub const MAX_SKIM_STATES: usize = 12;

impl Tables<'_> {
    /// False if no state of the lexer's DFA has a test. The parser's predicates are among `tests` too.
    #[inline(always)]
    pub(crate) fn lexer_may_test(&self) -> bool {
        !self.tests.is_empty() && !self.lex_threads.is_empty()
    }
}

/// What a token does to the lexer: a kind, with its argument in the low 16 bits.
pub mod effect {
    /// Goes to a mode.
    pub const SET_MODE: u32 = 1 << 16;
    /// Saves the mode, and goes to another.
    pub const PUSH_MODE: u32 = 2 << 16;
    /// Goes back to the mode saved last.
    pub const POP_MODE: u32 = 3 << 16;
    /// Keeps only so many bytes of the match.
    pub const KEEP: u32 = 4 << 16;
    /// Gives so many bytes at the end of the match back.
    pub const GIVE_BACK: u32 = 5 << 16;
    /// Makes no token, so that the next match adds to this one.
    pub const MORE: u32 = 6 << 16;
    /// Hides the token that comes of that, if the argument is one.
    pub const SET_CHANNEL: u32 = 7 << 16;
    /// The next token starts a line if the match, as it is now, ends one.
    pub const NOTE_LINE_START: u32 = 8 << 16;
    /// Goes on to a closing delimiter, as an item of `delimiters` says. It comes first in its list.
    pub const DELIMIT: u32 = 9 << 16;
    /// The next word is the way to a predicate, plus one. If that holds, the token has these [`deed`](super::deed)s.
    pub const ACT: u32 = 10 << 16;
}

/// A node of the lexer's NFA.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LexNode {
    /// One of the kinds below.
    pub kind: u32,
    /// The token rule that it belongs to.
    pub rule: u32,
    /// As its kind says.
    pub argument: u32,
    /// The node after it.
    pub next: u32,
}

impl LexNode {
    /// Reads a character whose column is among the bits at `argument` in `lex_sets`.
    pub const CHARS: u32 = 0;
    /// Reads the end of the input.
    pub const EOF: u32 = 1;
    /// Tries the node `argument`, and then `next`.
    pub const BRANCH: u32 = 2;
    /// The same, for a non-greedy loop.
    pub const LAZY_BRANCH: u32 = 3;
    /// Matches the rule that starts at the node `argument`.
    pub const CALL: u32 = 4;
    /// Ends a rule that was called.
    pub const RETURN: u32 = 5;
    /// Ends a token, whose tag is `argument`. Its effects start at `next`.
    pub const ACCEPT: u32 = 6;
    /// Goes on if the predicate that its argument leads to holds.
    pub const TEST: u32 = 7;
}

/// A mode of the lexer, which Flex calls a start condition.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mode {
    /// The state between tokens: within a line, and at the start of one.
    pub starts: [u32; 2],
    /// The tag of an empty token that comes before the end of the input, or [`NO_TAG`].
    pub eof_tag: u32,
}

/// A stretch of characters above ASCII that share a lexer column. It ends where the next starts.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CharRange {
    /// Its first code point.
    pub first: u32,
    /// Its column.
    pub column: u32,
}
