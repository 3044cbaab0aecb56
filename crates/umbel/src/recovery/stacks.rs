//! A graph of parser stacks that only recognises, and from any of whose earlier states it can go on again.
//!
//! Two stacks with the same states take the same texts, whichever tokens they were made from. So a node gets no
//! second edge to such a twin, which keeps a list of lists linear.

use super::graph::{Edge, Graph, Heads, NONE, Node, digest_of_path};
use umbel_engine::tables::{Action, EOF, Symbol};
use umbel_engine::{Frame, Tables};

/// A step makes far fewer nodes than there are hashes of this size.
const HASH_BITS: u32 = 9;

pub(crate) enum Step {
    Alive(Heads),
    Accepted,
    Dead,
}

impl Step {
    pub fn heads(self) -> Option<Heads> {
        if let Self::Alive(heads) = self { Some(heads) } else { None }
    }
}

pub(crate) struct Stacks<'t> {
    pub tables: &'t Tables<'t>,
    pub(super) graph: Graph,
    first_heads: Heads,
    /// For each hash of a state, the node that was last made in such a state.
    latest: Box<[u32; 1 << HASH_BITS]>,
    /// Whether a node of this step has gained an edge after another was put on it.
    has_late_edge: bool,
    pub work: u64,
    /// After this much work, every step is dead.
    work_limit: u64,
    /// Each a node to act in, and the node beneath it to reduce over.
    pending: Vec<(u32, u32)>,
    shifts: Vec<(u32, u32)>,
    frontiers: [Vec<u32>; 2],
}

impl<'t> Stacks<'t> {
    /// One stack, or with no frames that at the start.
    pub fn new(tables: &'t Tables<'t>, frames: &[Frame], work_limit: u64) -> Self {
        Self::of_graph(tables, Graph::of_frames(tables, frames), work_limit)
    }

    pub(super) fn of_graph(
        tables: &'t Tables<'t>,
        (graph, first_heads): (Graph, Heads),
        work_limit: u64,
    ) -> Self {
        let (pending, shifts, frontiers) = Default::default();
        let latest = Box::new([0; 1 << HASH_BITS]);
        let work = graph.edges.len() as u64;
        Self {
            tables,
            graph,
            first_heads,
            latest,
            has_late_edge: false,
            work,
            work_limit,
            pending,
            shifts,
            frontiers,
        }
    }

    /// The tops of the stacks before any step.
    pub fn first_heads(&self) -> Heads {
        self.first_heads.clone()
    }

    pub fn state(&self, node: u32) -> u32 {
        self.graph.nodes[node as usize].state
    }

    pub fn below(&self, node: u32) -> impl Iterator<Item = u32> {
        self.graph.below(node)
    }

    pub fn is_spent(&self) -> bool {
        self.work > self.work_limit
    }

