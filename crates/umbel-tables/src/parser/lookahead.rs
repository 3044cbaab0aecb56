//! LALR(1) lookaheads, as the closure of a graph.
//!
//! The graph has a node for each kernel item and for each predicted nonterminal of each state. A
//! node's set is the terminals that can follow its production or nonterminal there.

use super::automaton::{Automaton, Item, first_items};
use crate::analysis::Analysis;
use crate::cfg::{Cfg, Part};
use crate::closure::close;
use fixedbitset::FixedBitSet;
use umbel_engine::tables::{EOF, LONG_TOKEN_END};

pub(super) struct Reduction {
    pub production: usize,
    pub terminals: FixedBitSet,
    pub node: u32,
}

pub(super) struct Lookaheads {
    /// For each state, its first node. Its kernel items come first, then its predictions.
    first_nodes: Vec<u32>,
    /// For each node, the nodes whose terminals it inherits.
    pub sources: Vec<Vec<u32>>,
    /// For each node of a prediction, the state after its nonterminal.
    pub successors: Vec<Option<u32>>,
    /// For each node, the terminals that it has without inheriting them.
    pub own_sets: Vec<FixedBitSet>,
    sets: Vec<FixedBitSet>,
}

impl Lookaheads {
    pub fn new(cfg: &Cfg, analysis: &Analysis, automaton: &Automaton) -> Self {
        let (mut first_nodes, mut successors) = (Vec::new(), Vec::new());
        for (kernel, state) in automaton.kernels.iter().zip(&automaton.states) {
            first_nodes.push(successors.len() as u32);
            successors.extend(kernel.iter().map(|_| None));
            successors.extend(state.predicted.iter().map(|&it| Some(state.target(cfg.symbol(it)))));
        }
        let mut sets = vec![FixedBitSet::with_capacity(cfg.n_terminals); successors.len()];
        let mut sources = vec![Vec::new(); successors.len()];
        // The start state's first prediction is the root.
        sets[0].insert(EOF.into());
        for (floor, class) in Automaton::floors(cfg) {
            let predicted = &automaton.states[floor as usize].predicted;
            let node =
                first_nodes[floor as usize] as usize + predicted.partition_point(|&it| it < class);
            sets[node].insert_range(..);
            sets[node].remove(LONG_TOKEN_END.into());
        }

        let mut this = Self {
            first_nodes,
            sources: Vec::new(),
            successors,
            own_sets: Vec::new(),
            sets: Vec::new(),
        };
        for (index, state) in automaton.states.iter().enumerate() {
            let first_prediction =
                this.first_nodes[index] as usize + automaton.kernels[index].len();
            for (node, item) in this.items(cfg, automaton, index) {
                let [part, rest @ ..] = item.rest(cfg) else { continue };
                let mut previous_target = None;
                for target in cfg.symbols(*part).map(|symbol| state.target(symbol) as usize) {
                    if previous_target.replace(target) != Some(target) {
                        let position =
                            automaton.kernels[target].partition_point(|&it| it < item.advanced());
                        let inherited = &mut sources[this.first_nodes[target] as usize + position];
                        inherited.extend((inherited.last() != Some(&node)).then_some(node));
                    }
                }
                if let Part::Nonterminal(nonterminal) = part {
                    let prediction =
                        first_prediction + state.predicted.partition_point(|it| it < nonterminal);
                    if analysis.add_first(rest, &mut sets[prediction]) {
                        sources[prediction].push(node);
                    }
                }
            }
        }
        this.own_sets = sets.clone();
        close(&mut sets, &sources);
        (this.sets, this.sources) = (sets, sources);
        this
    }

    pub fn nodes_of(&self, automaton: &Automaton, state: u32) -> std::ops::Range<usize> {
        let (first, state) = (self.first_nodes[state as usize] as usize, state as usize);
        first..first + automaton.kernels[state].len() + automaton.states[state].predicted.len()
    }

    /// Every item of a state, with its node.
    fn items(&self, cfg: &Cfg, automaton: &Automaton, state: usize) -> Vec<(u32, Item)> {
        let kernel = &automaton.kernels[state];
        let first_node = self.first_nodes[state];
        let predictions =
            (first_node + kernel.len() as u32..).zip(&automaton.states[state].predicted);
        let predicted =
            predictions.flat_map(|(node, &it)| first_items(cfg, it).map(move |item| (node, item)));
        (first_node..).zip(kernel.iter().copied()).chain(predicted).collect()
    }

    /// The reductions of each state.
    pub fn reductions(&self, cfg: &Cfg, automaton: &Automaton) -> Vec<Vec<Reduction>> {
        let of_state = |state| {
            let whole = self
                .items(cfg, automaton, state)
                .into_iter()
                .filter(|(_, item)| item.rest(cfg).is_empty());
            let reduction = |(node, item): (u32, Item)| {
                let (production, all) = (item.production as usize, &self.sets[node as usize]);
                let guard = cfg.nonterminals[cfg.productions[production].lhs.0].guard.as_ref();
                Reduction {
                    production,
                    terminals: guard.map_or_else(|| all.clone(), |it| all & it),
                    node,
                }
            };
            whole.map(reduction).collect()
        };
        (0..automaton.states.len()).map(of_state).collect()
    }
}
