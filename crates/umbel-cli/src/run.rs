//! One call: loads the grammars, streams the files through them, and prints the totals.

use crate::args::{CheckFormat, Common, QueryFormat, TreeFormat};
use crate::console::{Console, Status};
use crate::files::{Finder, Found, STDIN};
use crate::output::Task;
use crate::parsers::Parsers;
use crate::printer::{Key, Printer, Totals};
use crate::progress::Progress;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::time::Instant;
use umbel::{Error, Escape, Input, Language, MAX_INPUT_BYTES};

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
    let mut parsers = Parsers::new(common)?;
    if !matches!(task, Task::Lex { .. }) && !parsers.first.grammar().has_parser_rules() {
        return Err(Stop::Usage(
            "the grammar has no parser rules: give its parser grammar too, or use `umbel lex`"
                .into(),
        ));
    }
    let found = finder.find();
    let size = |found: &Found| if let Found::File(_, _, input) = found { input.size() } else { 0 };
    let is_on_terminal = io::stdout().is_terminal();
    let shows_progress = io::stderr().is_terminal() && (task.is_quiet() || !is_on_terminal);
    let progress = shows_progress
        .then(|| Progress::start(parsers.first.clone(), found.iter().map(size).sum()));
    console.bar = progress.as_ref().map(|progress| progress.bar.clone());

    let escape = if is_on_terminal { Escape::Controls } else { Escape::Whitespace };
    let recovers = !common.no_recover && matches!(task, Task::Parse(_) | Task::Check(_));
    if task == Task::Parse(TreeFormat::Html) {
        console.out.write_all(umbel::HTML_HEAD.as_bytes())?;
    }
    let mut totals = Totals::default();
    let mut found = found.into_iter();
    while let Some(next) = found.as_slice().first() {
        let language = match next {
            Found::File(_, language, _) => *language,
            Found::Unusable(..) => None,
            Found::EmptyFolder(path) => {
                console.note(&format!(
                    "warning: no file in {path:?} was chosen; see --glob and --no-ignore"
                ));
                found.next();
                continue;
            }
        };
        let parser = parsers.get(language)?;
        let parser = if recovers { parser.recovering() } else { parser };
        let printer = Printer::new(&parser, task, escape, common.limits.max_errors.get());
        if matches!(next, Found::Unusable(..))
            && let Some(unusable) = found.next()
        {
            printer.refuse(open(unusable).0, &mut totals, console)?;
            continue;
        }
        let name = language.map(Language::name);
        let belongs = |found: &Found| match found {
            Found::File(_, other, _) => other.map(Language::name) == name,
            other => matches!(other, Found::Unusable(..)),
        };
        let n_alike = found.as_slice().iter().take_while(|it| belongs(it)).count();
        let inputs = found.by_ref().take(n_alike).map(open);
        let outcome = printer.stream(inputs, &mut totals, console);
        if let (Err(Stop::Fatal(Error::Query(_))), Some(name), None) =
            (&outcome, name, common.language)
        {
            console.complain(
                Status::Trouble,
                &format!("the query does not fit {name}; -l takes the files of one language"),
            );
        }
        outcome?;
    }
    drop(progress);

    let Totals { files, bad_files, bytes, tokens, nodes, matches, profile } = totals;
    if task == Task::Parse(TreeFormat::Summary) {
        writeln!(console.out, "files={files} bytes={bytes} tokens={tokens} nodes={nodes}")?;
    } else if matches!(task, Task::Query(QueryFormat::Count, _)) {
        writeln!(console.out, "{matches}")?;
    } else if task == Task::Profile {
        profile.write(escape, &mut console.out)?;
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
        Found::File(path, ..) if path == Path::new(STDIN) => {
            (path, read_stream(Ok(io::stdin()), "standard input"))
        }
        Found::File(path, _, input) => {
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
