//! The LR parser around the inner loop: conflicts, full buffers, and taking runs whole.

use super::probe::Probe;
use super::script::Order;
use super::step::{self, BURST_STEPS};
use super::trial::Trials;
use super::{Content, Cursor, Frame, Position, Progress, Rope, Run};
use crate::arena::{Allocator, ArenaVec};
use crate::glr::Glr;
use crate::tables::{Action, LONG_TOKEN_END};
use crate::{Batch, Ending, Entry, ON_GPU, Tally, Tie};

/// Leaves room for a burst to count its entries in 32 bits.
const MAX_ENTRIES: u32 = u32::MAX - 4 * step::MAX_STEPS as u32;
/// The stack grows when it has less room than this, since its room bounds a burst.
const STACK_ROOM: usize = if ON_GPU { 48 } else { 256 };
/// Likewise for entries.
const ENTRY_ROOM: usize = if ON_GPU { 16 } else { 128 };

pub(super) struct Parser<'a> {
    pub batch: &'a Batch<'a>,
    pub allocator: Allocator<'a>,
    pub cursor: Cursor<'a>,
    pub stack: ArenaVec<'a, Frame>,
    /// The entries after `rope`.
    pub entries: ArenaVec<'a, Entry>,
    /// Whether to stop when the guessed list gets its first item.
    pub awaits_first_item: bool,
    /// Whether the next step may be one that a burst cannot take.
    pub is_blocked: bool,
    /// The number of segments made, over all runs.
    pub n_segments: u64,
    /// How far GLR last got, which is past the cursor if it found no end to its conflict.
    pub explored_to: Position,
    pub rope: Rope<'a>,
    pub tally: Tally,
    /// From this slot on, the parser lets its lane look at it before each step.
    pub stop: u32,
    /// The most steps for one conflict.
    pub conflict_limit: u64,
    /// Whether it settles conflicts that the memo does not know.
    pub runs_glr: bool,
    /// Whether its lane hands large groups on, so that each must have a class and a floor.
    pub hands_groups_on: bool,
    /// Whether earlier levels have left runs to take.
    is_stitcher: bool,
    /// The first run of piece `runs_piece` that does not start before the cursor.
    next_run: Option<&'a Run<'a>>,
    runs_piece: Option<u32>,
    pub work_left: u64,
    pub probe: Probe<'a>,
    pub glr: Glr<'a>,
    pub trials: Trials<'a>,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub fn idle(batch: &'a Batch<'a>, is_stitcher: bool) -> Self {
        Self {
            batch,
            allocator: Allocator::new(batch),
            cursor: Cursor::idle(batch),
            stack: ArenaVec::default(),
            entries: ArenaVec::default(),
            awaits_first_item: false,
            is_blocked: true,
            n_segments: 0,
            explored_to: Position::default(),
            rope: Rope::default(),
            tally: Tally::default(),
            stop: u32::MAX,
            conflict_limit: u64::MAX,
            runs_glr: true,
            hands_groups_on: false,
            is_stitcher,
            next_run: None,
            runs_piece: None,
            work_left: 0,
            probe: Probe::default(),
            glr: Glr::new(batch),
            trials: Trials::default(),
        }
    }

    /// Starts afresh at `position` with this stack, which is not empty.
    #[inline(always)]
    pub fn begin(
        &mut self,
        frames: &[Frame],
        position: Position,
        work_limit: u64,
    ) -> Result<(), Ending> {
        self.go_back_to(position);
        self.explored_to = position;
        self.entries.clear();
        (self.rope, self.tally) = Default::default();
        (self.awaits_first_item, self.work_left) = (false, work_limit);
        self.is_blocked = true;
        self.glr.forget();
        self.trials.forget();
        self.stack.clear();
        self.push_frames(frames, 0)
    }

    /// Moves the cursor, and forgets what only holds for a parser that goes forward.
    #[inline(always)]
    pub fn go_back_to(&mut self, position: Position) {
        self.cursor.move_to(position);
        self.runs_piece = None;
        self.probe.forget();
    }

    /// Goes on from where a run has got to.
    #[inline(always)]
    pub fn extend(&mut self, progress: &Progress<'a>, work_limit: u64) -> Result<(), Ending> {
        self.begin(progress.frames, progress.end, work_limit)?;
        (self.rope, self.tally) = (progress.rope, progress.tally);
        Ok(())
    }

    /// What has been parsed since `begin`, stored in the arena.
    #[inline(always)]
    pub fn finish(&mut self, ending: Ending) -> Result<Progress<'a>, Ending> {
        if ending == Ending::Full {
            return Err(ending);
        }
        self.close_segment()?;
        let frames = self.allocator.copy(&self.stack)?;
        Ok(Progress {
            frames,
            rope: self.rope,
            tally: self.tally,
            end: self.cursor.position(),
            ending,
        })
    }

    #[inline(always)]
    pub fn top(&self) -> Frame {
        self.stack[self.stack.len() - 1]
    }

    /// The tokens of this piece that come before `slot`.
    #[inline(always)]
    pub fn tokens_before(&self, slot: u32) -> &'a [Entry] {
        let len = slot.saturating_sub(self.cursor.position().slot) as usize;
        &self.cursor.tokens[..len.min(self.cursor.tokens.len())]
    }

    /// The tokens that a burst may take: those of this piece before the next run or stop.
    #[inline(always)]
    pub fn free_tokens(&self) -> &'a [Entry] {
        self.tokens_before(self.next_run.map_or(self.stop, |run| run.start))
    }

    /// Makes the parser stop before its next step, if its lane has stops at all.
    #[inline(always)]
    pub fn stop_here(&mut self) {
        if self.batch.plan.cell_len > 0 {
            self.stop = 0;
        }
    }

    #[inline(always)]
    pub fn add_to_tally(&mut self, counts: u64) {
        let tokens = (counts >> Action::TOKEN_BIT) as u32;
        let nodes = (counts % (1 << Action::TOKEN_BIT)) >> Action::NODE_BIT;
        self.tally += Tally {
            nodes,
            tokens,
            stitched: if self.is_stitcher { tokens } else { 0 },
            tie: Tie::default(),
        };
        self.work_left = self.work_left.saturating_sub(tokens.into());
    }

    /// Does what the inner loop cannot, until a burst would get somewhere or the run ends. `visit` is called at stops.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        mut visit: impl FnMut(&mut Self) -> Result<(), Ending>,
    ) -> Result<(), Ending> {
        let ending = loop {
            match self.try_prepare(&mut visit) {
                Ok(()) => return Ok(()),
                Err(Ending::Error) => match self.retry() {
                    Ok(()) => self.is_blocked = true,
                    Err(ending) => break ending,
                },
                Err(ending) => break ending,
            }
        };
        self.explored_to = self.explored_to.max(self.cursor.position());
        if ending != Ending::Full {
            self.abandon_trials()?;
        }
        // Whoever takes a guessed run finds its error again; the part's own run must report it.
        if ending == Ending::Error && self.stack[0].state == self.batch.tables.shape.start_state {
            self.cursor.move_to(self.trials.furthest_failure);
        }
        Err(ending)
    }

    #[inline(always)]
    fn try_prepare(
        &mut self,
        visit: &mut impl FnMut(&mut Self) -> Result<(), Ending>,
    ) -> Result<(), Ending> {
        loop {
            if self.is_blocked {
                self.step(visit)?;
            }
            if self.top().end > MAX_ENTRIES {
                return Err(Ending::TooLarge);
            } else if self.work_left == 0 {
                return Err(Ending::Spent);
            }
            self.skip_passed_runs();
            self.is_blocked = self.free_tokens().is_empty();
            if !self.is_blocked {
                return self.make_room();
            }
        }
    }

    /// Takes one step of any kind, and then as much as it can of a script that this starts or takes up again.
    #[inline(always)]
    fn step(
        &mut self,
        visit: &mut impl FnMut(&mut Self) -> Result<(), Ending>,
    ) -> Result<(), Ending> {
        let tables = &self.batch.tables;
        let mut is_scripted = false;
        loop {
            if self.cursor.position().slot >= self.stop {
                visit(self)?;
            }
            let terminal = self.cursor.peek()?.terminal();
            if self.is_stitcher && self.take_run()? {
                continue;
            }
            let mut action_id = tables.action_id(self.top().state, terminal);
            if let Some(order) = self.glr.script.peek().filter(|_| terminal != LONG_TOKEN_END) {
                self.glr.script.skip();
                match order {
                    Order::Act(id) => action_id = id,
                    Order::Enter { floor, is_sure } => {
                        self.enter_group(floor, is_sure)?;
                        if self.stop == 0 { continue } else { return Ok(()) }
                    }
                    Order::Fail => return Err(Ending::Error),
                    Order::Unfold => return self.unfold(),
                }
            }
            let mut action = &tables.actions[action_id as usize];
            if action.kind == Action::FORK {
                action_id = tables.sole_opening(action).unwrap_or(action_id);
                action = &tables.actions[action_id as usize];
            }
            let adds_to_list = action.pop() + 1 == self.stack.len();
            match action.kind {
                Action::ERROR => return Err(Ending::Error),
                Action::ACCEPT if self.trials.is_in_group() => self.leave_group(),
                Action::ACCEPT => return Err(Ending::Accepted),
                Action::LEAVE => return Err(Ending::Floor),
                _ if action.kind == Action::FORK
                    || (action.opens_group()
                        && self.glr.script.is_empty()
                        && self.needs_class(action)) =>
                {
                    self.resolve(action_id)?;
                    // The probe's script is a step like any other.
                    is_scripted |= self.glr.script.rest().len() > 1;
                }
                _ => {
                    step::apply(self, action_id)?;
                    if let Some(codes) = self.glr.take_tie() {
                        let tie = Tie { entry: self.top().end - 1, codes };
                        self.tally += Tally { tie, ..Tally::default() };
                    }
                    if self.awaits_first_item && adds_to_list && !is_scripted {
                        return Err(Ending::FirstItem);
                    }
                }
            }
            if !self.glr.has_tie() && self.glr.script.rest().len() > 1 {
                step::follow_script(self)?;
            }
            if self.glr.script.is_empty() {
                return Ok(());
            }
            is_scripted |= action.kind != Action::FORK;
        }
    }

    #[inline(always)]
    pub fn make_room(&mut self) -> Result<(), Ending> {
        self.stack.reserve(STACK_ROOM, &mut self.allocator)?;
        if self.entries.room() < ENTRY_ROOM { self.renew_entries() } else { Ok(()) }
    }

    #[inline(always)]
    fn renew_entries(&mut self) -> Result<(), Ending> {
        self.close_segment()?;
        let n_tokens = match self.batch.plan.cell_len {
            _ if self.is_stitcher => 16,
            0 => self.cursor.tokens.len(),
            cell_len => cell_len as usize,
        };
        // Most grammars store about 1.4 entries a token. A parser that outgrows that is given
        // more each time, so that the number of its segments stays small.
        let capacity = n_tokens * 3 / 2 + ENTRY_ROOM + 16 * (self.rope.len() as usize + 1).min(256);
        let least = if ON_GPU { 0 } else { 4 * BURST_STEPS };
        self.entries = ArenaVec::with_capacity(capacity.max(least), &mut self.allocator)?;
        Ok(())
    }

    #[inline(always)]
    pub fn close_segment(&mut self) -> Result<(), Ending> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let offset = self.top().end - self.entries.len() as u32;
        self.n_segments += 1;
        self.rope.push(offset, Content::Entries(self.entries.take_filled()), &mut self.allocator)
    }

    #[inline(always)]
    fn push_frames(&mut self, frames: &[Frame], offset: u32) -> Result<(), Ending> {
        self.stack.reserve(frames.len() + STACK_ROOM + STACK_ROOM / 2, &mut self.allocator)?;
        frames.iter().try_for_each(|frame| {
            let end = frame.end.checked_add(offset).ok_or(Ending::TooLarge)?;
            self.stack.push(Frame { end, ..*frame }, &mut self.allocator)
        })
    }

    #[inline(always)]
    fn skip_passed_runs(&mut self) {
        if !self.is_stitcher {
            return;
        }
        let position = self.cursor.position();
        if self.runs_piece != Some(position.piece) {
            self.runs_piece = Some(position.piece);
            self.next_run = self.batch.piece(position.piece).parsing.runs.get();
        }
        while let Some(run) = self.next_run.filter(|run| run.start < position.slot) {
            self.next_run = run.next.get();
        }
    }

    /// Takes a run whole if one starts at this token from this state's guess. The run did exactly what this
    /// parser would do, since it never looked beneath that state.
    #[inline(always)]
    fn take_run(&mut self) -> Result<bool, Ending> {
        self.skip_passed_runs();
        let (slot, top) = (self.cursor.position().slot, self.top());
        let runs = core::iter::successors(self.next_run, |run| run.next.get());
        let tables = &self.batch.tables;
        let fits = |run: &&Run| {
            tables.guess_for(top.state).is_some_and(|it| tables.guesses[it].state == run.state)
        };
        let run = runs.take_while(|run| run.start == slot).find(fits);
        let Some(run) = run.filter(|_| self.glr.script.is_empty()) else { return Ok(false) };
        let progress = run.progress.get();
        self.close_segment()?;
        self.stack.pop();
        // A flat list stores no node whose size would need its true start.
        let is_flat = tables.symbols[usize::from(tables.symbol_of_state(top.state))].item_code != 0;
        let content =
            Content::Run { rope: progress.rope, list_start: (!is_flat).then(|| self.top().end) };
        self.n_segments += 1;
        self.rope.push(top.end - 1, content, &mut self.allocator)?;
        let list_depth = self.stack.len();
        self.push_frames(&progress.frames[1..], top.end - 1)?;
        self.stack[list_depth].state = top.state;
        let tie = Tie { entry: progress.tally.tie.entry + (top.end - 1), ..progress.tally.tie };
        self.tally += Tally { tie, ..progress.tally };
        self.cursor.move_to(progress.end);
        Ok(true)
    }
}
