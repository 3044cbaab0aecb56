//! Ends a conflict early, where one stack is sure to give ANTLR's preferred parse.
//!
//! A stack *dominates* another if each way to complete the other has a twin, with the same text, that
//! completes it and has smaller decisions. The text to come is not known, but it must finish one of the
//! top state's kernel items, and then one of the state that this leads to, and so on. So the two stacks
//! play a game. The other finishes any item. The first answers with an item that has the same symbols
//! left, after any reductions that need no text. When both have come to one state on one node, their
//! trees must differ in the first one's favour, before the *horizon* from which text is unknown.
//!
//! Giving up is always safe, so every search here has a small bound.

use super::Glr;
use super::graph::{Derivation, Edge, Graph, Item, NONE, TOKEN};
use crate::Ending;
use crate::arena::{Allocator, ArenaVec};
use crate::tables::KernelItem;

const MAX_PATHS: usize = 16;
/// The most nodes with several edges on one path, and the most nodes above the last of them.
const MAX_CHOICES: usize = 8;
const MAX_PATH_LEN: usize = 128;
/// The most items that one search finishes, and the most that one answer looks through.
const MAX_MOVES: usize = 4096;
const MAX_ANSWERS: usize = 24;

/// A stack: the edges that it takes where there are several.
#[derive(Clone, Copy)]
struct Path {
    choices: [u32; MAX_CHOICES],
}

/// What a stack has come to: one tree on top of one of its nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Top {
    state: u32,
    below: u32,
    tree: u32,
}

#[derive(Default)]
pub(super) struct Game<'a> {
    paths: ArenaVec<'a, Path>,
    /// The pairs that have come up with nothing but the horizon on top, and those yet to be played.
    seen: ArenaVec<'a, [Top; 2]>,
    pairs: ArenaVec<'a, [Top; 2]>,
    answers: ArenaVec<'a, Top>,
    /// The leaf that stands for every tree from the horizon on.
    horizon: u32,
    /// The items finished in the latest search.
    pub n_moves: usize,
}

impl<'a> Glr<'a> {
    /// Whether one stack dominates all others. If so, it is made the head's first path. A token has just been
    /// shifted into the only head.
    #[inline(never)]
    pub(super) fn find_dominant(
        &mut self,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        self.game.n_moves = 0;
        if !self.list_paths(allocator)? {
            return Ok(false);
        }
        let mut best = self.game.paths[0];
        for index in 1..self.game.paths.len() {
            let other = self.game.paths[index];
            if !self.dominates([best, other], work_left, allocator)? {
                if !self.dominates([other, best], work_left, allocator)? {
                    return Ok(false);
                }
                best = other;
            }
        }
        let mut node = self.heads[0];
        while let Some((index, edge)) = self.edge_on(&best, node).filter(|_| self.has_choices(node))
        {
            self.graph.nodes[node as usize].first_edge = index;
            node = edge.below;
        }
        Ok(true)
    }

    /// Where other heads live on, leaves only the dominant one of the stacks that met just before a shift.
    #[inline(never)]
    pub(super) fn thin_met_stacks(
        &mut self,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let mut n_moves = 0;
        for index in 0..self.heads.len() {
            let Some(node) = self.own_meeting(self.heads[index]) else { continue };
            self.heads.swap(0, index);
            if self.find_dominant(work_left, allocator)? {
                let node = &mut self.graph.nodes[node as usize];
                self.graph.edges[node.first_edge as usize].next = NONE;
                node.has_one_path = 1;
            }
            self.heads.swap(0, index);
            n_moves += self.game.n_moves;
        }
        self.game.n_moves = n_moves;
        Ok(())
    }

    /// The one node beneath `head`, if all the head's choices are there and no other head lies above it.
    fn own_meeting(&self, head: u32) -> Option<u32> {
        let Graph { nodes, edges, .. } = &self.graph;
        let edges_of = |node: u32| {
            let first = edges.get(nodes[node as usize].first_edge as usize);
            core::iter::successors(first, |edge| edges.get(edge.next as usize))
        };
        let node = edges_of(head).next().filter(|edge| edge.next == NONE)?.below;
        let is_meeting = (2..MAX_PATHS).contains(&edges_of(node).take(MAX_PATHS).count())
            && edges_of(node).all(|edge| !self.has_choices(edge.below));
        // A node of the same token can lie above it only by way of an empty rule.
        let level = nodes[node as usize].level;
        let may_be_above = |&&(other, _): &&(u32, u32)| {
            other == node || edges_of(other).any(|edge| nodes[edge.below as usize].level == level)
        };
        (is_meeting && self.shifts.iter().filter(may_be_above).count() == 1).then_some(node)
    }

