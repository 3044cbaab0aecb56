//! The layout of what stands for a grammar's predicates and actions.

use super::{HookText, Symbol};
use bytemuck::{Pod, Zeroable};

/// One question of a decision diagram. Each way leads to an earlier test, or to an answer.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Test {
    /// One of the constants here.
    pub question: u32,
    /// Which token it is about: 1 is the next and -1 the one before. For the lexer, 0 is the match.
    pub token: i16,
    /// A terminal, or the number of a callback.
    pub argument: Symbol,
    /// Where to go if it holds, and if not.
    pub ways: [u32; 2],
    /// A text to compare with.
    pub text: HookText,
}

impl Test {
    /// Set in a way that is an answer: zero or one, or a terminal.
    pub const ANSWER: u32 = 1 << 31;

    /// Is the token this terminal? Beyond either end it is `EOF`.
    pub const KIND: u32 = 0;
    /// Has it this text?
    pub const TEXT: u32 = 1;
    /// Is there a line break between it and the one before?
    pub const LINE_BREAK: u32 = 2;
    /// Is the token's text a name that the file has imported?
    pub const IMPORTED: u32 = 3;
    /// What does the caller's function say?
    pub const CALLBACK: u32 = 4;
    /// Does this text come next?
    pub const AHEAD: u32 = 5;
    /// Does the match start the file?
    pub const AT_START: u32 = 6;
    /// Is the flag of the scope raised?
    pub const FLAG: u32 = 7;
    /// Is the counter where it was last marked?
    pub const AT_MARK: u32 = 8;
    /// Is the match the text that was saved?
    pub const SAVED: u32 = 9;

    /// Is the token at the very start of a line?
    pub const STARTS_LINE: u32 = 10;

    /// The answer to that, for a token after `before`.
    #[inline(always)]
    pub(crate) fn starts_line(before: &[u8]) -> bool {
        matches!(before, [] | [.., b'\n' | b'\r'])
    }

    /// Follows `way` to its answer.
    #[inline(always)]
    pub fn answer(tests: &[Self], mut way: u32, mut holds: impl FnMut(&Self) -> bool) -> u32 {
        while let Some(test) = tests.get(way as usize) {
            way = test.ways[usize::from(!holds(test))];
        }
        way & !Self::ANSWER
    }
}

/// What a match does to the lexer's state, as bits. They take effect in this order.
pub mod deed {
    /// Adds one to the counter.
    pub const OPEN: u16 = 1;
    /// Pushes the counter on the stack of marks.
    pub const MARK: u16 = 1 << 1;
    /// Pops that stack.
    pub const UNMARK: u16 = 1 << 2;
    /// Takes one from the counter.
    pub const CLOSE: u16 = 1 << 3;
    /// Enters a scope, which inherits its flag.
    pub const ENTER: u16 = 1 << 4;
    /// Leaves one. Its flag stands until the next scope is entered or left.
    pub const LEAVE: u16 = 1 << 5;
    /// Raises the flag of the scope.
    pub const RAISE: u16 = 1 << 6;
    /// Saves the text of the match.
    pub const SAVE: u16 = 1 << 7;
    /// The match is a line break with the next line's indentation.
    pub const INDENT: u16 = 1 << 8;
}

/// The tokens that indentation makes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Indentation {
    /// The terminals of the line break, the indent and the dedent.
    pub terminals: [Symbol; 3],
    /// The byte that starts a comment.
    pub comment: u16,
}
