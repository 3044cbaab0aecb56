//! The texts that are timed.

use crate::Args;
use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::path::Path;
use umbel::Language;
use umbel_testkit::{Rng, json_document, sysy_program};

/// How much distinct text is generated, and how much one core is timed on.
pub const DISTINCT_BYTES: usize = 10_000_000;
/// Larger files would dominate a shuffle.
const MAX_FILE_BYTES: usize = 30_000;

pub struct Corpus {
    texts: Vec<Vec<u8>>,
    /// What goes before, between and after texts to make one valid file of them.
    glue: [&'static str; 3],
}

/// One valid file, which is also many.
pub struct Shuffle {
    pub whole: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Shuffle {
    pub fn files(&self) -> Vec<&[u8]> {
        self.spans.iter().map(|span| &self.whole[span.clone()]).collect()
    }
}

impl Corpus {
    pub fn new(language: &str, folder: Option<&Path>) -> Result<Self> {
        ensure!(["sysy", "json"].contains(&language), "no texts can be generated for {language}");
        let (generate, glue): (fn(&mut Rng) -> String, _) = if language == "json" {
            (json_document, ["[", ",\n", "]"])
        } else {
            (sysy_program, ["", "\n", ""])
        };
        let mut texts = Vec::new();
        if let Some(folder) = folder {
            for entry in ignore::WalkBuilder::new(folder)
                .standard_filters(false)
                .sort_by_file_name(Ord::cmp)
                .build()
            {
                let path = entry?.into_path();
                if Language::of_path(&path).is_some_and(|found| found.name() == language) {
                    texts.push(std::fs::read(path)?);
                }
            }
            texts.retain(|text| (1..MAX_FILE_BYTES).contains(&text.len()));
            ensure!(!texts.is_empty(), "{} has no small {language} files", folder.display());
        } else {
            let (mut rng, mut n_bytes) = (Rng::with_seed(2024), 0);
            while n_bytes < DISTINCT_BYTES {
                n_bytes += texts.push_mut(generate(&mut rng).into()).len();
            }
        }
        Ok(Self { texts, glue })
    }

    /// The texts of `--corpus FILE`, which each end with two zero bytes.
    pub fn of_file(args: &Args) -> Result<Self> {
        let bytes =
            std::fs::read(args.corpus.as_ref().context("this section needs --corpus FILE")?)?;
        let (mut texts, mut start) = (Vec::new(), 0);
        for end in memchr::memmem::find_iter(&bytes, &[0, 0]) {
            texts.push(bytes[std::mem::replace(&mut start, end + 2)..end].to_vec());
        }
        Ok(Self { texts, glue: [""; 3] })
    }

    pub fn texts(&self) -> Vec<&[u8]> {
        self.texts.iter().map(Vec::as_slice).collect()
    }

    /// About `n_bytes` of the texts, in a new order each time that they repeat.
    pub fn shuffled(&self, n_bytes: usize) -> Shuffle {
        let (mut rng, mut order) = (Rng::with_seed(1), Vec::new());
        let mut shuffle = Shuffle { whole: self.glue[0].into(), spans: Vec::new() };
        while shuffle.whole.len() < n_bytes {
            if order.is_empty() {
                order.extend(&self.texts);
                rng.shuffle(&mut order);
            }
            if !shuffle.spans.is_empty() {
                shuffle.whole.extend(self.glue[1].bytes());
            }
            let start = shuffle.whole.len();
            shuffle.whole.extend(order.pop().map_or(&[][..], Vec::as_slice));
            shuffle.spans.push(start..shuffle.whole.len());
        }
        shuffle.whole.extend(self.glue[2].bytes());
        shuffle
    }
}
