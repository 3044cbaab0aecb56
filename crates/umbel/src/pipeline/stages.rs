//! Lays one batch out in an executor's memory and runs the engine's stages on it.
//!
//! With `lexing` and `items`, this is the one place that meets [`Stage::run`]'s contract: the sizes of the buffers,
//! and the order of the stages.

use super::matching::Trees;
use super::{Buffer, Executor, Failure, Goal, Job};
use crate::memory::Block;
use crate::query::Program;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use umbel_engine::query::{Hit, Subject};
use umbel_engine::{
    ArenaWord, Batch, Counters, Ending, Frame, Outcome, PAIR_FAN_IN, Part, Plan, QUEUE_SHARE,
    Stage, View,
};

/// What a lane needs whatever its text.
const ARENA_BYTES_PER_PIECE: usize = 2048;
const MIN_ARENA_BYTES: usize = 256 << 10;
const LEAST_CLAIM: u32 = 12;
/// The steps of one of GLR's turns hold for each run, and a batch has many. So they also bound how far the arena grows.
const ARENA_BYTES_PER_STEP: u64 = 12;
/// How deep in a carried stack to look for the lists that are open.
const LIKELY_DEPTH: usize = 256;

/// The texts of a batch: whole files, or one window of a file.
pub(super) struct Window<'w> {
    pub texts: &'w [&'w [u8]],
    /// The indices of the texts, in the order that their parts and outcomes are to have.
    pub order: &'w [u32],
    /// The file offset of the window.
    pub origin: u32,
    pub carried: &'w [Frame],
    pub is_final: bool,
    /// The text that the next window is likely to lie in.
    pub next: &'w [u8],
}

/// One batch, which is parsed first, and whose trees are then assembled.
pub(super) struct Stages<'s, X> {
    pub job: Job<'s>,
    executor: &'s mut X,
    pub batch: Batch<'s>,
    /// Where the executor has `batch`.
    address: usize,
    parts: Vec<Part<'s>>,
    n_levels: u32,
    pub counters: Counters,
    pub outcomes: Vec<Outcome>,
}

impl<'s, X: Executor> Stages<'s, X> {
    /// A batch is large, so it is made where it stays.
    #[inline(always)]
    pub fn new(job: Job<'s>, executor: &'s mut X) -> Self {
        let (batch, parts, counters, outcomes) = Default::default();
        Self { job, executor, batch, address: 0, parts, n_levels: 1, counters, outcomes }
    }

