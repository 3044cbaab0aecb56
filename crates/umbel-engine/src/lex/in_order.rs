//! Lexes a whole file a token at a time, for a lexer whose predicates and actions have a state.

use super::{BOM, LexEnd, Scanner};
use crate::tables::{HIDDEN_TAG, Indentation, LONG_TOKEN_END, Symbol, deed};
use crate::{Batch, Entry};
use core::ops::Range;

/// The most marks, and the most levels of indentation.
const MAX_DEPTH: usize = 200;
const TAB_WIDTH: u32 = 8;

struct Levels {
    items: [u32; MAX_DEPTH],
    len: usize,
}

impl Levels {
    const EMPTY: Self = Self { items: [0; MAX_DEPTH], len: 0 };

    fn push(&mut self, item: u32) -> Option<()> {
        *self.items.get_mut(self.len)? = item;
        self.len += 1;
        Some(())
    }

    fn last(&self) -> Option<u32> {
        self.items[..self.len].last().copied()
    }
}

struct Lexer<'a> {
    batch: &'a Batch<'a>,
    scanner: Scanner<'a>,
    next_slot: usize,
    counter: i32,
    marks: Levels,
    indents: Levels,
    n_scopes: u32,
    /// The outermost scope whose flag is raised, counted from one.
    flagged_scope: Option<u32>,
}

/// The piece is its whole file.
pub(crate) fn lex_in_order<'a>(batch: &'a Batch<'a>, index: u32) {
    let (piece, text, shape) =
        (batch.piece(index), batch.part_of(index).text.slice(), &batch.tables.shape);
    let mut lexer = Lexer {
        batch,
        scanner: Scanner::new(&batch.tables, text, true),
        next_slot: piece.first_slot.get() as usize,
        counter: 0,
        marks: Levels::EMPTY,
        indents: Levels::EMPTY,
        n_scopes: 0,
        flagged_scope: None,
    };
    let mut start = 0;
    while let Some((end, tag)) = (start < text.len()).then(|| lexer.scanner.scan(start)).flatten() {
        let (span, deeds) = (
            core::mem::replace(&mut start, end)..end,
            core::mem::take(&mut lexer.scanner.context.deeds),
        );
        let is_bom =
            span.start == 0 && tag == shape.unmatched_tag && text[span.clone()].iter().eq(BOM);
        if deeds == 0 && !is_bom {
            lexer.write(tag, span);
        } else if deeds != 0 && lexer.act(deeds, tag, span.clone()).is_none() {
            lexer.write(shape.unmatched_tag, span);
        }
    }
    let is_done = start == text.len();
    if is_done {
        lexer.finish();
    }
    piece.end_slot.set(lexer.next_slot as u32);
    piece.exit.set(start as u32);
    piece.lex_end.set(if is_done { LexEnd::Reached } else { LexEnd::Starved });
}

impl Lexer<'_> {
    #[inline(always)]
    fn put(&mut self, value: usize, tag: u32) {
        self.batch.slots[self.next_slot].set(Entry::new(value as u32, tag));
        self.next_slot += 1;
    }

    #[inline(always)]
    fn write(&mut self, tag: u32, span: Range<usize>) {
        let (max_len, previous) =
            (self.batch.tables.shape.max_token_len, &mut self.scanner.state.previous);
        if !Scanner::is_hidden(tag) {
            *previous = [(tag >> 16) as Symbol, previous[0]];
        } else if !self.batch.plan.keeps_hidden || span.is_empty() {
            return;
        }
        self.put(span.start, tag + max_len.min(span.len() as u32));
        if span.len() > max_len as usize {
            self.put(span.end, u32::from(LONG_TOKEN_END) << 16 | ((tag & 0xffff) + max_len + 1));
        }
    }

    /// Writes the token too. `None` if a stack is full.
    #[inline(never)]
    fn act(&mut self, deeds: u16, tag: u32, span: Range<usize>) -> Option<()> {
        let (does, state) = (|deed: u16| deeds & deed != 0, &mut self.scanner.state);
        self.counter += i32::from(does(deed::OPEN));
        if does(deed::MARK) {
            self.marks.push(self.counter as u32)?;
        }
        self.marks.len = self.marks.len.saturating_sub(does(deed::UNMARK).into());
        self.counter -= i32::from(does(deed::CLOSE));
        state.is_at_mark = self.marks.last() == Some(self.counter as u32);
        if does(deed::ENTER | deed::LEAVE) {
            state.has_flag = self.flagged_scope.is_some();
            self.n_scopes = (self.n_scopes + u32::from(does(deed::ENTER)))
                .saturating_sub(does(deed::LEAVE).into());
            self.flagged_scope = self.flagged_scope.filter(|&it| it <= self.n_scopes);
        }
        if does(deed::RAISE) {
            self.n_scopes = self.n_scopes.max(1);
            (state.has_flag, self.flagged_scope) =
                (true, self.flagged_scope.or(Some(self.n_scopes)));
        }
        if does(deed::SAVE) {
            state.saved = [span.start as u32, span.end as u32];
        }
        match self.batch.tables.indentation.first().filter(|_| does(deed::INDENT)) {
            Some(rule) => self.indent(rule, tag, span)?,
            None => self.write(tag, span),
        }
        Some(())
    }

    fn indent(&mut self, rule: &Indentation, tag: u32, span: Range<usize>) -> Option<()> {
        let text = self.scanner.text;
        let is_break = |byte: u8| matches!(byte, b'\r' | b'\n' | 0xc);
        let is_blank_line = matches!(text[span.end..], [next, _, ..] if is_break(next) || u16::from(next) == rule.comment);
        if self.counter > 0 || is_blank_line {
            self.write(tag | HIDDEN_TAG, span);
            return Some(());
        }
        let blanks = || text[span.clone()].iter().filter(|&&byte| !is_break(byte));
        let width = blanks().fold(0, |width, &byte| {
            width + if byte == b'\t' { TAB_WIDTH - width % TAB_WIDTH } else { 1 }
        });
        let (n_blanks, is_deeper) = (blanks().count(), width > self.indents.last().unwrap_or(0));
        if is_deeper {
            self.indents.push(width)?;
        }
        self.make(rule.terminals[0], span.end, span.len() - n_blanks);
        if is_deeper {
            self.make(rule.terminals[1], span.end, n_blanks);
        }
        self.dedent(rule, width, span.end);
        Some(())
    }

    fn dedent(&mut self, rule: &Indentation, width: u32, end: usize) {
        while self.indents.last().is_some_and(|it| it > width) {
            self.indents.len -= 1;
            self.make(rule.terminals[2], end, 1);
        }
    }

    /// As in ANTLR's base classes, its text is the last `len` characters before `end`, and at least one.
    fn make(&mut self, terminal: Symbol, end: usize, len: usize) {
        let before = &self.scanner.text[..=end - len.max(1)];
        let n_continuing =
            before.iter().rev().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
        self.write(
            self.batch.tables.token_hooks[usize::from(terminal)].tag,
            (before.len() - 1).saturating_sub(n_continuing)..end,
        );
    }

    fn finish(&mut self) {
        let (tables, end) = (&self.batch.tables, self.scanner.text.len());
        if let Some(rule) = tables.indentation.first().filter(|_| self.indents.len > 0) {
            self.make(rule.terminals[0], end, 1);
            self.dedent(rule, 0, end);
        }
        for tag in self.scanner.tag_before_eof(end == 0).into_iter().chain([tables.shape.eof_tag]) {
            self.put(end, tag);
        }
    }
}