    fn has_choices(&self, node: u32) -> bool {
        self.graph.nodes[node as usize].has_one_path == 0
    }

    /// The edge that `path` takes from `node`, with its index.
    fn edge_on(&self, path: &Path, node: u32) -> Option<(u32, Edge)> {
        let mut index = self.graph.nodes[node as usize].first_edge;
        loop {
            let edge = *self.graph.edges.get(index as usize)?;
            if edge.next == NONE || path.choices.contains(&index) {
                return Some((index, edge));
            }
            index = edge.next;
        }
    }

    /// Returns false if there are too many.
    fn list_paths(&mut self, allocator: &mut Allocator<'a>) -> Result<bool, Ending> {
        self.game.paths.clear();
        let mut path = Path { choices: [NONE; MAX_CHOICES] };
        let (mut n_chosen, mut node) = (0, self.heads[0]);
        loop {
            for len in 0.. {
                let first = self.graph.nodes[node as usize].first_edge;
                let Some(edge) =
                    self.graph.edges.get(first as usize).filter(|_| self.has_choices(node))
                else {
                    break;
                };
                if len == MAX_PATH_LEN || n_chosen == MAX_CHOICES {
                    return Ok(false);
                } else if edge.next != NONE {
                    path.choices[n_chosen] = first;
                    n_chosen += 1;
                }
                node = edge.below;
            }
            if self.game.paths.add(path, allocator)? as usize == MAX_PATHS {
                return Ok(false);
            }
            let next_of = |choice: u32| self.graph.edges[choice as usize].next;
            let Some(last) = path.choices[..n_chosen].iter().rposition(|&it| next_of(it) != NONE)
            else {
                return Ok(true);
            };
            (path.choices[last], n_chosen) = (next_of(path.choices[last]), last + 1);
            path.choices[n_chosen..].fill(NONE);
            node = self.graph.edges[path.choices[last] as usize].below;
        }
    }

    fn dominates(
        &mut self,
        paths: [Path; 2],
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        // The trees that the game builds last only as long as it does.
        let n_items = self.graph.items.len();
        let leaf =
            Item::leaf(Derivation { code: TOKEN, child: 0, rest: NONE }, self.graph.level + 1);
        self.game.horizon = self.graph.items.add(leaf, allocator)?;
        let result = self.play(&paths, work_left, allocator);
        self.graph.items.truncate(n_items);
        result
    }

    /// Where the game starts: the lowest two nodes, with one state, above which the stacks agree. What is
    /// on top of a state is the start of the rest of one of its items, so it can be left unknown.
    fn openings(&self, paths: &[Path; 2]) -> Option<[Top; 2]> {
        let (mut first, mut second, mut lowest) = (self.heads[0], self.heads[0], None);
        let is_token = |edge: Edge| {
            let Derivation { code, rest, .. } = self.graph.items[edge.tree as usize].derivation;
            code == TOKEN && rest != NONE
        };
        while let (Some((_, left)), Some((_, right))) =
            (self.edge_on(&paths[0], first), self.edge_on(&paths[1], second))
            && let state = self.graph.nodes[first as usize].state
            && state == self.graph.nodes[second as usize].state
            && (left.tree == right.tree || (is_token(left) && is_token(right)))
        {
            let tree = self.game.horizon;
            lowest = Some([
                Top { state, below: left.below, tree },
                Top { state, below: right.below, tree },
            ]);
            (first, second) = (left.below, right.below);
        }
        lowest
    }

    /// Whether the two stacks are the same from `node` down.
    fn agree_from(&self, paths: &[Path; 2], mut node: u32) -> bool {
        while self.has_choices(node) {
            match (self.edge_on(&paths[0], node), self.edge_on(&paths[1], node)) {
                (Some((left, edge)), Some((right, _))) if left == right => node = edge.below,
                _ => return false,
            }
        }
        true
    }

