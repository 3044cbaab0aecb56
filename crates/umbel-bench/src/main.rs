//! Times Umbel beside its peers, and prints Markdown tables. `docs/performance.md` has the method.

mod cell;
mod command;
mod cores;
mod corpus;
mod counting;
mod files;
mod gpu;
mod lexers;
mod measure;
mod peers;
mod python;
mod unseen;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use std::path::PathBuf;
use umbel::unstable::Tuning;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// One core, beside the peers
    Core,
    /// All cores against one, on large inputs
    Threads,
    /// The GPU, on large inputs
    Gpu,
    /// The command's start-up time and peak memory
    Cli,
    /// Counting the parses of densely ambiguous input
    Count,
    /// The grammar of -g on one core, over the texts of --corpus
    Files,
    /// The same grammar and texts on all cores and on the GPU, with a memo that has not seen them
    Unseen,
    /// One feature of the Rust API, which --case names, on the same grammar and texts
    Cell,
    /// The installed Python package, beside the Rust API and ANTLR's Python runtime
    Python,
}

/// Times Umbel beside its peers. A peer whose tools are missing is reported and left out.
#[derive(Parser)]
struct Args {
    /// The sections to run
    #[arg(value_enum, default_values = ["core", "threads", "gpu", "cli", "count"])]
    sections: Vec<Section>,
    /// The bundled language; cuda and mlir have no generated texts
    #[arg(short, long, default_value = "sysy")]
    language: String,
    /// Texts in place of generated ones: the language's valid files in a folder, or a file of texts that each
    /// end with two zero bytes. Of a folder with less than 10 MB, only files under 30 KB are taken
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// A grammar file for `files`, `unseen` and `cell`; repeatable
    #[arg(short, long)]
    grammar: Vec<PathBuf>,
    /// Its start rule
    #[arg(long)]
    start: Option<String>,
    /// The size of the large inputs
    #[arg(long, default_value_t = 1024)]
    large_mib: usize,
    /// Run only the peers whose names hold this text
    #[arg(long, default_value = "")]
    peers: String,
    /// Run only the cases of `core`, `count`, `gpu` or `unseen` whose names hold one of these texts, with commas between
    #[arg(long, default_value = "")]
    case: String,
    /// Run only the inputs of `gpu` whose names hold this text
    #[arg(long, default_value = "")]
    shape: String,
    /// The query of `cell`
    #[arg(long, default_value = "(EOF) @end")]
    query: String,
    /// Have `cell` make a call for each text
    #[arg(long)]
    one_by_one: bool,
    /// ANTLR's complete jar
    #[arg(long, env = "ANTLR_JAR")]
    antlr_jar: Option<PathBuf>,
    /// The prefix where ANTLR's C++ runtime is installed
    #[arg(long, env = "ANTLR_CPP")]
    antlr_cpp: Option<PathBuf>,
    /// Also print the time of each of Umbel's stages
    #[arg(long)]
    stages: bool,
    /// Override the size of a piece
    #[arg(long)]
    piece_bytes: Option<u32>,
    /// Override the size of a batch
    #[arg(long)]
    batch_bytes: Option<usize>,
    /// Override the slots of a cell of a list; zero parses from guesses in place of items
    #[arg(long)]
    cell_len: Option<u32>,
    /// Override the slots from which a group of brackets is large
    #[arg(long)]
    large_group: Option<u32>,
    /// Override the most steps for one item
    #[arg(long)]
    item_work_limit: Option<u64>,
    /// Override the most threads that work on the items of a batch
    #[arg(long)]
    item_threads: Option<usize>,
    /// Override the fewest items that a warp takes at once
    #[arg(long)]
    least_claim: Option<u32>,
    /// Override how many groups each level of stitching joins
    #[arg(long)]
    fan_in: Option<u32>,
    /// Override how many GPU threads there are for each lane
    #[arg(long)]
    lane_spacing: Option<u32>,
    /// Override the most steps for one run on the GPU
    #[arg(long)]
    work_limit: Option<u64>,
    /// Override the most steps for one run from a guess
    #[arg(long)]
    guess_work_limit: Option<u64>,
}

impl Args {
    /// The grammar of `-g`, or else the language.
    fn load_grammar(&self) -> Result<umbel::Grammar, umbel::Error> {
        match &self.grammar[..] {
            [] => umbel::Grammar::bundled(&self.language),
            paths => umbel::Grammar::load(paths, self.start.as_deref()),
        }
    }

    fn has_case(&self, name: &str) -> bool {
        self.case.split(',').any(|case| name.contains(case))
    }

    fn parser(&self, options: umbel::Options) -> Result<umbel::Parser> {
        Ok(umbel::Parser::with_options(&umbel::Grammar::bundled(&self.language)?, options)?)
    }

    fn options(&self) -> umbel::Options {
        umbel::Options::default().tuning(Tuning {
            piece_bytes: self.piece_bytes,
            batch_bytes: self.batch_bytes,
            cell_len: self.cell_len,
            large_group: self.large_group,
            item_work_limit: self.item_work_limit,
            item_threads: self.item_threads,
            least_claim: self.least_claim,
            fan_in: self.fan_in,
            lane_spacing: self.lane_spacing,
            work_limit: self.work_limit,
            guess_work_limit: self.guess_work_limit,
            ..Tuning::default()
        })
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    match args.sections[..] {
        [Section::Files] => return files::run(&args),
        [Section::Cell] => return cell::run(&args),
        [Section::Unseen] => return unseen::run(&args),
        _ => {}
    }
    let corpus = corpus::Corpus::new(&args)?;
    let large = std::cell::LazyCell::new(|| corpus.shuffled(args.large_mib << 20));
    for section in &args.sections {
        match section {
            Section::Core => cores::core(&args, &corpus)?,
            Section::Threads => cores::threads(&args, &large)?,
            Section::Gpu => gpu::run(&args, &large)?,
            Section::Files | Section::Unseen | Section::Cell => {
                anyhow::bail!("`files`, `unseen` and `cell` run by themselves")
            }
            Section::Count => counting::run(&args)?,
            Section::Python => python::run(&args)?,
            Section::Cli => command::run(&args, &corpus)?,
        }
    }
    Ok(())
}
