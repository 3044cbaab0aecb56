//! Maintenance commands, run as `cargo xtask COMMAND`.

mod ptx;
mod random;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compile the kernels into the PTX file that is checked in. Needs the rust-src component.
    Ptx {
        /// Change nothing, and fail if the file was made from other sources
        #[arg(long)]
        check: bool,
    },
    /// Write random grammars, with 50 examples each, for comparing Umbel with ANTLR
    RandomGrammars {
        folder: std::path::PathBuf,
        /// How many test the parser
        #[arg(long, default_value_t = 2000)]
        parsers: u64,
        /// How many test the lexer
        #[arg(long, default_value_t = 500)]
        lexers: u64,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ptx { check: true } => ptx::check(),
        Task::Ptx { check: false } => ptx::generate(),
        Task::RandomGrammars { folder, parsers, lexers } => random::write(&folder, parsers, lexers),
    }
}
