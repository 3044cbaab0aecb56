//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use umbel::{Encoding, Language};

const AFTER_HELP: &str = "\
Examples:
  umbel parse kernel.cu                    print the tree, with a bundled language
  umbel parse -g Java.g4 Main.java         or with your own grammar
  umbel check src/                         report each error of each file
  umbel query '(funcDef (Ident) @f)' src/  find nodes
  umbel grammar -g calc.y -g calc.l        explain a grammar's conflicts

Exit status:
  0  all input is valid
  1  some input has a syntax error or passes a limit
  2  a wrong call, a bad grammar, an unreadable file or a missing device";

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  umbel ", $line),+) };
}

/// Parses files with the ANTLR or Bison grammar you already have, on CPU cores or an NVIDIA GPU.
#[derive(Parser)]
#[command(name = "umbel", version, after_help = AFTER_HELP)]
pub enum Command {
    /// Print each file's tree
    #[command(after_help = examples!("parse kernel.cu", "parse -g Expr.g4 --start expr --format lisp input.txt", "parse --format html main.sy > main.html"))]
    Parse {
        /// How to print the trees
        #[arg(long, value_enum, default_value_t)]
        format: TreeFormat,
        /// Print up to N different trees of each input, the preferred one first
        #[arg(long, value_name = "N")]
        trees: Option<NonZeroUsize>,
        #[command(flatten)]
        common: Common,
    },
    /// Report the files that have errors
    #[command(after_help = examples!("check src/", "check -g Java.g4 --glob '*.java' --format jsonl src/"))]
    Check {
        /// How to report
        #[arg(long, value_enum, default_value_t)]
        format: CheckFormat,
        #[command(flatten)]
        common: Common,
    },
    /// Print each file's tokens: LINE:COL, name and text, with tabs between
    #[command(after_help = examples!("lex --all main.sy", "lex -g scan.l input.txt"))]
    Lex {
        /// Also print skipped and hidden tokens
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print each file's exact number of parse trees
    #[command(after_help = examples!("count -g sums.y input.txt"))]
    Count {
        #[command(flatten)]
        common: Common,
    },
    /// Print every shift, reduce, fork, merge and dead branch
    #[command(after_help = examples!("trace -g sums.y input.txt"))]
    Trace {
        #[command(flatten)]
        common: Common,
    },
    /// Print what a query captures: PATH:LINE:COL, name and text, with tabs between
    #[command(after_help = examples!("query '(funcDef (Ident) @name)' src/", "query --format count calls.scm src/"))]
    Query {
        /// Patterns in tree-sitter's query syntax, or a file that has them
        query: String,
        /// How to print the matches
        #[arg(long, value_enum, default_value_t)]
        format: QueryFormat,
        #[command(flatten)]
        common: Common,
    },
    /// Print a grammar's sizes, conflicts and unused rules
    #[command(after_help = examples!("grammar -g calc.y -g calc.l", "grammar -g Java.g4 --profile src/"))]
    #[command(mut_arg("paths", |it| it.required(false).help("The input to profile; without --profile, more grammar files")))]
    Grammar {
        /// Rank the rules that make the parser fork on the paths
        #[arg(long, requires = "paths")]
        profile: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Write the string library for CUDA C++ into a folder: its header, its PTX and an example
    #[command(after_help = examples!("cstr third_party/umbel"))]
    Cstr {
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Work with MLIR files
    #[command(subcommand)]
    Mlir(MlirCommand),
    /// Print a completion script for a shell
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/umbel", "completions fish > ~/.config/fish/completions/umbel.fish"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum MlirCommand {
    /// Print each distinct type once, as mlir-opt spells it
    #[command(after_help = examples!("mlir types model.mlir"))]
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
    /// The hooks file of that grammar [default: NAME.hooks.toml beside it, or else the bundled one for its superClass]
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
    /// The inputs' encoding, such as gbk or latin1 [default: UTF-8, or UTF-16 after its byte order mark]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<Encoding>,
    /// The same for grammar files
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub grammar_encoding: Option<Encoding>,
    /// Stop at each file's first error, and print no tree for that file
    #[arg(long)]
    pub no_recover: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Show this many errors of each file, and count the rest
    #[arg(long, value_name = "N", default_value = "20")]
    pub max_errors: NonZeroUsize,
    /// Refuse larger files [default: 4000000000]
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<u64>,
    /// Refuse files whose trees are deeper [default: no limit]
    #[arg(long, value_name = "N")]
    pub max_depth: Option<usize>,
    /// Refuse files that take GLR more steps, besides 100 for each byte [default: 200000000]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Refuse a grammar whose states times symbols are more [default: 134217728]
    #[arg(long, value_name = "N")]
    pub max_table_cells: Option<usize>,
}

fn encoding(label: &str) -> Result<Encoding, &'static str> {
    Encoding::named(label)
        .ok_or("use a name that browsers know, such as gbk, latin1, shift_jis or utf-16le")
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
    /// One self-contained page, with each source beside its tree
    Html,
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
