//! Does the deeds of a lexer's actions: its counter, its scopes and its indentation.

use super::Scanner;
use super::carry::{Carry, Exit, Footing};
use super::indenter::{Indenter, Levels, MAX_DEPTH};
use super::lane::Lane;
use super::scopes::{Flag, Scopes};
use super::state::State;
use crate::tables::{HIDDEN_TAG, LONG_TOKEN_END, deed};
use core::ops::Range;

#[derive(Default)]
pub(super) struct Actor {
    /// The slots before this one have been looked at for the previous tokens.
    pub seen_slot: usize,
    counter: i32,
    marks: Levels<MAX_DEPTH>,
    indents: Levels<MAX_DEPTH>,
    /// The flag where the actor took up its state, and what has been done to the scopes since.
    first_flag: Flag,
    scopes: Scopes,
}

impl Actor {
    /// Takes up a state, together with its scanner. A carry has no indentation, so a lexer with any takes a file whole.
    #[inline(always)]
    pub fn restore(&mut self, scanner: &mut Scanner, carry: &Carry) {
        let Carry { footing, previous, saved, flag } = *carry;
        scanner.context.restore(footing.mode as u8, footing.saved_modes.items());
        (self.counter, self.first_flag, self.scopes) = (0, flag, Scopes::default());
        self.indents.clear();
        self.marks.clear();
        footing.marks.items().iter().for_each(|&mark| _ = self.marks.push(mark));
        let is_at_mark = self.marks.last() == Some(0);
        scanner.state =
            State { previous, saved, has_flag: flag.is_raised, is_at_mark, ..State::default() };
    }

    /// The state before a token at `offset`, and how it has come from the one that was taken up.
    #[inline(always)]
    pub fn exit(&self, scanner: &Scanner, offset: u32) -> Exit {
        let (context, State { previous, saved, .. }) = (&scanner.context, &scanner.state);
        let footing = || {
            (context.odd_line_start != Some(offset as usize)).then_some(())?;
            let marks =
                self.marks.items().iter().map(|mark| mark.wrapping_sub(self.counter as u32));
            let saved_modes = Levels::of(context.saved_modes().iter().map(|&mode| mode.into()))?;
            Some(Footing {
                offset,
                mode: context.mode.into(),
                saved_modes,
                marks: Levels::of(marks)?,
            })
        };
        let (footing, flag) = (footing(), self.scopes.flag_after(self.first_flag));
        Exit {
            carry: Carry {
                footing: footing.unwrap_or_default(),
                previous: *previous,
                saved: *saved,
                flag,
            },
            has_footing: footing.is_some(),
            usage: scanner.state.usage.get(),
            scopes: self.scopes,
        }
    }

    /// Tells the scanner of the tokens that have been written since the last call.
    #[inline(always)]
    pub fn note_previous(&mut self, lane: &mut Lane) {
        let written = core::mem::replace(&mut self.seen_slot, lane.next_slot())..self.seen_slot;
        let terminals = lane.batch.slots[written].iter().rev().map(|slot| slot.get().terminal());
        let mut shown =
            terminals.filter(|&it| it != LONG_TOKEN_END && u32::from(it) < HIDDEN_TAG >> 16);
        let State { previous, usage, .. } = &mut lane.scanner.state;
        if let Some(last) = shown.next() {
            let (before, n_own) = (shown.next(), &mut usage.get_mut().n_own_previous);
            *n_own = if before.is_some() || *n_own > 0 { 2 } else { 1 };
            *previous = [last, before.unwrap_or(previous[0])];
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
            self.scopes.change(i32::from(does(deed::ENTER)) - i32::from(does(deed::LEAVE)));
        }
        if does(deed::RAISE) {
            self.scopes.raise();
        }
        state.has_flag = self.scopes.flag_after(self.first_flag).is_raised;
        if does(deed::SAVE) {
            state.saved = [span.start as u32, span.end as u32];
            state.usage.get_mut().has_own_saved = true;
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
