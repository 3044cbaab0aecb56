//! Settles a conflict by trying each branch for a few tokens, without building anything.
//!
//! Most conflicts of real grammars need only a little more lookahead, and this is far cheaper than
//! a graph-structured stack.
//!
//! From a guess, a branch may reduce beneath the known stack. It is then tried on every state that could be there. If
//! it dies on all of them, the run goes on, as it does past each `<` in XML that does not close the element.

use super::{Cursor, Frame, Reads};
use crate::arena::{Allocator, ArenaVec};
use crate::tables::{Action, Symbol};
use crate::{Ending, Tables};

/// The most tokens that a choice depends on.
pub(crate) const PROBED_TOKENS: usize = 8;
/// How many tokens to try, at first and at most.
const HORIZONS: [u32; 2] = [2, PROBED_TOKENS as u32];
/// The most states that a trial keeps above the real stack.
const MAX_PUSHED: usize = 16;
/// A branch that dies after popping at least this many frames is remembered.
const COSTLY_POPS: usize = 24;
const N_DEAD_ENDS: usize = 64;
/// The most reductions beneath the stack, and the most states on them, that one branch is tried for.
const MAX_LANDINGS: usize = 8;
const MAX_CONTEXTS: usize = 64;
/// In larger tables, finding those states would cost more than a run is worth.
const MAX_SEARCHED_STATES: usize = 4096;

/// A reduction onto the real stack that leads, before any shift, to an error.
///
/// A frame's depth, state and end identify the whole stack up to it, since a frame that replaces
/// it either ends later or has another state. Without this memory, a chain of else-ifs would be
/// unwound at every `else`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct DeadEnd {
    frame: Frame,
    depth: u32,
    symbol: Symbol,
    terminal: Symbol,
}

#[derive(Default)]
pub(super) struct Probe<'a> {
    /// Indexed by depth, so that a nested chain leaves the outer one's record alone.
    dead_ends: ArenaVec<'a, DeadEnd>,
    /// What the latest choice depends on.
    pub reads: Reads,
    /// What costly trials have cost since the parser last paid: four steps for each reduction.
    pub unpaid_steps: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trial {
    n_shifted: u32,
    is_alive: bool,
    /// What it has then reduced beneath the stack, or zero.
    landing: Symbol,
}

impl<'a> Probe<'a> {
    pub fn forget(&mut self) {
        self.dead_ends.clear();
    }

