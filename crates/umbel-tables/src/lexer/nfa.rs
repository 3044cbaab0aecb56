//! An NFA whose branches are ordered as ANTLR orders them.
//!
//! References are written out, and so is the first recursion, which lets the DFA take a comment that
//! has no other inside it. A recursion at the end of a rule is a loop. Any other is a call.

use crate::lexer::Lexer;
use crate::{IndexSet, terminal_of};
use rustc_hash::{FxHashMap, FxHashSet};
use umbel_engine::tables::{LexNode, Symbol};
use umbel_grammar::{CharAtom, Effect, Pattern, Problem, Quantifier};

const MAX_NODES: usize = 4_000_000;
/// Bounds the recursion through nested patterns and references.
const MAX_DEPTH: usize = 1000;

/// The token that a match makes.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub terminal: Symbol,
    pub is_hidden: bool,
    /// An index into [`Nfa::effects`], where zero is the empty list.
    pub effects: usize,
}

/// Here the argument of a node that reads is an index into `sets`, and that of one that accepts is
/// an index into `matches`.
pub(super) struct Nfa<'a> {
    pub nodes: Vec<LexNode>,
    /// The first node of each token rule.
    pub starts: Vec<u32>,
    pub sets: IndexSet<&'a [(char, char)]>,
    pub matches: Vec<Match>,
    pub effects: IndexSet<Vec<Effect>>,
}

/// A rule that is being written out.
struct Expansion {
    rule: usize,
    next: u32,
    /// The nodes that are to lead back to its start.
    loops: Vec<u32>,
}

struct Builder<'a> {
    lexer: &'a Lexer,
    nfa: Nfa<'a>,
    open: Vec<Expansion>,
    is_within_recursion: bool,
    /// The calls of the current token rule that have no target yet, each with its rule.
    calls: Vec<(u32, usize)>,
}

impl<'a> Nfa<'a> {
    pub fn new(lexer: &'a Lexer) -> Result<Self, Problem> {
        let nfa = Self {
            nodes: Vec::new(),
            starts: Vec::new(),
            // Anchors need the line break in a class of its own.
            sets: IndexSet::from_iter([&[('\n', '\n')][..]]),
            matches: Vec::new(),
            effects: IndexSet::from_iter([Vec::new()]),
        };
        let mut builder =
            Builder { lexer, nfa, open: Vec::new(), is_within_recursion: false, calls: Vec::new() };
        for (index, rule) in lexer.rules.iter().enumerate().filter(|it| !it.1.is_fragment) {
            let too_large = || {
                rule.span.problem(format!(
                    "with its references written out, this rule nests more than {MAX_DEPTH} deep or \
                     takes the lexer past {MAX_NODES} steps"
                ))
            };
            let start = builder.token_rule(index).ok_or_else(too_large)?;
            let entries = builder.resolve_calls().ok_or_else(too_large)?;
            if entries.into_iter().any(|entry| builder.nfa.calls_itself_first(entry)) {
                return Err(rule.span.problem("a lexer rule cannot be left-recursive"));
            }
            builder.nfa.starts.push(start);
        }
        Ok(builder.nfa)
    }

    fn calls_itself_first(&self, entry: u32) -> bool {
        let (mut pending, mut seen) = (vec![entry], FxHashSet::default());
        while let Some(index) = pending.pop() {
            let node = self.nodes[index as usize];
            match node.kind {
                _ if !seen.insert(index) => {}
                LexNode::CALL if node.argument == entry => return true,
                LexNode::CALL => pending.push(node.argument),
                LexNode::TEST => pending.push(node.next),
                LexNode::BRANCH | LexNode::LAZY_BRANCH => {
                    pending.extend([node.argument, node.next])
                }
                _ => {}
            }
        }
        false
    }
}

/// Each method that returns a node returns `None` past a limit.
impl<'a> Builder<'a> {
    fn add(&mut self, kind: u32, argument: u32, next: u32) -> u32 {
        self.nfa.nodes.push(LexNode { kind, rule: self.nfa.starts.len() as u32, argument, next });
        self.nfa.nodes.len() as u32 - 1
    }

