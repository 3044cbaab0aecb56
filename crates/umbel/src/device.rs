//! Parsing and querying text that is already on the GPU, with results that stay there.
//!
//! Addresses are those of the first GPU's primary context, which CUDA's runtime API uses too. Each call
//! waits for the stream that it is given, and its results are complete when it returns.
//!
//! ```no_run
//! use umbel::device::Texts;
//! use umbel::{Grammar, Parser, Query};
//! # let (address, stream) = (0, std::ptr::null_mut());
//!
//! let grammar = Grammar::bundled("json")?;
//! // SAFETY: the caller has 20 bytes of device memory at `address`, filled on `stream`.
//! let texts = unsafe { Texts::new(address, &[0..12, 12..20], stream) };
//! let found = Parser::new(&grammar).query_on_device(&Query::new(&grammar, "(Number) @n")?, &texts)?;
//! println!("{} offsets at {:#x}", found.starts().len, found.starts().address);
//! # Ok::<(), umbel::Error>(())
//! ```

use crate::columns::Lease;
use crate::gpu::{DeviceBuffer, Mirror};
use crate::memory::{Block, Pages};
use crate::pipeline::{Failure, Goal, Job, Output, Parsed, Placed, Resident};
use crate::{Error, Input, Matches, Parser, Query};
use std::convert::Infallible;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

/// Texts in one buffer of device memory.
#[derive(Clone, Copy, Debug)]
pub struct Texts<'t> {
    address: u64,
    spans: &'t [Range<usize>],
    stream: *mut c_void,
}

impl<'t> Texts<'t> {
    /// The texts at these offsets from `address`, which are ready once the `CUstream` has done its work so
    /// far. A null stream is the default one.
    ///
    /// # Safety
    /// The stream and the bytes must be valid, and the bytes unchanged, during each call that is given them.
    pub unsafe fn new(address: u64, spans: &'t [Range<usize>], stream: *mut c_void) -> Self {
        Self { address, spans, stream }
    }
}

/// Numbers in device memory, which are there as long as their owner is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    /// The address of the first.
    pub address: u64,
    /// How many there are.
    pub len: usize,
}

/// A tree in device memory, as two columns of entries in postorder. A node that has
/// just one child mostly has no entry.
pub struct Tree {
    columns: [Column; 2],
    _owner: Arc<Lease>,
}

impl Tree {
    /// A `u16` for each entry, which [`Grammar::entry_codes`](crate::Grammar::entry_codes) explains.
    pub fn codes(&self) -> Column {
        self.columns[0]
    }

    /// A `u32` for each entry: a token's byte offset, or the number of entries in a node's subtree.
    pub fn values(&self) -> Column {
        self.columns[1]
    }
}

/// The tree or the error of each of some texts. Iterating gives them in order.
pub struct Trees(Vec<Resident>);

impl Tree {
    fn new((lease, range): Placed) -> Self {
        let column = |block: &Block, width| Column {
            address: (block.address() + range.start * width) as u64,
            len: range.len(),
        };
        Self { columns: [column(&lease.0.codes, 2), column(&lease.0.values, 4)], _owner: lease }
    }

    /// That of a text which is not among the batch's others.
    fn in_batch(batch: &Resident, index: usize) -> Option<Self> {
        let [first, len] = batch.entries[index - batch.texts.start].map(|it| it as usize);
        Some(Self::new((batch.lease.clone()?, first..first + len)))
    }
}

impl Trees {
    /// The result of the text with this index.
    pub fn get(&self, index: usize) -> Option<Result<Tree, &Error>> {
        let batch = self.0.get(self.0.partition_point(|batch| batch.texts.end <= index))?;
        let other = batch.others.get(&index).map(|it| it.as_ref().cloned().map(Tree::new));
        other.or_else(|| Tree::in_batch(batch, index).map(Ok))
    }

    /// Each text that has no tree, by its index.
    pub fn errors(&self) -> impl Iterator<Item = (usize, &Error)> {
        let others = self.0.iter().flat_map(|batch| &batch.others);
        others.filter_map(|(&index, result)| Some((index, result.as_ref().err()?)))
    }
}

impl IntoIterator for Trees {
    type Item = Result<Tree, Error>;
    type IntoIter = Box<dyn Iterator<Item = Self::Item> + Send>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.0.into_iter().flat_map(|mut batch| {
            batch.texts.clone().filter_map(move |index| {
                let other = batch.others.remove(&index).map(|it| it.map(Tree::new));
                other.or_else(|| Tree::in_batch(&batch, index).map(Ok))
            })
        }))
    }
}

/// The captures in some texts, as columns of `u32`. They are in order of their texts, and then as in [`Matches`].
pub struct Captures {
    buffer: DeviceBuffer,
    len: usize,
    /// Each text that has no result, by its index.
    pub errors: Vec<(usize, Error)>,
}

