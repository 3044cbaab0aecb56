//! Answers a parser's predicates before it runs.
//!
//! A predicate depends only on where the parser is. So a kind of token has a variant for each way that
//! the predicates before it can turn out, and to the parser a predicate is a set of lookaheads.

use super::filter::retype;
use super::{Marks, span_of};
use crate::tables::{EOF, LONG_TOKEN_END, Symbol, Test, TokenHooks};
use crate::{Batch, Entry, Tables};
use core::cell::Cell;
use core::ops::Range;

/// Any further names count as not imported.
const MAX_IMPORTS: usize = 1024;

/// The names that a file has imported so far.
struct Imports {
    spans: [core::mem::MaybeUninit<[u32; 2]>; MAX_IMPORTS],
    len: usize,
    /// A bit for each name, so that most others need no search.
    summary: [u64; 8],
    is_importing: bool,
    is_in_list: bool,
}

impl Imports {
    #[inline(always)]
    fn bit(name: &[u8]) -> (usize, u64) {
        let [first, last] =
            [name.first(), name.last()].map(|byte| byte.map_or(0, |&it| usize::from(it)));
        let hash = first * 37 + last * 11 + name.len() * 151;
        (hash / 64 % 8, 1 << (hash % 64))
    }

    #[inline(always)]
    fn has(&self, text: &[u8], name: &[u8]) -> bool {
        // SAFETY: the first `len` have been written.
        let (spans, (word, bit)) =
            (unsafe { self.spans[..self.len].assume_init_ref() }, Self::bit(name));
        self.summary[word] & bit != 0
            && spans.iter().any(|it| text[it[0] as usize..it[1] as usize].iter().eq(name))
    }

    /// `alias` is the token before, if that can name an import.
    fn note(&mut self, text: &[u8], flags: u32, span: Range<usize>, alias: Option<Range<usize>>) {
        if flags & TokenHooks::IMPORT_PATH != 0 {
            let end = span.end.saturating_sub(1).max(span.start);
            let last_part = text[span.start..end]
                .iter()
                .rposition(|it| matches!(it, b'/' | b'\\' | b'.' | b'"' | b'`'));
            let name = alias.unwrap_or(span.start + last_part.map_or(0, |it| it + 1)..end);
            if let Some(slot) = self.spans.get_mut(self.len) {
                slot.write([name.start as u32, name.end as u32]);
                let (word, bit) = Self::bit(&text[name]);
                (self.len, self.summary[word]) = (self.len + 1, self.summary[word] | bit);
            }
            self.is_importing = self.is_in_list;
        } else if flags & (TokenHooks::IMPORT_LIST | TokenHooks::IMPORT_END) != 0 {
            self.is_in_list = flags & TokenHooks::IMPORT_LIST != 0;
            self.is_importing = self.is_in_list;
        }
    }
}

#[inline(always)]
pub(crate) fn classify_part<'a>(batch: &'a Batch<'a>, index: u32) {
    let part = &batch.parts[index as usize];
    let piece = |rank: usize| batch.slots_of(part.first_piece + rank as u32);
    classify(&batch.tables, part.text.slice(), (part.n_pieces as usize, piece), |_, _| false);
}

/// The slots from the token `distance` tokens away from the one at `at` in piece `rank`; none past either end.
#[inline(always)]
fn neighbour<'s>(
    (n_pieces, piece): &(usize, impl Fn(usize) -> &'s [Cell<Entry>]),
    (mut rank, mut slots, mut at): (usize, &'s [Cell<Entry>], usize),
    distance: isize,
) -> &'s [Cell<Entry>] {
    let (step, mut n_left) = (distance.signum(), distance.unsigned_abs());
    while n_left > 0 {
        at = at.wrapping_add_signed(step);
        while at >= slots.len() {
            rank = rank.wrapping_add_signed(step);
            if rank >= *n_pieces {
                return &[];
            }
            slots = piece(rank);
            at = if step > 0 { 0 } else { slots.len().wrapping_sub(1) };
        }
        n_left -= usize::from(slots[at].get().terminal() != LONG_TOKEN_END);
    }
    &slots[at..]
}

/// Gives each token of a file its variant. `pieces` is their number, and the slots of each. `callback` gets the number
/// of a predicate, and the index of the next token's slot.
#[inline(always)]
pub fn classify<'s>(
    tables: &Tables,
    text: &[u8],
    pieces: (usize, impl Fn(usize) -> &'s [Cell<Entry>]),
    mut callback: impl FnMut(usize, usize) -> bool,
) {
    let hooks_of = |terminal: Symbol| &tables.token_hooks[usize::from(terminal)];
    let kind = |slots: &[Cell<Entry>]| {
        slots.first().map_or(EOF, |it| tables.symbols[usize::from(it.get().terminal())].name)
    };
    let span = |slots: &[Cell<Entry>]| if slots.is_empty() { 0..0 } else { span_of(tables, slots) };
    let mut imports = Imports {
        spans: [const { core::mem::MaybeUninit::uninit() }; MAX_IMPORTS],
        len: 0,
        summary: [0; 8],
        is_importing: false,
        is_in_list: false,
    };
    for (rank, slots) in (0..pieces.0).map(&pieces.1).enumerate() {
        let flags = slots.iter().map(|slot| hooks_of(slot.get().terminal()).flags);
        let mut marks = Marks::new(flags, TokenHooks::CLASSIFIED | TokenHooks::IMPORT);
        while let Some(at) = marks.next(imports.is_importing) {
            let (own, terminal) = (&slots[at..], slots[at].get().terminal());
            let hooks = hooks_of(terminal);
            // The next token is number one, and the one before it minus one.
            let near = |token: i16| {
                neighbour(&pieces, (rank, slots, at), (token - i16::from(token > 0)).into())
            };
            if hooks.flags & TokenHooks::CLASSIFIED != 0 {
                let holds = |test: &Test| {
                    let token = near(test.token);
                    match test.question {
                        Test::KIND => kind(token) == test.argument,
                        Test::TEXT => test.text.is(&text[span(token)]),
                        Test::IMPORTED => imports.has(text, &text[span(token)]),
                        Test::CALLBACK => callback(test.argument.into(), at),
                        Test::STARTS_LINE => Test::starts_line(&text[..span(token).start]),
                        _ => {
                            let before = near(if test.token == 1 { -1 } else { test.token - 1 });
                            has_line_break(
                                text.get(span(before).end..span(token).start).unwrap_or_default(),
                            )
                        }
                    }
                };
                let to = Test::answer(&tables.tests, hooks.first_test, holds) as Symbol;
                if to != terminal {
                    own[0].set(retype(tables, own, to));
                }
            }
            if imports.is_importing {
                let is_alias = hooks_of(kind(near(-1))).flags & TokenHooks::IMPORT_ALIAS != 0;
                imports.note(text, hooks.flags, span(own), is_alias.then(|| span(near(-1))));
            }
            imports.is_importing |= hooks.flags & TokenHooks::IMPORT != 0;
        }
    }
}

#[inline(always)]
fn has_line_break(gap: &[u8]) -> bool {
    (0..gap.len())
        .any(|at| matches!(gap[at..], [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]))
}
