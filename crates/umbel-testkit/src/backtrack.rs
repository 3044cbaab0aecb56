//! The plainest reading of ANTLR's rules: try every decision in order, and keep the first parse.

use crate::random_grammar::{Alternative, Element, RandomGrammar};
use std::cell::{Cell, RefCell};

/// Backtracking takes exponential time, so it gives up after this many steps.
const MAX_STEPS: usize = 100_000;

/// What a text comes to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The tree, as ANTLR's `toStringTree` prints it.
    Tree(String),
    /// The index of the first letter that no parse takes, and the letters that one would take there.
    Error(usize, Vec<u8>),
}

/// Goes on from an index with the children so far, and says whether the whole parse succeeded.
type Then<'a> = &'a dyn Fn(usize, &str) -> bool;

struct Search<'a> {
    grammar: &'a RandomGrammar,
    text: &'a [u8],
    n_steps: Cell<usize>,
    furthest: RefCell<(usize, Vec<u8>)>,
}

impl RandomGrammar {
    /// The verdict on `letters`, for a grammar that ANTLR accepts; `None` if it takes too long.
    pub fn backtrack(&self, letters: &[u8]) -> Option<Verdict> {
        let search = Search {
            grammar: self,
            text: letters,
            n_steps: Cell::new(0),
            furthest: RefCell::default(),
        };
        let tree = RefCell::new(None);
        search.rule(0, 0, 0, &|index, node| {
            search.expect(index, &|_| false);
            index == letters.len() && tree.replace(Some(format!("(s{node} <EOF>)"))).is_none()
        });
        let (index, mut expected) = search.furthest.into_inner();
        expected.sort_unstable();
        expected.dedup();
        (search.n_steps.get() < MAX_STEPS)
            .then(|| tree.into_inner().map_or(Verdict::Error(index, expected), Verdict::Tree))
    }
}

impl Search<'_> {
    fn expect(&self, index: usize, takes: &dyn Fn(u8) -> bool) {
        let mut furthest = self.furthest.borrow_mut();
        if index > furthest.0 {
            *furthest = (index, Vec::new());
        }
        if index == furthest.0 {
            furthest.1.extend(self.grammar.letters.iter().copied().filter(|&letter| takes(letter)));
        }
    }

    /// Passes on the rule's node, with a space before it.
    fn rule(&self, rule: usize, level: usize, index: usize, then: Then) -> bool {
        let primaries =
            self.alternatives(rule).filter(|(alternative, _)| !alternative.starts_with(rule));
        primaries.into_iter().any(|(primary, precedence)| {
            self.body(rule, primary, precedence, index, "", &|index, node| {
                self.operators(rule, level, index, node, then)
            })
        })
    }

    fn alternatives(&self, rule: usize) -> impl Iterator<Item = (&Alternative, usize)> {
        let alternatives = &self.grammar.rules[rule];
        alternatives.iter().zip((1..=alternatives.len()).rev())
    }

    fn operators(&self, rule: usize, level: usize, index: usize, left: &str, then: Then) -> bool {
        let allowed = || {
            self.alternatives(rule)
                .filter(|&(it, precedence)| it.starts_with(rule) && precedence >= level)
        };
        let binaries = allowed().filter(|(it, _)| it.ends_with(rule));
        let mut operators = binaries.chain(allowed().filter(|(it, _)| !it.ends_with(rule)));
        operators.any(|(operator, precedence)| {
            let operand_level = precedence + usize::from(!operator.is_right_associative);
            self.body(rule, operator, operand_level, index, left, &|index, node| {
                self.operators(rule, level, index, node, then)
            })
        }) || then(index, left)
    }

    /// Parses an alternative, without its left operand if it has one, and passes on its node.
    fn body(
        &self,
        rule: usize,
        alternative: &Alternative,
        operand_level: usize,
        index: usize,
        left: &str,
        then: Then,
    ) -> bool {
        let close = |index, children: &str| match children {
            "" => then(index, &format!(" r{rule}")),
            _ => then(index, &format!(" (r{rule}{children})")),
        };
        let elements = &alternative.elements[usize::from(alternative.starts_with(rule))..];
        if !alternative.ends_with(rule) {
            return self.sequence(elements, index, left, &close);
        }
        self.sequence(&elements[..elements.len() - 1], index, left, &|index, children| {
            self.rule(rule, operand_level, index, &|index, node| {
                close(index, &format!("{children}{node}"))
            })
        })
    }

    fn sequence(&self, elements: &[Element], index: usize, children: &str, then: Then) -> bool {
        let Some((first, rest)) = elements.split_first() else { return then(index, children) };
        self.element(first, index, children, &|index, children| {
            self.sequence(rest, index, children, then)
        })
    }

    fn element(&self, element: &Element, index: usize, children: &str, then: Then) -> bool {
        if self.n_steps.replace(self.n_steps.get() + 1) >= MAX_STEPS {
            return false;
        }
        match element {
            Element::Rule(rule) => {
                self.rule(*rule, 0, index, &|index, node| then(index, &format!("{children}{node}")))
            }
            Element::Block(alternatives) => {
                alternatives.iter().any(|it| self.sequence(it, index, children, then))
            }
            &Element::Repeat { ref body, may_skip, may_loop, is_greedy } => {
                let more =
                    Element::Repeat { body: body.clone(), may_skip: true, may_loop, is_greedy };
                let again = |index, children: &str| self.element(&more, index, children, then);
                let enter =
                    || self.element(body, index, children, if may_loop { &again } else { then });
                let leave = || may_skip && then(index, children);
                if is_greedy {
                    enter() || leave()
                } else {
                    [&leave as &dyn Fn() -> bool, &enter].iter().any(|go| go())
                }
            }
            _ => {
                self.expect(index, &|letter| element.takes(letter));
                let letter = self.text.get(index).filter(|&&letter| element.takes(letter));
                letter.is_some_and(|&letter| {
                    then(index + 1, &format!("{children} {}", char::from(letter)))
                })
            }
        }
    }
}
