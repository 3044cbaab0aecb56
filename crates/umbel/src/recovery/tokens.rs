//! The tokens of a file, as edits have left them.

use crate::Grammar;
use std::ops::Range;
use umbel_engine::Entry;
use umbel_engine::tables::Symbol;
use umbel_engine::tree::Entries;

/// Marks a token that has been put in. The rest is then its terminal, and else its entry.
const MISSING: u32 = 1 << 31;

/// How many tokens on a bracket's partner is looked for.
const PARTNER_REACH: usize = 1 << 14;
/// So many tokens seldom fit by chance.
const TELLING_GAIN: usize = 8;

pub(super) const BRACKETS: [[u8; 2]; 3] = [*b"()", *b"[]", *b"{}"];

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Edit {
    pub at: usize,
    pub n_deleted: usize,
    pub inserted: Vec<Symbol>,
    /// How many tokens past the error the parse must get for it to count.
    pub least_gain: usize,
}

impl Edit {
    /// The index that a token past the edit has once the edit is made.
    pub fn index_after(&self, index: usize) -> usize {
        (index + self.inserted.len()).saturating_sub(self.n_deleted)
    }

    /// The inverse of that.
    pub fn index_before(&self, index: usize) -> usize {
        (index + self.n_deleted).saturating_sub(self.inserted.len())
    }
}

/// A bracket's index among [`BRACKETS`], and whether it closes.
pub(super) type Bracket = (usize, bool);

pub(super) struct TokenLine<'l> {
    pub grammar: &'l Grammar,
    pub text: &'l [u8],
    /// The lexer's tokens.
    pub entries: Entries<'l>,
    /// The last is the end of the input.
    tokens: Vec<u32>,
    /// For each kind of bracket, how many more open than close.
    pub surplus: [i64; 3],
}

#[inline]
fn bracket_of(text: &[u8]) -> Option<Bracket> {
    let (last, before) = text.split_last()?;
    let index = BRACKETS.as_flattened().iter().position(|it| it == last)?;
    let (kind, closes) = (index / 2, index % 2 == 1);
    let is_named = !closes && before.len() < 15 && before.iter().all(u8::is_ascii_alphabetic);
    (before.is_empty() || is_named).then_some((kind, closes))
}

impl<'l> TokenLine<'l> {
    pub fn new(grammar: &'l Grammar, text: &'l [u8], entries: Entries<'l>) -> Self {
        let tokens =
            (0..entries.codes.len() as u32).filter(|&it| entries.is_whole_token(it)).collect();
        let mut this = Self { grammar, text, entries, tokens, surplus: [0; 3] };
        this.surplus = this.surplus_of((0..this.len()).filter_map(|it| this.bracket(it)));
        this
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// The lexer's entry for a token, unless it has been put in.
    #[inline]
    pub fn entry(&self, index: usize) -> Option<u32> {
        Some(self.tokens[index]).filter(|token| token & MISSING == 0)
    }

    #[inline]
    pub fn terminal(&self, index: usize) -> Symbol {
        self.entry(index)
            .map_or(self.tokens[index] as Symbol, |entry| self.entries.info(entry).symbol)
    }

    /// One that has been put in is empty, at the next.
    pub fn span(&self, index: usize) -> Range<usize> {
        let next = (index..self.len())
            .find_map(|it| self.entry(it))
            .map_or(0..0, |it| self.entries.token_span(it));
        if self.entry(index).is_some() { next } else { next.start..next.start }
    }

    /// Before any edit, the token at `offset`, unless several may start there.
    pub fn only_token_at(&self, offset: usize) -> Option<usize> {
        let start = |&entry: &u32| self.entries.token_span(entry).start;
        let index = self.tokens.partition_point(|entry| start(entry) < offset);
        let is_only = self.entries.tables.shape.slots_per_byte == 1;
        self.tokens.get(index).filter(|entry| is_only && start(entry) == offset).map(|_| index)
    }

    #[inline(always)]
    pub fn bracket(&self, index: usize) -> Option<Bracket> {
        match self.entry(index) {
            Some(entry) => bracket_of(&self.text[self.entries.token_span(entry)]),
            None => self.bracket_of_kind(self.terminal(index)),
        }
    }

    /// What closes a bracket of this kind, if that comes soon; and the tokens read to tell.
    pub fn partner_of(&self, index: usize, kind: usize) -> (Option<usize>, usize) {
        let (mut depth, rest) = (0, index..self.len().min(index + PARTNER_REACH));
        let partner = rest.clone().find(|&next| {
            let own = self.bracket(next).filter(|it| it.0 == kind);
            depth += own.map_or(0, |(_, closes)| if closes { -1 } else { 1 });
            depth == 0
        });
        (partner, partner.unwrap_or(rest.end) - index)
    }

    pub fn bracket_of_kind(&self, terminal: Symbol) -> Option<Bracket> {
        let [b'\'' | b'"', inner @ .., _] = self.grammar.spelling(terminal).as_bytes() else {
            return None;
        };
        bracket_of(inner)
    }

    fn surplus_of(&self, brackets: impl Iterator<Item = Bracket>) -> [i64; 3] {
        let mut surplus = [0; 3];
        brackets.for_each(|(kind, closes)| surplus[kind] += if closes { -1 } else { 1 });
        surplus
    }

    pub fn surplus_after(&self, edit: &Edit) -> [i64; 3] {
        let lost =
            self.surplus_of((edit.at..edit.at + edit.n_deleted).filter_map(|it| self.bracket(it)));
        let gained =
            self.surplus_of(edit.inserted.iter().filter_map(|&it| self.bracket_of_kind(it)));
        std::array::from_fn(|kind| self.surplus[kind] - lost[kind] + gained[kind])
    }

    /// Whether an edit that gets `gain` tokens further mends the file's brackets. It is then likelier to be right
    /// than one that gets further by swallowing the next error.
    pub fn is_balanced_by(&self, edit: &Edit, gain: usize) -> bool {
        gain >= TELLING_GAIN && self.surplus != [0; 3] && self.surplus_after(edit) == [0; 3]
    }

    /// An edit that unbalances the file's brackets may get far only by taking all the rest into one of them.
    pub fn trusted_gain(&self, edit: &Edit, gain: usize) -> usize {
        let unbalances = self.surplus == [0; 3] && self.surplus_after(edit) != [0; 3];
        if unbalances { gain.min(TELLING_GAIN - 1) } else { gain }
    }

    pub fn apply(&mut self, edit: Edit) {
        self.surplus = self.surplus_after(&edit);
        let inserted = edit.inserted.iter().map(|&it| MISSING | u32::from(it));
        self.tokens.splice(edit.at..edit.at + edit.n_deleted, inserted);
    }

    /// A token for the engine, whose value is the caller's.
    #[inline]
    pub fn engine_token(&self, terminal: Symbol, value: usize) -> Entry {
        let code = self.grammar.tables().missing_code(terminal);
        Entry::new(value as u32, u32::from(terminal) << 16 | u32::from(code))
    }
}
