//! Ends a conflict where the next one starts.
//!
//! If every statement can be read in two ways from its first token on, no token ever has one stack after it. But all
//! stacks come from one head between two statements, so the parser can go there and take the next conflict by itself.

use super::Glr;
use super::graph::{NONE, Node};

impl Glr<'_> {
    /// A head with one path that several stacks can take the next token from, by way of empty rules at most, while no
    /// other stack can.
    #[inline(always)]
    pub(super) fn trunk(&self) -> Option<u32> {
        let (graph, first_head) = (&self.graph, self.heads[0]);
        (self.shifts.len() > 1 && graph.level > 1 && self.tables.shape.can_dominate != 0)
            .then_some(())?;
        let lowest_head = |mut node: u32| loop {
            let edge = graph
                .edges
                .get(graph.nodes[node as usize].first_edge as usize)
                .filter(|it| it.next == NONE)?;
            if edge.below < first_head || graph.nodes[edge.below as usize].depth != NONE {
                return Some(node);
            }
            node = edge.below;
        };
        let trunk = lowest_head(self.shifts[0].0)?;
        let Node { has_one_path, passed_up, .. } = graph.nodes[trunk as usize];
        let is_shared =
            || self.shifts[1..].iter().all(|&(node, _)| lowest_head(node) == Some(trunk));
        (has_one_path == 1 && passed_up == 0 && is_shared()).then_some(trunk)
    }
}
