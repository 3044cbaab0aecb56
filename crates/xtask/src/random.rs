//! Writes seeded random grammars and their examples, laid out for the ANTLR conformance runner.

use anyhow::Result;
use std::fs;
use std::path::Path;
use umbel_testkit::{RandomGrammar, Rng, lexer_text, random_lexer, token_lister};

const N_EXAMPLES: usize = 50;

pub fn write(folder: &Path, n_parsers: u64, n_lexers: u64) -> Result<()> {
    let mut rngs = (0..).map(Rng::with_seed);
    let has_enough = |mut rng: Rng| {
        let make = if rng.bool() { RandomGrammar::for_antlr } else { RandomGrammar::with_brackets };
        let grammar = make(&mut rng);
        let max_len = [10, 16, 30][rng.usize(..3)];
        let texts = grammar.texts(&mut rng, N_EXAMPLES, max_len);
        (texts.len() == N_EXAMPLES).then_some((grammar, texts))
    };
    for (index, (grammar, texts)) in (0..n_parsers).zip(rngs.by_ref().filter_map(has_enough)) {
        write_case(
            &folder.join(format!("parser{index}")),
            &[("Random.g4", grammar.to_string())],
            &texts,
        )?;
    }
    for (index, mut rng) in (0..n_lexers).zip(rngs) {
        let files = [("RandomLexer.g4", random_lexer(&mut rng)), ("Lister.g4", token_lister())];
        let texts: Vec<_> = (0..N_EXAMPLES).map(|_| lexer_text(&mut rng, 24)).collect();
        write_case(&folder.join(format!("lexer{index}")), &files, &texts)?;
    }
    Ok(())
}

fn write_case(folder: &Path, files: &[(&str, String)], texts: &[Vec<u8>]) -> Result<()> {
    fs::create_dir_all(folder.join("examples"))?;
    fs::write(folder.join("desc.xml"), "<desc><entry-point>s</entry-point></desc>\n")?;
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    let mut examples = texts.iter().enumerate();
    Ok(examples.try_for_each(|(index, text)| {
        fs::write(folder.join(format!("examples/{index}.txt")), text)
    })?)
}
