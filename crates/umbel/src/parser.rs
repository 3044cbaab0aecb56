//! The entry points: one text, a batch, or a stream.

use crate::pipeline::{Goal, Job, Parsed, Runtime};
use crate::position::LineIndex;
use crate::{Error, Grammar, Input, Options, Stats, SyntaxError, Tokens, Tree};
use std::convert::Infallible;
use std::sync::Arc;

/// Parses with one grammar. It keeps its threads and buffers between calls, so reuse it. It can be
/// shared among threads.
#[derive(Clone)]
pub struct Parser {
    pub(crate) grammar: Grammar,
    pub(crate) runtime: Arc<Runtime>,
    recovers: bool,
    is_decoded: bool,
}

impl Parser {
    /// A parser that uses every core, and the GPU where that is faster.
    pub fn new(grammar: &Grammar) -> Self {
        Self {
            grammar: grammar.clone(),
            runtime: Arc::new(Runtime::new(Options::default())),
            recovers: false,
            is_decoded: false,
        }
    }

    /// A parser with these options. It fails if they ask for a GPU that cannot be used.
    pub fn with_options(grammar: &Grammar, options: Options) -> Result<Self, Error> {
        let runtime = Arc::new(Runtime::new(options));
        if options.device == crate::Device::Gpu {
            runtime.gpu()?;
        }
        Ok(Self { grammar: grammar.clone(), runtime, recovers: false, is_decoded: false })
    }

    /// A parser for another grammar that shares this one's threads, device, buffers and statistics.
    #[must_use]
    pub fn for_grammar(&self, grammar: &Grammar) -> Self {
        Self { grammar: grammar.clone(), ..self.clone() }
    }

    /// The same parser, going on after errors. An invalid input then gets a tree, with [`Tree::errors`] and with
    /// error and missing nodes. Where no tree is returned, the first error has the [later](crate::SyntaxError::later) ones.
    ///
    /// ```
    /// let parser = umbel::Parser::new(&umbel::Grammar::bundled("json")?).recovering();
    /// let tree = parser.parse("[1 2]")?;
    /// assert_eq!(tree.to_string(), "(document (value (array [ (value 1) <missing ','> (value 2) ])) <EOF>)");
    /// assert_eq!(tree.errors()[0].position.column, 4);
    /// # Ok::<(), umbel::Error>(())
    /// ```
    #[must_use]
    pub fn recovering(&self) -> Self {
        Self { recovers: true, ..self.clone() }
    }

    /// The same parser for inputs that are UTF-8, whatever encoding its options name.
    pub(crate) fn for_decoded_text(&self) -> Self {
        Self { is_decoded: true, ..self.clone() }
    }

    /// Makes calls on any thread end soon with [`Error::Cancelled`], from now on. That holds for every parser
    /// that shares this one's threads.
    pub fn cancel(&self) {
        self.runtime.is_cancelled.store(true, std::sync::atomic::Ordering::Relaxed);
    }

    /// The grammar that it parses with.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Totals over all calls so far.
    pub fn stats(&self) -> Stats {
        self.runtime.stats.lock().clone()
    }

