//! Keeps the kernel of each row, for GLR to tell whether one stack dominates another, and for
//! recovery to finish a parse.

use super::automaton::Automaton;
use crate::IndexSet;
use crate::cfg::{Cfg, Part};
use umbel_engine::tables::KernelItem;

pub(crate) struct Kernels {
    pub bounds: Vec<[u32; 2]>,
    pub items: Vec<KernelItem>,
}

impl Kernels {
    /// `cores` has the LR(0) state of each of the first rows, and the others have none.
    pub(super) fn new(
        cfg: &Cfg,
        automaton: &Automaton,
        first_code: u16,
        cores: &[u32],
        n_rows: usize,
    ) -> Self {
        let (mut items, mut starts) = (Vec::new(), vec![0]);
        let mut rests: IndexSet<&[Part]> = IndexSet::from_iter([&[][..]]);
        for kernel in &automaton.kernels {
            items.extend(kernel.iter().map(|item| {
                let is_list = item.dot == 1 && cfg.productions[item.production as usize].is_turn();
                KernelItem {
                    code: first_code + item.production as u16,
                    n_popped: if is_list { 0 } else { item.dot as u16 },
                    rest: rests.insert_full(item.rest(cfg)).0 as u32,
                }
            }));
            starts.push(items.len() as u32);
        }
        let of_cores = cores.iter().map(|&core| [starts[core as usize], starts[core as usize + 1]]);
        let mut bounds: Vec<_> = std::iter::once([0; 2]).chain(of_cores).collect();
        bounds.resize(n_rows + 1, [0; 2]);
        Self { bounds, items }
    }
}
