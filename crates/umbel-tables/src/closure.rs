//! Spreads sets along the edges of a graph.

use fixedbitset::FixedBitSet;

/// Adds to each set the sets of every node that it can reach through `sources`.
///
/// This is DeRemer and Pennello's traversal, which settles each strongly connected component at
/// once, with an explicit stack.
pub(crate) fn close(sets: &mut [FixedBitSet], sources: &[Vec<u32>]) {
    const DONE: usize = usize::MAX;
    let mut lows = vec![0; sets.len()];
    let mut open = Vec::new();
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for root in 0..sets.len() {
        if lows[root] == 0 {
            open.push(root);
            lows[root] = open.len();
            path.push((root, open.len(), 0));
        }
        while let Some((node, depth, n_visited)) = path.last_mut() {
            let node = *node;
            if let Some(source) = sources[node].get(*n_visited).map(|&source| source as usize) {
                if lows[source] == 0 {
                    open.push(source);
                    lows[source] = open.len();
                    path.push((source, open.len(), 0));
                    continue;
                }
                *n_visited += 1;
                lows[node] = lows[node].min(lows[source]);
                if let Ok([set, other]) = sets.get_disjoint_mut([node, source]) {
                    set.union_with(other);
                }
                continue;
            }
            if lows[node] == *depth {
                for member in open.drain(*depth - 1..) {
                    lows[member] = DONE;
                    if let Ok([set, root]) = sets.get_disjoint_mut([member, node]) {
                        set.clone_from(root);
                    }
                }
            }
            path.pop();
        }
    }
}
