//! Does the deeds of a lexer's actions: its counter, its scopes and its indentation.

use super::lane::Lane;
use crate::tables::{HIDDEN_TAG, Indentation, LONG_TOKEN_END, Symbol, deed};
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

pub(super) struct Actor {
    /// The slots before this one have been looked at for the previous tokens.
    seen_slot: usize,
    counter: i32,
    marks: Levels,
    indents: Levels,
    n_scopes: u32,
    /// The outermost scope whose flag is raised, counted from one.
    flagged_scope: Option<u32>,
}

impl Actor {
    #[inline(always)]
    pub fn new(first_slot: u32) -> Self {
        let (marks, indents) = (Levels::EMPTY, Levels::EMPTY);
        Self {
            seen_slot: first_slot as usize,
            counter: 0,
            marks,
            indents,
            n_scopes: 0,
            flagged_scope: None,
        }
    }

    /// Tells the scanner of the tokens that have been written since the last call.
    #[inline(always)]
    pub fn note_previous(&mut self, lane: &mut Lane) {
        let written = core::mem::replace(&mut self.seen_slot, lane.next_slot())..self.seen_slot;
        let terminals = lane.batch.slots[written].iter().rev().map(|slot| slot.get().terminal());
        let mut shown =
            terminals.filter(|&it| it != LONG_TOKEN_END && u32::from(it) < HIDDEN_TAG >> 16);
        let previous = &mut lane.scanner.state.previous;
        if let Some(last) = shown.next() {
            *previous = [last, shown.next().unwrap_or(previous[0])];
        }
    }

    /// Does the deeds of a match, and writes its tokens. One that overfills a stack is unmatched.
    #[inline(never)]
    pub fn act(&mut self, lane: &mut Lane, tag: u32, span: Range<usize>) {
        if self.try_act(lane, tag, span.clone()).is_none() {
            write(lane, lane.batch.tables.shape.unmatched_tag, span);
        }
    }

    #[inline(always)]
    fn try_act(&mut self, lane: &mut Lane, tag: u32, span: Range<usize>) -> Option<()> {
        let deeds = core::mem::take(&mut lane.scanner.context.deeds);
        let (does, state) = (|deed: u16| deeds & deed != 0, &mut lane.scanner.state);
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
        match lane.batch.tables.indentation.first().filter(|_| does(deed::INDENT)) {
            Some(rule) => self.indent(lane, rule, tag, span)?,
            None => write(lane, tag, span),
        }
        Some(())
    }

    fn indent(
        &mut self,
        lane: &mut Lane,
        rule: &Indentation,
        tag: u32,
        span: Range<usize>,
    ) -> Option<()> {
        let text = lane.scanner.text;
        let is_break = |byte: u8| matches!(byte, b'\r' | b'\n' | 0xc);
        let is_blank_line = matches!(text[span.end..], [next, _, ..] if is_break(next) || u16::from(next) == rule.comment);
        if self.counter > 0 || is_blank_line {
            write(lane, tag | HIDDEN_TAG, span);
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
        make(lane, rule.terminals[0], span.end, span.len() - n_blanks);
        if is_deeper {
            make(lane, rule.terminals[1], span.end, n_blanks);
        }
        self.dedent(lane, rule, width, span.end);
        Some(())
    }

    fn dedent(&mut self, lane: &mut Lane, rule: &Indentation, width: u32, end: usize) {
        while self.indents.last().is_some_and(|it| it > width) {
            self.indents.len -= 1;
            make(lane, rule.terminals[2], end, 1);
        }
    }

    /// Closes the levels of indentation at the end of the file.
    pub fn finish(&mut self, lane: &mut Lane) {
        let end = lane.scanner.text.len();
        if let Some(rule) = lane.batch.tables.indentation.first().filter(|_| self.indents.len > 0) {
            make(lane, rule.terminals[0], end, 1);
            self.dedent(lane, rule, 0, end);
        }
    }
}

/// The piece is its whole file, so `span` has file offsets.
#[inline(always)]
fn write(lane: &mut Lane, tag: u32, span: Range<usize>) {
    assert!(lane.next_slot() + 2 <= lane.batch.slots.len());
    if !span.is_empty() || tag < HIDDEN_TAG {
        lane.writer.start = span.start as u32;
        // SAFETY: the slots exist. They are the file's own, since a lexer with indentation has one more
        // for each byte, and each dedent goes with an earlier blank.
        unsafe { lane.writer.write(tag, span.end as u32) };
    }
}

/// As in ANTLR's base classes, its text is the last `len` characters before `end`, and at least one.
fn make(lane: &mut Lane, terminal: Symbol, end: usize, len: usize) {
    let before = &lane.scanner.text[..=end - len.max(1)];
    let n_continuing = before.iter().rev().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count();
    let tag = lane.batch.tables.token_hooks[usize::from(terminal)].tag;
    write(lane, tag, (before.len() - 1).saturating_sub(n_continuing)..end);
}
