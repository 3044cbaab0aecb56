//! Finds each conflict, with short inputs that reach it.

use super::derivation::{Config, Outcome};
use crate::Grammar;
use crate::recovery::Stacks;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use umbel_engine::tables::{Action, EOF, N_RESERVED_TERMINALS, Symbol};
use umbel_engine::{Frame, Tables};

/// For one conflict: the most stacks that are looked at, and how many that reach it are tried for an ambiguity.
const MAX_STACKS: usize = 400;
const MAX_TRIES: usize = 4;
const MAX_EXAMPLE_TOKENS: u64 = 1000;

/// A choice that one token of lookahead does not settle.
#[derive(Debug)]
#[non_exhaustive]
pub struct Conflict {
    /// The rules that the choices belong to.
    pub rules: Vec<String>,
    /// The tokens before which it arises.
    pub tokens: Vec<String>,
    /// What the parser could do: `shift`, or `reduce` and a production.
    pub choices: Vec<String>,
    /// One for each of two choices. There are none if no input was found that needs both.
    pub examples: Vec<Example>,
}

/// A text in which one choice of a [`Conflict`] is right.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The text, with `•` at the conflict. Where two examples have the same, the grammar is ambiguous.
    pub input: String,
    /// Its derivation around that place, as `[rule child …]`.
    pub derivation: String,
}

#[derive(Clone, Default)]
struct State {
    /// The fewest tokens that reach it, and the state before it on that way.
    nearest: Option<(u64, u32)>,
    predecessors: Vec<u32>,
}

struct Finder<'f> {
    grammar: &'f Grammar,
    tables: &'f Tables<'f>,
    samples: &'f [Option<String>],
    states: Vec<State>,
}

/// `grammar` has tables that skip no step and keep every conflict.
pub(super) fn find(grammar: &Grammar, samples: &[Option<String>]) -> Vec<Conflict> {
    let tables = grammar.tables();
    let states = vec![State::default(); tables.cells.len() / tables.shape.row_width as usize];
    let mut finder = Finder { grammar, tables, samples, states };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for state in finder.explore() {
        for terminal in finder.terminals() {
            let fork = &tables.actions[tables.action_id(state, terminal) as usize];
            if fork.kind == Action::FORK && tables.branches(fork).nth(1).is_some() {
                let codes = tables.branches(fork).map(|id| &tables.actions[id as usize]);
                let codes: Vec<_> =
                    codes.map(|it| (it.kind == Action::REDUCE).then(|| it.node.code())).collect();
                groups.entry(codes).or_default().push((state, terminal));
            }
        }
    }
    let mut conflicts: Vec<_> = groups.values().map(|places| finder.describe(places)).collect();
    conflicts.sort_by_key(|it| (!it.is_ambiguity(), it.rules.clone()));
    conflicts
}

impl Conflict {
    /// Whether one text was found that has both derivations.
    pub fn is_ambiguity(&self) -> bool {
        matches!(&self.examples[..], [one, other] if one.input == other.input)
    }
}

