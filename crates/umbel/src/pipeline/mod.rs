//! Takes inputs through the engine: `stream` groups them into batches, `choice` picks a device, `route` takes a
//! batch to its results, `session` splits a large file into windows, and `stages` runs one batch on an `Executor`.

mod chart;
mod choice;
mod cpu;
mod executor;
mod explain;
mod further;
mod items;
mod lexing;
mod matching;
mod resident;
mod route;
mod runtime;
mod session;
mod stages;
mod stream;

pub(crate) use executor::{Buffer, Executor, Failure, Sizes};
pub(crate) use explain::FirstError;
pub(crate) use resident::{Placed, Resident};
pub(crate) use runtime::Runtime;

use crate::columns::{Lease, Stretch};
use crate::gpu::Mirror;
use crate::input::Text;
use crate::query::Program;
use crate::{Grammar, SyntaxError, Tokens, Tree};
use std::ops::Range;
use std::sync::Arc;
use umbel_engine::Tally;
use umbel_engine::query::Hit;

/// What is wanted of each input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Trees,
    /// Trees are built, and stay where the executor built them.
    DeviceTrees,
    Verdicts,
    /// Tokens, whose derivations the caller goes on to explore.
    Counts,
    Tokens {
        keep_hidden: bool,
    },
}

impl Goal {
    fn only_lexes(self) -> bool {
        matches!(self, Self::Tokens { .. } | Self::Counts)
    }
}

/// One call of a parser.
#[derive(Clone, Copy)]
pub(crate) struct Job<'j> {
    pub runtime: &'j Runtime,
    pub grammar: &'j Grammar,
    pub goal: Goal,
    /// The most steps for one run, where that is less than the processor allows.
    pub work_limit: u64,
    /// What to match against the trees of a batch, in place of keeping them.
    pub query: Option<&'j Program>,
    /// Whether a syntax error leads to recovery.
    pub recovers: bool,
    /// Whether someone will answer the predicates that are left to callbacks.
    pub has_callbacks: bool,
    /// Whether the inputs are UTF-8 already, whatever the options say.
    pub is_decoded: bool,
    /// There if the inputs stand for texts on the GPU.
    pub mirror: Option<&'j Mirror>,
}

/// An input that is valid, or has been recovered.
pub(crate) struct Parsed<'a> {
    pub text: Text<'a>,
    pub output: Output,
    tally: Tally,
    /// There if the output is a recovered tree.
    errors: Vec<SyntaxError>,
}

pub(crate) enum Output {
    Verdict,
    Host(Stretch),
    /// Columns on the device, and the input's entries there.
    Device(Arc<Lease>, Range<usize>),
    Hits(Vec<Hit>),
}

impl Output {
    fn into_stretch(self) -> Stretch {
        let Self::Host(stretch) = self else { unreachable!("the goal has columns on the host") };
        stretch
    }
}

impl<'a> Parsed<'a> {
    pub fn into_tree(self) -> Tree<'a> {
        Tree::new(self.text, self.output.into_stretch(), self.tally).with_errors(self.errors)
    }

    pub fn into_tokens(self) -> Tokens<'a> {
        Tokens { text: self.text, stretch: self.output.into_stretch() }
    }
}
