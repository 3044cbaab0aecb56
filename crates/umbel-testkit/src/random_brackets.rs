//! Puts brackets into random grammars.

use crate::random_grammar::{Element, RandomGrammar};
use crate::{Rng, pick};

const LETTERS: &[u8] = b"abc()[]";

impl RandomGrammar {
    /// A grammar that ANTLR accepts, whose brackets nest properly. A few have a stray `[` or `]` within parentheses.
    pub fn with_brackets(rng: &mut Rng) -> Self {
        loop {
            let (mut grammar, has_strays) = (Self::any(rng), rng.u8(..5) == 0);
            for alternative in grammar.rules.iter_mut().flatten() {
                add_brackets(rng, &mut alternative.elements, has_strays);
            }
            grammar.letters = LETTERS;
            if grammar.suits_antlr() {
                return grammar;
            }
        }
    }
}

fn add_brackets(rng: &mut Rng, elements: &mut Vec<Element>, has_strays: bool) {
    elements.iter_mut().for_each(|element| add_within(rng, element, has_strays));
    while rng.u8(..5) < 2 {
        // Elements that are all within or all without earlier brackets keep those nested.
        let start = rng.usize(..=elements.len());
        let mut inner: Vec<_> = elements.drain(start..rng.usize(start..=elements.len())).collect();
        let [opener, closer] = pick(rng, &[*b"()", *b"()", *b"[]"]);
        if has_strays && opener == b'(' && rng.bool() {
            let strays = b"a[]".map(|letter| vec![Element::Letter(letter)]);
            inner.push(Element::Block(strays.into()));
        }
        let group = [vec![Element::Letter(opener)], inner, vec![Element::Letter(closer)]].concat();
        elements.insert(start, Element::Block(vec![group]));
    }
}

fn add_within(rng: &mut Rng, element: &mut Element, has_strays: bool) {
    match element {
        Element::Letter(_) | Element::Not(_) => {
            *element = Element::Letter(pick(rng, &LETTERS[..3]))
        }
        Element::Block(alternatives) => {
            alternatives.iter_mut().for_each(|it| add_brackets(rng, it, has_strays))
        }
        Element::Repeat { body, .. } => add_within(rng, body, has_strays),
        Element::Rule(_) => {}
    }
}
