//! Turns each part's rope of runs into its outcome and its tree columns.

use crate::arena::Allocator;
use crate::parse::items::{Sizing, place_items};
use crate::parse::{Content, Cursor, Position, Progress, Rope, Run, Segment};
use crate::{Batch, Ending, Entry, ON_GPU, Outcome, Part, Share, Tally};
use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

/// The number of threads that copy a segment together: a warp, so that its accesses coalesce.
const TEAM: u32 = if ON_GPU { crate::WARP_THREADS as u32 } else { 1 };

/// A segment whose place in the trees is known.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Task<'a> {
    pub(crate) segment: &'a Segment<'a>,
    /// Where index zero of the segment's run falls in the columns; it may wrap around.
    pub(crate) origin: u32,
    /// How many more entries the run's list has than the one that stands for it.
    pub(crate) list_extra: u32,
    /// There for the segment of an item.
    pub(crate) sizing: Option<Sizing<'a>>,
}

/// Gives each part a run whose entries are just its tokens.
pub(crate) fn list_tokens<'a>(batch: &'a Batch<'a>, parts: impl Iterator<Item = u32>) {
    let mut allocator = Allocator::new(batch);
    for index in parts {
        let part = &batch.parts[index as usize];
        batch
            .piece(part.first_piece)
            .parsing
            .runs
            .set(run_of_tokens(batch, part, &mut allocator).ok());
        batch.counters().n_segments.fetch_add(part.n_pieces.into(), Relaxed);
    }
}

fn run_of_tokens<'a>(
    batch: &'a Batch<'a>,
    part: &Part,
    allocator: &mut Allocator<'a>,
) -> Result<&'a Run<'a>, Ending> {
    let (mut rope, mut n_entries) = (Rope::default(), n_carried_entries(batch));
    let mut is_whole = false;
    for piece in part.first_piece..=part.last_piece() {
        let tokens = batch.tokens_of(piece);
        rope.push(n_entries, Content::Entries(tokens), allocator)?;
        n_entries += tokens.len() as u32;
        is_whole = tokens.last().is_some_and(|token| token.terminal() == crate::tables::EOF);
    }
    let last = part.last_piece();
    let progress = Progress {
        frames: allocator.copy(&[crate::Frame { state: 0, end: n_entries }])?,
        rope,
        tally: Tally::default(),
        end: Position { piece: last, slot: batch.piece(last).end_slot.get() },
        ending: if is_whole { Ending::Accepted } else { Ending::Paused },
    };
    allocator.store(Run {
        start: 0,
        state: 0,
        next: Cell::new(None),
        progress: Cell::new(progress),
    })
}

fn progress_of<'a>(batch: &'a Batch<'a>, part: &Part) -> Option<Progress<'a>> {
    batch.piece(part.first_piece).parsing.runs.get().map(|run| run.progress.get())
}

/// The number of entries that earlier windows of the file have made.
pub(crate) fn n_carried_entries(batch: &Batch) -> u32 {
    batch.carried.last().map_or(0, |frame| frame.end)
}

pub(crate) fn report<'a>(batch: &'a Batch<'a>, index: u32) {
    let (part, counters) = (&batch.parts[index as usize], batch.counters());
    let mut outcome = Outcome {
        tally: Tally::default(),
        ending: Ending::Full,
        offset: 0,
        first_entry: 0,
        n_entries: 0,
    };
    if let Some(progress) = progress_of(batch, part) {
        let mut cursor = Cursor::idle(batch);
        cursor.last_piece = part.last_piece();
        cursor.move_to(progress.end);
        let lexed_to = part.origin + batch.piece(part.last_piece()).exit.get();
        outcome.offset = cursor.peek().map_or(lexed_to, Entry::value);
        (outcome.tally, outcome.ending) = (progress.tally, progress.ending);

        // A lane that finds the arena full leaves the run paused where an earlier level left it.
        let is_arena_full = counters.arena_words.load(Relaxed) > batch.arena.len() as u64;
        if progress.ending == Ending::Paused && is_arena_full {
            outcome.ending = Ending::Full;
        } else if progress.ending == Ending::Paused && batch.plan.is_final {
            outcome.ending = Ending::Spent;
        } else if progress.ending == Ending::Paused {
            let offset = progress.frames.as_ptr().addr() - batch.arena.as_ptr().addr();
            counters.paused_stack.store(offset as u64, Relaxed);
            counters.paused_depth.store(progress.frames.len() as u64, Relaxed);
        }
        if let (Ending::Accepted | Ending::Paused, Some(top)) =
            (outcome.ending, progress.frames.last())
        {
            outcome.n_entries = top.end - n_carried_entries(batch);
            outcome.first_entry =
                counters.n_entries.fetch_add(outcome.n_entries.into(), Relaxed) as u32;
        }
    }
    batch.outcomes[index as usize].set(outcome);
}

