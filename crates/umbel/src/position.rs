//! Lines and columns.

use umbel_engine::BOM;

/// A line and a column, both from 1. Lines end at `\n`, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Finds the positions of offsets that come in order.
#[derive(Clone, Copy)]
pub(crate) struct Locator {
    offset: usize,
    position: Position,
}

impl Locator {
    pub fn new(text: &[u8]) -> Self {
        Self {
            offset: if text.starts_with(BOM) { BOM.len() } else { 0 },
            position: Position { line: 1, column: 1 },
        }
    }

    /// Whether `advance` can get there sooner than an index can be made.
    #[inline]
    pub fn is_just_before(&self, offset: usize) -> bool {
        offset.wrapping_sub(self.offset) < 16 * LineIndex::SPACING
    }

    #[inline]
    pub fn advance(&mut self, text: &[u8], offset: usize) -> Position {
        let mut passed = text.get(self.offset..offset).unwrap_or_default();
        self.offset += passed.len();
        if let Some(last_break) = memchr::memrchr(b'\n', passed) {
            let n_breaks = 1 + memchr::memchr_iter(b'\n', &passed[..last_break]).count();
            self.position = Position { line: self.position.line + n_breaks as u32, column: 1 };
            passed = &passed[last_break + 1..];
        }
        let n_chars = if passed.is_ascii() {
            passed.len()
        } else {
            String::from_utf8_lossy(passed).chars().count()
        };
        self.position.column += n_chars as u32;
        self.position
    }
}

/// Finds the position of any offset in constant time, however long its line.
pub(crate) struct LineIndex {
    checkpoints: Vec<Locator>,
}

impl LineIndex {
    const SPACING: usize = 256;

    pub fn new(text: &[u8]) -> Self {
        let mut locator = Locator::new(text);
        let checkpoints = (0..=text.len()).step_by(Self::SPACING).map(|offset| {
            locator.advance(text, char_start(text, offset));
            locator
        });
        Self { checkpoints: checkpoints.collect() }
    }

    pub fn locator_before(&self, offset: usize) -> Locator {
        self.checkpoints[offset / Self::SPACING]
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        self.locator_before(offset).advance(text, offset)
    }
}

/// The nearest offset, not after `offset`, that splits no character.
pub(crate) fn char_start(text: &[u8], offset: usize) -> usize {
    let is_lead = |&offset: &usize| text.get(offset).is_none_or(|byte| byte & 0xc0 != 0x80);
    let lead = (offset.saturating_sub(3)..=offset).rev().find(is_lead).unwrap_or(offset);
    let is_one_char = |bytes| String::from_utf8_lossy(bytes).chars().count() == 1;
    if text.get(lead..=offset).is_some_and(is_one_char) { lead } else { offset }
}