    /// Does `work`, and then forgets the nodes that it has made.
    pub fn trying<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let (n_nodes, n_edges) = (self.graph.nodes.len(), self.graph.edges.len());
        let result = work(self);
        self.graph.nodes.truncate(n_nodes);
        self.graph.edges.truncate(n_edges);
        result
    }

    /// Whether any of `heads` has an action for `terminal`. If none does, a step is sure to be dead.
    #[inline]
    pub fn may_take(&self, mut heads: Heads, terminal: Symbol) -> bool {
        heads.any(|head| self.tables.action_id(self.state(head), terminal) != 0)
    }

    /// The terminals that can come after `heads`.
    pub fn expected(&mut self, heads: Heads) -> Vec<Symbol> {
        let terminals = self.tables.text_terminals().chain([EOF]);
        terminals
            .filter(|&it| self.trying(|own| !matches!(own.step(heads.clone(), it), Step::Dead)))
            .collect()
    }

    /// The node from `first` on that has `state`, which is made if there is none.
    #[inline]
    fn node_in(&mut self, first: u32, state: u32) -> u32 {
        let (slot, end) = (
            state.wrapping_mul(0x9e37_79b1) >> (u32::BITS - HASH_BITS),
            self.graph.nodes.len() as u32,
        );
        let latest = self.latest[slot as usize];
        if (first..end).contains(&latest)
            && let Some(node) = (first..=latest).rfind(|&it| self.state(it) == state)
        {
            return node;
        }
        self.latest[slot as usize] = end;
        self.graph.add_node(state)
    }

    /// Puts `state` on `below`, in a node from `first` on. The nodes before that must be final. Returns the node if the
    /// edge is new.
    #[inline(always)]
    fn link(&mut self, first: u32, state: u32, below: u32) -> Option<u32> {
        let node = self.node_in(first, state);
        let (Node { first_edge, is_covered, .. }, digest) =
            (self.graph.nodes[node as usize], self.graph.nodes[below as usize].digest);
        let (mut edge, mut n_others) = (first_edge, 0);
        while let Some(&Edge { below: other, next }) = self.graph.edges.get(edge as usize)
            && other != below
            && (other.max(below) >= first || self.graph.nodes[other as usize].digest != digest)
        {
            (edge, n_others) = (next, n_others + 1);
        }
        self.work += 1 + n_others / 4;
        if edge != NONE {
            return None;
        }
        self.has_late_edge |= is_covered || node == below;
        self.graph.add_edge(node, below);
        Some(node)
    }

    /// Brings the digests of the nodes from `first` on up to date. Where a node rests on a newer one, as on a cycle,
    /// that is known by its state and by `origin`, a digest of all that the step has started from.
    fn renew_digests(&mut self, first: u32, origin: u64) {
        for node in first..self.graph.nodes.len() as u32 {
            let of_below = |below: u32| match below < node {
                true => self.graph.nodes[below as usize].digest,
                false => digest_of_path(self.state(below), origin),
            };
            let paths =
                self.below(node).map(|below| digest_of_path(self.state(node), of_below(below)));
            self.graph.nodes[node as usize].digest = paths.fold(0, u64::wrapping_add);
        }
    }

    /// The nodes that are `depth` beneath `node`.
    #[inline(always)]
    fn beneath(&mut self, mut node: u32, mut depth: usize) -> &[u32] {
        while depth > 0
            && let Some(&Edge { below, next: NONE }) =
                self.graph.edges.get(self.graph.nodes[node as usize].first_edge as usize)
        {
            (node, depth, self.work) = (below, depth - 1, self.work + 1);
        }
        self.frontiers[0].clear();
        self.frontiers[0].push(node);
        if depth > 0 {
            self.lower_frontier(depth);
        }
        &self.frontiers[0]
    }

    #[inline(never)]
    fn lower_frontier(&mut self, depth: usize) {
        let [mut own, mut next] = std::mem::take(&mut self.frontiers);
        for _ in 0..depth {
            next.clear();
            own.iter().for_each(|&it| next.extend(self.below(it)));
            self.work += next.len() as u64;
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut own, &mut next);
        }
        self.frontiers = [own, next];
    }

    /// The nodes that are `depth` beneath `node`, each with its state.
    pub fn exposed(&mut self, node: u32, depth: usize) -> impl Iterator<Item = (u32, u32)> {
        self.beneath(node, depth);
        self.frontiers[0].iter().map(|&node| (node, self.state(node)))
    }

    pub fn step(&mut self, heads: Heads, terminal: Symbol) -> Step {
        let first_new = self.graph.nodes.len() as u32;
        self.pending.clear();
        self.shifts.clear();
        self.work += 1;
        for head in heads.clone() {
            if self.tables.action_id(self.state(head), terminal) != 0 {
                self.queue_edges(head, 0);
                self.pending.extend((head == 0).then_some((0, NONE)));
            }
        }
        let mut is_stale = false;
        self.has_late_edge = false;
        while let Some((node, below)) = self.pending.pop().filter(|_| !self.is_spent()) {
            if self.act(node, below, terminal, first_new) {
                return Step::Accepted;
            }
            // A reduction may have passed through a node, from an empty rule above it, before the node had all its edges.
            if self.pending.is_empty() && std::mem::take(&mut self.has_late_edge) {
                (first_new..self.graph.nodes.len() as u32)
                    .for_each(|it| self.queue_edges(it, first_new));
                is_stale = true;
            }
        }
        if is_stale {
            self.renew_digests(
                first_new,
                digest_of_path(terminal.into(), !self.graph.digest(heads)),
            );
        }
        let first_head = self.graph.nodes.len() as u32;
        while let Some((state, below)) = self.shifts.pop() {
            self.link(first_head, state, below);
        }
        Some(first_head..self.graph.nodes.len() as u32)
            .filter(|it| !it.is_empty() && !self.is_spent())
            .map_or(Step::Dead, Step::Alive)
    }

    /// Queues the edges from `node` to the nodes from `lowest` on.
    #[inline]
    fn queue_edges(&mut self, node: u32, lowest: u32) {
        let mut edge = self.graph.nodes[node as usize].first_edge;
        while let Some(&Edge { below, next }) = self.graph.edges.get(edge as usize) {
            if below >= lowest {
                self.pending.push((node, below));
            }
            edge = next;
        }
    }

    /// Takes the actions of `node`, and its reductions only by way of `below`. Returns whether it accepts.
    #[inline]
    fn act(&mut self, node: u32, below: u32, terminal: Symbol, first_new: u32) -> bool {
        let tables = self.tables;
        let id = tables.plain_action_id(self.state(node), terminal);
        match &tables.actions[id as usize] {
            fork if fork.kind == Action::FORK => tables
                .branches(fork)
                .any(|id| self.take(&tables.actions[id as usize], [node, below], first_new)),
            action => self.take(action, [node, below], first_new),
        }
    }

    #[inline(always)]
    fn take(&mut self, action: &Action, [node, below]: [u32; 2], first_new: u32) -> bool {
        match action.kind {
            Action::SHIFT if action.advance == 1 => self.shifts.push((action.target, node)),
            Action::SHIFT => self.push(first_new, action.target, node),
            Action::REDUCE => {
                let (top, depth) = action.pop().checked_sub(1).map_or((node, 0), |it| (below, it));
                for index in 0..self.beneath(top, depth).len() {
                    let exposed = self.frontiers[0][index];
                    let state = self.tables.goto(self.state(exposed), action.symbol());
                    self.push(first_new, state, exposed);
                }
            }
            _ => {}
        }
        action.kind == Action::ACCEPT
    }

    /// Puts `state`, unless it is zero, on `below`, and queues the edge if that is new.
    #[inline]
    fn push(&mut self, first_new: u32, state: u32, below: u32) {
        if state != 0
            && let Some(node) = self.link(first_new, state, below)
        {
            self.pending.push((node, below));
        }
    }
}
