//! The lexer's inner loop, which takes no branch for a byte.

use super::lane::Lane;
use super::writer::Writer;
use crate::interleave::Interleaved;
use crate::tables::{LEX_MODE, LEX_TAG};
use crate::warp::{ROW_WORDS, Warp, most_go_on};
use crate::{Entry, Tables, ptx};
use core::mem::MaybeUninit;

/// The bytes of one burst, whose offsets fit in eight bits.
const BURST_BYTES: usize = 255;
/// The bytes that a thread takes between two copies of its row.
const ROUND_BYTES: usize = 32;
/// The row starts with them, and then with their tokens, which never catch up with the boundaries here.
const BOUNDARIES_WORD: usize = ROUND_BYTES / 2 + 2;
const _: () = assert!(BOUNDARIES_WORD + ROUND_BYTES / 2 < ROW_WORDS);

impl Interleaved for Lane<'_> {
    #[inline(always)]
    fn burst<const N: usize>(lanes: &mut [&mut Self; N]) {
        let automaton = Automaton::of(&lanes[0].batch.tables);
        let texts = lanes.each_ref().map(|lane| {
            let text = lane.scanner.text;
            &text[lane.offset..lane.stop.min(text.len())]
        });
        let most = BURST_BYTES.min(lanes[0].writer.max_len as usize);
        let n_bytes = texts.iter().fold(most, |n_bytes, text| n_bytes.min(text.len()));
        let mut states = lanes.each_ref().map(|lane| lane.state);
        let mut lists: [Boundaries; N] = [[MaybeUninit::uninit(); _]; N];
        let counts =
            note_apart(automaton, texts.map(|text| &text[..n_bytes]), &mut states, &mut lists);
        for (index, lane) in lanes.iter_mut().enumerate() {
            // SAFETY: that many boundaries have just been noted, all before the lane's stop.
            unsafe { lane.write_noted(automaton, &lists[index], counts[index]) };
            (lane.state, lane.offset) = (states[index], lane.offset + n_bytes);
        }
    }

    #[inline(never)]
    fn burst_in_warp(&mut self, warp: Warp, is_ready: bool) {
        let (automaton, n_ready) =
            (Automaton::of(&self.batch.tables), ptx::ballot(is_ready).count_ones());
        let whole = self.scanner.text;
        let mut text = if is_ready { &whole[self.offset..self.stop.min(whole.len())] } else { &[] };
        let (mut writer, mut states, mut offset) =
            (self.writer, [self.state], self.origin + self.offset as u32);
        let (mut next_slot, mut last_end) = (writer.next_slot, automaton.sink);
        while most_go_on(!text.is_empty(), n_ready) {
            let most =
                (ROUND_BYTES - text.as_ptr().addr() % ROUND_BYTES).min(writer.max_len as usize);
            let (bytes, rest) = text.split_at(text.len().min(most));
            writer.next_slot = warp.row(0);
            // SAFETY: the row has room for the bytes and their tokens, and these all start before the lane's stop.
            unsafe {
                let (copy, list) =
                    (warp.fetch::<u8, { ROUND_BYTES / 8 }>(bytes, 0), warp.row(BOUNDARIES_WORD));
                let [count] = note_boundaries(automaton, [copy], bytes.len(), &mut states, [list]);
                if count > 0 {
                    last_end = write_noted(automaton, &mut writer, offset, list, count);
                }
                let n_written = writer.next_slot.offset_from_unsigned(warp.row::<Entry>(0));
                warp.flush(next_slot, n_written);
                next_slot = next_slot.wrapping_add(n_written);
            }
            offset += bytes.len() as u32;
            text = if states[0] == automaton.sink { &[] } else { rest };
        }
        if last_end != automaton.sink {
            self.scanner.context.mode = automaton.mode_after(last_end);
        }
        (self.writer.next_slot, self.writer.start) = (next_slot, writer.start);
        (self.state, self.offset) = (states[0], (offset - self.origin) as usize);
    }
}

/// The lexer's tables. Validation keeps every column and every state inside them.
#[derive(Clone, Copy)]
pub(super) struct Automaton {
    columns: *const u32,
    cells: *const u32,
    sink: u32,
}

impl Automaton {
    #[inline(always)]
    pub fn of(tables: &Tables) -> Self {
        Self {
            columns: tables.byte_columns.as_ptr(),
            cells: tables.lex_cells.as_ptr(),
            sink: tables.shape.lex_sink,
        }
    }

    #[inline(always)]
    fn column(self, byte: u8) -> u32 {
        // SAFETY: there is one for each byte.
        unsafe { *self.columns.add(byte.into()) }
    }

