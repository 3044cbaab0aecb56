//! Plain LR within a long conflict, while the stacks have one top and differ only beneath it.
//!
//! Every parse then has what is built there, so it needs no items of its own. Its actions go on a
//! tape, and each frame that is left joins the graph as a leaf.

use super::Glr;
use super::graph::{Derivation, Item, NONE, TAPE, TOKEN};
use crate::Ending;
use crate::arena::Allocator;
use crate::parse::{Around, Cursor, Frame, PROBED_TOKENS};
use crate::tables::Action;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

impl<'a> Glr<'a> {
    /// Goes on from the only head, up to a group, an unknown conflict or a reduction that reaches beneath it.
    #[inline(never)]
    pub(super) fn run_ahead(
        &mut self,
        cursor: &mut Cursor<'a>,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let (tables, mut head, start) = (self.tables, self.heads[0], self.tape.len());
        let mut state = self.graph.nodes[head as usize].state;
        self.frames.clear();
        self.frames.push(Frame { state, end: 0 }, allocator)?;
        let mut script = [].iter();
        while let Ok(token) = cursor.peek() {
            let scripted = script.next().map(|word: &AtomicU32| word.load(Relaxed));
            let id = scripted.unwrap_or_else(|| tables.plain_action_id(state, token.terminal()));
            let action = &tables.actions[id as usize];
            match action.kind {
                Action::SHIFT
                    if action.advance == 1 && !tables.bracket(token.terminal()).opens() =>
                {
                    *work_left = work_left.checked_sub(1).ok_or(Ending::Spent)?;
                    cursor.skip_token();
                    self.n_taped += 1;
                    state = action.target;
                }
                Action::REDUCE if action.pop() < self.frames.len() => {
                    self.frames.truncate(self.frames.len() - action.pop());
                    state = tables.goto(self.frames[self.frames.len() - 1].state, action.symbol());
                }
                Action::FORK
                    if let Some(known) = self.memo.recall(Around::plain(*cursor, &self.frames)) =>
                {
                    // A script that ends within a group may depend on what follows, and the tape stops before that.
                    if known
                        .last()
                        .is_some_and(|cue| tables.actions[cue.load(Relaxed) as usize].opens_group())
                    {
                        break;
                    }
                    // GLR's scripts depend on no token past the next, but the probe's are one step.
                    if known.len() == 1 {
                        self.taped_reach = self.graph.level as usize + self.n_taped + PROBED_TOKENS;
                    }
                    script = known.iter();
                    continue;
                }
                _ => break,
            }
            self.frames.push(Frame { state, end: 0 }, allocator)?;
            self.tape.push(id, allocator)?;
        }
        if self.frames.len() == 1 {
            return Ok(());
        }
        // The top leaf stands for all these actions, which it finds by their number after them.
        let last = self.tape.add((self.tape.len() - start) as u32, allocator)?;
        for depth in 1..self.frames.len() {
            let (state, is_top) = (self.frames[depth].state, depth + 1 == self.frames.len());
            let (code, rest) = if is_top { (TAPE, last) } else { (TOKEN, NONE) };
            let derivation = Derivation { code, child: tables.symbol_of_state(state).into(), rest };
            let tree =
                self.graph.items.add(Item::leaf(derivation, self.graph.level + 1), allocator)?;
            let below = core::mem::replace(&mut head, self.graph.add_head(state, 0, allocator)?);
            self.graph.add_edge(head, below, tree, allocator)?;
        }
        self.heads[0] = head;
        Ok(())
    }
}
