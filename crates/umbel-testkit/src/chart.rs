//! A recognizer for any grammar: grows the set of ends of each rule and start until nothing changes.

use crate::random_grammar::{Element, RandomGrammar};

/// A set of indices into a text of fewer than 64 letters.
type Indices = u64;

impl RandomGrammar {
    /// Whether the grammar derives `letters`, of which there must be fewer than 64. Precedence only
    /// chooses among parses, so it plays no part.
    pub fn derives(&self, letters: &[u8]) -> bool {
        let mut ends = vec![vec![0; letters.len() + 1]; self.rules.len()];
        loop {
            let chart = Chart { letters, ends: &ends };
            let grown = self.rules.iter().map(|alternatives| {
                let from = |start: usize| {
                    alternatives
                        .iter()
                        .fold(0, |all, it| all | chart.after_all(&it.elements, 1 << start))
                };
                (0..=letters.len()).map(from).collect()
            });
            let grown: Vec<Vec<Indices>> = grown.collect();
            if grown == ends {
                return ends[0][0] >> letters.len() == 1;
            }
            ends = grown;
        }
    }
}

struct Chart<'a> {
    letters: &'a [u8],
    /// By rule and start.
    ends: &'a [Vec<Indices>],
}

impl Chart<'_> {
    fn after_all(&self, elements: &[Element], starts: Indices) -> Indices {
        elements.iter().fold(starts, |starts, element| self.after(element, starts))
    }

    fn after(&self, element: &Element, starts: Indices) -> Indices {
        let each_start = (0..=self.letters.len()).filter(|start| starts >> start & 1 == 1);
        match element {
            Element::Rule(rule) => each_start.fold(0, |all, start| all | self.ends[*rule][start]),
            Element::Block(alternatives) => {
                alternatives.iter().fold(0, |all, it| all | self.after_all(it, starts))
            }
            Element::Repeat { body, may_skip, may_loop, .. } => {
                let mut ends = self.after(body, starts);
                while *may_loop && self.after(body, ends) & !ends != 0 {
                    ends |= self.after(body, ends);
                }
                ends | if *may_skip { starts } else { 0 }
            }
            _ => {
                let taken = each_start
                    .filter(|&start| self.letters.get(start).is_some_and(|&it| element.takes(it)));
                taken.fold(0, |all, start| all | 2 << start)
            }
        }
    }
}
