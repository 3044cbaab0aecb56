//! Times one core beside the peers, and all cores beside one.

use crate::corpus::{Corpus, DISTINCT_BYTES, Shuffle};
use crate::measure::{Timing, Work, best_of, pass, print_stages};
use crate::{Args, peers};
use anyhow::{Result, ensure};
use umbel::{Device, Parser, Tree};

const CORE_WORKS: [Work; 4] = [Work::Lex, Work::Tree, Work::Visit, Work::Query];

fn print_sizes(umbel: &Parser, shuffle: &Shuffle) -> Result<()> {
    let (n_bytes, files) = (shuffle.whole.len(), shuffle.files());
    let trees = umbel.parse_batch(&files).into_iter().collect::<Result<Vec<_>, _>>()?;
    let total = |of: &dyn Fn(&Tree) -> u64| trees.iter().map(of).sum::<u64>();
    let (n_tokens, n_nodes) = (total(&|tree| tree.token_count()), total(&|tree| tree.node_count()));
    println!("\n{n_bytes} bytes in {} files: {n_tokens} tokens, {n_nodes} nodes.", files.len());
    let stored = total(&|tree| tree.stored_bytes() as u64) as f64 / n_bytes as f64;
    println!("Tokens and tree take {stored:.2} bytes an input byte.");
    Ok(())
}

pub fn core(args: &Args, corpus: &Corpus) -> Result<()> {
    let shuffle = corpus.shuffled(DISTINCT_BYTES);
    let options = args.options().device(Device::Cpu).threads(1);
    let umbel = args.parser(options)?;
    let works: Vec<_> = CORE_WORKS.into_iter().filter(|it| args.has_case(it.name())).collect();
    if works.contains(&Work::Tree) {
        print_sizes(&umbel, &shuffle)?;
    }
    let peers = peers::build(args);
    for (shape, texts) in shuffle.shapes() {
        let names: Vec<_> = works.iter().map(|it| it.name()).collect();
        println!(
            "\n| One core, {shape}, MB/s | {} |\n|---{}|",
            names.join(" | "),
            "|---".repeat(names.len())
        );
        // Where nodes are counted only on demand, that is no part of building the tree.
        let timed = |work| if work == Work::Tree { Work::Parse } else { work };
        let time = |work| best_of(15, || pass(&umbel, &texts, timed(work)));
        let own = works.iter().copied().map(time).collect::<Result<Vec<Timing>>>()?;
        println!(
            "| Umbel | {} |",
            own.iter().map(|it| format!("{:.0}", it.speed(&texts))).collect::<Vec<_>>().join(" | ")
        );
        if args.stages {
            let timed = args.parser(options.time_stages(true))?;
            print_stages(&timed, "Umbel", || pass(&timed, &texts, Work::Tree))?;
        }
        for peer in peers.iter().filter(|peer| texts.len() > 1 || peer.takes_one_file) {
            let sample = &texts[..texts.len().div_ceil(peer.slowness)];
            let cell = |(work, own): (Work, &Timing)| -> Result<String> {
                let Some(timing) = peer.time(sample, work)? else { return Ok(String::new()) };
                let expected = pass(&umbel, sample, work)?;
                ensure!(
                    timing.count == expected || !peer.has_same_tree,
                    "{} counted {}, not {expected}",
                    peer.name,
                    timing.count
                );
                let speed = timing.speed(sample);
                Ok(format!(
                    "{speed:.*} ({:.1}×)",
                    if speed < 10.0 { 2 } else { 0 },
                    own.speed(&texts) / speed
                ))
            };
            let cells = works.iter().copied().zip(&own).map(cell).collect::<Result<Vec<_>>>()?;
            println!("| {} | {} |", peer.name, cells.join(" | "));
        }
    }
    Ok(())
}

pub fn threads(args: &Args, large: &Shuffle) -> Result<()> {
    let (n_cores, options) =
        (std::thread::available_parallelism()?.get(), args.options().device(Device::Cpu));
    println!(
        "\n| {} MiB to trees, MB/s | One core | {n_cores} cores | Gain |\n|---|---|---|---|",
        args.large_mib
    );
    let row = |name: &str, one: f64, all: f64| {
        println!("| {name} | {one:.0} | {all:.0} | {:.1}× |", all / one)
    };
    for (shape, texts) in large.shapes() {
        let speed = |threads, n_passes| -> Result<f64> {
            let umbel = args.parser(options.threads(threads))?;
            Ok(best_of(n_passes, || pass(&umbel, &texts, Work::Tree))?.speed(&texts))
        };
        row(shape, speed(1, 2)?, speed(0, 4)?);
        if args.stages {
            let timed = args.parser(options.time_stages(true))?;
            print_stages(&timed, shape, || pass(&timed, &texts, Work::Tree))?;
        }
    }

    // Copies that share nothing show what the machine allows: its cores may be hyperthreads.
    let files = large.files();
    let files = &files[..files.len() / 32 + 1];
    let copies = |n_copies| -> Result<f64> {
        let parsers =
            (0..n_copies).map(|_| args.parser(options.threads(1))).collect::<Result<Vec<_>>>()?;
        let run_all = || {
            std::thread::scope(|scope| {
                parsers.iter().for_each(|it| drop(scope.spawn(|| pass(it, files, Work::Tree))))
            });
            Ok(0)
        };
        Ok(best_of(4, run_all)?.speed(files) * n_copies as f64)
    };
    row("separate one-core parsers", copies(1)?, copies(n_cores)?);
    Ok(())
}
