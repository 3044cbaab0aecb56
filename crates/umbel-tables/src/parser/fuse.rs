//! Joins a shift with the reduction after it, where that does not depend on the next token.
//!
//! Closing brackets and semicolons mostly end a production, so this saves a sixth of all steps. The
//! reduction may now happen before a token that is wrong, which moves no error.

use super::rows::Rows;
use rustc_hash::FxHashMap;
use umbel_engine::Entry;
use umbel_engine::tables::Action;

pub(super) fn fuse(rows: &mut Rows) {
    let Rows { rows, actions, only_reductions, may_fuse, .. } = rows;
    let mut fused_ids = FxHashMap::default();
    for id in
        rows.iter_mut().flat_map(|row| &mut row.actions.values).filter(|id| may_fuse[**id as usize])
    {
        let shift = actions[*id as usize];
        let Some(reduction) = only_reductions[shift.target as usize - 1] else { continue };
        *id = *fused_ids.entry(*id).or_insert_with_key(|&id| {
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
