//! A plain context-free grammar, whose productions remember ANTLR's decisions.

use crate::IndexSet;
use fixedbitset::FixedBitSet;
use umbel_engine::tables::{Bracket, Symbol};
use umbel_grammar::{Problem, Ranking, RuleId};

/// An index into [`Cfg::nonterminals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NonterminalId(pub usize);

/// One position of a right side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// Any terminal of a set, by index into [`Cfg::sets`].
    Tokens(usize),
    Nonterminal(NonterminalId),
}

/// What a top-down parser does next on its way through a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step {
    /// Takes the alternative with this rank; lower is preferred.
    Decision(u32),
    Child(Part),
}

pub(crate) fn children(steps: &[Step]) -> impl Iterator<Item = Part> {
    steps.iter().filter_map(|step| match *step {
        Step::Child(part) => Some(part),
        Step::Decision(_) => None,
    })
}

pub(crate) struct Production {
    pub lhs: NonterminalId,
    pub rhs: Vec<Part>,
    pub steps: Vec<Step>,
    /// The visible nodes of the rules that `rhs` has inlined and `steps` still has.
    pub n_inlined_nodes: u32,
    pub ranking: Ranking,
}

impl Production {
    /// Whether it is one more turn of a loop: left-recursive, with no decision before that.
    pub fn is_turn(&self) -> bool {
        matches!(self.steps[..], [Step::Child(Part::Nonterminal(first)), Step::Decision(_), ..] if first == self.lhs)
    }

    /// What follows the nonterminal itself in a left-recursive production.
    pub fn appended(&self) -> Option<&[Part]> {
        self.rhs.strip_prefix(&[Part::Nonterminal(self.lhs)])
    }

    /// The steps up to the end of the first `n_children` children, and those after.
    pub fn split_steps(&self, n_children: usize) -> (&[Step], &[Step]) {
        let children =
            self.steps.iter().enumerate().filter(|(_, step)| matches!(step, Step::Child(_)));
        self.steps.split_at(children.take(n_children).last().map_or(0, |(index, _)| index + 1))
    }
}

#[derive(Default)]
pub(crate) struct Nonterminal {
    /// The rule that it is shown as; `None` if it is hidden.
    pub rule: Option<RuleId>,
    pub productions: Vec<usize>,
    /// For a predicate, which is empty: the terminals before which it holds.
    pub guard: Option<FixedBitSet>,
}

/// Every production can derive some text.
pub(crate) struct Cfg {
    pub is_bison: bool,
    pub n_terminals: usize,
    /// The limit on parser states times symbols.
    pub max_cells: usize,
    pub sets: IndexSet<FixedBitSet>,
    pub nonterminals: Vec<Nonterminal>,
    pub productions: Vec<Production>,
    /// One item a terminal, or none if brackets are not lowered.
    pub brackets: Vec<Bracket>,
    /// The nonterminals that stand for bracketed stretches.
    pub classes: Vec<NonterminalId>,
}

impl Cfg {
    /// The hidden nonterminal that derives the start rule. With no parser rules it derives nothing.
    pub const ROOT: NonterminalId = NonterminalId(0);

    pub fn n_symbols(&self) -> usize {
        self.n_terminals + self.nonterminals.len()
    }

    pub fn require_room(&self, n_states: usize) -> Result<(), Problem> {
        if n_states * self.n_symbols() <= self.max_cells {
            return Ok(());
        }
        Err(crate::too_large(&format!(
            "more than the limit of {} parser table cells",
            self.max_cells
        )))
    }

    pub fn symbol(&self, nonterminal: NonterminalId) -> Symbol {
        (self.n_terminals + nonterminal.0) as Symbol
    }

    pub fn is_visible(&self, nonterminal: NonterminalId) -> bool {
        self.nonterminals[nonterminal.0].rule.is_some()
    }

    /// The symbols that can stand at `part`.
    pub fn symbols(&self, part: Part) -> impl Iterator<Item = Symbol> {
        let (set, nonterminal) = match part {
            Part::Tokens(set) => (Some(&self.sets[set]), None),
            Part::Nonterminal(nonterminal) => (None, Some(self.symbol(nonterminal))),
        };
        set.into_iter()
            .flat_map(FixedBitSet::ones)
            .map(|terminal| terminal as Symbol)
            .chain(nonterminal)
    }

    pub fn representative(&self, part: Part) -> Symbol {
        self.symbols(part).next().unwrap_or_default()
    }

    /// The visible nodes that a reduction adds.
    pub fn n_nodes(&self, production: &Production) -> u32 {
        production.n_inlined_nodes + u32::from(self.is_visible(production.lhs))
    }

    pub fn productions_of(&self, nonterminal: NonterminalId) -> impl Iterator<Item = &Production> {
        self.nonterminals[nonterminal.0].productions.iter().map(|&index| &self.productions[index])
    }

    /// The nonterminals that derive a text made only of the sets for which `is_allowed` holds.
    pub fn deriving(&self, is_allowed: impl Fn(&FixedBitSet) -> bool) -> FixedBitSet {
        let mut users = vec![Vec::new(); self.nonterminals.len()];
        let mut n_missing = vec![0usize; self.productions.len()];
        for (index, production) in self.productions.iter().enumerate() {
            for part in &production.rhs {
                match *part {
                    Part::Tokens(set) if is_allowed(&self.sets[set]) => continue,
                    Part::Tokens(_) => {}
                    Part::Nonterminal(nonterminal) => users[nonterminal.0].push(index),
                }
                n_missing[index] += 1;
            }
        }
        let mut found = FixedBitSet::with_capacity(self.nonterminals.len());
        let mut ready: Vec<usize> =
            (0..n_missing.len()).filter(|&index| n_missing[index] == 0).collect();
        while let Some(index) = ready.pop() {
            let lhs = self.productions[index].lhs.0;
            if !found.put(lhs) {
                for &user in &users[lhs] {
                    n_missing[user] -= 1;
                    ready.extend((n_missing[user] == 0).then_some(user));
                }
            }
        }
        found
    }
}