    pub fn parse(&mut self, window: &Window<'s>) -> Result<(), Failure> {
        let (job, sizes) = (self.job, self.executor.sizes());
        let n_bytes: usize = window.texts.iter().map(|text| text.len()).sum();
        let piece_bytes = sizes.piece_bytes.max(n_bytes.div_ceil(sizes.max_pieces as usize) as u32);
        let plan = Plan {
            likely_guesses: if window.texts.len() == 1 {
                likely_guesses(job, window.carried)
            } else {
                0
            },
            work_limit: sizes.work_limit.min(job.work_limit),
            guess_work_limit: sizes
                .guess_work_limit
                .saturating_mul((piece_bytes / sizes.piece_bytes).into())
                .min(job.work_limit),
            repair_limit: sizes.repair_limit,
            guess_reach: sizes.guess_reach,
            large_group: job.runtime.options.tuning.large_group.unwrap_or(Plan::LARGE_GROUP),
            cell_len: if self.has_brackets() { sizes.cell_len } else { 0 },
            least_claim: job.runtime.options.tuning.least_claim.unwrap_or(LEAST_CLAIM).max(1),
            item_work_limit: sizes.item_work_limit,
            piece_bytes: self.lexer_piece_bytes(piece_bytes, sizes.repairs_in_order),
            fan_in: sizes.fan_in,
            lane_spacing: if job.grammar.has_forks() { sizes.lane_spacing } else { 1 },
            guess_seed: job.runtime.options.tuning.guess_seed,
            is_hasty: job.runtime.options.tuning.is_hasty,
            acts_as_warp: job.runtime.options.tuning.acts_as_warp,
            repairs_in_order: sizes.repairs_in_order,
            spreads_repairs: X::HAS_SLOW_THREADS || job.runtime.options.tuning.always_rejoins,
            is_final: window.is_final,
            keeps_hidden: job.goal == Goal::Tokens { keep_hidden: true },
        };
        self.batch.plan = plan;
        self.executor.set_tables(job.grammar, &mut self.batch)?;
        let most_pieces = job.runtime.timed("load", || self.lay_out(window))?;
        if !job.goal.only_lexes() && !self.has_items() {
            self.n_levels = n_levels(most_pieces, plan.fan_in);
        }

        let n_pieces = self.batch.pieces.count();
        let usual = MIN_ARENA_BYTES
            + n_bytes * sizes.arena_ratio
            + n_pieces * ARENA_BYTES_PER_PIECE
            + 8 * size_of_val(window.carried);
        // An arena that earlier batches had to grow is likely to be needed again.
        let grown = self.executor.capacity(Buffer::Arena);
        let mut arena_bytes = job.runtime.options.tuning.arena_bytes.unwrap_or(usual.max(grown));
        self.reset_arena(arena_bytes)?;
        self.lex(most_pieces)?;
        if self.has_items() {
            self.pack(most_pieces)?;
        }
        if self.has_brackets() {
            for level in 0..n_levels(most_pieces, PAIR_FAN_IN) {
                self.run(Stage::Pair, level, n_pieces)?;
            }
        }
        self.start_parsing()?;
        self.executor.prefetch(window.next)?;
        self.read_outcomes()?;
        let mut max_bytes = 4 * usual + sizes.max_extra_arena_bytes;
        if job.work_limit < job.step_limit(0) {
            let affordable = job.work_limit.saturating_mul(ARENA_BYTES_PER_STEP);
            max_bytes = usual + affordable.min((max_bytes - usual) as u64) as usize;
        }
        while arena_bytes < max_bytes
            && self.outcomes.iter().any(|outcome| outcome.ending == Ending::Full)
        {
            arena_bytes = (sizes.arena_growth * arena_bytes).min(max_bytes);
            self.reset_arena(arena_bytes)?;
            self.start_parsing()?;
            self.read_outcomes()?;
        }
        Ok(())
    }

    fn has_brackets(&self) -> bool {
        !self.job.grammar.tables().brackets.is_empty() && !self.job.goal.only_lexes()
    }

    fn has_items(&self) -> bool {
        self.batch.plan.cell_len > 0
    }

    /// Returns the most pieces that one part has.
    fn lay_out(&mut self, window: &Window) -> Result<u32, Failure> {
        let mut addresses = Vec::with_capacity(window.texts.len());
        self.executor.place_texts(window.texts, &mut addresses)?;
        let (plan, mut n_pieces, mut n_slots) = (self.batch.plan, 0, 0);
        let parts = window.order.iter().map(|&index| {
            let (text, address, origin) =
                (window.texts[index as usize], addresses[index as usize], window.origin);
            let len = text.len() as u32;
            // SAFETY: the executor keeps the text at that address for this batch.
            let text = unsafe { View::at(address, text.len()) };
            let part = Part {
                text,
                origin,
                first_piece: n_pieces,
                n_pieces: plan.n_pieces(len),
                first_slot: n_slots as u32,
            };
            (n_pieces, n_slots) =
                (n_pieces + part.n_pieces, n_slots + plan.n_slots(&self.batch.tables, len));
            part
        });
        let parts: Vec<Part> = parts.collect();
        if n_slots > u32::MAX.into() {
            return Err(Failure::HostMemory);
        }
        self.batch.parts = self.executor.upload(Buffer::Parts, &parts)?;
        self.batch.carried = self.executor.upload(Buffer::Carried, window.carried)?;
        self.batch.pieces = self.executor.scratch(Buffer::Pieces, n_pieces as usize)?;
        self.batch.slots = self.executor.scratch(Buffer::Slots, n_slots as usize)?;
        if self.has_brackets() {
            self.batch.links = self.executor.scratch(Buffer::Links, n_slots as usize)?;
        }
        if self.has_items() {
            self.batch.packed = self.executor.scratch(Buffer::Packed, n_slots as usize)?;
        }
        self.batch.outcomes = self.executor.scratch(Buffer::Outcomes, parts.len())?;
        self.parts = parts;
        Ok(self.parts.iter().map(|part| part.n_pieces).max().unwrap_or(1))
    }

