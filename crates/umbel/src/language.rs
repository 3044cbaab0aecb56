//! The bundled languages, whose tables are built with the crate.

use crate::grammar::{Image, Recipe};
use crate::{Error, Grammar, Loader};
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
    file: &'static str,
    source: &'static str,
    image: &'static Aligned<[u8]>,
}

static ALL: &[Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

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
        let extension = path.extension()?;
        ALL.iter().find(|language| {
            language.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }

    /// Its name, such as `sysy`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The extensions of its files, with no dot.
    pub fn extensions(&self) -> &'static [&'static str] {
        self.extensions
    }

    /// Its grammar.
    pub fn grammar(&'static self) -> Grammar {
        Grammar::new(Image::of_static(bytemuck::cast_slice(&self.image.0)), Recipe::Bundled(self))
    }

    /// Its grammar, starting from another rule than the first.
    pub fn grammar_from(&self, start: &str) -> Result<Grammar, Error> {
        Loader::default().start(start).build(self.files())
    }

    pub(crate) fn files(&self) -> Vec<Source> {
        vec![Source { path: self.file.into(), text: self.source.into() }]
    }

    /// The text of its grammar file.
    pub fn source(&self) -> &'static str {
        self.source
    }
}
