//! The stages that parse a batch as items, and the work of the cores that take the longest of those.

use super::stages::{Stages, n_levels};
use super::{Buffer, Executor, Failure, Job};
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;
use umbel_engine::{
    ArenaWord, Counters, Ending, Entry, Errand, Frame, PAIR_FAN_IN, Reply, Stage, Tally, View,
    parse_given,
};

/// The threads that work on items: one for each piece, and enough for a GPU to have some warps of each kind.
const LEAST_THREADS: usize = 2048;
/// A core goes on for so many tokens past what a lane has read, before lanes take over again. Each round of errands
/// multiplies that, so that a long stretch which no list divides takes few rounds.
const FIRST_MARGIN: usize = 256;
const MARGIN_GROWTH: usize = 16;
/// The steps for an errand: so many, and so many more for each token. A file that needs more goes to a core whole.
const FREE_STEPS: u64 = 1_000_000;
const STEPS_PER_TOKEN: u64 = 100;

/// How far a core has taken an item.
struct Done {
    entries: Vec<Entry>,
    frames: Vec<Frame>,
    tally: Tally,
    n_slots: usize,
    n_bytes: u32,
    ending: Ending,
}

impl<X: Executor> Stages<'_, X> {
    /// Moves each part's tokens side by side. `most_pieces` is the most that one part has.
    pub fn pack(&mut self, most_pieces: u32) -> Result<(), Failure> {
        let n_pieces = self.batch.pieces.count();
        for level in 0..n_levels(most_pieces, PAIR_FAN_IN) {
            self.run(Stage::Count, level, n_pieces)?;
        }
        self.run(Stage::Pack, 0, n_pieces)?;
        self.batch.slots = self.batch.packed;
        self.publish()
    }

    pub fn parse_items(&mut self) -> Result<(), Failure> {
        let (n_parts, n_pieces) = (self.batch.parts.count(), self.batch.pieces.count());
        self.run(Stage::Seed, 0, 8 * n_pieces)?;
        self.run(Stage::Seed, 1, n_parts)?;
        let most_threads = self.executor().sizes().item_threads;
        let n_threads = n_pieces.max(LEAST_THREADS).min(most_threads);
        let (mut n_done, mut margin) = (0, FIRST_MARGIN);
        loop {
            self.run(Stage::Work, 0, n_threads)?;
            self.read_counters()?;
            let n_errands = self.counters.agenda.n_errands() - n_done;
            if n_errands == 0 {
                break;
            }
            self.run_errands(n_done, n_errands, margin)?;
            (n_done, margin) = (n_done + n_errands, margin.saturating_mul(MARGIN_GROWTH));
        }
        let n_rounds = 2 * (self.counters.agenda.deepest_level.load(Relaxed) + 1);
        let n_items = self.counters.agenda.n_items();
        (0..n_rounds).rev().try_for_each(|round| self.run(Stage::Sum, round, n_items))
    }

    fn run_errands(&mut self, first: usize, count: usize, margin: usize) -> Result<(), Failure> {
        self.batch.errands = self.executor().scratch(Buffer::Errands, count)?;
        self.publish()?;
        self.run(Stage::ListErrands, first as u32, count)?;
        let (job, address) = (self.job, self.batch.errands.address());
        // SAFETY: that stage has written each of them.
        let mut errands: Vec<Errand> = unsafe { self.executor().download(address, count)? };
        let done = job.runtime.timed("errands", || self.parse_errands(&errands, margin))?;
        job.runtime.stats.lock().fallback_bytes +=
            done.iter().map(|it| u64::from(it.n_bytes)).sum::<u64>();

        // The replies go into the arena, as what a lane has made would.
        let n_used = self.counters.arena_words.load(Relaxed) as usize;
        let (start, mut words) =
            (self.batch.arena.address() + n_used * size_of::<ArenaWord>(), Vec::<u64>::new());
        for (errand, done) in errands.iter_mut().zip(&done) {
            let mut add = |more: &[u64]| {
                words.extend(more);
                start + size_of::<u64>() * (words.len() - more.len())
            };
            let entries = add(bytemuck::cast_slice(&done.entries));
            let frames = add(bytemuck::cast_slice(&done.frames));
            // SAFETY: these replies are only sent if their words are copied there.
            let (entries, frames) = unsafe {
                (View::at(entries, done.entries.len()), View::at(frames, done.frames.len()))
            };
            errand.reply = Reply {
                entries,
                frames,
                tally: done.tally,
                n_slots: done.n_slots as u32,
                ending: done.ending,
            };
        }
        let n_used = (n_used + size_of_val(&words[..]).div_ceil(size_of::<ArenaWord>())) as u64;
        let counter = self.batch.counters.address() + offset_of!(Counters, arena_words);
        let fits = n_used <= self.batch.arena.count() as u64;
        // SAFETY: each target has that size. An errand that gets no reply ends as one that has found the arena full.
        unsafe {
            self.executor().write(counter, (&raw const n_used).cast(), size_of::<u64>())?;
            if fits {
                self.executor().write(start, words.as_ptr().cast(), size_of_val(&words[..]))?;
                self.executor().write(
                    address,
                    errands.as_ptr().cast(),
                    size_of_val(&errands[..]),
                )?;
            }
        }
        self.run(Stage::Adopt, 0, count)
    }

    /// Gives each errand ever more of its tokens, until it gets past those that its lane has read.
    fn parse_errands(&mut self, errands: &[Errand], margin: usize) -> Result<Vec<Done>, Failure> {
        let job = self.job;
        let mut all: Vec<Option<Done>> = errands.iter().map(|_| None).collect();
        let first_len = |errand: &Errand| margin.saturating_add(2 * errand.n_read as usize);
        let mut pending: Vec<(usize, usize)> = errands.iter().map(first_len).enumerate().collect();
        while !pending.is_empty() {
            job.runtime.go_on()?;
            let ranges_of = |&(index, len): &(usize, usize)| {
                let Errand { frames, tokens, .. } = errands[index];
                [(frames.address(), frames.count()), (tokens.address(), tokens.count().min(len))]
            };
            let ranges: Vec<_> = pending.iter().flat_map(ranges_of).collect();
            // SAFETY: the errands name frames and tokens, which take one word each.
            let mut words = unsafe { self.executor().gather(&ranges)? };
            let mut rest = &mut words[..];
            let mut take = |len: usize| rest.split_off_mut(..len).unwrap_or_default();
            let inputs = ranges.chunks(2).map(|pair| (take(pair[0].1), take(pair[1].1))).collect();
            let results =
                job.runtime.threads.map(inputs, |(frames, tokens): (&mut [u64], &mut [u64])| {
                    job.parse_errand(bytemuck::cast_slice(frames), bytemuck::cast_slice_mut(tokens))
                });
            for ((index, len), mut done) in std::mem::take(&mut pending).into_iter().zip(results) {
                if done.ending == Ending::Paused && len < errands[index].tokens.count() {
                    if done.n_slots <= errands[index].n_read as usize {
                        pending.push((index, len.saturating_mul(8)));
                    }
                    done.ending = Ending::Joined;
                }
                all[index] = Some(done);
            }
        }
        Ok(all.into_iter().flatten().collect())
    }
}

