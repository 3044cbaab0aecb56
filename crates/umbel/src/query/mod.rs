//! Structural queries, in tree-sitter's syntax.

mod compile;
mod matches;
mod names;
mod pattern;
mod prefilter;
mod regex;
mod syntax;

pub(crate) use compile::Program;
pub use matches::{Capture, Match, Matches};

use crate::pipeline::{Goal, Job, Output, Parsed};
use crate::semantics::Flaw;
use crate::{Diagnostic, Error, Grammar, Input, Parser, Tree};
use std::fmt;
use std::sync::Arc;

/// Patterns to find in the trees of one grammar. Clones share them.
///
/// ```
/// use umbel::{Grammar, Parser, Query};
///
/// let grammar = Grammar::bundled("sysy")?;
/// let query = Query::new(&grammar, r#"(funcDef (Ident) @name (#not-eq? @name "main"))"#)?;
/// let matches = Parser::new(&grammar).query(&query, "void f() {} int main() {}")?;
/// let names: Vec<_> = matches.captures().map(|capture| capture.text()).collect();
/// assert_eq!(names, ["f"]);
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Clone)]
pub struct Query(Arc<Inner>);

struct Inner {
    grammar: Grammar,
    source: String,
    capture_names: Vec<String>,
    program: Program,
}

impl Query {
    /// Compiles the patterns in `source`.
    pub fn new(grammar: &Grammar, source: &str) -> Result<Self, Error> {
        let compile = || -> Result<Inner, Flaw> {
            let (patterns, capture_names) = syntax::read(grammar, source)?;
            let program = Program::new(grammar, &patterns)?;
            Ok(Inner { grammar: grammar.clone(), source: source.into(), capture_names, program })
        };
        let error = |flaw: Flaw| Diagnostic::new(flaw.message, source.as_bytes(), flaw.span);
        compile().map(Arc::new).map(Self).map_err(|flaw| Error::Query(error(flaw).into()))
    }

    /// The names of its captures, without the `@`, in order of first use.
    pub fn capture_names(&self) -> &[String] {
        &self.0.capture_names
    }

    /// The text that it was compiled from.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    fn require_grammar(&self, grammar: &Grammar) -> Result<(), Error> {
        if std::ptr::eq(self.0.grammar.image(), grammar.image()) {
            return Ok(());
        }
        Err(Error::Query(Diagnostic::from("the query is for another grammar".to_owned()).into()))
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Query").field(&self.source()).finish()
    }
}

impl Parser {
    /// Parses one input, and finds a query's matches on the same device. No tree is kept.
    pub fn query<'a>(
        &self,
        query: &'a Query,
        input: impl Into<Input<'a>>,
    ) -> Result<Matches<'a>, Error> {
        self.matches(query, self.job_for_query(query).run_one(input.into()))
    }

    /// Like [`parse_each`](Self::parse_each), for what [`query`](Self::query) gives.
    pub fn query_each<'a, K: Send, R: Send, E>(
        &self,
        query: &'a Query,
        inputs: impl IntoIterator<Item = (K, Input<'a>)>,
        map: impl Fn(K, Result<Matches<'a>, Error>) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let job = self.job_for_query(query);
        job.stream(inputs.into_iter(), |key, result| map(key, self.matches(query, result)), sink)
    }

    /// Finds the matches in a tree, on the CPU. Their captures have [nodes](Capture::node).
    pub fn query_tree<'t>(
        &self,
        query: &'t Query,
        tree: &'t Tree<'t>,
    ) -> Result<Matches<'t>, Error> {
        query.require_grammar(tree.grammar())?;
        let hits = self.job(Goal::Trees).match_tree(&query.0.program, tree)?;
        Ok(Matches::new(query, tree.source().into(), Some(tree), hits, &self.runtime.threads))
    }

    pub(crate) fn job_for_query<'j>(&'j self, query: &'j Query) -> Job<'j> {
        let is_in_place = !self.checks_trees() && query.require_grammar(&self.grammar).is_ok();
        Job { query: is_in_place.then_some(&query.0.program), ..self.job(Goal::Trees) }
    }

    pub(crate) fn matches<'a>(
        &self,
        query: &'a Query,
        result: Result<Parsed<'a>, Error>,
    ) -> Result<Matches<'a>, Error> {
        query.require_grammar(&self.grammar)?;
        if let Ok(Parsed { text, output: Output::Hits(hits), .. }) = result {
            return Ok(Matches::new(query, text, None, hits, &self.runtime.threads));
        }
        let tree = self.valid_tree(result)?;
        let hits = self.job(Goal::Trees).match_tree(&query.0.program, &tree)?;
        Ok(Matches::new(query, tree.into_text(), None, hits, &self.runtime.threads))
    }
}
