//! The layout of a compiled query and of its results.

use crate::View;
use crate::tables::Symbol;
use core::cell::Cell;
use core::sync::atomic::AtomicU32;

/// In a table by code: the entry's own node may match.
pub const OWN_NODE: u8 = 1;
/// A node above one of the entry's stored children may.
pub const SLOT_NODES: u8 = 2;

/// All that the match stage uses besides the tables, the arena and the counters.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Matching<'a> {
    /// The query. It starts at the first, on a node that may match.
    pub steps: View<'a, Step>,
    /// A table with a byte for each code, for the nodes that patterns start at; and then whatever steps refer to.
    pub words: View<'a, u32>,
    /// The trees, in the order of their entries.
    pub subjects: View<'a, Subject<'a>>,
    /// Their codes.
    pub codes: View<'a, u16>,
    /// Their values.
    pub values: View<'a, u32>,
    /// The results. [`Counters::n_entries`](crate::Counters::n_entries) counts them, even where they do not fit.
    pub hits: View<'a, Cell<Hit>>,
    /// The most steps from one entry.
    pub work_limit: u64,
}

/// One tree.
#[repr(C)]
pub struct Subject<'a> {
    /// Its text.
    pub text: View<'a, u8>,
    /// Where its entries start and end. It has at least one.
    pub entries: [u32; 2],
    /// The caller's number for it.
    pub number: u32,
    /// Set if it has passed the work limit, so that its hits are not all there.
    pub is_spent: AtomicU32,
}

/// A match, or one of the captures that follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Hit {
    /// The number of the tree.
    pub subject: u32,
    /// The node's entry.
    pub entry: u32,
    /// The node's byte offsets. A match that has captures has none.
    pub span: [u32; 2],
    /// The node's symbol.
    pub symbol: Symbol,
    /// The number of the pattern or of the capture.
    pub index: u16,
    /// For a match, how many captures follow; with [`Hit::FAILED`].
    pub n_captures: u32,
}

impl Hit {
    /// The match fails a predicate. It is reported because it still hides the matches within it.
    pub const FAILED: u32 = 1 << 31;
}

/// One step. The machine stands in a list of siblings, just after its *current* node, and knows what
/// *gap* may come before the next. `set` is where a set of symbols starts among the words, as bits.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
#[expect(missing_docs, reason = "each step explains its fields")]
pub enum Step {
    /// Goes back to the latest choice.
    Fail,
    /// Goes on at `to`.
    Jump { to: u32 },
    /// Makes a choice, whose other way is `otherwise`.
    Split { otherwise: u32 },
    /// The same if the current node is in the set; if not, goes there at once.
    Case { set: u32, otherwise: u32 },
    /// Chooses a later sibling that is in the set, and has the label unless that is none.
    Seek { set: u32, label: u32 },
    /// Chooses how many siblings to pass, and allows no gap after them.
    Slide,
    /// Goes among the current node's children, if its alternative has that label or that is none.
    Enter { has_labels: bool, alternative: u32 },
    /// Chooses a list of some of its descendants, by the table by code at `table`, and goes among those.
    Descend { table: u32 },
    /// Fails if any sibling has the label.
    Lack { label: u32 },
    /// Goes back to the parent, if the gap allows the siblings that are left.
    Leave,
    /// Allows only anonymous tokens in the gap.
    Anchor,
    /// Allows no gap.
    Adjoin,
    /// Notes that an optional item has matched nothing.
    Omit,
    /// Pushes a mark with the latest choice.
    Mark,
    /// Pushes a mark with none.
    EmptyMark,
    /// Pops a mark.
    Unmark,
    /// Pops a mark, and forgets the choices after its own.
    Cut,
    /// Pops a mark. If nothing matches from here, its choice is not tried again.
    Settle,
    /// Ends one round of a repetition, and tries another from `again`. The two top marks are the way out
    /// before this round, and the slide to the first.
    Repeat { again: u32 },
    /// Captures the current node.
    Capture { index: u32 },
    /// Tests the text of a capture.
    Check(Check),
    /// Notes that the structure has matched.
    Finish,
    /// Writes the match, and goes back for more.
    Emit { pattern: u32 },
}

/// A predicate.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Check {
    /// The capture.
    pub capture: u32,
    /// What its test says.
    pub argument: u32,
    /// The test.
    pub test: Test,
    /// Whether the test must fail.
    pub is_negated: bool,
    /// Whether one of the captured nodes is enough.
    pub is_any: bool,
    /// Whether a match that fails is written all the same.
    pub keeps_failure: bool,
}

/// A test of a node's text. Most have a list of strings at the argument: their number, and for each its length
/// and its bytes, in whole words. One of them must fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Test {
    /// It is the string.
    Equals,
    /// It has the string.
    Contains,
    /// It starts so.
    StartsWith,
    /// It ends so.
    EndsWith,
    /// It is the text of the capture whose number is the argument.
    EqualsCapture,
    /// It matches a DFA: its start, the column for the end of the text, a byte's column for each byte, and
    /// the rows. A state is the offset of its row, or else 0 for failure or 1 for a match.
    Matches,
}
