//! Turns line breaks into the tokens of indentation.

use crate::Tables;
use crate::tables::{HIDDEN_TAG, Indentation, Symbol};
use core::ops::Range;

/// The most marks, and the most levels of indentation.
pub(super) const MAX_DEPTH: usize = 200;
const TAB_WIDTH: u32 = 8;

/// A stack of at most `N` numbers.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Levels<const N: usize> {
    items: [u32; N],
    len: u32,
}

impl<const N: usize> Default for Levels<N> {
    #[inline(always)]
    fn default() -> Self {
        Self { items: [0; N], len: 0 }
    }
}

impl<const N: usize> Levels<N> {
    /// `None` if there are too many.
    #[inline(always)]
    pub fn of(mut items: impl Iterator<Item = u32>) -> Option<Self> {
        let mut levels = Self::default();
        items.try_for_each(|item| levels.push(item)).map(|()| levels)
    }

    #[inline(always)]
    pub fn items(&self) -> &[u32] {
        &self.items[..self.len as usize]
    }

    #[inline(always)]
    pub fn last(&self) -> Option<u32> {
        self.items().last().copied()
    }

    #[inline(always)]
    pub fn push(&mut self, item: u32) -> Option<()> {
        *self.items.get_mut(self.len as usize)? = item;
        self.len += 1;
        Some(())
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.len = self.len.saturating_sub(1);
    }

    /// Takes the levels as widths, and opens one for a deeper line or closes those that are deeper than it. Returns the
    /// change in their number, or `None` if there would be too many.
    #[inline(always)]
    pub fn go_to(&mut self, width: u32) -> Option<i32> {
        let before = self.len;
        if width > self.last().unwrap_or(0) {
            self.push(width)?;
        }
        while self.last().is_some_and(|it| it > width) {
            self.pop();
        }
        Some(self.len as i32 - before as i32)
    }
}

/// The blanks that start a line.
pub(super) struct Margin {
    pub width: u32,
    n_blanks: usize,
}

/// A file, with its grammar's rule for indentation.
#[derive(Clone, Copy)]
pub(super) struct Indenter<'a> {
    tables: &'a Tables<'a>,
    rule: &'a Indentation,
    text: &'a [u8],
}

impl<'a> Indenter<'a> {
    #[inline(always)]
    pub fn new(tables: &'a Tables<'a>, text: &'a [u8]) -> Option<Self> {
        Some(Self { tables, rule: tables.indentation.slice().first()?, text })
    }

    /// The margin in the match at `span`, or `None` before a blank line or a comment.
    #[inline(always)]
    pub fn margin(self, span: Range<usize>) -> Option<Margin> {
        let is_break = |byte: u8| matches!(byte, b'\r' | b'\n' | 0xc);
        if matches!(self.text[span.end..], [next, _, ..] if is_break(next) || u16::from(next) == self.rule.comment)
        {
            return None;
        }
        let mut margin = Margin { width: 0, n_blanks: 0 };
        for &byte in self.text[span].iter().filter(|&&byte| !is_break(byte)) {
            margin.width += if byte == b'\t' { TAB_WIDTH - margin.width % TAB_WIDTH } else { 1 };
            margin.n_blanks += 1;
        }
        Some(margin)
    }

    /// Gives `write` the tag and the span of each token that a line break comes to. One level too many is unmatched.
    #[inline(always)]
    pub fn break_line(
        self,
        widths: &mut Levels<MAX_DEPTH>,
        counter: i32,
        (tag, span): (u32, Range<usize>),
        mut write: impl FnMut(u32, Range<usize>),
    ) {
        let margin = if counter > 0 { None } else { self.margin(span.clone()) };
        let Some(Margin { width, n_blanks }) = margin else { return write(tag | HIDDEN_TAG, span) };
        let Some(change) = widths.go_to(width) else {
            return write(self.tables.shape.unmatched_tag, span);
        };
        let [newline, indent, dedent] = self.rule.terminals;
        self.make(newline, span.end, span.len() - n_blanks, &mut write);
        if change > 0 {
            self.make(indent, span.end, n_blanks, &mut write);
        }
        (change..0).for_each(|_| self.make(dedent, span.end, 1, &mut write));
    }

    /// Closes the levels that are open at the end of the file.
    #[inline(always)]
    pub fn finish(self, widths: &Levels<MAX_DEPTH>, mut write: impl FnMut(u32, Range<usize>)) {
        let ([newline, _, dedent], end) = (self.rule.terminals, self.text.len());
        if widths.last().is_some() {
            self.make(newline, end, 1, &mut write);
        }
        widths.items().iter().for_each(|_| self.make(dedent, end, 1, &mut write));
    }

    /// As in ANTLR's base classes, the token's text is the last `len` characters before `end`, and at least one.
    #[inline(always)]
    fn make(
        self,
        terminal: Symbol,
        end: usize,
        len: usize,
        write: &mut impl FnMut(u32, Range<usize>),
    ) {
        let before = &self.text[..=end - len.max(1)];
        let n_continuing =
            before.iter().rev().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
        let tag = self.tables.token_hooks[usize::from(terminal)].tag;
        write(tag, (before.len() - 1).saturating_sub(n_continuing)..end);
    }
}
