//! Prints results on worker threads where memory allows, and hands them to the console in order.

use crate::console::{Console, Status};
use crate::output::{Content, Failure, FileResult, Task};
use crate::report::Profile;
use crate::run::Stop;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use umbel::mlir::Types;
use umbel::{Error, Escape, Input, Parser, Tree};

/// Workers print into memory while their output for one file, and for all files that wait their
/// turn, stays under these sizes. Past them, a file is printed when its turn comes.
const MAX_FILE_OUTPUT: usize = 16 << 20;
const MAX_WAITING_OUTPUT: usize = 128 << 20;

#[derive(Default)]
pub struct Totals {
    pub files: u64,
    pub bad_files: u64,
    pub bytes: u64,
    pub tokens: u64,
    pub nodes: u64,
    pub matches: u64,
    pub profile: Profile,
}

/// A file on its way from a worker to the console.
struct Finished<'a> {
    result: FileResult<'a>,
    /// What it prints, if the worker could hold that.
    printed: Option<Vec<u8>>,
    totals: Totals,
}

/// What the library passes along with each input.
pub struct Key {
    pub path: PathBuf,
    pub size: u64,
    /// If there is one, the input is an empty stand-in that keeps the file's place in the order.
    pub unusable: Option<String>,
}

pub struct Printer<'t> {
    parser: &'t Parser,
    task: Task<'t>,
    escape: Escape,
    max_errors: usize,
    /// The bytes that workers have printed and the console has not yet taken.
    waiting: AtomicUsize,
}

impl<'t> Printer<'t> {
    pub fn new(parser: &'t Parser, task: Task<'t>, escape: Escape, max_errors: usize) -> Self {
        Self { parser, task, escape, max_errors, waiting: 0.into() }
    }

    /// For inputs that have no language.
    pub fn refuse(&self, key: Key, totals: &mut Totals, console: &mut Console) -> Result<(), Stop> {
        self.print(self.prepare(key, Ok(Content::Nothing)), totals, console)
    }

    pub fn stream(
        &self,
        mut inputs: impl Iterator<Item = (Key, Input<'static>)>,
        totals: &mut Totals,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let (parser, mut sink) = (self.parser, |finished| self.print(finished, totals, console));
        match self.task {
            Task::Query(format, source) => {
                let query = source.compile(parser.grammar(), format)?;

                // This shortens the inputs' lifetime to that of the query.
                let inputs = inputs.map(|(key, input): (_, Input)| (key, input));
                parser.query_each(
                    &query,
                    inputs,
                    |key, matches| self.prepare(key, matches.map(Content::Matches)),
                    |it| self.print(it, totals, console),
                )
            }
            Task::Parse(_) => parser.parse_each(
                inputs,
                |key, tree| self.prepare(key, tree.map(Content::Tree)),
                sink,
            ),
            Task::Profile => inputs.try_for_each(|(key, input)| {
                sink(self.prepare(key, parser.profile(input).map(Content::Forks)))
            }),
            Task::Types => {
                let spell = |tree: Tree| Types::of(&tree).map_or(Ok(Vec::new()), Types::spellings);
                parser.parse_each(
                    inputs,
                    |key, tree| self.prepare(key, tree.and_then(spell).map(Content::Distinct)),
                    sink,
                )
            }
            Task::Count => parser.count_each(
                inputs,
                |key, count| self.prepare(key, count.map(Content::Count)),
                sink,
            ),
            // A forest can be very large, so there is one at a time.
            Task::List(..) | Task::Draw => inputs.try_for_each(|(key, input)| {
                sink(self.prepare(key, parser.forest(input).map(Box::new).map(Content::Forest)))
            }),
            Task::Trace => inputs.try_for_each(|(key, input)| {
                let verdict = if key.unusable.is_some() {
                    Ok(())
                } else {
                    parser.trace(input, &mut console.out)?
                };
                self.print(self.prepare(key, verdict.map(|()| Content::Nothing)), totals, console)
            }),
            Task::Check(_) => parser.check_each(
                inputs,
                |key, verdict| self.prepare(key, verdict.map(|()| Content::Nothing)),
                sink,
            ),
            Task::Lex { all } => parser.lex_each(
                inputs,
                all,
                |key, tokens| self.prepare(key, tokens.map(Content::Tokens)),
                sink,
            ),
        }
    }

    /// The part of printing that a worker does.
    fn prepare<'a>(&self, key: Key, result: Result<Content<'a>, Error>) -> Finished<'a> {
        let (failure, content) = match (key.unusable, result) {
            (Some(reason), _) => (Some(Failure::Unusable(reason)), Content::Nothing),
            (None, Err(error)) => (Some(Failure::of(error, self.max_errors)), Content::Nothing),
            (None, Ok(Content::Tokens(tokens))) => (
                tokens.first_error().map(|it| Failure::Syntax(vec![it], 0)),
                Content::Tokens(tokens),
            ),
            (None, Ok(Content::Tree(tree))) if !tree.errors().is_empty() => (
                Some(Failure::of_errors(tree.errors().iter(), self.max_errors)),
                Content::Tree(tree),
            ),
            (None, Ok(content)) => (None, content),
        };
        let (tokens, nodes) = if let Content::Tree(tree) = &content {
            (tree.token_count(), tree.node_count())
        } else {
            (0, 0)
        };
        let totals = Totals {
            files: 1,
            bad_files: failure.is_some().into(),
            bytes: key.size,
            tokens,
            nodes,
            matches: if let Content::Matches(all) = &content { all.len() as u64 } else { 0 },
            ..Totals::default()
        };
        let ambiguity = if let Content::Tree(tree) = &content { tree.ambiguity() } else { None };
        let warning = ambiguity.map(|warning| warning.with_path(&key.path));
        let mut result = FileResult { path: key.path, content, failure, warning };

