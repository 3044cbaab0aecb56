//! The memory that the stages of one batch share.
//!
//! Stages write through [`Cell`]s. That is sound because, within a stage, no share touches a cell
//! that another share writes.

use crate::query::Matching;
use crate::tables::Action;
use crate::{
    Agenda, ArenaWord, Chart, Entry, Errand, Frame, Memo, Piece, Share, Tables, Task, View,
};
use bytemuck::{Pod, Zeroable};
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, AtomicU64};

/// The most rounds of parsing; enough for any number of pieces.
const MAX_LEVELS: usize = 32;

/// Everything that a stage reads and writes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Batch<'a> {
    /// The grammar.
    pub tables: Tables<'a>,
    /// What earlier parsing with these tables has found out.
    pub memo: Memo<'a>,
    /// How to go about it.
    pub plan: Plan,
    /// The texts, in the order of their pieces.
    pub parts: View<'a, Part<'a>>,
    /// The stack that the only part goes on from; empty where the parts start their files.
    pub carried: View<'a, Frame>,
    /// Scratch, one item a piece.
    pub pieces: View<'a, Piece<'a>>,
    /// Scratch for tokens: [`Plan::n_slots`] items for each part.
    pub slots: View<'a, Cell<Entry>>,
    /// Scratch for matching brackets: one item a slot, if the tables have brackets.
    pub links: View<'a, Cell<u32>>,
    /// Scratch for items: as many again. Once the tokens are packed there, it is `slots` too.
    pub packed: View<'a, Cell<Entry>>,
    /// The items that a core is to take up.
    pub errands: View<'a, Cell<Errand<'a>>>,
    /// Scratch of any size. With items, the counters must start past its [`QUEUE_SHARE`](crate::QUEUE_SHARE).
    pub arena: View<'a, ArenaWord>,
    /// One item, zeroed before parsing starts.
    pub counters: View<'a, Counters>,
    /// Results, one item a part.
    pub outcomes: View<'a, Cell<Outcome>>,
    /// Scratch, as many items as [`Counters::n_segments`] says.
    pub tasks: View<'a, Cell<Task<'a>>>,
    /// The codes of the trees, as many as [`Counters::n_entries`] says.
    pub codes: View<'a, Cell<u16>>,
    /// The values of the trees, as many again.
    pub values: View<'a, Cell<u32>>,
    /// All that the chart stage uses besides the tables.
    pub chart: Chart<'a>,
    /// A query, and the trees to match it against.
    pub matching: Matching<'a>,
}

/// The settings of a batch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Plan {
    /// The guesses whose states are on the carried stack, which lanes try first.
    pub likely_guesses: u64,
    /// The steps that a lane may take from the true start of a file, before it gives up.
    pub work_limit: u64,
    /// The steps that a lane may take from a guess.
    pub guess_work_limit: u64,
    /// The steps that a lane may take for one item, before it leaves the rest to a core.
    pub item_work_limit: u64,
    /// The slots of a cell of a list, and the least of a group that gets an item of its own. Zero if the batch is not parsed in items.
    pub cell_len: u32,
    /// The fewest items that a warp takes at once, while more may come.
    pub least_claim: u32,
    /// The bytes that one lane may lex again after wrong guesses, before it gives up.
    pub repair_limit: u32,
    /// How far past its piece a lexer's guess may read.
    pub guess_reach: u32,
    /// The size of a piece.
    pub piece_bytes: u32,
    /// A group of this many slots has its class chosen before it is parsed, if it could be of several.
    pub large_group: u32,
    /// How many groups of one level make a group of the next; at least two.
    pub fan_in: u32,
    /// On a GPU, only one thread in this many parses. Threads of a warp that are in different conflicts
    /// wait for one another, so a grammar with conflicts does better with few lanes in each.
    pub lane_spacing: u32,
    /// If nonzero, the seed of arbitrary guesses that replace the good ones, for tests.
    pub guess_seed: u32,
    /// Whether the parts end their files.
    pub is_final: bool,
    /// Whether skipped tokens are listed too. They must never be parsed.
    pub keeps_hidden: bool,
    /// Whether GLR takes its shortcuts for long conflicts from the first token on, for tests.
    pub is_hasty: bool,
    /// Whether a core runs the inner loops as a warp of one thread would, for tests.
    pub acts_as_warp: bool,
    /// Whether each part is repaired in one pass. On one thread, finding where guesses rejoin gains nothing.
    pub repairs_in_order: bool,
    /// Whether long tokens and runs of wrong guesses are shared out by pieces. That takes more work in all, and pays
    /// where threads are many and slow.
    pub spreads_repairs: bool,
}