    fn reset_arena(&mut self, n_bytes: usize) -> Result<(), Failure> {
        self.batch.arena =
            self.executor.scratch(Buffer::Arena, n_bytes / size_of::<ArenaWord>())?;
        let counters = Counters::default();
        if self.has_items() {
            counters.arena_words.store((self.batch.arena.count() / QUEUE_SHARE) as u64, Relaxed);
        }
        self.batch.counters = self.executor.upload(Buffer::Counters, &[counters])?;
        self.publish()
    }

    fn start_parsing(&mut self) -> Result<(), Failure> {
        let (n_parts, n_pieces) = (self.batch.parts.count(), self.batch.pieces.count());
        if self.job.goal.only_lexes() {
            self.run(Stage::ListTokens, 0, n_parts)?;
        } else if self.has_items() {
            self.parse_items()?;
        } else {
            for level in 0..self.n_levels {
                self.run(Stage::Parse, level, n_pieces * self.batch.plan.lane_spacing as usize)?;
            }
        }
        self.run(Stage::Report, 0, n_parts)
    }

    pub fn read_counters(&mut self) -> Result<(), Failure> {
        let (address, target) = (self.batch.counters.address(), &raw mut self.counters);
        // SAFETY: the counters were written by the host.
        unsafe { self.executor.read(address, target.cast(), size_of::<Counters>()) }
    }

    fn read_outcomes(&mut self) -> Result<(), Failure> {
        self.read_counters()?;
        let (address, n_parts) = (self.batch.outcomes.address(), self.batch.parts.count());
        // SAFETY: the report stage has written the outcomes.
        self.outcomes = unsafe { self.executor.download(address, n_parts)? };
        Ok(())
    }

    /// The stack of a window that ended in a pause.
    pub fn paused_stack(&mut self) -> Result<Vec<Frame>, Failure> {
        let address =
            self.batch.arena.address() + self.counters.paused_stack.load(Relaxed) as usize;
        // SAFETY: the report stage names frames in the arena, or none.
        unsafe {
            self.executor.download(address, self.counters.paused_depth.load(Relaxed) as usize)
        }
    }

    /// The number of entries in all the batch's trees.
    pub fn n_entries(&self) -> usize {
        self.counters.n_entries.load(Relaxed) as usize
    }

    pub fn executor(&mut self) -> &mut X {
        self.executor
    }

    /// Assembles the trees, in the executor's scratch, or on their way to two columns from an entry on.
    ///
    /// # Safety
    /// The columns must stay alive and unused until the executor's `finish` has returned.
    pub unsafe fn assemble(
        &mut self,
        mut targets: Option<(&mut [Block; 2], usize)>,
    ) -> Result<(), Failure> {
        let (n_entries, n_segments) =
            (self.n_entries(), self.counters.n_segments.load(Relaxed) as usize);
        self.batch.tasks = self.executor.scratch(Buffer::Tasks, n_segments)?;
        if let Some(([codes, values], first)) = &mut targets {
            self.batch.codes = self.column(Buffer::Codes, codes, *first)?;
            self.batch.values = self.column(Buffer::Values, values, *first)?;
        } else {
            self.batch.codes = self.executor.scratch(Buffer::Codes, n_entries)?;
            self.batch.values = self.executor.scratch(Buffer::Values, n_entries)?;
        }
        self.publish()?;
        for round in 0..self.n_levels {
            self.run(Stage::Place, round, n_segments)?;
        }
        self.run(Stage::Copy, 0, n_segments)?;
        let Some(([codes, values], first)) = targets else { return Ok(()) };
        // SAFETY: the caller keeps the columns.
        unsafe {
            self.executor.deliver(
                self.batch.codes.address(),
                codes,
                2 * first..2 * (first + n_entries),
            )?;
            self.executor.deliver(
                self.batch.values.address(),
                values,
                4 * first..4 * (first + n_entries),
            )
        }
    }

