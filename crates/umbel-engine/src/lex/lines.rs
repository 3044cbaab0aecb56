//! Counts brackets and makes the tokens of indentation after lexing, where no match depends on either.
//!
//! 1. Each piece makes an *outline*: what it does to the counter and to the open levels, whatever they are at its start.
//! 2. A pass over each file's outlines finds the counter and the levels at the start of each piece.
//! 3. Each piece rewrites its tokens.
//!
//! An outline holds if no bracket closes that is not open, each dedent returns to an open level, and the levels are
//! few. The second step rewrites any other piece itself, as it does all of them when the first step is left out.
//!
//! Rewriting adds tokens. So the lexer leaves the first slots of a piece free, and the new tokens go there and never
//! catch up with the old ones.

use super::indenter::{Indenter, Levels, MAX_DEPTH};
use super::writer::Writer;
use crate::hooks::span_of;
use crate::tables::{LONG_TOKEN_END, TokenHooks};
use crate::{Batch, Entry};
use core::cell::Cell;
use core::ops::Range;

/// The most levels that a piece keeps a note of.
const NOTED_DEPTH: usize = 15;

/// A piece gains at most one token for each of its bytes and this many more. An indent, and the dedent that closes it,
/// each have a byte of their own; but the levels that are open at its start do not, nor has its last token.
pub(crate) const SPARE_LINE_SLOTS: u32 = MAX_DEPTH as u32 + 8;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Outline {
    /// What the piece adds to the counter, and the least that it has added at any point.
    net: i32,
    lowest: i32,
    /// The width of the first line. Only lines that start with the counter at its lowest count.
    first_width: u32,
    /// The least width of a line, and then the levels above it that are open at the end.
    widths: Levels<NOTED_DEPTH>,
    /// False if those levels were too many.
    is_whole: bool,
}

/// What a piece notes about its lines.
#[derive(Default)]
#[repr(C)]
pub(crate) struct PieceLines {
    outline: Cell<Outline>,
    /// The counter and the open levels at its start.
    counter: Cell<i32>,
    widths: Cell<Levels<NOTED_DEPTH>>,
    is_rewritten: Cell<bool>,
}

#[inline(always)]
fn flags_of(hooks: &[TokenHooks], token: Entry) -> u32 {
    // A hidden token's terminal is past the end.
    hooks.get(usize::from(token.terminal())).map_or(0, |it| it.flags)
}

#[inline(always)]
fn count_of(flags: u32) -> i32 {
    i32::from(flags & TokenHooks::COUNTS_UP != 0) - i32::from(flags & TokenHooks::COUNTS_DOWN != 0)
}

/// Gives `visit` each token from `at` up to the next line break, with what it adds to the counter, and returns the index
/// of that break. The line break's own count is left to the caller.
///
/// With a loop of its own for these tokens, the threads of a warp come to their line breaks together.
#[inline(always)]
fn pass_line(
    hooks: &[TokenHooks],
    slots: &[Cell<Entry>],
    mut at: usize,
    mut visit: impl FnMut(Entry, i32),
) -> Option<usize> {
    while at < slots.len() {
        // Four tokens take no longer to wait for than one.
        let load = |ahead: usize| {
            let token = slots[(at + ahead).min(slots.len() - 1)].get();
            (token, flags_of(hooks, token))
        };
        let loaded = [load(0), load(1), load(2), load(3)];
        for ahead in 0..4 {
            let (token, flags) = loaded[ahead];
            if at == slots.len() {
                return None;
            } else if flags & TokenHooks::BREAKS_LINE != 0 {
                return Some(at);
            }
            visit(token, count_of(flags));
            at += 1;
        }
    }
    None
}

#[inline(always)]
pub(crate) fn outline_lines<'a>(batch: &'a Batch<'a>, index: u32) {
    let (tables, slots) = (&batch.tables, batch.slots_of(index));
    let Some(indenter) = Indenter::new(tables, batch.part_of(index).text.slice()) else { return };
    let (hooks, mut outline) =
        (tables.token_hooks.slice(), Outline { is_whole: true, ..Outline::default() });
    let mut next = 0;
    while let Some(at) = pass_line(hooks, slots, next, |_, count| outline.add_count(count)) {
        outline.add_count(count_of(flags_of(hooks, slots[at].get())));
        if outline.net == outline.lowest
            && let Some(margin) = indenter.margin(span_of(tables, &slots[at..]))
        {
            outline.add_line(margin.width);
        }
        next = at + 1;
    }
    batch.piece(index).lines.outline.set(outline);
}

