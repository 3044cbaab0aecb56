//! A backtracking parser that takes ANTLR's decisions in order, and never does the same work twice.
//!
//! What comes after a rule depends only on where the rule ends. So of its derivations with one end, only the first
//! can be part of the first parse, and a call yields each end once, when a caller asks for it. In the same way, a call
//! goes on from each place and position only once. That bounds the steps by the cube of the number of tokens.
//!
//! A way is tried only if it can consume the next token, given what can follow its call. That test is exact, so a
//! search that fails has seen all the terminals that could have come at the furthest token.

use super::calls::{Calls, Choice, Link, NONE, Question, Scope};
use super::debts::{self, Debts};
use super::groups::Groups;
use super::terminals::{Set, Sets};
use super::ways::Ways;
use crate::ambiguity::TokenList;
use rustc_hash::FxHashSet;
use umbel_engine::tables::{DescentNode, EOF, Symbol};
use umbel_engine::{Entry, Tables, Tally};

/// The most records that a search may hold: so many, and so many more for each token. That is a gigabyte or two.
const FREE_RECORDS: usize = 32 << 20;
const RECORDS_PER_TOKEN: usize = 32;
/// Leaves every index below `NONE`.
const MAX_RECORDS: usize = 1 << 31;

pub(super) enum Stop {
    Parsed(Vec<Entry>, Tally),
    /// The text has no parse.
    Exhausted,
    /// The steps are used up. The search can go on.
    Spent,
    /// The search holds too much.
    Full,
}

/// What the innermost running call does next.
#[derive(Clone, Copy)]
enum Next {
    /// Tries the ways from this node on.
    Ways(u32),
    /// Goes back to its newest choice.
    Backtrack,
}

pub(super) struct Search<'s> {
    tables: &'s Tables<'s>,
    nodes: &'s [DescentNode],
    /// The last is `EOF`.
    terminals: &'s [Symbol],
    sets: Sets,
    ways: Ways<'s>,
    debts: Option<Debts>,
    calls: Calls,
    groups: Groups<'s>,
    scopes: Vec<Scope>,
    /// The running calls but the innermost. The newest choice of each waits for an end of the next.
    callers: Vec<u32>,
    /// The innermost running call, the index of its next token, and its last link.
    call: u32,
    position: u32,
    link: u32,
    next: Next,
    /// The furthest token at which there was no way on, with the lookaheads and follow sets that refused it.
    furthest: u32,
    refusals: FxHashSet<([Set; 2], Set)>,
}

impl<'s> Search<'s> {
    pub fn new(
        tables: &'s Tables<'s>,
        list: &'s TokenList,
        terminals: &'s [Symbol],
        debts: Option<Debts>,
    ) -> Self {
        let (nodes, sets) = (&tables.descent_nodes[..], Sets::new(tables));
        let rule = nodes.last().map_or(NONE, |root| root.argument);
        let mut calls = Calls::new(terminals.len());
        let call = calls.add(Question { rule, follow: sets.end_of_input, owed: 0 }, 0);
        Self {
            tables,
            nodes,
            terminals,
            sets,
            ways: Ways::new(nodes),
            debts,
            calls,
            groups: Groups::new(tables, list),
            scopes: Vec::new(),
            callers: Vec::new(),
            call,
            position: 0,
            link: NONE,
            next: Next::Ways(rule),
            furthest: 0,
            refusals: FxHashSet::default(),
        }
    }

    /// Adds the steps that it takes to `n_steps`, and stops when that reaches `limit`.
    pub fn run(&mut self, n_steps: &mut u64, limit: u64) -> Stop {
        let max_records = MAX_RECORDS.min(FREE_RECORDS + RECORDS_PER_TOKEN * self.terminals.len());
        while *n_steps < limit {
            *n_steps += 1;
            if n_steps.is_multiple_of(1 << 16) && self.calls.len() + self.groups.len() > max_records
            {
                return Stop::Full;
            }
            let next = match self.next {
                Next::Ways(node) => self.take_a_way(node),
                Next::Backtrack => self.backtrack(),
            };
            match next {
                Some(next) => self.next = next,
                None => return self.conclude(),
            }
        }
        Stop::Spent
    }