impl Captures {
    fn column(&self, index: usize) -> Column {
        Column { address: (self.buffer.address() + index * 4 * self.len) as u64, len: self.len }
    }

    /// The index of each one's text.
    pub fn texts(&self) -> Column {
        self.column(0)
    }

    /// The index of its match within that text.
    pub fn matches(&self) -> Column {
        self.column(1)
    }

    /// The index of its pattern.
    pub fn patterns(&self) -> Column {
        self.column(2)
    }

    /// The index of its name among [`Query::capture_names`].
    pub fn names(&self) -> Column {
        self.column(3)
    }

    /// The offset in its text at which it starts.
    pub fn starts(&self) -> Column {
        self.column(4)
    }

    /// The offset at which it ends.
    pub fn ends(&self) -> Column {
        self.column(5)
    }
}

impl Parser {
    /// Parses texts on the GPU, and leaves their trees there.
    pub fn parse_on_device(&self, texts: &Texts) -> Result<Trees, Error> {
        let goal = if self.checks_trees() { Goal::Trees } else { Goal::DeviceTrees };
        let place = |result: Result<Parsed, Error>| match result {
            Ok(Parsed { output: Output::Device(lease, range), .. }) => Ok((lease, range)),
            other => Ok(self.runtime.gpu()?.upload_tree(&self.valid_tree(other)?)?),
        };
        let batches = mirrored(self.job(goal), texts, |job, stand_in| {
            job.keep_on_device(stand_in, texts.spans, place)
        })?;
        Ok(Trees(batches?))
    }

    /// Parses and queries texts on the GPU, and leaves the captures there. The host only puts them in order.
    pub fn query_on_device(&self, query: &Query, texts: &Texts) -> Result<Captures, Error> {
        let rows_of = |matches: Matches| -> Vec<[usize; 5]> {
            let rows = matches.iter().enumerate().flat_map(|(index, own)| {
                own.captures().map(move |it| {
                    [index, own.pattern(), it.index(), it.span().start, it.span().end]
                })
            });
            rows.collect()
        };
        let mut results = Vec::new();
        let Ok(()) = mirrored(self.job_for_query(query), texts, |job, stand_in| {
            let text_of = |span: &Range<usize>| stand_in.get(span.clone()).unwrap_or_default();
            let inputs = texts.spans.iter().map(|span| ((), Input::from(text_of(span))));
            job.stream(
                inputs,
                |(), parsed| self.matches(query, parsed).map(rows_of),
                |rows| {
                    results.push(rows);
                    Ok::<_, Infallible>(())
                },
            )
        })?;
        let (mut columns, mut errors) = ([const { Vec::new() }; 6], Vec::new());
        for (text, result) in results.into_iter().enumerate() {
            for row in result.map_err(|error| errors.push((text, error))).into_iter().flatten() {
                columns
                    .iter_mut()
                    .zip([text].iter().chain(&row))
                    .for_each(|(column, &it)| column.push(it as u32));
            }
        }
        let buffer = self.runtime.gpu()?.upload(bytemuck::cast_slice(&columns.concat()))?;
        Ok(Captures { buffer, len: columns[0].len(), errors })
    }
}

/// Gives `work` untouched host memory, which stands for the device's bytes, and a job that knows so.
fn mirrored<R>(job: Job, texts: &Texts, work: impl FnOnce(Job, &[u8]) -> R) -> Result<R, Error> {
    // SAFETY: whoever made the texts has vouched for their stream.
    unsafe { job.runtime.gpu()?.wait_for(texts.stream)? };
    let len = texts.spans.iter().map(|span| span.end).max().unwrap_or(0);
    let stand_in = Block::new(len, Pages::Small).map_err(|_| Failure::HostMemory)?;
    let mirror = Mirror::new(stand_in.bytes(), texts.address as usize);
    Ok(work(Job { mirror: Some(&mirror), ..job }, stand_in.bytes()))
}

/// Bytes on the GPU, for this project's tests and benchmarks.
#[doc(hidden)]
pub struct Uploaded(DeviceBuffer);

impl Uploaded {
    pub fn new(parser: &Parser, bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self(parser.runtime.gpu()?.upload(bytes)?))
    }

    pub fn texts<'t>(&'t self, spans: &'t [Range<usize>]) -> Texts<'t> {
        assert!(spans.iter().all(|span| span.end <= self.0.len()));
        Texts { address: self.0.address() as u64, spans, stream: std::ptr::null_mut() }
    }

    /// # Safety
    /// The column's owner must be alive, and its numbers of this type.
    pub unsafe fn read<T: bytemuck::Pod>(parser: &Parser, column: Column) -> Result<Vec<T>, Error> {
        // SAFETY: the caller vouches for the column.
        Ok(unsafe { parser.runtime.gpu()?.download(column.address as usize, column.len) }?)
    }
}
