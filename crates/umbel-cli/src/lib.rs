//! The `umbel` command. It holds no parsing logic: it finds files, and prints what the library
//! returns for them.

mod args;
mod console;
mod files;
mod output;
mod parsers;
mod printer;
mod progress;
mod query;
mod report;
mod run;

use args::{Command, Common, MlirCommand, TreeFormat};
use clap::{CommandFactory, Parser};
use console::{Console, Status};
use output::Task;
use query::QuerySource;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;

/// Runs the command with these arguments, of which the first is its name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = Command::parse_from(arguments);
    let mut console = Console::new();
    let result = match &command {
        Command::Parse { common, format, trees } => match (format, trees) {
            (TreeFormat::Dot, None) => run::run(common, Task::Draw, &mut console),
            // The preferred tree needs no forest.
            (TreeFormat::Tree | TreeFormat::Lisp | TreeFormat::Json, Some(NonZeroUsize::MIN))
            | (_, None) => run::run(common, Task::Parse(*format), &mut console),
            (TreeFormat::Tree | TreeFormat::Lisp | TreeFormat::Json, Some(most)) => {
                run::run(common, Task::List(*format, most.get()), &mut console)
            }
            _ => Err(run::Stop::Usage("--trees goes with the formats tree, lisp and json".into())),
        },
        Command::Count { common } => run::run(common, Task::Count, &mut console),
        Command::Trace { common } => run::run(common, Task::Trace, &mut console),
        Command::Check { common, format } => run::run(common, Task::Check(*format), &mut console),
        Command::Lex { common, all } => run::run(common, Task::Lex { all: *all }, &mut console),
        Command::Query { query, common, format } => QuerySource::read(query)
            .and_then(|query| run::run(common, Task::Query(*format, &query), &mut console)),
        Command::Grammar { common, profile: true } => run::run(common, Task::Profile, &mut console),
        Command::Grammar { common, .. } => report::examine(common, &mut console),
        Command::Cstr { folder } => write_string_library(folder),
        Command::Mlir(MlirCommand::Types { common }) => list_types(common, &mut console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Command::command(), "umbel", &mut script);
            console.out.write_all(&script).map_err(run::Stop::from)
        }
    };
    match result.and_then(|()| Ok(console.out.flush()?)) {
        Ok(()) => {}
        Err(run::Stop::Write(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        Err(run::Stop::Write(error)) => {
            console.complain(Status::Trouble, &format!("cannot write the output: {error}"))
        }
        Err(run::Stop::Usage(message)) => console.complain(Status::Trouble, &message),
        Err(run::Stop::Fatal(error)) => console.report(None, &error),
    }
    console.status as u8
}

fn list_types(common: &Common, console: &mut Console) -> Result<(), run::Stop> {
    let language = common.language.or(umbel::Language::named("mlir"));
    if !common.grammar.is_empty() || language.is_some_and(|it| !it.name().starts_with("mlir")) {
        return Err(run::Stop::Usage("`mlir types` reads the languages mlir and mlir-2018".into()));
    }
    run::run(&Common { language, ..common.clone() }, Task::Types, console)
}

fn write_string_library(folder: &std::path::Path) -> Result<(), run::Stop> {
    std::fs::create_dir_all(folder)?;
    // The example is there to be edited.
    let is_kept = |name: &str| name.ends_with(".cu") && folder.join(name).exists();
    let mut files = umbel_cstr::CUDA_FILES.iter().filter(|(name, _)| !is_kept(name));
    Ok(files.try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?)
}