impl Plan {
    /// The usual `large_group`. Within a smaller group, a conflict among its classes cannot last long.
    pub const LARGE_GROUP: u32 = 64;

    /// The number of pieces of a part of `len` bytes.
    pub fn n_pieces(&self, len: u32) -> u32 {
        len.div_ceil(self.piece_bytes).max(1)
    }

    /// How far past its piece a lane reads for the end of its last token, when it lexes from a guess.
    pub(crate) fn lane_reach(&self) -> usize {
        self.guess_reach.min(if self.spreads_repairs { self.piece_bytes / 2 } else { u32::MAX })
            as usize
    }

    /// A number that looks random, and is the same for the same seed and place.
    pub(crate) fn scramble(&self, place: u32) -> u64 {
        let mixed = (u64::from(self.guess_seed) << 32 | u64::from(place))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    }
}

/// A file, or a window of one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Part<'a> {
    /// The bytes.
    pub text: View<'a, u8>,
    /// The offset of those bytes in their file.
    pub origin: u32,
    /// The index of its first piece.
    pub first_piece: u32,
    /// The number of its pieces.
    pub n_pieces: u32,
    /// The index of its first token slot.
    pub first_slot: u32,
}

impl Part<'_> {
    pub(crate) fn last_piece(&self) -> u32 {
        self.first_piece + self.n_pieces - 1
    }
}

/// Totals that all shares add to.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Counters {
    /// The arena words asked for, which may be more than there are.
    pub arena_words: AtomicU64,
    /// The number of tree entries.
    pub n_entries: AtomicU64,
    /// At least the number of segments in all trees.
    pub n_segments: AtomicU64,
    /// Where in the arena the stack of a paused window is, in bytes.
    pub paused_stack: AtomicU64,
    /// The number of frames on that stack.
    pub paused_depth: AtomicU64,
    /// The state of the items.
    pub agenda: Agenda,
    /// The number of tasks that each round of placing made.
    pub(crate) n_tasks: [AtomicU32; MAX_LEVELS],
}

/// Why a lane stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Ending {
    /// The input is a whole sentence.
    Accepted,
    /// No parse can take the next token.
    Error,
    /// More tokens are needed.
    Paused,
    /// The arena is full.
    Full,
    /// The lane has used up its steps.
    Spent,
    /// The tree has more entries than 32 bits can count.
    TooLarge,
    /// The next step needs the stack beneath a guess.
    Floor,
    /// A guess's list has got its first item.
    FirstItem,
    /// Another item goes on from here.
    Joined,
    /// The memo does not know the next conflict, and the lane runs no GLR.
    Conflict,
    /// The item is not worth going on with until its chain has reached it.
    Parked,
}

/// What a run or a tree holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// Visible nodes, tokens among them.
    pub nodes: u64,
    /// Tokens, without the end of the input.
    pub tokens: u32,
    /// The tokens that a stitcher parsed for itself.
    pub stitched: u32,
    /// The first ambiguity that a Bison grammar leaves unsettled.
    pub tie: Tie,
}

/// Two productions that derive the same stretch of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tie {
    /// The entry that covers the text.
    pub entry: u32,
    /// The codes of the chosen production and of another; zeros where there is no tie.
    pub codes: [u16; 2],
}

