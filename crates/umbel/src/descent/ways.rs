//! Finds the ways on from a place that fit the next token.
//!
//! A place can have dozens of ways, and a search meets the same few places and terminals again and again. So the
//! answers are cached.

use super::calls::NONE;
use super::terminals::Sets;
use std::iter::successors;
use umbel_engine::tables::{DescentNode, Symbol};

const CACHE_BITS: u32 = 13;

/// The ways that fit.
#[derive(Clone, Copy)]
pub(super) struct Fits {
    /// The best two, or `NONE`.
    pub first: u32,
    pub second: u32,
    /// Whether another follow set would let some other way fit too.
    pub is_narrowed: bool,
}

pub(super) struct Ways<'w> {
    nodes: &'w [DescentNode],
    /// Each key has one slot, which holds the latest answer that belongs there.
    cache: Vec<Option<(u64, Fits)>>,
}

impl<'w> Ways<'w> {
    pub fn new(nodes: &'w [DescentNode]) -> Self {
        Self { nodes, cache: vec![None; 1 << CACHE_BITS] }
    }

    /// The ways from the node `from` on before `terminal`. `can_follow` is whether that can come after their rule.
    #[inline]
    pub fn fitting(&mut self, sets: &Sets, from: u32, terminal: Symbol, can_follow: bool) -> Fits {
        let key = u64::from(from) << 17 | u64::from(terminal) << 1 | u64::from(can_follow);
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - CACHE_BITS)) as usize;
        match self.cache[slot] {
            Some((known, fits)) if known == key => fits,
            _ => {
                let fits = self.find(sets, from, terminal, can_follow);
                self.cache[slot] = Some((key, fits));
                fits
            }
        }
    }

    #[cold]
    fn find(&self, sets: &Sets, from: u32, terminal: Symbol, can_follow: bool) -> Fits {
        let way = |index: u32| self.nodes.get(index as usize).map(|node| (index, node));
        let mut fitting = successors(way(from), |(_, node)| way(node.other))
            .filter(|(_, node)| sets.allows(node.own_lookahead, terminal, can_follow));
        let [first, second] = [(); 2].map(|()| fitting.next().map_or(NONE, |(index, _)| index));
        let can_end = way(from).is_some_and(|(_, node)| sets.contains(node.lookahead[1], terminal));
        Fits { first, second, is_narrowed: can_end && !can_follow }
    }
}
