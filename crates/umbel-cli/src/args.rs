//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use umbel::Language;

const EXIT_STATUS: &str = "\
Exit status:
  0  all input is valid
  1  some input has a syntax error or passes a limit
  2  a wrong call, a bad grammar, an unreadable file or a missing device";

/// Parses files with the ANTLR or Bison grammar you already have, on CPU cores or an NVIDIA GPU.
#[derive(Parser)]
#[command(name = "umbel", version, after_help = EXIT_STATUS)]
pub enum Command {
    /// Print each file's tree
    Parse {
        #[command(flatten)]
        common: Common,
        /// How to print the trees
        #[arg(long, value_enum, default_value_t)]
        format: TreeFormat,
        /// Print up to N different trees of each input, the preferred one first
        #[arg(long, value_name = "N")]
        trees: Option<NonZeroUsize>,
    },
    /// Report the files that have errors
    Check {
        #[command(flatten)]
        common: Common,
        /// How to report
        #[arg(long, value_enum, default_value_t)]
        format: CheckFormat,
    },
    /// Print each file's tokens: LINE:COL, name and text, with tabs between
    Lex {
        #[command(flatten)]
        common: Common,
        /// Also print skipped and hidden tokens
        #[arg(long)]
        all: bool,
    },
    /// Print each file's exact number of parse trees
    Count {
        #[command(flatten)]
        common: Common,
    },
    /// Print every shift, reduce, fork, merge and dead branch
    Trace {
        #[command(flatten)]
        common: Common,
    },
    /// Print what a query captures: PATH:LINE:COL, name and text, with tabs between
    Query {
        /// Patterns in tree-sitter's query syntax, or a file that has them
        query: String,
        #[command(flatten)]
        common: Common,
        /// How to print the matches
        #[arg(long, value_enum, default_value_t)]
        format: QueryFormat,
    },
    /// Write the string library for CUDA C++ into a folder: its header, its PTX and an example
    Cstr {
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Work with MLIR files
    #[command(subcommand)]
    Mlir(MlirCommand),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum MlirCommand {
    /// Print each distinct type once, as mlir-opt spells it
    Types {
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args, Clone)]
pub struct Common {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A bundled language [default: by each file's extension]
    #[arg(short, long, value_name = "NAME", value_parser = language_parser(), conflicts_with = "grammar")]
    pub language: Option<&'static Language>,
    /// An ANTLR 4 (.g4) or Bison (.y) grammar file; repeatable. Imports and tokenVocab are found beside it
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub grammar: Vec<PathBuf>,
    /// The hooks file of that grammar [default: NAME.hooks.toml beside it, if there is one]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "grammar", conflicts_with = "language")]
    pub hooks: Option<PathBuf>,
    /// The start rule [default: the grammar's own, or its first]
    #[arg(long, value_name = "RULE")]
    pub start: Option<String>,
    /// Run a grammar that has target code, with its actions left out and its predicates true
    #[arg(long)]
    pub ignore_code: bool,
    /// Parse the longest prefix that the start rule matches, and ignore the rest
    #[arg(long)]
    pub prefix: bool,
    /// Neither read nor write the cache of built tables
    #[arg(long)]
    pub no_cache: bool,
    /// In folders, take the files that match, or with ! leave them out; repeatable
    #[arg(long, value_name = "GLOB")]
    pub glob: Vec<String>,
    /// In folders, also take the files that ignore rules leave out
    #[arg(long)]
    pub no_ignore: bool,
    /// Where to parse
    #[arg(long, value_enum, default_value_t)]
    pub device: Device,
    /// The number of CPU threads [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Print where the time and the input went, on standard error
    #[arg(long)]
    pub stats: bool,
}

fn language_parser() -> impl TypedValueParser<Value = &'static Language> {
    let names = Language::all().iter().map(Language::name);
    PossibleValuesParser::new(names)
        .try_map(|name| Language::named(&name).ok_or("unknown language"))
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Device {
    /// The GPU where it will finish sooner
    #[default]
    Auto,
    /// CPU threads
    Cpu,
    /// The GPU, or an error if there is none
    Gpu,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TreeFormat {
    /// An outline, with a line for each node
    #[default]
    Tree,
    /// A line for each file, as ANTLR's toStringTree prints it
    Lisp,
    /// Only the totals: files, bytes, tokens and nodes
    Summary,
    /// A JSON object for each tree, on one line
    Json,
    /// A JSON row for every file: path, verdict and tree
    Jsonl,
    /// The forest of all parses, for Graphviz
    Dot,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    /// Diagnostics, then one summary line
    #[default]
    Text,
    /// A JSON row for every file: path, verdict and errors
    Jsonl,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum QueryFormat {
    /// A line for each capture
    #[default]
    Text,
    /// A JSON row for each match
    Jsonl,
    /// Only the number of matches
    Count,
}
