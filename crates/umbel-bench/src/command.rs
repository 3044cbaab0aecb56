//! Times the command's start-up, and measures its peak memory.

use crate::Args;
use crate::corpus::{Corpus, DISTINCT_BYTES};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use umbel::Language;

pub fn run(args: &Args, corpus: &Corpus) -> Result<()> {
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
