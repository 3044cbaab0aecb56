//! Lists the trees of a forest, one at a time.

use super::Forest;
use super::forest::Content;
use crate::Tree;
use crate::input::Text;
use std::collections::HashSet;
use umbel_engine::Entry;

/// Where a rule derives itself without showing, every further derivation gives a tree that has come
/// before. The list ends after this many such in a row.
const MAX_REPEATS: usize = 1000;

/// The different trees of a [`Forest`].
pub struct Trees<'f> {
    forest: &'f Forest<'f>,
    /// The derivation taken at each ambiguous node of the last tree, and how many there are to
    /// take. It counts up like an odometer; `None` once it has run out.
    choices: Option<Vec<(usize, usize)>>,
    /// ANTLR's loops can derive one tree in several ways, as `a* a*` does, and so can a repeated rule.
    seen: HashSet<Vec<(u16, usize)>>,
}

enum Work {
    Derive(u32),
    /// Store a node that starts at this entry.
    Store(u16, usize),
}

impl<'f> Trees<'f> {
    pub(super) fn new(forest: &'f Forest<'f>) -> Self {
        Self { forest, choices: Some(Vec::new()), seen: HashSet::new() }
    }

    fn next_derivation(&mut self) -> Option<Tree<'f>> {
        let (forest, choices) = (self.forest, self.choices.as_mut()?);
        let (mut entries, mut n_chosen) = (Vec::new(), 0);
        let mut pending = vec![Work::Derive(forest.top)];
        while let Some(work) = pending.pop() {
            let index = match work {
                Work::Derive(index) => index,
                Work::Store(code, start) => {
                    entries.push(Entry::new((entries.len() + 1 - start) as u32, code.into()));
                    continue;
                }
            };
            let (record, steps) = (&forest.records[index as usize], forest.steps_of(index));
            if let Content::Token(_) = record.content {
                entries.extend(forest.list.entries_of(record.tokens.start as usize));
                continue;
            }
            let mut step = steps[0];
            if steps.len() > 1 {
                choices.extend((n_chosen == choices.len()).then_some((0, steps.len())));
                step = steps[choices[n_chosen].0];
                n_chosen += 1;
            }
            if record.content != Content::Rest
                && forest.grammar().tables().production(step.code).is_stored != 0
            {
                pending.push(Work::Store(step.code, entries.len()));
            }
            pending.extend(step.items.into_iter().flatten().rev().map(Work::Derive));
        }

        while choices.pop_if(|(taken, n_choices)| *taken + 1 == *n_choices).is_some() {}
        match choices.last_mut() {
            Some((taken, _)) => *taken += 1,
            None => self.choices = None,
        }
        Some(Tree::from_entries(
            forest.grammar(),
            Text::Small((*forest.source.text).into()),
            &entries,
            None,
        ))
    }
}

impl<'f> Iterator for Trees<'f> {
    type Item = Tree<'f>;

    fn next(&mut self) -> Option<Tree<'f>> {
        let shape = &self.forest.grammar().tables().shape;
        let n_tries = if shape.is_cyclic != 0 { MAX_REPEATS } else { usize::MAX };
        for _ in 0..n_tries {
            let tree = self.next_derivation()?;
            let mut walk = tree.walk();
            let outline = std::iter::from_fn(|| Some((walk.next()?.kind_id(), walk.depth())));
            if self.seen.insert(outline.collect()) {
                return Some(tree);
            }
        }
        None
    }
}