    pub(crate) fn job(&self, goal: Goal) -> Job<'_> {
        let recovers = self.recovers && matches!(goal, Goal::Trees | Goal::Verdicts);
        Job {
            recovers,
            has_callbacks: matches!(goal, Goal::Tokens { .. }),
            is_decoded: self.is_decoded,
            ..Job::new(&self.runtime, &self.grammar, goal)
        }
    }

    /// Whether a verdict needs the tree.
    pub(crate) fn checks_trees(&self) -> bool {
        self.grammar.semantics().is_some() || self.runtime.options.max_depth.is_some()
    }

    fn job_for_verdicts(&self) -> Job<'_> {
        self.job(if self.checks_trees() { Goal::Trees } else { Goal::Verdicts })
    }

    fn verdict(&self, result: Result<Parsed, Error>) -> Result<(), Error> {
        if self.checks_trees() { self.valid_tree(result).map(drop) } else { result.map(drop) }
    }

    pub(crate) fn valid_tree<'a>(
        &self,
        result: Result<Parsed<'a>, Error>,
    ) -> Result<Tree<'a>, Error> {
        let tree = self.checked_tree(result)?;
        if tree.errors().is_empty() { Ok(tree) } else { Err(Error::of_all(tree.errors().to_vec())) }
    }

    fn checked_tree<'a>(&self, result: Result<Parsed<'a>, Error>) -> Result<Tree<'a>, Error> {
        let tree = result?.into_tree();
        if let Some(max_depth) = self.runtime.options.max_depth {
            tree.require_depth(max_depth)?;
        }
        let semantics = self.grammar.semantics().filter(|_| tree.errors().is_empty());
        let (mut flaws, text) =
            (semantics.map_or(Vec::new(), |it| (it.check)(&tree)), tree.source());
        if flaws.is_empty() {
            return Ok(tree);
        } else if !self.recovers {
            return Err(flaws.swap_remove(0).into_error(text));
        }
        let lines = LineIndex::new(text);
        let errors = flaws
            .into_iter()
            .map(|it| SyntaxError::at(text, it.span, it.message, Vec::new(), &lines))
            .collect();
        Ok(tree.with_errors(errors))
    }

    /// Parses one input. The tree borrows the text, or owns it if it is given a `String` or a file.
    pub fn parse<'a>(&self, input: impl Into<Input<'a>>) -> Result<Tree<'a>, Error> {
        self.checked_tree(self.job(Goal::Trees).run_one(input.into()))
    }

    /// Tells whether an input is valid, which is faster than keeping its tree.
    pub fn check<'a>(&self, input: impl Into<Input<'a>>) -> Result<(), Error> {
        self.verdict(self.job_for_verdicts().run_one(input.into()))
    }

    /// Lexes one input. With `keep_hidden`, skipped tokens and other channels are kept too.
    pub fn lex<'a>(
        &self,
        input: impl Into<Input<'a>>,
        keep_hidden: bool,
    ) -> Result<Tokens<'a>, Error> {
        self.job(Goal::Tokens { keep_hidden }).run_one(input.into()).map(Parsed::into_tokens)
    }

    /// Parses many texts at once, and returns a result for each.
    ///
    /// ```
    /// let parser = umbel::Parser::new(&umbel::Grammar::bundled("sysy")?);
    /// let results = parser.parse_batch(&["int a;", "int 1;", "void f() {}"]);
    /// assert_eq!(results.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true]);
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn parse_batch<'a, T: AsRef<[u8]>>(&self, texts: &'a [T]) -> Vec<Result<Tree<'a>, Error>> {
        let mut results = Vec::with_capacity(texts.len());
        let inputs = texts.iter().map(|text| ((), Input::from(text)));
        let collect = |result| {
            results.push(result);
            Ok::<_, Infallible>(())
        };
        let Ok(()) = self.parse_each(inputs, |(), result| result, collect);
        results
    }

    /// Streams any number of inputs through bounded memory.
    ///
    /// Each input comes with a key of the caller's. `map` gets the key and the result on a worker
    /// thread. `sink` gets what `map` returned on the calling thread, in the order of the inputs.
    /// If `sink` fails, the stream stops and that error is returned.
    ///
    /// ```
    /// use umbel::{Grammar, Input, Parser};
    ///
    /// let parser = Parser::new(&Grammar::bundled("json")?);
    /// let inputs = [("text", Input::from("[1, 2]")), ("file", Input::file("missing.json"))];
    /// let mut lines = Vec::new();
    /// parser.parse_each(
    ///     inputs,
    ///     |name, result| (name, result.map(|tree| tree.token_count()).ok()),
    ///     |line| Ok::<_, umbel::Error>(lines.push(line)),
    /// )?;
    /// assert_eq!(lines, [("text", Some(5)), ("file", None)]);
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn parse_each<'a, K: Send, R: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = (K, Input<'a>)>,
        map: impl Fn(K, Result<Tree<'a>, Error>) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        self.job(Goal::Trees).stream(
            inputs.into_iter(),
            |key, result| map(key, self.checked_tree(result)),
            sink,
        )
    }

    /// Like [`parse_each`](Self::parse_each), for verdicts alone.
    pub fn check_each<'a, K: Send, R: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = (K, Input<'a>)>,
        map: impl Fn(K, Result<(), Error>) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        self.job_for_verdicts().stream(
            inputs.into_iter(),
            |key, result| map(key, self.verdict(result)),
            sink,
        )
    }

    /// Like [`parse_each`](Self::parse_each), for what [`lex`](Self::lex) gives.
    pub fn lex_each<'a, K: Send, R: Send, E>(
        &self,
        inputs: impl IntoIterator<Item = (K, Input<'a>)>,
        keep_hidden: bool,
        map: impl Fn(K, Result<Tokens<'a>, Error>) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let job = self.job(Goal::Tokens { keep_hidden });
        job.stream(
            inputs.into_iter(),
            |key, result| map(key, result.map(Parsed::into_tokens)),
            sink,
        )
    }
}
