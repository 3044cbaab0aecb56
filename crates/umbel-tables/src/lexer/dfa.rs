//! The subset construction, over ordered lists of threads.

use super::classes::Classes;
use super::nfa::{Match, Nfa};
use crate::lexer::Lexer;
use crate::{IndexSet, too_large};
use rustc_hash::FxHashMap;
use umbel_engine::tables::LexNode;
use umbel_engine::{Spread, Thread};
use umbel_grammar::Problem;

const MAX_STATES: usize = 200_000;

#[derive(Clone)]
pub(super) struct State {
    pub mode: usize,
    /// Whether a line break leads here, in a lexer with anchors.
    pub is_after_break: bool,
    /// By class.
    pub targets: Vec<Option<u32>>,
    pub accepts: Option<Match>,
    /// What it accepts if the input ends here.
    pub accepts_at_eof: Option<Match>,
    /// Its threads, if any of them is at a call. It then has no targets.
    pub calling: Vec<Thread>,
    /// Or else the first test that one is at, and the states if that holds and if not. It has no targets either.
    pub test: Option<(u32, [usize; 2])>,
}

pub(crate) struct Dfa<'a> {
    pub(super) classes: Classes,
    pub(super) states: Vec<State>,
    /// For each mode, its start within a line and its start at the beginning of one.
    pub(super) starts: Vec<[usize; 2]>,
    pub(super) nfa: Nfa<'a>,
}

impl<'a> Dfa<'a> {
    pub fn new(lexer: &'a Lexer) -> Result<Self, Problem> {
        let nfa = Nfa::new(lexer)?;
        let classes = Classes::new(&nfa.sets);
        let mut stepper = Stepper {
            nodes: &nfa.nodes,
            threads: Vec::new(),
            visits: vec![[0; 2]; nfa.nodes.len()],
            visit: 0,
            pending: Vec::new(),
        };
        let mut lists = IndexSet::default();
        let rules = || lexer.rules.iter().filter(|rule| !rule.is_fragment).zip(&nfa.starts);
        let mut start = |mode, is_line_start| {
            let tried = rules().filter(|(rule, _)| {
                rule.modes.contains(&mode) && (is_line_start || !rule.is_anchored)
            });
            lists
                .insert_full((
                    mode,
                    false,
                    stepper.step(tried.map(|(_, &node)| Thread { node, ..Thread::default() })),
                ))
                .0
        };
        let starts =
            (0..lexer.modes.len()).map(|mode| [start(mode, false), start(mode, true)]).collect();

        let (mut states, mut seeds) = (Vec::new(), vec![Vec::new(); classes.len]);
        let mut targets_by_seeds = vec![FxHashMap::default(); 2 * lexer.modes.len()];
        let has_anchors = lexer.rules.iter().any(|rule| rule.is_anchored);
        // The NFA's first set is the line break alone.
        let break_class = classes.of_set[0].minimum().filter(|_| has_anchors);
        while let Some((mode, is_after_break, threads)) = lists.get_index(states.len()).cloned() {
            if lists.len() > MAX_STATES {
                return Err(too_large(&format!("more than {MAX_STATES} lexer states")));
            }
            let mut at_eof = Vec::new();
            let node_of = |thread: &Thread| nfa.nodes[thread.node as usize];
            let has_call = threads.iter().any(|it| node_of(it).kind == LexNode::CALL);
            let tested =
                threads.iter().map(node_of).find(|it| it.kind == LexNode::TEST && !has_call);
            let test = tested.map(|test| {
                let after = [true, false].map(|holds| {
                    let seeds = threads.iter().filter_map(|it| match node_of(it) {
                        own if (own.kind, own.argument) != (test.kind, test.argument) => Some(*it),
                        own => holds.then_some(Thread { node: own.next, ..*it }),
                    });
                    lists.insert_full((mode, is_after_break, stepper.step(seeds))).0
                });
                (test.argument, after)
            });
            for thread in threads.iter().filter(|_| !has_call && test.is_none()) {
                let node = nfa.nodes[thread.node as usize];
                let moved = Thread { node: node.next, ..*thread };
                match node.kind {
                    LexNode::CHARS => classes.of_set[node.argument as usize]
                        .ones()
                        .for_each(|class| seeds[class].push(moved)),
                    LexNode::EOF => at_eof.push(moved),
                    _ => {}
                }
            }
            let at_eof = stepper.step(at_eof.into_iter());
            if at_eof.iter().any(|it| node_of(it).kind == LexNode::TEST) {
                return Err(Problem::new("a lexer's predicate cannot come after `EOF`"));
            }
            // Many moves have the same seeds, and spreading them is the costly part.
            let targets = seeds.iter_mut().enumerate().map(|(class, seeds)| {
                let is_break = Some(class) == break_class;
                let known = &mut targets_by_seeds[2 * mode + usize::from(is_break)];
                let target = known.get(seeds).copied().unwrap_or_else(|| {
                    let next = stepper.step(seeds.iter().copied());
                    let target = (!next.is_empty())
                        .then(|| lists.insert_full((mode, is_break, next)).0 as u32);
                    *known.entry(seeds.clone()).or_insert(target)
                });
                seeds.clear();
                target
            });
            let accepts = first_match(&nfa, &threads).filter(|_| test.is_none());
            states.push(State {
                mode,
                is_after_break,
                test,
                targets: targets.collect(),
                accepts,
                accepts_at_eof: first_match(&nfa, &at_eof).or(accepts),
                calling: if has_call { threads } else { Vec::new() },
            });
        }
        Ok(Self { classes, states, starts, nfa })
    }
}

fn first_match(nfa: &Nfa, threads: &[Thread]) -> Option<Match> {
    let mut nodes = threads.iter().map(|thread| nfa.nodes[thread.node as usize]);
    nodes.find(|node| node.kind == LexNode::ACCEPT).map(|node| nfa.matches[node.argument as usize])
}

struct Stepper<'a> {
    nodes: &'a [LexNode],
    /// When each thread was last seen.
    visits: Vec<[usize; 2]>,
    visit: usize,
    pending: Vec<Thread>,
    threads: Vec<Thread>,
}

impl Stepper<'_> {
    fn step(&mut self, seeds: impl Iterator<Item = Thread>) -> Vec<Thread> {
        self.visit += 1;
        self.spread(self.nodes, seeds);
        std::mem::take(&mut self.threads)
    }
}

impl Spread for Stepper<'_> {
    fn push(&mut self, thread: Thread) -> Option<()> {
        self.pending.push(thread);
        Some(())
    }

    fn pop(&mut self) -> Option<Thread> {
        self.pending.pop()
    }

    fn is_new(&mut self, thread: Thread) -> Option<bool> {
        let visit = &mut self.visits[thread.node as usize][usize::from(thread.is_lazy)];
        Some(std::mem::replace(visit, self.visit) != self.visit)
    }

    fn keep(&mut self, thread: Thread) -> Option<()> {
        self.threads.push(thread);
        Some(())
    }

    fn follow(&mut self, _: Thread, _: LexNode) -> Option<bool> {
        Some(false)
    }
}
