//! A graph of parser stacks that only recognises, and from any of whose earlier states it can go on again.
//!
//! It may miss a stack where empty rules meet an ambiguity. That is safe, since the engine checks each edit.

use std::ops::Range;
use umbel_engine::tables::{Action, Symbol};
use umbel_engine::{Frame, Tables};

const NONE: u32 = u32::MAX;

/// The nodes at the top after some token.
pub(crate) type Heads = Range<u32>;

#[derive(Clone, Copy)]
struct Node {
    state: u32,
    first_edge: u32,
    /// Of the states along its paths down, as they were when each edge was added.
    digest: u64,
}

#[derive(Clone, Copy)]
struct Edge {
    below: u32,
    next: u32,
}

pub(crate) enum Step {
    Alive(Heads),
    Accepted,
    Dead,
}

pub(crate) struct Stacks<'t> {
    pub tables: &'t Tables<'t>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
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
        let (nodes, edges, pending, shifts, frontiers) = Default::default();
        let mut this =
            Self { tables, nodes, edges, work: 0, work_limit, pending, shifts, frontiers };
        this.nodes.push(Node { state: tables.shape.start_state, first_edge: NONE, digest: 0 });
        for (frame, below) in frames.iter().skip(1).zip(0..) {
            this.link(below + 1, frame.state, below);
        }
        this
    }

    /// The top of the first stack, before any step.
    pub fn first_heads(&self) -> Heads {
        self.nodes.len() as u32 - 1..self.nodes.len() as u32
    }

    pub fn state(&self, node: u32) -> u32 {
        self.nodes[node as usize].state
    }

    pub fn below(&self, node: u32) -> impl Iterator<Item = u32> {
        let edge = |index: u32| self.edges.get(index as usize);
        std::iter::successors(edge(self.nodes[node as usize].first_edge), move |it| edge(it.next))
            .map(|it| it.below)
    }

    /// The same for heads that are likely to take the same text from here on.
    pub fn digest(&self, heads: Heads) -> u64 {
        heads.fold(0, |sum: u64, head| sum.wrapping_add(self.nodes[head as usize].digest))
    }

    pub fn is_spent(&self) -> bool {
        self.work > self.work_limit
    }

    /// Does `work`, and then forgets the nodes that it has made.
    pub fn trying<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let (n_nodes, n_edges) = (self.nodes.len(), self.edges.len());
        let result = work(self);
        self.nodes.truncate(n_nodes);
        self.edges.truncate(n_edges);
        result
    }

    /// Puts `state` on `below`, in a node from `first` on. Returns that node if the edge is new.
    fn link(&mut self, first: u32, state: u32, below: u32) -> Option<u32> {
        let known = (first..self.nodes.len() as u32).find(|&it| self.state(it) == state);
        let node = known.unwrap_or_else(|| {
            self.nodes.push(Node { state, first_edge: NONE, digest: 0 });
            self.nodes.len() as u32 - 1
        });
        let n_others = self.below(node).take_while(|&it| it != below).count();
        self.work += 1 + n_others as u64 / 4;
        let is_new = self.below(node).nth(n_others).is_none();
        is_new.then(|| {
            let path = (self.nodes[below as usize].digest.rotate_left(23) ^ u64::from(state))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let own = &mut self.nodes[node as usize];
            own.digest = own.digest.wrapping_add(path);
            let next = std::mem::replace(&mut own.first_edge, self.edges.len() as u32);
            self.edges.push(Edge { below, next });
            node
        })
    }

    /// The nodes that are `depth` beneath `node`.
    #[inline]
    fn beneath(&mut self, mut node: u32, mut depth: usize) -> &[u32] {
        while depth > 0
            && let Some(&Edge { below, next: NONE }) =
                self.edges.get(self.nodes[node as usize].first_edge as usize)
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
        let (tables, first_new, mut pending) =
            (self.tables, self.nodes.len() as u32, std::mem::take(&mut self.pending));
        pending.clear();
        self.shifts.clear();
        self.work += 1;
        for head in heads.filter(|&head| tables.action_id(self.state(head), terminal) != 0) {
            pending.extend(
                self.below(head).map(|below| (head, below)).chain((head == 0).then_some((0, NONE))),
            );
        }
        while let Some((node, below)) = pending.pop().filter(|_| !self.is_spent()) {
            for action in tables
                .choices(tables.plain_action_id(self.state(node), terminal))
                .map(|id| &tables.actions[id as usize])
            {
                match action.kind {
                    Action::ACCEPT => return Step::Accepted,
                    Action::SHIFT if action.advance == 1 => self.shifts.push((action.target, node)),
                    Action::SHIFT => pending
                        .extend(self.link(first_new, action.target, node).map(|it| (it, node))),
                    Action::REDUCE => {
                        let n_exposed = match action.pop() {
                            0 => self.beneath(node, 0).len(),
                            pop => self.beneath(below, pop - 1).len(),
                        };
                        for index in 0..n_exposed {
                            let exposed = self.frontiers[0][index];
                            let state = tables.goto(self.state(exposed), action.symbol());
                            pending.extend(
                                (state != 0)
                                    .then(|| self.link(first_new, state, exposed))
                                    .flatten()
                                    .map(|it| (it, exposed)),
                            );
                        }
                    }
                    _ => {}
                }
            }
        }
        self.pending = pending;
        let first_head = self.nodes.len() as u32;
        while let Some((state, below)) = self.shifts.pop() {
            self.link(first_head, state, below);
        }
        Some(first_head..self.nodes.len() as u32)
            .filter(|it| !it.is_empty() && !self.is_spent())
            .map_or(Step::Dead, Step::Alive)
    }
}
