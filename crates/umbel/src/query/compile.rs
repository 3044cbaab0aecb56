//! Turns patterns into the steps of the engine's matcher.

use super::names::Names;
use super::pattern::{Item, List, Pattern, Predicate, Shape, Symbols};
use super::prefilter::Prefilter;
use super::regex::as_words;
use crate::Grammar;
use crate::semantics::Flaw;
use rustc_hash::FxHashMap;
use umbel_engine::query::{Check, Step, Test};
use umbel_engine::tables::LabelNode;
use umbel_grammar::Quantifier;

const MAX_WORDS: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    pub words: Vec<u32>,
    /// Whether the captures of one match can be some of another's.
    pub has_optional_captures: bool,
}

/// Where an item stands among its siblings.
#[derive(Clone, Copy, Default)]
struct Place {
    /// It is in a repetition, whose nodes are adjacent.
    is_repeated: bool,
    /// What follows may depend on which sibling it takes, and not only on that being early.
    is_before_anchor: bool,
}

struct Compiler<'c> {
    program: Program,
    prefilter: Prefilter<'c>,
    sets: FxHashMap<Symbols, u32>,
    /// The current pattern's predicates that are checked as soon as their node is captured.
    guards: Vec<&'c Predicate>,
}

impl Program {
    pub(super) fn new(grammar: &Grammar, patterns: &[Pattern]) -> Result<Self, Flaw> {
        let (prefilter, names) = (Prefilter::new(grammar.tables()), Names(grammar));
        let mut words = as_words(&prefilter.table(patterns.iter().map(|pattern| &pattern.root)));
        words.extend(names.set(|it| names.is_anonymous(it)).0);
        let program = Self { words, ..Self::default() };
        let mut compiler =
            Compiler { program, prefilter, sets: FxHashMap::default(), guards: Vec::new() };
        for (pattern, index) in patterns.iter().zip(0..) {
            if let Some(item) = pattern
                .root
                .find(&|item| item.symbols().is_some() && !compiler.prefilter.is_possible(item))
            {
                let message = "no node of this grammar has such children or labels".into();
                return Err(Flaw { span: item.span.clone(), message });
            }
            compiler.pattern(pattern, index);
            if compiler.program.words.len() > MAX_WORDS {
                return Err(Flaw {
                    span: pattern.root.span.clone(),
                    message: "the query is too large".into(),
                });
            }
        }
        compiler.add(Step::Fail);
        Ok(compiler.program)
    }
}

fn has_captures(item: &Item) -> bool {
    let mut captures = Vec::new();
    item.list_captures(true, &mut captures);
    !captures.is_empty()
}

impl<'c> Compiler<'c> {
    fn add(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.program.steps.len() - 1
    }

    /// Makes the step at `index` lead to the next one that is added.
    fn aim(&mut self, index: usize) {
        let here = self.program.steps.len() as u32;
        if let Step::Jump { to }
        | Step::Split { otherwise: to }
        | Step::Case { otherwise: to, .. } = &mut self.program.steps[index]
        {
            *to = here;
        }
    }

    fn store(&mut self, words: &[u32]) -> u32 {
        self.program.words.extend(words);
        (self.program.words.len() - words.len()) as u32
    }

    fn set_of(&mut self, item: &Item) -> u32 {
        let symbols = item.symbols().unwrap_or_default();
        let set = self.sets.get(&symbols).copied().unwrap_or_else(|| self.store(&symbols.0));
        *self.sets.entry(symbols).or_insert(set)
    }

    fn pattern(&mut self, pattern: &'c Pattern, index: u32) {
        let mut captures = Vec::new();
        pattern.root.list_captures(true, &mut captures);
        let is_guard = |predicate: &&Predicate| {
            let own = captures.iter().filter(|it| it.0 == predicate.capture).map(|it| it.1);
            predicate.test != Test::EqualsCapture && own.eq([true])
        };
        let later: Vec<_>;
        (self.guards, later) = pattern.predicates.iter().partition(is_guard);
        let set = self.set_of(&pattern.root);
        let case = self.add(Step::Case { set, otherwise: 0 });
        self.once_unless(!captures.is_empty(), |this| this.node(&pattern.root));
        self.add(Step::Finish);
        let may_hide_others = captures.iter().any(|&(_, is_certain)| !is_certain);
        self.program.has_optional_captures |= may_hide_others;
        later.into_iter().for_each(|predicate| self.check(predicate, may_hide_others));
        self.add(Step::Emit { pattern: index });
        self.aim(case);
    }

    fn check(&mut self, predicate: &Predicate, keeps_failure: bool) {
        let Predicate { capture, test, is_negated, is_any, ref words } = *predicate;
        let argument = if test == Test::EqualsCapture { words[0] } else { self.store(words) };
        self.add(Step::Check(Check { capture, argument, test, is_negated, is_any, keeps_failure }));
    }

    /// Where nothing is captured, one way to match is as good as all.
    fn once_unless(&mut self, wants_all: bool, compile: impl FnOnce(&mut Self)) {
        self.program.steps.extend((!wants_all).then_some(Step::Mark));
        compile(self);
        self.program.steps.extend((!wants_all).then_some(Step::Cut));
    }

