//! An NFA whose branches are ordered as ANTLR orders them, with references inlined.

use crate::{IndexSet, terminal_of};
use umbel_engine::tables::Symbol;
use umbel_grammar::{CharAtom, Effect, Grammar, Pattern, Problem, Quantifier};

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

pub(super) enum Node {
    Chars { set: usize, next: u32 },
    Eof { next: u32 },
    Branch { targets: Vec<u32>, is_greedy: bool },
    Accept(Match),
}

pub(super) struct Nfa<'a> {
    grammar: &'a Grammar,
    pub nodes: Vec<Node>,
    /// For each node, the token rule that it belongs to.
    pub rules: Vec<u32>,
    /// The first node of each token rule.
    pub starts: Vec<u32>,
    pub sets: IndexSet<&'a [(char, char)]>,
    pub effects: IndexSet<Vec<Effect>>,
}

impl<'a> Nfa<'a> {
    pub fn new(grammar: &'a Grammar) -> Result<Self, Problem> {
        let mut nfa = Self {
            grammar,
            nodes: Vec::new(),
            rules: Vec::new(),
            starts: Vec::new(),
            // Anchors need the line break in a class of its own.
            sets: IndexSet::from_iter([&[('\n', '\n')][..]]),
            effects: IndexSet::from_iter([Vec::new()]),
        };
        for rule in grammar.lexer_rules.iter().filter(|rule| !rule.is_fragment) {
            let targets = rule.alternatives.iter().map(|alternative| {
                let terminal = terminal_of(alternative.token) as Symbol;
                let effects = nfa.effects.insert_full(alternative.effects.clone()).0;
                let accept = nfa.add(Node::Accept(Match {
                    terminal,
                    is_hidden: alternative.is_hidden,
                    effects,
                }));
                nfa.build(&alternative.pattern, accept, 0)
            });
            let targets = targets.collect::<Option<_>>().ok_or_else(|| {
                rule.span.problem(format!(
                    "with its references written out, this rule nests more than {MAX_DEPTH} deep or \
                     takes the lexer past {MAX_NODES} steps"
                ))
            })?;
            let start = nfa.add(Node::Branch { targets, is_greedy: true });
            nfa.starts.push(start);
        }
        Ok(nfa)
    }

    fn add(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.rules.push(self.starts.len() as u32);
        self.nodes.len() as u32 - 1
    }

    /// The node that matches `pattern` and goes on to `next`; `None` past a limit.
    fn build(&mut self, pattern: &'a Pattern<CharAtom>, next: u32, depth: usize) -> Option<u32> {
        if depth > MAX_DEPTH || self.nodes.len() > MAX_NODES {
            return None;
        }
        let node = match pattern {
            Pattern::Atom(CharAtom::Chars(ranges)) => {
                Node::Chars { set: self.sets.insert_full(ranges).0, next }
            }
            Pattern::Atom(CharAtom::Eof) => Node::Eof { next },
            Pattern::Atom(CharAtom::Rule(rule)) => {
                let alternatives = &self.grammar.lexer_rules[*rule].alternatives;
                self.choice(
                    alternatives.iter().map(|alternative| &alternative.pattern),
                    next,
                    depth,
                )?
            }
            Pattern::Choice(parts) => self.choice(parts.iter(), next, depth)?,
            Pattern::Sequence(parts) => {
                return parts
                    .iter()
                    .rev()
                    .try_fold(next, |next, part| self.build(part, next, depth + 1));
            }
            &Pattern::Repeat { ref body, quantifier, is_greedy } => {
                let branch = self.add(Node::Branch { targets: Vec::new(), is_greedy });
                let body = self.build(
                    body,
                    if quantifier == Quantifier::Optional { next } else { branch },
                    depth + 1,
                )?;
                let targets = if is_greedy { vec![body, next] } else { vec![next, body] };
                self.nodes[branch as usize] = Node::Branch { targets, is_greedy };
                return Some(if quantifier == Quantifier::Plus { body } else { branch });
            }
        };
        Some(self.add(node))
    }

    fn choice(
        &mut self,
        parts: impl Iterator<Item = &'a Pattern<CharAtom>>,
        next: u32,
        depth: usize,
    ) -> Option<Node> {
        let targets = parts.map(|part| self.build(part, next, depth + 1)).collect::<Option<_>>()?;
        Some(Node::Branch { targets, is_greedy: true })
    }
}
