//! GLR from a conflict until the stacks rejoin.
//!
//! The graph-structured stack builds no tree entries. It finds the preferred parse and leaves its
//! shifts and reductions as a script, which the LR parser then follows.
//!
//! A reduction is walked down the graph one symbol at a time, and the walks that meet are merged,
//! which bounds the work by the cube of the number of tokens. A walk that waits at a node of the
//! current token is resumed over every edge that the node gains later. That alone makes empty
//! rules, hidden left recursion and cycles come out right.

mod choose;
mod compare;
mod dominate;
mod fold;
mod graph;
mod observe;
mod prune;
mod spine;
mod tape;
mod trunk;

use crate::arena::{Allocator, ArenaVec};
use crate::parse::{Cue, Cursor, Frame, Reads, Script, bars_of};
use crate::tables::{Action, Symbol};
use crate::{Batch, Ending, Memo, Tables};
use choose::Chooser;
use dominate::Game;
pub(crate) use fold::Conflict;
use graph::{Derivation, Graph, Item, NONE, Node, TAPE, TOKEN};
pub use observe::{Boundary, Level, Observer, Step, Stretch, explore_all};

/// Only a conflict of more tokens than this goes on the tape, which may make its script depend on more tokens.
const LONG_CONFLICT: u32 = 24;

/// Most conflicts end by themselves with fewer items than this. Only after that is it worth looking for
/// a dominant stack, and a search that fails is not tried again until GLR has done as much work.
const FIRST_GAME: usize = 96;

/// How the graph stopped growing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Close {
    /// One stack is left.
    Rejoined,
    Accepted,
    /// No stack takes the next token, unless an earlier error lies in a group that was stepped over.
    Doomed,
    /// The last group has no closing bracket.
    Unclosed,
}

pub(crate) struct Glr<'a> {
    tables: &'a Tables<'a>,
    memo: &'a Memo<'a>,
    is_hasty: bool,
    graph: Graph<'a>,
    chooser: Chooser<'a>,
    game: Game<'a>,
    /// The nodes of the current token.
    heads: ArenaVec<'a, u32>,
    /// The heads that can shift it, each with its action.
    shifts: ArenaVec<'a, (u32, u32)>,
    /// The items before this one have been walked on.
    next_item: u32,
    /// The steps of the preferred parse.
    pub script: Script<'a>,
    /// The level after the latest group that was stepped over, or zero.
    folded_level: u32,
    /// Whether the memo would read the tokens as this conflict has.
    is_learnable: bool,
    /// Whether it has looked at the first token within a group, which it does for the first group only.
    has_peeked: bool,
    /// That group's first two terminals, while it is the next.
    first_tokens: Option<[Symbol; 2]>,
    pending: ArenaVec<'a, u32>,
    /// The actions that all stacks have shared, and scratch for taking them.
    tape: ArenaVec<'a, u32>,
    frames: ArenaVec<'a, Frame>,
    /// The tokens on the tape, which no level counts.
    n_taped: usize,
    /// How many tokens from the conflict on the tape's actions may depend on.
    taped_reach: usize,
    /// The first unsettled ambiguity of the script: how many actions follow the one that reduces
    /// it, and the codes of two of its productions.
    tie: Option<(usize, [u16; 2])>,
}

impl<'a> Glr<'a> {
    #[inline(always)]
    pub fn new(batch: &'a Batch<'a>) -> Self {
        Self {
            tables: &batch.tables,
            memo: &batch.memo,
            is_hasty: batch.plan.is_hasty,
            graph: Graph::default(),
            chooser: Chooser::default(),
            game: Game::default(),
            heads: ArenaVec::default(),
            shifts: ArenaVec::default(),
            next_item: 0,
            script: Script::default(),
            folded_level: 0,
            is_learnable: true,
            has_peeked: false,
            first_tokens: None,
            pending: ArenaVec::default(),
            tape: ArenaVec::default(),
            frames: ArenaVec::default(),
            n_taped: 0,
            taped_reach: 0,
            tie: None,
        }
    }

    pub fn forget(&mut self) {
        self.script.drop_from(0);
        self.tie = None;
    }

