//! The lexer's inner loop, which takes no branch for a byte.

use super::lane::Lane;
use crate::interleave::Interleaved;
use crate::tables::{LEX_MODE, LEX_TAG};
use crate::{ON_GPU, Tables, gpu};
use core::mem::MaybeUninit;

/// The bytes of one burst, whose offsets fit in eight bits.
const BURST_BYTES: usize = if ON_GPU { 256 } else { 255 };

impl Interleaved for Lane<'_> {
    #[inline(always)]
    fn burst<const N: usize>(lanes: &mut [Self; N]) {
        let automaton = Automaton::of(&lanes[0].batch.tables);
        let texts = lanes.each_ref().map(|lane| {
            let text = lane.scanner.text;
            &text[lane.offset..lane.stop.min(text.len())]
        });
        let most =
            if ON_GPU { BURST_BYTES } else { BURST_BYTES.min(lanes[0].writer.max_len as usize) };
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
        *state = unsafe { *self.cells.add(column as usize).add(*state as usize) };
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
                counts[lane] +=
                    usize::from(automaton.step(
                        &mut states[lane],
                        automaton.column(*texts[lane].get_unchecked(offset)),
                    ));
            }
        }
        if N == 1 && states[0] == automaton.sink {
            break;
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
        let mut step = |column: u32| {
            // Reading the tag beside the next state saves waiting for each in turn.
            let (last_state, tag) = (state, gpu::early(automaton.tag(state)));
            if automaton.step(&mut state, column) {
                // SAFETY: `text` ends before the lane's stop.
                unsafe { writer.write(tag, offset) };
                last_end = Some(last_state);
            }
            offset += 1;
            state != automaton.sink
        };
        let (head, words, tail) = bytemuck::pod_align_to::<u8, u128>(text);
        let mut goes_on = head.iter().all(|&byte| step(automaton.column(byte)));
        let mut next = words.first().copied().unwrap_or(0);
        for index in 0..words.len() {
            let mut rest = core::mem::replace(&mut next, words[(index + 1).min(words.len() - 1)]);
            for _ in 0..4 {
                for column in (rest as u32).to_le_bytes().map(|byte| automaton.column(byte)) {
                    goes_on = step(column);
                }
                rest >>= 32;
            }
            if !goes_on {
                break;
            }
        }
        // Otherwise the next burst starts aligned.
        if words.is_empty() || text.len() < BURST_BYTES {
            tail.iter().all(|&byte| goes_on && step(automaton.column(byte)));
        }
        if let Some(state) = last_end {
            self.scanner.context.mode = automaton.mode_after(state);
        }
        (self.writer, self.state, self.offset) = (writer, state, (offset - self.origin) as usize);
    }
}
