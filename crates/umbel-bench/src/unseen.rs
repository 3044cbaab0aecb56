//! Times all cores and the GPU on text that the memo has not seen, as a user's files are.

use crate::Args;
use crate::corpus::Corpus;
use crate::measure::{Work, pass};
use anyhow::{Result, ensure};
use std::time::Instant;
use umbel::device::Uploaded;
use umbel::unstable::with_empty_memo;
use umbel::{Device, Error, Parser};

/// One part in this many of the corpus warms the parser, and is not timed.
const WARMING_SHARE: usize = 6;
/// That part is repeated up to this size, so that every buffer has grown.
const WARMING_BYTES: usize = 512 << 20;
const N_TRIALS: usize = 3;

type Case = (&'static str, Device, fn(&Parser, &[&[u8]]) -> Result<f64, Error>);

const CASES: [Case; 4] = [
    ("cores", Device::Cpu, to_verdicts),
    ("gpu", Device::Gpu, to_verdicts),
    ("auto", Device::Auto, to_verdicts),
    ("resident", Device::Gpu, resident),
];

/// The seconds from host memory to verdicts.
fn to_verdicts(parser: &Parser, texts: &[&[u8]]) -> Result<f64, Error> {
    let started = Instant::now();
    pass(parser, texts, Work::Check).map(|_| started.elapsed().as_secs_f64())
}

/// The seconds from text on the device to trees there.
fn resident(parser: &Parser, texts: &[&[u8]]) -> Result<f64, Error> {
    let span_of =
        |end: &mut usize, text: &&[u8]| Some(std::mem::replace(end, *end + text.len())..*end);
    let spans: Vec<_> = texts.iter().scan(0, span_of).collect();
    let on_device = Uploaded::new(parser, &texts.concat())?;
    let started = Instant::now();
    let trees = parser.parse_on_device(&on_device.texts(&spans))?;
    let seconds = started.elapsed().as_secs_f64();
    trees.into_iter().try_for_each(|tree| tree.map(drop)).map(|()| seconds)
}

pub fn run(args: &Args) -> Result<()> {
    let (corpus, grammar) = (Corpus::new(args)?, args.load_grammar()?);
    let mut texts = corpus.texts();
    umbel_testkit::Rng::with_seed(1).shuffle(&mut texts);
    let (other, timed) = texts.split_at(texts.len() / WARMING_SHARE);
    let size_of = |texts: &[&[u8]]| texts.iter().map(|text| text.len()).sum::<usize>();
    ensure!(size_of(other) > 0, "the corpus is too small");
    let warming = other.repeat(WARMING_BYTES.min(args.large_mib << 20).div_ceil(size_of(other)));
    let (n_bytes, longest) = (size_of(timed) as f64, timed.iter().map(|it| it.len()).max());
    println!(
        "\n| {:.0} MB in {} files of up to {} KB | Median, GB/s | Range | On the GPU | Of that, finished on the CPU |\n|---|---|---|---|---|",
        n_bytes / 1e6,
        timed.len(),
        longest.unwrap_or(0) / 1000
    );
    for (name, device, time) in CASES.into_iter().filter(|case| args.has_case(case.0)) {
        let opened =
            Parser::with_options(&grammar, args.options().device(device).time_stages(args.stages))?;
        if device == Device::Auto {
            // Nothing else opens the GPU before the clock starts.
            Uploaded::new(&opened, b" ")?;
        }
        let trial = || -> Result<_> {
            let parser = opened.for_grammar(&with_empty_memo(&grammar));
            time(&parser, &warming)?;
            let before = parser.stats();
            Ok((n_bytes / time(&parser, timed)? / 1e9, before, parser.stats()))
        };
        let mut trials = (0..N_TRIALS).map(|_| trial()).collect::<Result<Vec<_>>>()?;
        trials.sort_by(|left, right| left.0.total_cmp(&right.0));
        let (speed, before, after) = &trials[N_TRIALS / 2];
        let gpu_bytes = (after.gpu_bytes - before.gpu_bytes) as f64;
        let fallback = (after.fallback_bytes - before.fallback_bytes) as f64 / gpu_bytes.max(1.0);
        let (least, most) = (trials[0].0, trials[N_TRIALS - 1].0);
        let shares = format!("{:.0}% | {:.2}%", 100.0 * gpu_bytes / n_bytes, 100.0 * fallback);
        println!("| {name} | {speed:.2} | {least:.2}–{most:.2} | {shares} |");
        if args.stages {
            crate::measure::print_stages_between(name, before, after);
        }
    }
    Ok(())
}
