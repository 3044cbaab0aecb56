//! The bundled languages, whose tables are built with the crate.

use crate::grammar::{Image, Recipe};
use crate::semantics::Semantics;
use crate::{Grammar, mlir};
use std::path::Path;
use umbel_grammar::Source;

#[repr(C, align(16))]
struct Aligned<Bytes: ?Sized>(Bytes);

/// A language that needs no grammar file.
///
/// ```
/// let language = umbel::Language::of_path("data/users.JSON".as_ref()).unwrap();
/// assert_eq!(language.name(), "json");
/// assert!(umbel::Parser::new(&language.grammar()).parse("[]").is_ok());
/// ```
pub struct Language {
    name: &'static str,
    extensions: &'static [&'static str],
    shared_extensions: &'static [&'static str],
    /// Names and texts, with the parser's rules first.
    files: &'static [(&'static str, &'static str)],
    image: &'static Aligned<[u8]>,
}

static ALL: &[Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

impl std::fmt::Debug for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Language {
    /// Every bundled language.
    pub fn all() -> &'static [Self] {
        ALL
    }

    /// The language with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|language| language.name == name)
    }

    /// The language that a file's extension stands for, in either case.
    pub fn of_path(path: &Path) -> Option<&'static Self> {
        ALL.iter().find(|language| has_extension(path, language.extensions))
    }

    /// Its name, such as `sysy`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether a file is taken from a folder when this language is named. Besides its own extensions,
    /// it may take some that are no sign of it, as `cuda` takes those of C++.
    pub fn takes(&self, path: &Path) -> bool {
        has_extension(path, self.extensions) || has_extension(path, self.shared_extensions)
    }

    /// The extensions of its files, with no dot.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// Its grammar.
    pub fn grammar(&'static self) -> Grammar {
        Grammar::new(Image::of_static(bytemuck::cast_slice(&self.image.0)), Recipe::Bundled(self))
    }

    pub(crate) fn semantics(&self) -> Option<&'static Semantics> {
        match self.name {
            "mlir" => Some(&mlir::SEMANTICS),
            "mlir-2018" => Some(&mlir::SEMANTICS_2018),
            _ => None,
        }
    }

    pub(crate) fn files(&self) -> Vec<Source> {
        self.files.iter().map(|&(path, text)| Source::new(path, text)).collect()
    }

    /// The text of the grammar file that has its parser's rules.
    pub fn source(&self) -> &'static str {
        self.files[0].1
    }
}
