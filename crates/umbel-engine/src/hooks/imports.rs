//! Lists the names that a file imports, for the predicates that ask about them.
//!
//! Each piece finds its own import keywords, so the pass over a file reads only the imports themselves.

use super::tokens::{FileTokens, Place};
use super::{Marks, tokens_of_part};
use crate::tables::{Symbol, TokenHooks};
use crate::{Batch, Entry, Tables};
use core::cell::Cell;
use core::ops::Range;

/// Any further names count as not imported.
pub(crate) const MAX_IMPORTS: usize = 1024;

/// A name is kept in a slot, as its two offsets.
#[inline(always)]
fn span_of_name(name: &Cell<Entry>) -> Range<usize> {
    let [start, end]: [u32; 2] = bytemuck::cast(name.get());
    start as usize..end as usize
}

/// The names that a file imports, in order.
pub(super) struct Imports<'s> {
    text: &'s [u8],
    names: &'s [Cell<Entry>],
    /// A bit for each name, so that most others need no search.
    summary: [u64; 8],
}

impl<'s> Imports<'s> {
    #[inline(always)]
    pub fn new(text: &'s [u8], names: &'s [Cell<Entry>]) -> Self {
        let mut summary = [0; 8];
        for name in names {
            let (word, bit) = Self::bit(&text[span_of_name(name)]);
            summary[word] |= bit;
        }
        Self { text, names, summary }
    }

    #[inline(always)]
    fn bit(name: &[u8]) -> (usize, u64) {
        let [first, last] =
            [name.first(), name.last()].map(|byte| byte.map_or(0, |&it| usize::from(it)));
        let hash = first * 37 + last * 11 + name.len() * 151;
        (hash / 64 % 8, 1 << (hash % 64))
    }

    /// Whether `name` is imported before `offset`.
    #[inline(always)]
    pub fn has(&self, name: &[u8], offset: usize) -> bool {
        let (word, bit) = Self::bit(name);
        let mut earlier = self.names.iter().map(span_of_name).take_while(|it| it.start < offset);
        self.summary[word] & bit != 0
            && earlier.any(|it| it.len() == name.len() && self.text[it].iter().eq(name))
    }
}

/// The indices from the first import keyword in `slots` to just after the last.
#[inline(always)]
pub(super) fn keywords_in(tables: &Tables, slots: &[Cell<Entry>]) -> [u32; 2] {
    let hooks = tables.token_hooks.slice();
    let flags = slots.iter().map(|slot| hooks[usize::from(slot.get().terminal())].flags);
    let (mut marks, mut found) = (Marks::new(flags, TokenHooks::IMPORT), [0; 2]);
    while let Some(at) = marks.next() {
        found = [if found[1] == 0 { at as u32 } else { found[0] }, at as u32 + 1];
    }
    found
}

#[inline(always)]
pub(crate) fn find_imports<'a>(batch: &'a Batch<'a>, index: u32) {
    batch.piece(index).notes.keywords.set(keywords_in(&batch.tables, batch.slots_of(index)));
}

#[inline(always)]
pub(crate) fn list_imports<'a>(batch: &'a Batch<'a>, part: u32) {
    let part = &batch.parts[part as usize];
    let notes = |rank: usize| &batch.piece(part.first_piece + rank as u32).notes;
    let (file, names) = (tokens_of_part(batch, part), batch.name_slots(part));
    notes(0).n_names.set(list_names(&file, |rank| notes(rank).keywords.get(), names) as u32);
}

/// Fills `names`, and returns their number. `keywords` gives [`keywords_in`] for the piece with a rank.
#[inline(always)]
pub(super) fn list_names<'s>(
    file: &FileTokens<'s, impl Fn(usize) -> &'s [Cell<Entry>]>,
    keywords: impl Fn(usize) -> [u32; 2],
    names: &[Cell<Entry>],
) -> usize {
    let flags_of = |terminal: Symbol| file.tables.token_hooks[usize::from(terminal)].flags;
    let (mut n_names, mut is_importing, mut is_in_list) = (0, false, false);
    for rank in 0..file.n_pieces {
        let (slots, [first, end]) = ((file.piece)(rank), keywords(rank));
        let mut at = if is_importing { 0 } else { first as usize };
        while at < if is_importing { slots.len() } else { end as usize } {
            let flags = flags_of(slots[at].get().terminal());
            if is_importing && flags & TokenHooks::IMPORT_PATH != 0 {
                let Some(slot) = names.get(n_names) else { return n_names };
                let before = file.neighbour(Place { rank, slots, at }, -1);
                let name = match flags_of(file.kind(before)) & TokenHooks::IMPORT_ALIAS {
                    0 => last_word(file.text, file.span(&slots[at..])),
                    _ => file.span(before),
                };
                slot.set(bytemuck::cast([name.start as u32, name.end as u32]));
                (n_names, is_importing) = (n_names + 1, is_in_list);
            } else if is_importing
                && flags & (TokenHooks::IMPORT_LIST | TokenHooks::IMPORT_END) != 0
            {
                is_in_list = flags & TokenHooks::IMPORT_LIST != 0;
                is_importing = is_in_list;
            }
            is_importing |= flags & TokenHooks::IMPORT != 0;
            at += 1;
        }
    }
    n_names
}

/// The last word of a path in quotes.
fn last_word(text: &[u8], path: Range<usize>) -> Range<usize> {
    let end = path.end.saturating_sub(1).max(path.start);
    let separator = text[path.start..end]
        .iter()
        .rposition(|it| matches!(it, b'/' | b'\\' | b'.' | b'"' | b'`'));
    path.start + separator.map_or(0, |it| it + 1)..end
}
