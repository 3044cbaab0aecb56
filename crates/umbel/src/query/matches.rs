//! The matches in one input, put in order.

use super::Query;
use crate::input::Text;
use crate::position::LineIndex;
use crate::threads::Threads;
use crate::{Node, Position, Tree};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;
use umbel_engine::query::Hit;
use umbel_engine::tree::Handle;

/// A query's matches in one input, in the order of their first captures.
pub struct Matches<'a> {
    query: &'a Query,
    text: Text<'a>,
    tree: Option<&'a Tree<'a>>,
    hits: Vec<Hit>,
    order: Vec<Found>,
    lines: OnceLock<LineIndex>,
}

/// A match, with what it is sorted by.
#[derive(Clone)]
struct Found {
    offset: u32,
    /// The entry, the pattern and the symbol.
    root: (Reverse<u32>, u16, u16),
    /// Its own, and then its captures'.
    hits: Range<u32>,
}

impl Found {
    fn captures<'h>(&self, hits: &'h [Hit]) -> &'h [Hit] {
        &hits[self.hits.start as usize + 1..self.hits.end as usize]
    }
}

/// One way in which a pattern fits a node.
#[derive(Clone, Copy)]
pub struct Match<'m> {
    all: &'m Matches<'m>,
    hits: &'m [Hit],
}

/// A node that a match has captured.
#[derive(Clone, Copy)]
pub struct Capture<'m> {
    all: &'m Matches<'m>,
    hit: &'m Hit,
}

/// Orders nodes by their starts, and outer ones first as far as entries tell.
fn place_of(hit: &Hit) -> (u32, Reverse<u32>, u16, u16) {
    (hit.span[0], Reverse(hit.entry), hit.index, hit.symbol)
}

impl<'a> Matches<'a> {
    pub(super) fn new(
        query: &'a Query,
        text: Text<'a>,
        tree: Option<&'a Tree<'a>>,
        mut hits: Vec<Hit>,
        threads: &Threads,
    ) -> Self {
        let (mut order, mut start) = (Vec::with_capacity(hits.len() / 2), 0);
        while let Some(&own) = hits.get(start) {
            let end = start + 1 + (own.n_captures & !Hit::FAILED) as usize;
            hits[start + 1..end].sort_unstable_by_key(place_of);
            let (offset, root) = (
                hits[(start + 1).min(end - 1)].span[0],
                (Reverse(own.entry), own.index, own.symbol),
            );
            order.push(Found {
                offset,
                root,
                hits: std::mem::replace(&mut start, end) as u32..end as u32,
            });
        }
        let captures = |found: &Found| found.captures(&hits).iter().map(place_of);
        let compare = |a: &Found, b: &Found| {
            (a.offset, a.root).cmp(&(b.offset, b.root)).then_with(|| captures(a).cmp(captures(b)))
        };
        threads.sort(&mut order, compare);
        order.dedup_by(|a, b| compare(a, b).is_eq());
        if query.0.program.has_optional_captures {
            threads.sort(&mut order, |a, b| a.root.cmp(&b.root));
            let mut kept = Vec::with_capacity(order.len());
            order
                .chunk_by(|a, b| a.root == b.root)
                .for_each(|group| keep_fullest(&hits, group, &mut kept));
            kept.retain(|found| hits[found.hits.start as usize].n_captures & Hit::FAILED == 0);
            threads.sort(&mut kept, compare);
            order = kept;
        }
        Self { query, text, tree, hits, order, lines: OnceLock::new() }
    }

    /// The number of matches.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Each match.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Match<'_>> {
        self.order.iter().map(|it| Match {
            all: self,
            hits: &self.hits[it.hits.start as usize..it.hits.end as usize],
        })
    }

    /// The captures of each match in turn.
    pub fn captures(&self) -> impl Iterator<Item = Capture<'_>> {
        self.iter().flat_map(Match::captures)
    }

    fn position(&self, hit: &Hit) -> Position {
        self.lines
            .get_or_init(|| LineIndex::new(&self.text))
            .position(&self.text, hit.span[0] as usize)
    }
}

/// Adds the matches of one pattern at one node, but not those whose captures are only some of another's.
fn keep_fullest(hits: &[Hit], group: &[Found], kept: &mut Vec<Found>) {
    if group.iter().all(|found| found.hits.len() == group[0].hits.len()) {
        return kept.extend_from_slice(group);
    }
    let captures = |found: &Found| found.captures(hits);
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    for found in group {
        captures(found)
            .iter()
            .for_each(|hit| holders.entry(place_of(hit)).or_default().push(found));
    }
    let is_within = |own: &Found, other: &Found| {
        let has = |hit| captures(other).binary_search_by_key(&place_of(hit), place_of).is_ok();
        other.hits.len() > own.hits.len() && captures(own).iter().all(has)
    };
    let is_fullest = |own: &&Found| {
        let rivals = captures(own)
            .iter()
            .map(|hit| &holders[&place_of(hit)])
            .min_by_key(|rivals| rivals.len());
        rivals.is_some_and(|rivals| !rivals.iter().any(|other| is_within(own, other)))
    };
    kept.extend(group.iter().filter(is_fullest).cloned());
}

impl<'m> Match<'m> {
    /// The index of its pattern in the query.
    pub fn pattern(self) -> usize {
        self.hits[0].index.into()
    }

    /// Its captures, in source order.
    pub fn captures(self) -> impl ExactSizeIterator<Item = Capture<'m>> {
        self.hits[1..].iter().map(move |hit| Capture { all: self.all, hit })
    }

    /// Its first capture with this name.
    pub fn get(self, name: &str) -> Option<Capture<'m>> {
        self.captures().find(|capture| capture.name() == name)
    }

    /// Where its first capture starts, or with none, the node that the pattern fits.
    pub fn position(self) -> Position {
        self.all.position(self.hits.get(1).unwrap_or(&self.hits[0]))
    }
}

impl<'m> Capture<'m> {
    /// Its name, without the `@`.
    pub fn name(self) -> &'m str {
        &self.all.query.capture_names()[self.index()]
    }

    /// The index of that among [`Query::capture_names`].
    pub fn index(self) -> usize {
        self.hit.index.into()
    }

    /// The name of the node's rule or token.
    pub fn kind(self) -> &'m str {
        self.all.query.0.grammar.name(self.hit.symbol)
    }

    /// The same as a [number](Node::kind_id).
    pub fn kind_id(self) -> u16 {
        self.all.query.0.grammar.tables().symbols[usize::from(self.hit.symbol)].name
    }

    /// The node's byte offsets.
    pub fn span(self) -> Range<usize> {
        self.hit.span[0] as usize..self.hit.span[1] as usize
    }

    /// The node's bytes.
    pub fn bytes(self) -> &'m [u8] {
        &self.all.text[self.span()]
    }

    /// The same as text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(self) -> Cow<'m, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Where the node starts.
    pub fn position(self) -> Position {
        self.all.position(self.hit)
    }

    /// The node, if the matches come from [`Parser::query_tree`](crate::Parser::query_tree).
    pub fn node(self) -> Option<Node<'m>> {
        Some(self.all.tree?.node(Handle { entry: self.hit.entry, symbol: self.hit.symbol }))
    }
}

impl fmt::Debug for Matches<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Debug for Match<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.captures().map(|it| (it.name(), it.span()))).finish()
    }
}

impl fmt::Debug for Capture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{} {}@{:?}", self.name(), self.kind(), self.span())
    }
}
