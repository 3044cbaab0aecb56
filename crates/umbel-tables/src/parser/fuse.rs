//! Joins a shift with the reduction after it, where that does not depend on the next token.
//!
//! Closing brackets and semicolons mostly end a production, so this saves a sixth of all steps. The
//! reduction may now happen before a token that is wrong, which moves no error.

use super::rows::{Rows, row_width};
use crate::cfg::Cfg;
use crate::codes::Codes;
use rustc_hash::FxHashMap;
use umbel_engine::Entry;
use umbel_engine::tables::{Action, N_RESERVED_TERMINALS};

pub(super) fn fuse(cfg: &Cfg, codes: &Codes, rows: &mut Rows) {
    let Rows { cells, actions, has_errors, .. } = rows;
    let (width, first) = (row_width(cfg), usize::from(N_RESERVED_TERMINALS));
    let only_reduction = |row: &[u32]| {
        let mut ids = row[..1].iter().chain(&row[first..cfg.n_terminals]).filter(|&&id| id != 0);
        let only = ids.next().filter(|&only| ids.all(|id| id == only))?;
        Some(actions[*only as usize])
            .filter(|action| action.kind == Action::REDUCE && action.rise < 0)
    };
    // A reduction must not get round an error that `%nonassoc` has put there.
    let is_safe = std::iter::once(false).chain(has_errors.iter().map(|has_errors| !has_errors));
    let reductions: Vec<_> = cells
        .chunks(width)
        .zip(is_safe)
        .map(|(row, is_safe)| only_reduction(row).filter(|_| is_safe))
        .collect();

    let mut fused_ids = FxHashMap::default();
    for row in cells.chunks_mut(width) {
        // The end of a long token has to be shifted before anything is reduced.
        for terminal in (first..cfg.n_terminals).filter(|&terminal| !codes.can_be_long[terminal]) {
            let (id, shift) = (row[terminal], actions[row[terminal] as usize]);
            let Some(reduction) = reductions[shift.target as usize / width] else { continue };
            row[terminal] = *fused_ids.entry(id).or_insert_with(|| {
                actions.push(Action {
                    counts: shift.counts + reduction.counts,
                    node: Entry::new(2, reduction.node.code().into()),
                    rise: reduction.rise + 1,
                    n_shifted: 1,
                    advance: 1,
                    kind: Action::SHIFT_REDUCE,
                    branches: id,
                    ..reduction
                });
                actions.len() as u32 - 1
            });
        }
    }
}
