//! Lays the rules out for a top-down search.
//!
//! The productions of a rule become a trie of their steps. Decisions only put its branches in order, and get no
//! nodes. Two productions share a child only if the same decisions lead to it, since the decisions within the child
//! count for more than any after it. Left-recursive productions become the turns of a loop after the others.

mod lookahead;
mod rules;

use crate::cfg::{Cfg, Part};
use fixedbitset::FixedBitSet;
use lookahead::{Lookahead, Lookaheads};
use rules::{Child, Move, Path, Rules};
use umbel_engine::tables::DescentNode;

#[derive(Default)]
pub(crate) struct DescentTables {
    pub nodes: Vec<DescentNode>,
    pub words: Vec<u32>,
}

impl DescentTables {
    /// The grammar must have no cycles, and no left recursion but that of loops.
    pub fn new(cfg: &Cfg) -> Self {
        let mut builder = Builder {
            cfg,
            rules: Rules::new(cfg),
            lookaheads: Lookaheads::new(cfg),
            classes: cfg.classes.iter().map(|class| class.0).collect(),
            nodes: Vec::new(),
        };
        // Adding a rule may split a choice into more rules.
        let mut first_places = Vec::new();
        while first_places.len() < builder.rules.len() {
            first_places.push(builder.add_rule(first_places.len()));
        }
        let root = way(DescentNode::CALL, Cfg::ROOT.0, DescentNode::NONE, Lookahead::default());
        builder.nodes.push(root);
        let calls = [DescentNode::CALL, DescentNode::CALL_BRACKETED];
        for node in builder.nodes.iter_mut().filter(|node| calls.contains(&node.kind)) {
            node.argument = first_places[node.argument as usize];
        }
        Self { nodes: builder.nodes, words: builder.lookaheads.into_words() }
    }
}

fn way(kind: u16, argument: usize, next: u32, lookahead: Lookahead) -> DescentNode {
    let (argument, other) = (argument as u32, DescentNode::NONE);
    DescentNode { kind, n_nodes: 0, argument, next, other, own_lookahead: lookahead, lookahead }
}

struct Builder<'a> {
    cfg: &'a Cfg,
    rules: Rules,
    lookaheads: Lookaheads<'a>,
    /// A bit for each nonterminal that is a class of bracketed stretches.
    classes: FixedBitSet,
    nodes: Vec<DescentNode>,
}

impl Builder<'_> {
    /// Returns the rule's first place.
    fn add_rule(&mut self, rule: usize) -> u32 {
        let (first_node, paths) = (self.nodes.len(), self.rules.paths(rule));
        let (turns, starts): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| self.cfg.productions[path.production].is_turn());
        let mut after_production = Vec::new();
        self.add_ways(&turns, 1, &mut after_production);
        // The caller has the decision to leave the loop, which is the one that the turns do not take.
        let is_greedy = turns.first().is_none_or(|turn| turn.moves[1] == Move::Decision(0));
        after_production.insert(
            if is_greedy { after_production.len() } else { 0 },
            way(DescentNode::RETURN, 0, DescentNode::NONE, self.lookaheads.of_nothing()),
        );
        let after_production = self.add_place(after_production);

        let mut ways = Vec::new();
        self.add_ways(&starts, 0, &mut ways);
        let first_place = self.add_place(ways);
        let own_nodes = self.nodes[first_node..].iter_mut();
        for node in own_nodes.filter(|node| node.kind == DescentNode::REDUCE) {
            node.next = after_production;
        }
        first_place
    }

    fn add_place(&mut self, ways: Vec<DescentNode>) -> u32 {
        let first = self.nodes.len();
        self.nodes.extend(ways);
        for other in (first + 1..self.nodes.len()).rev() {
            let (later, node) = (self.nodes[other].lookahead, &mut self.nodes[other - 1]);
            node.other = other as u32;
            node.lookahead = self.lookaheads.either(node.own_lookahead, later);
        }
        if first < self.nodes.len() { first as u32 } else { DescentNode::NONE }
    }

    /// Lists the ways on, best first, for sorted paths whose first `depth` moves are the same.
    fn add_ways(&mut self, paths: &[&Path], depth: usize, ways: &mut Vec<DescentNode>) {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let first_decided = paths.first().map_or(&[][..], |path| path.decisions_from(depth));
        for same in paths.chunk_by(|left, right| left.moves.get(depth) == right.moves.get(depth)) {
            match same[0].moves.get(depth) {
                None => after.push(self.reduction(same[0])),
                Some(Move::Decision(_)) => self.add_ways(same, depth + 1, &mut before),
                Some(&Move::Child(child)) => {
                    let mut later = Vec::new();
                    self.add_ways(same, depth + 1, &mut later);
                    let next = self.add_place(later);
                    // Only a hidden choice stands beside a decision, which is then that of the choice's empty path.
                    let [better, worse] = self.rules.split(child, first_decided);
                    before.splice(..0, better.map(|it| self.child(it, next)));
                    after.extend(worse.map(|it| self.child(it, next)));
                }
            }
        }
        ways.extend(before.into_iter().chain(after));
    }

    fn reduction(&mut self, path: &Path) -> DescentNode {
        let lookahead = self.lookaheads.at_end_of(self.cfg.productions[path.production].lhs);
        let node = way(DescentNode::REDUCE, path.production, DescentNode::NONE, lookahead);
        DescentNode { n_nodes: path.n_nodes as u16, ..node }
    }

    fn child(&mut self, child: Child, next: u32) -> DescentNode {
        let rest = self.nodes[next as usize].lookahead;
        let lookahead = self.lookaheads.before(child.part, rest);
        let kind = match child.part {
            Part::Tokens(set) if !child.is_half => {
                let set = self.lookaheads.intern(self.cfg.sets[set].clone());
                return way(DescentNode::TOKEN, set as usize, next, lookahead);
            }
            Part::Nonterminal(callee) if self.classes.contains(callee.0) => {
                DescentNode::CALL_BRACKETED
            }
            _ => DescentNode::CALL,
        };
        way(kind, child.rule.unwrap_or_default(), next, lookahead)
    }
}
