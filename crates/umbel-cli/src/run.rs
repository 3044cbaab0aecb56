//! One call: loads the grammars, streams the files through them, and prints the totals.

use crate::args::{self, CheckFormat, Common, QueryFormat, TreeFormat};
use crate::console::Console;
use crate::files::{Finder, Found, STDIN};
use crate::output::Task;
use crate::printer::{Key, Printer, Totals};
use crate::progress::Progress;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::Instant;
use umbel::{Device, Error, Escape, Input, Language, Loader, MAX_INPUT_BYTES, Options, Parser};

/// Why the whole call ends early.
pub enum Stop {
    Usage(String),
    Fatal(Error),
    Write(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub fn run(common: &Common, task: Task, console: &mut Console) -> Result<(), Stop> {
    let started = Instant::now();
    let finder = Finder::new(common).map_err(|error| Stop::Usage(error.to_string()))?;
    if common.prefix && !matches!(task, Task::Parse(_) | Task::Check(_)) {
        return Err(Stop::Usage(
            "--prefix goes with `check`, and with `parse` for one tree".into(),
        ));
    }
    if common
        .hooks
        .as_ref()
        .is_some_and(|path| path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")))
    {
        return Err(Stop::Usage("the name of a hooks file ends with .toml".into()));
    }
    let mut parsers = Parsers::new(common)?;
    if !matches!(task, Task::Lex { .. }) && !parsers.first.grammar().has_parser_rules() {
        return Err(Stop::Usage(
            "the grammar has no parser rules: give its parser grammar too, or use `umbel lex`"
                .into(),
        ));
    }
    let is_on_terminal = io::stdout().is_terminal();
    let shows_progress = io::stderr().is_terminal() && (task.is_quiet() || !is_on_terminal);
    let progress = shows_progress.then(|| Progress::start(parsers.first.clone(), finder.clone()));
    console.bar = progress.as_ref().map(|progress| progress.bar.clone());

    let printer =
        Printer::new(task, if is_on_terminal { Escape::Controls } else { Escape::Whitespace });
    let mut totals = Totals::default();
    let mut found = finder.find().peekable();
    while let Some(next) = found.peek() {
        let language = match next {
            Found::File(_, language) => *language,
            Found::Unusable(..) => None,
            Found::EmptyFolder(path) => {
                console.note(&format!(
                    "warning: no file in {path:?} was chosen; see --glob and --no-ignore"
                ));
                found.next();
                continue;
            }
        };
        let name = language.map(Language::name);
        let belongs = |found: &Found| match found {
            Found::File(_, other) => other.map(Language::name) == name,
            other => matches!(other, Found::Unusable(..)),
        };
        let inputs = std::iter::from_fn(|| found.next_if(belongs)).map(open);
        printer.stream(&parsers.get(language)?, inputs, &mut totals, console)?;
    }
    drop(progress);

    let Totals { files, bad_files, bytes, tokens, nodes, matches } = totals;
    if task == Task::Parse(TreeFormat::Summary) {
        writeln!(console.out, "files={files} bytes={bytes} tokens={tokens} nodes={nodes}")?;
    } else if matches!(task, Task::Query(QueryFormat::Count, _)) {
        writeln!(console.out, "{matches}")?;
    } else if task == Task::Check(CheckFormat::Text) {
        let noun = if files == 1 { "file" } else { "files" };
        writeln!(
            console.out,
            "checked {files} {noun}: {} valid, {bad_files} with errors",
            files - bad_files
        )?;
    }
    if common.stats {
        console.show_stats(&parsers.first.stats(), started.elapsed());
    }
    Ok(())
}

fn open(found: Found) -> (Key, Input<'static>) {
    let (path, input) = match found {
        Found::File(path, _) if path == Path::new(STDIN) => {
            (path, read_stream(Ok(io::stdin()), "standard input"))
        }
        Found::File(path, _) => {
            let input = Input::file(&path);
            // A pipe has no size until it has been read.
            let is_stream = input.size() == 0 && !path.is_file();
            let input = if is_stream {
                read_stream(std::fs::File::open(&path), &path.to_string_lossy())
            } else {
                Ok(input)
            };
            (path, input)
        }
        Found::Unusable(path, reason) => (path, Err(reason)),
        Found::EmptyFolder(path) => (path, Err(String::new())),
    };
    match input {
        Ok(input) => (Key { path, size: input.size(), unusable: None }, input),
        Err(reason) => (Key { path, size: 0, unusable: Some(reason) }, Input::from("")),
    }
}

fn read_stream(stream: io::Result<impl Read>, name: &str) -> Result<Input<'static>, String> {
    let mut bytes = Vec::new();
    let result = stream.and_then(|stream| stream.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes));
    result.map(|_| bytes.into()).map_err(|error| format!("cannot read {name}: {error}"))
}

/// A parser for each language that comes up, all sharing threads and the device.
struct Parsers {
    loader: Loader,
    first: Parser,
    known: Vec<(&'static str, Parser)>,
}

impl Parsers {
    fn new(common: &Common) -> Result<Self, Error> {
        let loader = Loader::default()
            .start(common.start.as_deref())
            .ignore_code(common.ignore_code)
            .prefix(common.prefix);
        let loader = if common.no_cache { loader.cache_folder(None) } else { loader };
        let first_grammar = match &common.grammar[..] {
            [] => Language::all()[0].grammar(),
            paths => loader.load(&[paths, common.hooks.as_slice()].concat())?,
        };
        let device = match common.device {
            args::Device::Auto => Device::Auto,
            args::Device::Cpu => Device::Cpu,
            args::Device::Gpu => Device::Gpu,
        };
        let options = Options::default()
            .device(device)
            .threads(common.threads.map_or(0, usize::from))
            .time_stages(common.stats);
        Ok(Self {
            loader,
            first: Parser::with_options(&first_grammar, options)?,
            known: Vec::new(),
        })
    }

    fn get(&mut self, language: Option<&'static Language>) -> Result<Parser, Error> {
        let Some(language) = language else { return Ok(self.first.clone()) };
        if let Some((_, parser)) = self.known.iter().find(|(name, _)| *name == language.name()) {
            return Ok(parser.clone());
        }
        let grammar = self.loader.language(language)?;
        Ok(self.known.push_mut((language.name(), self.first.for_grammar(&grammar))).1.clone())
    }
}
