//! Follows a script that steps over groups, and takes it back if one of them is not of its class.
//!
//! GLR takes a group as one token, of every class that a stack expects there. So it chooses among more parses than the
//! text has. If each group of the winner then parses as its class, the winner is a true parse, and so the preferred one.
//! If a group fails, its class is barred and the conflict is settled again.
//!
//! Groups are checked in order, so the text up to each failure is the start of some sentence. Once nothing is left to
//! try, the furthest failure is therefore the first error.

use super::bars::{Bar, add_bar};
use super::parser::Parser;
use super::script::Order;
use super::{Frame, Position};
use crate::arena::ArenaVec;
use crate::glr::Conflict;
use crate::tables::Action;
use crate::{Ending, Tally};

/// Each failed group has its conflict settled again. After so many, GLR reads the groups that could be several classes.
const MAX_FAILED_GROUPS: u32 = 3;

/// A script with groups that is being followed, and what it takes to go back to its start.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    start: Position,
    tally: Tally,
    /// The number of frames that the script leaves alone.
    n_kept: u32,
    /// Where the frames above those start among the saved ones.
    first_saved: u32,
    script_base: u32,
    /// The number of the script's steps that are no actions, and are not yet over.
    n_left: u32,
    /// The group that is being parsed; or else the latest.
    group: Group,
    failures: Failures,
}

/// A group that a script has stepped over.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    /// The slot of its opening bracket.
    pub opener: u32,
    floor: u32,
    /// Where its floor is on the stack.
    pub floor_depth: usize,
    /// Whether the parser is within it.
    pub is_entered: bool,
    /// Whether no other class could come there.
    pub is_sure: bool,
}

/// The groups that have failed for the conflict at one slot.
#[derive(Clone, Copy, Default)]
struct Failures {
    conflict: u32,
    count: u32,
    latest_opener: u32,
}

#[derive(Default)]
pub(super) struct Trials<'a> {
    /// Each lies within a group of the one before.
    open: ArenaVec<'a, Trial>,
    saved: ArenaVec<'a, Frame>,
    pub bars: ArenaVec<'a, Bar>,
    /// Those of the trial that was last taken back.
    failures: Failures,
    pub furthest_failure: Position,
}

impl Trials<'_> {
    pub fn forget(&mut self) {
        self.open.clear();
        self.saved.clear();
        self.bars.clear();
        (self.failures, self.furthest_failure) = Default::default();
    }

    #[inline(always)]
    pub fn is_in_group(&self) -> bool {
        self.open.last().is_some_and(|trial| trial.group.is_entered) || self.open.len() > 1
    }

    /// The current or latest group of the innermost script that is on trial.
    #[inline(always)]
    pub fn innermost(&self) -> Option<Group> {
        self.open.last().map(|trial| trial.group)
    }

    /// What is known of a conflict at `place`: a fork, or a shift that needs a class.
    #[inline(always)]
    pub fn conflict_at(&self, place: Position, action: &Action, action_id: u32) -> Conflict<'_> {
        Conflict {
            opening: (action.kind == Action::SHIFT).then_some(action_id),
            bars: &self.bars,
            presumes: self.failures.conflict != place.slot
                || self.failures.count < MAX_FAILED_GROUPS,
            checked_to: self.furthest_failure,
        }
    }
}

