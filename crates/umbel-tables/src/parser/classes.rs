//! Lists the classes that the shift of an opening bracket can start.

use super::automaton::Item;
use crate::cfg::{Cfg, NonterminalId};
use rustc_hash::FxHashMap;
use umbel_engine::tables::Symbol;

/// Rows are numbered from one, and the floors follow the start state.
const FIRST_FLOOR_ROW: u32 = 2;

pub(super) struct ClassLists {
    /// Lists of the rows of floors, each ending with zero. The first is empty.
    pub words: Vec<u32>,
    floors: FxHashMap<NonterminalId, u32>,
    starts: FxHashMap<Vec<u32>, u32>,
}

impl ClassLists {
    pub fn new(cfg: &Cfg) -> Self {
        let floors = cfg.classes.iter().copied().zip(FIRST_FLOOR_ROW..).collect();
        Self { words: vec![0], floors, starts: FxHashMap::default() }
    }

    /// Where the list starts for a shift of `terminal` that leads to `kernel`, and its length. The list is empty
    /// unless every item there has taken the terminal as the opening bracket of a class.
    pub fn opened_by(&mut self, cfg: &Cfg, terminal: Symbol, kernel: &[Item]) -> (u32, usize) {
        if !cfg.brackets.get(usize::from(terminal)).is_some_and(|it| it.opens()) {
            return (0, 0);
        }
        let floor_of = |item: &Item| {
            let floor = self.floors.get(&cfg.productions[item.production as usize].lhs);
            floor.copied().filter(|_| item.dot == 1)
        };
        let Some(mut floors) = kernel.iter().map(floor_of).collect::<Option<Vec<_>>>() else {
            return (0, 0);
        };
        floors.sort_unstable();
        floors.dedup();
        let len = floors.len();
        let start = self.starts.entry(floors).or_insert_with_key(|floors| {
            self.words.extend(floors.iter().chain(&[0]));
            (self.words.len() - len - 1) as u32
        });
        (*start, len)
    }
}