impl core::ops::AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.tokens += other.tokens;
        self.stitched += other.stitched;
        if self.tie.codes[0] == 0 {
            self.tie = other.tie;
        }
    }
}

/// The result for one part.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Outcome {
    /// What the part added to its tree.
    pub tally: Tally,
    /// None of those from `Floor` on.
    pub ending: Ending,
    /// The file offset of the token in error, or of the first token after a pause.
    pub offset: u32,
    /// Where the part's entries start among the batch's.
    pub first_entry: u32,
    /// How many it has, if it was accepted or paused.
    pub n_entries: u32,
}

impl<'a> Batch<'a> {
    pub(crate) fn counters(&self) -> &'a Counters {
        &self.counters.slice()[0]
    }

    #[inline(always)]
    pub(crate) fn each_piece(&self, share: Share, work: impl FnMut(u32)) {
        share.items(self.pieces.len()).for_each(work);
    }

    #[inline(always)]
    pub(crate) fn each_part(&self, share: Share, work: impl FnMut(u32)) {
        share.items(self.parts.len()).for_each(work);
    }

    #[inline(always)]
    pub(crate) fn piece(&self, index: u32) -> &'a Piece<'a> {
        &self.pieces.slice()[index as usize]
    }

    #[inline(always)]
    pub(crate) fn part_of(&self, piece: u32) -> &'a Part<'a> {
        &self.parts.slice()[self.piece(piece).part.get() as usize]
    }

    /// If piece `first` starts a group of `level` that has more than one of the level below: the first piece of each
    /// of those. A group of level zero is one piece, and `fan_in` groups make one of the next level.
    #[inline(always)]
    pub(crate) fn members_at(
        &self,
        first: u32,
        level: u32,
        fan_in: u32,
    ) -> Option<impl Iterator<Item = u32> + use<>> {
        let (part, size) = (self.part_of(first), fan_in.saturating_pow(level));
        let inner_size = if level == 0 { 0 } else { fan_in.saturating_pow(level - 1) };
        let rank = first - part.first_piece;
        let n_pieces = size.min(part.n_pieces - rank);
        (rank.is_multiple_of(size) && n_pieces > inner_size)
            .then(|| (first..first + n_pieces).step_by(inner_size.max(1) as usize))
    }

    /// The slot of the bracket that closes the one in `slot`, once brackets are matched.
    #[inline(always)]
    pub(crate) fn closer_of(&self, slot: u32) -> Option<u32> {
        Some(self.links[slot as usize].get()).filter(|&closer| closer > slot)
    }

    /// Whether a group of so many slots, which `shift` opens, is given a class before it is parsed. Several classes
    /// could stay in conflict up to its end, and an item can start only from one.
    #[inline(always)]
    pub(crate) fn is_large(&self, shift: &Action, n_slots: u32) -> bool {
        (self.plan.cell_len > 0 && n_slots >= self.plan.cell_len)
            || (n_slots >= self.plan.large_group && self.tables.classes(shift).nth(1).is_some())
    }

    /// The slot that a token lies in.
    #[inline(always)]
    pub(crate) fn slot_of(&self, token: *const Entry) -> u32 {
        ((token.addr() - self.slots.as_ptr().addr()) / size_of::<Entry>()) as u32
    }

    /// The slots of a piece's tokens.
    #[inline(always)]
    pub(crate) fn slots_of(&self, piece: u32) -> &'a [Cell<Entry>] {
        let piece = self.piece(piece);
        &self.slots.slice()[piece.first_slot.get() as usize..piece.end_slot.get() as usize]
    }

    /// Those tokens, once the hooks are over.
    pub(crate) fn tokens_of(&self, piece: u32) -> &'a [Entry] {
        let cells = self.slots_of(piece);
        // SAFETY: a cell has the layout of its contents, and no stage after the hooks writes a slot.
        unsafe { core::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }
}
