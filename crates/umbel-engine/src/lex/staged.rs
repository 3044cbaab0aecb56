//! The lexer's inner loop for a warp with rows.

use super::automaton::Automaton;
use super::lane::Lane;
use super::reading::Spot;
use crate::warp::{ROW_WORDS, Warp, most_go_on};
use crate::{Entry, ptx};

/// The bytes that a thread takes between two copies of its row.
const ROUND_BYTES: usize = 32;
/// The row starts with them, and then with their tokens, which never catch up with the list of their ends here.
const ENDS_WORD: usize = ROUND_BYTES / 2 + 2;
const _: () = assert!(ENDS_WORD + ROUND_BYTES / 2 < ROW_WORDS);

#[inline(never)]
pub(super) fn burst(lane: &mut Lane, warp: Warp, is_ready: bool) {
    let (automaton, n_ready) =
        (Automaton::of(&lane.batch.tables), ptx::ballot(is_ready).count_ones());
    let mut text = if is_ready { lane.next_bytes() } else { &[] };
    let (mut writer, mut state, mut offset) =
        (lane.writer, lane.state, lane.origin + lane.offset as u32);
    let (mut next_slot, mut last_state) = (writer.next_slot, automaton.sink);
    let mut checkpoint = Spot { state, offset };
    while most_go_on(!text.is_empty(), n_ready) {
        let most = (ROUND_BYTES - text.as_ptr().addr() % ROUND_BYTES).min(writer.max_len as usize);
        let (bytes, rest) = text.split_at(text.len().min(most));
        writer.next_slot = warp.row(0);
        if state != automaton.sink {
            checkpoint = Spot { state, offset };
        }
        // SAFETY: the row has room for the bytes and their tokens, and these all start before the lane's stop.
        unsafe {
            let (copy, ends) =
                (warp.fetch::<u8, { ROUND_BYTES / 8 }>(bytes, 0), warp.row(ENDS_WORD));
            let count = note_ends(automaton, copy, bytes.len(), &mut state, ends);
            if count > 0 {
                let end = |index: usize| (*ends.add(index) >> 24, *ends.add(index) & 0xff_ffff);
                last_state = writer.write_all(automaton, offset, count, end);
            }
            let n_written = writer.next_slot.offset_from_unsigned(warp.row::<Entry>(0));
            warp.flush(next_slot, n_written);
            next_slot = next_slot.wrapping_add(n_written);
        }
        offset += bytes.len() as u32;
        text = if state == automaton.sink { &[] } else { rest };
    }
    if last_state != automaton.sink {
        lane.scanner.context.mode = automaton.mode_after(last_state);
    }
    (lane.writer.next_slot, lane.writer.start) = (next_slot, writer.start);
    lane.checkpoint = Spot { offset: checkpoint.offset - lane.origin, ..checkpoint };
    (lane.state, lane.offset) = (state, (offset - lane.origin) as usize);
}

/// Lists the offset after each token above its last state, and returns their number. It notes an end at every byte
/// and keeps only the real ones, which takes no branch.
///
/// # Safety
/// The text must have `len` bytes, and the list room for as many ends.
#[inline(always)]
unsafe fn note_ends(
    automaton: Automaton,
    text: *const u8,
    len: usize,
    state: &mut u32,
    ends: *mut u32,
) -> usize {
    let (mut count, mut offset) = (0, 0);
    // SAFETY: the caller vouches for the lengths, and each byte adds at most one end.
    unsafe {
        let column = |offset: usize| automaton.column(*text.add(offset));
        let mut note = |offset: usize, column: u32| {
            ends.add(count).write(*state + ((offset as u32) << 24));
            count += usize::from(automaton.step(state, column));
        };
        // Four columns take no longer to wait for than one.
        while offset + 4 <= len {
            let columns =
                [column(offset), column(offset + 1), column(offset + 2), column(offset + 3)];
            for at in 0..4 {
                note(offset + at, columns[at]);
            }
            offset += 4;
        }
        (offset..len).for_each(|offset| note(offset, column(offset)));
    }
    count
}