impl Job<'_> {
    fn parse_errand(&self, stack: &[Frame], tokens: &mut [Entry]) -> Done {
        let (mut entries, mut frames) = (Vec::new(), Vec::new());
        let n_steps =
            (FREE_STEPS + STEPS_PER_TOKEN * tokens.len() as u64).min(self.step_limit(tokens.len()));
        // An errand that found no room in its queue has no stack.
        let result = (!stack.is_empty()).then(|| {
            self.with_arena(|arena| {
                let keep = |more: &[Entry]| entries.extend(more.iter().rev());
                let (tables, keep_stack) =
                    (self.grammar.tables_and_memo(), |it: &[Frame]| frames = it.to_vec());
                // SAFETY: the stack and the tokens come from a batch with these tables.
                let result = unsafe {
                    parse_given(tables, stack, tokens, (arena, n_steps), keep, keep_stack)
                };
                (result.0 != Ending::Full).then_some(result)
            })
        });
        let (ending, n_slots, tally) =
            result.and_then(Result::ok).unwrap_or((Ending::Spent, 0, Tally::default()));
        entries.reverse();
        let offset =
            |slot: usize| tokens.get(slot).or(tokens.last()).map_or(0, |token| token.value());
        let n_bytes =
            if ending == Ending::Spent { 0 } else { offset(n_slots).saturating_sub(offset(0)) };
        Done { entries, frames, tally, n_slots, n_bytes, ending }
    }
}