    /// Moves `state` over a byte's column, and says whether a token ends before that byte.
    #[inline(always)]
    fn step(self, state: &mut u32, column: u32) -> bool {
        // SAFETY: a lane's state only ever comes from these tables.
        *state = unsafe { *self.cells.add((*state + column) as usize) };
        *state < self.sink
    }

    /// Whether `byte` leads from `state` to the sink.
    #[inline(always)]
    pub fn gives_up(self, mut state: u32, byte: u8) -> bool {
        self.step(&mut state, self.column(byte));
        state == self.sink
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

/// Notes a boundary at every byte and keeps only the real ones, which takes no branch. Returns the number of them
/// in each text.
///
/// # Safety
/// Each text must have `len` bytes, at most a burst, and each list room for one more boundary than that.
#[inline(always)]
unsafe fn note_boundaries<const N: usize>(
    automaton: Automaton,
    texts: [*const u8; N],
    len: usize,
    last_states: &mut [u32; N],
    lists: [*mut u32; N],
) -> [usize; N] {
    let (mut states, mut counts) = (*last_states, [0; N]);
    // SAFETY: the caller vouches for the lengths, and each byte adds at most one boundary.
    unsafe {
        let mut note = |lane: usize, offset: usize, column: u32| {
            lists[lane].add(counts[lane]).write(states[lane] + ((offset as u32) << 24));
            counts[lane] += usize::from(automaton.step(&mut states[lane], column));
            states[lane]
        };
        let (column, mut offset) =
            (|lane: usize, offset| automaton.column(*texts[lane].add(offset)), 0);
        // A lane that is alone has nothing to do while it waits but read its next columns. It can also stop early.
        while N == 1 && offset + 4 <= len {
            let columns = [
                column(0, offset),
                column(0, offset + 1),
                column(0, offset + 2),
                column(0, offset + 3),
            ];
            let mut state = 0;
            for at in 0..4 {
                state = note(0, offset + at, columns[at]);
            }
            offset = if state == automaton.sink { len } else { offset + 4 };
        }
        for offset in offset..len {
            for lane in 0..N {
                note(lane, offset, column(lane, offset));
            }
        }
    }
    *last_states = states;
    counts
}

/// The same for texts of one length, in a function of its own so that the lanes get all the registers.
#[inline(never)]
fn note_apart<const N: usize>(
    automaton: Automaton,
    texts: [&[u8]; N],
    states: &mut [u32; N],
    lists: &mut [Boundaries; N],
) -> [usize; N] {
    let (len, lists) = (texts[0].len(), lists.each_mut().map(|list| list.as_mut_ptr().cast()));
    assert!(len <= BURST_BYTES && texts.iter().all(|text| text.len() == len));
    // SAFETY: the lengths were checked.
    unsafe { note_boundaries(automaton, texts.map(<[u8]>::as_ptr), len, states, lists) }
}

/// Writes the tokens that end at some boundaries, and returns the last state of the last.
///
/// # Safety
/// `list` must hold `count` boundaries, at least one, noted from the file offset `base` on, before the lane's stop.
#[inline(always)]
unsafe fn write_noted(
    automaton: Automaton,
    writer: &mut Writer,
    base: u32,
    list: *const u32,
    count: usize,
) -> u32 {
    // SAFETY: the caller vouches for the boundaries, so each token has a slot.
    unsafe {
        let mut last = list.read();
        writer.write(automaton.tag(last & 0xff_ffff), base + (last >> 24));
        // The other tokens lie within the burst, so none is long.
        let (slots, first_dropped_tag, mut n_kept) =
            (writer.next_slot, writer.first_dropped_tag, 0);
        for index in 1..count {
            let start = core::mem::replace(&mut last, list.add(index).read()) >> 24;
            let tag = automaton.tag(last & 0xff_ffff);
            slots.add(n_kept).cast::<[u32; 2]>().write([base + start, tag + (last >> 24) - start]);
            n_kept += usize::from(tag < first_dropped_tag);
        }
        (writer.next_slot, writer.start) = (slots.add(n_kept), base + (last >> 24));
        last & 0xff_ffff
    }
}

impl Lane<'_> {
    /// # Safety
    /// `list` must hold `count` boundaries from `offset` on, before `stop`.
    #[inline(never)]
    unsafe fn write_noted(&mut self, automaton: Automaton, list: &Boundaries, count: usize) {
        if count > 0 {
            let base = self.origin + self.offset as u32;
            // SAFETY: as for this function.
            let last = unsafe {
                write_noted(automaton, &mut self.writer, base, list.as_ptr().cast(), count)
            };
            self.scanner.context.mode = automaton.mode_after(last);
        }
    }
}
