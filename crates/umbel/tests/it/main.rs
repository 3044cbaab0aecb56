//! Tests of the library through its public API.
//!
//! `UMBEL_SEEDS=N` multiplies the number of random cases by `N`.

mod ambiguity;
mod api;
mod bison;
mod brackets;
mod cases;
mod code;
mod cuda;
mod flex;
mod gpu;
mod grammars;
mod hooks;
mod input;
mod labels;
mod lanes;
mod lexer;
mod loading;
mod memo;
mod mlir;
mod pieces;
mod query;
mod random;
mod recovery;
mod report;
mod scale;

use umbel::{Device, Error, Grammar, Loader, Options, Parser, Tokens, Tree};
use umbel_testkit::Rng;

/// A generator for each of `usual` seeds, or as many times more as `UMBEL_SEEDS` says.
fn seeds(usual: u64) -> impl Iterator<Item = Rng> {
    let factor = std::env::var("UMBEL_SEEDS").map_or(1.0, |factor| factor.parse::<f64>().unwrap());
    (0..(usual as f64 * factor).ceil() as u64).map(Rng::with_seed)
}

fn grammar(source: &str) -> Grammar {
    Grammar::from_source(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// Loads files with these names and texts.
fn load(files: &[(&str, &str)]) -> Result<Grammar, Error> {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, text): &(&str, &str)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    Loader::default().cache_folder(None).load(&files.iter().map(write).collect::<Vec<_>>())
}

fn bison(source: &str) -> Parser {
    plain(&Grammar::from_bison(source).unwrap_or_else(|error| panic!("{error}\n{source}")))
}

fn bundled(name: &str) -> Parser {
    plain(&Grammar::bundled(name).unwrap())
}

fn plain(grammar: &Grammar) -> Parser {
    Parser::with_options(grammar, Options::default().device(Device::Cpu).threads(1)).unwrap()
}

/// The tree as lisp, or the error with its place.
fn shown(result: Result<Tree, Error>) -> String {
    result.map_or_else(|error| error.to_string(), |tree| tree.to_string())
}

/// Each token as `kind=text`, and then `error`.
fn shown_tokens(tokens: &Tokens, error: Option<String>) -> String {
    let shown = tokens.iter().map(|token| format!("{}={}", token.kind, token.text()));
    shown.chain(error).collect::<Vec<_>>().join(" ")
}
