//! What a search remembers: the calls that it has made, how far each has got, and what each has yet to try.
//!
//! Invariants:
//! - A call's ends are distinct, and are listed in the order of their best derivations.
//! - Nothing older than the innermost [`Scope`] changes or is found while that is open, so closing the scope can
//!   drop all that is newer.

use super::terminals::Set;
use rustc_hash::FxHashMap;
use umbel_engine::tables::DescentNode;

/// In place of any index.
pub(super) const NONE: u32 = DescentNode::NONE;

/// All that the ends of a call depend on, besides where it starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Question {
    /// The first place of the rule.
    pub rule: u32,
    /// The terminals that the caller can go on with. Only ends before one of them are wanted.
    pub follow: Set,
    /// The counted tokens that the callers need after the rule.
    pub owed: u32,
}

/// The questions that have been asked at each token, numbered in the order of their asking.
pub(super) struct Memo {
    /// For each token, its newest question, and a bit for each of its rules, which spares most misses the walk.
    heads: Vec<(u32, u32)>,
    /// Each question with its token, and the one asked there before it.
    asked: Vec<(Question, u32, u32)>,
}

impl Memo {
    pub fn new(n_tokens: usize) -> Self {
        Self { heads: vec![(NONE, 0); n_tokens], asked: Vec::new() }
    }

    #[inline]
    fn bit(question: Question) -> u32 {
        1 << (question.rule.wrapping_mul(0x9e37_79b1) >> 27)
    }

    /// The number, from `floor` on, of a question that has been asked at `start` and answers this one. It does if it
    /// is the same, or if only its follow set differs and it `has_all_ends`.
    #[inline]
    pub fn find(
        &self,
        question: Question,
        start: u32,
        floor: u32,
        has_all_ends: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let (mut index, bits) = self.heads[start as usize];
        while bits & Self::bit(question) != 0 && index != NONE && index >= floor {
            let (known, _, older) = self.asked[index as usize];
            if (known.rule, known.owed) == (question.rule, question.owed)
                && (known.follow == question.follow || has_all_ends(index))
            {
                return Some(index);
            }
            index = older;
        }
        None
    }

    #[inline]
    pub fn add(&mut self, question: Question, start: u32) -> u32 {
        let ((head, bits), index) = (&mut self.heads[start as usize], self.asked.len() as u32);
        self.asked.push((question, start, *head));
        (*head, *bits) = (index, *bits | Self::bit(question));
        index
    }

    /// A question, and where it was asked.
    #[inline]
    pub fn get(&self, index: u32) -> (Question, u32) {
        let (question, start, _) = self.asked[index as usize];
        (question, start)
    }

    fn truncate(&mut self, len: usize) {
        for (_, start, older) in self.asked.drain(len..).rev() {
            let head = &mut self.heads[start as usize];
            *head = (older, if older == NONE { 0 } else { head.1 });
        }
    }
}

/// The progress of one question. It is a coroutine, which runs only when a caller wants one more end than it has.
#[derive(Clone, Copy)]
pub(super) struct Call {
    /// The links that finish its first and its latest end.
    pub first_end: u32,
    pub last_end: u32,
    /// Its newest choice. A call that is not running and has none has no more ends.
    pub choice: u32,
    /// Whether it has any entries in `Calls::explored`.
    has_explored: bool,
    /// Whether its follow set has ruled out any way, so that it may lack ends which another caller would want.
    pub is_narrowed: bool,
}

/// One step of a derivation within a call. Tokens that are consumed need none, since they fill the gaps between the others.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub previous: u32,
    pub node: u32,
    /// The index of the next token when the node was reached.
    pub position: u32,
    /// For a call, the link that finishes the child, or the group if it is one. For a reduction that finishes an end,
    /// the link that finishes the next.
    pub target: u32,
}

/// A point in a call that the search can come back to.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// The way to try; or with a `callee`, the node that has called it.
    pub node: u32,
    pub position: u32,
    /// The last link before it.
    pub link: u32,
    /// The call whose next end is to be tried, if any, and the end that was tried last.
    pub callee: u32,
    pub tried_end: u32,
    /// The choice that the same call made before.
    pub older: u32,
    /// Whether it and all older choices of its call are to end the rule, as those of a plain list are.
    pub only_ends: bool,
}

