//! The lexer's inner loop, which takes no branch for a byte.
//!
//! It only notes the state before each byte, for several lanes in turn. The ends of tokens are then found
//! among those states, many at a time.

use super::automaton::Automaton;
use super::lane::Lane;
use super::reading::Spot;
use core::borrow::BorrowMut;
use core::mem::MaybeUninit;

/// The bytes of one burst, whose offsets fit in eight bits.
pub(super) const BURST_BYTES: usize = 256;
/// For lanes that often need the scanner. One that does is idle for the rest of the burst.
pub(super) const SHORT_BURST_BYTES: usize = 64;

/// The states that are compared at once.
const GROUP: usize = 16;

/// The state before each byte and after the last, with room to fill a group up.
type Trace = [MaybeUninit<u32>; BURST_BYTES + 1 + GROUP];

/// For each byte, the places of its set bits, lowest first, and their number.
static PLACES: [(u64, usize); 256] = {
    let (mut all, mut byte) = ([(0, 0); 256], 1usize);
    while byte < 256 {
        let (places, count) = all[byte & (byte - 1)];
        all[byte] = (places << 8 | byte.trailing_zeros() as u64, count + 1);
        byte += 1;
    }
    all
};

/// Takes each of up to eight lanes over at most `n_bytes` of its next bytes.
#[inline(always)]
pub(super) fn burst<'a>(lanes: &mut [&mut impl BorrowMut<Lane<'a>>], n_bytes: usize) {
    match lanes.len() {
        1 => burst_of::<1>(lanes, BURST_BYTES),
        ..=4 => burst_of::<4>(lanes, n_bytes),
        _ => burst_of::<8>(lanes, n_bytes),
    }
}

/// `N` is at least the number of lanes.
#[inline(never)]
fn burst_of<'a, const N: usize>(lanes: &mut [&mut impl BorrowMut<Lane<'a>>], n_bytes: usize) {
    let first: &Lane = (*lanes[0]).borrow();
    let automaton = Automaton::of(&first.batch.tables);
    let most = n_bytes.min(BURST_BYTES).min(first.writer.max_len as usize + 1);
    let mut traces: [Trace; N] = [[MaybeUninit::uninit(); _]; N];
    let mut lens = [0; N];
    if N == 1 {
        let text = first.next_bytes();
        lens[0] =
            trace_alone(automaton, &text[..most.min(text.len())], first.state, &mut traces[0]);
    } else {
        // One buffer needs one register. A lane with fewer bytes than the others runs on over zeros.
        let (mut texts, mut states) = ([[0; BURST_BYTES]; N], [automaton.sink; N]);
        for (index, lane) in lanes.iter().enumerate() {
            let lane: &Lane = (**lane).borrow();
            let text = lane.next_bytes();
            (lens[index], states[index]) = (most.min(text.len()), lane.state);
            texts[index][..lens[index]].copy_from_slice(&text[..lens[index]]);
        }
        trace_together(
            automaton,
            &texts,
            lens.iter().fold(0, |longest, &len| len.max(longest)),
            states,
            &mut traces,
        );
    }
    for ((lane, trace), len) in lanes.iter_mut().zip(&mut traces).zip(lens) {
        // SAFETY: the states up to that after `len` bytes have been noted, and those bytes are before the lane's stop.
        unsafe { follow((**lane).borrow_mut(), automaton, trace, len) };
    }
}

/// Returns the number of bytes taken, since it stops soon after the sink.
#[inline(always)]
fn trace_alone(automaton: Automaton, text: &[u8], mut state: u32, trace: &mut Trace) -> usize {
    let mut len = 0;
    while len < text.len() && state != automaton.sink {
        trace[len].write(state);
        automaton.step(&mut state, automaton.column(text[len]));
        len += 1;
    }
    trace[len].write(state);
    len
}

#[inline(never)]
fn trace_together<const N: usize>(
    automaton: Automaton,
    texts: &[[u8; BURST_BYTES]; N],
    len: usize,
    mut states: [u32; N],
    traces: &mut [Trace; N],
) {
    (0..N).for_each(|lane| _ = traces[lane][0].write(states[lane]));
    for offset in 0..len.min(BURST_BYTES) {
        for lane in 0..N {
            automaton.step(&mut states[lane], automaton.column(texts[lane][offset]));
            traces[lane][offset + 1].write(states[lane]);
        }
    }
}

/// Writes the tokens that end within `len` bytes, and moves the lane past those.
///
/// # Safety
/// The trace must be that of so many of the lane's next bytes.
#[inline(never)]
unsafe fn follow(lane: &mut Lane, automaton: Automaton, trace: &mut Trace, len: usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    trace[len + 1..][..GROUP].fill(MaybeUninit::new(automaton.sink));
    // SAFETY: the caller vouches for the first states, and the others have just been written.
    let states = unsafe { trace[..len + 1 + GROUP].assume_init_ref() };
    let (mut ends, mut count, mut first) = ([MaybeUninit::<u8>::uninit(); BURST_BYTES + 8], 0, 0);
    for group in &states[1..].as_chunks::<GROUP>().0[..len.div_ceil(GROUP)] {
        // States are below 2^24, and a signed comparison is the one that every vector unit has.
        let mut flags = [0u8; GROUP];
        (0..GROUP).for_each(|at| flags[at] = u8::from((group[at] as i32) < automaton.sink as i32));
        // Left to itself, the compiler would work the flags out one at a time.
        for eight in core::hint::black_box(&flags).as_chunks().0 {
            // The product gathers the low bit of each byte.
            let bits = (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            let (places, n_places) = PLACES[usize::from(bits)];
            // SAFETY: each byte so far has added at most one end.
            unsafe { ends.as_mut_ptr().add(count).cast::<u64>().write_unaligned(places + first) };
            (count, first) = (count + n_places, first.wrapping_add(8 * EACH_BYTE));
        }
    }
    if count > 0 {
        // SAFETY: so many ends have been written, all within the states and before the lane's stop.
        let last_state = unsafe {
            lane.writer.write_all(automaton, lane.origin + lane.offset as u32, count, |index| {
                let end = ends.get_unchecked(index).assume_init();
                (end.into(), *states.get_unchecked(usize::from(end)))
            })
        };
        lane.scanner.context.mode = automaton.mode_after(last_state);
    }
    lane.checkpoint = Spot { state: lane.state, offset: lane.offset as u32 };
    (lane.state, lane.offset) = (states[len], lane.offset + len);
}
