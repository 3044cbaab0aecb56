//! Maintenance commands, run as `cargo xtask COMMAND`.

mod ptx;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compile the kernels into the PTX file that is checked in. Needs the rust-src component.
    Ptx {
        /// Change nothing, and fail if the file was made from other sources
        #[arg(long)]
        check: bool,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ptx { check: true } => ptx::check(),
        Task::Ptx { check: false } => ptx::generate(),
    }
}
