//! Keeps each labelled rule as an automaton over its children, for the tree to find labels with.
//!
//! Of the ways through a rule that have the same children, ANTLR takes the first. So labels can be
//! worked out from a node when they are wanted, and cost parsing nothing.

use crate::lower::{has_right_operand, is_operator};
use crate::{IndexSet, terminal_of};
use umbel_engine::tables::{LabelNode, LabelledRule};
use umbel_grammar::{Element, Grammar, Pattern, Quantifier, RuleAtom, RuleId};

#[derive(Default)]
pub(crate) struct Labels<'a> {
    pub rules: Vec<LabelledRule>,
    pub nodes: Vec<LabelNode>,
    pub kinds: Vec<u16>,
    /// They follow the rules in the tables' names.
    pub names: IndexSet<&'a str>,
    code: Option<&'a umbel_grammar::Code>,
    n_terminals: usize,
    first_name: usize,
}

fn has_label(pattern: &Pattern<Element>) -> bool {
    match pattern {
        Pattern::Atom(element) => element.label.is_some(),
        Pattern::Sequence(parts) | Pattern::Choice(parts) => parts.iter().any(has_label),
        Pattern::Repeat { body, .. } => has_label(body),
    }
}

impl<'a> Labels<'a> {
    pub fn new(grammar: &'a Grammar, n_terminals: usize) -> Self {
        let mut this = Self {
            code: Some(&grammar.code),
            n_terminals,
            first_name: n_terminals + grammar.rules.len() + 1,
            ..Self::default()
        };
        for (index, rule) in grammar.rules.iter().enumerate() {
            let mut alternatives: Vec<_> = rule.alternatives.iter().collect();
            if !alternatives
                .iter()
                .any(|it| it.label.is_some() || it.elements.iter().any(has_label))
            {
                this.rules.push(LabelledRule::default());
                continue;
            }
            // Suffix operators are tried after binary ones.
            let (id, first_node) = (RuleId(index), this.nodes.len() as u32);
            alternatives.sort_by_key(|it| is_operator(it, id) && !has_right_operand(it, id));
            let firsts = alternatives.into_iter().map(|alternative| {
                let label = this.name(&alternative.label);
                let end = this.add(LabelNode { label, ..LabelNode::END });
                this.sequence(&alternative.elements, end)
            });
            let firsts = firsts.collect();
            let start = this.branches(firsts);
            this.rules.push(LabelledRule {
                start,
                first_node,
                n_nodes: this.nodes.len() as u32 - first_node,
            });
        }
        // That of error nodes.
        this.rules.push(LabelledRule::default());
        this
    }

    fn name(&mut self, label: &'a Option<String>) -> u32 {
        let index = label.as_deref().map(|label| self.names.insert_full(label).0);
        index.map_or(LabelNode::NONE, |index| (self.first_name + index) as u32)
    }

    fn add(&mut self, node: LabelNode) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn branches(&mut self, targets: Vec<u32>) -> u32 {
        let branch = |other, next| self.add(LabelNode { next, other, ..LabelNode::END });
        targets.into_iter().rev().reduce(branch).unwrap_or(LabelNode::NONE)
    }

    fn sequence(&mut self, parts: &'a [Pattern<Element>], next: u32) -> u32 {
        parts.iter().rev().fold(next, |next, part| self.build(part, next))
    }

    /// The node that matches `pattern` and goes on to `next`.
    fn build(&mut self, pattern: &'a Pattern<Element>, next: u32) -> u32 {
        match pattern {
            Pattern::Atom(Element { atom: RuleAtom::Guard(_), .. }) => next,
            Pattern::Atom(Element { atom, label, .. }) => {
                let start = self.kinds.len() as u32;
                match atom {
                    RuleAtom::Rule(rule) => self.kinds.push((self.n_terminals + rule.0) as u16),
                    RuleAtom::Guard(_) => {}
                    RuleAtom::Tokens(tokens) => {
                        self.kinds.extend(
                            self.code
                                .iter()
                                .flat_map(|it| it.with_variants(tokens))
                                .map(|token| terminal_of(token) as u16),
                        );
                    }
                }
                let (label, kinds) = (self.name(label), [start, self.kinds.len() as u32]);
                self.add(LabelNode { kinds, label, next, ..LabelNode::END })
            }
            Pattern::Sequence(parts) => self.sequence(parts, next),
            Pattern::Choice(parts) => {
                let targets = parts.iter().map(|part| self.build(part, next)).collect();
                self.branches(targets)
            }
            &Pattern::Repeat { ref body, quantifier, is_greedy } => {
                let branch = self.add(LabelNode::END);
                let body = self
                    .build(body, if quantifier == Quantifier::Optional { next } else { branch });
                let node = &mut self.nodes[branch as usize];
                (node.next, node.other) = if is_greedy { (body, next) } else { (next, body) };
                if quantifier == Quantifier::Plus { body } else { branch }
            }
        }
    }
}
