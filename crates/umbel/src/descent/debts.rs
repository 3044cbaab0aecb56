//! Rules out the choices that need more of some token than the input has left.
//!
//! Say that a tag may have contents and an end tag, and prefers to. In a thousand `<br>` each then takes the next as
//! its contents, and only the end of the input shows that the end tags are missing. A search would find that out
//! again for every way to nest them. One that counts the end tags that it *owes* never opens a tag that it cannot close.
//!
//! Calls that owe different amounts cannot be shared. So only one set of tokens is counted, and only after a search has
//! been seen to owe too many of those.

use super::terminals::{Set, contains};
use rustc_hash::FxHashMap;
use std::iter::successors;
use umbel_engine::Tables;
use umbel_engine::tables::{DescentNode, EOF, Symbol};

/// A choice or two that are bound to fail are ordinary backtracking.
const HARMLESS_OVERDRAFT: usize = 2;

pub(super) struct Debts {
    /// For each node, the fewest counted tokens from there to the end of its rule: by its own way, and by that or
    /// any later way.
    needs: Vec<[u32; 2]>,
    /// For each token, the counted ones from there on.
    n_left: Vec<u32>,
}

impl Debts {
    pub fn new(tables: &Tables, terminals: &[Symbol], counted: Set) -> Self {
        let mut n_left = vec![0; terminals.len() + 1];
        for (index, &terminal) in terminals.iter().enumerate().rev() {
            n_left[index] =
                n_left[index + 1] + u32::from(contains(&tables.descent_words, counted, terminal));
        }
        let mut this = Self { needs: vec![[u32::MAX; 2]; tables.descent_nodes.len()], n_left };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, node) in tables.descent_nodes.iter().enumerate() {
                let own = match node.kind {
                    DescentNode::RETURN | DescentNode::REDUCE => 0,
                    DescentNode::TOKEN => {
                        this.at(node.next).saturating_add((node.argument == counted).into())
                    }
                    _ => this.at(node.next).saturating_add(this.at(node.argument)),
                };
                let needs = [own, own.min(this.at(node.other))];
                has_changed |= std::mem::replace(&mut this.needs[index], needs) != needs;
            }
        }
        this
    }

    /// The fewest counted tokens from a place to the end of its rule.
    pub fn at(&self, place: u32) -> u32 {
        self.needs.get(place as usize).map_or(u32::MAX, |needs| needs[1])
    }

    /// Whether enough tokens are left at `position` for the way `node`, with `owed` more after its rule.
    pub fn can_afford(&self, node: u32, owed: u32, position: u32) -> bool {
        self.needs[node as usize][0].saturating_add(owed) <= self.n_left[position as usize]
    }
}

/// The set that is furthest overdrawn by the tokens that must come right at these places, when only `rest` is left.
pub(super) fn most_overdrawn(
    tables: &Tables,
    places: impl Iterator<Item = u32>,
    rest: &[Symbol],
) -> Option<Set> {
    let (nodes, words) = (&tables.descent_nodes, &tables.descent_words);
    let is_forced =
        |node: &&DescentNode| node.kind == DescentNode::TOKEN && node.other == DescentNode::NONE;
    let mut owed = FxHashMap::<Set, usize>::default();
    for place in places {
        let ways = successors(nodes.get(place as usize), |node| nodes.get(node.next as usize));
        ways.take_while(is_forced).for_each(|node| *owed.entry(node.argument).or_default() += 1);
    }
    let overdrafts =
        owed.into_iter().filter(|&(set, _)| !contains(words, set, EOF)).map(|(set, n_owed)| {
            (n_owed - rest.iter().filter(|&&it| contains(words, set, it)).take(n_owed).count(), set)
        });
    overdrafts.max().filter(|&(overdraft, _)| overdraft > HARMLESS_OVERDRAFT).map(|(_, set)| set)
}
