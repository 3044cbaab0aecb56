//! The terminals that can come next at each place of a rule.
//!
//! Unlike the sets of `analysis`, these take account of predicates, and of `EOF` not being consumed. A search that
//! fails can therefore report them as the expected tokens.

use crate::IndexSet;
use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use umbel_engine::tables::{DescentNode, EOF};

/// The terminals that a stretch of a rule can consume first, and those before which it can consume nothing.
pub(super) type Lookahead = [u32; 2];

const EMPTY: u32 = DescentNode::EMPTY_SET;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersection,
}

/// Few sets are distinct, so each is kept once, and each operation on two of them is done once.
pub(super) struct Lookaheads<'a> {
    cfg: &'a Cfg,
    /// The number of words in a set, and so the distance between the names of two neighbours.
    width: u32,
    sets: IndexSet<FixedBitSet>,
    results: FxHashMap<(Operation, u32, u32), u32>,
    all: u32,
    /// For each set of the grammar, the lookahead of one token of it.
    of_tokens: Vec<Lookahead>,
    of_nonterminals: Vec<Lookahead>,
    /// For each nonterminal, the lookahead after one of its productions.
    at_ends: Vec<Lookahead>,
}

impl<'a> Lookaheads<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        let mut set = FixedBitSet::with_capacity(cfg.n_terminals);
        let mut this = Self {
            cfg,
            width: cfg.n_terminals.div_ceil(32) as u32,
            sets: IndexSet::from_iter([set.clone()]),
            results: FxHashMap::default(),
            all: EMPTY,
            of_tokens: Vec::new(),
            of_nonterminals: vec![[EMPTY; 2]; cfg.nonterminals.len()],
            at_ends: Vec::new(),
        };
        set.insert(EOF.into());
        let eof = this.intern(set.clone());
        set.insert_range(..);
        this.all = this.intern(set);
        for set in &cfg.sets {
            let mut consumed = set.clone();
            consumed.remove(EOF.into());
            let lookahead = [this.intern(consumed), if set[EOF.into()] { eof } else { EMPTY }];
            this.of_tokens.push(lookahead);
        }
        for nonterminal in &cfg.nonterminals {
            let passed = nonterminal.guard.clone().map_or(this.all, |guard| this.intern(guard));
            this.at_ends.push([EMPTY, passed]);
        }
        while this.widen() {}
        this
    }

    /// Takes each production into account once more. Returns whether any lookahead grew.
    fn widen(&mut self) -> bool {
        let (cfg, mut has_grown) = (self.cfg, false);
        for production in cfg.productions.iter().rev() {
            let (lhs, is_turn) = (production.lhs.0, production.is_turn());
            let mut own = self.of_nothing();
            for &part in &production.rhs[usize::from(is_turn)..] {
                own = self.then(own, self.of_part(part));
                if own[1] == EMPTY {
                    break;
                }
            }
            own = self.then(own, self.at_ends[lhs]);
            let known = if is_turn { self.at_ends[lhs] } else { self.of_nonterminals[lhs] };
            let wider = self.either(known, own);
            *if is_turn { &mut self.at_ends[lhs] } else { &mut self.of_nonterminals[lhs] } = wider;
            has_grown |= wider != known;
        }
        has_grown
    }

    pub fn of_nothing(&self) -> Lookahead {
        [EMPTY, self.all]
    }

    fn of_part(&self, part: Part) -> Lookahead {
        match part {
            Part::Tokens(set) => self.of_tokens[set],
            Part::Nonterminal(nonterminal) => self.of_nonterminals[nonterminal.0],
        }
    }

    pub fn at_end_of(&self, nonterminal: NonterminalId) -> Lookahead {
        self.at_ends[nonterminal.0]
    }

    /// The lookahead of `part` followed by a stretch whose lookahead is `rest`.
    pub fn before(&mut self, part: Part, rest: Lookahead) -> Lookahead {
        self.then(self.of_part(part), rest)
    }

    pub fn either(&mut self, left: Lookahead, right: Lookahead) -> Lookahead {
        [0, 1].map(|half| self.apply(Operation::Union, left[half], right[half]))
    }

    fn then(&mut self, [first, passed]: Lookahead, rest: Lookahead) -> Lookahead {
        let rest = rest.map(|set| self.apply(Operation::Intersection, passed, set));
        self.either([first, EMPTY], rest)
    }

    /// Returns the name of the set in the tables.
    pub fn intern(&mut self, set: FixedBitSet) -> u32 {
        self.sets.insert_full(set).0 as u32 * self.width
    }

    fn set(&self, name: u32) -> &FixedBitSet {
        &self.sets[(name / self.width) as usize]
    }

    fn apply(&mut self, operation: Operation, left: u32, right: u32) -> u32 {
        let (neutral, absorbing) = match operation {
            Operation::Union => (EMPTY, self.all),
            Operation::Intersection => (self.all, EMPTY),
        };
        if left == right || left == absorbing || right == neutral {
            return left;
        } else if right == absorbing || left == neutral {
            return right;
        } else if let Some(&known) = self.results.get(&(operation, left, right)) {
            return known;
        }
        let result = self.intern(match operation {
            Operation::Union => self.set(left) | self.set(right),
            Operation::Intersection => self.set(left) & self.set(right),
        });
        self.results.insert((operation, left, right), result);
        result
    }

    pub fn into_words(self) -> Vec<u32> {
        let mut words = vec![0; self.sets.len() * self.width as usize];
        for (set, words) in self.sets.iter().zip(words.chunks_mut(self.width as usize)) {
            set.ones().for_each(|terminal| words[terminal / 32] |= 1 << (terminal % 32));
        }
        words
    }
}
