//! The steps that take the parser past a conflict.
//!
//! Most are ids of actions. A script can also step over a group, and then says only which class that is. The parser
//! sets the rest of the script aside while it parses the group, which may need scripts of its own.

use crate::Ending;
use crate::arena::{Allocator, ArenaVec};

/// One step. It is never zero.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Cue(pub u32);

/// What a cue tells the parser to do.
pub(crate) enum Order {
    /// Take the action with this id.
    Act(u32),
    /// Parse the next group as the class with this floor. It is sure if no other class could come there.
    Enter { floor: u32, is_sure: bool },
    /// No branch of the conflict takes the next token.
    Fail,
    /// The last group had no closing bracket. It has parsed all the same, which takes a stray use of a bracket.
    Unfold,
}

impl Cue {
    const GROUP: u32 = 1 << 31;
    const SURE: u32 = 1 << 30;
    pub const FAIL: Self = Self(u32::MAX);
    pub const UNFOLD: Self = Self(u32::MAX - 1);

    pub fn enter(floor: u32, is_sure: bool) -> Self {
        Self(Self::GROUP | if is_sure { Self::SURE } else { 0 } | floor)
    }

    #[inline(always)]
    pub fn order(self) -> Order {
        match self {
            Self(id @ ..Self::GROUP) => Order::Act(id),
            Self::FAIL => Order::Fail,
            Self::UNFOLD => Order::Unfold,
            Self(word) => {
                Order::Enter { floor: word % Self::SURE, is_sure: word & Self::SURE != 0 }
            }
        }
    }
}

/// The current script, above those that are set aside. Each has its last step first.
#[derive(Default)]
pub(crate) struct Script<'a> {
    cues: ArenaVec<'a, Cue>,
    /// Where the current script starts among the cues.
    pub base: usize,
}

impl<'a> Script<'a> {
    /// What is left of the current script, last step first.
    #[inline(always)]
    pub fn rest(&self) -> &[Cue] {
        &self.cues[self.base..]
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.cues.len() == self.base
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<Order> {
        self.rest().last().map(|cue| cue.order())
    }

    /// Passes the step that `peek` gave.
    #[inline(always)]
    pub fn skip(&mut self) {
        self.cues.pop();
    }

    /// Adds a step before all others.
    #[inline(always)]
    pub fn prepend(&mut self, cue: Cue, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        self.cues.push(cue, allocator)
    }

    pub fn set_aside(&mut self) {
        self.base = self.cues.len();
    }

    /// Drops the script that starts at `base`, and all above it.
    pub fn drop_from(&mut self, base: usize) {
        self.cues.truncate(base);
        self.base = base;
    }
}
