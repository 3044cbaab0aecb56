//! Settles a conflict in the cheapest way that can: by the memo, by the probe, or by GLR.

use super::parser::Parser;
use super::{Around, Bar, Cue, bars_of, step};
use crate::tables::Action;
use crate::{Ending, ptx};

impl Parser<'_> {
    /// Whether `shift` starts a large group that has yet to be given a class.
    #[inline(always)]
    pub(super) fn needs_class(&self, shift: &Action) -> bool {
        let is_unfolded = || {
            let bars = bars_of(&self.trials.bars, self.cursor.position().slot);
            bars.first().is_some_and(|bar| bar.floor == Bar::FOLDING)
        };
        self.batch.is_large(shift, self.cursor.group_len())
            && self.batch.tables.classes(shift).next() != Some(self.top().state)
            && !is_unfolded()
    }

    /// Scripts the way past a large group that can be of one class only.
    #[inline(never)]
    fn script_sole_class(&mut self, shift_id: u32, floor: u32) -> Result<(), Ending> {
        let opener = self.cursor.position().slot;
        if bars_of(&self.trials.bars, opener).iter().any(|bar| bar.floor == floor) {
            return Err(Ending::Error);
        } else if !self.hands_groups_on || self.batch.closer_of(opener).is_none() {
            return step::apply(self, shift_id);
        }
        self.glr.script.prepend(Cue::enter(floor, true), &mut self.allocator)?;
        self.begin_trial()
    }

    /// Scripts the way past the action with this id: a fork, or a shift that needs a class.
    #[cfg_attr(target_arch = "nvptx64", inline(never))]
    pub(super) fn resolve(&mut self, action_id: u32) -> Result<(), Ending> {
        let (tables, memo) = (&self.batch.tables, &self.batch.memo);
        let action = &tables.actions[action_id as usize];
        let mut floors = tables.classes(action);
        if let (Some(floor), None) = (floors.next(), floors.next()) {
            return self.script_sole_class(action_id, floor);
        }
        let conflict = self.trials.conflict_at(self.cursor.position(), action, action_id);
        let around = Around::of(self.cursor, &self.stack, &conflict);
        for cue in memo.recall(around).unwrap_or_default().iter().rev() {
            self.glr.script.prepend(Cue(ptx::load_settled(cue)), &mut self.allocator)?;
        }
        if self.glr.script.is_empty() && !self.runs_glr {
            return Err(Ending::Conflict);
        } else if self.glr.script.is_empty() {
            self.work_out(action_id)?;
        }
        self.begin_trial()
    }

    /// Scripts the way past a conflict that the memo does not know, and tells the memo.
    #[inline(never)]
    fn work_out(&mut self, action_id: u32) -> Result<(), Ending> {
        let (tables, memo) = (&self.batch.tables, &self.batch.memo);
        let action = &tables.actions[action_id as usize];
        let conflict = self.trials.conflict_at(self.cursor.position(), action, action_id);
        let around = Around::of(self.cursor, &self.stack, &conflict);
        let survivor = match conflict.opening {
            None => {
                self.probe.choose(tables, action, &self.stack, self.cursor, &mut self.allocator)?
            }
            Some(_) => None,
        };
        self.work_left =
            self.work_left.saturating_sub(core::mem::take(&mut self.probe.unpaid_steps));
        if let Some(survivor) = survivor {
            memo.learn(around, self.probe.reads, &[Cue(survivor)]);
            return self.glr.script.prepend(Cue(survivor), &mut self.allocator);
        }
        let (mut ahead, allowed) = (self.cursor, self.work_left.min(self.conflict_limit));
        let mut work_left = allowed;
        let result = self.glr.explore(
            &self.stack,
            &mut ahead,
            &conflict,
            &mut work_left,
            &mut self.allocator,
        );
        self.work_left -= allowed - work_left;
        self.explored_to = self.explored_to.max(ahead.position());
        match result {
            Ok(Some(reads)) => _ = memo.learn(around, reads, self.glr.script.rest()),
            Ok(None) => {}
            Err(ending) => {
                if ending == Ending::Error {
                    self.trials.furthest_failure = conflict.checked_to.max(ahead.position());
                }
                return Err(ending);
            }
        }
        Ok(())
    }
}