    /// The branch that gets furthest, if all the others die by then.
    #[inline(never)]
    pub fn choose(
        &mut self,
        tables: &Tables,
        fork: &Action,
        stack: &[Frame],
        cursor: Cursor<'a>,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<u32>, Ending> {
        self.reads = Reads::default();
        for horizon in HORIZONS {
            let (mut best, mut n_alive, mut n_unfinished) = (None, 0, 0);
            let mut beneath = None;
            for action_id in tables.branches(fork) {
                let trial =
                    self.try_branch(tables, action_id, stack, cursor, horizon, allocator)?;
                if trial.landing != 0 {
                    beneath = beneath.map_or(Ok(Some(trial)), |_| Err(Ending::Floor))?;
                    continue;
                }
                n_alive += u32::from(trial.is_alive);
                n_unfinished += u32::from(trial.is_alive && trial.n_shifted < horizon);
                best = best.max(Some((trial, action_id)));
            }
            if let Some(beneath) = beneath {
                let (own, action_id) = best
                    .filter(|it| {
                        n_alive == 1 && it.0.is_alive && it.0.n_shifted > beneath.n_shifted
                    })
                    .ok_or(Ending::Floor)?;
                self.rule_out(tables, beneath, cursor, own.n_shifted, allocator)?;
                return Ok(Some(action_id));
            }
            // A branch that is alive but met another fork may be of any length, even an endless
            // one, unless it is known to shift.
            match best {
                Some((trial, action_id))
                    if n_alive == u32::from(trial.is_alive) && trial.n_shifted > 0 =>
                {
                    return Ok(Some(action_id));
                }
                _ if n_unfinished > 0 || n_alive == 0 => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Fails unless a branch that has reduced beneath the stack dies before `horizon`, whatever is there.
    #[inline(never)]
    fn rule_out(
        &mut self,
        tables: &Tables,
        branch: Trial,
        start: Cursor<'a>,
        horizon: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let width = tables.shape.row_width as usize;
        (tables.cells.len() <= MAX_SEARCHED_STATES * width).then_some(()).ok_or(Ending::Floor)?;
        let (mut landings, mut n_landings, mut next) = ([branch; MAX_LANDINGS], 1, 0);
        let (mut contexts, mut n_contexts) = ([0; MAX_CONTEXTS], 0);
        while let Some(&Trial { n_shifted, landing, .. }) = landings[..n_landings].get(next) {
            let (mut cursor, first_context) = (start, n_contexts);
            for _ in 0..n_shifted {
                cursor.peek()?;
                cursor.skip_token();
            }
            for below in (0..tables.cells.len() as u32).step_by(width) {
                let state = tables.goto(below, landing);
                if state == 0 || contexts[first_context..n_contexts].contains(&state) {
                    continue;
                }
                *contexts.get_mut(n_contexts).ok_or(Ending::Floor)? = state;
                n_contexts += 1;
                let action_id = tables.plain_action_id(state, cursor.peek()?.terminal());
                let (stack, left) = ([Frame { state, end: 0 }], horizon - n_shifted);
                let trial = self.try_branch(tables, action_id, &stack, cursor, left, allocator)?;
                let trial = Trial { n_shifted: n_shifted + trial.n_shifted, ..trial };
                self.reads.n_tokens = self.reads.n_tokens.max(trial.n_shifted as usize);
                if trial.is_alive {
                    return Err(Ending::Floor);
                } else if trial.landing != 0 && !landings[..n_landings].contains(&trial) {
                    *landings.get_mut(n_landings).ok_or(Ending::Floor)? = trial;
                    n_landings += 1;
                }
            }
            next += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn try_branch(
        &mut self,
        tables: &Tables,
        mut action_id: u32,
        stack: &[Frame],
        mut cursor: Cursor<'a>,
        horizon: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<Trial, Ending> {
        let mut pushed = [0; MAX_PUSHED];
        let (mut n_pushed, mut n_kept, mut n_shifted) = (0, stack.len(), 0);
        let mut terminal = cursor.peek()?.terminal();
        let (mut first_landing, mut n_landings) = (None, 0usize);
        let is_alive = loop {
            let mut action = &tables.actions[action_id as usize];
            if action.kind == Action::FORK {
                action =
                    tables.sole_opening(action).map_or(action, |id| &tables.actions[id as usize]);
            }
            let state = match action.kind {
                Action::ERROR => break false,
                Action::LEAVE => return Err(Ending::Floor),
                Action::SHIFT if action.advance == 1 => {
                    n_shifted += 1;
                    // The memo could not tell a look into a group from a step over it.
                    if n_shifted == horizon || tables.bracket(terminal).opens() {
                        break true;
                    }
                    cursor.skip_token();
                    self.reads.n_tokens = self.reads.n_tokens.max(n_shifted as usize);
                    terminal = cursor.peek()?.terminal();
                    action.target
                }
                Action::REDUCE if action.pop() < n_pushed => {
                    n_pushed -= action.pop();
                    tables.goto(pushed[n_pushed - 1], action.symbol())
                }
                Action::REDUCE => {
                    n_kept = n_kept.saturating_sub(action.pop() - n_pushed);
                    (n_pushed, n_landings) = (0, n_landings + 1);
                    let Some(depth) = n_kept.checked_sub(1) else {
                        return Ok(self.beneath(stack, n_shifted, action));
                    };
                    if n_shifted == 0 {
                        let landing = DeadEnd {
                            frame: stack[depth],
                            depth: depth as u32,
                            symbol: action.symbol(),
                            terminal,
                        };
                        first_landing = first_landing.or(Some(landing));
                        if self.dead_ends.get(depth % N_DEAD_ENDS) == Some(&landing) {
                            n_kept = 0;
                            break false;
                        }
                    }
                    tables.goto(stack[depth].state, action.symbol())
                }
                _ => break true,
            };
            if state == 0 {
                return Ok(self.beneath(stack, n_shifted, action));
            } else if n_pushed == MAX_PUSHED {
                break true;
            }
            pushed[n_pushed] = state;
            n_pushed += 1;
            action_id = tables.plain_action_id(state, terminal);
        };
        self.reads.n_frames = self.reads.n_frames.max(stack.len() - n_kept);
        self.unpaid_steps += 4 * n_landings.saturating_sub(COSTLY_POPS) as u64;
        let is_costly = n_kept + COSTLY_POPS <= stack.len();
        if let Some(landing) = first_landing.filter(|_| !is_alive && n_shifted == 0 && is_costly) {
            while self.dead_ends.len() < N_DEAD_ENDS {
                self.dead_ends.push(DeadEnd::default(), allocator)?;
            }
            self.dead_ends[landing.depth as usize % N_DEAD_ENDS] = landing;
        }
        Ok(Trial { n_shifted, is_alive, landing: 0 })
    }

    #[inline(always)]
    fn beneath(&mut self, stack: &[Frame], n_shifted: u32, reduction: &Action) -> Trial {
        self.reads.n_frames = self.reads.n_frames.max(stack.len() - 1);
        Trial { n_shifted, is_alive: false, landing: reduction.symbol() }
    }
}