/// Round zero places the segments of each part's own run; each later round, those of the runs that
/// the round before placed.
pub(crate) fn place<'a>(batch: &'a Batch<'a>, round: u32, share: Share) {
    if batch.plan.cell_len > 0 {
        return place_items(batch, share);
    }
    let n_tasks = &batch.counters().n_tasks;
    let tasks_before =
        |round: u32| n_tasks[..round as usize].iter().map(|n| n.load(Relaxed)).sum::<u32>();
    let first_new = tasks_before(round);
    let add_tasks = |mut rope: Rope<'a>, origin: u32, list_extra: u32| {
        let first = first_new + n_tasks[round as usize].fetch_add(rope.len(), Relaxed);
        while let Some(segment) = rope.0 {
            batch.tasks[(first + segment.rank - 1) as usize].set(Task {
                segment,
                origin,
                list_extra,
                sizing: None,
            });
            rope = segment.previous;
        }
    };
    if round == 0 {
        for index in share.items(batch.parts.len()) {
            let outcome = batch.outcomes[index as usize].get();
            if let Some(progress) =
                progress_of(batch, &batch.parts[index as usize]).filter(|_| outcome.n_entries > 0)
            {
                add_tasks(
                    progress.rope,
                    outcome.first_entry.wrapping_sub(n_carried_entries(batch)),
                    0,
                );
            }
        }
        return;
    }
    let first_old = tasks_before(round - 1);
    for index in share.items((first_new - first_old) as usize) {
        let Task { segment, origin, list_extra, .. } =
            batch.tasks[(first_old + index) as usize].get();
        if let Content::Run { rope, list_start } = segment.content {
            let extra = list_start.map_or(0, |start| {
                segment.offset - start + if start == 0 { list_extra } else { 0 }
            });
            add_tasks(rope, origin.wrapping_add(segment.offset), extra);
        }
    }
}

pub(crate) fn copy<'a>(batch: &'a Batch<'a>, share: Share) {
    let n_tasks: u32 = batch.counters().n_tasks.iter().map(|n| n.load(Relaxed)).sum();
    let first_production_code = batch.tables.shape.first_production_code as u16;
    let (team, rank) = (
        Share { index: share.index / TEAM, of: share.of / TEAM },
        share.index - share.index / TEAM * TEAM,
    );
    for index in team.items(n_tasks as usize) {
        let Task { segment, origin, list_extra, sizing } = batch.tasks[index as usize].get();
        let Content::Entries(entries) = segment.content else { continue };
        let (offset, len) = (segment.offset, entries.len());
        let start = origin.wrapping_add(offset) as usize;
        let (codes, values) = (&batch.codes[start..][..len], &batch.values[start..][..len]);
        // A node whose subtree starts at index zero holds the run's list.
        let value_of = move |index: usize, entry: Entry| {
            let (is_node, end) = (entry.code() >= first_production_code, offset + index as u32 + 1);
            if let Some(sizing) = sizing.filter(|_| is_node && entry.value() > index as u32 + 1) {
                return sizing.size_of(index as u32, end - entry.value());
            }
            let holds_list = is_node & (entry.value() == end);
            entry.value() + if holds_list { list_extra } else { 0 }
        };
        if !ON_GPU {
            // SAFETY: no other segment has these cells.
            let (codes, values) = unsafe { (as_mut(codes), as_mut(values)) };
            match list_extra {
                0 if sizing.is_none() => split(entries, codes, values, |_, entry| entry.value()),
                _ => split(entries, codes, values, value_of),
            }
            continue;
        }
        // Several loads are under way before the first is needed.
        for turns in 0..len.div_ceil(4 * TEAM as usize) {
            let index_in = |turn: usize| (4 * turns + turn) * TEAM as usize + rank as usize;
            let mut loaded = [Entry::default(); 4];
            for turn in 0..4 {
                loaded[turn] = entries[index_in(turn).min(len - 1)];
            }
            for turn in 0..4 {
                let (index, entry) = (index_in(turn), loaded[turn]);
                if index >= len {
                    break;
                }
                codes[index].set(entry.code());
                values[index].set(value_of(index, entry));
            }
        }
    }
}

/// # Safety
/// Nothing else may use the cells while the result lives.
#[allow(clippy::mut_from_ref)]
unsafe fn as_mut<T>(cells: &[Cell<T>]) -> &mut [T] {
    // SAFETY: a cell has the layout of its contents, and may be written through a shared reference.
    unsafe { core::slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) }
}

/// In this form the compiler knows that the slices are apart, and writes vector code.
#[inline(never)]
fn split(
    entries: &[Entry],
    codes: &mut [u16],
    values: &mut [u32],
    value_of: impl Fn(usize, Entry) -> u32,
) {
    for (index, ((&entry, code), value)) in entries.iter().zip(codes).zip(values).enumerate() {
        (*code, *value) = (entry.code(), value_of(index, entry));
    }
}