    /// Takes the first way from `place` on that fits the next token. `None` means that the root has ended.
    #[inline]
    fn take_a_way(&mut self, place: u32) -> Option<Next> {
        let (question, _) = self.calls.memo.get(self.call);
        let (position, terminal) = (self.position, self.terminals[self.position as usize]);
        let can_follow = self.sets.contains(question.follow, terminal);
        let fits = self.ways.fitting(&self.sets, place, terminal, can_follow);
        self.calls.calls[self.call as usize].is_narrowed |= fits.is_narrowed;
        let index = fits.first;
        let Some(node) = self.nodes.get(index as usize) else {
            self.note_refusal(place, question.follow);
            return Some(Next::Backtrack);
        };
        if self.debts.as_ref().is_some_and(|it| !it.can_afford(index, question.owed, position)) {
            return Some(Next::Ways(fits.second));
        } else if fits.second != NONE {
            self.push_choice(fits.second, NONE);
        }
        Some(match node.kind {
            DescentNode::TOKEN if terminal != EOF => {
                self.position += 1;
                Next::Ways(node.next)
            }
            DescentNode::TOKEN => self.pass(index, NONE, position),
            DescentNode::REDUCE => match self.pass(index, NONE, position) {
                // The reduction has been tested against all that ending a rule with no loop would be.
                Next::Ways(place) if self.has_only(place, DescentNode::RETURN) => {
                    return self.end_call();
                }
                next => next,
            },
            DescentNode::RETURN => return self.end_call(),
            _ => self.enter(index, question),
        })
    }

    /// Whether the one way on from `place` is of this kind.
    #[inline]
    fn has_only(&self, place: u32, kind: u16) -> bool {
        let node = &self.nodes[place as usize];
        node.kind == kind && node.other == NONE
    }

    #[inline]
    fn end_call(&mut self) -> Option<Next> {
        self.calls.add_end(self.call, self.link);
        self.leave()
    }

    /// Calls the rule of the node `index`, from a call that answers `outer`.
    #[inline]
    fn enter(&mut self, index: u32, outer: Question) -> Next {
        let node = &self.nodes[index as usize];
        let follow = match node.kind {
            DescentNode::CALL_BRACKETED => self.sets.all,
            _ => self.sets.next_at(self.nodes[node.next as usize].lookahead, outer.follow),
        };
        let owed = self.debts.as_ref().map_or(0, |it| outer.owed.saturating_add(it.at(node.next)));
        let question = Question { rule: node.argument, follow, owed };
        if node.kind == DescentNode::CALL {
            if let Some(callee) = self.calls.find(question, self.position) {
                self.push_choice(index, callee);
                return Next::Backtrack;
            }
        } else if let Some(group) = self.groups.find(question, self.position) {
            return self.pass(index, group, self.groups.get(group).end);
        }
        self.push_choice(index, self.calls.calls.len() as u32);
        if node.kind != DescentNode::CALL {
            self.scopes.push(self.calls.open_scope());
        }
        self.callers.push(self.call);
        (self.call, self.link) = (self.calls.add(question, self.position), NONE);
        Next::Ways(node.argument)
    }

    /// Returns to the caller, since the innermost call has found an end or has no more. `None` if it is the root.
    #[inline]
    fn leave(&mut self) -> Option<Next> {
        let callee = std::mem::replace(&mut self.call, *self.callers.last()?);
        self.callers.pop();
        let waiting = *self.calls.newest_choice(self.call)?;
        (self.position, self.link) = (waiting.position, waiting.link);
        if callee != self.calls.floor {
            return Some(Next::Backtrack);
        }
        let group = self.finish_group(callee);
        self.calls.close_scope(self.scopes.pop()?);
        self.calls.pop_choice(self.call);
        Some(self.pass(waiting.node, group, self.groups.get(group).end))
    }

    fn finish_group(&mut self, call: u32) -> u32 {
        let end = self.calls.end_after(call, NONE);
        self.groups.add(self.calls.memo.get(call), &self.calls.links, end)
    }

    /// Goes past the node `index` to the token `end`, unless there is none or the call has been there before.
    #[inline]
    fn pass(&mut self, index: u32, target: u32, end: u32) -> Next {
        let place = self.nodes[index as usize].next;
        if end == NONE || self.calls.is_explored(self.call, place, end) {
            return Next::Backtrack;
        }
        let link = Link { previous: self.link, node: index, position: self.position, target };
        (self.link, self.position) = (self.calls.add_link(link), end);
        Next::Ways(place)
    }

