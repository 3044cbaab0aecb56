//! The productions of each rule, in an order that a search can follow.
//!
//! Lowering leaves the empty path of a hidden choice with the rule that uses it. Some of the choice's paths may be
//! preferred to the empty one and others not, as in `(a | | b)`. The choice is then split into two rules, one for
//! each side of the empty path.

use crate::cfg::{Cfg, NonterminalId, Part, Step};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::rc::Rc;

/// A step of a production. Decisions sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Move {
    Decision(u32),
    Child(Child),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Child {
    /// The index of its rule, unless it is written as a token. The first rules are the nonterminals.
    pub rule: Option<usize>,
    /// What it matches: a set if its rule has been inlined, and the whole choice if its rule is half of one.
    pub part: Part,
    /// Whether its rule is half of a choice.
    pub is_half: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path {
    pub moves: Vec<Move>,
    pub production: usize,
    /// The visible nodes that reducing it adds.
    pub n_nodes: u32,
}

impl Path {
    /// The decisions from `depth` up to the next child.
    pub fn decisions_from(&self, depth: usize) -> &[Move] {
        let rest = &self.moves[depth..];
        &rest[..rest.iter().take_while(|it| matches!(it, Move::Decision(_))).count()]
    }
}

/// The half that is preferred to an empty path and the half that is not, where there is one.
type Halves = [Option<Child>; 2];

pub(super) struct Rules {
    /// The paths of each rule, sorted.
    rules: Vec<Rc<[Path]>>,
    splits: FxHashMap<(Child, Vec<Move>), Halves>,
}

impl Rules {
    pub fn new(cfg: &Cfg) -> Self {
        let mut this = Self { rules: Vec::new(), splits: FxHashMap::default() };
        for nonterminal in &cfg.nonterminals {
            this.add(nonterminal.productions.iter().map(|&index| path_of(cfg, index)).collect());
        }
        this
    }

    pub fn len(&self) -> usize {
        self.rules.len()
    }

    pub fn paths(&self, rule: usize) -> Rc<[Path]> {
        self.rules[rule].clone()
    }

    fn add(&mut self, mut paths: Vec<Path>) -> usize {
        paths.sort_unstable();
        self.rules.push(paths.into());
        self.rules.len() - 1
    }

    /// Splits `child` around the empty path that has these decisions. With no decisions there is no such path.
    pub fn split(&mut self, child: Child, empty: &[Move]) -> Halves {
        let Some(rule) = child.rule.filter(|_| !empty.is_empty()) else {
            return [Some(child), None];
        };
        let key = (child, empty.to_vec());
        if let Some(&halves) = self.splits.get(&key) {
            return halves;
        }
        let mut sides = [Vec::new(), Vec::new()];
        for path in self.paths(rule).iter() {
            let n_same =
                path.moves.iter().zip(empty).take_while(|(own, other)| own == other).count();
            // The rule that has inlined this one counts its nodes.
            let n_nodes = if matches!(child.part, Part::Tokens(_)) { 0 } else { path.n_nodes };
            let path = Path { n_nodes, ..path.clone() };
            if let Some(&Move::Child(inner)) = path.moves.get(n_same) {
                for (side, half) in sides.iter_mut().zip(self.split(inner, &empty[n_same..])) {
                    if let Some(half) = half {
                        side.push_mut(path.clone()).moves[n_same] = Move::Child(half);
                    }
                }
            } else {
                let is_worse = path.moves[n_same..].cmp(&empty[n_same..]) == Ordering::Greater;
                sides[usize::from(is_worse)].push(path);
            }
        }
        let is_split = sides.iter().all(|side| !side.is_empty());
        let halves = sides.map(|side| match is_split {
            true => Some(Child { rule: Some(self.add(side)), is_half: true, ..child }),
            false => (!side.is_empty()).then_some(child),
        });
        self.splits.insert(key, halves);
        halves
    }
}

fn path_of(cfg: &Cfg, index: usize) -> Path {
    let production = &cfg.productions[index];
    let mut parts = production.rhs.iter().copied();
    let moves = production.steps.iter().map(|&step| match step {
        Step::Decision(rank) => Move::Decision(rank),
        Step::Child(written) => {
            let rule = match written {
                Part::Nonterminal(NonterminalId(rule)) => Some(rule),
                Part::Tokens(_) => None,
            };
            Move::Child(Child { rule, part: parts.next().unwrap_or(written), is_half: false })
        }
    });
    Path { moves: moves.collect(), production: index, n_nodes: cfg.n_nodes(production) }
}
