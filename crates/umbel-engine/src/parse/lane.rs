//! Decides what a lane parses next in its group of pieces, and records the runs.
//!
//! At level zero a group is one piece, and the lane parses it from guesses, keeping every attempt
//! that meets no error. At each later level a group is larger, and the lane takes the runs that
//! were paused at a group's end further, through the runs after them.

use super::guess::{Cut, find_cut};
use super::parser::Parser;
use super::{Frame, Position, Progress, Run, staged, step};
use crate::interleave::{Interleaved, interleave};
use crate::tables::Guess;
use crate::warp::Warp;
use crate::{Batch, Ending, ON_GPU, Share, ptx};
use core::cell::Cell;
use core::iter::successors;
use core::sync::atomic::Ordering::Relaxed;

/// Taking a run costs about as much as parsing this many tokens.
const SHORTEST_RUN: u32 = 8;
/// A list that closes within this many tokens was not worth guessing.
const SHORT_LIST: u32 = 16;
/// After this many short lists in a row, only sequences such as statements are guessed.
const MAX_SHORT_LISTS: u32 = 6;

/// A long conflict is more often a sign of a wrong guess than work worth sharing, and it fills the arena.
const GUESSED_CONFLICT_STEPS: u64 = 20_000;

/// One share of one level.
#[inline(always)]
pub(crate) fn parse_share<'a>(batch: &'a Batch<'a>, level: u32, share: Share) {
    let spacing = if ON_GPU { batch.plan.lane_spacing } else { 1 };
    let own = Share { index: share.index / spacing, of: share.of / spacing };
    let n_pieces = if share.index.is_multiple_of(spacing) { batch.pieces.len() } else { 0 };
    parse_groups(batch, level, own.items(n_pieces));
}

/// Parses the groups of `level` that start at one of `pieces`.
#[inline(always)]
pub(crate) fn parse_groups<'a>(
    batch: &'a Batch<'a>,
    level: u32,
    pieces: impl Iterator<Item = u32>,
) {
    let fan_in = batch.plan.fan_in;
    let mut groups = pieces
        .filter(|&first| batch.members_at(first, level, fan_in).is_some())
        .map(|first| {
            let last = first.saturating_add(fan_in.saturating_pow(level) - 1);
            (first, last.min(batch.part_of(first).last_piece()))
        })
        .peekable();
    // Most of a GPU's threads have no group at the higher levels, and need not set a lane up.
    if ptx::ballot(groups.peek().is_some()) == 0 {
        return;
    }
    interleave::<_, 4>(
        batch,
        || Lane::idle(batch, level),
        |lane| {
            while !lane.prepare() {
                let Some((first, last)) = groups.next() else {
                    batch.counters().n_segments.fetch_add(lane.parser.n_segments, Relaxed);
                    return false;
                };
                lane.take_group(first, last);
            }
            true
        },
    );
}

/// What the parser is working on.
#[derive(Clone, Copy)]
enum Attempt<'a> {
    /// A new run from the true start of the part.
    Start,
    /// A new run from a guess.
    Guess { guess: Guess, start: Position, is_likely: bool },
    /// More of an existing run.
    Extension(&'a Run<'a>),
}

/// What the lane does when no attempt is under way.
#[derive(Clone, Copy)]
enum Next<'a> {
    Nothing,
    Attempt(Attempt<'a>),
    /// Try the guesses left at the current cut, and then look for another cut.
    Guess,
    /// Extend this run if it starts at `slot` too, or else look for a later run.
    Extend {
        run: Option<&'a Run<'a>>,
        slot: u32,
    },
}

struct Lane<'a> {
    parser: Parser<'a>,
    is_stitcher: bool,
    attempt: Option<Attempt<'a>>,
    next: Next<'a>,
    /// The guesses left to try at the current cut.
    cut: Cut,
    /// The guesses that have found only short lists since the last long run, as in a long sum of
    /// indexed names. Leaving them out lets the lane find the long list around them.
    shunned: u64,
    n_short_lists: u32,
    /// The furthest that an attempt has got. The next place to start is not before it.
    furthest: Position,
    /// The last run of the piece that starts before the current cut.
    earlier_run: Option<&'a Run<'a>>,
}

impl<'a> Lane<'a> {
    #[inline(always)]
    fn idle(batch: &'a Batch<'a>, level: u32) -> Self {
        Self {
            parser: Parser::idle(batch, level > 0),
            is_stitcher: level > 0,
            attempt: None,
            next: Next::Nothing,
            cut: Cut::default(),
            shunned: 0,
            n_short_lists: 0,
            furthest: Position::default(),
            earlier_run: None,
        }
    }

