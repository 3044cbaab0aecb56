//! Small random grammars, mostly ambiguous, and sentences for them.
//!
//! The tokens are the letters `a` to `e`, or three of them and two pairs of brackets, with any number of spaces between. Rule `i` is `ri`.

use crate::{Rng, pick};
use std::fmt;

const LETTERS: [u8; 5] = *b"abcde";

#[derive(Clone)]
pub(crate) enum Element {
    Letter(u8),
    /// Any letter but this one.
    Not(u8),
    Rule(usize),
    Block(Vec<Vec<Element>>),
    Repeat {
        body: Box<Element>,
        may_skip: bool,
        may_loop: bool,
        is_greedy: bool,
    },
}

impl Element {
    pub fn takes(&self, letter: u8) -> bool {
        matches!(*self, Self::Letter(own) if own == letter)
            || matches!(*self, Self::Not(other) if other != letter)
    }
}

#[derive(Clone)]
pub(crate) struct Alternative {
    pub elements: Vec<Element>,
    pub is_right_associative: bool,
}

impl Alternative {
    pub fn starts_with(&self, rule: usize) -> bool {
        matches!(self.elements.first(), Some(&Element::Rule(first)) if first == rule)
    }

    pub fn ends_with(&self, rule: usize) -> bool {
        matches!(self.elements[..], [_, .., Element::Rule(last)] if last == rule)
    }
}

/// A grammar whose start rule is `s : r0 EOF ;`. `Display` gives its `.g4` text.
#[derive(Clone)]
pub struct RandomGrammar {
    pub(crate) rules: Vec<Vec<Alternative>>,
    pub(crate) letters: &'static [u8],
}

impl RandomGrammar {
    /// Any context-free grammar in which every rule can match something: it may have cycles, and
    /// hidden or indirect left recursion.
    pub fn any(rng: &mut Rng) -> Self {
        loop {
            let n_rules = rng.usize(1..=4);
            let rules = (0..n_rules).map(|rule| {
                (0..rng.usize(1..=4)).map(|_| alternative(rng, rule, n_rules)).collect()
            });
            let grammar = Self { rules: rules.collect(), letters: &LETTERS };
            if grammar.rules_where(true).iter().all(|&is_productive| is_productive) {
                return grammar;
            }
        }
    }

    /// A grammar that ANTLR accepts.
    pub fn for_antlr(rng: &mut Rng) -> Self {
        std::iter::repeat_with(|| Self::any(rng))
            .find(Self::suits_antlr)
            .expect("the search is endless")
    }

    /// A text that the grammar derives, unless that would take more than `max_len` letters.
    pub fn sentence(&self, rng: &mut Rng, max_len: usize) -> Option<Vec<u8>> {
        let (mut letters, start) = (Vec::new(), Element::Rule(0));
        let mut pending = vec![&start];
        for _ in 0..20 * max_len {
            let Some(element) = pending.pop() else {
                return (letters.len() <= max_len).then_some(letters);
            };
            match element {
                Element::Rule(rule) => {
                    pending.extend(rng.choice(&self.rules[*rule])?.elements.iter().rev())
                }
                Element::Block(alternatives) => {
                    pending.extend(rng.choice(alternatives)?.iter().rev())
                }
                Element::Repeat { body, may_skip, may_loop, .. } => {
                    let most = if *may_loop { 1 + max_len / 6 } else { 1 };
                    pending.extend(std::iter::repeat_n(
                        &**body,
                        rng.usize(usize::from(!may_skip)..=most),
                    ));
                }
                _ => letters.extend(
                    std::iter::repeat_with(|| pick(rng, self.letters))
                        .find(|&it| element.takes(it)),
                ),
            }
        }
        None
    }

    /// Up to `n_texts` sentences, of which about a third are then changed at one place.
    pub fn texts(&self, rng: &mut Rng, n_texts: usize, max_len: usize) -> Vec<Vec<u8>> {
        let mut texts = Vec::new();
        for _ in 0..4 * n_texts {
            let Some(mut letters) = self.sentence(rng, max_len) else { continue };
            if rng.u8(..3) == 0 {
                let start = rng.usize(..=letters.len());
                let end = letters.len().min(start + rng.usize(..2));
                letters.splice(start..end, rng.bool().then(|| pick(rng, self.letters)));
            }
            if !texts.contains(&letters) {
                texts.push(letters);
            }
        }
        texts.truncate(n_texts);
        texts
    }

    /// The rules that can match some text, or with `has_letters` false, the empty text.
    fn rules_where(&self, has_letters: bool) -> Vec<bool> {
        let mut known = vec![false; self.rules.len()];
        for _ in 0..self.rules.len() {
            let matches = |it: &Alternative| {
                it.elements.iter().all(|element| can_match(element, &known, has_letters))
            };
            known =
                self.rules.iter().map(|alternatives| alternatives.iter().any(matches)).collect();
        }
        known
    }

