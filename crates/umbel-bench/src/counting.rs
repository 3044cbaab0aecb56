//! Times exact counts and preferred trees of dense input on one core, on all, and on the GPU.

use crate::Args;
use crate::measure::{Work, best_of, pass, print_stages};
use anyhow::{Result, ensure};
use std::hash::{DefaultHasher, Hash, Hasher};
use umbel::{Count, Device, Error, Grammar, Parser};
use umbel_testkit::{Rng, pick};

pub fn run(args: &Args) -> Result<()> {
    let (sum, rna) =
        (Grammar::from_bison("%glr-parser %% e : e '+' e | 'n' ;")?, Grammar::bundled("rna")?);
    let mut rng = Rng::with_seed(3);
    let mut bases = |n_texts, len| -> Vec<Vec<u8>> {
        (0..n_texts).map(|_| (0..len).map(|_| pick(&mut rng, b"acgu")).collect()).collect()
    };
    let cases = [
        ("200 operands", &sum, vec![("n+".repeat(199) + "n").into_bytes()], 3),
        ("200 bases", &rna, bases(1, 200), 3),
        ("1,000 bases", &rna, bases(1, 1000), 1),
        ("100,000 × 25 bases", &rna, bases(100_000, 25), 3),
    ];
    let cpu = args.options().device(Device::Cpu);
    println!("\n| ms | One core | All cores | GPU |\n|---|---|---|---|");
    for (name, grammar, texts, n_cpu_passes) in
        cases.into_iter().filter(|case| args.has_case(case.0))
    {
        for (what, digest, texts) in [
            ("count", count_digest as Digest, &texts[..]),
            ("first tree", tree_digest, &texts[..1]),
        ] {
            let (mut cells, mut digests) = (Vec::new(), Vec::new());
            for (options, n_passes) in
                [(cpu.threads(1), n_cpu_passes), (cpu, n_cpu_passes), (cpu.device(Device::Gpu), 4)]
            {
                let Ok(parser) = Parser::with_options(grammar, options) else { continue };
                let timing = best_of(n_passes, || digest(&parser, texts))?;
                cells.push(format!("{:.1}", timing.seconds * 1e3));
                digests.push(timing.count);
                if args.stages {
                    let timed = Parser::with_options(grammar, options.time_stages(true))?;
                    print_stages(&timed, name, || digest(&timed, texts))?;
                }
            }
            ensure!(
                digests.iter().all(|&digest| digest == digests[0]),
                "the {what}s for {name} differ"
            );
            println!("| {name}, {what} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}

type Digest = fn(&Parser, &[Vec<u8>]) -> Result<u64, Error>;

fn tree_digest(parser: &Parser, texts: &[Vec<u8>]) -> Result<u64, Error> {
    pass(parser, &texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), Work::Tree)
}

fn count_digest(parser: &Parser, texts: &[Vec<u8>]) -> Result<u64, Error> {
    let hash = |(), count: Result<Count, Error>| {
        let mut hasher = DefaultHasher::new();
        if let Count::Finite(count) = count? {
            count.hash(&mut hasher);
        }
        Ok(hasher.finish())
    };
    let mut all = 0u64;
    let inputs = texts.iter().map(|text| ((), text.into()));
    parser.count_each(inputs, hash, |hash: Result<u64, Error>| {
        hash.map(|hash| all = all.rotate_left(1) ^ hash)
    })?;
    Ok(all)
}
