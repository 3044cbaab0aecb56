//! A small backtracking parser that keeps its derivations, for the examples of conflicts.

use crate::Grammar;
use std::rc::Rc;
use umbel_engine::Tables;
use umbel_engine::tables::{Action, EOF, Symbol, SymbolInfo};

const MAX_STEPS: usize = 3000;
/// Empty rules could make a stack grow for ever.
const MAX_EMPTY_RULES: usize = 24;

#[derive(PartialEq)]
pub(super) struct Derivation {
    symbol: Symbol,
    /// `None` for a leaf: a token, or a symbol from before the conflict.
    children: Option<Vec<Rc<Self>>>,
    /// Whether it has the token at the conflict, and whether it has anything from before that.
    has_next: bool,
    has_earlier: bool,
}

#[derive(Clone)]
pub(super) struct Config {
    pub states: Vec<u32>,
    /// One for each state but the lowest.
    trees: Vec<Rc<Derivation>>,
    n_shifted: usize,
}

pub(super) enum Outcome {
    /// All the tokens are taken.
    Done(Config),
    /// A reduction reaches beneath the lowest state.
    TooShallow,
    Dead,
}

impl Config {
    pub fn new(tables: &Tables, states: Vec<u32>) -> Self {
        let leaf = |&state: &u32| Derivation {
            symbol: tables.symbol_of_state(state),
            children: None,
            has_next: false,
            has_earlier: true,
        };
        Self { trees: states[1..].iter().map(leaf).map(Rc::new).collect(), states, n_shifted: 0 }
    }

    /// Takes the action `first`, and then any that lead through `tokens`.
    pub fn run(self, tables: &Tables, first: u32, tokens: &[Symbol]) -> Outcome {
        let (max_depth, mut seen) =
            (self.states.len() + MAX_EMPTY_RULES, rustc_hash::FxHashSet::default());
        let (mut choices, mut outcome) = (vec![(self, first)], Outcome::Dead);
        for _ in 0..MAX_STEPS {
            let Some((mut own, id)) = choices.pop() else { break };
            let (action, token) = (&tables.actions[id as usize], tokens[own.n_shifted]);
            let (state, tree) = match action.kind {
                Action::ACCEPT => return Outcome::Done(own),
                Action::FORK if !seen.insert((own.n_shifted, own.states.clone())) => continue,
                Action::FORK if own.states.len() > max_depth + 2 * own.n_shifted => continue,
                Action::FORK => {
                    choices.extend(tables.branches(action).map(|id| (own.clone(), id)));
                    continue;
                }
                Action::SHIFT => {
                    let has_next = own.n_shifted == 0;
                    own.n_shifted += usize::from(token != EOF);
                    (
                        action.target,
                        Derivation { symbol: token, children: None, has_next, has_earlier: false },
                    )
                }
                Action::REDUCE if action.pop() >= own.states.len() => {
                    outcome = Outcome::TooShallow;
                    continue;
                }
                Action::REDUCE => {
                    let children = own.trees.split_off(own.trees.len() - action.pop());
                    own.states.truncate(own.states.len() - action.pop());
                    let has_next = children.iter().any(|it| it.has_next);
                    let has_earlier = children.iter().any(|it| it.has_earlier)
                        || (own.n_shifted == 0 && !has_next);
                    let state = own.states.last().map_or(0, |&it| tables.goto(it, action.symbol()));
                    (
                        state,
                        Derivation {
                            symbol: action.symbol(),
                            children: Some(children),
                            has_next,
                            has_earlier,
                        },
                    )
                }
                _ => continue,
            };
            own.states.push(state);
            own.trees.push(tree.into());
            match tokens.get(own.n_shifted) {
                None => return Outcome::Done(own),
                Some(&next) if state != 0 => {
                    choices.push((own, tables.plain_action_id(state, next)))
                }
                Some(_) => {}
            }
        }
        outcome
    }

    /// The derivation of an accepted text.
    pub fn root(&self) -> &Derivation {
        &self.trees[0]
    }
}

impl Derivation {
    fn is_visible(&self, grammar: &Grammar) -> bool {
        grammar.tables().symbols[usize::from(self.symbol)].name != SymbolInfo::HIDDEN
    }

    fn children(&self) -> &[Rc<Self>] {
        self.children.as_deref().unwrap_or_default()
    }

    /// The lowest rule that has both sides of the conflict, and all that differs from `other`.
    pub fn core<'d>(&'d self, grammar: &Grammar, mut other: Option<&'d Self>) -> &'d Self {
        let (mut own, mut lowest) = (self, self);
        loop {
            lowest =
                if own.is_visible(grammar) || !lowest.is_visible(grammar) { own } else { lowest };
            let spans = |it: &Rc<Self>| {
                it.has_next && it.has_earlier == own.has_earlier && it.children.is_some()
            };
            let Some(index) = own.children().iter().position(spans) else { return lowest };
            if let Some(twin) = other {
                let (ours, theirs) = (own.children(), twin.children());
                let is_same = |it: usize| {
                    ours[it] == theirs[it] || (it == index && ours[it].symbol == theirs[it].symbol)
                };
                if ours.len() != theirs.len() || !(0..ours.len()).all(is_same) {
                    return lowest;
                }
                other = Some(&theirs[index]);
            }
            own = &own.children()[index];
        }
    }

    /// As `[rule child …]`. A rule that lies after the conflict is shown by its name alone.
    pub fn show(&self, grammar: &Grammar, words: &mut Vec<String>) {
        let (is_visible, is_token) =
            (self.is_visible(grammar), grammar.tables().is_terminal(self.symbol));
        match &self.children {
            None if is_token => words.push(format!(
                "{}{}",
                if self.has_next { "• " } else { "" },
                grammar.spelling(self.symbol)
            )),
            None if !is_visible => words.push("…".into()),
            Some(children) if !is_visible => children.iter().for_each(|it| it.show(grammar, words)),
            Some(children) if self.has_next || self.has_earlier => {
                let mut own = vec![grammar.name(self.symbol).to_owned()];
                children.iter().for_each(|it| it.show(grammar, &mut own));
                words.push(format!("[{}]", own.join(" ")));
            }
            _ => words.push(grammar.name(self.symbol).into()),
        }
    }
}
