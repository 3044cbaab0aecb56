//! Lexes pieces with no branch for each byte, several pieces in turn.

use super::{BOM, LexEnd, Scanner};
use crate::interleave::{Interleaved, interleave};
use crate::tables::{HIDDEN_TAG, LEX_MODE, LEX_TAG, LONG_TOKEN_END, NO_TAG};
use crate::{Batch, Entry, ON_GPU, Piece, Tables};
use core::mem::MaybeUninit;

/// The bytes of one burst, whose offsets fit in eight bits.
const BURST_BYTES: usize = if ON_GPU { 128 } else { 255 };
/// After the inner loop gives up on a token, the scanner takes this many bytes. That bounds the
/// waste where it gives up often.
const CAREFUL_BYTES: usize = 48;

/// Lexes each piece from its guess.
#[inline(always)]
pub(crate) fn lex_pieces<'a>(batch: &'a Batch<'a>, mut pieces: impl Iterator<Item = u32>) {
    interleave(
        || Lane::idle(batch),
        |lane| {
            while !lane.prepare() {
                let Some(index) = pieces.next() else { return false };
                let start = batch.piece(index).start.get();
                lane.read_up_to(index, stop_of(batch, index) + batch.plan.guess_reach as usize);
                lane.scanner.context.reset();
                lane.begin(index, start as usize);
            }
            true
        },
    );
}

/// Tokens that start from here on belong to later pieces.
fn stop_of(batch: &Batch, index: u32) -> usize {
    let part = batch.part_of(index);
    if index == part.last_piece() {
        part.text.len()
    } else {
        batch.piece(index + 1).start.get() as usize
    }
}

/// Turns token boundaries into tokens.
#[derive(Clone, Copy)]
struct Writer {
    next_slot: *mut Entry,
    /// Where the current token starts, as a file offset.
    start: u32,
    /// Tokens with a tag from here on are left out.
    first_dropped_tag: u32,
    max_len: u32,
}

impl Writer {
    /// # Safety
    /// The token must start in the lane's piece, which has a slot for each of its bytes and some
    /// to spare.
    #[inline(always)]
    unsafe fn write(&mut self, tag: u32, end: u32) {
        let (start, len) = (self.start, end - self.start);
        let is_kept = tag < self.first_dropped_tag;
        self.start = end;
        // SAFETY: a token takes one slot, or two if it is longer than a byte.
        unsafe {
            if len > self.max_len {
                core::hint::cold_path();
                let end_code = (tag & 0xffff) + self.max_len + 1;
                self.next_slot.write(Entry::new(start, tag + self.max_len));
                self.next_slot
                    .add(1)
                    .write(Entry::new(end, u32::from(LONG_TOKEN_END) << 16 | end_code));
                self.next_slot = self.next_slot.add(2 * usize::from(is_kept));
            } else if is_kept || !ON_GPU {
                // A core would rather write a slot twice than branch; a GPU would rather not.
                self.next_slot.write(Entry::new(start, tag + len));
                self.next_slot = self.next_slot.add(usize::from(is_kept));
            }
        }
    }
}

pub(super) struct Lane<'a> {
    batch: &'a Batch<'a>,
    pub scanner: Scanner<'a>,
    /// The piece in hand, and its index.
    piece: Option<(&'a Piece<'a>, u32)>,
    writer: Writer,
    origin: u32,
    /// The next byte for the inner loop, which is in `state` there.
    offset: usize,
    state: u32,
    stop: usize,
    careful_until: usize,
}

impl<'a> Lane<'a> {
    pub fn idle(batch: &'a Batch<'a>) -> Self {
        let writer = Writer {
            next_slot: core::ptr::null_mut(),
            start: 0,
            first_dropped_tag: if batch.plan.keeps_hidden { NO_TAG } else { HIDDEN_TAG },
            max_len: batch.tables.shape.max_token_len,
        };
        let scanner = Scanner::new(&batch.tables, &[], false);
        Self {
            batch,
            scanner,
            piece: None,
            writer,
            origin: 0,
            offset: 0,
            state: 0,
            stop: 0,
            careful_until: 0,
        }
    }

    /// Turns to the part of piece `index`, and to no more of it than `bound` bytes.
    pub fn read_up_to(&mut self, index: u32, bound: usize) {
        let (text, is_whole) = bounded_text(self.batch, index, bound);
        self.scanner.read(text, is_whole);
    }

