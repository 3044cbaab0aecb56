//! The LR(0) automaton.

use crate::IndexSet;
use crate::cfg::{Cfg, NonterminalId, Part};
use fixedbitset::FixedBitSet;
use umbel_engine::tables::Symbol;
use umbel_grammar::Problem;

/// A production with a dot before one of its parts, or at its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub production: u32,
    pub dot: u32,
}

impl Item {
    /// The parts after the dot.
    pub fn rest(self, cfg: &Cfg) -> &[Part] {
        &cfg.productions[self.production as usize].rhs[self.dot as usize..]
    }

    pub fn advanced(self) -> Self {
        Self { dot: self.dot + 1, ..self }
    }
}

#[derive(Clone)]
pub(super) struct State {
    /// A symbol that leads here.
    pub symbol: Symbol,
    /// The nonterminals whose productions start here, in order.
    pub predicted: Vec<NonterminalId>,
    /// In order of their symbols.
    pub transitions: Vec<(Symbol, u32)>,
    /// The terminals that `%nonassoc` has made errors here.
    pub errors: Vec<usize>,
}

impl State {
    pub fn shifts(&self, cfg: &Cfg) -> FixedBitSet {
        let mut shifts = FixedBitSet::with_capacity(cfg.n_terminals);
        let symbols = self.transitions.iter().map(|&(symbol, _)| symbol.into());
        shifts.extend(symbols.take_while(|&symbol| symbol < cfg.n_terminals));
        shifts
    }

    pub fn target(&self, symbol: Symbol) -> u32 {
        self.transitions[self.transitions.partition_point(|&(known, _)| known < symbol)].1
    }
}

pub(super) struct Automaton {
    /// The sorted items of each state that have a part before the dot. The start state and the
    /// floors have none, and nor have the states that accept after them.
    pub kernels: Vec<Vec<Item>>,
    pub states: Vec<State>,
}

impl Automaton {
    pub const START: u32 = 0;
    pub const ACCEPTING: u32 = 1;
    /// The state after a class on its floor. It accepts whatever comes next.
    pub const AFTER_CLASS: u32 = 2;

    /// The floor of each of the grammar's classes.
    pub fn floors(cfg: &Cfg) -> impl Iterator<Item = (u32, NonterminalId)> {
        (Self::AFTER_CLASS + 1..).zip(cfg.classes.iter().copied())
    }

    pub fn new(cfg: &Cfg) -> Result<Self, Problem> {
        let mut kernels: IndexSet<Vec<Item>> = IndexSet::default();
        let mut symbols = vec![0, cfg.symbol(Cfg::ROOT)];
        if !cfg.classes.is_empty() {
            symbols.push(cfg.symbol(Cfg::ROOT));
            symbols.extend(cfg.classes.iter().map(|&class| cfg.symbol(class)));
        }
        let n_bare = symbols.len();
        // What a state with no kernel expects, and the state after that.
        let goal_of = |index: usize| match index as u32 {
            Self::START => Some((Cfg::ROOT, Self::ACCEPTING)),
            Self::ACCEPTING | Self::AFTER_CLASS => None,
            floor => cfg
                .classes
                .get((floor - Self::AFTER_CLASS - 1) as usize)
                .map(|&class| (class, Self::AFTER_CLASS)),
        };
        let mut states = Vec::new();
        let mut buckets = vec![Vec::new(); cfg.n_symbols()];
        let mut predicted_in = vec![usize::MAX; cfg.nonterminals.len()];
        while let Some(&symbol) = symbols.get(states.len()) {
            cfg.require_room(symbols.len())?;
            let index = states.len();
            let mut items =
                index.checked_sub(n_bare).map_or(Vec::new(), |index| kernels[index].clone());
            let (mut predicted, mut used) = (Vec::new(), Vec::new());
            let mut predict = |nonterminal: NonterminalId, items: &mut Vec<Item>| {
                if std::mem::replace(&mut predicted_in[nonterminal.0], index) != index {
                    predicted.push(nonterminal);
                    items.extend(first_items(cfg, nonterminal));
                }
            };
            if let Some((goal, _)) = goal_of(index) {
                predict(goal, &mut items);
            }
            while let Some(item) = items.pop() {
                let Some(&part) = item.rest(cfg).first() else { continue };
                if let Part::Nonterminal(nonterminal) = part {
                    predict(nonterminal, &mut items);
                }
                for symbol in cfg.symbols(part) {
                    let bucket = &mut buckets[usize::from(symbol)];
                    used.extend(bucket.is_empty().then_some(symbol));
                    bucket.push(item.advanced());
                }
            }

            let mut transitions = Vec::with_capacity(used.len());
            for symbol in used {
                let kernel = &mut buckets[usize::from(symbol)];
                kernel.sort_unstable();
                let target = kernels.get_index_of(&kernel[..]).unwrap_or_else(|| {
                    symbols.push(symbol);
                    kernels.insert_full(kernel.clone()).0
                });
                transitions.push((symbol, (target + n_bare) as u32));
                kernel.clear();
            }
            transitions.extend(goal_of(index).map(|(goal, after)| (cfg.symbol(goal), after)));
            transitions.sort_unstable();
            predicted.sort_unstable();
            states.push(State { symbol, predicted, transitions, errors: Vec::new() });
        }
        Ok(Self {
            kernels: std::iter::repeat_n(Vec::new(), n_bare).chain(kernels).collect(),
            states,
        })
    }
}

/// The items at the start of each production of `nonterminal`.
pub(super) fn first_items(cfg: &Cfg, nonterminal: NonterminalId) -> impl Iterator<Item = Item> {
    let productions = cfg.nonterminals[nonterminal.0].productions.iter();
    productions.map(|&production| Item { production: production as u32, dot: 0 })
}
