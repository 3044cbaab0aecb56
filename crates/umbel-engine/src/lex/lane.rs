//! Takes a piece through the inner loop, and through the scanner where that gives up.

use super::actor::Actor;
use super::automaton::Automaton;
use super::reading::Spot;
use super::writer::Writer;
use super::{BOM, LexEnd, Scanner, burst, passage, staged};
use crate::interleave::{Interleaved, interleave};
use crate::warp::Warp;
use crate::{Batch, Entry, Piece};

/// After the inner loop gives up on a token, the scanner takes this many bytes. That bounds the
/// waste where it gives up often. An actor's lane has short bursts, and goes back to them at once.
const CAREFUL_BYTES: usize = 16;
/// A token is worth asking later pieces about if fewer than this many like it would fill one.
const LONG_TOKENS_PER_PIECE: usize = 16;

/// Lexes each piece from its guess.
#[inline(always)]
pub(crate) fn lex_pieces<'a>(batch: &'a Batch<'a>, mut pieces: impl Iterator<Item = u32>) {
    interleave::<_, 8>(
        batch,
        || Lane::idle(batch),
        |lane| {
            while !lane.prepare(None) {
                let Some(index) = pieces.next() else { return false };
                lane.read_as_guess(index);
                lane.scanner.context.reset();
                lane.begin(index, batch.piece(index).start.get() as usize);
            }
            true
        },
    );
}

pub(super) struct Lane<'a> {
    pub batch: &'a Batch<'a>,
    pub scanner: Scanner<'a>,
    /// The piece in hand, and its index.
    piece: Option<(&'a Piece<'a>, u32)>,
    pub writer: Writer,
    pub origin: u32,
    /// The next byte for the inner loop, which is in `state` there.
    pub offset: usize,
    pub state: u32,
    /// Where the inner loop was a little before it gave up, if it has.
    pub checkpoint: Spot,
    pub stop: usize,
    careful_until: usize,
    is_guess: bool,
    asks_for_passages: bool,
}

impl<'a> Lane<'a> {
    #[inline(always)]
    pub fn idle(batch: &'a Batch<'a>) -> Self {
        let writer = Writer::new(batch);
        let scanner = Scanner::new(&batch.tables, &[], false);
        Self {
            batch,
            scanner,
            piece: None,
            writer,
            origin: 0,
            offset: 0,
            state: 0,
            checkpoint: Spot::default(),
            stop: 0,
            careful_until: 0,
            is_guess: false,
            asks_for_passages: false,
        }
    }

    /// Turns to piece `index`, to lex it from its guess.
    #[inline(always)]
    pub fn read_as_guess(&mut self, index: u32) {
        let batch = self.batch;
        let (text, is_whole) =
            bounded_text(batch, index, batch.stop_of(index) + batch.plan.lane_reach());
        self.scanner.read(text, is_whole);
        self.is_guess = batch.piece(index).start.get() > 0;
        self.asks_for_passages = batch.plan.spreads_repairs;
    }

    /// Turns to piece `index`, to lex it from a start that is likely to be right.
    #[inline(always)]
    pub fn read_with_passages(&mut self, index: u32) {
        self.scanner.read_rationed(self.batch, index, self.batch.stop_of(index));
        (self.is_guess, self.asks_for_passages) = (false, false);
    }

    /// Takes up piece `index`, from a token that starts at `entry`, which is not before its start.
    pub fn begin(&mut self, index: u32, entry: usize) {
        let (batch, piece) = (self.batch, self.batch.piece(index));
        assert!(entry >= piece.start.get() as usize);
        self.piece = Some((piece, index));
        self.origin = batch.part_of(index).origin;
        piece.first_slot.set(batch.first_lexed_slot(index));
        self.writer.next_slot = self.slots().wrapping_add(piece.first_slot.get() as usize);
        self.writer.start = self.origin + entry as u32;
        (self.offset, self.state) = (entry, self.scanner.start_state(entry));
        self.stop = batch.stop_of(index);
        // The inner loop takes it for granted that a token does not start the file.
        self.careful_until = if batch.tables.lexer_may_test() { BOM.len() + 1 } else { 0 };
    }

    fn slots(&self) -> *mut Entry {
        self.batch.slots.as_ptr().cast::<Entry>().cast_mut()
    }