    /// ANTLR refuses loops that can match nothing, and left recursion that is not direct.
    pub(crate) fn suits_antlr(&self) -> bool {
        let nullable = self.rules_where(false);
        let mut corners = vec![Vec::new(); self.rules.len()];
        for (rule, alternatives) in self.rules.iter().enumerate() {
            for alternative in alternatives {
                let is_operator = alternative.starts_with(rule);
                let elements = &alternative.elements[usize::from(is_operator)..];
                let mut own = Vec::new();
                let is_nullable = add_corners(elements, &nullable, &mut own);
                corners[rule].extend(own.into_iter().filter(|_| !is_operator || nullable[rule]));
                if (is_operator && is_nullable)
                    || elements.iter().any(|element| has_empty_loop(element, &nullable))
                {
                    return false;
                }
            }
        }
        (0..self.rules.len()).all(|rule| {
            let mut reached = corners[rule].clone();
            for _ in 0..self.rules.len() {
                reached.extend(reached.clone().iter().flat_map(|&other| &corners[other]));
                reached.sort_unstable();
                reached.dedup();
            }
            !reached.contains(&rule)
        })
    }
}

fn alternative(rng: &mut Rng, rule: usize, n_rules: usize) -> Alternative {
    let mut elements = sequence(rng, n_rules, 0);
    // Operators would be too rare by chance.
    match rng.u8(..10) {
        0 | 1 => {
            elements =
                vec![Element::Rule(rule), Element::Letter(pick(rng, &LETTERS)), Element::Rule(rule)]
        }
        2 => elements.insert(0, Element::Rule(rule)),
        3 => elements.push(Element::Rule(rule)),
        _ => {}
    }
    Alternative { elements, is_right_associative: rng.u8(..5) == 0 }
}

fn sequence(rng: &mut Rng, n_rules: usize, depth: usize) -> Vec<Element> {
    let element = |rng: &mut Rng| {
        let atom = match rng.u8(..20) {
            0 => Element::Not(pick(rng, &LETTERS)),
            1..4 if depth < 2 => Element::Block(
                (0..rng.u8(1..4)).map(|_| sequence(rng, n_rules, depth + 1)).collect(),
            ),
            4..11 => Element::Rule(rng.usize(..n_rules)),
            _ => Element::Letter(pick(rng, &LETTERS)),
        };
        let (may_skip, may_loop) =
            pick(rng, &[(true, false), (true, false), (true, true), (false, true)]);
        let is_greedy = rng.u8(..6) > 0;
        if rng.u8(..4) == 0 {
            Element::Repeat { body: Box::new(atom), may_skip, may_loop, is_greedy }
        } else {
            atom
        }
    };
    (0..pick(rng, &[0, 1, 1, 1, 2, 2, 2, 3, 3, 4])).map(|_| element(rng)).collect()
}

fn can_match(element: &Element, rules: &[bool], has_letters: bool) -> bool {
    match element {
        Element::Letter(_) | Element::Not(_) => has_letters,
        Element::Rule(rule) => rules[*rule],
        Element::Block(alternatives) => {
            alternatives.iter().any(|it| it.iter().all(|it| can_match(it, rules, has_letters)))
        }
        Element::Repeat { body, may_skip, .. } => *may_skip || can_match(body, rules, has_letters),
    }
}

/// Adds the rules that `elements` can start with, and returns whether they can match nothing.
fn add_corners(elements: &[Element], nullable: &[bool], corners: &mut Vec<usize>) -> bool {
    elements.iter().all(|element| {
        match element {
            Element::Rule(rule) => corners.push(*rule),
            Element::Block(alternatives) => {
                alternatives.iter().for_each(|it| _ = add_corners(it, nullable, corners))
            }
            Element::Repeat { body, .. } => {
                _ = add_corners(std::slice::from_ref(body), nullable, corners)
            }
            _ => {}
        }
        can_match(element, nullable, false)
    })
}

fn has_empty_loop(element: &Element, nullable: &[bool]) -> bool {
    match element {
        Element::Block(alternatives) => {
            alternatives.iter().flatten().any(|it| has_empty_loop(it, nullable))
        }
        Element::Repeat { body, may_loop, .. } => {
            (*may_loop && can_match(body, nullable, false)) || has_empty_loop(body, nullable)
        }
        _ => false,
    }
}

fn joined(elements: &[Element]) -> String {
    elements.iter().map(Element::to_string).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Letter(letter) => write!(f, "'{}'", char::from(*letter)),
            Self::Not(letter) => write!(f, "~'{}'", char::from(*letter)),
            Self::Rule(rule) => write!(f, "r{rule}"),
            Self::Block(alternatives) => write!(
                f,
                "({})",
                alternatives.iter().map(|it| joined(it)).collect::<Vec<_>>().join(" | ")
            ),
            Self::Repeat { body, may_skip, may_loop, is_greedy } => {
                let quantifier = if !may_loop {
                    "?"
                } else if *may_skip {
                    "*"
                } else {
                    "+"
                };
                write!(f, "{body}{quantifier}{}", if *is_greedy { "" } else { "?" })
            }
        }
    }
}

impl fmt::Display for RandomGrammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "grammar Random;\ns : r0 EOF ;")?;
        for (rule, alternatives) in self.rules.iter().enumerate() {
            let option =
                |it: &Alternative| if it.is_right_associative { "<assoc=right> " } else { "" };
            let alternatives: Vec<_> = alternatives
                .iter()
                .map(|it| option(it).to_owned() + &joined(&it.elements))
                .collect();
            writeln!(f, "r{rule} : {} ;", alternatives.join(" | "))?;
        }
        for (letter, name) in self.letters.iter().zip('A'..) {
            writeln!(f, "{name} : '{}' ;", char::from(*letter))?;
        }
        writeln!(f, "Space : ' '+ -> skip ;")
    }
}
