//! Times the Rust API, and has a script time the Python package on the same texts.

use crate::Args;
use crate::corpus::Corpus;
use crate::measure::{Work, best_of, pass};
use anyhow::{Result, ensure};
use std::process::Command;
use umbel::{Device, Grammar, Parser};

const N_ROWS: usize = 1_000_000;

pub fn run(args: &Args) -> Result<()> {
    let (corpus, folder) = (Corpus::new(args)?, tempfile::tempdir()?);
    let (large, texts) = (corpus.shuffled(1_000_000).whole, corpus.texts());
    // One row in a hundred is invalid.
    let row = |index: usize| {
        format!(
            "int v{index} = {} * (a + {}){}",
            index % 977,
            index % 13,
            if index.is_multiple_of(100) { "" } else { ";" }
        )
    };
    let rows: Vec<_> = (0..N_ROWS).map(row).collect();
    for (name, bytes) in
        [("large", &large), ("texts", &texts.join(&0)), ("rows", &rows.join("\0").into_bytes())]
    {
        std::fs::write(folder.path().join(name), bytes)?;
    }
    let parser = Parser::with_options(
        &Grammar::bundled("sysy")?,
        args.options().device(Device::Cpu).threads(1),
    )?;
    let parsing = best_of(100, || pass(&parser, &[&large], Work::Parse))?;
    let checking = best_of(5, || {
        let (inputs, mut n_valid) = (rows.iter().map(|row| ((), row.into())), 0);
        parser.check_each(
            inputs,
            |(), verdict| verdict.is_ok(),
            |is_valid| {
                n_valid += u64::from(is_valid);
                Ok::<_, umbel::Error>(())
            },
        )?;
        Ok(n_valid)
    })?;
    let mut script = Command::new("python3");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/python.py")).arg(folder.path());
    let status = script.args([parsing, checking].map(|it| it.seconds.to_string())).status()?;
    ensure!(
        status.success(),
        "the script needs umbel, pyarrow, antlr4-python3-runtime and ANTLR_JAR"
    );
    Ok(())
}
