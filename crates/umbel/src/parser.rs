//! The entry points: one text, a batch, or a stream.

use crate::pipeline::{Goal, Job, Parsed, Runtime};
use crate::{Error, Grammar, Input, Options, Stats, Tokens, Tree};
use std::convert::Infallible;
use std::sync::Arc;

/// Parses with one grammar. It keeps its threads and buffers between calls, so reuse it. It can be
/// shared among threads.
#[derive(Clone)]
pub struct Parser {
    pub(crate) grammar: Grammar,
    pub(crate) runtime: Arc<Runtime>,
}

impl Parser {
    /// A parser that uses every core, and the GPU where that is faster.
    pub fn new(grammar: &Grammar) -> Self {
        Self { grammar: grammar.clone(), runtime: Arc::new(Runtime::new(Options::default())) }
    }

    /// A parser with these options. It fails if they ask for a GPU that cannot be used.
    pub fn with_options(grammar: &Grammar, options: Options) -> Result<Self, Error> {
        let runtime = Arc::new(Runtime::new(options));
        if options.device == crate::Device::Gpu {
            runtime.gpu()?;
        }
        Ok(Self { grammar: grammar.clone(), runtime })
    }

    /// A parser for another grammar that shares this one's threads, device, buffers and statistics.
    #[must_use]
    pub fn for_grammar(&self, grammar: &Grammar) -> Self {
        Self { grammar: grammar.clone(), runtime: self.runtime.clone() }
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
        Job::new(&self.runtime, &self.grammar, goal)
    }

    /// The checks of a bundled language read the tree.
    fn job_for_verdicts(&self) -> Job<'_> {
        self.job(if self.grammar.semantics().is_some() { Goal::Trees } else { Goal::Verdicts })
    }

    fn verdict(&self, result: Result<Parsed, Error>) -> Result<(), Error> {
        match self.grammar.semantics() {
            Some(_) => self.checked_tree(result).map(drop),
            None => result.map(drop),
        }
    }

    pub(crate) fn checked_tree<'a>(
        &self,
        result: Result<Parsed<'a>, Error>,
    ) -> Result<Tree<'a>, Error> {
        let tree = result?.into_tree();
        let flaws = self.grammar.semantics().map(|semantics| (semantics.check)(&tree));
        match flaws.into_iter().flatten().next() {
            Some(flaw) => Err(flaw.into_error(tree.source())),
            None => Ok(tree),
        }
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
