//! What this project's own tests and benchmarks need. It may change in any release.

use crate::Grammar;
use crate::grammar::{Image, Recipe};
use umbel_engine::Tables;
use umbel_engine::tables::ImageWord;

pub use crate::options::Tuning;

pub fn image_of(grammar: &Grammar) -> &[u8] {
    bytemuck::cast_slice(grammar.image())
}

/// The same tables with a memo of their own. They only parse: they have no semantics, and cannot count.
pub fn with_empty_memo(grammar: &Grammar) -> Grammar {
    Grammar::new(Image::of_built(grammar.image().to_vec()), Recipe::Variant)
}

pub fn has_brackets(grammar: &Grammar) -> bool {
    !grammar.tables().brackets.is_empty()
}

pub fn is_sound_image(bytes: &[u8]) -> bool {
    let words: Vec<ImageWord> =
        bytes.chunks_exact(size_of::<ImageWord>()).map(bytemuck::pod_read_unaligned).collect();
    Tables::from_image(&words).is_ok()
}

pub fn files_of(language: &crate::Language) -> Vec<umbel_grammar::Source> {
    language.files()
}