impl Outline {
    #[inline(always)]
    fn add_count(&mut self, count: i32) {
        self.net += count;
        if self.net < self.lowest {
            (self.lowest, self.is_whole) = (self.net, true);
            self.widths.clear();
        }
    }

    #[inline(always)]
    fn add_line(&mut self, width: u32) {
        let least = self.widths.items().first().copied();
        if least.is_none() {
            self.first_width = width;
        }
        if least.is_none_or(|least| width <= least) {
            self.widths.clear();
            self.is_whole = self.widths.push(width).is_some();
        } else {
            self.is_whole &= self.widths.go_to(width).is_some();
        }
    }

    /// Moves the counter and the levels over the piece. `None`, and no change, if the outline does not hold for them.
    #[inline(always)]
    fn apply(&self, counter: &mut i32, widths: &mut Levels<MAX_DEPTH>) -> Option<()> {
        let lowest = Some(*counter + self.lowest).filter(|&lowest| lowest >= 0)?;
        if let Some(&least) = self.widths.items().first().filter(|_| lowest == 0) {
            // After a line of the least width, that level is the innermost, whatever came before.
            let is_open = least == 0
                || widths.items().contains(&least)
                || (self.first_width == least && least > widths.last().unwrap_or(0));
            (is_open && self.is_whole).then_some(())?;
            self.widths.items().iter().for_each(|&width| _ = widths.go_to(width));
        }
        *counter += self.net;
        Some(())
    }
}

/// The second step, for one part. `has_outlines` says whether the first has run.
#[inline(always)]
pub(crate) fn follow_lines<'a>(batch: &'a Batch<'a>, part: u32, has_outlines: bool) {
    let (part, mut counter, mut widths) = (&batch.parts[part as usize], 0, Levels::default());
    for index in part.first_piece..=part.last_piece() {
        let lines = &batch.piece(index).lines;
        lines.counter.set(counter);
        let noted = Levels::of(widths.items().iter().copied()).filter(|_| has_outlines);
        let is_passed = noted.is_some_and(|noted| {
            lines.widths.set(noted);
            lines.outline.get().apply(&mut counter, &mut widths).is_some()
        });
        lines.is_rewritten.set(!is_passed);
        if !is_passed {
            counter = rewrite(batch, index, counter, &mut widths);
        }
    }
}

#[inline(always)]
pub(crate) fn indent<'a>(batch: &'a Batch<'a>, index: u32) {
    let lines = &batch.piece(index).lines;
    if !lines.is_rewritten.get()
        && let Some(mut widths) = Levels::of(lines.widths.get().items().iter().copied())
    {
        rewrite(batch, index, lines.counter.get(), &mut widths);
    }
}

/// Returns the counter after the piece.
#[inline(never)]
fn rewrite<'a>(
    batch: &'a Batch<'a>,
    index: u32,
    mut counter: i32,
    widths: &mut Levels<MAX_DEPTH>,
) -> i32 {
    let (tables, text, old) =
        (&batch.tables, batch.part_of(index).text.slice(), batch.slots_of(index));
    let Some(indenter) = Indenter::new(tables, text) else { return counter };
    let (piece, first_slot) = (batch.piece(index), batch.room_of(index).start);
    let room = &batch.slots[first_slot..piece.end_slot.get() as usize];
    let (hooks, mut writer, n_new) = (tables.token_hooks.slice(), Writer::new(batch), Cell::new(0));
    let copy = |token: Entry| room[n_new.replace(n_new.get() + 1)].set(token);
    let mut write = |tag: u32, span: Range<usize>| {
        n_new.set(n_new.get() + writer.write_into(&room[n_new.get()..], tag, span));
    };
    let ends_file = |slot: &&Cell<Entry>| {
        slot.get().value() as usize == text.len() && slot.get().terminal() != LONG_TOKEN_END
    };
    let (old, ending) = old.split_at(old.len() - old.iter().rev().take_while(ends_file).count());
    let mut next = 0;
    while let Some(at) = pass_line(hooks, old, next, |token, count| {
        counter += count;
        copy(token);
    }) {
        let TokenHooks { flags, tag, .. } = hooks[usize::from(old[at].get().terminal())];
        let span = span_of(tables, &old[at..]);
        counter += count_of(flags);
        next = at + 1 + usize::from(span.len() > tables.shape.max_token_len as usize);
        indenter.break_line(widths, counter, (tag, span), &mut write);
    }
    if !ending.is_empty() {
        indenter.finish(widths, &mut write);
    }
    ending.iter().for_each(|slot| copy(slot.get()));
    piece.first_slot.set(first_slot as u32);
    piece.end_slot.set((first_slot + n_new.get()) as u32);
    counter
}
