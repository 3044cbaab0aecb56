//! Takes inputs through the engine: `stream` groups them into batches, `route` picks a device,
//! `session` splits a large file into windows, and `stages` runs one batch on an `Executor`.

mod chart;
mod cpu;
mod executor;
mod explain;
mod resident;
mod route;
mod runtime;
mod session;
mod stages;
mod stream;

pub(crate) use executor::{Buffer, Executor, Failure, Sizes};
pub use resident::Resident;
pub(crate) use runtime::Runtime;

use crate::columns::Stretch;
use crate::input::Text;
use crate::{Grammar, Tokens, Tree};
use umbel_engine::Tally;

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
}

/// A valid input.
pub(crate) struct Parsed<'a> {
    text: Text<'a>,
    /// There if the goal has columns on the host.
    stretch: Option<Stretch>,
    tally: Tally,
}

impl<'a> Parsed<'a> {
    pub fn into_tree(self) -> Tree<'a> {
        Tree::new(self.text, self.stretch.expect("trees were asked for"), self.tally)
    }

    pub fn into_tokens(self) -> Tokens<'a> {
        Tokens { text: self.text, stretch: self.stretch.expect("tokens were asked for") }
    }
}