impl Finder<'_> {
    fn terminals(&self) -> impl Iterator<Item = Symbol> + use<> {
        (N_RESERVED_TERMINALS..self.tables.shape.n_terminals as Symbol).chain([EOF])
    }

    fn state(&self, state: u32) -> &State {
        &self.states[(state / self.tables.shape.row_width) as usize]
    }

    fn cost(&self, state: u32) -> u64 {
        self.grammar.yields().len(&[self.tables.symbol_of_state(state)])
    }

    /// Returns the states, nearest first.
    fn explore(&mut self) -> Vec<u32> {
        let (tables, width) = (self.tables, self.tables.shape.row_width);
        let (mut queue, mut order) =
            (BinaryHeap::from([Reverse((0, tables.shape.start_state, 0))]), Vec::new());
        while let Some(Reverse((distance, state, before))) = queue.pop() {
            let own = &mut self.states[(state / width) as usize];
            if own.nearest.is_some() {
                continue;
            }
            own.nearest = Some((distance, before));
            order.push(state);
            let shifts =
                self.terminals().flat_map(|it| tables.choices(tables.plain_action_id(state, it)));
            let shifts = shifts.map(|id| tables.actions[id as usize].target);
            let gotos = (tables.shape.n_terminals..tables.shape.n_symbols)
                .map(|it| tables.goto(state, it as Symbol));
            let mut targets: Vec<_> = shifts.chain(gotos).filter(|&it| it != 0).collect();
            targets.sort_unstable();
            targets.dedup();
            for target in targets {
                self.states[(target / width) as usize].predecessors.push(state);
                queue.push(Reverse((distance.saturating_add(self.cost(target)), target, state)));
            }
        }
        order
    }

    fn describe(&self, places: &[(u32, Symbol)]) -> Conflict {
        let (grammar, tables) = (self.grammar, self.tables);
        let fork = &tables.actions[tables.action_id(places[0].0, places[0].1) as usize];
        let mut terminals: Vec<_> = places.iter().map(|it| it.1).collect();
        terminals.sort_unstable();
        terminals.dedup();
        let found = self
            .stacks_that_fork(places)
            .map(|(states, terminal, ids)| self.examples(states, terminal, ids));
        let mut found: Vec<_> = found.take(MAX_TRIES).flatten().collect();
        found.sort_by_key(|[one, other]| one.input != other.input);
        Conflict {
            rules: grammar.rules_of_fork(fork),
            tokens: grammar.spellings(&terminals),
            choices: tables
                .branches(fork)
                .map(|id| grammar.describe(&tables.actions[id as usize]))
                .collect(),
            examples: found.into_iter().next().map_or(Vec::new(), Vec::from),
        }
    }

    /// Stacks on which two choices both take the token, shortest first. A stack grows downwards only as far
    /// as those need, and is then joined to the start by the shortest way.
    fn stacks_that_fork(
        &self,
        places: &[(u32, Symbol)],
    ) -> impl Iterator<Item = (Vec<u32>, Symbol, [u32; 2])> {
        let (tables, distance) =
            (self.tables, |state| self.state(state).nearest.map_or(0, |it| it.0));
        let mut tried = rustc_hash::FxHashSet::default();
        let firsts = places
            .iter()
            .filter(|it| tried.insert(it.0))
            .map(|&(state, it)| Reverse((distance(state), it, vec![state])));
        let mut queue: BinaryHeap<_> = firsts.collect();
        let step = move || {
            let Reverse((len, terminal, mut states)) =
                queue.pop().filter(|it| it.0.0 < MAX_EXAMPLE_TOKENS)?;
            let (mut alive, mut is_too_shallow) = (Vec::new(), false);
            for id in tables.choices(tables.action_id(*states.last()?, terminal)) {
                match Config::new(tables, states.clone()).run(tables, id, &[terminal]) {
                    Outcome::Done(_) => alive.push(id),
                    Outcome::TooShallow => is_too_shallow = true,
                    Outcome::Dead => {}
                }
            }
            if let [one, other, ..] = alive[..] {
                while let Some((_, before @ 1..)) = self.state(states[0]).nearest {
                    states.insert(0, before);
                }
                return Some(Some((states, terminal, [one, other])));
            }
            for &before in self.state(states[0]).predecessors.iter().filter(|_| is_too_shallow) {
                let len = len - distance(states[0]) + self.cost(states[0]) + distance(before);
                queue.push(Reverse((len, terminal, [&[before], &states[..]].concat())));
            }
            Some(None)
        };
        std::iter::from_fn(step).take(MAX_STACKS).flatten()
    }

    fn examples(&self, states: Vec<u32>, terminal: Symbol, ids: [u32; 2]) -> Option<[Example; 2]> {
        let (tables, yields, start) =
            (self.tables, self.grammar.yields(), Config::new(self.tables, states));
        let run = |id, tokens: &[Symbol]| {
            if let Outcome::Done(it) = start.clone().run(tables, id, tokens) {
                Some(it)
            } else {
                None
            }
        };
        let rest_after = |id| {
            let frames: Vec<_> =
                run(id, &[terminal])?.states.iter().map(|&state| Frame { state, end: 0 }).collect();
            let mut stacks = Stacks::new(tables, &frames, u64::MAX);
            let heads = stacks.first_heads();
            let rest = if terminal == EOF {
                Vec::new()
            } else {
                [vec![terminal], yields.completion(&mut stacks, heads)?].concat()
            };
            Some([rest, vec![EOF]].concat())
        };
        let mut rests = [rest_after(ids[0])?, rest_after(ids[1])?];
        if let Some(shared) =
            rests.iter().find(|rest| ids.iter().all(|&id| run(id, rest).is_some()))
        {
            rests = [shared.clone(), shared.clone()];
        }
        let parses = [run(ids[0], &rests[0])?, run(ids[1], &rests[1])?];
        let (symbols, mut before): (Vec<_>, _) =
            (start.states[1..].iter().map(|&it| tables.symbol_of_state(it)).collect(), Vec::new());
        yields.expand(tables, &symbols, &mut before);
        Some([0, 1].map(|side| {
            let (other, mut words) =
                ((rests[0] == rests[1]).then(|| parses[1 - side].root()), Vec::new());
            parses[side].root().core(self.grammar, other).show(self.grammar, &mut words);
            let after = rests[side].iter().filter(|&&it| it != EOF);
            let texts = before
                .iter()
                .map(|it| self.text(*it))
                .chain(["•".into()])
                .chain(after.map(|it| self.text(*it)));
            Example { input: texts.collect::<Vec<_>>().join(" "), derivation: words.join(" ") }
        }))
    }

    fn text(&self, terminal: Symbol) -> String {
        let sample =
            self.samples[usize::from(terminal)].as_deref().filter(|it| !it.trim().is_empty());
        sample.map_or_else(
            || self.grammar.spelling(terminal).into(),
            |it| crate::diagnostic::shown(it.as_bytes()),
        )
    }
}
