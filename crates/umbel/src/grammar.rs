//! A grammar whose tables are built.

use crate::memory::{Block, Pages};
use crate::recovery::Yields;
use crate::semantics::Semantics;
use crate::{Error, Language, Loader};
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use umbel_engine::tables::{CodeInfo, ImageWord, Symbol, SymbolInfo, TokenHooks};
use umbel_engine::{Memo, Tables};
use umbel_grammar::{Problem, Source};
use umbel_tables::Purpose;

/// A grammar, ready to parse with. Clones share its tables.
#[derive(Clone)]
pub struct Grammar(Arc<Inner>);

struct Inner {
    filters_tokens: bool,
    has_callbacks: bool,
    image: Image,
    /// Names, each with its literal.
    names: Vec<(String, Option<String>)>,
    /// For each of them, the start of its s-expression.
    openings: OnceLock<Vec<String>>,
    recipe: Recipe,
    semantics: Option<&'static Semantics>,
    /// The memory of the CPU's memo, and its address.
    memo: OnceLock<Option<(Block, usize)>>,
    yields: OnceLock<Yields>,
    stepwise: Variant,
    for_prefixes: Variant,
}

/// What a code means in a [tree on the device](crate::device::Tree).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryCode<'g> {
    /// A token of this kind and length in bytes.
    Token(&'g str, u16),
    /// The end offset of the token in the entry before, which is longer than its code says.
    TokenEnd,
    /// A node of this rule, or one whose children count as its parent's.
    Node(Option<&'g str>),
}

/// The same grammar with tables for another purpose, which are built on first use.
type Variant = OnceLock<Result<Grammar, Vec<Problem>>>;

/// What variants are built from.
pub(crate) enum Recipe {
    Bundled(&'static Language),
    Loaded(Box<umbel_grammar::Grammar>, Loader),
    /// This is a variant.
    Variant,
}

/// Validated tables, with the memory that they lie in.
pub(crate) struct Image {
    /// Both point into `_block` or static memory, and are only ever lent for as long as this is.
    tables: Tables<'static>,
    words: &'static [ImageWord],
    _block: Block,
}

impl Image {
    /// The tables in the first `len` bytes of `block`, if they are sound.
    pub fn new(block: Block, len: usize) -> Option<Self> {
        // SAFETY: a block's bytes do not move with it, and nothing changes them from here on.
        let bytes = unsafe { std::slice::from_raw_parts(block.bytes().as_ptr(), len) };
        let words = bytemuck::try_cast_slice(bytes).ok()?;
        Some(Self { tables: Tables::from_image(words).ok()?, words, _block: block })
    }

    pub fn of_built(words: Vec<ImageWord>) -> Self {
        let len = size_of_val(&words[..]);
        Self::new(Block::Heap(words), len).expect("the table builder writes sound images")
    }

    pub fn of_static(words: &'static [ImageWord]) -> Self {
        let tables = Tables::from_image(words).expect("the table builder writes sound images");
        Self { tables, words, _block: Block::default() }
    }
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
    /// is the start rule: by default the grammar's own, or else its first parser rule. [`Loader`] has
    /// more settings.
    ///
    /// ```
    /// let grammar = umbel::Grammar::load(&["grammars/SysY.g4"], Some("exp"))?;
    /// let tree = umbel::Parser::new(&grammar).parse("f(1) + 2")?;
    /// assert_eq!(tree.root().kind(), "exp");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn load(paths: &[impl AsRef<Path>], start: Option<&str>) -> Result<Self, Error> {
        Loader::default().start(start).load(paths)
    }

    /// A grammar from the text of one `.g4` file, starting at its first parser rule.
    pub fn from_source(text: &str) -> Result<Self, Error> {
        Loader::default().build(vec![Source::new("<grammar>", text)])
    }

    /// A grammar from the text of one Bison file, whose literals and aliases match themselves.
    pub fn from_bison(text: &str) -> Result<Self, Error> {
        Loader::default().build(vec![Source::new("<grammar>.y", text)])
    }

    /// The same grammar with tables that skip no step and no derivation.
    pub(crate) fn stepwise(&self) -> Result<&Self, Error> {
        self.variant(&self.0.stepwise, Purpose::EveryStep)
    }

    pub(crate) fn for_prefixes(&self) -> Result<&Self, Error> {
        self.variant(&self.0.for_prefixes, Purpose::Prefixes)
    }

    pub(crate) fn takes_prefix(&self) -> bool {
        matches!(&self.0.recipe, Recipe::Loaded(_, loader) if loader.takes_prefix())
    }

    pub(crate) fn with_conflicts(&self) -> Result<Self, Error> {
        self.variant(&Variant::new(), Purpose::Conflicts).cloned()
    }

    fn variant<'g>(&'g self, variant: &'g Variant, purpose: Purpose) -> Result<&'g Self, Error> {
        if matches!(self.0.recipe, Recipe::Variant) {
            return Ok(self);
        }
        let build = |model: &umbel_grammar::Grammar, loader: &Loader| {
            let image = loader.image(model, purpose).map_err(|problem| vec![problem])?;
            Ok(Self::new(image, Recipe::Variant))
        };
        let built = variant.get_or_init(|| self.with_recipe(build)?);
        built.as_ref().map_err(|problems| Error::of_grammar(problems.clone()))
    }

    fn with_recipe<R>(
        &self,
        work: impl FnOnce(&umbel_grammar::Grammar, &Loader) -> R,
    ) -> Result<R, Vec<Problem>> {
        match &self.0.recipe {
            Recipe::Loaded(model, loader) => Ok(work(model, loader)),
            Recipe::Bundled(language) => Ok(work(
                &umbel_grammar::read(language.files(), &Default::default())?,
                &Loader::default(),
            )),
            Recipe::Variant => Err(vec![Problem::new("these tables have no grammar files")]),
        }
    }

    /// Gives `work` the grammar as it was read, and the index of its start rule.
    pub(crate) fn with_model<R>(
        &self,
        work: impl FnOnce(&umbel_grammar::Grammar, Option<usize>) -> R,
    ) -> Result<R, Error> {
        self.with_recipe(|model, loader| work(model, loader.start_in(model)))
            .map_err(Error::of_grammar)
    }

    pub(crate) fn yields(&self) -> &Yields {
        self.0.yields.get_or_init(|| Yields::new(self.tables()))
    }

    pub(crate) fn new(image: Image, recipe: Recipe) -> Self {
        let split = |line: &str| match line.split_once('\t') {
            Some((name, literal)) => (name.to_owned(), Some(literal.to_owned())),
            None => (line.to_owned(), None),
        };
        let names = String::from_utf8_lossy(&image.tables.names).lines().map(split).collect();
        let language = match &recipe {
            Recipe::Bundled(language) => Some(*language),
            Recipe::Loaded(_, loader) => loader.language,
            Recipe::Variant => None,
        };
        Self(Arc::new(Inner {
            filters_tokens: !image.tables.directive_words.is_empty()
                || image.tables.token_hooks.iter().any(|it| {
                    it.flags & (TokenHooks::EXTRA | TokenHooks::RETYPED | TokenHooks::SPLIT) != 0
                }),
            has_callbacks: image
                .tables
                .tests
                .iter()
                .any(|it| it.question == umbel_engine::tables::Test::CALLBACK),
            semantics: language.and_then(Language::semantics),
            image,
            names,
            recipe,
            openings: OnceLock::new(),
            memo: OnceLock::new(),
            yields: OnceLock::new(),
            stepwise: Variant::new(),
            for_prefixes: Variant::new(),
        }))
    }

    /// The meaning of each code, in order.
    pub fn entry_codes(&self) -> impl Iterator<Item = EntryCode<'_>> {
        let tables = self.tables();
        tables.codes.iter().map(|info| match tables.symbols[usize::from(info.symbol)].name {
            _ if info.len == CodeInfo::LONG => EntryCode::TokenEnd,
            _ if tables.is_terminal(info.symbol) => {
                EntryCode::Token(self.name(info.symbol), info.len)
            }
            name => EntryCode::Node((name != SymbolInfo::HIDDEN).then(|| self.name(info.symbol))),
        })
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

    #[inline]
    pub(crate) fn tables(&self) -> &Tables<'_> {
        &self.0.image.tables
    }

    /// Whether these are the very tables that a bundled language comes with.
    pub(crate) fn is_bundled(&self) -> bool {
        matches!(self.0.recipe, Recipe::Bundled(_))
    }

    pub(crate) fn semantics(&self) -> Option<&'static Semantics> {
        self.0.semantics
    }

    /// The names of tokens and rules, in the order of their [`kind_id`](crate::Node::kind_id)s.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        let tables = self.tables();
        let n_kinds = usize::from(tables.symbols[usize::from(tables.error_symbol())].name) + 1;
        self.0.names.iter().take(n_kinds).map(|(name, _)| &**name)
    }

    /// Whether its hooks leave out, retype or split any token.
    pub(crate) fn filters_tokens(&self) -> bool {
        self.0.filters_tokens
    }

    pub(crate) fn has_callbacks(&self) -> bool {
        self.0.has_callbacks
    }

    /// Whether a file can be parsed a window at a time. A window could not know the lexer's context where it
    /// resumes, or its conditionals.
    pub(crate) fn has_windows(&self) -> bool {
        self.tables().shape.has_context == 0 && self.tables().token_hooks.is_empty()
    }

    pub(crate) fn has_forks(&self) -> bool {
        !self.tables().forks.is_empty()
    }

    /// Without the memory for a memo, conflicts are only slower.
    pub(crate) fn tables_and_memo(&self) -> (&Tables<'_>, Memo<'_>) {
        let allocate = || {
            let mut block =
                self.has_forks().then(|| Block::new(Memo::BYTES, Pages::Huge).ok())??;
            let address = block.bytes_mut().as_mut_ptr().expose_provenance();
            Some((block, address))
        };
        let memo = self.0.memo.get_or_init(allocate).as_ref();
        // SAFETY: the block starts as zeros, and is only reached through this address.
        (self.tables(), memo.map_or(Memo::default(), |&(_, address)| unsafe { Memo::at(address) }))
    }

    pub(crate) fn image(&self) -> &[ImageWord] {
        self.0.image.words
    }

    /// The name of a terminal or a visible nonterminal.
    #[inline]
    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        &self.0.names[self.tables().symbols[usize::from(symbol)].name as usize].0
    }

    /// The same after a bracket and before a space.
    #[inline]
    pub(crate) fn opening(&self, symbol: Symbol) -> &[u8] {
        let openings = self
            .0
            .openings
            .get_or_init(|| self.kinds().map(|name| ["(", name, " "].concat()).collect());
        openings[usize::from(self.tables().symbols[usize::from(symbol)].name)].as_bytes()
    }

    pub(crate) fn label(&self, line: u32) -> Option<&str> {
        self.0.names.get(line as usize).map(|(name, _)| &**name)
    }

    /// The message for a token that the hooks call an error.
    pub(crate) fn error_of(&self, terminal: Symbol) -> Option<&str> {
        let hooks = self.tables().token_hooks.get(usize::from(terminal))?;
        self.label(hooks.message).filter(|_| hooks.flags & TokenHooks::ERROR != 0)
    }

    /// A terminal as messages name it.
    pub(crate) fn spelling(&self, terminal: Symbol) -> &str {
        self.0.names[usize::from(terminal)].1.as_deref().unwrap_or_else(|| self.name(terminal))
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grammar")
            .field("table_bytes", &size_of_val(self.image()))
            .finish_non_exhaustive()
    }
}
