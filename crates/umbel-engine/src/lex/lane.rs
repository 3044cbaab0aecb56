//! Lexes pieces with no branch for each byte, several pieces in turn.

use super::{LexEnd, Scanner};
use crate::interleave::{Interleaved, interleave};
use crate::tables::{HIDDEN_TAG, LEX_TAG, LONG_TOKEN_END};
use crate::{Batch, Entry, ON_GPU, Piece};
use core::cell::Cell;
use core::mem::MaybeUninit;

/// The bytes of one burst, whose offsets fit in eight bits.
const BURST_BYTES: usize = 255;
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
    hidden_tag: u32,
    max_len: u32,
}

impl Writer {
    /// # Safety
    /// The token must start in the lane's piece, which has a slot for each of its bytes and some
    /// to spare.
    #[inline(always)]
    unsafe fn write(&mut self, tag: u32, end: u32) {
        let (start, len) = (self.start, end - self.start);
        let is_kept = tag & self.hidden_tag == 0;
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
    scanner: Scanner<'a>,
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
            hidden_tag: if batch.plan.keeps_hidden { 0 } else { HIDDEN_TAG },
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
        self.scanner = bounded_scanner(self.batch, index, bound);
    }

    /// Takes up piece `index`, from a token that starts at `entry`, which is not before its start.
    pub fn begin(&mut self, index: u32, entry: usize) {
        let (batch, piece) = (self.batch, self.batch.piece(index));
        assert!(entry >= piece.start.get() as usize);
        self.piece = Some((piece, index));
        self.origin = batch.part_of(index).origin;
        self.writer.next_slot = self.slots().wrapping_add(piece.first_slot.get() as usize);
        self.writer.start = self.origin + entry as u32;
        (self.offset, self.state) = (entry, batch.tables.shape.lex_start);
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
            // SAFETY: the token starts before `stop`.
            unsafe { self.writer.write(tag, self.origin + end as u32) };
            (start, self.offset, self.state) = (end, end, shape.lex_start);
        };
        let mut end_slot =
            (self.writer.next_slot.addr() - self.slots().addr()) / size_of::<Entry>();
        let is_last = index == self.batch.part_of(index).last_piece();
        if is_last && self.batch.plan.is_final && lex_end == LexEnd::Reached {
            Cell::set(&self.batch.slots[end_slot], Entry::new(self.writer.start, shape.eof_tag));
            end_slot += 1;
        }
        piece.end_slot.set(end_slot as u32);
        piece.exit.set(start as u32);
        piece.lex_end.set(lex_end);
        self.piece = None;
        false
    }
}

/// A scanner over at most `bound` bytes of the part of piece `index`.
pub(super) fn bounded_scanner<'a>(batch: &'a Batch<'a>, index: u32, bound: usize) -> Scanner<'a> {
    let text = batch.part_of(index).text.slice();
    let is_whole = batch.plan.is_final && bound >= text.len();
    Scanner::new(&batch.tables, &text[..bound.min(text.len())], is_whole)
}

impl Interleaved for Lane<'_> {
    /// A core notes each boundary without a branch, and writes the tokens afterwards. A GPU thread
    /// writes them as it goes.
    #[inline(always)]
    fn burst<const N: usize>(lanes: &mut [Self; N]) {
        let tables = &lanes[0].batch.tables;
        let (columns, cells) = (tables.byte_columns.as_ptr(), tables.lex_cells.as_ptr());
        let sink = tables.shape.lex_sink;
        let texts = lanes.each_ref().map(|lane| {
            let text = lane.scanner.text;
            &text[lane.offset..lane.stop.min(text.len())]
        });
        let n_bytes = texts.iter().fold(BURST_BYTES, |n_bytes, text| n_bytes.min(text.len()));
        let bases = lanes.each_ref().map(|lane| lane.origin + lane.offset as u32);
        let mut states = lanes.each_ref().map(|lane| lane.state as usize);
        let mut writers = lanes.each_ref().map(|lane| lane.writer);
        let mut boundaries = [[MaybeUninit::<u32>::uninit(); BURST_BYTES + 1]; N];
        let firsts = boundaries.each_mut().map(|list| list.as_mut_ptr().cast::<u32>());
        let mut nexts = firsts;

        // SAFETY: each text has `n_bytes` bytes, all before `stop`, and each byte notes at most one
        // boundary. Validation keeps every column and state inside the tables.
        unsafe {
            for index in 0..n_bytes {
                for lane in 0..N {
                    let state = states[lane];
                    let column = *columns.add(usize::from(*texts[lane].get_unchecked(index)));
                    states[lane] = *cells.add(usize::from(column)).add(state) as usize;
                    let is_boundary = states[lane] < sink as usize;
                    if !ON_GPU {
                        nexts[lane].write((state | index << 24) as u32);
                        nexts[lane] = nexts[lane].add(usize::from(is_boundary));
                    } else if is_boundary {
                        writers[lane]
                            .write(*cells.add(state + LEX_TAG), bases[lane] + index as u32);
                    }
                }
            }
            for lane in 0..N {
                let mut writer = writers[lane];
                let n_boundaries = nexts[lane].offset_from_unsigned(firsts[lane]);
                for &boundary in core::slice::from_raw_parts(firsts[lane], n_boundaries) {
                    let tag = *cells.add((boundary & 0xff_ffff) as usize + LEX_TAG);
                    writer.write(tag, bases[lane] + (boundary >> 24));
                }
                lanes[lane].writer = writer;
                lanes[lane].state = states[lane] as u32;
                lanes[lane].offset += n_bytes;
            }
        }
    }
}
