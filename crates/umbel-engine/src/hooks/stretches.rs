//! Sums up the tokens between the directives of conditionals, so that choosing branches need not read them.
//!
//! A piece keeps its stretches in the free slots after its tokens. Any that are not there, because they did not fit
//! or because the stage was left out, are made when they are asked for.

use super::span_of;
use crate::tables::{DirectiveWord, LONG_TOKEN_END, TokenHooks};
use crate::{Batch, Entry, Tables};
use bytemuck::{Pod, Zeroable};
use core::cell::Cell;

/// Stands for a token with no flags, so that zero can stand for none.
const ANY_TOKEN: u32 = 1 << 31;

/// What matters about some active tokens.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    pub open_brackets: i32,
    /// The flags of the first token and of the last.
    pub first: u32,
    pub last: u32,
}

impl Summary {
    #[inline(always)]
    pub fn append(&mut self, other: Self) {
        self.open_brackets = self.open_brackets.wrapping_add(other.open_brackets);
        self.first = if self.first == 0 { other.first } else { self.first };
        self.last = if other.last == 0 { self.last } else { other.last };
    }
}

/// A directive that opens, goes on with or closes a conditional.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Directive {
    /// The [`DirectiveWord`] flags for which of those it does, and for whether its condition is negated or never true.
    pub flags: u32,
    /// A hash of the words of its condition; zero if it has none.
    pub key: u32,
}

impl Directive {
    #[inline(always)]
    pub fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}

/// The tokens of a piece up to such a directive, or up to the end of the piece.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stretch {
    pub summary: Summary,
    /// The slot after the tokens.
    pub end_slot: u32,
    /// The directive in that slot; it has no flags at the end of the piece.
    pub directive: Directive,
}

const STRETCH_SLOTS: usize = size_of::<Stretch>() / size_of::<Entry>();

/// The stretches of one piece, in order.
pub(super) struct Stretches<'a> {
    tables: &'a Tables<'a>,
    text: &'a [u8],
    /// The slots of the whole batch, up to the end of the piece's tokens.
    slots: &'a [Cell<Entry>],
    next_slot: usize,
    stored: &'a [[Cell<Entry>; STRETCH_SLOTS]],
}

impl<'a> Stretches<'a> {
    #[inline(always)]
    pub fn of(batch: &'a Batch<'a>, index: u32) -> Self {
        let piece = batch.piece(index);
        let (slots, after) = batch.slots.slice().split_at(piece.end_slot.get() as usize);
        Self {
            tables: &batch.tables,
            text: batch.part_of(index).text.slice(),
            slots,
            next_slot: piece.first_slot.get() as usize,
            stored: &after.as_chunks().0[..piece.notes.n_stretches.get() as usize],
        }
    }

    #[inline(always)]
    fn read_tokens(&self) -> Stretch {
        let (hooks, mut summary) = (self.tables.token_hooks.slice(), Summary::default());
        for slot in self.next_slot..self.slots.len() {
            let terminal = self.slots[slot].get().terminal();
            let flags = hooks[usize::from(terminal)].flags | ANY_TOKEN;
            if flags & TokenHooks::DIRECTIVE != 0 {
                let text = &self.text[span_of(self.tables, &self.slots[slot..])];
                if let Some(directive) = read_directive(self.tables, text) {
                    return Stretch { summary, end_slot: slot as u32, directive };
                }
            } else if flags & TokenHooks::EXTRA == 0 && terminal != LONG_TOKEN_END {
                let open_brackets = i32::from(flags & TokenHooks::OPENING != 0)
                    - i32::from(flags & TokenHooks::CLOSING != 0);
                summary.append(Summary { open_brackets, first: flags, last: flags });
            }
        }
        Stretch { summary, end_slot: self.slots.len() as u32, directive: Directive::default() }
    }
}

impl Iterator for Stretches<'_> {
    type Item = Stretch;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch> {
        let stretch = match self.stored.split_off_first() {
            Some([first, second, third]) => {
                bytemuck::cast([first.get(), second.get(), third.get()])
            }
            None if self.next_slot < self.slots.len() => self.read_tokens(),
            None => return None,
        };
        self.next_slot = stretch.end_slot as usize + 1;
        Some(stretch)
    }
}

#[inline(always)]
pub(crate) fn sum_up_stretches<'a>(batch: &'a Batch<'a>, index: u32) {
    let piece = batch.piece(index);
    let free = &batch.slots[piece.end_slot.get() as usize..batch.room_of(index).end];
    let mut n_stored = 0;
    for (slots, stretch) in
        free.as_chunks::<STRETCH_SLOTS>().0.iter().zip(Stretches::of(batch, index))
    {
        let entries: [Entry; STRETCH_SLOTS] = bytemuck::cast(stretch);
        (0..STRETCH_SLOTS).for_each(|at| slots[at].set(entries[at]));
        n_stored += 1;
    }
    piece.notes.n_stretches.set(n_stored);
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn flags_of(tables: &Tables, word: &[u8]) -> u32 {
    let known = tables.directive_words.iter().filter(|it| it.text.is(word));
    known.fold(0, |flags, it| flags | it.flags)
}

/// The word after the first byte and any blanks says what a directive does. `None` if that is nothing to a conditional.
#[inline(never)]
fn read_directive(tables: &Tables, text: &[u8]) -> Option<Directive> {
    let rest = text.get(1..).unwrap_or_default().trim_ascii_start();
    let (word, rest) = rest.split_at(rest.iter().take_while(|it| is_in_word(it)).count());
    let flags = flags_of(tables, word);
    let role = flags & (DirectiveWord::OPEN | DirectiveWord::NEXT | DirectiveWord::CLOSE);
    if role == 0 {
        return None;
    }
    // A slash starts a comment far more often than it divides, so the condition ends there.
    let condition = rest.split(|&byte| byte == b'/').next().unwrap_or_default();
    let words = condition
        .split(|byte| !is_in_word(byte))
        .filter(|word| flags_of(tables, word) & DirectiveWord::FILLER == 0);
    let negations = condition.iter().filter(|&&byte| byte == b'!');
    let negating =
        negations.fold(flags & DirectiveWord::NEGATING, |it, _| it ^ DirectiveWord::NEGATING);
    Some(Directive {
        flags: role | negating | flags_of(tables, condition.trim_ascii()) & DirectiveWord::NEVER,
        key: words
            .flatten()
            .fold(0, |key: u32, &byte| key.wrapping_mul(0x0100_0193) ^ u32::from(byte)),
    })
}