    fn play(
        &mut self,
        paths: &[Path; 2],
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        let Some(openings) = self.openings(paths) else { return Ok(false) };
        self.game.seen.clear();
        self.game.pairs.clear();
        self.game.pairs.push(openings, allocator)?;
        while let Some(pair @ [first, other]) = self.game.pairs.pop() {
            // A state can answer each of its own items with that item.
            let is_mirror = first.state == other.state;
            self.list_answers(&paths[0], first, is_mirror, allocator)?;
            if let Some(met) = self
                .game
                .answers
                .iter()
                .find(|it| (it.state, it.below) == (other.state, other.below))
                && self.agree_from(paths, other.below)
            {
                let (trees, horizon) = ([met.tree, other.tree], self.game.horizon);
                let rank = self.chooser.comparer.rank_trees(
                    self.tables,
                    &mut self.graph,
                    trees,
                    Some(horizon),
                    work_left,
                    allocator,
                )?;
                if rank == Some(true) { continue } else { return Ok(false) }
            }
            let kernel = self.tables.kernel(other.state);
            if kernel.is_empty() {
                return Ok(false);
            }
            for &item in kernel {
                let answer_in = |&top: &Top| {
                    let mut items = self.tables.kernel(top.state).iter();
                    items.find(|it| it.rest == item.rest).map(|&answer| (top, answer))
                };
                let first = match item.rest {
                    _ if is_mirror => self.finish(&paths[0], first, item, allocator)?,
                    KernelItem::NOTHING_LEFT => Some(first),
                    _ => match self.game.answers.iter().find_map(answer_in) {
                        Some((top, answer)) => self.finish(&paths[0], top, answer, allocator)?,
                        None => None,
                    },
                };
                let (Some(first), Some(other)) =
                    (first, self.finish(&paths[1], other, item, allocator)?)
                else {
                    return Ok(false);
                };
                // Any other tree is new, so only these pairs can come again.
                let is_unknown = first.tree == self.game.horizon && other.tree == self.game.horizon;
                if [first, other] != pair
                    && !(is_unknown && self.game.seen.contains(&[first, other]))
                {
                    self.game.pairs.push([first, other], allocator)?;
                    if is_unknown {
                        self.game.seen.push([first, other], allocator)?;
                    }
                }
            }
        }
        Ok(true)
    }

    /// Lists `top` and, unless `is_alone`, what it can be reduced to with no text.
    fn list_answers(
        &mut self,
        path: &Path,
        top: Top,
        is_alone: bool,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        self.game.answers.clear();
        self.game.answers.push(top, allocator)?;
        for index in 0..if is_alone { 0 } else { MAX_ANSWERS } {
            let Some(&top) = self.game.answers.get(index) else { break };
            for &item in self
                .tables
                .kernel(top.state)
                .iter()
                .filter(|it| it.rest == KernelItem::NOTHING_LEFT)
            {
                if let Some(reduced) = self.finish(path, top, item, allocator)? {
                    self.game.answers.push(reduced, allocator)?;
                }
            }
        }
        Ok(())
    }

    /// Reduces `item`, as if the rest of it had come. `None` where that goes out of bounds.
    fn finish(
        &mut self,
        path: &Path,
        top: Top,
        item: KernelItem,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<Top>, Ending> {
        self.game.n_moves += 1;
        if self.game.n_moves > MAX_MOVES {
            return Ok(None);
        } else if item.n_popped == 0 {
            // One more turn of a list adds decisions only past the horizon.
            return Ok(Some(top));
        }
        let (code, symbol) = (item.code.into(), self.tables.symbol_of_code(item.code));
        let horizon = self.game.horizon;
        let (mut below, mut derivation) =
            (top.below, Derivation { code, child: top.tree, rest: NONE });
        let new_item =
            |derivation, level| Item { key: symbol, ..Item::leaf(derivation, level + 1) };
        for _ in 1..item.n_popped {
            let Some((_, edge)) = self.edge_on(path, below) else { return Ok(None) };
            below = edge.below;
            let rest = self.graph.items.add(new_item(derivation, self.graph.level), allocator)?;
            derivation = Derivation { code, child: edge.tree, rest };
        }
        let tree = match derivation.child {
            child if child == horizon => horizon,
            _ => self.graph.items.add(new_item(derivation, self.graph.level), allocator)?,
        };
        let state = self.tables.goto(self.graph.nodes[below as usize].state, symbol);
        Ok((state != 0).then_some(Top { state, below, tree }))
    }
}