    #[inline(always)]
    fn take_group(&mut self, first: u32, last: u32) {
        let batch = self.parser.batch;
        let piece = batch.piece(first);
        let starts_part = first == batch.part_of(first).first_piece;
        self.parser.cursor.last_piece = last;
        self.furthest = Position { piece: first, slot: piece.first_slot.get() };
        (self.cut, self.earlier_run) = (Cut::default(), None);
        (self.shunned, self.n_short_lists) = (0, 0);
        if !self.is_stitcher {
            piece.parsing.runs.set(None);
        }
        self.next = match (self.is_stitcher, starts_part) {
            (false, true) => Next::Attempt(Attempt::Start),
            (false, false) => Next::Guess,
            (true, true) => match piece.parsing.runs.get() {
                Some(run) if run.progress.get().ending == Ending::Paused => {
                    Next::Attempt(Attempt::Extension(run))
                }
                _ => Next::Nothing,
            },
            (true, false) => Next::Extend { run: None, slot: 0 },
        };
    }

    /// Makes the parser ready for a burst. Returns false once the group is finished.
    #[inline(always)]
    fn prepare(&mut self) -> bool {
        loop {
            let (attempt, begun) = match self.attempt {
                Some(attempt) => (attempt, Ok(())),
                None => match self.choose_attempt() {
                    Some(attempt) => (attempt, self.begin(attempt)),
                    None => return false,
                },
            };
            self.attempt = Some(attempt);
            let Err(ending) = begun.and_then(|()| self.parser.prepare(|_| Ok(()))) else {
                return true;
            };
            self.attempt = None;
            if self.record(attempt, ending).is_err() {
                // The arena is full. A run left as it was is still right.
                self.next = Next::Nothing;
            }
        }
    }

