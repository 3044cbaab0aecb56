//! GLR over a whole input, for callers that count, keep or show every derivation.
//!
//! The driver is the one that parsing uses. What differs is what becomes of merged derivations: an
//! [`Observer`] is shown them all, a token at a time. Whenever one stack is left, the graph starts
//! afresh from it, so memory follows the longest conflict and not the input.

use super::graph::{Derivation, FRAME, NONE};
use super::{Close, Conflict, Glr};
use crate::arena::{Allocator, ArenaVec};
use crate::parse::{Cursor, Frame, Position, with_batch};
use crate::tables::Symbol;
use crate::{ArenaWord, Ending, Entry, Memo, Tables};

/// Watches GLR. *Items* are numbered from zero, anew after each rejoin.
pub trait Observer {
    /// Whether the preferred derivation of each item must come first.
    const CHOOSES: bool;
    /// Whether stacks may be dropped that are no part of the preferred parse. That needs `CHOOSES`.
    const PRUNES: bool = false;
    /// Whether it can do without the levels within groups, and those where all stacks take the same steps.
    const SKIPS: bool = false;

    /// Everything before the next token has been reduced. Returns false to give up.
    fn level(&mut self, level: &Level) -> bool;

    /// One stack is left: the first `n_kept` frames, and above them these items, last first. An
    /// item is `None` for the token that has just been shifted.
    fn rejoin(&mut self, n_kept: usize, items: impl Iterator<Item = Option<u32>>);
}

/// What parsing does: nothing but keep the preferred derivation.
pub(super) struct KeepPreferred;

impl Observer for KeepPreferred {
    const CHOOSES: bool = true;
    const PRUNES: bool = true;
    const SKIPS: bool = true;

    #[inline(always)]
    fn level(&mut self, _: &Level) -> bool {
        true
    }

    fn rejoin(&mut self, _: usize, _: impl Iterator<Item = Option<u32>>) {}
}

/// Where an item starts.
#[derive(Clone, Copy, Debug)]
pub enum Boundary {
    /// At the end of the stack's frame of this depth.
    Frame(usize),
    /// This many tokens after the last rejoin.
    Token(usize),
}

/// What an item stands for.
#[derive(Clone, Copy, Debug)]
pub enum Stretch {
    /// The symbol of the stack's frame of this depth.
    Frame(usize),
    /// The token before this level, or the end of the input.
    Token(Symbol),
    /// The last symbols of a production, up to the current token. With none left it is whole.
    Reduction {
        /// Where they start.
        start: Boundary,
        /// The number of the production's symbols before them.
        n_left: u16,
    },
}

/// One derivation of a reduction.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The production.
    pub code: u16,
    /// The item of the first symbol, and the item of the others; `None` if there are no symbols.
    pub items: Option<[u32; 2]>,
}

/// The graph, before one token.
pub struct Level<'l, 'a> {
    pub(super) glr: &'l Glr<'a>,
    pub(super) first_item: u32,
    /// The token's terminal.
    pub terminal: Symbol,
}

impl Level<'_, '_> {
    /// The items that are new since the level before.
    pub fn items(&self) -> core::ops::Range<u32> {
        self.first_item..self.glr.graph.items.len() as u32
    }

    /// What an item stands for.
    pub fn stretch(&self, item: u32) -> Stretch {
        let item = &self.glr.graph.items[item as usize];
        match self.glr.graph.nodes.get(item.node as usize) {
            None => Stretch::Token(item.symbol()),
            Some(node) if item.derivation.code == FRAME => Stretch::Frame(node.depth as usize),
            Some(node) if node.depth == NONE => Stretch::Reduction {
                start: Boundary::Token(node.level as usize),
                n_left: item.n_left,
            },
            Some(node) => Stretch::Reduction {
                start: Boundary::Frame(node.depth as usize),
                n_left: item.n_left,
            },
        }
    }

    /// The derivations of a new reduction, but for those that a `%dprec` rules out.
    pub fn steps(&self, item: u32) -> impl Iterator<Item = Step> {
        let (item, tables) = (&self.glr.graph.items[item as usize], self.glr.tables);
        let all = || core::iter::once(item.derivation).chain(self.glr.chooser.rivals_of(item));
        let dprec = |derivation: &Derivation| tables.production(derivation.code as u16).dprec;
        let best = if item.n_left == 0 { all().map(|it| dprec(&it)).max().unwrap_or(0) } else { 0 };
        all().filter(move |it| best == 0 || dprec(it) == 0 || dprec(it) == best).map(|it| Step {
            code: it.code as u16,
            items: (it.child != NONE).then_some([it.child, it.rest]),
        })
    }

    /// The states on top of the stacks.
    pub fn heads(&self) -> impl Iterator<Item = u32> {
        self.glr.heads.iter().map(|&head| self.glr.graph.nodes[head as usize].state)
    }
}

/// Runs GLR over `tokens`. Returns how that ended, and the index of the token where it did.
///
/// # Safety
/// The tables must come from [`Tables::from_image`], and the tokens from them.
pub unsafe fn explore_all(
    tables: &Tables,
    tokens: &mut [Entry],
    limits: (&[ArenaWord], u64),
    observer: &mut impl Observer,
) -> (Ending, usize) {
    with_batch((tables, Memo::default()), &[], tokens, limits, |batch| {
        let mut work_left = batch.plan.work_limit;
        let (mut allocator, mut cursor) = (Allocator::new(batch), Cursor::idle(batch));
        let (mut glr, mut stack) = (Glr::new(batch), ArenaVec::default());
        cursor.move_to(Position::default());
        let mut run = || -> Result<Ending, Ending> {
            stack.push(Frame { state: tables.shape.start_state, end: 0 }, &mut allocator)?;
            loop {
                let (head, close) = glr.grow(
                    &stack,
                    &mut cursor,
                    &Conflict::default(),
                    &mut work_left,
                    &mut allocator,
                    observer,
                )?;
                let graph = &glr.graph;
                let path = || {
                    core::iter::successors(Some(head), |&node| {
                        graph.new_edge_from(node).map(|edge| edge.below)
                    })
                };
                let n_kept =
                    path().last().map_or(0, |node| graph.nodes[node as usize].depth as usize + 1);
                let trees =
                    path().filter_map(|node| graph.new_edge_from(node)).map(|edge| edge.tree);
                observer.rejoin(n_kept, trees.map(|tree| (tree < glr.next_item).then_some(tree)));
                if close == Close::Accepted {
                    return Ok(Ending::Accepted);
                }
                stack.truncate(n_kept);
                for node in path().filter(|&node| graph.new_edge_from(node).is_some()) {
                    stack.push(
                        Frame { state: graph.nodes[node as usize].state, end: 0 },
                        &mut allocator,
                    )?;
                }
                stack[n_kept..].reverse();
            }
        };
        (run().unwrap_or_else(|ending| ending), cursor.position().slot as usize)
    })
    .unwrap_or((Ending::Full, 0))
}