    /// Takes up piece `index`, from a token that starts at `entry`, which is not before its start.
    pub fn begin(&mut self, index: u32, entry: usize) {
        let (batch, piece) = (self.batch, self.batch.piece(index));
        assert!(entry >= piece.start.get() as usize);
        self.piece = Some((piece, index));
        self.origin = batch.part_of(index).origin;
        self.writer.next_slot = self.slots().wrapping_add(piece.first_slot.get() as usize);
        self.writer.start = self.origin + entry as u32;
        (self.offset, self.state) = (entry, self.scanner.start_state(entry));
        self.stop = stop_of(batch, index);
        self.careful_until = 0;
    }

    fn slots(&self) -> *mut Entry {
        self.batch.slots.as_ptr().cast::<Entry>().cast_mut()
    }

    /// Does what the inner loop cannot. Returns false once the piece is finished.
    #[inline(always)]
    pub fn prepare(&mut self) -> bool {
        let Some((piece, index)) = self.piece else { return false };
        let shape = &self.batch.tables.shape;
        let mut start = (self.writer.start - self.origin) as usize;
        if self.state == shape.lex_sink {
            self.careful_until = start + CAREFUL_BYTES;
        }
        if let Some((end, tag)) =
            self.scanner.last_token(self.state, start..self.offset).filter(|_| start < self.stop)
        {
            // SAFETY: the token starts before `stop`, and is not empty.
            unsafe { self.writer.write(tag, self.origin + end as u32) };
            start = end;
        }
        let lex_end = loop {
            let is_careful = start < self.careful_until.max(self.scanner.dead_until);
            if self.offset < self.stop.min(self.scanner.text.len()) && !is_careful {
                return true;
            } else if start >= self.stop {
                break LexEnd::Reached;
            }
            let Some((end, tag)) = self.scanner.scan(start) else {
                let has_seen_all = self.scanner.text.len() == self.batch.part_of(index).text.len();
                break if has_seen_all { LexEnd::Starved } else { LexEnd::Unknown };
            };
            // A byte order mark that the grammar has no token for is not part of the text.
            if self.writer.start == 0
                && tag == shape.unmatched_tag
                && self.scanner.text.iter().take(BOM.len()).eq(BOM)
            {
                self.writer.start = end as u32;
            } else if end > start || !Scanner::is_hidden(tag) {
                // SAFETY: the token starts before `stop`, and the scanner admits an empty one only if
                // it has a slot.
                unsafe { self.writer.write(tag, self.origin + end as u32) };
            }
            (start, self.offset, self.state) = (end, end, self.scanner.start_state(end));
        };
        let mut end_slot =
            (self.writer.next_slot.addr() - self.slots().addr()) / size_of::<Entry>();
        let is_last = index == self.batch.part_of(index).last_piece();
        if is_last && self.batch.plan.is_final && lex_end == LexEnd::Reached {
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

/// At most `bound` bytes of the part of piece `index`, and whether they end the file.
pub(super) fn bounded_text<'a>(batch: &'a Batch<'a>, index: u32, bound: usize) -> (&'a [u8], bool) {
    let text = batch.part_of(index).text.slice();
    (&text[..bound.min(text.len())], batch.plan.is_final && bound >= text.len())
}

impl Interleaved for Lane<'_> {
    #[inline(always)]
    fn burst<const N: usize>(lanes: &mut [Self; N]) {
        let automaton = Automaton::of(&lanes[0].batch.tables);
        let texts = lanes.each_ref().map(|lane| {
            let text = lane.scanner.text;
            &text[lane.offset..lane.stop.min(text.len())]
        });
        let most = BURST_BYTES.min(lanes[0].writer.max_len as usize);
        let n_bytes = texts.iter().fold(most, |n_bytes, text| n_bytes.min(text.len()));
        if ON_GPU {
            lanes
                .iter_mut()
                .zip(texts)
                .for_each(|(lane, text)| lane.write_as_found(automaton, &text[..n_bytes]));
            return;
        }
        let mut states = lanes.each_ref().map(|lane| lane.state);
        let mut lists = [[MaybeUninit::uninit(); _]; N];
        let counts =
            note_boundaries(automaton, texts.map(|text| &text[..n_bytes]), &mut states, &mut lists);
        for (index, lane) in lanes.iter_mut().enumerate() {
            // SAFETY: that many boundaries have just been noted, all before the lane's stop.
            unsafe { lane.write_noted(automaton, &lists[index], counts[index]) };
            (lane.state, lane.offset) = (states[index], lane.offset + n_bytes);
        }
    }
}

/// The lexer's tables. Validation keeps every column and every state inside them.
#[derive(Clone, Copy)]
struct Automaton {
    columns: *const u32,
    cells: *const u32,
    sink: u32,
}

impl Automaton {
    #[inline(always)]
    fn of(tables: &Tables) -> Self {
        Self {
            columns: tables.byte_columns.as_ptr(),
            cells: tables.lex_cells.as_ptr(),
            sink: tables.shape.lex_sink,
        }
    }

