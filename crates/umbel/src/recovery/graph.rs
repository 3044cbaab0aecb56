//! A set of parser stacks that share their common parts.
//!
//! Invariants:
//! - Node zero is the bottom of every stack, and has the start state.
//! - Nodes whose stacks differ in their states have different digests, but for a collision of 64 bits.

use std::ops::Range;
use umbel_engine::{Frame, Tables};

pub(super) const NONE: u32 = u32::MAX;

/// The nodes at the top after some token.
pub(crate) type Heads = Range<u32>;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub state: u32,
    pub first_edge: u32,
    /// Of the states along its paths down. It is final once the step that makes the node has done its reductions.
    pub digest: u64,
    /// Whether a node has been put on it during that step.
    pub is_covered: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub below: u32,
    pub next: u32,
}

#[derive(Clone, Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// The digest of the stacks that have `state` on top of those with the digest `below`.
#[inline]
pub(super) fn digest_of_path(state: u32, below: u64) -> u64 {
    let product =
        u128::from(below ^ u64::from(state) ^ 0xa076_1d64_78bd_642f) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Graph {
    /// One stack and its head, or with no frames that at the start.
    pub fn of_frames(tables: &Tables, frames: &[Frame]) -> (Self, Heads) {
        let mut this = Self::default();
        let mut head = this.add_node(tables.shape.start_state);
        for frame in frames.iter().skip(1) {
            head = this.add_node(frame.state);
            this.add_edge(head, head - 1);
        }
        (this, head..head + 1)
    }

    #[inline]
    pub fn add_node(&mut self, state: u32) -> u32 {
        self.nodes.push(Node { state, first_edge: NONE, digest: 0, is_covered: false });
        self.nodes.len() as u32 - 1
    }

    #[inline]
    pub fn add_edge(&mut self, node: u32, below: u32) {
        self.nodes[below as usize].is_covered = true;
        let (under, own) = (self.nodes[below as usize].digest, &mut self.nodes[node as usize]);
        own.digest = own.digest.wrapping_add(digest_of_path(own.state, under));
        let next = std::mem::replace(&mut own.first_edge, self.edges.len() as u32);
        self.edges.push(Edge { below, next });
    }

    #[inline]
    pub fn below(&self, node: u32) -> impl Iterator<Item = u32> {
        let edge = |index: u32| self.edges.get(index as usize);
        std::iter::successors(edge(self.nodes[node as usize].first_edge), move |it| edge(it.next))
            .map(|it| it.below)
    }

    /// The same for heads whose stacks have the same states, and which therefore take the same texts.
    #[inline]
    pub fn digest(&self, heads: Heads) -> u64 {
        heads.fold(0, |sum: u64, head| sum.wrapping_add(self.nodes[head as usize].digest))
    }

    /// The stacks of `heads` alone, with the nodes in the same order.
    pub fn only(&self, heads: Heads) -> (Self, Heads) {
        let (mut indices, mut kept) = (vec![NONE; self.nodes.len()], Vec::new());
        let mut pending: Vec<_> = heads.clone().collect();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut indices[node as usize], 0) == NONE {
                kept.push(node);
                pending.extend(self.below(node));
            }
        }
        kept.sort_unstable();
        kept.iter().zip(0..).for_each(|(&node, index)| indices[node as usize] = index);
        let mut copy = Self::default();
        for &node in &kept {
            let first = copy.edges.len() as u32;
            let edges = self.below(node).zip(first + 1..);
            copy.edges
                .extend(edges.map(|(below, next)| Edge { below: indices[below as usize], next }));
            let last = copy.edges[first as usize..].last_mut().map(|last| last.next = NONE);
            copy.nodes.push(Node {
                first_edge: last.map_or(NONE, |()| first),
                ..self.nodes[node as usize]
            });
        }
        let first_head = indices[heads.start as usize];
        (copy, first_head..first_head + heads.len() as u32)
    }

    /// The frames of the stack of `heads`, if they have only one. Each frame counts as one entry.
    pub fn only_stack(&self, heads: Heads) -> Option<Vec<Frame>> {
        let (mut node, mut states) = ((heads.len() == 1).then_some(heads.start)?, Vec::new());
        loop {
            let Node { state, first_edge, .. } = self.nodes[node as usize];
            states.push(state);
            match self.edges.get(first_edge as usize) {
                Some(&Edge { below, next: NONE }) => node = below,
                Some(_) => return None,
                None => break,
            }
        }
        Some(states.into_iter().rev().zip(0..).map(|(state, end)| Frame { state, end }).collect())
    }
}
