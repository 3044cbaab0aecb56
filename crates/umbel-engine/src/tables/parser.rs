//! The layout of the parser's tables.

use super::Symbol;
use crate::Entry;
use bytemuck::{Pod, Zeroable};

/// A compact parser row has the start of its pattern and of its values for terminals, the same for
/// nonterminals, and its symbol. No full row is this short.
pub const COMPACT_ROW_WIDTH: u32 = 5;

/// What the parser does in one state before one terminal.
///
/// Shifts and reductions share one form, so that a step needs no branch: pop `pop` frames, then
/// push the state `target + cells[exposed state + column]`. For every other kind that sum is zero.
/// The fields are shaped for the inner loop, which adds each to a register as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Action {
    /// What the step adds to the tree: up to two stored entries, then visible nodes from bit
    /// [`Action::NODE_BIT`], and tokens from bit [`Action::TOKEN_BIT`].
    pub counts: u64,
    /// The entry of a reduction, as if the frames that it pops had no entries.
    pub node: Entry,
    /// The state that a shift enters.
    pub target: u32,
    /// The nonterminal that a reduction makes, or else the column of zeros.
    pub column: u32,
    /// The number of frames to pop, negated.
    pub rise: i8,
    /// One if a token is stored, which the end of the input is without being consumed.
    pub n_shifted: u8,
    /// One if a token is consumed.
    pub advance: u8,
    /// One of the kinds below.
    pub kind: u8,
    /// For a fork, the start of its zero-ended list in `forks`. For a shift with a reduction, the id
    /// of the shift alone. For another shift, the start of the classes that it opens in `class_lists`.
    /// For a reduction, zero or the item of a list that it passes up.
    pub branches: u32,
}

impl Action {
    /// The input is wrong. Action zero is the only one of this kind.
    pub const ERROR: u8 = 0;
    /// The token is pushed.
    pub const SHIFT: u8 = 1;
    /// A production is reduced.
    pub const REDUCE: u8 = 2;
    /// Several actions are possible.
    pub const FORK: u8 = 3;
    /// The input is whole.
    pub const ACCEPT: u8 = 4;
    /// The token ends a production, which is reduced in the same step.
    pub const SHIFT_REDUCE: u8 = 5;
    /// What to do depends on the state that a guess stands for.
    pub const LEAVE: u8 = 6;

    /// Where the visible nodes start in `counts`.
    pub const NODE_BIT: u32 = 32;
    /// Where the tokens start in `counts`.
    pub const TOKEN_BIT: u32 = 52;
    /// The most nodes that a shift or a reduction may add, so that a burst's sum stays below `TOKEN_BIT`.
    pub const MAX_NODES: u32 = 255;

    /// The number of frames to pop.
    #[inline(always)]
    pub fn pop(&self) -> usize {
        self.rise.unsigned_abs().into()
    }

    /// Whether it shifts the opening bracket of one class or more.
    #[inline(always)]
    pub fn opens_group(&self) -> bool {
        self.kind == Self::SHIFT && self.branches != 0
    }

    /// The nonterminal that a reduction makes.
    #[inline(always)]
    pub fn symbol(&self) -> Symbol {
        self.column as Symbol
    }
}

/// What the preferred parse never pushes on a state, if a reduction before the same token has passed
/// up an item.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Restriction {
    /// The state.
    pub state: u32,
    /// The item's symbol.
    pub item: u32,
    /// Where the symbols start in `barred`.
    pub barred: u32,
}

/// A production that a state is in the middle or at the end of.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct KernelItem {
    /// The production.
    pub code: u16,
    /// The number of its symbols on the stack, but zero if that is only the list that it adds to.
    pub n_popped: u16,
    /// A number for the symbols that are left, which is the same for the same symbols.
    pub rest: u32,
}

impl KernelItem {
    /// The `rest` of a whole production.
    pub const NOTHING_LEFT: u32 = 0;
}

/// What choosing among parses needs to know of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Production {
    /// Where its steps start in `templates`.
    pub template: u32,
    /// Bison's `%dprec`, or zero.
    pub dprec: u32,
    /// A number for its `%merge` function, or zero.
    pub merger: u16,
    /// Nonzero if trees have an entry for it.
    pub is_stored: u16,
}

impl Production {
    /// Whether neither `%dprec` nor `%merge` settles a choice of this production over `other`.
    pub fn ties_with(&self, other: &Self) -> bool {
        !(other.dprec != 0 && other.dprec < self.dprec)
            && (self.merger == 0 || self.merger != other.merger)
    }
}

/// In a template, marks a child and holds its symbol. Any smaller step is a decision.
pub const TEMPLATE_CHILD: u32 = 1 << 31;

/// The last step of a template.
pub const TEMPLATE_END: u32 = u32::MAX;

/// A state that a lane may start from. It stands for some that have one left-recursive list on top of
/// the stack, and take an item of it alike.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Guess {
    /// The state.
    pub state: u32,
    /// A stand-in for whatever lies beneath. Its only goto is the list, back to `state`.
    pub floor_state: u32,
}

/// The guesses that fit next to a terminal, a bit for each.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct CutMasks {
    /// Those whose list can end with the terminal.
    pub after: u64,
    /// Those of them that are long sequences, if the terminal ends no operand, as `;` does not.
    pub surely_after: u64,
    /// Those whose next item can start with the terminal.
    pub before: u64,
}