    /// Matches the current node, which is known to be among the item's symbols.
    fn node(&mut self, item: &Item) {
        for &index in &item.captures {
            self.add(Step::Capture { index });
            for guard in self.guards.clone().into_iter().filter(|guard| guard.capture == index) {
                self.check(guard, false);
            }
        }
        match &item.shape {
            Shape::Choice(items) => self.choice(items, |this, item| {
                let set = this.set_of(item);
                let case = this.add(Step::Case { set, otherwise: 0 });
                this.node(item);
                case
            }),
            Shape::Node(_, list) | Shape::Group(list) => {
                let is_labelled = |item: &Item| item.any_sibling(&|it| it.label.is_some());
                let has_labels = list.alternative.is_some()
                    || !list.lacks.is_empty()
                    || list.items.iter().any(is_labelled);
                if has_labels || !list.items.is_empty() || list.ends_anchored {
                    self.add(Step::Enter {
                        has_labels,
                        alternative: list.alternative.unwrap_or(LabelNode::NONE),
                    });
                    self.program.steps.extend(list.lacks.iter().map(|&label| Step::Lack { label }));
                    self.list(list, Place::default());
                    self.add(Step::Leave);
                }
                list.descendants.iter().for_each(|item| self.descendant(item));
            }
        }
    }

    /// `compile` returns the step that leads to the next alternative.
    fn choice(&mut self, items: &[Item], compile: impl Fn(&mut Self, &Item) -> usize) {
        let mut ends = Vec::new();
        for item in items {
            let fork = compile(self, item);
            ends.push(self.add(Step::Jump { to: 0 }));
            self.aim(fork);
        }
        self.add(Step::Fail);
        ends.into_iter().for_each(|end| self.aim(end));
    }

    fn descendant(&mut self, item: &Item) {
        let split = item.is_optional().then(|| self.add(Step::Split { otherwise: 0 }));
        let table = self.store(&as_words(&self.prefilter.table(std::iter::once(item))));
        self.once_unless(has_captures(item), |this| {
            let set = this.set_of(item);
            this.add(Step::Descend { table });
            this.add(Step::Seek { set, label: LabelNode::NONE });
            this.node(item);
            this.add(Step::Leave);
        });
        split.into_iter().for_each(|split| self.aim(split));
    }

    fn list(&mut self, list: &List, place: Place) {
        let is_anchored = |item: &Item| {
            item.is_anchored || matches!(&item.shape, Shape::Group(inner) if inner.ends_anchored)
        };
        let last_anchored = list.items.iter().rposition(|item| item.any_sibling(&is_anchored));
        for (index, item) in list.items.iter().enumerate() {
            self.program.steps.extend(item.is_anchored.then_some(Step::Anchor));
            let is_before_anchor =
                place.is_before_anchor || list.ends_anchored || last_anchored > Some(index);
            self.item(item, Place { is_before_anchor, ..place });
        }
        self.program.steps.extend(list.ends_anchored.then_some(Step::Anchor));
    }

    fn item(&mut self, item: &Item, place: Place) {
        self.program.steps.extend(place.is_repeated.then_some(Step::Adjoin));
        let split = item.is_optional().then(|| self.add(Step::Split { otherwise: 0 }));
        if matches!(item.quantifier, Some(Quantifier::Star | Quantifier::Plus)) {
            self.program.steps.extend([Step::Slide, Step::Mark, Step::EmptyMark]);
            let again = self.program.steps.len() as u32;
            self.round(item, Place { is_repeated: true, is_before_anchor: true });
            self.program.steps.extend([Step::Repeat { again }, Step::Unmark]);
        } else {
            self.round(item, place);
        }
        if let Some(split) = split {
            let end = self.add(Step::Jump { to: 0 });
            self.aim(split);
            self.add(Step::Omit);
            self.aim(end);
        }
    }

    fn round(&mut self, item: &Item, place: Place) {
        match &item.shape {
            Shape::Group(list) => self.list(list, place),
            Shape::Choice(items) if item.symbols().is_none() => self.choice(items, |this, item| {
                let split = this.add(Step::Split { otherwise: 0 });
                this.item(item, place);
                split
            }),
            _ => {
                let seek = Step::Seek {
                    set: self.set_of(item),
                    label: item.label.unwrap_or(LabelNode::NONE),
                };
                // Whatever can follow a later sibling can follow an earlier one, unless an anchor does.
                let (before, after): (&[Step], _) =
                    match (has_captures(item), place.is_before_anchor) {
                        (false, false) => (&[Step::Mark, seek], Some(Step::Cut)),
                        (false, true) => (&[seek, Step::Mark], Some(Step::Cut)),
                        (true, false) => (&[seek, Step::Mark], Some(Step::Settle)),
                        (true, true) => (&[seek], None),
                    };
                self.program.steps.extend(before);
                self.node(item);
                self.program.steps.extend(after);
            }
        }
    }
}
