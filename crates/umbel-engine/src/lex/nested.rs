//! Finishes a token whose recursive rules go deeper than the DFA can count, by running the NFA.

use super::threads::{Spread, Thread};
use crate::tables::LexNode;
use crate::{ON_GPU, Tables};
use core::mem::MaybeUninit;

/// The most threads at one offset, and the most different nestings in one token. A GPU thread has
/// little memory of its own, and leaves the file to the CPU if that is not enough.
const MAX_THREADS: usize = if ON_GPU { 48 } else { 4096 };
const MAX_NESTINGS: usize = if ON_GPU { 48 } else { 16_384 };
/// Where a rule is ambiguous, each level of nesting has threads of its own. These bound the visits
/// to nodes in one token, and with them the time.
const FREE_VISITS: usize = 1 << 22;
const VISITS_PER_CHAR: usize = 256;

/// An array that is filled from its start, and costs nothing to set up.
struct List<T, const N: usize> {
    items: [MaybeUninit<T>; N],
    len: usize,
}

impl<T: Copy, const N: usize> List<T, N> {
    #[inline(always)]
    fn new() -> Self {
        Self { items: [const { MaybeUninit::uninit() }; N], len: 0 }
    }

    /// Returns the item's index.
    fn push(&mut self, item: T) -> Option<u16> {
        self.items.get_mut(self.len)?.write(item);
        self.len += 1;
        Some(self.len as u16 - 1)
    }

    fn filled(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items have been pushed.
        unsafe { self.items[..self.len].assume_init_mut() }
    }
}

const NONE: u16 = u16::MAX;

/// A stack of calls. They form a tree, so that equal stacks have one number.
#[derive(Clone, Copy)]
struct Nesting {
    /// The node to return to.
    next: u32,
    outer: u16,
    first_inner: u16,
    sibling: u16,
    /// The latest visit by a thread with this stack, unless that is of an earlier offset.
    last_visit: u16,
}

/// The threads at one offset.
struct Frontier<P> {
    offset: usize,
    /// Whether a predicate holds at an offset.
    passes: P,
    /// Whether a predicate has been asked at this offset.
    has_tested: bool,
    threads: List<Thread, MAX_THREADS>,
    pending: List<Thread, MAX_THREADS>,
    /// Each with the one before it of the same nesting.
    visits: List<(Thread, u32), { 3 * MAX_THREADS }>,
    nestings: List<Nesting, MAX_NESTINGS>,
}

impl<P: Fn(u32, usize) -> bool> Spread for Frontier<P> {
    fn push(&mut self, thread: Thread) -> Option<()> {
        self.pending.push(thread).map(drop)
    }

    fn pop(&mut self) -> Option<Thread> {
        let last = *self.pending.filled().last()?;
        self.pending.len -= 1;
        Some(last)
    }

    fn is_new(&mut self, thread: Thread) -> Option<bool> {
        let last = &mut self.nestings.filled()[usize::from(thread.calls)].last_visit;
        let visits = self.visits.filled();
        let is_current =
            visits.get(usize::from(*last)).is_some_and(|it| it.0.calls == thread.calls);
        let previous = if is_current { *last } else { NONE }.into();
        let mut index = previous;
        while let Some(&(visitor, before)) = visits.get(index as usize) {
            if visitor == thread {
                return Some(false);
            }
            index = before;
        }
        *last = self.visits.push((thread, previous))?;
        Some(true)
    }

    fn keep(&mut self, thread: Thread) -> Option<()> {
        self.threads.push(thread).map(drop)
    }

    fn follow(&mut self, thread: Thread, node: LexNode) -> Option<bool> {
        if node.kind == LexNode::TEST {
            self.has_tested = true;
            let goes_on = (self.passes)(node.argument, self.offset);
            return if goes_on {
                self.push(Thread { node: node.next, ..thread }).map(|()| true)
            } else {
                Some(true)
            };
        }
        let (outer, nestings) = (thread.calls, self.nestings.filled());
        let own = nestings[usize::from(outer)];
        if node.kind == LexNode::RETURN {
            return self.push(Thread { node: own.next, calls: own.outer, ..thread }).map(|()| true);
        }
        let mut calls = own.first_inner;
        while let Some(inner) = nestings.get(usize::from(calls)).filter(|it| it.next != node.next) {
            calls = inner.sibling;
        }
        if calls == NONE {
            let inner =
                Nesting { next: node.next, outer, sibling: own.first_inner, ..Nesting::EMPTY };
            calls = self.nestings.push(inner)?;
            self.nestings.filled()[usize::from(outer)].first_inner = calls;
        }
        self.push(Thread { node: node.argument, calls, ..thread }).map(|()| true)
    }
}