/// For a call, a place and a block of 32 positions, a bit for each position from which every way on has been tried.
/// A call goes back through neighbouring positions, so blocks save memory and cache misses.
type Explored = FxHashMap<[u32; 3], u32>;

/// The state of [`Calls`] before the call of a group.
pub(super) struct Scope {
    outer_floor: u32,
    n_links: usize,
    n_choices: usize,
    explored: Explored,
}

pub(super) struct Calls {
    /// Numbers the calls.
    pub memo: Memo,
    pub calls: Vec<Call>,
    pub links: Vec<Link>,
    choices: Vec<Choice>,
    explored: Explored,
    /// The first call of the innermost scope.
    pub floor: u32,
}

impl Calls {
    pub fn new(n_tokens: usize) -> Self {
        let (calls, links, choices, explored) = Default::default();
        Self { memo: Memo::new(n_tokens), calls, links, choices, explored, floor: 0 }
    }

    #[inline]
    pub fn add(&mut self, question: Question, start: u32) -> u32 {
        self.calls.push(Call {
            first_end: NONE,
            last_end: NONE,
            choice: NONE,
            has_explored: false,
            is_narrowed: false,
        });
        self.memo.add(question, start)
    }

    /// A call of this scope whose ends include all that `question` asks for.
    #[inline]
    pub fn find(&self, question: Question, start: u32) -> Option<u32> {
        self.memo.find(question, start, self.floor, |index| {
            let call = &self.calls[index as usize];
            call.choice == NONE && !call.is_narrowed
        })
    }

    #[inline]
    pub fn add_link(&mut self, link: Link) -> u32 {
        self.links.push(link);
        self.links.len() as u32 - 1
    }

    #[inline]
    pub fn add_end(&mut self, call: u32, link: u32) {
        let call = &mut self.calls[call as usize];
        match std::mem::replace(&mut call.last_end, link) {
            NONE => call.first_end = link,
            last => self.links[last as usize].target = link,
        }
    }

    /// The end of `call` after `end`, or its first if that is `NONE`, as far as they are known.
    #[inline]
    pub fn end_after(&self, call: u32, end: u32) -> u32 {
        self.links.get(end as usize).map_or(self.calls[call as usize].first_end, |it| it.target)
    }

    #[inline]
    pub fn push_choice(&mut self, call: u32, choice: Choice) {
        let older =
            std::mem::replace(&mut self.calls[call as usize].choice, self.choices.len() as u32);
        let only_ends =
            choice.only_ends && self.choices.get(older as usize).is_none_or(|it| it.only_ends);
        self.choices.push(Choice { older, only_ends, ..choice });
    }

    #[inline]
    pub fn newest_choice(&mut self, call: u32) -> Option<&mut Choice> {
        self.choices.get_mut(self.calls[call as usize].choice as usize)
    }

    #[inline]
    pub fn pop_choice(&mut self, call: u32) {
        let newest = &mut self.calls[call as usize].choice;
        let index = std::mem::replace(newest, self.choices[*newest as usize].older);
        if index as usize + 1 == self.choices.len() {
            self.choices.pop();
        }
    }

    #[inline]
    pub fn is_explored(&self, call: u32, place: u32, position: u32) -> bool {
        self.calls[call as usize].has_explored
            && self
                .explored
                .get(&[call, place, position / 32])
                .is_some_and(|bits| bits >> (position % 32) & 1 != 0)
    }

    pub fn mark_explored(&mut self, call: u32, place: u32, position: u32) {
        self.calls[call as usize].has_explored = true;
        *self.explored.entry([call, place, position / 32]).or_default() |= 1 << (position % 32);
    }

    pub fn open_scope(&mut self) -> Scope {
        Scope {
            outer_floor: std::mem::replace(&mut self.floor, self.calls.len() as u32),
            n_links: self.links.len(),
            n_choices: self.choices.len(),
            explored: std::mem::take(&mut self.explored),
        }
    }

    pub fn close_scope(&mut self, scope: Scope) {
        self.memo.truncate(self.floor as usize);
        self.calls.truncate(self.floor as usize);
        self.links.truncate(scope.n_links);
        self.choices.truncate(scope.n_choices);
        (self.floor, self.explored) = (scope.outer_floor, scope.explored);
    }

    /// The number of records held, each of a few words.
    pub fn len(&self) -> usize {
        self.calls.len() + self.links.len() + self.choices.len() + self.explored.len()
    }
}
