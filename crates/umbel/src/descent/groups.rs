//! The subtrees between brackets, and that of the root.
//!
//! A *group* can only end at its closing bracket, so it is finished once it has a derivation. That is written here as
//! entries, and the search forgets everything else that it tried within. A group refers to those nested in it, which
//! keeps deep nesting linear.

use super::calls::{Link, Memo, NONE, Question};
use crate::ambiguity::TokenList;
use std::ops::Range;
use umbel_engine::tables::DescentNode;
use umbel_engine::{Entry, Tables};

/// The tag of an entry that stands for a whole group, whose index is its value.
const GROUP_TAG: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Group {
    /// The index of the token after it, or `NONE` if its rule does not match.
    pub end: u32,
    /// Where it is in `Groups::entries`.
    own_entries: Range<usize>,
    /// With those of the groups within it.
    pub n_entries: u64,
    pub n_nodes: u64,
}

pub(super) struct Groups<'g> {
    tables: &'g Tables<'g>,
    list: &'g TokenList,
    /// Numbers the groups.
    memo: Memo,
    groups: Vec<Group>,
    entries: Vec<Entry>,
    /// The links that are left to write, last first, each with the number of entries before its call.
    pending: Vec<(u32, u64)>,
}

impl<'g> Groups<'g> {
    pub fn new(tables: &'g Tables<'g>, list: &'g TokenList) -> Self {
        let (groups, entries, pending) = Default::default();
        Self { tables, list, memo: Memo::new(list.tokens.len()), groups, entries, pending }
    }

    pub fn find(&self, question: Question, start: u32) -> Option<u32> {
        self.memo.find(question, start, 0, |_| false)
    }

    pub fn get(&self, group: u32) -> &Group {
        &self.groups[group as usize]
    }

    /// The number of records held, each of a few words.
    pub fn len(&self) -> usize {
        self.groups.len() + self.entries.len() / 4
    }

    /// Records the answer to a question: the derivation that the link `end` finishes, or with `NONE` that there is none.
    pub fn add(&mut self, (question, start): (Question, u32), links: &[Link], end: u32) -> u32 {
        let first = self.entries.len();
        let mut group = Group { end: start, own_entries: first..first, n_entries: 0, n_nodes: 0 };
        self.queue(links, end, 0);
        while let Some((link, n_before)) = self.pending.pop() {
            let Link { node, position, target, .. } = links[link as usize];
            let consumed = std::mem::replace(&mut group.end, position)..position;
            self.add_tokens(&mut group, consumed);
            let node = &self.tables.descent_nodes[node as usize];
            match node.kind {
                // Only `EOF` has a link.
                DescentNode::TOKEN => self.add_tokens(&mut group, position..position + 1),
                DescentNode::CALL => self.queue(links, target, group.n_entries),
                DescentNode::REDUCE => {
                    let code = self.tables.shape.first_production_code + node.argument;
                    if self.tables.production(code as u16).is_stored != 0 {
                        group.n_entries += 1;
                        self.entries.push(Entry::new((group.n_entries - n_before) as u32, code));
                    }
                    group.n_nodes += u64::from(node.n_nodes);
                }
                _ => {
                    let inner = &self.groups[target as usize];
                    self.entries.push(Entry::new(target, GROUP_TAG));
                    group.n_entries += inner.n_entries;
                    group.n_nodes += inner.n_nodes;
                    group.end = inner.end;
                }
            }
        }
        group.own_entries.end = self.entries.len();
        self.groups.push(Group { end: if end == NONE { NONE } else { group.end }, ..group });
        self.memo.add(question, start)
    }

    fn queue(&mut self, links: &[Link], mut link: u32, n_before: u64) {
        while link != NONE {
            self.pending.push((link, n_before));
            link = links[link as usize].previous;
        }
    }

    fn add_tokens(&mut self, group: &mut Group, tokens: Range<u32>) {
        for token in tokens {
            let entries = self.list.entries_of(token as usize);
            self.entries.extend(entries);
            group.n_entries += entries.len() as u64;
            group.n_nodes += 1;
        }
    }

    /// The entries of a group, with those of the groups within it in their places.
    pub fn expand(&self, group: u32) -> Vec<Entry> {
        let own = |group: u32| self.entries[self.get(group).own_entries.clone()].iter();
        let mut tree = Vec::with_capacity(self.get(group).n_entries as usize);
        let mut open = vec![own(group)];
        while let Some(innermost) = open.last_mut() {
            match innermost.next() {
                None => _ = open.pop(),
                Some(&entry) if entry == Entry::new(entry.value(), GROUP_TAG) => {
                    open.push(own(entry.value()))
                }
                Some(&entry) => tree.push(entry),
            }
        }
        tree
    }
}
