//! Keeps the preferred derivation of each item that has several.
//!
//! Rivals are collected while a token's reductions run, and judged afterwards, children before
//! parents. So a comparison only ever sees children that are settled.

use super::compare::Comparer;
use super::graph::{Derivation, Graph, Item, NONE};
use crate::arena::{Allocator, ArenaVec};
use crate::{Ending, Tables};

/// The mark of an item that the search has not reached.
const UNSEEN: u32 = 0;
/// Marks above this one also say which search for a cycle came by last.
const SEEN: u32 = 1;

#[derive(Clone, Copy)]
struct Rival {
    derivation: Derivation,
    item: u32,
    previous: u32,
}

#[derive(Clone, Copy)]
enum Visit {
    Enter(u32),
    Judge(u32),
}

#[derive(Default)]
pub(super) struct Chooser<'a> {
    rivals: ArenaVec<'a, Rival>,
    visits: ArenaVec<'a, Visit>,
    descendants: ArenaVec<'a, u32>,
    pub comparer: Comparer<'a>,
}

impl<'a> Chooser<'a> {
    pub fn clear(&mut self) {
        self.rivals.clear();
        self.visits.clear();
    }

    pub fn add_rival(
        &mut self,
        graph: &mut Graph<'a>,
        item: u32,
        derivation: Derivation,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let last_rival = &mut graph.items[item as usize].last_rival;
        *last_rival =
            self.rivals.add(Rival { derivation, item, previous: *last_rival }, allocator)?;
        Ok(())
    }

    /// The derivations of an item of the current token, besides the one that it holds.
    pub fn rivals_of(&self, item: &Item) -> impl Iterator<Item = Derivation> + use<'_, 'a> {
        let get = |index: u32| self.rivals.get(index as usize);
        core::iter::successors(get(item.last_rival), move |rival| get(rival.previous))
            .map(|rival| rival.derivation)
    }

    /// Settles every item from `first_item` on.
    pub fn choose(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
        first_item: u32,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        for index in 0..self.rivals.len() {
            self.visits.push(Visit::Enter(self.rivals[index].item), allocator)?;
            while let Some(visit) = self.visits.pop() {
                match visit {
                    Visit::Enter(item) if item >= first_item => {
                        self.enter(graph, item, allocator)?
                    }
                    Visit::Enter(_) => {}
                    Visit::Judge(item) => {
                        self.judge(tables, graph, item, first_item, work_left, allocator)?
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        graph: &mut Graph<'a>,
        index: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let item = &mut graph.items[index as usize];
        if item.mark != UNSEEN || item.is_leaf() {
            return Ok(());
        }
        item.mark = SEEN;
        self.visits.push(Visit::Judge(index), allocator)?;
        let mut next =
            Some(Rival { derivation: item.derivation, item: index, previous: item.last_rival });
        while let Some(Rival { derivation, previous, .. }) = next {
            if derivation.child != NONE {
                self.visits.push(Visit::Enter(derivation.child), allocator)?;
                self.visits.push(Visit::Enter(derivation.rest), allocator)?;
            }
            next = self.rivals.get(previous as usize).copied();
        }
        Ok(())
    }

    fn judge(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
        index: u32,
        first_item: u32,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let mut next = graph.items[index as usize].last_rival;
        while let Some(&rival) = self.rivals.get(next as usize) {
            let is_cycle = tables.shape.is_cyclic != 0
                && self.closes_cycle(graph, next, first_item, allocator)?;
            let item = graph.items[index as usize];
            let pair = [rival.derivation, item.derivation];
            if !is_cycle
                && self.comparer.prefers_first(
                    tables,
                    graph,
                    pair,
                    item.n_left,
                    work_left,
                    allocator,
                )?
            {
                graph.items[index as usize].derivation = rival.derivation;
                self.rivals[next as usize].derivation = item.derivation;
            }
            next = rival.previous;
        }
        if tables.shape.is_bison != 0 {
            let item = &mut graph.items[index as usize];
            let best = tables.production(item.derivation.code as u16);
            let codes = self.rivals_of(item).map(|rival| rival.code as u16);
            let tied = codes.filter(|&code| best.ties_with(tables.production(code)));
            item.tied_code = tied.min().unwrap_or(0);
        }
        Ok(())
    }

    /// Whether a rival would make its item a descendant of itself. First derivations never do, so
    /// refusing such rivals keeps every tree finite.
    fn closes_cycle(
        &mut self,
        graph: &mut Graph<'a>,
        rival_index: u32,
        first_item: u32,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        let rival = self.rivals[rival_index as usize];
        let start_of =
            |graph: &Graph, item: u32| graph.nodes[graph.items[item as usize].node as usize].level;
        let (start, visited) = (start_of(graph, rival.item), SEEN + 1 + rival_index);
        self.descendants.clear();
        let mut derivation = rival.derivation;
        loop {
            if derivation.child != NONE {
                self.descendants.push(derivation.child, allocator)?;
                self.descendants.push(derivation.rest, allocator)?;
            }
            derivation = loop {
                let Some(index) = self.descendants.pop() else { return Ok(false) };
                let item = graph.items[index as usize];
                if index == rival.item {
                    return Ok(true);
                } else if index >= first_item
                    && !item.is_leaf()
                    && item.mark != visited
                    && start_of(graph, index) == start
                {
                    // An item that the main search has yet to reach keeps its mark for that.
                    if item.mark != UNSEEN {
                        graph.items[index as usize].mark = visited;
                    }
                    break item.derivation;
                }
            };
        }
    }
}
