//! Answers a parser's predicates before it runs.
//!
//! A predicate depends only on where the parser is. So a kind of token has a variant for each way that
//! the predicates before it can turn out, and to the parser a predicate is a set of lookaheads. No answer depends
//! on another, so the pieces of a file are classified side by side.

use super::filter::retype;
use super::imports::{Imports, MAX_IMPORTS, keywords_in, list_names};
use super::tokens::{FileTokens, Place, store};
use super::{Marks, tokens_of_part};
use crate::tables::{Symbol, Test, TokenHooks};
use crate::{Batch, Entry, Tables};
use core::cell::Cell;

#[inline(always)]
pub(crate) fn classify_piece<'a>(batch: &'a Batch<'a>, index: u32) {
    let part = batch.part_of(index);
    let file = tokens_of_part(batch, part);
    let n_names = batch.piece(part.first_piece).notes.n_names.get() as usize;
    let imports = Imports::new(file.text, &batch.name_slots(part)[..n_names]);
    give_variants(&file, (index - part.first_piece) as usize, &imports, |_, _| false);
}

/// Gives each token of a file its variant. `pieces` is their number, and the slots of each. `callback` gets the number
/// of a predicate, and the index of the next token's slot.
pub fn classify<'s>(
    tables: &'s Tables<'s>,
    text: &'s [u8],
    (n_pieces, piece): (usize, impl Fn(usize) -> &'s [Cell<Entry>]),
    mut callback: impl FnMut(usize, usize) -> bool,
) {
    let file = FileTokens { tables, text, n_pieces, piece };
    let names = [const { Cell::new(Entry::new(0, 0)) }; MAX_IMPORTS];
    let n_names = list_names(&file, |rank| keywords_in(tables, (file.piece)(rank)), &names);
    let imports = Imports::new(text, &names[..n_names]);
    (0..n_pieces).for_each(|rank| give_variants(&file, rank, &imports, &mut callback));
}

#[inline(always)]
fn give_variants<'s>(
    file: &FileTokens<'s, impl Fn(usize) -> &'s [Cell<Entry>]>,
    rank: usize,
    imports: &Imports,
    mut callback: impl FnMut(usize, usize) -> bool,
) {
    let (tables, text, slots) = (file.tables, file.text, (file.piece)(rank));
    let hooks = tables.token_hooks.slice();
    let flags = slots.iter().map(|slot| hooks[usize::from(slot.get().terminal())].flags);
    let mut marks = Marks::new(flags, TokenHooks::CLASSIFIED);
    while let Some(at) = marks.next() {
        let own = slots[at].get();
        // The next token is number one, and the one before it minus one.
        let near = |token: i16| {
            file.neighbour(Place { rank, slots, at }, (token - i16::from(token > 0)).into())
        };
        let holds = |test: &Test| {
            let token = near(test.token);
            match test.question {
                Test::KIND => file.kind(token) == test.argument,
                Test::TEXT => test.text.is(&text[file.span(token)]),
                Test::IMPORTED => imports.has(&text[file.span(token)], own.value() as usize),
                Test::CALLBACK => callback(test.argument.into(), at),
                Test::STARTS_LINE => Test::starts_line(&text[..file.span(token).start]),
                _ => {
                    let before = near(if test.token == 1 { -1 } else { test.token - 1 });
                    let gap = file.span(before).end..file.span(token).start;
                    has_line_break(text.get(gap).unwrap_or_default())
                }
            }
        };
        let first_test = hooks[usize::from(own.terminal())].first_test;
        let to = Test::answer(&tables.tests, first_test, holds) as Symbol;
        if to != own.terminal() {
            store(&slots[at], retype(tables, &slots[at..], to));
        }
    }
}

#[inline(always)]
fn has_line_break(gap: &[u8]) -> bool {
    (0..gap.len())
        .any(|at| matches!(gap[at..], [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]))
}
