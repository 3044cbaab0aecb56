//! The layout of a grammar's hooks.

use bytemuck::{Pod, Zeroable};

/// What the hooks do with one terminal.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TokenHooks {
    /// Any of the flags below.
    pub flags: u32,
    /// Its tag before a length is added.
    pub tag: u32,
    /// Where its items start and end in `retypings`.
    pub retypings: [u16; 2],
    /// The terminals that it is split into, and then zeros.
    pub parts: [u16; 4],
    /// If it is an error, the line of `names` with the message.
    pub message: u32,
    /// The way to its variants.
    pub first_test: u32,
}

impl TokenHooks {
    /// It is listed, but not parsed.
    pub const EXTRA: u32 = 1;
    /// It is an error.
    pub const ERROR: u32 = 1 << 1;
    /// It has retypings.
    pub const RETYPED: u32 = 1 << 2;
    /// It has parts.
    pub const SPLIT: u32 = 1 << 3;
    /// It may open, go on with, or close a conditional.
    pub const DIRECTIVE: u32 = 1 << 4;
    /// It opens a bracket.
    pub const OPENING: u32 = 1 << 5;
    /// It closes one.
    pub const CLOSING: u32 = 1 << 6;
    /// An item of a list can come after it.
    pub const BEFORE_ITEM: u32 = 1 << 7;
    /// It can end such an item.
    pub const ENDING_ITEM: u32 = 1 << 8;
    /// It goes on with the item before.
    pub const CONTINUING_ITEM: u32 = 1 << 9;
    /// It has variants.
    pub const CLASSIFIED: u32 = 1 << 10;
    /// It starts an import.
    pub const IMPORT: u32 = 1 << 11;
    /// In an import, it is a path whose last word is the name.
    pub const IMPORT_PATH: u32 = 1 << 12;
    /// Before such a path, it is the name instead.
    pub const IMPORT_ALIAS: u32 = 1 << 13;
    /// It opens a list of imports.
    pub const IMPORT_LIST: u32 = 1 << 14;
    /// It closes that.
    pub const IMPORT_END: u32 = 1 << 15;
    /// Where indentation is made after lexing, it adds one to the counter.
    pub const COUNTS_UP: u32 = 1 << 16;
    /// It takes one from that counter.
    pub const COUNTS_DOWN: u32 = 1 << 17;
    /// It is a line break with the next line's indentation.
    pub const BREAKS_LINE: u32 = 1 << 18;
}

/// A set of ASCII characters.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct AsciiSet(pub [u32; 4]);

impl AsciiSet {
    /// Whether it has `byte`.
    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.0.get(usize::from(byte / 32)).is_some_and(|word| word >> (byte % 32) & 1 != 0)
    }
}

/// A short text.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct HookText {
    /// The text, and then zeros.
    pub bytes: [u8; 15],
    /// Its length.
    pub len: u8,
}

impl HookText {
    /// Whether it is all of `text`.
    #[inline(always)]
    pub fn is(&self, text: &[u8]) -> bool {
        text.len() == self.len.into() && self.starts(text)
    }

    /// Whether `text` starts with it.
    #[inline(always)]
    pub fn starts(&self, text: &[u8]) -> bool {
        text.len() >= self.len.into()
            && self.bytes.iter().zip(text).take(self.len.into()).all(|(own, other)| own == other)
    }
}

/// Another terminal for a token, by the text beside it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Retyping {
    /// The terminal.
    pub to: u16,
    /// Nonzero if `after` matters.
    pub looks_back: u16,
    /// What the byte before must be among. Before the text there is a line break.
    pub after: AsciiSet,
    /// The bytes to look past, on either side.
    pub past: AsciiSet,
    /// What the text after must start with.
    pub followed_by: HookText,
}

/// How a token goes on to the delimiter that its match names.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Delimiter {
    /// The bytes that start a word that is still part of the token.
    pub suffix_starts: AsciiSet,
    /// The delimiter runs from the first such byte to the last byte of the match, without either.
    pub after: u32,
    /// The bytes before and after the delimiter at the token's end; zero for none.
    pub closing: [u16; 2],
}

/// A word that means something in a directive.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DirectiveWord {
    /// The word.
    pub text: HookText,
    /// One of the flags below.
    pub flags: u32,
}

impl DirectiveWord {
    /// As the first word, it opens a conditional.
    pub const OPEN: u32 = 1;
    /// It starts another branch.
    pub const NEXT: u32 = 1 << 1;
    /// It closes the conditional.
    pub const CLOSE: u32 = 1 << 2;
    /// It turns the condition round.
    pub const NEGATING: u32 = 1 << 3;
    /// It says nothing about which condition this is.
    pub const FILLER: u32 = 1 << 4;
    /// As the whole condition, it is false.
    pub const NEVER: u32 = 1 << 5;
}
