//! The tables that the benchmark prints.

use crate::corpus::{Corpus, DISTINCT_BYTES, Shuffle};
use crate::measure::{Timing, Work, best_of, pass, print_stages};
use crate::{Args, peers};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use umbel::device::Uploaded;
use umbel::{Device, Grammar, Language, Options, Parser, Tree};

const CORE_WORKS: [Work; 4] = [Work::Lex, Work::Tree, Work::Visit, Work::Query];

fn parser(args: &Args, options: Options) -> Result<Parser> {
    Ok(Parser::with_options(&Grammar::bundled(&args.language)?, options)?)
}

fn shapes(shuffle: &Shuffle) -> impl Iterator<Item = (&'static str, Vec<&[u8]>)> {
    let joined = shuffle.is_one_file.then(|| ("one file", vec![&shuffle.whole[..]]));
    [("many files", shuffle.files())].into_iter().chain(joined)
}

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
    let umbel = parser(args, options)?;
    let works: Vec<_> = CORE_WORKS.into_iter().filter(|it| args.has_case(it.name())).collect();
    if works.contains(&Work::Tree) {
        print_sizes(&umbel, &shuffle)?;
    }
    let peers = peers::build(args);
    for (shape, texts) in shapes(&shuffle) {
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
            let timed = parser(args, options.time_stages(true))?;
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
    for (shape, texts) in shapes(large) {
        let speed = |threads, n_passes| -> Result<f64> {
            let umbel = parser(args, options.threads(threads))?;
            Ok(best_of(n_passes, || pass(&umbel, &texts, Work::Tree))?.speed(&texts))
        };
        row(shape, speed(1, 2)?, speed(0, 4)?);
        if args.stages {
            let timed = parser(args, options.time_stages(true))?;
            print_stages(&timed, shape, || pass(&timed, &texts, Work::Tree))?;
        }
    }

    // Copies that share nothing show what the machine allows: its cores may be hyperthreads.
    let files = large.files();
    let files = &files[..files.len() / 32 + 1];
    let copies = |n_copies| -> Result<f64> {
        let parsers =
            (0..n_copies).map(|_| parser(args, options.threads(1))).collect::<Result<Vec<_>>>()?;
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

pub fn gpu(args: &Args, large: &Shuffle) -> Result<()> {
    let options = args.options().device(Device::Gpu);
    if let Err(error) = parser(args, options) {
        println!("\nThe GPU is left out: {error}.");
        return Ok(());
    }
    println!(
        "\n| {} MiB on the GPU, GB/s | Resident | Host to trees | Host to verdicts | Host to matches | First call | Stitcher | CPU fallback |",
        args.large_mib
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (shape, texts) in shapes(large).filter(|(shape, _)| shape.contains(&args.shape)) {
        let (cpu, umbel) =
            (parser(args, Options::default().device(Device::Cpu))?, parser(args, options)?);

        let from_host = |name, n_passes, work| -> Result<Option<Timing>> {
            let timing = args
                .has_case(name)
                .then(|| best_of(n_passes, || pass(&umbel, &texts, work)))
                .transpose()?;
            let is_same = timing
                .is_none_or(|it| pass(&cpu, &texts, work).is_ok_and(|count| count == it.count));
            ensure!(is_same, "the GPU and the CPU count different {name}");
            Ok(timing)
        };
        let first = from_host("first trees", 1, Work::Tree)?;
        let trees = from_host("trees", 6, Work::Tree)?;
        let verdicts = from_host("verdicts", 4, Work::Check)?;
        let matches = from_host("matches", 4, Work::Query)?;
        let (on_device, spans) = (Uploaded::new(&umbel, &large.whole)?, large.spans_of(&texts));
        let keep = |parser: &Parser| {
            Ok(parser.parse_on_device(&on_device.texts(&spans))?.errors().count() as u64)
        };
        let resident =
            args.has_case("resident").then(|| best_of(8, || keep(&umbel))).transpose()?;
        ensure!(resident.is_none_or(|it| it.count == 0), "the GPU refuses valid text");
        let stats = umbel.stats();
        let stitched = 100.0 * stats.stitched_tokens as f64
            / (stats.lane_tokens + stats.stitched_tokens) as f64;
        let fallback = 100.0 * stats.fallback_bytes as f64 / stats.gpu_bytes as f64;
        let speeds = [resident, trees, verdicts, matches, first].map(|timing| {
            timing.map_or(String::new(), |it| format!("{:.1}", it.speed(&texts) / 1e3))
        });
        println!("| {shape} | {} | {stitched:.1}% | {fallback:.2}% |", speeds.join(" | "));
        drop(umbel);
        if args.stages {
            let timed = parser(args, options.time_stages(true))?;
            print_stages(&timed, shape, || {
                if resident.is_some() { keep(&timed) } else { pass(&timed, &texts, Work::Tree) }
            })?;
        }
    }
    Ok(())
}

pub fn cli(args: &Args, corpus: &Corpus) -> Result<()> {
    let umbel = std::env::current_exe()?.with_file_name("umbel");
    ensure!(umbel.exists(), "build the command first: cargo build --release");
    let folder = tempfile::tempdir()?;
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes);
    let command = |program: &Path, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(folder.path()).stdout(Stdio::null());
        command
    };

    write("sample.sy", include_bytes!("../../../samples/conv_pooling.sy"))?;
    write("SysY.g4", Language::named("sysy").context("sysy is bundled")?.source().as_bytes())?;
    println!("\n| The command, start to exit | Median, ms |\n|---|---|");
    for arguments in ["parse sample.sy", "parse -g SysY.g4 sample.sy"] {
        let mut times = Vec::new();
        for _ in 0..51 {
            let start = std::time::Instant::now();
            ensure!(command(&umbel, arguments).status()?.success(), "umbel {arguments} failed");
            times.push(start.elapsed());
        }
        times.sort();
        println!("| `umbel {arguments}` | {:.1} |", times[times.len() / 2].as_secs_f64() * 1e3);
    }

    let shuffle = corpus.shuffled(DISTINCT_BYTES);
    std::fs::create_dir(folder.path().join("files"))?;
    shuffle
        .files()
        .iter()
        .enumerate()
        .try_for_each(|(index, text)| write(&format!("files/{index}"), text))?;
    write("10MB", &shuffle.whole)?;
    write("200MB", &corpus.shuffled(20 * DISTINCT_BYTES).whole)?;
    println!(
        "\n| `umbel parse --format summary` | Seconds | Peak MB | Bytes an input byte |\n|---|---|---|---|"
    );
    let inputs = [
        ("one file", "10MB", 1, 1),
        ("one file", "200MB", 1, 20),
        ("many files", "files", 1, 1),
        ("many files", "files", 20, 20),
    ];
    for (shape, path, n_repeats, scale) in inputs {
        let arguments = format!(
            "parse --format summary --device cpu -l {} --glob * {}",
            args.language,
            vec![path; n_repeats].join(" ")
        );
        let Ok(output) =
            command(Path::new("time"), "-f %e,%M").arg(&umbel).args(arguments.split(' ')).output()
        else {
            println!("Peak memory is left out: it needs GNU time.");
            break;
        };
        let report = String::from_utf8_lossy(&output.stderr);
        let (seconds, kibibytes) = report
            .trim()
            .split_once(',')
            .filter(|_| output.status.success())
            .context(report.to_string())?;
        let (peak, n_bytes) = (kibibytes.parse::<f64>()? * 1024.0, (scale * DISTINCT_BYTES) as f64);
        println!(
            "| {shape}, {:.0} MB | {seconds} | {:.0} | {:.1} |",
            n_bytes / 1e6,
            peak / 1e6,
            peak / n_bytes
        );
    }
    Ok(())
}
