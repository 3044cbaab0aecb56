//! Hooks: what happens to tokens between the lexer and the parser, said as data.

mod code;
mod file;
mod meanings;

pub use code::{Code, Deed, Question, Way};
pub(crate) use file::HooksFile;
pub(crate) use meanings::{Meanings, key_of};

use crate::{RuleId, TokenId};

/// The most tokens that one is split into.
pub const MAX_SPLIT: usize = 4;
/// The longest text that a hook looks for.
pub const MAX_HOOK_TEXT: usize = 15;

/// A grammar's hooks, with its names resolved.
#[derive(Debug, Default)]
pub struct Hooks {
    /// Tokens that are listed and kept, but not parsed.
    pub extra: Vec<TokenId>,
    /// Tokens that are errors, each with its message.
    pub errors: Vec<(TokenId, String)>,
    /// Tokens that the parser gets as several: a byte each, and the rest in the last.
    pub splits: Vec<(TokenId, Vec<TokenId>)>,
    /// Of those for one token, the first that fits counts.
    pub retypings: Vec<Retyping>,
    /// What [`Effect::Delimit`] refers to.
    pub delimiters: Vec<Delimiter>,
    /// Each token, and the one whose name it is shown with.
    pub renamings: Vec<(TokenId, TokenId)>,
    /// Rules whose nodes always get an entry of their own.
    pub stored: Vec<RuleId>,
    /// The parts that tokens play in conditionals.
    pub token_roles: Vec<(TokenId, TokenRole)>,
    /// The parts that the words of directives play.
    pub word_roles: Vec<(String, WordRole)>,
}

impl Hooks {
    /// The tokens that the parser can get though no lexer rule makes them.
    pub fn made_tokens(&self) -> impl Iterator<Item = TokenId> {
        let parts = self.splits.iter().flat_map(|(_, parts)| parts.iter().copied());
        parts.chain(self.retypings.iter().map(|it| it.to))
    }
}

/// A set of ASCII characters, as bits.
pub type Ascii = u128;

/// Another kind for a token, by the text beside it.
#[derive(Debug)]
pub struct Retyping {
    /// The lexer's kind.
    pub token: TokenId,
    /// The parser's.
    pub to: TokenId,
    /// What the byte before must be among, if that matters.
    pub after: Option<Ascii>,
    /// What the text after must start with.
    pub followed_by: String,
    /// The bytes to look past, on either side.
    pub past: Ascii,
}

/// How a token goes on to the delimiter that its match names.
#[derive(Debug)]
pub struct Delimiter {
    /// The delimiter runs from the first such byte to the last byte of the match, without either.
    pub after: u8,
    /// The bytes before and after the delimiter at the token's end, if any.
    pub closing: [Option<u8>; 2],
    /// The bytes that start a word that is still part of the token.
    pub suffix_starts: Ascii,
}

/// What a token means for choosing among the branches of a conditional, or for finding imports.
#[derive(Clone, Copy, Debug)]
pub enum TokenRole {
    /// It may open, go on with, or close one.
    Directive,
    /// It opens a bracket.
    Opening,
    /// It closes one.
    Closing,
    /// An item of a list can come after it.
    BeforeItem,
    /// It can end such an item.
    EndingItem,
    /// It goes on with the item before.
    ContinuingItem,
    /// It starts an import.
    Import,
    /// It is a path there.
    ImportPath,
    /// It names the path after it.
    ImportAlias,
    /// It opens a list of imports.
    ImportList,
    /// It closes that.
    ImportEnd,
}

/// What a word of a directive means.
#[derive(Clone, Copy, Debug)]
pub enum WordRole {
    /// As the first word, it opens a conditional.
    Open,
    /// It starts another branch.
    Next,
    /// It closes the conditional.
    Close,
    /// It turns the condition round.
    Negating,
    /// It says nothing about which condition this is.
    Filler,
    /// As the whole condition, it is false.
    Never,
}
