//! Finds one token at a time, with backtracking and Unicode.

use super::BOM;
use super::automaton::Automaton;
use super::context::{Context, More};
use super::delimited;
use super::lane::bounded_text;
use super::nested::{self, Unfinished};
use super::passage::{FAR_PIECES, Passages};
use super::reading::{Reading, Spot};
use super::state::State;
use crate::tables::{
    HIDDEN_TAG, LEX_EFFECTS, LEX_HIGH_BYTE, LEX_MODE, LEX_TAG, LEX_TAG_AT_EOF, LEX_THREADS, NO_TAG,
    effect,
};
use crate::{Batch, ON_GPU, Tables};
use core::ops::Range;

/// A scan that overshoots its token by more than this is remembered.
const CHEAP_OVERSHOOT: usize = 32;
/// The number of ways to overshoot, such as an unclosed comment or string, remembered at once.
const N_DEAD_ENDS: usize = 4;
/// The bytes that a scan takes one at a time, before each try to pass many at once.
const GLIDE_SPACING: usize = 8;
/// Only a loop of nothing but predicates gets to this.
const MAX_TESTS_PER_BYTE: usize = 256;

/// A path through the automaton that accepts nothing more, up to where it was given up.
///
/// A later scan that is in the same state at the same offset must fail too. Stopping there is what
/// keeps a million unclosed comments linear.
#[derive(Clone, Copy, Default)]
struct DeadEnd {
    state: u32,
    offset: usize,
    end: usize,
}

struct Match {
    end: usize,
    tag: u32,
    effects: u32,
    /// The mode that the inner loop would be in after it; unknown for a match of the NFA.
    mode: Option<u8>,
}

/// The exact lexer, which the inner loop falls back on.
pub struct Scanner<'a> {
    tables: &'a Tables<'a>,
    pub(super) text: &'a [u8],
    /// Whether the file ends where `text` does.
    is_whole: bool,
    /// What `text` and `is_whole` can grow to, where the text is rationed.
    all: (&'a [u8], bool),
    /// The most bytes of that which `text` may have.
    ration: usize,
    passages: Passages<'a>,
    /// Offsets at which no passage starts, or none that has not been tried.
    between_passages: Range<usize>,
    dead_ends: [DeadEnd; N_DEAD_ENDS],
    /// The furthest end of a dead end.
    pub(super) dead_until: usize,
    pub(super) context: Context,
    pub(super) state: State,
    /// Whether a token has nested too deeply, which makes the rest of the text unmatched.
    pub is_too_deep: bool,
}

impl<'a> Scanner<'a> {
    /// A scanner over `text`, which ends its file if `is_whole`.
    #[inline(always)]
    pub fn new(tables: &'a Tables<'a>, text: &'a [u8], is_whole: bool) -> Self {
        Self {
            tables,
            text,
            is_whole,
            all: (text, is_whole),
            ration: usize::MAX,
            passages: Passages::default(),
            between_passages: 0..usize::MAX,
            dead_ends: Default::default(),
            dead_until: 0,
            context: Context::new(),
            state: State::default(),
            is_too_deep: false,
        }
    }

    /// Turns to another text, or to more of the same one, in the same context.
    pub(super) fn read(&mut self, text: &'a [u8], is_whole: bool) {
        (self.text, self.is_whole, self.dead_ends, self.dead_until) =
            (text, is_whole, Default::default(), 0);
        (self.all, self.ration) = ((text, is_whole), usize::MAX);
    }

    /// Turns to the part of piece `index`, and reads as far past `offset` as a guess may. Passages add to that, though
    /// only so much, or each of many wrong guesses could hop to the end of the part.
    #[inline(always)]
    pub(super) fn read_rationed(&mut self, batch: &'a Batch<'a>, index: u32, offset: usize) {
        let bound = offset + batch.plan.guess_reach as usize;
        let (text, is_whole) = bounded_text(
            batch,
            index,
            bound + FAR_PIECES as usize * batch.plan.piece_bytes as usize,
        );
        self.read(text, is_whole);
        self.ration(bound);
        self.use_passages(Passages::of(batch, index));
    }

    /// Reads no more than `bound` bytes of the text, until more is allowed.
    #[inline(always)]
    pub(super) fn ration(&mut self, bound: usize) {
        let (all, is_whole) = self.all;
        (self.text, self.is_whole) = (&all[..bound.min(all.len())], is_whole && bound >= all.len());
        self.ration = bound;
    }

    /// Adds bytes that have been passed unread to the ration.
    #[inline(always)]
    pub(super) fn allow(&mut self, n_bytes: usize) {
        self.ration(self.ration.saturating_add(n_bytes));
    }