impl Parser<'_> {
    /// Notes how to take back the script that has just been written, if it steps over any group.
    #[cfg_attr(target_arch = "nvptx64", inline(never))]
    pub(super) fn begin_trial(&mut self) -> Result<(), Ending> {
        let (tables, trials) = (&self.batch.tables, &mut self.trials);
        let (mut depth, mut n_kept, mut n_left) = (self.stack.len(), self.stack.len() - 1, 0);
        for cue in self.glr.script.rest().iter().rev() {
            match cue.order() {
                Order::Act(id) => depth = depth.saturating_sub(tables.actions[id as usize].pop()),
                _ => n_left += 1,
            }
            (n_kept, depth) = (n_kept.min(depth), depth + 1);
        }
        if n_left == 0 {
            return Ok(());
        }
        let (start, first_saved) = (self.cursor.position(), trials.saved.len() as u32);
        for &frame in &self.stack[n_kept..] {
            trials.saved.push(frame, &mut self.allocator)?;
        }
        let is_repeated = trials.failures.conflict == start.slot;
        let trial = Trial {
            start,
            tally: self.tally,
            n_kept: n_kept as u32,
            first_saved,
            script_base: self.glr.script.base as u32,
            n_left,
            group: Group::default(),
            failures: if is_repeated { trials.failures } else { Failures::default() },
        };
        trials.open.push(trial, &mut self.allocator)
    }

    /// Sets the script aside, and puts the floor of the next group's class on the stack.
    #[inline(always)]
    pub(super) fn enter_group(&mut self, floor: u32, is_sure: bool) -> Result<(), Ending> {
        let (tables, top) = (&self.batch.tables, self.top());
        // The shift that the floor stands in for also counts the nodes of the chain that is collapsed into it.
        let shift = tables.opening(top.state, self.cursor.peek()?.terminal());
        self.add_to_tally(shift.counts - (1 << Action::TOKEN_BIT) - (1 << Action::NODE_BIT));
        self.glr.script.set_aside();
        let (opener, floor_depth) = (self.cursor.position().slot, self.stack.len());
        if let Some(trial) = self.trials.open.last_mut() {
            trial.group = Group { opener, floor, floor_depth, is_entered: true, is_sure };
        }
        if self.hands_groups_on && self.cursor.group_len() >= self.batch.plan.cell_len {
            self.stop_here();
        }
        self.stack.push(Frame { state: floor, end: top.end }, &mut self.allocator)
    }

    /// Moves the class that its floor has just accepted onto the stack beneath, and takes the script up again.
    #[inline(always)]
    pub(super) fn leave_group(&mut self) {
        let (tables, trials, depth) = (&self.batch.tables, &mut self.trials, self.stack.len() - 2);
        let class = tables.symbol_of_state(self.stack[depth].state);
        let state = tables.goto(self.stack[depth - 1].state, class);
        self.stack[depth] = Frame { state, end: self.stack[depth + 1].end };
        self.stack.pop();
        let Some(trial) = trials.open.last_mut() else { return };
        (trial.group.is_entered, trial.n_left) = (false, trial.n_left - 1);
        self.glr.script.base = trial.script_base as usize;
        if trial.n_left == 0 {
            trials.saved.truncate(trial.first_saved as usize);
            trials.open.pop();
        }
    }

    /// After an error, bars the innermost group's class and goes back to its conflict. Fails if there is no such group.
    #[inline(never)]
    pub(super) fn retry(&mut self) -> Result<(), Ending> {
        let trials = &mut self.trials;
        trials.furthest_failure = trials.furthest_failure.max(self.cursor.position());
        let index = trials.open.iter().rposition(|trial| trial.group.is_entered);
        let Some(index) = index else {
            trials.open.clear();
            return Err(Ending::Error);
        };
        let Group { opener, floor, .. } = trials.open[index].group;
        add_bar(&mut trials.bars, Bar { opener, floor }, &mut self.allocator)?;
        self.take_back(index)
    }

    /// Goes back to the conflict of the current script, which from then on reads the latest group.
    #[inline(never)]
    pub(super) fn unfold(&mut self) -> Result<(), Ending> {
        let index = self.trials.open.len() - 1;
        let bar = Bar { opener: self.trials.open[index].group.opener, floor: Bar::FOLDING };
        add_bar(&mut self.trials.bars, bar, &mut self.allocator)?;
        self.take_back(index)
    }

    /// Leaves the parser as it was before any script that is still on trial, which a run can end with.
    #[inline(always)]
    pub(super) fn abandon_trials(&mut self) -> Result<(), Ending> {
        if self.trials.open.is_empty() { Ok(()) } else { self.take_back(0) }
    }

    #[inline(never)]
    fn take_back(&mut self, index: usize) -> Result<(), Ending> {
        let (n_closed, trials) = (self.top().end - self.entries.len() as u32, &mut self.trials);
        let trial = trials.open[index];
        let end =
            trials.open.get(index + 1).map_or(trials.saved.len(), |it| it.first_saved as usize);
        self.stack.truncate(trial.n_kept as usize);
        for &frame in &trials.saved[trial.first_saved as usize..end] {
            self.stack.push(frame, &mut self.allocator)?;
        }
        trials.saved.truncate(trial.first_saved as usize);
        trials.open.truncate(index);
        let Failures { count, latest_opener, .. } = trial.failures;
        trials.failures = Failures {
            conflict: trial.start.slot,
            count: count + u32::from(trial.group.opener != latest_opener),
            latest_opener: trial.group.opener,
        };
        let n_entries = self.top().end;
        self.entries.truncate(n_entries.saturating_sub(n_closed) as usize);
        if n_entries < n_closed {
            self.rope.truncate(n_entries, &mut self.allocator)?;
        }
        self.tally = trial.tally;
        self.glr.script.drop_from(trial.script_base as usize);
        self.go_back_to(trial.start);
        self.stop_here();
        Ok(())
    }
}
