//! Answers a parser's predicates before it runs.
//!
//! A predicate depends only on where the parser is. So a kind of token has a variant for each way that
//! the predicates before it can turn out, and to the parser a predicate is a set of lookaheads.

use super::filter::retype;
use super::{slots_of, span_of};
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
    fn bit(name: &[u8]) -> (usize, u64) {
        let hash =
            name.iter().fold(0usize, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        (hash / 64 % 8, 1 << (hash % 64))
    }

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
    let pieces = (part.first_piece..=part.last_piece()).map(|piece| slots_of(batch, piece));
    classify(&batch.tables, part.text.slice(), pieces, |_, _| false);
}

/// Gives each token of a file its variant. `callback` gets the number of a predicate, and the index of the next token.
#[inline(always)]
pub fn classify<'s>(
    tables: &Tables,
    text: &[u8],
    pieces: impl Iterator<Item = &'s [Cell<Entry>]> + Clone,
    mut callback: impl FnMut(usize, usize) -> bool,
) {
    let is_start = |slots: &&[Cell<Entry>]| slots[0].get().terminal() != LONG_TOKEN_END;
    let mut rest =
        pieces.flat_map(|slots| (0..slots.len()).map(move |at| &slots[at..])).filter(is_start);
    let read = |slots: Option<&[Cell<Entry>]>| {
        slots.map_or((EOF, 0..0), |it| {
            (tables.symbols[usize::from(it[0].get().terminal())].name, span_of(tables, it))
        })
    };
    let flags_of = |terminal: Symbol| tables.token_hooks[usize::from(terminal)].flags;
    let mut imports = Imports {
        spans: [const { core::mem::MaybeUninit::uninit() }; MAX_IMPORTS],
        len: 0,
        summary: [0; 8],
        is_importing: false,
        is_in_list: false,
    };
    let (mut previous, mut index) = ([None; 2], 0);
    while let Some(slots) = rest.next() {
        let hooks = &tables.token_hooks[usize::from(slots[0].get().terminal())];
        if hooks.flags & TokenHooks::CLASSIFIED != 0 {
            let token = |at: i16| {
                read(match at {
                    1 => Some(slots),
                    2.. => rest.clone().nth(at as usize - 2),
                    back => previous[usize::from(back < -1)],
                })
            };
            let holds = |test: &Test| {
                let (kind, span) = token(test.token);
                match test.question {
                    Test::KIND => kind == test.argument,
                    Test::TEXT => test.text.is(&text[span]),
                    Test::IMPORTED => imports.has(text, &text[span]),
                    Test::CALLBACK => callback(test.argument.into(), index),
                    Test::STARTS_LINE => Test::starts_line(&text[..span.start]),
                    _ => has_line_break(
                        text.get(token(test.token - 1).1.end..span.start).unwrap_or_default(),
                    ),
                }
            };
            let to = Test::answer(&tables.tests, hooks.first_test, holds) as Symbol;
            if to != slots[0].get().terminal() {
                slots[0].set(retype(tables, slots, to));
            }
        }
        if imports.is_importing {
            let (kind, span) = read(previous[0]);
            imports.note(
                text,
                hooks.flags,
                span_of(tables, slots),
                (flags_of(kind) & TokenHooks::IMPORT_ALIAS != 0).then_some(span),
            );
        }
        imports.is_importing |= hooks.flags & TokenHooks::IMPORT != 0;
        (previous, index) = ([Some(slots), previous[0]], index + 1);
    }
}

#[inline(always)]
fn has_line_break(gap: &[u8]) -> bool {
    (0..gap.len())
        .any(|at| matches!(gap[at..], [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]))
}