    /// Gives the scanner more of the same text, within its ration. It keeps its dead ends.
    #[inline(always)]
    pub(super) fn extend(&mut self, (text, is_whole): (&'a [u8], bool)) {
        self.all = (text, is_whole);
        self.ration(self.ration);
    }

    #[inline(always)]
    pub(super) fn use_passages(&mut self, passages: Passages<'a>) {
        (self.passages, self.between_passages) = (passages, 0..0);
    }

    /// Takes a token on from `at`, until it is at `stop` or past it, or the automaton has no move within the token.
    #[inline(always)]
    pub(super) fn read_on(&self, at: Spot, stop: usize) -> Reading {
        let (cells, mut reading) = (self.tables.lex_cells.slice(), Reading::at(at));
        let mut next_glide = 0;
        while (reading.at.offset as usize) < stop
            && let Some((column, width)) = self.column_at(reading.at.offset as usize)
            && let state = cells[reading.at.state as usize + column]
            && state > self.tables.shape.lex_sink
        {
            let mut offset = reading.at.offset as usize + width;
            if state == reading.at.state {
                offset = self.glide(state, offset, stop, &mut next_glide);
            }
            reading.at = Spot { state, offset: offset as u32 };
            if cells[state as usize + LEX_TAG] != NO_TAG {
                reading.matched = reading.at;
            }
        }
        reading
    }

    /// Passes bytes from `offset` on, short of `stop`, over which a token stays in `state`. It tries only from `next`
    /// on, and puts that off, so that short tokens and text full of escapes pay little for the tries.
    ///
    /// It may stop within a character. A byte above ASCII leaves a state as it is only if every such character does,
    /// and so the rest of that one does too.
    #[inline(always)]
    fn glide(&self, state: u32, offset: usize, stop: usize, next: &mut usize) -> usize {
        // The states that tests lead to are not validated, and `n_staying` reads the row unchecked.
        let row_end = state as usize + self.tables.shape.lex_width as usize;
        if offset < *next || row_end > self.tables.lex_cells.len() {
            return offset;
        }
        let text = self.text.get(offset..stop.min(self.text.len())).unwrap_or_default();
        let end = offset + Automaton::of(self.tables).n_staying(state, text);
        *next = end + GLIDE_SPACING;
        end
    }

    /// The state in which a token starts at `offset`.
    #[inline(always)]
    pub(super) fn start_state(&self, offset: usize) -> u32 {
        let is_line_start = self.tables.shape.has_context != 0
            && (offset == 0 || self.text.get(offset - 1) == Some(&b'\n'))
                != (self.context.odd_line_start == Some(offset));
        self.context.mode(self.tables).starts[usize::from(is_line_start)]
    }

    /// The tag of an empty token that the end of the input makes in the current mode.
    pub fn tag_before_eof(&self, is_file_empty: bool) -> Option<u32> {
        // ANTLR tries its rules at the very end only if it has matched nothing before.
        let is_tried = is_file_empty && self.tables.shape.is_bison == 0;
        let mode = self.context.mode(self.tables);
        let tag = if is_tried {
            self.tables.lex_cells[mode.starts[0] as usize + LEX_TAG_AT_EOF]
        } else {
            mode.eof_tag
        };
        (tag < HIDDEN_TAG).then_some(tag)
    }

    /// The end and the tag of the file's last token, if the DFA has come over all of `span` to `state` and
    /// nothing is left to decide. It saves reading that token again.
    #[inline(always)]
    pub(super) fn last_token(&mut self, state: u32, span: Range<usize>) -> Option<(usize, u32)> {
        (self.is_whole && span.end == self.text.len() && !span.is_empty()).then_some(())?;
        let row = &self.tables.lex_cells[state as usize..][..LEX_HIGH_BYTE];
        let is_plain =
            row[LEX_TAG_AT_EOF] != NO_TAG && row[LEX_EFFECTS] == 0 && row[LEX_THREADS] == 0;
        is_plain.then(|| {
            self.context.mode = row[LEX_MODE] as u8;
            (span.end, row[LEX_TAG_AT_EOF])
        })
    }

    /// Whether a token with this tag is kept from the parser.
    pub fn is_hidden(tag: u32) -> bool {
        tag & HIDDEN_TAG != 0
    }

    /// The end and the tag of the token at `start`, or `None` if more text is needed to tell.
    /// Calls must come in order of `start`.
    #[inline(always)]
    pub fn scan(&mut self, start: usize) -> Option<(usize, u32)> {
        self.resume(start, None)
    }

    /// The same for a token that the inner loop has read as far as `spot`. It is read from its start again only if no
    /// match ends there or later.
    #[inline(never)]
    pub(super) fn resume(&mut self, start: usize, mut spot: Option<Spot>) -> Option<(usize, u32)> {
        let (mut offset, mut more) = (start, More::default());
        loop {
            let Match { mut end, mut tag, effects, mode } = self.longest_match(offset, spot)?;
            if spot.take().is_some() {
                let Some(mode) = mode.filter(|_| tag != NO_TAG) else { continue };
                // The inner loop may have passed an empty match that sets the mode.
                self.context.mode = mode;
            }
            more.is_wanted = false;
            if effects != 0 {
                let effects = &self.tables.lex_effects[effects as usize..];
                if effects[0] & !0xffff == effect::DELIMIT {
                    let closed = delimited::end_of(
                        &self.tables.delimiters[effects[0] as u16 as usize],
                        self.text,
                        offset,
                        end,
                    );
                    end = closed.unwrap_or(self.text.len());
                    if end == self.text.len() && !self.is_whole {
                        return None;
                    } else if closed.is_none() {
                        return Some((end, self.tables.shape.unmatched_tag));
                    }
                }
                let passes =
                    |way, len| self.state.passes(self.tables, way, self.text, start..offset + len);
                match self.context.apply(
                    effects,
                    self.text,
                    offset,
                    end - offset,
                    &mut more,
                    passes,
                ) {
                    Some(len) => end = offset + len,
                    None => tag = NO_TAG,
                }
            }
            if self.state.looked_until.take() > self.text.len() && !self.is_whole {
                return None;
            }
            if end == start
                && tag < HIDDEN_TAG
                && !more.is_wanted
                && !more.is_hidden
                && !self.context.admits_empty_token(self.tables, start)
            {
                tag = NO_TAG;
            }
            if tag == NO_TAG {
                let is_at_end = offset == self.text.len() && offset > start;
                let width = if is_at_end { 0 } else { self.column_at(offset)?.1 };
                return Some((offset + width, self.tables.shape.unmatched_tag));
            } else if !more.is_wanted {
                return Some((end, if more.is_hidden { tag | HIDDEN_TAG } else { tag }));
            }
            offset = end;
        }
    }

    #[inline(always)]
    fn longest_match(&mut self, start: usize, spot: Option<Spot>) -> Option<Match> {
        let (shape, cells) = (&self.tables.shape, self.tables.lex_cells.slice());
        let (mut text, columns, sink) =
            (self.text, self.tables.byte_columns.slice(), shape.lex_sink);
        let (mut state, mut offset) = match spot {
            Some(Spot { state, offset }) => (state, offset as usize),
            None => (self.start_state(start), start),
        };
        let (mut last_state, mut end, mut tag) = (state, offset, cells[state as usize + LEX_TAG]);
        let has_dead_ends = start < self.dead_until;
        let mut dead_ends = if has_dead_ends { Some(self.dead_ends_at(start)) } else { None };
        // The moves and the match of a state that has a test hold only after the start of the file.
        let may_start_file = start <= BOM.len() && self.tables.lexer_may_test();
        let mut next_passage = match offset < self.between_passages.start {
            _ if may_start_file => usize::MAX,
            true => 0,
            false => self.between_passages.end,
        };
        let (mut n_tests, mut next_glide) = (0, start + GLIDE_SPACING);
        loop {
            while !(may_start_file && self.has_test(state)) {
                let state_tag = cells[state as usize + LEX_TAG];
                if state_tag != NO_TAG && offset > start {
                    (last_state, end, tag) = (state, offset, state_tag);
                }
                if let Some(dead_ends) = &mut dead_ends
                    && dead_ends
                        .iter_mut()
                        .any(|dead| self.follow(dead, offset) && dead.state == state)
                {
                    break;
                }
                if offset >= next_passage {
                    let reading @ Reading { at, matched } =
                        self.pass(Spot { state, offset: offset as u32 })?;
                    (state, offset) = (at.state, at.offset as usize);
                    if reading.has_match() {
                        (last_state, end) = (matched.state, matched.offset as usize);
                        tag = cells[last_state as usize + LEX_TAG];
                    }
                    (text, next_passage) = (self.text, self.between_passages.end);
                }
                let Some((column, width)) = self.column_in(text, columns, offset) else {
                    if !self.is_whole {
                        return None;
                    }
                    let tag_at_eof = cells[state as usize + LEX_TAG_AT_EOF];
                    if tag_at_eof != NO_TAG {
                        (last_state, end, tag) = (state, offset, tag_at_eof);
                    }
                    break;
                };
                let next = cells[state as usize + column];
                if next <= sink {
                    break;
                }
                offset += width;
                if core::mem::replace(&mut state, next) == next && !has_dead_ends {
                    offset = self.glide(state, offset, next_passage, &mut next_glide);
                }
            }
            if !self.has_test(state) || n_tests > MAX_TESTS_PER_BYTE * (offset + 1 - start) {
                break;
            }
            let threads = cells[state as usize + LEX_THREADS] as usize;
            let test = &self.tables.lex_threads[threads..][..3];
            let holds = self.state.passes(self.tables, test[0].node, text, start..offset);
            (state, n_tests) = (test[if holds { 1 } else { 2 }].node, n_tests + 1);
        }
        let row = &cells[last_state as usize..][..LEX_HIGH_BYTE];
        let found = Match { end, tag, effects: row[LEX_EFFECTS], mode: Some(row[LEX_MODE] as u8) };
        let threads = cells[state as usize + LEX_THREADS] as usize;
        if threads != 0 {
            return self.match_nested(threads, start..offset, found);
        } else if offset > end + CHEAP_OVERSHOOT && n_tests == 0 {
            self.remember(DeadEnd { state: last_state, offset: end, end: offset });
        }
        Some(found)
    }

    /// Goes through the passages from `at`, if there are any. `None` if they end beyond what may be read.
    #[cold]
    fn pass(&mut self, at: Spot) -> Option<Reading> {
        let mut reading = Reading::at(at);
        self.between_passages = self.passages.pass(&mut reading);
        self.allow((reading.at.offset - at.offset) as usize);
        (reading.at.offset as usize <= self.text.len()).then_some(reading)
    }

    /// Whether a predicate decides the way on from `state`.
    #[inline(always)]
    fn has_test(&self, state: u32) -> bool {
        let threads = self.tables.lex_cells[state as usize + LEX_THREADS] as usize;
        threads != 0 && self.tables.lex_threads[threads - 1].node == 0
    }

    /// Goes on from a state of the DFA with these threads, which had got as far as `found`.
    #[cold]
    fn match_nested(&mut self, threads: usize, span: Range<usize>, found: Match) -> Option<Match> {
        let (tables, len) = (self.tables, self.tables.lex_threads[threads - 1].node as usize);
        let seeds = &tables.lex_threads[threads..][..len];
        let passes = |way, end| self.state.passes(tables, way, self.text, span.start..end);
        match nested::finish(
            tables,
            seeds,
            span.end,
            self.is_whole,
            |offset| self.column_at(offset),
            passes,
        ) {
            Ok(None) => Some(found),
            Ok(Some((end, node))) => {
                Some(Match { end, tag: node.argument, effects: node.next, mode: None })
            }
            Err(Unfinished::TooDeep) if self.is_whole && !ON_GPU => {
                self.is_too_deep = true;
                Some(Match {
                    end: self.text.len(),
                    tag: tables.shape.unmatched_tag,
                    effects: 0,
                    mode: None,
                })
            }
            Err(_) => None,
        }
    }

    /// The column and the width of the character at `offset`. As in Java, each maximal stretch of
    /// bytes that is no character counts as U+FFFD.
    #[inline(always)]
    fn column_at(&self, offset: usize) -> Option<(usize, usize)> {
        self.column_in(self.text, &self.tables.byte_columns, offset)
    }

    /// The same, for a loop that keeps the two slices in registers.
    #[inline(always)]
    fn column_in(&self, text: &[u8], columns: &[u32], offset: usize) -> Option<(usize, usize)> {
        match columns[usize::from(*text.get(offset)?)] as usize {
            LEX_HIGH_BYTE => self.wide_column_at(offset),
            column => Some((column, 1)),
        }
    }

    #[inline(never)]
    fn wide_column_at(&self, offset: usize) -> Option<(usize, usize)> {
        let bytes = &self.text[offset..self.text.len().min(offset + 4)];
        if bytes.len() < 4 && !self.is_whole {
            return None;
        }
        let chunk = bytes.utf8_chunks().next()?;
        let (c, width) = match chunk.valid().chars().next() {
            Some(c) => (c, c.len_utf8()),
            None => (char::REPLACEMENT_CHARACTER, chunk.invalid().len()),
        };
        let ranges = self.tables.char_ranges.slice();
        let range = ranges[ranges.partition_point(|range| range.first <= c.into()) - 1];
        Some((range.column as usize, width))
    }

    /// Moves `dead` on to `offset`, and says whether it passes there.
    fn follow(&self, dead: &mut DeadEnd, offset: usize) -> bool {
        while dead.offset < offset
            && offset <= dead.end
            && let Some((column, width)) = self.column_at(dead.offset)
        {
            dead.state = self.tables.lex_cells[dead.state as usize + column];
            dead.offset += width;
        }
        dead.offset == offset
    }

    #[cold]
    fn dead_ends_at(&mut self, offset: usize) -> [DeadEnd; N_DEAD_ENDS] {
        let mut dead_ends = self.dead_ends;
        dead_ends.iter_mut().for_each(|dead| _ = self.follow(dead, offset));
        self.dead_ends = dead_ends;
        dead_ends
    }

    #[cold]
    fn remember(&mut self, dead: DeadEnd) {
        if let Some(shortest) = self.dead_ends.iter_mut().min_by_key(|known| known.end) {
            *shortest = dead;
        }
        self.dead_until = self.dead_until.max(dead.end);
    }
}