    fn column<T>(
        &mut self,
        buffer: Buffer,
        column: &mut Block,
        first: usize,
    ) -> Result<View<'s, Cell<T>>, Failure> {
        let bytes = first * size_of::<T>()..(first + self.n_entries()) * size_of::<T>();
        assert!(bytes.end <= column.len());
        // SAFETY: the executor lends that many bytes, and a block is aligned.
        Ok(unsafe {
            View::at(self.executor.column_address(buffer, column, bytes)?, self.n_entries())
        })
    }

    /// Matches a query against the trees of whole files, where they are. Each subject's number is the index of
    /// its outcome, which is marked as spent if its hits are not all there.
    pub fn match_in_place(&mut self, program: &Program) -> Result<Vec<Hit>, Failure> {
        // SAFETY: there are no targets.
        unsafe { self.assemble(None)? };
        let accepted = self
            .outcomes
            .iter()
            .zip(&self.parts)
            .zip(0..)
            .filter(|it| it.0.0.ending == Ending::Accepted);
        let subjects = accepted.map(|((outcome, part), number)| Subject {
            text: part.text,
            entries: [outcome.first_entry, outcome.first_entry + outcome.n_entries],
            number,
            is_spent: 0.into(),
        });
        // SAFETY: the copy stage has filled these, and no other writes them.
        let (codes, values) = unsafe {
            (
                View::at(self.batch.codes.address(), self.n_entries()),
                View::at(self.batch.values.address(), self.n_entries()),
            )
        };
        let mut trees = Trees { subjects: subjects.collect(), codes, values };
        trees.subjects.sort_unstable_by_key(|subject| subject.entries[0]);
        let hits = self.job.match_trees(self.executor, program, &mut trees)?;
        for subject in trees.subjects.iter().filter(|it| it.is_spent.load(Relaxed) != 0) {
            self.outcomes[subject.number as usize].ending = Ending::Spent;
        }
        Ok(hits)
    }

    pub fn run(&mut self, stage: Stage, round: u32, n_items: usize) -> Result<(), Failure> {
        let runtime = self.job.runtime;
        let is_stitching = stage == Stage::Parse && round > 0;
        runtime.timed(if is_stitching { "stitch runs" } else { stage.heading() }, || {
            // SAFETY: this type sizes the buffers as `Batch` says, and runs the stages in order.
            unsafe { self.executor.run(stage, round, self.address, n_items)? };
            if runtime.options.times_stages { self.executor.wait() } else { Ok(()) }
        })
    }

    /// Gives the executor the current `batch`, which must then stay as and where it is while stages run.
    pub fn publish(&mut self) -> Result<(), Failure> {
        self.address =
            self.executor.lend(Buffer::Batch, std::slice::from_ref(&self.batch))?.address();
        Ok(())
    }
}

/// The number of levels of groups, of which the last has one group for all of so many pieces.
pub(super) fn n_levels(n_pieces: u32, fan_in: u32) -> u32 {
    1 + (n_pieces - 1).checked_ilog(fan_in).map_or(0, |log| log + 1)
}

/// The guesses for the outermost list that is open on `stack`, and for the innermost of each tier.
fn likely_guesses(job: Job, stack: &[Frame]) -> u64 {
    let tables = job.grammar.tables();
    if stack.is_empty() {
        // With nothing to go by, any sequence that lasts to the end of its piece is taken to be right.
        return tables.shape.guess_tiers[0];
    }
    let bit_of = |frame: &Frame| tables.guess_for(frame.state).map(|index| 1u64 << index);
    let open = || stack.iter().rev().take(LIKELY_DEPTH).filter_map(bit_of);
    let innermost =
        tables.shape.guess_tiers.iter().filter_map(|tier| open().find(|bit| bit & tier != 0));
    innermost.sum::<u64>() | stack.iter().take(LIKELY_DEPTH).find_map(bit_of).unwrap_or(0)
}