        let room =
            MAX_WAITING_OUTPUT.saturating_sub(self.waiting.load(Relaxed)).min(MAX_FILE_OUTPUT);
        // Output is never much shorter than its input, so a large file is not worth trying.
        let mut buffer =
            Bounded { bytes: Vec::new(), room: if key.size > room as u64 / 8 { 0 } else { room } };
        let printed = result
            .write(self.parser, self.task, self.escape, &mut buffer)
            .ok()
            .map(|()| buffer.bytes);
        if let Some(bytes) = &printed {
            self.waiting.fetch_add(bytes.len(), Relaxed);
            if !matches!(self.task, Task::Types | Task::Profile) {
                result.content = Content::Nothing;
            }
        }
        Finished { result, printed, totals }
    }

    fn print(
        &self,
        finished: Finished,
        totals: &mut Totals,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let Finished { result, printed, totals: own } = finished;
        if let Some(Failure::Library(error @ Error::Device(_))) = result.failure {
            return Err(error.into());
        }
        match printed {
            Some(bytes) => {
                console.out.write_all(&bytes)?;
                self.waiting.fetch_sub(bytes.len(), Relaxed);
            }
            None => result.write(self.parser, self.task, self.escape, &mut console.out)?,
        }
        if let Content::Distinct(lines) = &result.content {
            for line in lines.iter().filter(|&line| console.seen_lines.insert(line.clone())) {
                self.escape.write(&mut console.out, line.as_bytes())?;
                console.out.write_all(b"\n")?;
            }
        }
        if let Content::Forks(forks) = &result.content {
            totals.profile.add(&result.path, forks);
        }
        if let Some(warning) = &result.warning {
            console.show(Status::Valid, warning);
        }
        match &result.failure {
            Some(Failure::Syntax(..) | Failure::Library(Error::Limit(_)))
                if self.task.has_rows() =>
            {
                console.status = console.status.max(Status::Invalid);
            }
            Some(Failure::Syntax(errors, n_hidden)) => {
                console.show_errors(&result.path, errors, *n_hidden)
            }
            Some(Failure::Library(error)) => console.report(Some(&result.path), error),
            Some(Failure::Unusable(reason)) => console.complain(Status::Trouble, reason),
            None => {}
        }
        totals.files += own.files;
        totals.bad_files += own.bad_files;
        totals.bytes += own.bytes;
        totals.tokens += own.tokens;
        totals.nodes += own.nodes;
        totals.matches += own.matches;
        Ok(())
    }
}

/// A buffer that refuses to grow past `room` bytes.
struct Bounded {
    bytes: Vec<u8>,
    room: usize,
}

impl Write for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.bytes.len() + bytes.len() > self.room {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
