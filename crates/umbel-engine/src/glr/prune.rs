//! Drops a stack that cannot be part of ANTLR's preferred parse, which keeps lists of lists linear.
//!
//! Say that two stacks have the same states, and the same trees up to some frame. Whatever actions
//! complete one also complete the other, so each parse has a twin. Twins take the same decisions up to
//! that frame. If the frame's two trees differ in a decision of their own, that decision ranks every
//! pair of twins alike, and the stack that loses it is dropped. If one tree's decisions only go on from
//! the other's, the rank depends on what follows, and both stay.

use super::Glr;
use super::graph::{Edge, NONE};
use crate::Ending;
use crate::arena::Allocator;

/// Each stack is set against this many others at most, and followed down this far.
const MAX_RIVALS: usize = 8;
const MAX_DEPTH: usize = 32;

impl<'a> Glr<'a> {
    /// Looks at the stacks that meet in each head.
    pub(super) fn prune(
        &mut self,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        for index in 0..self.heads.len() {
            let head = self.heads[index];
            let mut own = self.graph.nodes[head as usize].first_edge;
            while own != NONE {
                let mut before = own;
                for _ in 0..MAX_RIVALS {
                    let Some(&rival) =
                        self.graph.edges.get(self.graph.edges[before as usize].next as usize)
                    else {
                        break;
                    };
                    let edge = self.graph.edges[own as usize];
                    let Some(is_preferred) = self.rank(edge, rival, work_left, allocator)? else {
                        before = self.graph.edges[before as usize].next;
                        continue;
                    };
                    if !is_preferred {
                        self.graph.edges[own as usize] = Edge { next: edge.next, ..rival };
                    }
                    self.graph.edges[before as usize].next = rival.next;
                }
                own = self.graph.edges[own as usize].next;
            }
        }
        Ok(())
    }

    /// Whether the stack through `first` beats the one through `second`, if that is settled.
    fn rank(
        &mut self,
        mut first: Edge,
        mut second: Edge,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<bool>, Ending> {
        let graph = &mut self.graph;
        for _ in 0..MAX_DEPTH {
            if first.below == second.below {
                let trees = [first.tree, second.tree];
                return self.chooser.comparer.rank_trees(
                    self.tables,
                    graph,
                    trees,
                    None,
                    work_left,
                    allocator,
                );
            }
            let nodes = [first, second].map(|edge| graph.nodes[edge.below as usize]);
            let only_edges = nodes.map(|node| {
                graph.edges.get(node.first_edge as usize).filter(|edge| edge.next == NONE)
            });
            let [Some(&left), Some(&right)] = only_edges else { break };
            if nodes[0].state != nodes[1].state {
                break;
            }
            (first, second) = (left, right);
            *work_left = work_left.saturating_sub(1);
        }
        Ok(None)
    }
}