    #[inline(always)]
    fn choose_attempt(&mut self) -> Option<Attempt<'a>> {
        match self.next {
            Next::Nothing => None,
            Next::Attempt(attempt) => {
                self.next = if matches!(attempt, Attempt::Guess { .. }) {
                    Next::Guess
                } else {
                    Next::Nothing
                };
                Some(attempt)
            }
            Next::Guess => self.choose_guess(),
            Next::Extend { run, slot } => self.choose_run(run, slot).map(Attempt::Extension),
        }
    }

    #[inline(always)]
    fn choose_guess(&mut self) -> Option<Attempt<'a>> {
        let batch = self.parser.batch;
        if self.cut.guesses == 0 {
            if self.furthest.slot >= self.cut.position.slot + SHORT_LIST {
                (self.shunned, self.n_short_lists) = (0, 0);
            }
            self.n_short_lists += 1;
            let sequences = batch.tables.shape.guess_tiers[0];
            let allowed = if self.n_short_lists > MAX_SHORT_LISTS && sequences != 0 {
                sequences
            } else {
                u64::MAX
            };
            self.cut = find_cut(batch, self.furthest, allowed, self.shunned)?;
            self.shunned |= self.cut.guesses;
            self.furthest = Position { slot: self.cut.position.slot + 1, ..self.cut.position };
        }
        let likely = self.cut.guesses & batch.plan.likely_guesses;
        let index = if likely != 0 { likely } else { self.cut.guesses }.trailing_zeros();
        self.cut.guesses ^= 1 << index;
        let guess = batch.tables.guesses[index as usize];
        Some(Attempt::Guess { guess, start: self.cut.position, is_likely: likely != 0 })
    }

    /// The next paused run, among those at `slot` from `run` on, or those from `furthest` on.
    #[inline(always)]
    fn choose_run(&mut self, mut run: Option<&'a Run<'a>>, mut slot: u32) -> Option<&'a Run<'a>> {
        let batch = self.parser.batch;
        loop {
            if run.is_none_or(|run| run.start != slot) {
                let Position { piece, slot: from } = self.furthest;
                let first_from = |run| {
                    successors(run, |run: &&Run| run.next.get()).find(|run| run.start >= from)
                };
                let mut pieces = piece..=self.parser.cursor.last_piece;
                let is_same_piece =
                    run.is_some_and(|run| run.start >= batch.piece(piece).first_slot.get());
                run = first_from(run.filter(|_| is_same_piece)).or_else(|| {
                    pieces.find_map(|piece| first_from(batch.piece(piece).parsing.runs.get()))
                });
            }
            let found = run?;
            let progress = found.progress.get();
            (run, slot) = (found.next.get(), found.start);
            self.furthest = self.furthest.max(progress.end);
            if progress.ending == Ending::Paused {
                self.next = Next::Extend { run, slot };
                return Some(found);
            }
        }
    }

    #[inline(always)]
    fn begin(&mut self, attempt: Attempt<'a>) -> Result<(), Ending> {
        let (batch, parser) = (self.parser.batch, &mut self.parser);
        let plan = &batch.plan;
        let is_guess = match attempt {
            Attempt::Start => false,
            Attempt::Guess { .. } => true,
            Attempt::Extension(run) => run.state != 0,
        };
        parser.conflict_limit = if is_guess { GUESSED_CONFLICT_STEPS } else { u64::MAX };
        match attempt {
            Attempt::Start => {
                let fresh = [Frame { state: batch.tables.shape.start_state, end: 0 }];
                let frames = if batch.carried.is_empty() { &fresh[..] } else { &batch.carried };
                parser.begin(frames, self.furthest, plan.work_limit)
            }
            Attempt::Guess { guess, start, .. } => {
                let frames = [
                    Frame { state: guess.floor_state, end: 0 },
                    Frame { state: guess.state, end: 1 },
                ];
                parser.begin(&frames, start, plan.guess_work_limit)?;
                // A cut often falls where the list has not begun, as at the first comma. The first
                // item is a run of its own, so that the rest can be taken even then.
                parser.awaits_first_item = start == self.cut.position;
                Ok(())
            }
            Attempt::Extension(run) => {
                let work_limit = if is_guess { plan.guess_work_limit } else { plan.work_limit };
                parser.extend(&run.progress.get(), work_limit)
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, attempt: Attempt<'a>, ending: Ending) -> Result<(), Ending> {
        let end = self.parser.cursor.position();
        self.furthest = self.furthest.max(end).max(self.parser.explored_to);
        let (start, state) = match attempt {
            Attempt::Start => (Position { slot: 0, ..end }, 0),
            Attempt::Guess { guess, start, is_likely } => {
                if ending == Ending::Spent && !ON_GPU {
                    // A core's guess has many steps, and the rest of the piece is likely to be as dense.
                    self.next = Next::Nothing;
                } else if ending == Ending::FirstItem && end > start {
                    self.next = Next::Attempt(Attempt::Guess { guess, start: end, is_likely });
                } else if self.settles_cut(ending, is_likely, end) {
                    self.cut.guesses = 0;
                }
                let is_worthless = ending != Ending::Paused && end.slot < start.slot + SHORTEST_RUN;
                if ending == Ending::Error || end == start || is_worthless {
                    return Ok(());
                }
                (start, guess.state)
            }
            Attempt::Extension(_) => (end, 0),
        };
        let progress = self.parser.finish(ending)?;
        match attempt {
            Attempt::Extension(run) => run.progress.set(progress),
            _ => self.insert_run(start, state, progress)?,
        }
        Ok(())
    }

    /// Whether an attempt that ended like this makes the other guesses at its cut a waste of time.
    #[inline(always)]
    fn settles_cut(&self, ending: Ending, is_likely: bool, end: Position) -> bool {
        let [sequences, _, operators] = self.parser.batch.tables.shape.guess_tiers;
        let is_short = end.slot < self.cut.position.slot + SHORT_LIST;
        // A chain of operators parses alike wherever it stands, so no attempt would rule any out.
        (ending != Ending::Error && self.cut.guesses & operators != 0)
            || (ending == Ending::Paused && is_likely)
            || (ending == Ending::Floor && is_short && self.cut.guesses & sequences == 0)
    }

    #[inline(always)]
    fn insert_run(
        &mut self,
        start: Position,
        state: u32,
        progress: Progress<'a>,
    ) -> Result<(), Ending> {
        let head = &self.parser.batch.piece(start.piece).parsing.runs;
        let mut link = self.earlier_run.map_or(head, |run| &run.next);
        while let Some(run) = link.get().filter(|run| run.start <= start.slot) {
            if run.start < self.cut.position.slot {
                self.earlier_run = Some(run);
            }
            link = &run.next;
        }
        let run =
            Run { start: start.slot, state, next: link.clone(), progress: Cell::new(progress) };
        link.set(Some(self.parser.allocator.store(run)?));
        Ok(())
    }
}

impl Interleaved for Lane<'_> {
    #[inline(always)]
    fn burst(lanes: &mut [&mut Self]) {
        match lanes {
            [a] => step::burst([&mut a.parser]),
            [a, b] => step::burst([&mut a.parser, &mut b.parser]),
            [a, b, c] => step::burst([&mut a.parser, &mut b.parser, &mut c.parser]),
            [a, b, c, d, ..] => {
                step::burst([&mut a.parser, &mut b.parser, &mut c.parser, &mut d.parser])
            }
            [] => {}
        }
    }

    #[inline(always)]
    fn burst_in_warp(&mut self, warp: Warp, is_ready: bool) {
        staged::burst(&mut self.parser, warp, is_ready);
    }
}
