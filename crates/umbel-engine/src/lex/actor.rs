//! Does the deeds of a lexer's actions: its counter, its scopes and its indentation.

use super::indenter::{Indenter, Levels, MAX_DEPTH};
use super::lane::Lane;
use crate::tables::{HIDDEN_TAG, LONG_TOKEN_END, deed};
use core::ops::Range;

pub(super) struct Actor {
    /// The slots before this one have been looked at for the previous tokens.
    seen_slot: usize,
    counter: i32,
    marks: Levels<MAX_DEPTH>,
    indents: Levels<MAX_DEPTH>,
    n_scopes: u32,
    /// The outermost scope whose flag is raised, counted from one.
    flagged_scope: Option<u32>,
}

impl Actor {
    #[inline(always)]
    pub fn new(first_slot: u32) -> Self {
        let (marks, indents) = Default::default();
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
        if does(deed::UNMARK) {
self.marks.pop();
}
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
        match Indenter::new(&lane.batch.tables, lane.scanner.text).filter(|_| does(deed::INDENT)) {
            Some(indenter) => {
                let write = |tag, span| write(lane, tag, span);
                indenter.break_line(&mut self.indents, self.counter, (tag, span), write);
            }
            None => write(lane, tag, span),
        }
        Some(())
    }

    /// Closes the levels of indentation at the end of the file.
    pub fn finish(&mut self, lane: &mut Lane) {
        if let Some(indenter) = Indenter::new(&lane.batch.tables, lane.scanner.text) {
            indenter.finish(&self.indents, |tag, span| write(lane, tag, span));
        }
    }
}

/// The part is its whole file, so `span` has file offsets.
#[inline(always)]
fn write(lane: &mut Lane, tag: u32, span: Range<usize>) {
    if !span.is_empty() || tag < HIDDEN_TAG {
        let free = &lane.batch.slots[lane.next_slot()..];
        lane.writer.write_into(free, tag, span);
    }
}