    /// Moves `state` over `byte`, and says whether a token ends before that byte.
    #[inline(always)]
    fn step(self, state: &mut u32, byte: u8) -> bool {
        // SAFETY: a lane's state only ever comes from these tables.
        *state = unsafe { *self.cells.add((*state + *self.columns.add(byte.into())) as usize) };
        *state < self.sink
    }

    #[inline(always)]
    fn tag(self, state: u32) -> u32 {
        // SAFETY: as above.
        unsafe { *self.cells.add(state as usize + LEX_TAG) }
    }

    #[inline(always)]
    fn mode_after(self, state: u32) -> u8 {
        // SAFETY: as above.
        unsafe { *self.cells.add(state as usize + LEX_MODE) as u8 }
    }
}

/// For each token that ends in a burst, the offset after it above its last state.
type Boundaries = [MaybeUninit<u32>; BURST_BYTES + 1];

/// A core notes a boundary at every byte and keeps only the real ones, which takes no branch.
/// The texts have one length, of at most a burst. Returns the number of boundaries in each.
#[inline(never)]
fn note_boundaries<const N: usize>(
    automaton: Automaton,
    texts: [&[u8]; N],
    last_states: &mut [u32; N],
    lists: &mut [Boundaries; N],
) -> [usize; N] {
    let (mut states, mut counts) = (*last_states, [0; N]);
    assert!(texts[0].len() <= BURST_BYTES && texts.iter().all(|text| text.len() == texts[0].len()));
    for offset in 0..texts[0].len() {
        for lane in 0..N {
            // SAFETY: the lengths were checked, and each byte adds at most one boundary.
            unsafe {
                lists[lane]
                    .get_unchecked_mut(counts[lane])
                    .write(states[lane] + ((offset as u32) << 24));
                counts[lane] += usize::from(
                    automaton.step(&mut states[lane], *texts[lane].get_unchecked(offset)),
                );
            }
        }
    }
    *last_states = states;
    counts
}

impl Lane<'_> {
    /// # Safety
    /// `list` must hold `count` boundaries from `offset` on, before `stop`.
    #[inline(never)]
    unsafe fn write_noted(&mut self, automaton: Automaton, list: &Boundaries, count: usize) {
        let (base, first_dropped_tag) =
            (self.origin + self.offset as u32, self.writer.first_dropped_tag);
        // SAFETY: the caller vouches for the boundaries, so each token has a slot.
        unsafe {
            let Some((&first, rest)) = list[..count].assume_init_ref().split_first() else {
                return;
            };
            let mut start = first >> 24;
            self.writer.write(automaton.tag(first & 0xff_ffff), base + start);
            // The other tokens lie within the burst, so none is long.
            let (slots, mut n_kept) = (self.writer.next_slot, 0);
            for &boundary in rest {
                let (tag, end) = (automaton.tag(boundary & 0xff_ffff), boundary >> 24);
                slots.add(n_kept).cast::<[u32; 2]>().write([base + start, tag + end - start]);
                n_kept += usize::from(tag < first_dropped_tag);
                start = end;
            }
            (self.writer.next_slot, self.writer.start) = (slots.add(n_kept), base + start);
            self.scanner.context.mode =
                automaton.mode_after(rest.last().unwrap_or(&first) & 0xff_ffff);
        }
    }

    /// A GPU thread writes tokens as it finds them. It reads sixteen bytes at a time, since its
    /// share of the cache would not keep a line until the next byte.
    #[inline(always)]
    fn write_as_found(&mut self, automaton: Automaton, text: &[u8]) {
        let (mut writer, mut state, mut offset) =
            (self.writer, self.state, self.origin + self.offset as u32);
        let mut last_end = None;
        let mut step = |byte: u8| {
            let last_state = state;
            if automaton.step(&mut state, byte) {
                // SAFETY: `text` ends before the lane's stop.
                unsafe { writer.write(automaton.tag(last_state), offset) };
                last_end = Some(last_state);
            }
            offset += 1;
        };
        let (head, words, tail) = bytemuck::pod_align_to::<u8, u128>(text);
        head.iter().for_each(|&byte| step(byte));
        for &word in words {
            let mut rest = u128::from_le(word);
            for _ in 0..4 {
                (rest as u32).to_le_bytes().into_iter().for_each(&mut step);
                rest >>= 32;
            }
        }
        // The next burst then starts aligned.
        if words.is_empty() {
            tail.iter().for_each(|&byte| step(byte));
        }
        if let Some(state) = last_end {
            self.scanner.context.mode = automaton.mode_after(state);
        }
        (self.writer, self.state, self.offset) = (writer, state, (offset - self.origin) as usize);
    }
}
