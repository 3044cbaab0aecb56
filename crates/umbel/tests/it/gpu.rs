//! The GPU against the CPU: `cargo test --release -p umbel --test it -- --ignored`.

use crate::lanes::{Strained, check_large_inputs, dump};
use umbel::unstable::Tuning;
use umbel::{Device, Error, Grammar, Options, Parser};

fn gpu_parser(tuning: Tuning) -> Result<Parser, Error> {
    Parser::with_options(
        &Grammar::bundled("sysy")?,
        Options::default().device(Device::Gpu).tuning(tuning),
    )
}

#[test]
#[ignore = "needs a GPU"]
fn tiny_pieces_and_wrong_guesses_change_nothing() {
    let strained = Strained::new(Device::Gpu);
    strained.check_bundled_languages();
    strained.check_awkward_tokens();
    strained.check_random_grammars();
    strained.check_random_lexers();
    strained.check_bison_and_flex();
    let on_gpu = strained.shares().1;
    assert!(on_gpu > 0.5, "only {on_gpu} of the input stayed on the GPU");
}

#[test]
#[ignore = "needs a GPU"]
fn large_inputs_change_nothing() {
    check_large_inputs(&gpu_parser(Tuning::default()).unwrap(), 3000);
    check_large_inputs(
        &gpu_parser(Tuning { batch_bytes: Some(300_000), ..Tuning::default() }).unwrap(),
        1000,
    );
}

#[test]
#[ignore = "needs a GPU"]
fn what_is_too_serial_for_the_gpu_falls_back() {
    let parser = gpu_parser(Tuning::default()).unwrap();
    let deep = format!("int a = {}1{};", "(".repeat(200_000), ")".repeat(200_000));
    for text in [deep, "/* ".repeat(1_000_000), format!("/*{}*/ int a;", " x".repeat(1 << 20))] {
        assert!(dump(parser.parse(&text)) == dump(crate::bundled("sysy").parse(&text)));
    }
    assert!(parser.stats().fallback_bytes > 0);
}

#[test]
#[ignore = "needs a GPU"]
fn too_little_memory_is_said_plainly() {
    let Err(Error::Device(message)) =
        gpu_parser(Tuning { device_bytes: Some(10 << 20), ..Tuning::default() })
    else {
        panic!("10 MiB cannot be enough");
    };
    assert!(message.starts_with("the GPU has 10 MiB of memory free"), "{message}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_chart_gives_the_counts_and_trees_of_glr() {
    crate::ambiguity::check_the_chart_against_glr(Device::Gpu);
}
