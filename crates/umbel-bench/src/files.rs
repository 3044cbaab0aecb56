//! Times the caller's own grammar and texts, for the conformance runners to set beside their peers.

use crate::Args;
use crate::corpus::Corpus;
use crate::measure::{Work, best_of, pass, print_stages};
use anyhow::Result;
use std::time::Instant;
use umbel::{Device, Parser};

/// Passes are repeated for about this long, and at least once.
const SECONDS: f64 = 1.0;
const MAX_PASSES: usize = 20;
const N_FIRST_PASSES: usize = 3;

/// Prints the seconds of the best one-core pass from text to trees, their nodes, the seconds that
/// loading the grammar took, and those of the best first pass with a grammar that has just been loaded.
pub fn run(args: &Args) -> Result<()> {
    let corpus = Corpus::new(args)?;
    let texts = corpus.texts();
    let load = || args.load_grammar();
    let started = Instant::now();
    let grammar = load()?;
    let loading = started.elapsed().as_secs_f64();

    let options = args.options().device(Device::Cpu).threads(1);
    let parser = Parser::with_options(&grammar, options)?;
    let n_nodes = pass(&parser, &texts, Work::Tree)?;
    let mut first = f64::INFINITY;
    for _ in 0..N_FIRST_PASSES {
        let fresh = parser.for_grammar(&load()?);
        first = first.min(best_of(1, || pass(&fresh, &texts, Work::Parse))?.seconds);
    }
    let n_passes = ((SECONDS / first) as usize).clamp(1, MAX_PASSES);
    let best = best_of(n_passes, || pass(&parser, &texts, Work::Parse))?;
    println!("{:.6} {n_nodes} {loading:.6} {first:.6}", best.seconds);
    if args.stages {
        let parser = Parser::with_options(&grammar, options.time_stages(true))?;
        print_stages(&parser, "Stages", || pass(&parser, &texts, Work::Parse))?;
    }
    Ok(())
}
