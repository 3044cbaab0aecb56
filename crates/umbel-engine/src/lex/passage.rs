//! Lets the scanner pass a long comment or string a piece at a time.
//!
//! A lane that leaves its piece within a long token asks the pieces after it what would become of that token. Each
//! answers with a *passage*, which holds for any scan that is in the same state at the same offset. So a request that
//! is lost, or that comes from a wrong guess, changes no result.

use super::Scanner;
use super::automaton::Automaton;
use super::reading::{Reading, Spot};
use super::walk::Walk;
use crate::{Batch, Piece};
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The most kinds of token that one piece answers for.
pub const N_PASSAGES: usize = 3;
/// The pieces that are asked about a token whose end has not been seen.
pub(super) const FAR_PIECES: u32 = 256;
/// The pieces that are asked about a token of many lines that has ended, since more like it tend to follow.
const NEAR_PIECES: u32 = 16;
/// A passage starts to read this far before its piece, to fall into step with a token that has, say, just had a star.
const RUN_UP_BYTES: usize = 16;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Passage {
    /// The state that the piece has been asked about. Zero stands for none, and is not within any token.
    request: AtomicU32,
    /// A scan that is at this spot, at the start of the piece, goes on to `to`. Its state is zero until that is known.
    from: Cell<Spot>,
    to: Cell<Reading>,
    /// If not zero: from a token at the first offset, one starts at the second. Both are in the plain context.
    detour: Cell<[u32; 2]>,
}

impl Passage {
    #[inline(always)]
    pub fn clear(&self) {
        self.request.store(0, Relaxed);
        self.from.set(Spot::default());
        self.detour.set([0; 2]);
    }

    /// Where lexing from `offset` is known to get to, if that is where the passage's token ends.
    #[inline(always)]
    pub(super) fn detour_from(&self, offset: usize) -> Option<usize> {
        let [from, to] = self.detour.get().map(|it| it as usize);
        (from == offset && to > from).then_some(to)
    }
}

/// The passages of a part's pieces, as a scanner looks them up.
#[derive(Clone, Copy, Default)]
pub(super) struct Passages<'a> {
    pieces: &'a [Piece<'a>],
    piece_bytes: u32,
}

impl<'a> Passages<'a> {
    /// Those of the part of piece `index`. They must not be read while they are being found.
    #[inline(always)]
    pub fn of(batch: &'a Batch<'a>, index: u32) -> Self {
        let part = batch.part_of(index);
        let n_pieces = if batch.plan.spreads_repairs { part.n_pieces as usize } else { 0 };
        let pieces = &batch.pieces.slice()[part.first_piece as usize..][..n_pieces];
        Self { pieces, piece_bytes: batch.plan.piece_bytes }
    }

    /// Takes `reading` through every passage that it leads into. Returns offsets from where it then is, up to the next
    /// at which a passage may start.
    #[inline(never)]
    pub fn pass(self, reading: &mut Reading) -> Range<usize> {
        if self.pieces.is_empty() {
            return 0..usize::MAX;
        }
        loop {
            let at = reading.at;
            let later =
                self.pieces.get((at.offset / self.piece_bytes) as usize..).unwrap_or_default();
            let mut passages = later.first().into_iter().flat_map(|piece| &piece.passages);
            let Some(passage) = passages.find(|it| it.from.get() == at && it.to.get().at != at)
            else {
                let mut starts = later.iter().map(|piece| piece.start.get());
                let next = starts.find(|&start| start > at.offset);
                return at.offset as usize..next.map_or(usize::MAX, |it| it as usize);
            };
            let to = passage.to.get();
            *reading = if to.has_match() { to } else { Reading { at: to.at, ..*reading } };
        }
    }
}

#[inline(always)]
fn spans_lines(automaton: Automaton, state: u32) -> bool {
    automaton.within_token(state, b'\n').is_some()
}

/// Asks the pieces after piece `index` about a long token that leaves it in `state`.
#[cold]
pub(super) fn request(batch: &Batch, index: u32, state: u32, has_ended: bool) {
    let automaton = Automaton::of(&batch.tables);
    let Some(state) =
        automaton.settled(state).filter(|&it| !has_ended || spans_lines(automaton, it))
    else {
        return;
    };
    let n_pieces = if has_ended { NEAR_PIECES } else { FAR_PIECES };
    for later in index + 1..=batch.part_of(index).last_piece().min(index + n_pieces) {
        let mut requests = batch.piece(later).passages.iter().map(|passage| &passage.request);
        if let Some(request) =
            requests.find(|it| [0, state].iter().any(|&own| own == it.load(Relaxed)))
        {
            request.store(state, Relaxed);
        }
    }
}

/// Answers one request of one piece.
#[inline(always)]
pub(crate) fn find_passage<'a>(batch: &'a Batch<'a>, item: u32) {
    let (index, rank) = (item / N_PASSAGES as u32, item as usize % N_PASSAGES);
    let (piece, stop) = (batch.piece(index), batch.stop_of(index));
    let (passage, start) = (&piece.passages[rank], piece.start.get() as usize);
    let state = passage.request.load(Relaxed);
    if state == 0 {
        return;
    }
    let scanner = Scanner::new(&batch.tables, batch.part_of(index).text.slice(), false);
    let at = Spot { state, offset: start.saturating_sub(RUN_UP_BYTES) as u32 };
    let run_up = scanner.read_on(at, start).at;
    let to = if run_up.offset as usize >= start {
        scanner.read_on(run_up, stop)
    } else {
        Reading::at(run_up)
    };
    passage.from.set(run_up);
    passage.to.set(to);
    // A guess within a token of many lines may never fall into step, as when it takes a closing quote for an opening one.
    if (to.at.offset as usize) < stop
        && batch.tables.shape.lexer_has_state == 0
        && spans_lines(Automaton::of(&batch.tables), state)
    {
        let end = Walk::without_passages(batch, index).cross_or_stop(index, to.at.offset as usize);
        passage.detour.set([to.at.offset, end as u32]);
    }
}
