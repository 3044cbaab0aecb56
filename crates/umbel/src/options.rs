//! How a parser uses the machine, reads its inputs, and what it refuses.

use crate::Encoding;
use std::num::NonZeroUsize;

/// Where parsing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// On the GPU if there is one and the job is large enough to finish sooner there.
    #[default]
    Auto,
    /// On CPU threads.
    Cpu,
    /// On the first NVIDIA GPU. Without one, [`Parser::with_options`](crate::Parser::with_options) fails.
    Gpu,
}

/// The settings of a [`Parser`](crate::Parser).
///
/// ```
/// use umbel::{Device, Grammar, Options, Parser};
///
/// let options = Options::default().device(Device::Cpu).threads(2);
/// let parser = Parser::with_options(&Grammar::bundled("json")?, options)?;
/// assert!(parser.check("{}").is_ok());
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) device: Device,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) times_stages: bool,
    pub(crate) encoding: Option<Encoding>,
    pub(crate) max_bytes: Option<u64>,
    pub(crate) max_depth: Option<usize>,
    pub(crate) max_steps: Option<u64>,
    pub(crate) tuning: Tuning,
}

impl Options {
    /// Sets where parsing runs.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Sets the number of CPU threads. Zero, the default, means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Whether [`Stats`](crate::Stats) get the time of each stage. A GPU must then finish each
    /// stage before the next is queued, which slows it a little.
    pub fn time_stages(self, times_stages: bool) -> Self {
        Self { times_stages, ..self }
    }

    /// Sets the encoding of the inputs. By default it is UTF-8, or UTF-16 after its byte order mark.
    /// Offsets are those of the text as UTF-8.
    pub fn encoding(self, encoding: impl Into<Option<Encoding>>) -> Self {
        Self { encoding: encoding.into(), ..self }
    }

    /// Refuses inputs of more bytes than this. The default, [`MAX_INPUT_BYTES`](crate::MAX_INPUT_BYTES), is the most.
    pub fn max_bytes(self, max_bytes: impl Into<Option<u64>>) -> Self {
        Self { max_bytes: max_bytes.into(), ..self }
    }

    /// Refuses inputs whose trees have a node more than this far below the root. That protects code which
    /// recurses on them; Umbel itself has no such limit.
    pub fn max_depth(self, max_depth: impl Into<Option<usize>>) -> Self {
        Self { max_depth: max_depth.into(), ..self }
    }

    /// Refuses inputs that take GLR more steps than this, besides 100 for each byte, and that a search from the top
    /// does not parse in as many. The default, 200 million, takes some seconds.
    pub fn max_steps(self, max_steps: impl Into<Option<u64>>) -> Self {
        Self { max_steps: max_steps.into(), ..self }
    }

    #[doc(hidden)]
    pub fn tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }
}

/// Overrides of the sizes that each device picks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// The size of a piece.
    pub piece_bytes: Option<u32>,
    /// The size of a batch of files, and of a window of one file.
    pub batch_bytes: Option<usize>,
    /// The slots from which a group of brackets is large.
    pub large_group: Option<u32>,
    /// The slots of a cell of a list, where a grammar with brackets is parsed in items. Zero is for guesses instead.
    pub cell_len: Option<u32>,
    /// The most steps for one item, before a core takes it up.
    pub item_work_limit: Option<u64>,
    /// The fewest items that a warp takes at once.
    pub least_claim: Option<u32>,
    /// The most threads that work on the items of a batch.
    pub item_threads: Option<usize>,
    /// How many groups each level of stitching joins.
    pub fan_in: Option<u32>,
    /// How many GPU threads there are for each lane of the parser: a power of two, up to 32.
    pub lane_spacing: Option<u32>,
    /// The most steps that the GPU takes for one run from a file's true start, in one round.
    pub work_limit: Option<u64>,
    /// The same for a run from a guess.
    pub guess_work_limit: Option<u64>,
    /// The size that the arena starts at.
    pub arena_bytes: Option<usize>,
    /// The most device memory to use.
    pub device_bytes: Option<usize>,
    /// If nonzero, the seed of arbitrary guesses that replace the good ones.
    pub guess_seed: u32,
    /// Whether GLR takes its shortcuts for long conflicts from the first token on.
    pub is_hasty: bool,
    /// Whether a core runs the inner loops as a warp of one thread would.
    pub acts_as_warp: bool,
    /// Whether even one thread looks for where the lexer's guesses rejoin, and shares repairs out, as a GPU does.
    pub always_rejoins: bool,
    /// The steps that GLR takes before a chart, or a search from the top, looks for the tree instead.
    pub steps_before_chart: Option<u64>,
}
