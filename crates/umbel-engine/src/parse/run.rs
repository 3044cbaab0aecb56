//! What a lane leaves behind: runs, and the ropes that hold their entries.
//!
//! A run numbers its entries by itself. From a guess, index zero stands for the list that the run
//! goes on from, whose true size is known only to whoever takes the run. From the start of a file,
//! the indices are the tree's own.

use super::Frame;
use super::items::{ItemCell, Span};
use crate::arena::Allocator;
use crate::pair::Unpaired;
use crate::{Ending, Entry, Tally};
use core::cell::Cell;

/// A place between tokens. Slots grow with the text, though not every slot holds a token.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub slot: u32,
    pub piece: u32,
}

/// What parsing notes about a piece.
#[derive(Default)]
#[repr(C)]
pub(crate) struct PieceParsing<'a> {
    /// The runs that start in the piece, in order of their first token.
    pub runs: Cell<Option<&'a Run<'a>>>,
    /// For the largest group of pieces that starts here.
    pub unpaired: Cell<Unpaired>,
    pub total: Cell<Span>,
    /// The tokens before the piece, in the smallest group that it does not start.
    pub before: Cell<Span>,
}

/// A stretch of tokens, parsed from one state.
pub(crate) struct Run<'a> {
    /// The slot of its first token.
    pub start: u32,
    /// The state that it was parsed from; zero for the run that starts a part.
    pub state: u32,
    /// The next run of the same piece.
    pub next: Cell<Option<&'a Run<'a>>>,
    /// How far it has got. Each level of stitching may take it further.
    pub progress: Cell<Progress<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    /// The whole stack, from the floor up.
    pub frames: &'a [Frame],
    pub rope: Rope<'a>,
    pub tally: Tally,
    /// The next token; for a part's own run that ended in an error, the token in error.
    pub end: Position,
    pub ending: Ending,
}

/// A list of segments, last first. It is never changed, only added to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rope<'a>(pub Option<&'a Segment<'a>>);

pub(crate) struct Segment<'a> {
    pub previous: Rope<'a>,
    /// The number of segments up to and with this one.
    pub rank: u32,
    /// The index, in the owning run, of the first entry or of the inner run's index zero.
    pub offset: u32,
    pub content: Content<'a>,
}

pub(crate) enum Content<'a> {
    Entries(&'a [Entry]),
    /// A group that an item of its own goes on with. It counts as one entry.
    Hole(&'a ItemCell<'a>),
    /// A run that was taken whole.
    Run {
        rope: Rope<'a>,
        /// The index, in the owning run, where the inner run's list really starts, if that matters.
        list_start: Option<u32>,
    },
}

impl<'a> Rope<'a> {
    pub fn len(self) -> u32 {
        self.0.map_or(0, |last| last.rank)
    }

    #[inline(always)]
    pub fn segments(self) -> impl Iterator<Item = &'a Segment<'a>> {
        core::iter::successors(self.0, |segment| segment.previous.0)
    }

    /// Drops the entries from index `len` on. No run that was taken whole may lie across that place.
    pub fn truncate(&mut self, len: u32, allocator: &mut Allocator<'a>) -> Result<(), Ending> {
        while let Some(last) = self.0.filter(|last| last.offset >= len) {
            *self = last.previous;
        }
        if let Some(&Segment { previous, offset, content: Content::Entries(entries), .. }) = self.0
            && let Some(kept) = entries.get(..(len - offset) as usize)
        {
            *self = previous;
            self.push(offset, Content::Entries(kept), allocator)?;
        }
        Ok(())
    }

    pub fn push(
        &mut self,
        offset: u32,
        content: Content<'a>,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let segment = Segment { previous: *self, rank: self.len() + 1, offset, content };
        self.0 = Some(allocator.store(segment)?);
        Ok(())
    }
}
