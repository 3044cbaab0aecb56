//! Groups the characters that no lexer rule tells apart.

use crate::IndexSet;
use fixedbitset::FixedBitSet;

pub(super) struct Classes {
    pub len: usize,
    /// Stretches of characters, as their first code point and their class. One starts at 0x80.
    pub stretches: Vec<(u32, usize)>,
    /// For each of the NFA's sets, the classes in it.
    pub of_set: Vec<FixedBitSet>,
}

impl Classes {
    pub fn new(sets: &IndexSet<&[(char, char)]>) -> Self {
        // No text holds a surrogate, so they go with the characters before them.
        let after = |last: char| if last == '\u{D7FF}' { 0xE000 } else { last as u32 + 1 };
        let ranges = sets.iter().copied().flatten();
        let mut firsts: Vec<u32> =
            ranges.flat_map(|&(first, last)| [first as u32, after(last)]).collect();
        firsts.extend([0, 0x80]);
        firsts.retain(|&first| first <= char::MAX as u32);
        firsts.sort_unstable();
        firsts.dedup();

        let mut memberships = vec![Vec::new(); firsts.len()];
        for (set, ranges) in sets.iter().enumerate() {
            for &(first, last) in *ranges {
                let [from, to] = [first as u32, after(last)]
                    .map(|bound| firsts.partition_point(|&it| it < bound));
                memberships[from..to].iter_mut().for_each(|sets| sets.push(set));
            }
        }
        let mut classes = IndexSet::default();
        let class_ids = memberships.into_iter().map(|sets| classes.insert_full(sets).0);
        let stretches = firsts.into_iter().zip(class_ids).collect();
        let mut of_set = vec![FixedBitSet::with_capacity(classes.len()); sets.len()];
        for (class, sets) in classes.iter().enumerate() {
            sets.iter().for_each(|&set| of_set[set].insert(class));
        }
        Self { len: classes.len(), stretches, of_set }
    }
}
