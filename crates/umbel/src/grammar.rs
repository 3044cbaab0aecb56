//! A grammar whose tables are built.

use crate::{Error, Language};
use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use umbel_engine::Tables;
use umbel_engine::tables::{ImageWord, Symbol, SymbolInfo};
use umbel_grammar::{Problem, Source};
use umbel_tables::Purpose;

/// A grammar, ready to parse with. Clones share its tables.
#[derive(Clone)]
pub struct Grammar(Arc<Inner>);

struct Inner {
    /// Points into `image`, and is only ever lent for as long as `Inner` is.
    tables: Tables<'static>,
    image: Cow<'static, [ImageWord]>,
    /// Names, each with its literal.
    names: Vec<(String, Option<String>)>,
    recipe: Recipe,
    stepwise: OnceLock<Result<Grammar, Vec<Problem>>>,
}

/// What the step-by-step tables are built from, if they are ever needed.
pub(crate) enum Recipe {
    Bundled(&'static Language),
    /// The model, and the start rule.
    Loaded(Box<umbel_grammar::Grammar>, Option<String>),
    /// These are those tables.
    Stepwise,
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

    /// Loads an ANTLR 4 grammar, or a Bison grammar (`.y`) with its lexer if it has one. Imports and
    /// `tokenVocab` are found beside the files, so naming ANTLR's parser grammar is enough. `start`
    /// is the start rule: by default the grammar's own, or else its first parser rule.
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

    /// A grammar from the text of one Bison file, whose literals and aliases match themselves.
    pub fn from_bison(text: &str) -> Result<Self, Error> {
        Self::build(vec![Source { path: "<grammar>.y".into(), text: text.into() }], None)
    }

    pub(crate) fn build(sources: Vec<Source>, start: Option<&str>) -> Result<Self, Error> {
        let grammar = umbel_grammar::read(sources, start).map_err(Error::of_grammar)?;
        let image = umbel_tables::build(&grammar, start, Purpose::OneTree)
            .map_err(|problem| Error::of_grammar([problem]))?;
        Ok(Self::from_image(image.into(), Recipe::Loaded(grammar.into(), start.map(String::from))))
    }

    /// The same grammar with tables that skip no step and no derivation.
    pub(crate) fn stepwise(&self) -> Result<&Self, Error> {
        let build = |grammar: &umbel_grammar::Grammar, start: Option<&str>| {
            let image = umbel_tables::build(grammar, start, Purpose::EveryStep)
                .map_err(|problem| vec![problem])?;
            Ok(Self::from_image(image.into(), Recipe::Stepwise))
        };
        let built = match &self.0.recipe {
            Recipe::Stepwise => return Ok(self),
            Recipe::Loaded(grammar, start) => {
                self.0.stepwise.get_or_init(|| build(grammar, start.as_deref()))
            }
            Recipe::Bundled(language) => self
                .0
                .stepwise
                .get_or_init(|| build(&umbel_grammar::read(vec![language.file()], None)?, None)),
        };
        built.as_ref().map_err(|problems| Error::of_grammar(problems.clone()))
    }

    pub(crate) fn from_image(image: Cow<'static, [ImageWord]>, recipe: Recipe) -> Self {
        // SAFETY: the words are static or on the heap, and `Inner` keeps them unchanged.
        let words = unsafe { std::slice::from_raw_parts(image.as_ptr(), image.len()) };
        let tables = Tables::from_image(words).expect("the table builder writes sound images");
        let split = |line: &str| match line.split_once('\t') {
            Some((name, literal)) => (name.to_owned(), Some(literal.to_owned())),
            None => (line.to_owned(), None),
        };
        let names = String::from_utf8_lossy(&tables.names).lines().map(split).collect();
        Self(Arc::new(Inner { tables, image, names, recipe, stepwise: OnceLock::new() }))
    }

    /// Whether the grammar can parse, or only lex.
    pub fn has_parser_rules(&self) -> bool {
        self.tables().shape.start_state != 0
    }

    /// For a Bison grammar, the shift/reduce and the reduce/reduce conflicts that precedence leaves.
    pub fn conflicts(&self) -> Option<(u32, u32)> {
        let shape = &self.tables().shape;
        (shape.is_bison != 0).then_some(shape.conflicts.into())
    }

    /// The production with this code, as `lhs: rhs`. Hidden helpers are numbered, and a set of
    /// tokens is shown by its first.
    pub(crate) fn production(&self, code: u16) -> String {
        let (tables, info) = (self.tables(), self.tables().codes[usize::from(code)]);
        let spell = |&symbol: &Symbol| match tables.symbols[usize::from(symbol)].name {
            SymbolInfo::HIDDEN => format!("<{}>", u32::from(symbol) - tables.shape.n_terminals),
            _ if tables.is_terminal(symbol) => self.spelling(symbol).to_owned(),
            _ => self.name(symbol).to_owned(),
        };
        let rhs: Vec<_> = tables.right_sides[info.right_side as usize..][..info.len.into()]
            .iter()
            .map(spell)
            .collect();
        format!(
            "{}: {}",
            spell(&info.symbol),
            if rhs.is_empty() { "%empty".into() } else { rhs.join(" ") }
        )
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