    /// What is left for the inner loop.
    #[inline(always)]
    pub fn next_bytes(&self) -> &'a [u8] {
        &self.scanner.text[self.offset..self.stop.min(self.scanner.text.len())]
    }

    /// The index of the slot for the next token.
    #[inline(always)]
    pub fn next_slot(&self) -> usize {
        (self.writer.next_slot.addr() - self.slots().addr()) / size_of::<Entry>()
    }

    /// Whether the next byte would end the inner loop's token.
    #[inline(always)]
    fn is_at_token_end(&self) -> bool {
        let (automaton, next) =
            (Automaton::of(&self.batch.tables), self.scanner.text.get(self.offset));
        next.is_some_and(|&byte| automaton.ends_before(self.state, byte))
    }

    /// Does what the inner loop cannot. Returns false once the piece is finished.
    #[inline(always)]
    pub fn prepare(&mut self, mut actor: Option<&mut Actor>) -> bool {
        let Some((piece, index)) = self.piece else { return false };
        let shape = &self.batch.tables.shape;
        let mut start = (self.writer.start - self.origin) as usize;
        if self.state == shape.lex_sink {
            self.careful_until = start + if actor.is_some() { 1 } else { CAREFUL_BYTES };
        }
        if start < self.stop
            && let Some((end, tag)) = self.scanner.last_token(self.state, start..self.offset)
        {
            // SAFETY: the token starts before `stop`, and is not empty.
            unsafe { self.writer.write(tag, self.origin + end as u32) };
            start = end;
        }
        let here = Spot { state: self.state, offset: self.offset as u32 };
        let latest = if self.state == shape.lex_sink { self.checkpoint } else { here };
        let mut spot = Some(latest).filter(|spot| spot.offset as usize > start);
        let open_token = spot.filter(|_| self.offset >= self.stop).map(|spot| (start, spot.state));
        let lex_end = loop {
            let is_careful = start < self.careful_until.max(self.scanner.dead_until);
            if self.offset < self.stop.min(self.scanner.text.len()) && !is_careful {
                return true;
            } else if start >= self.stop {
                break LexEnd::Reached;
            } else if self.is_guess
                && self.offset >= self.stop
                && start == piece.start.get() as usize
                && !self.is_at_token_end()
            {
                // The whole piece is likely to lie within one long token, which its neighbours would all read too.
                break LexEnd::Unknown;
            }
            if let Some(actor) = &mut actor {
                actor.note_previous(self);
            }
            let Some((end, tag)) = self.scanner.resume(start, spot.take()) else {
                let has_seen_all = self.scanner.text.len() == self.batch.part_of(index).text.len();
                break if has_seen_all { LexEnd::Starved } else { LexEnd::Unknown };
            };
            if tag == shape.unmatched_tag && self.is_guess && piece.skims.is_covered.get() {
                // The error bears the skims out, and more like it would keep the lane in the scanner.
                break LexEnd::Unknown;
            }
            // A byte order mark that the grammar has no token for is not part of the text.
            if self.writer.start == 0
                && tag == shape.unmatched_tag
                && self.scanner.text.iter().take(BOM.len()).eq(BOM)
            {
                self.writer.start = end as u32;
            } else if let Some(actor) = actor.as_mut().filter(|_| self.scanner.context.deeds != 0) {
                actor.act(self, tag, start..end);
            } else if end > start || !Scanner::is_hidden(tag) {
                // SAFETY: the token starts before `stop`, and the scanner admits an empty one only if
                // it has a slot.
                unsafe { self.writer.write(tag, self.origin + end as u32) };
            }
            (start, self.offset, self.state) = (end, end, self.scanner.start_state(end));
            if self
                .scanner
                .text
                .get(end)
                .is_some_and(|&byte| Automaton::of(&self.batch.tables).gives_up(self.state, byte))
            {
                self.careful_until = self.careful_until.max(end + 1);
            }
        };
        // A long token that ends just at the next guess suggests that the guesses after it are right too.
        if let Some((token_start, state)) = open_token.filter(|_| self.asks_for_passages)
            && (lex_end == LexEnd::Unknown
                || start > self.stop
                    && start - token_start
                        > self.batch.plan.piece_bytes as usize / LONG_TOKENS_PER_PIECE)
        {
            passage::request(self.batch, index, state, lex_end != LexEnd::Unknown);
        }
        let mut end_slot = self.next_slot();
        let is_last = index == self.batch.part_of(index).last_piece();
        if is_last && self.batch.plan.is_final && lex_end == LexEnd::Reached {
            if let Some(actor) = actor {
                actor.finish(self);
                end_slot = self.next_slot();
            }
            for tag in self
                .scanner
                .tag_before_eof(self.writer.start == 0)
                .into_iter()
                .chain([shape.eof_tag])
            {
                self.batch.slots[end_slot].set(Entry::new(self.writer.start, tag));
                end_slot += 1;
            }
        }
        let is_in_context = lex_end == LexEnd::Reached && !self.scanner.context.is_plain(start);
        piece.end_slot.set(end_slot as u32);
        piece.exit.set(start as u32);
        piece.lex_end.set(if is_in_context { LexEnd::InContext } else { lex_end });
        self.piece = None;
        false
    }
}

impl Interleaved for Lane<'_> {
    #[inline(always)]
    fn burst(lanes: &mut [&mut Self]) {
        burst::burst(lanes, burst::BURST_BYTES);
    }

    #[inline(always)]
    fn burst_in_warp(&mut self, warp: Warp, is_ready: bool) {
        staged::burst(self, warp, is_ready);
    }
}

/// At most `bound` bytes of the part of piece `index`, and whether they end the file.
pub(super) fn bounded_text<'a>(batch: &'a Batch<'a>, index: u32, bound: usize) -> (&'a [u8], bool) {
    let text = batch.part_of(index).text.slice();
    (&text[..bound.min(text.len())], batch.plan.is_final && bound >= text.len())
}
