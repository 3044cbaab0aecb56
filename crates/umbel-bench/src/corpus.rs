//! The texts that are timed.

use crate::Args;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::Path;
use umbel::unstable::with_empty_memo;
use umbel::{Device, Input, Language, Options, Parser};
use umbel_testkit::{Rng, json_document, pick, sysy_program};

/// How much distinct text is generated, and how much one core is timed on.
pub const DISTINCT_BYTES: usize = 10_000_000;
/// Larger files would dominate a shuffle of less than that.
const MAX_FILE_BYTES: usize = 30_000;

type Generator = fn(&mut Rng) -> String;

pub struct Corpus {
    texts: Vec<Vec<u8>>,
    /// What goes before, between and after texts to make one valid file of them, if that can be done.
    glue: Option<[&'static str; 3]>,
}

/// Many files, one after another.
pub struct Shuffle {
    pub whole: Vec<u8>,
    /// Whether the whole is a valid file too.
    pub is_one_file: bool,
    spans: Vec<Range<usize>>,
}

impl Shuffle {
    /// Where some stretches of the whole lie in it.
    pub fn spans_of(&self, texts: &[&[u8]]) -> Vec<Range<usize>> {
        let start = |text: &[u8]| text.as_ptr().addr() - self.whole.as_ptr().addr();
        texts.iter().map(|text| start(text)..start(text) + text.len()).collect()
    }

    /// The texts apart, and joined if that is valid, each with a name.
    pub fn shapes(&self) -> impl Iterator<Item = (&'static str, Vec<&[u8]>)> {
        let joined = self.is_one_file.then(|| ("one file", vec![&self.whole[..]]));
        [("many files", self.files())].into_iter().chain(joined)
    }

    pub fn files(&self) -> Vec<&[u8]> {
        self.spans.iter().map(|span| &self.whole[span.clone()]).collect()
    }
}

impl Corpus {
    /// The texts that `--corpus` names, or else generated ones.
    pub fn new(args: &Args) -> Result<Self> {
        let language = args.grammar.is_empty().then_some(args.language.as_str());
        let (generate, glue): (Option<Generator>, _) = match language {
            Some("json") => (Some(json_document), Some(["[", ",\n", "]"])),
            Some("sysy") => (Some(sysy_program), Some(["", "\n", ""])),
            Some("rna") => (
                Some(|rng| {
                    (0..rng.usize(20..2000)).map(|_| pick(rng, &['a', 'c', 'g', 'u'])).collect()
                }),
                None,
            ),
            Some("mlir-2018") => (Some(external_functions), None),
            _ => (None, None),
        };
        let texts = match &args.corpus {
            Some(folder) if folder.is_dir() => valid_files(folder, args)?,
            Some(file) => split(&std::fs::read(file)?),
            None => generated(generate.context("this grammar needs --corpus")?),
        };
        ensure!(!texts.is_empty(), "the corpus has no texts");
        Ok(Self { texts, glue })
    }

    pub fn texts(&self) -> Vec<&[u8]> {
        self.texts.iter().map(Vec::as_slice).collect()
    }

    /// About `n_bytes` of the texts, in a new order each time that they repeat.
    pub fn shuffled(&self, n_bytes: usize) -> Shuffle {
        let (mut rng, mut order) = (Rng::with_seed(1), Vec::new());
        let [before, between, after] = self.glue.unwrap_or_default();
        let mut shuffle =
            Shuffle { whole: before.into(), is_one_file: self.glue.is_some(), spans: Vec::new() };
        while shuffle.whole.len() < n_bytes {
            if order.is_empty() {
                order.extend(&self.texts);
                rng.shuffle(&mut order);
            }
            if !shuffle.spans.is_empty() {
                shuffle.whole.extend(between.bytes());
            }
            let start = shuffle.whole.len();
            shuffle.whole.extend(order.pop().map_or(&[][..], Vec::as_slice));
            shuffle.spans.push(start..shuffle.whole.len());
        }
        shuffle.whole.extend(after.bytes());
        shuffle
    }
}

fn generated(generate: Generator) -> Vec<Vec<u8>> {
    let (mut rng, mut texts, mut n_bytes) = (Rng::with_seed(2024), Vec::<Vec<u8>>::new(), 0);
    while n_bytes < DISTINCT_BYTES {
        n_bytes += texts.push_mut(generate(&mut rng).into()).len();
    }
    texts
}

/// Declarations in MLIR of 2018.
fn external_functions(rng: &mut Rng) -> String {
    let kind = |rng: &mut Rng| {
        let element = pick(rng, &["f16", "bf16", "f32", "f64", "i1", "i8", "i32", "i64", "int"]);
        let sizes: String = (0..rng.usize(1..4))
            .map(|_| format!("{}x", rng.u32(1..2048) >> rng.u32(0..8) | 1))
            .collect();
        match pick(rng, &["", "vector", "tensor", "memref"]) {
            "" => element.to_owned(),
            shaped => format!("{shaped}<{sizes}{element}>"),
        }
    };
    let declare = |_| {
        let inputs: Vec<_> = (0..rng.usize(0..5)).map(|_| kind(rng)).collect();
        format!("extfunc @f{}({}) -> {}\n", rng.u32(..100_000), inputs.join(", "), kind(rng))
    };
    (0..20).map(declare).collect()
}

/// Each once, and only those that the peers can be given too: UTF-8, with no zero byte.
fn valid_files(folder: &Path, args: &Args) -> Result<Vec<Vec<u8>>> {
    let language = Language::named(&args.language).filter(|_| args.grammar.is_empty());
    let options = Options::default().device(Device::Cpu);
    let (parser, mut texts) =
        (Parser::with_options(&with_empty_memo(&args.load_grammar()?), options)?, Vec::new());
    for entry in
        ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build()
    {
        let path = entry?.into_path();
        if language.is_none_or(|it| it.takes(&path)) && path.is_file() {
            texts.push(std::fs::read(path)?);
        }
    }
    let mut seen = HashSet::new();
    let hasher = RandomState::new();
    texts.retain(|text| {
        str::from_utf8(text).is_ok()
            && !text.contains(&0)
            && !text.is_empty()
            && seen.insert(hasher.hash_one(text))
    });
    let (inputs, mut verdicts) = (texts.iter().map(|text| ((), Input::from(text))), Vec::new());
    parser.check_each(
        inputs,
        |(), verdict| verdict.is_ok(),
        |is_valid| {
            verdicts.push(is_valid);
            anyhow::Ok(())
        },
    )?;
    let mut verdicts = verdicts.into_iter();
    texts.retain(|_| verdicts.next() == Some(true));
    if texts.iter().map(Vec::len).sum::<usize>() < DISTINCT_BYTES {
        texts.retain(|text| text.len() < MAX_FILE_BYTES);
    }
    Ok(texts)
}

/// Each text ends with two zero bytes.
fn split(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut start = 0;
    memchr::memmem::find_iter(bytes, &[0, 0])
        .map(|end| bytes[std::mem::replace(&mut start, end + 2)..end].to_vec())
        .collect()
}
