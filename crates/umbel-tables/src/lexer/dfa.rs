//! The subset construction, over ordered lists of threads.
//!
//! Order is what makes non-greedy loops work beside longest match: once a rule accepts, its later
//! threads that have crossed a non-greedy branch die.

use super::classes::Classes;
use super::nfa::{Match, Nfa, Node};
use crate::{IndexSet, too_large};
use rustc_hash::FxHashMap;
use umbel_grammar::{Effect, Grammar, Problem};

const MAX_STATES: usize = 200_000;

#[derive(Clone)]
pub(super) struct State {
    pub mode: usize,
    /// By class.
    pub targets: Vec<Option<u32>>,
    pub accepts: Option<Match>,
    /// What it accepts if the input ends here.
    pub accepts_at_eof: Option<Match>,
}

pub(crate) struct Dfa {
    pub(super) classes: Classes,
    pub(super) states: Vec<State>,
    /// For each mode, its start within a line and its start at the beginning of one.
    pub(super) starts: Vec<[usize; 2]>,
    pub(super) effects: IndexSet<Vec<Effect>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thread {
    node: u32,
    is_non_greedy: bool,
}

impl Dfa {
    pub fn new(grammar: &Grammar) -> Result<Self, Problem> {
        let nfa = Nfa::new(grammar)?;
        let classes = Classes::new(&nfa.sets);
        let mut stepper = Stepper {
            nfa: &nfa,
            visits: vec![[0; 2]; nfa.nodes.len()],
            visit: 0,
            pending: Vec::new(),
        };
        let mut lists = IndexSet::default();
        let rules = || grammar.lexer_rules.iter().filter(|rule| !rule.is_fragment).zip(&nfa.starts);
        let mut start = |mode, is_line_start| {
            let tried = rules().filter(|(rule, _)| {
                rule.modes.contains(&mode) && (is_line_start || !rule.is_anchored)
            });
            lists
                .insert_full((
                    mode,
                    stepper.spread(tried.map(|(_, &node)| Thread { node, is_non_greedy: false })),
                ))
                .0
        };
        let starts =
            (0..grammar.modes.len()).map(|mode| [start(mode, false), start(mode, true)]).collect();

        let (mut states, mut seeds) = (Vec::new(), vec![Vec::new(); classes.len]);
        let mut targets_by_seeds = vec![FxHashMap::default(); grammar.modes.len()];
        while let Some((mode, threads)) = lists.get_index(states.len()).cloned() {
            if lists.len() > MAX_STATES {
                return Err(too_large(&format!("more than {MAX_STATES} lexer states")));
            }
            let mut at_eof = Vec::new();
            for thread in &threads {
                match nfa.nodes[thread.node as usize] {
                    Node::Chars { set, next } => classes.of_set[set]
                        .ones()
                        .for_each(|class| seeds[class].push(Thread { node: next, ..*thread })),
                    Node::Eof { next } => at_eof.push(Thread { node: next, ..*thread }),
                    _ => {}
                }
            }
            let at_eof = stepper.spread(at_eof.into_iter());
            // Many moves have the same seeds, and spreading them is the costly part.
            let targets = seeds.iter_mut().map(|seeds| {
                let target = targets_by_seeds[mode].get(seeds).copied().unwrap_or_else(|| {
                    let next = stepper.spread(seeds.iter().copied());
                    let target =
                        (!next.is_empty()).then(|| lists.insert_full((mode, next)).0 as u32);
                    *targets_by_seeds[mode].entry(seeds.clone()).or_insert(target)
                });
                seeds.clear();
                target
            });
            let accepts = first_match(&nfa, &threads);
            states.push(State {
                mode,
                targets: targets.collect(),
                accepts,
                accepts_at_eof: first_match(&nfa, &at_eof).or(accepts),
            });
        }
        Ok(Self { classes, states, starts, effects: nfa.effects })
    }
}

fn first_match(nfa: &Nfa, threads: &[Thread]) -> Option<Match> {
    threads.iter().find_map(|thread| match nfa.nodes[thread.node as usize] {
        Node::Accept(found) => Some(found),
        _ => None,
    })
}

struct Stepper<'a> {
    nfa: &'a Nfa<'a>,
    /// When each thread was last seen.
    visits: Vec<[usize; 2]>,
    visit: usize,
    pending: Vec<Thread>,
}

impl Stepper<'_> {
    /// Follows every branch from `seeds`, in order, up to the nodes that read or accept.
    fn spread(&mut self, seeds: impl Iterator<Item = Thread>) -> Vec<Thread> {
        self.visit += 1;
        let (mut threads, mut accepting_rule) = (Vec::new(), None);
        for seed in seeds {
            let rule = Some(self.nfa.rules[seed.node as usize]);
            if seed.is_non_greedy && rule == accepting_rule {
                continue;
            }
            self.pending.push(seed);
            while let Some(thread) = self.pending.pop() {
                let visit =
                    &mut self.visits[thread.node as usize][usize::from(thread.is_non_greedy)];
                if std::mem::replace(visit, self.visit) == self.visit {
                    continue;
                }
                match &self.nfa.nodes[thread.node as usize] {
                    Node::Branch { targets, is_greedy } => {
                        let is_non_greedy = thread.is_non_greedy || !is_greedy;
                        self.pending.extend(
                            targets.iter().rev().map(|&node| Thread { node, is_non_greedy }),
                        );
                    }
                    Node::Accept(_) => {
                        accepting_rule = rule;
                        threads.push(thread);
                    }
                    _ if thread.is_non_greedy && rule == accepting_rule => {}
                    _ => threads.push(thread),
                }
            }
        }
        threads
    }
}