    fn token_rule(&mut self, rule: usize) -> Option<u32> {
        // A reference ignores commands, so one to this rule must not loop back to these accepts.
        self.open = vec![Expansion { rule, next: u32::MAX, loops: Vec::new() }];
        self.is_within_recursion = false;
        let alternatives = self.lexer.rules[rule].alternatives.iter().map(|alternative| {
            let accept = self.add(LexNode::ACCEPT, self.nfa.matches.len() as u32, 0);
            self.nfa.matches.push(Match {
                terminal: terminal_of(alternative.token) as Symbol,
                is_hidden: alternative.is_hidden,
                effects: self.nfa.effects.insert_full(alternative.effects.clone()).0,
            });
            self.build(&alternative.pattern, accept, 0)
        });
        let targets = alternatives.collect::<Option<_>>()?;
        self.branches(targets)
    }

    /// Builds each rule that is called, and returns their first nodes.
    fn resolve_calls(&mut self) -> Option<Vec<u32>> {
        let mut entries = FxHashMap::default();
        self.open.clear();
        self.is_within_recursion = true;
        while let Some((call, rule)) = self.calls.pop() {
            let entry = entries.get(&rule).copied().or_else(|| {
                let end = self.add(LexNode::RETURN, 0, 0);
                self.reference(rule, end, 0)
            })?;
            entries.insert(rule, entry);
            self.nfa.nodes[call as usize].argument = entry;
        }
        Some(entries.into_values().collect())
    }

    fn reference(&mut self, rule: usize, next: u32, depth: usize) -> Option<u32> {
        if let Some(index) = self.open.iter().position(|it| (it.rule, it.next) == (rule, next)) {
            let node = self.add(LexNode::BRANCH, 0, 0);
            self.open[index].loops.push(node);
            return Some(node);
        }
        let (is_recursive, was_within) =
            (self.open.iter().any(|it| it.rule == rule), self.is_within_recursion);
        if is_recursive && was_within {
            let call = self.add(LexNode::CALL, 0, next);
            self.calls.push((call, rule));
            return Some(call);
        }
        self.is_within_recursion |= is_recursive;
        self.open.push(Expansion { rule, next, loops: Vec::new() });
        let alternatives = self.lexer.rules[rule].alternatives.iter();
        let start = self.choice(alternatives.map(|it| &it.pattern), next, depth)?;
        self.is_within_recursion = was_within;
        for node in self.open.pop()?.loops {
            let node = &mut self.nfa.nodes[node as usize];
            (node.argument, node.next) = (start, start);
        }
        Some(start)
    }

    /// The node that matches `pattern` and goes on to `next`.
    fn build(&mut self, pattern: &'a Pattern<CharAtom>, next: u32, depth: usize) -> Option<u32> {
        if depth > MAX_DEPTH || self.nfa.nodes.len() > MAX_NODES {
            return None;
        }
        match pattern {
            Pattern::Atom(CharAtom::Chars(ranges)) => {
                let set = self.nfa.sets.insert_full(ranges).0;
                Some(self.add(LexNode::CHARS, set as u32, next))
            }
            Pattern::Atom(CharAtom::Eof) => Some(self.add(LexNode::EOF, 0, next)),
            Pattern::Atom(CharAtom::Test(way)) => {
                Some(self.add(LexNode::TEST, crate::hooks::way_of(*way), next))
            }
            Pattern::Atom(CharAtom::Rule(rule)) => self.reference(*rule, next, depth),
            Pattern::Choice(parts) => self.choice(parts.iter(), next, depth),
            Pattern::Sequence(parts) => {
                parts.iter().rev().try_fold(next, |next, part| self.build(part, next, depth + 1))
            }
            &Pattern::Repeat { ref body, quantifier, is_greedy } => {
                let kind = if is_greedy { LexNode::BRANCH } else { LexNode::LAZY_BRANCH };
                let branch = self.add(kind, 0, 0);
                let after = if quantifier == Quantifier::Optional { next } else { branch };
                let body = self.build(body, after, depth + 1)?;
                let node = &mut self.nfa.nodes[branch as usize];
                (node.argument, node.next) = if is_greedy { (body, next) } else { (next, body) };
                Some(if quantifier == Quantifier::Plus { body } else { branch })
            }
        }
    }

    fn choice(
        &mut self,
        parts: impl Iterator<Item = &'a Pattern<CharAtom>>,
        next: u32,
        depth: usize,
    ) -> Option<u32> {
        let targets = parts.map(|part| self.build(part, next, depth + 1)).collect::<Option<_>>()?;
        self.branches(targets)
    }

    fn branches(&mut self, targets: Vec<u32>) -> Option<u32> {
        targets.into_iter().rev().reduce(|later, first| self.add(LexNode::BRANCH, first, later))
    }
}