    #[inline]
    fn push_choice(&mut self, node: u32, callee: u32) {
        let (position, link) = (self.position, self.link);
        let only_ends = self.nodes[node as usize].kind == DescentNode::RETURN;
        let choice =
            Choice { node, position, link, callee, tried_end: NONE, older: NONE, only_ends };
        self.calls.push_choice(self.call, choice);
    }

    /// Takes up the innermost call's newest choice. `None` means that the root has ended.
    #[inline]
    fn backtrack(&mut self) -> Option<Next> {
        let Some(&mut choice) = self.calls.newest_choice(self.call) else {
            return self.leave();
        };
        if !choice.only_ends {
            self.mark_links_after(choice.link);
        }
        (self.position, self.link) = (choice.position, choice.link);
        if choice.callee == NONE {
            self.calls.pop_choice(self.call);
            return Some(Next::Ways(choice.node));
        }
        let (callee, end) = (
            self.calls.calls[choice.callee as usize],
            self.calls.end_after(choice.callee, choice.tried_end),
        );
        // The callee's follow set depends on this call's only if all that comes after it can be empty.
        let rest = &self.nodes[self.nodes[choice.node as usize].next as usize];
        if callee.is_narrowed && rest.lookahead[1] != DescentNode::EMPTY_SET {
            self.calls.calls[self.call as usize].is_narrowed = true;
        }
        if end == NONE && callee.choice != NONE {
            self.callers.push(self.call);
            (self.call, self.link) = (choice.callee, callee.last_end);
            return Some(Next::Backtrack);
        }
        if callee.choice == NONE && (end == NONE || end == callee.last_end) {
            self.calls.pop_choice(self.call);
        } else {
            self.calls.newest_choice(self.call)?.tried_end = end;
        }
        Some(self.pass(
            choice.node,
            end,
            self.calls.links.get(end as usize).map_or(NONE, |it| it.position),
        ))
    }

    /// Marks the places that these links led to. Doing so only now spares a search that never goes back any hashing.
    #[inline]
    fn mark_links_after(&mut self, kept: u32) {
        while self.link != kept {
            let Link { previous, node, position, target } = self.calls.links[self.link as usize];
            let node = &self.nodes[node as usize];
            let end = match node.kind {
                DescentNode::TOKEN | DescentNode::REDUCE => position,
                DescentNode::CALL => self.calls.links[target as usize].position,
                _ => self.groups.get(target).end,
            };
            // A place with only a reduction needs no mark, since the place after that has one.
            if !self.has_only(node.next, DescentNode::REDUCE) {
                self.calls.mark_explored(self.call, node.next, end);
            }
            self.link = previous;
        }
    }

    fn note_refusal(&mut self, place: u32, follow: Set) {
        if self.position > self.furthest {
            self.furthest = self.position;
            self.refusals.clear();
        }
        if self.position == self.furthest {
            self.refusals.extend(self.nodes.get(place as usize).map(|it| (it.lookahead, follow)));
        }
    }

    fn conclude(&mut self) -> Stop {
        let root = self.finish_group(self.call);
        let group = self.groups.get(root);
        if group.end == NONE {
            return Stop::Exhausted;
        } else if group.n_entries > u32::MAX.into() {
            return Stop::Full;
        }
        self.calls = Calls::new(0);
        let tally = Tally { nodes: group.n_nodes, tokens: group.end, ..Tally::default() };
        Stop::Parsed(self.groups.expand(root), tally)
    }

    pub fn counts_debts(&self) -> bool {
        self.debts.is_some()
    }

    /// The set of tokens, if any, of which the running calls need more than are left.
    pub fn most_overdrawn(&mut self) -> Option<Set> {
        let (_, start) = self.calls.memo.get(self.call);
        let waiting =
            self.callers.iter().filter_map(|&it| self.calls.newest_choice(it).map(|it| it.node));
        let places = waiting.map(|node| self.nodes[node as usize].next);
        debts::most_overdrawn(self.tables, places, &self.terminals[start as usize..])
    }

    /// The first token that no parse takes, and the terminals that one would take there. The search must be
    /// exhausted, and have counted no debts.
    pub fn first_error(&self) -> (usize, Vec<Symbol>) {
        let is_expected = |&terminal: &Symbol| {
            self.refusals.iter().any(|&(lookahead, follow)| {
                self.sets.allows(lookahead, terminal, self.sets.contains(follow, terminal))
            })
        };
        let expected = self.tables.text_terminals().chain([EOF]).filter(is_expected).collect();
        (self.furthest as usize, expected)
    }
}