impl Nesting {
    const EMPTY: Self =
        Self { next: 0, outer: 0, first_inner: NONE, sibling: NONE, last_visit: NONE };
}

/// Why a token has no end.
pub(super) enum Unfinished {
    NeedsText,
    TooDeep,
}

/// The end and the accepting node of the longest match of `seeds` from `offset` on, if there is one.
/// `column_at` gives the column and the width of a character.
#[inline(never)]
pub(super) fn finish(
    tables: &Tables,
    seeds: &[Thread],
    mut offset: usize,
    is_whole: bool,
    column_at: impl Fn(usize) -> Option<(usize, usize)>,
    passes: impl Fn(u32, usize) -> bool,
) -> Result<Option<(usize, LexNode)>, Unfinished> {
    let nodes = tables.lex_nodes.slice();
    let mut frontier = Frontier {
        offset,
        passes,
        has_tested: false,
        threads: List::new(),
        pending: List::new(),
        visits: List::new(),
        nestings: List::new(),
    };
    let mut moved: List<Thread, MAX_THREADS> = List::new();
    frontier.nestings.push(Nesting::EMPTY);
    seeds.iter().try_for_each(|&seed| moved.push(seed).map(drop)).ok_or(Unfinished::TooDeep)?;
    let (mut found, mut visits_left, mut is_past_end) = (None, FREE_VISITS, false);
    // The low columns that are known to lead from these threads back to them, as most of a comment does.
    let mut idle_columns = 0u64;
    while moved.len > 0 {
        frontier.has_tested = false;
        (frontier.offset, frontier.threads.len, frontier.visits.len) = (offset, 0, 0);
        frontier.spread(nodes, moved.filled().iter().copied()).ok_or(Unfinished::TooDeep)?;
        let left = (visits_left + VISITS_PER_CHAR).checked_sub(frontier.visits.len);
        visits_left = left.ok_or(Unfinished::TooDeep)?;

        let next = column_at(offset);
        if next.is_none() && !is_whole {
            return Err(Unfinished::NeedsText);
        }
        let step = |&thread: &Thread| {
            let node = nodes[thread.node as usize];
            let moves = match next {
                Some((column, _)) if node.kind == LexNode::CHARS => {
                    tables.lex_sets[node.argument as usize + column / 32] >> (column % 32) & 1 != 0
                }
                _ => node.kind == LexNode::EOF && next.is_none() && !is_past_end,
            };
            moves.then_some(Thread { node: node.next, ..thread })
        };
        let (n_visits, threads) = (frontier.visits.len, &*frontier.threads.filled());
        let mut reached = threads.iter().map(|thread| nodes[thread.node as usize]);
        let accepting = reached.find(|node| node.kind == LexNode::ACCEPT);
        found = accepting.map(|node| (offset, node)).or(found);
        let is_idle = threads.iter().filter_map(step).eq(moved.filled().iter().copied());
        if !is_idle {
            (moved.len, idle_columns) = (0, 0);
            threads.iter().filter_map(step).for_each(|thread| _ = moved.push(thread));
        }
        offset += next.map_or(0, |(_, width)| width);
        is_past_end = next.is_none();
        let bit_of = |column: usize| 1u64.unbounded_shl(column as u32);
        if let Some((column, _)) = next
            && let Some(spare_visits) = VISITS_PER_CHAR.checked_sub(n_visits)
            && is_idle
            && accepting.is_none()
            && !frontier.has_tested
        {
            idle_columns |= bit_of(column);
            while let Some((_, width)) =
                column_at(offset).filter(|it| idle_columns & bit_of(it.0) != 0)
            {
                (offset, visits_left) = (offset + width, visits_left + spare_visits);
            }
        }
    }
    Ok(found)
}
