//! A grammar whose tables are built.

use crate::{Error, Language};
use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use umbel_engine::Tables;
use umbel_engine::tables::{ImageWord, Symbol};
use umbel_grammar::{Problem, Source};

/// A grammar, ready to parse with. Clones share its tables.
#[derive(Clone)]
pub struct Grammar(Arc<Inner>);

struct Inner {
    /// Points into `image`, and is only ever lent for as long as `Inner` is.
    tables: Tables<'static>,
    image: Cow<'static, [ImageWord]>,
    /// Names, each with its literal.
    names: Vec<(String, Option<String>)>,
}

impl Grammar {
    /// A bundled language, by a name from [`Language::all`].
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Language::named(name).map(Language::grammar).ok_or_else(|| {
            let names: Vec<_> = Language::all().iter().map(Language::name).collect();
            let message =
                format!("`{name}` is not a bundled language; those are {}", names.join(", "));
            Error::of_grammar([Problem::new(message)])
        })
    }

    /// Loads ANTLR 4 grammar files. Imports and `tokenVocab` are found beside them, so naming the
    /// parser grammar is enough. `start` is the start rule, by default the first parser rule.
    ///
    /// ```
    /// let grammar = umbel::Grammar::load(&["grammars/SysY.g4"], Some("exp"))?;
    /// let tree = umbel::Parser::new(&grammar).parse("f(1) + 2")?;
    /// assert_eq!(tree.root().kind(), "exp");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn load(paths: &[impl AsRef<Path>], start: Option<&str>) -> Result<Self, Error> {
        let sources: Result<_, _> = paths.iter().map(|path| Source::read(path.as_ref())).collect();
        Self::build(sources.map_err(|problem| Error::of_grammar([problem]))?, start)
    }

    /// A grammar from the text of one `.g4` file, starting at its first parser rule.
    pub fn from_source(text: &str) -> Result<Self, Error> {
        Self::build(vec![Source { path: "<grammar>".into(), text: text.into() }], None)
    }

    pub(crate) fn build(sources: Vec<Source>, start: Option<&str>) -> Result<Self, Error> {
        let grammar = umbel_grammar::read(sources).map_err(Error::of_grammar)?;
        let image =
            umbel_tables::build(&grammar, start).map_err(|problem| Error::of_grammar([problem]))?;
        Ok(Self::from_image(image.into()))
    }

    pub(crate) fn from_image(image: Cow<'static, [ImageWord]>) -> Self {
        // SAFETY: the words are static or on the heap, and `Inner` keeps them unchanged.
        let words = unsafe { std::slice::from_raw_parts(image.as_ptr(), image.len()) };
        let tables = Tables::from_image(words).expect("the table builder writes sound images");
        let split = |line: &str| match line.split_once('\t') {
            Some((name, literal)) => (name.to_owned(), Some(literal.to_owned())),
            None => (line.to_owned(), None),
        };
        let names = String::from_utf8_lossy(&tables.names).lines().map(split).collect();
        Self(Arc::new(Inner { tables, image, names }))
    }

    /// Whether the grammar can parse, or only lex.
    pub fn has_parser_rules(&self) -> bool {
        self.tables().shape.start_state != 0
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables<'_> {
        &self.0.tables
    }

    pub(crate) fn image(&self) -> &[ImageWord] {
        &self.0.image
    }

    /// The name of a terminal or a visible nonterminal.
    #[inline]
    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        &self.0.names[self.tables().symbols[usize::from(symbol)].name as usize].0
    }

    /// A terminal as messages name it.
    pub(crate) fn spelling(&self, terminal: Symbol) -> &str {
        let (name, literal) = &self.0.names[usize::from(terminal)];
        literal.as_ref().unwrap_or(name)
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grammar")
            .field("table_bytes", &size_of_val(self.image()))
            .finish_non_exhaustive()
    }
}
