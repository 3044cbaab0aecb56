//! Parsing. One parser does it all: in `lane`s from guessed states, which it then stitches, or in `items` from known ones.

mod bars;
mod conflict;
mod cursor;
mod given;
mod guess;
pub(crate) mod items;
mod lane;
mod memo;
mod parser;
mod probe;
mod registers;
mod run;
mod script;
mod staged;
mod step;
mod trial;

pub(crate) use bars::{Bar, bars_of};
pub(crate) use cursor::Cursor;
pub use given::parse_given;
pub(crate) use given::with_batch;
pub(crate) use lane::{parse_groups, parse_share};
pub use memo::Memo;
pub(crate) use memo::{Around, Reads};
pub(crate) use probe::PROBED_TOKENS;
pub(crate) use run::{Content, PieceParsing, Position, Progress, Rope, Run, Segment};
pub(crate) use script::{Cue, Script};

/// One symbol on the parser's stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
pub struct Frame {
    /// The state after the symbol.
    pub state: u32,
    /// The number of entries up to the end of the symbol.
    pub end: u32,
}
