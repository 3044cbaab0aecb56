//! Times the command: its start-up, its printing and its way through many files, and measures its peak memory.

use crate::Args;
use crate::corpus::{Corpus, DISTINCT_BYTES};
use crate::measure::{Work, best_of, pass};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;
use umbel::{Device, Language};

const N_SMALL_FILES: usize = 100_000;
const FILES_PER_FOLDER: usize = 500;

/// Where the commands run.
struct Folder {
    root: TempDir,
    umbel: PathBuf,
}

impl Folder {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.root.path().join(name);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        Ok(std::fs::write(path, bytes)?)
    }

    fn write_all(&self, name: &str, texts: &[&[u8]]) -> Result<()> {
        texts.iter().enumerate().try_for_each(|(index, text)| {
            self.write(&format!("{name}/{}/{index}", index / FILES_PER_FOLDER), text)
        })
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.root.path()).stdout(Stdio::null());
        command
    }

    /// The median seconds from start to exit.
    fn time(&self, program: &Path, arguments: &str, n_runs: usize) -> Result<f64> {
        let run = |_| {
            let start = Instant::now();
            let status = self.command(program, arguments).status()?;
            // ripgrep's status says that it has found nothing.
            let is_done = status.success() || (program != self.umbel && status.code() == Some(1));
            ensure!(is_done, "{} {arguments} failed", program.display());
            Ok(start.elapsed())
        };
        let mut times = (0..n_runs).map(run).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[n_runs / 2].as_secs_f64())
    }
}

pub fn run(args: &Args, corpus: &Corpus) -> Result<()> {
    let umbel = std::env::current_exe()?.with_file_name("umbel");
    ensure!(umbel.exists(), "build the command first: cargo build --release");
    let folder = Folder { root: tempfile::tempdir()?, umbel };
    let shuffle = corpus.shuffled(DISTINCT_BYTES);
    folder.write_all("files", &shuffle.files())?;
    folder.write("10MB", &shuffle.whole)?;
    start_up(&folder)?;
    printing(&folder, args)?;
    small_files(&folder, args, corpus)?;
    folder.write("200MB", &corpus.shuffled(20 * DISTINCT_BYTES).whole)?;
    peak_memory(&folder, args)
}

fn start_up(folder: &Folder) -> Result<()> {
    let grammar = Language::named("sysy").context("sysy is bundled")?.source();
    folder.write("sample.sy", include_bytes!("../../../samples/conv_pooling.sy"))?;
    folder.write("SysY.g4", grammar.as_bytes())?;
    println!("\n| The command, start to exit | Median, ms |\n|---|---|");
    for arguments in ["parse sample.sy", "parse -g SysY.g4 sample.sy"] {
        println!(
            "| `umbel {arguments}` | {:.1} |",
            folder.time(&folder.umbel, arguments, 51)? * 1e3
        );
    }
    Ok(())
}

fn printing(folder: &Folder, args: &Args) -> Result<()> {
    println!("\n| Printing 10 MB on one core | Output, MB | Output, MB/s |\n|---|---|---|");
    for format in ["lisp", "json", "tree"] {
        let arguments =
            format!("parse --format {format} -j1 --device cpu -l {} 10MB", args.language);
        let output = folder.command(&folder.umbel, &arguments).stdout(Stdio::piped()).output()?;
        let (megabytes, seconds) =
            (output.stdout.len() as f64 / 1e6, folder.time(&folder.umbel, &arguments, 5)?);
        println!("| `{format}` | {megabytes:.0} | {:.0} |", megabytes / seconds);
    }
    Ok(())
}

fn small_files(folder: &Folder, args: &Args, corpus: &Corpus) -> Result<()> {
    let distinct = corpus.texts();
    let round_bytes: usize = distinct.iter().map(|text| text.len()).sum();
    let shuffle = corpus.shuffled(round_bytes * (N_SMALL_FILES / distinct.len() + 2));
    let texts: Vec<_> = shuffle.files().into_iter().take(N_SMALL_FILES).collect();
    folder.write_all("small", &texts)?;
    let Ok(reading) = folder.time(Path::new("rg"), "--quiet --fixed-strings \x01\x02 small", 7)
    else {
        println!("\nSmall files are left out: they need ripgrep.");
        return Ok(());
    };
    let arguments = format!("check --device cpu -l {} --glob * small", args.language);
    let (whole, parser) = (
        folder.time(&folder.umbel, &arguments, 7)?,
        args.parser(args.options().device(Device::Cpu))?,
    );
    let parsing = best_of(3, || pass(&parser, &texts, Work::Check))?.seconds;
    println!("\n| {} files on all cores | Seconds |\n|---|---|", texts.len());
    for (name, seconds) in [
        ("`umbel check`", whole),
        ("The same in memory", parsing),
        ("ripgrep, finding nothing", reading),
    ] {
        println!("| {name} | {seconds:.3} |");
    }
    Ok(())
}

fn peak_memory(folder: &Folder, args: &Args) -> Result<()> {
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
        let Ok(output) = folder
            .command(Path::new("time"), "-f %e,%M")
            .arg(&folder.umbel)
            .args(arguments.split(' '))
            .output()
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
