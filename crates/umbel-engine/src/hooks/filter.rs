//! Leaves out, retypes and splits the tokens of a piece, in place.

use super::tokens::store;
use super::{INACTIVE, span_of};
use crate::tables::{LONG_TOKEN_END, Symbol, TokenHooks};
use crate::{Batch, Entry, Tables};
use core::cell::Cell;
use core::ops::Range;

#[inline(always)]
pub(crate) fn filter<'a>(batch: &'a Batch<'a>, index: u32) {
    let (tables, text, slots) =
        (&batch.tables, batch.part_of(index).text.slice(), batch.slots_of(index));
    let (hooks, piece) = (tables.token_hooks.slice(), batch.piece(index));
    let (mut n_kept, mut n_more, mut next) = (0, 0, 0);
    while let Some(mut token) = slots.get(next).map(|slot| slot.get()) {
        let (own, terminal) = (&slots[next..], token.terminal());
        next += 1;
        let flags = hooks.get(usize::from(terminal)).map_or(TokenHooks::EXTRA, |it| it.flags);
        if flags & (TokenHooks::EXTRA | TokenHooks::RETYPED | TokenHooks::SPLIT) != 0 {
            if terminal == INACTIVE {
                next = (token.value() - piece.first_slot.get()) as usize;
                continue;
            }
            let long_end = own.get(1).filter(|it| it.get().terminal() == LONG_TOKEN_END);
            if flags & TokenHooks::RETYPED != 0 {
                token = retype(tables, own, retyped(tables, text, terminal, &span_of(tables, own)));
            }
            let hooks = hooks.get(usize::from(token.terminal()));
            if hooks.is_none_or(|it| it.flags & TokenHooks::EXTRA != 0) {
                next += usize::from(long_end.is_some());
                continue;
            }
            n_more += parts_of(tables, token).len().saturating_sub(1);
        }
        slots[n_kept].set(token);
        n_kept += 1;
    }
    piece.end_slot.set(piece.first_slot.get() + (n_kept + n_more) as u32);

    // Each part has a byte of its own, so there are slots for them. Going backwards keeps them apart.
    let slots = batch.slots_of(index);
    while n_more > 0 {
        n_kept -= 1;
        let token = slots[n_kept].get();
        let parts = parts_of(tables, token);
        slots[n_kept + n_more].set(token);
        n_more -= parts.len().saturating_sub(1);
        let end = token.value() as usize + usize::from(tables.codes[usize::from(token.code())].len);
        for (rank, &part) in parts.iter().enumerate() {
            let start = token.value() as usize + rank;
            let span = start..if rank + 1 == parts.len() { end } else { start + 1 };
            slots[n_kept + n_more + rank].set(token_at(
                tables,
                retyped(tables, text, part, &span),
                span,
            ));
        }
    }
}

/// The first entry of the token that `slots` start with, as another terminal. A second is changed in place.
#[inline(always)]
pub(super) fn retype(tables: &Tables, slots: &[Cell<Entry>], to: Symbol) -> Entry {
    let span = span_of(tables, slots);
    let token = token_at(tables, to, span.clone());
    if span.len() > tables.shape.max_token_len as usize {
        store(
            &slots[1],
            Entry::new(
                span.end as u32,
                u32::from(LONG_TOKEN_END) << 16 | u32::from(token.code() + 1),
            ),
        );
    }
    token
}

/// A long token gets the code of its first entry.
#[inline(always)]
fn token_at(tables: &Tables, terminal: Symbol, span: Range<usize>) -> Entry {
    let len = tables.shape.max_token_len.min(span.len() as u32);
    Entry::new(span.start as u32, tables.token_hooks[usize::from(terminal)].tag + len)
}

/// None for a token that is not split, or that is too short or too long for that.
#[inline(always)]
fn parts_of<'t>(tables: &'t Tables, token: Entry) -> &'t [Symbol] {
    let parts = &tables.token_hooks[usize::from(token.terminal())].parts;
    if parts[0] == 0 {
        return &[];
    }
    let (n_parts, len) = (
        parts.iter().take_while(|&&it| it != 0).count(),
        tables.codes[usize::from(token.code())].len,
    );
    if (n_parts..tables.shape.max_token_len as usize).contains(&len.into()) {
        &parts[..n_parts]
    } else {
        &[]
    }
}

#[inline(always)]
fn retyped(tables: &Tables, text: &[u8], terminal: Symbol, span: &Range<usize>) -> Symbol {
    let [first, end] = tables.token_hooks[usize::from(terminal)].retypings;
    let mut retypings = tables.retypings[first.into()..end.into()].iter();
    let fitting = retypings.find(|it| {
        let before = || {
            text[..span.start].iter().copied().rfind(|&byte| !it.past.has(byte)).unwrap_or(b'\n')
        };
        let n_passed = || text[span.end..].iter().take_while(|&&byte| it.past.has(byte)).count();
        (it.looks_back == 0 || it.after.has(before()))
            && (it.followed_by.len == 0 || it.followed_by.starts(&text[span.end + n_passed()..]))
    });
    fitting.map_or(terminal, |it| it.to)
}
