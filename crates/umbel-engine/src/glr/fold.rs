//! Steps over a group as if it were one token, of every class that a stack expects there.
//!
//! What lies within it is left to the parser, which [tries](crate::parse) the class that wins.

use super::Glr;
use super::graph::{Derivation, GROUP, Item, Node};
use crate::Ending;
use crate::arena::Allocator;
use crate::parse::{Bar, Cue, Cursor, Position, bars_of};
use crate::tables::{Action, Symbol};

/// What the parser knows of a conflict, besides its stack and its tokens.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conflict<'c> {
    /// If only the class of the next group is in question, the shift of its opening bracket.
    pub opening: Option<u32>,
    pub bars: &'c [Bar],
    /// Whether a group may be stepped over even if it could be of several classes.
    pub presumes: bool,
    /// The text before here is known to be the start of some sentence.
    pub checked_to: Position,
}

impl<'a> Glr<'a> {
    fn shift_actions(&self) -> impl Iterator<Item = &Action> {
        self.shifts.iter().map(|&(_, id)| &self.tables.actions[id as usize])
    }

    /// Whether every stack that can take the next token expects the same class, and no other.
    fn has_one_class(&self) -> bool {
        let mut floors = self.shift_actions().flat_map(|shift| self.tables.classes(shift));
        floors.next().is_some_and(|first| floors.all(|floor| floor == first))
    }

    /// Whether to step over the group that starts at `cursor`. The memo takes the answer to be
    /// yes wherever the conflict goes on, so any other way past the bracket cannot be learned.
    #[inline(always)]
    pub(super) fn should_fold(
        &mut self,
        conflict: &Conflict,
        mut cursor: Cursor<'a>,
    ) -> Result<bool, Ending> {
        let (opener, terminal) = (cursor.position().slot, cursor.peek()?.terminal());
        let is_asked_for = conflict.opening.is_some() && self.graph.level == 1;
        let is_over = |this: &Self| {
            !is_asked_for && matches!(this.shifts[..], [(node, _)] if this.graph.has_one_path(node))
        };
        self.first_tokens = None;
        if !is_over(self) && !self.has_peeked {
            cursor.skip_token();
            self.has_peeked = true;
            self.rule_out_classes([terminal, cursor.peek()?.terminal()]);
        }
        if is_over(self) {
            return Ok(false);
        }
        let folds = self.shift_actions().all(Action::opens_group)
            && bars_of(conflict.bars, opener).first().is_none_or(|bar| bar.floor != Bar::FOLDING)
            && (is_asked_for || conflict.presumes || self.has_one_class());
        self.is_learnable &= folds;
        Ok(folds)
    }

    /// Drops the shifts that open no class which can start with these two terminals, unless that would drop all.
    #[inline(never)]
    fn rule_out_classes(&mut self, terminals: [Symbol; 2]) {
        let tables = self.tables;
        let fits = |&(_, id): &(u32, u32)| {
            tables.action_id(tables.actions[id as usize].target, terminals[1]) != 0
        };
        if self.shifts.iter().any(fits) {
            self.first_tokens = Some(terminals);
            let mut n_kept = 0;
            for index in 0..self.shifts.len() {
                self.shifts[n_kept] = self.shifts[index];
                n_kept += usize::from(fits(&self.shifts[index]));
            }
            self.shifts.truncate(n_kept);
        }
    }

    /// Whether a class can start as the next group does, as far as that is known.
    fn may_start(&self, floor: u32) -> bool {
        self.first_tokens.is_none_or(|[opener, first]| {
            self.tables.action_id(self.tables.opening(floor, opener).target, first) != 0
        })
    }

    /// Makes the heads after the group, in place of those after its opening bracket.
    #[inline(never)]
    pub(super) fn fold(
        &mut self,
        bars: &[Bar],
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let (tables, is_sure) = (self.tables, self.has_one_class());
        let (first_leaf, n_shifts) = (self.graph.items.len(), self.shifts.len());
        for index in 0..n_shifts {
            let (node, action_id) = self.shifts[index];
            let Node { state, passed_up, .. } = self.graph.nodes[node as usize];
            for floor in tables.classes(&tables.actions[action_id as usize]) {
                let class = tables.symbol_of_state(floor);
                if !self.may_start(floor)
                    || bars.iter().any(|bar| bar.floor == floor)
                    || tables.is_barred(state, passed_up, class)
                {
                    continue;
                }
                // All stacks share one leaf for a class, so that comparing two parses skips it.
                let known =
                    self.graph.items[first_leaf..].iter().position(|leaf| leaf.symbol() == class);
                let cue = Cue::enter(floor, is_sure);
                let derivation = Derivation { code: GROUP, child: class.into(), rest: cue.0 };
                let tree = match known {
                    Some(rank) => (first_leaf + rank) as u32,
                    None => self
                        .graph
                        .items
                        .add(Item::leaf(derivation, self.graph.level + 1), allocator)?,
                };
                let target = Some(tables.goto(state, class)).filter(|&target| target != 0);
                self.link(target.ok_or(Ending::Floor)?, 0, node, tree, allocator)?;
                self.shifts.push((node, action_id), allocator)?;
            }
        }
        // The search for dominant stacks needs one shift for each new edge.
        for index in n_shifts..self.shifts.len() {
            self.shifts[index - n_shifts] = self.shifts[index];
        }
        self.shifts.truncate(self.shifts.len() - n_shifts);
        Ok(())
    }
}