    /// The productions that tie, if the action just taken from the script is the first with a tie.
    #[inline(always)]
    pub fn take_tie(&mut self) -> Option<[u16; 2]> {
        self.tie
            .take_if(|(n_after, _)| *n_after == self.script.rest().len())
            .map(|(_, codes)| codes)
    }

    /// Follows every branch from the top of `stack` until one stack is left, and scripts the way
    /// there. On an error, `cursor` is left at the token that no branch takes. Returns what the
    /// script depends on, if it can be used again.
    #[inline(never)]
    pub fn explore(
        &mut self,
        stack: &[Frame],
        cursor: &mut Cursor<'a>,
        conflict: &Conflict,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<Reads>, Ending> {
        let (head, close) =
            self.grow(stack, cursor, conflict, work_left, allocator, &mut observe::KeepPreferred)?;
        match close {
            Close::Doomed => self.script.prepend(Cue::FAIL, allocator)?,
            Close::Unclosed => self.script.prepend(Cue::UNFOLD, allocator)?,
            Close::Rejoined | Close::Accepted => {}
        }
        self.write_script(head, allocator)?;
        let n_read = self.graph.level as usize + self.n_taped;
        let reads = Reads {
            n_tokens: self.taped_reach.max(n_read) - 1,
            n_frames: stack.len() - 1 - self.graph.lowest,
            has_peeked: self.has_peeked,
            ends_with_group: self.folded_level == self.graph.level && self.taped_reach <= n_read,
        };
        let is_settled = matches!(close, Close::Rejoined | Close::Accepted) && !self.has_tie();
        Ok((is_settled && self.is_learnable).then_some(reads))
    }

    #[inline(always)]
    pub fn has_tie(&self) -> bool {
        self.tie.is_some()
    }

    /// Grows the graph until one path is left. Returns its head, or that of any path if all are doomed.
    #[inline(always)]
    fn grow<O: Observer>(
        &mut self,
        stack: &[Frame],
        cursor: &mut Cursor<'a>,
        conflict: &Conflict,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
        observer: &mut O,
    ) -> Result<(u32, Close), Ending> {
        self.heads.clear();
        self.heads.push(self.graph.begin(self.tables, stack, allocator)?, allocator)?;
        self.next_item = 0;
        self.tape.clear();
        self.has_peeked = false;
        (self.n_taped, self.taped_reach, self.folded_level, self.is_learnable) = (0, 0, 0, true);
        let (mut next_game, long_conflict) =
            if self.is_hasty { (0, 0) } else { (FIRST_GAME, LONG_CONFLICT) };
        loop {
            let terminal = cursor.peek()?.terminal();
            let (first_item, n_heads) = (self.next_item, self.heads.len());
            let accepting = match conflict.opening.filter(|_| self.graph.level == 0) {
                Some(shift) => {
                    self.shifts.clear();
                    self.chooser.clear();
                    self.shifts.push((self.heads[0], shift), allocator).map(|()| None)?
                }
                None => self.reduce_all(terminal, stack, work_left, allocator)?,
            };
            if O::CHOOSES {
                self.chooser.choose(
                    self.tables,
                    &mut self.graph,
                    first_item,
                    work_left,
                    allocator,
                )?;
            }
            if !observer.level(&Level { glr: self, first_item, terminal }) {
                return Err(Ending::Spent);
            }
            if O::PRUNES && self.tables.shape.is_bison == 0 && self.tables.shape.is_cyclic == 0 {
                self.prune(work_left, allocator)?;
            }
            self.graph.close_level(&self.heads);
            if let Some(head) = accepting {
                return Ok((head, Close::Accepted));
            }
            if O::PRUNES
                && let Some(trunk) = self.trunk()
            {
                return Ok((trunk, Close::Rejoined));
            }
            let (survivor, place) = (self.heads[0], cursor.position());
            let is_checked = self.folded_level == 0 || place <= conflict.checked_to;
            let folds = O::SKIPS
                && self.tables.bracket(terminal).opens()
                && !self.shifts.is_empty()
                && self.should_fold(conflict, *cursor)?;
            self.heads.clear();
            if folds {
                self.fold(bars_of(conflict.bars, place.slot), allocator)?;
            } else {
                for index in 0..self.shifts.len() {
                    let (node, action_id) = self.shifts[index];
                    self.shift(node, action_id, terminal, allocator)?;
                }
            }
            if self.heads.is_empty() {
                return if is_checked { Err(Ending::Error) } else { Ok((survivor, Close::Doomed)) };
            }
            cursor.skip_token();
            if folds {
                self.folded_level = self.graph.level;
                if !cursor.leave_group(place.slot)? {
                    return Ok((self.heads[0], Close::Unclosed));
                }
            }
            if let [head] = self.heads[..]
                && self.graph.has_one_path(head)
            {
                return Ok((head, Close::Rejoined));
            }
            // Stacks that have just met in one head are likely to go on together.
            let have_met = self.heads.len() == 1 && (self.shifts.len() > 1 || n_heads > 1);
            if O::PRUNES
                && (have_met || self.heads.len() > 1)
                && self.graph.items.len() >= next_game
                && self.tables.shape.can_dominate != 0
            {
                if !have_met {
                    self.thin_met_stacks(work_left, allocator)?;
                } else if self.find_dominant(work_left, allocator)? {
                    return Ok((self.heads[0], Close::Rejoined));
                }
                next_game =
                    self.graph.items.len() + if self.is_hasty { 0 } else { 2 * self.game.n_moves };
            }
            if O::SKIPS
                && self.heads.len() == 1
                && self.graph.level > long_conflict
                && self.tables.shape.can_tape != 0
            {
                self.run_ahead(cursor, work_left, allocator)?;
            }
        }
    }

    /// Does everything that can be done before `terminal` is consumed. Returns the head that
    /// accepts, if one does.
    fn reduce_all(
        &mut self,
        terminal: Symbol,
        stack: &[Frame],
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<u32>, Ending> {
        let tables = self.tables;
        let (mut next_head, mut accepting) = (0, None);
        self.shifts.clear();
        self.chooser.clear();
        loop {
            *work_left = work_left.checked_sub(1).ok_or(Ending::Spent)?;
            if let Some(&item) = self.graph.items.get(self.next_item as usize) {
                self.walk(item, stack, work_left, allocator)?;
                self.next_item += 1;
                continue;
            }
            let Some(&head) = self.heads.get(next_head) else { return Ok(accepting) };
            next_head += 1;
            let action_id = tables.plain_action_id(self.graph.nodes[head as usize].state, terminal);
            let action = &tables.actions[action_id as usize];
            match action.kind {
                Action::FORK => {
                    for action_id in tables.branches(action) {
                        self.act(head, action_id, terminal, &mut accepting, allocator)?;
                    }
                }
                _ => self.act(head, action_id, terminal, &mut accepting, allocator)?,
            }
        }
    }

    fn act(
        &mut self,
        head: u32,
        action_id: u32,
        terminal: Symbol,
        accepting: &mut Option<u32>,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let action = &self.tables.actions[action_id as usize];
        let Node { state, passed_up, .. } = self.graph.nodes[head as usize];
        match action.kind {
            Action::SHIFT if self.tables.is_barred(state, passed_up, terminal) => {}
            Action::SHIFT if action.advance == 1 => {
                self.shifts.push((head, action_id), allocator)?
            }
            Action::SHIFT => self.shift(head, action_id, terminal, allocator)?,
            Action::REDUCE => {
                let derivation =
                    Derivation { code: action.node.code().into(), child: NONE, rest: action_id };
                let passed_up =
                    if action.branches == 0 { passed_up } else { action.branches as Symbol };
                self.derive(head, action.pop() as u16, passed_up, derivation, allocator)?;
            }
            Action::ACCEPT => *accepting = Some(head),
            Action::LEAVE => return Err(Ending::Floor),
            _ => {}
        }
        Ok(())
    }

    fn shift(
        &mut self,
        node: u32,
        action_id: u32,
        terminal: Symbol,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let derivation = Derivation { code: TOKEN, child: terminal.into(), rest: action_id };
        let tree = self.graph.items.add(Item::leaf(derivation, self.graph.level + 1), allocator)?;
        self.link(self.tables.actions[action_id as usize].target, 0, node, tree, allocator)
    }

    /// Takes the next item one symbol down, or pushes its nonterminal if it has none left.
    fn walk(
        &mut self,
        item: Item,
        stack: &[Frame],
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        if item.is_leaf() {
            return Ok(());
        } else if item.n_left == 0 {
            let symbol = self.tables.symbol_of_code(item.derivation.code as u16);
            let Node { state, passed_up, .. } = self.graph.nodes[item.node as usize];
            return match self.tables.goto(state, symbol) {
                0 => Err(Ending::Floor),
                _ if self.tables.is_barred(state, passed_up, symbol) => Ok(()),
                state => self.link(state, item.passed_up, item.node, self.next_item, allocator),
            };
        }
        let mut edge = self.graph.first_edge(item.node, self.tables, stack, allocator)?;
        while edge != NONE {
            self.cross(self.next_item, edge, allocator)?;
            edge = self.graph.edges[edge as usize].next;
            // The item has paid for its first edge. The others are what makes dense ambiguity cubic.
            *work_left = work_left.saturating_sub(u64::from(edge != NONE));
        }
        Ok(())
    }

    fn cross(
        &mut self,
        index: u32,
        edge: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let (item, edge) = (self.graph.items[index as usize], self.graph.edges[edge as usize]);
        let derivation = Derivation { code: item.derivation.code, child: edge.tree, rest: index };
        self.derive(edge.below, item.n_left - 1, item.passed_up, derivation, allocator)
    }

    /// Records that a production's last symbols, all but `n_left`, lead down to `node`.
    fn derive(
        &mut self,
        node: u32,
        n_left: u16,
        passed_up: Symbol,
        derivation: Derivation,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        // Whole productions merge by their nonterminal, and unfinished ones by their code.
        let code = derivation.code as u16;
        let key = if n_left == 0 { self.tables.symbol_of_code(code) } else { code };
        let known = self
            .graph
            .items_at(node)
            .find(|&(_, item)| (item.key, item.n_left, item.passed_up) == (key, n_left, passed_up));
        match known.map(|(index, _)| index) {
            Some(index) => self.chooser.add_rival(&mut self.graph, index, derivation, allocator),
            None => self.graph.add_item(node, (key, n_left, passed_up), derivation, allocator),
        }
    }

    /// Pushes `tree` on `below`, into the head in `state`.
    fn link(
        &mut self,
        state: u32,
        passed_up: Symbol,
        below: u32,
        tree: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let is_same = |node: &Node| (node.state, node.passed_up) == (state, passed_up);
        let known =
            self.heads.iter().copied().find(|&head| is_same(&self.graph.nodes[head as usize]));
        let head = match known {
            Some(head) => head,
            None => {
                let head = self.graph.add_head(state, passed_up, allocator)?;
                self.heads.push(head, allocator)?;
                head
            }
        };
        let edge = self.graph.add_edge(head, below, tree, allocator)?;
        let mut index = self.graph.items_at(head).next().map_or(NONE, |(index, _)| index);
        while let Some(&item) = self.graph.items.get(index as usize) {
            if item.n_left > 0 && index < self.next_item {
                self.cross(index, edge, allocator)?;
            }
            index = item.next_at_node;
        }
        Ok(())
    }

    /// Lists the actions that build the one path from `head`, in reverse.
    fn write_script(&mut self, mut head: u32, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        let graph = &self.graph;
        while let Some(edge) = graph.new_edge_from(head) {
            head = edge.below;
            self.pending.clear();
            self.pending.push(edge.tree, allocator)?;
            while let Some(tree) = self.pending.pop() {
                let item = graph.items[tree as usize];
                let (mut derivation, mut tied_code) = (item.derivation, item.tied_code);
                while !item.is_leaf() && derivation.child != NONE {
                    self.pending.push(derivation.child, allocator)?;
                    let rest = &graph.items[derivation.rest as usize];
                    (derivation, tied_code) =
                        (rest.derivation, if tied_code == 0 { rest.tied_code } else { tied_code });
                }
                if tied_code != 0 {
                    self.tie =
                        Some((self.script.rest().len(), [derivation.code as u16, tied_code]));
                }
                if derivation.code == TAPE {
                    let end = derivation.rest as usize;
                    for &action in self.tape[end - self.tape[end] as usize..end].iter().rev() {
                        self.script.prepend(Cue(action), allocator)?;
                    }
                } else if derivation.rest != NONE {
                    self.script.prepend(Cue(derivation.rest), allocator)?;
                }
            }
        }
        Ok(())
    }
}
