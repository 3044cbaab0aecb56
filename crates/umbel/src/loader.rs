//! From grammar files to a [`Grammar`].

use crate::cache::{self, Cache};
use crate::grammar::{Image, Recipe};
use crate::{Encoding, Error, Grammar, Language};
use std::path::{Path, PathBuf};
use std::time::Instant;
use umbel_grammar::{Problem, Source};
use umbel_tables::Purpose;

/// The settings for loading a grammar.
///
/// ```
/// let grammar = umbel::Loader::default().start("exp").prefix(true).load(&["grammars/SysY.g4"])?;
/// assert_eq!(umbel::Parser::new(&grammar).parse("1 + 2 + ;")?.root().text(), "1 + 2");
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    options: umbel_grammar::Options,
    takes_prefix: bool,
    /// There while a bundled language is built anew.
    pub(crate) language: Option<&'static Language>,
    cache_folder: Option<PathBuf>,
    encoding: Encoding,
    max_table_cells: usize,
}

impl Default for Loader {
    fn default() -> Self {
        Self {
            options: Default::default(),
            takes_prefix: false,
            language: None,
            encoding: Encoding::UTF_8,
            max_table_cells: umbel_tables::MAX_CELLS,
            cache_folder: cache::usual_folder(),
        }
    }
}

impl Loader {
    /// Sets the start rule. By default it is the grammar's own, or else its first parser rule.
    pub fn start<'s>(mut self, rule: impl Into<Option<&'s str>>) -> Self {
        self.options.start = rule.into().map(String::from);
        self
    }

    /// Whether to leave a grammar's actions out and take its predicates as true, rather than refuse
    /// it. The trees may then differ from those of its own parser.
    pub fn ignore_code(mut self, ignores_code: bool) -> Self {
        self.options.ignores_code = ignores_code;
        self
    }

    /// Whether parsing and checking take the longest prefix that the start rule of an ANTLR grammar
    /// matches, rather than the whole input. Counts, forests and traces are always of the whole.
    pub fn prefix(self, takes_prefix: bool) -> Self {
        Self { takes_prefix, ..self }
    }

    /// Sets where built tables are kept for next time, or with `None` keeps none. By default that is
    /// `UMBEL_CACHE_DIR` if it is set, and else `umbel` in the user's cache folder.
    pub fn cache_folder(self, cache_folder: Option<PathBuf>) -> Self {
        Self { cache_folder, ..self }
    }

    /// Sets the encoding of grammar files that have no byte order mark. By default it is UTF-8.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Refuses a grammar whose parser states times its symbols are more than this. The default is 2²⁷.
    pub fn max_table_cells(self, max_table_cells: usize) -> Self {
        Self { max_table_cells, ..self }
    }

    pub(crate) fn start_in(&self, model: &umbel_grammar::Grammar) -> Option<usize> {
        let named =
            model.rules.iter().position(|rule| Some(&rule.name) == self.options.start.as_ref());
        named.or(model.start.map(|rule| rule.0))
    }

    /// Loads these files, as [`Grammar::load`] does.
    pub fn load(&self, paths: &[impl AsRef<Path>]) -> Result<Grammar, Error> {
        let sources: Result<_, _> =
            paths.iter().map(|path| Source::read(path.as_ref(), self.encoding.0)).collect();
        self.build(sources.map_err(|problem| Error::of_grammar([problem]))?)
    }

    /// Loads files that have been read already, each a path and a text. The paths tell their formats.
    pub fn load_texts(
        &self,
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<String>)>,
    ) -> Result<Grammar, Error> {
        self.build(files.into_iter().map(|(path, text)| Source::new(path, text)).collect())
    }

    /// Loads a bundled language.
    pub fn language(&self, language: &'static Language) -> Result<Grammar, Error> {
        if self.options.start.is_none() && !self.takes_prefix {
            return Ok(language.grammar());
        }
        Self { language: Some(language), ..self.clone() }.build(language.files())
    }

    pub(crate) fn build(&self, sources: Vec<Source>) -> Result<Grammar, Error> {
        let model = umbel_grammar::read(sources, &self.options).map_err(Error::of_grammar)?;
        if self.takes_prefix && model.bison.is_some() {
            let message = "only an ANTLR grammar can parse a prefix: Bison's conflicts would be resolved anew";
            return Err(Error::of_grammar([Problem::new(message)]));
        }
        let image = self.image(&model, Purpose::OneTree).map_err(|it| Error::of_grammar([it]))?;
        Ok(Grammar::new(image, Recipe::Loaded(model.into(), self.clone())))
    }

    pub(crate) fn takes_prefix(&self) -> bool {
        self.takes_prefix
    }

    pub(crate) fn image(
        &self,
        model: &umbel_grammar::Grammar,
        purpose: Purpose,
    ) -> Result<Image, Problem> {
        let files: Vec<_> =
            model.sources.iter().map(|it| (it.path.extension(), &it.text)).collect();
        let key = (files, &self.options, purpose, self.max_table_cells);
        let cache = self.cache_folder.as_deref().map(|folder| Cache::new(folder, &key));
        if let Some(image) = cache.as_ref().and_then(Cache::read) {
            return Ok(image);
        }
        let started = Instant::now();
        let words = umbel_tables::build(
            model,
            self.options.start.as_deref(),
            purpose,
            self.max_table_cells,
        )?;
        if let Some(cache) = cache.filter(|_| started.elapsed() > cache::LEAST_SAVING) {
            // A cache that cannot be written costs only time.
            _ = cache.write(&words);
        }
        Ok(Image::of_built(words))
    }
}
