//! Times the GPU on large inputs.

use crate::Args;
use crate::corpus::Shuffle;
use crate::measure::{Timing, Work, best_of, pass, print_stages};
use anyhow::{Result, ensure};
use umbel::device::Uploaded;
use umbel::{Device, Options, Parser};

pub fn run(args: &Args, large: &Shuffle) -> Result<()> {
    let options = args.options().device(Device::Gpu);
    if let Err(error) = args.parser(options) {
        println!("\nThe GPU is left out: {error}.");
        return Ok(());
    }
    println!(
        "\n| {} MiB on the GPU, GB/s | Resident | Host to trees | Host to verdicts | Host to matches | First call | Stitcher | CPU fallback |",
        args.large_mib
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (shape, texts) in large.shapes().filter(|(shape, _)| shape.contains(&args.shape)) {
        let (cpu, umbel) =
            (args.parser(Options::default().device(Device::Cpu))?, args.parser(options)?);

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
            let timed = args.parser(options.time_stages(true))?;
            print_stages(&timed, shape, || {
                if resident.is_some() { keep(&timed) } else { pass(&timed, &texts, Work::Tree) }
            })?;
        }
    }
    Ok(())
}
