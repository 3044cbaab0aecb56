//! Random grammars in Bison's form, and a chart that counts their parses.

use crate::{Rng, pick};
use std::collections::{HashMap, HashSet};
use std::fmt;

#[derive(Clone, Copy)]
enum Part {
    Letter(u8),
    Rule(usize),
}

/// A grammar over `a` and `b` that may have empty rules, hidden left recursion and cycles.
/// `Display` gives its `.y` text, for a GLR parser.
pub struct PlainGrammar {
    rules: Vec<Vec<Vec<Part>>>,
}

/// A rule, and the start and end of its text.
type Span = (usize, usize, usize);

impl PlainGrammar {
    /// A grammar whose first rule derives some short text.
    pub fn new(rng: &mut Rng) -> Self {
        loop {
            let n_rules = rng.usize(1..=4);
            let part = |rng: &mut Rng| {
                if rng.bool() {
                    Part::Rule(rng.usize(..n_rules))
                } else {
                    Part::Letter(pick(rng, b"ab"))
                }
            };
            let alternative = |rng: &mut Rng| {
                (0..pick(rng, &[0, 1, 1, 1, 2, 2, 2, 3, 3, 4])).map(|_| part(rng)).collect()
            };
            let grammar = Self {
                rules: (0..n_rules)
                    .map(|_| (0..rng.u8(2..=4)).map(|_| alternative(rng)).collect())
                    .collect(),
            };
            if Self::texts(3).any(|text| grammar.count(&text) != Some(0)) {
                return grammar;
            }
        }
    }

    /// Every text of up to `max_len` letters.
    pub fn texts(max_len: u32) -> impl Iterator<Item = Vec<u8>> {
        (1..2u32 << max_len)
            .map(|bits| (0..bits.ilog2()).map(|index| b'a' + (bits >> index & 1) as u8).collect())
    }

    /// The number of parses of `text`; `None` if there is no end to them.
    pub fn count(&self, text: &[u8]) -> Option<u128> {
        let spans = || {
            (0..self.rules.len()).flat_map(|rule| {
                (0..=text.len()).flat_map(move |end| (0..=end).map(move |start| (rule, start, end)))
            })
        };
        let mut derived = HashSet::new();
        while let found = spans()
            .filter(|&span| !self.splits(span, text, &derived).is_empty())
            .collect::<HashSet<_>>()
            && found.len() > derived.len()
        {
            derived = found;
        }
        self.count_span((0, 0, text.len()), text, &derived, &mut HashMap::new())
    }

    /// A span that is met while it is being counted lies on a cycle.
    fn count_span(
        &self,
        span: Span,
        text: &[u8],
        derived: &HashSet<Span>,
        known: &mut HashMap<Span, Option<u128>>,
    ) -> Option<u128> {
        if let Some(&count) = known.get(&span) {
            return count;
        }
        known.insert(span, None);
        let ways = |children: Vec<Span>| {
            children
                .into_iter()
                .map(|child| self.count_span(child, text, derived, known))
                .product::<Option<u128>>()
        };
        let count = self.splits(span, text, derived).into_iter().map(ways).sum();
        known.insert(span, count);
        count
    }

    /// For each way to match an alternative to a span, the spans of its rules, all of them derived.
    fn splits(
        &self,
        (rule, start, end): Span,
        text: &[u8],
        derived: &HashSet<Span>,
    ) -> Vec<Vec<Span>> {
        let extend = |partial: Vec<(usize, Vec<Span>)>, part: &Part| {
            let ways = partial
                .iter()
                .flat_map(|(at, children)| (*at..=end).map(move |next| (*at, next, children)));
            let taken = ways.filter_map(|(at, next, children)| match *part {
                Part::Letter(letter) => {
                    (text[at..next] == [letter]).then(|| (next, children.clone()))
                }
                Part::Rule(rule) => derived
                    .get(&(rule, at, next))
                    .map(|&child| (next, [&children[..], &[child]].concat())),
            });
            taken.collect()
        };
        let all = self.rules[rule]
            .iter()
            .flat_map(|parts| parts.iter().fold(vec![(start, Vec::new())], extend));
        all.filter(|&(at, _)| at == end).map(|(_, children)| children).collect()
    }
}

impl fmt::Display for PlainGrammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "%glr-parser\n%%")?;
        for (rule, parts) in self
            .rules
            .iter()
            .enumerate()
            .flat_map(|(rule, it)| it.iter().map(move |parts| (rule, parts)))
        {
            write!(f, "r{rule} :")?;
            parts.iter().try_for_each(|part| match *part {
                Part::Letter(letter) => write!(f, " '{}'", char::from(letter)),
                Part::Rule(rule) => write!(f, " r{rule}"),
            })?;
            writeln!(f, " ;")?;
        }
        Ok(())
    }
}
