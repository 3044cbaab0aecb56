//! Parsing with the caller's own code, for what a hooks file cannot say.

use crate::pipeline::{Goal, Job};
use crate::{Error, Input, Parser, Token, TokenKind, Tree};

/// What [`Parser::parse_with`] calls.
pub trait Callbacks {
    /// May drop, add and change the tokens before they are parsed. Only `kind` and `span` are read afterwards.
    fn filter(&mut self, _tokens: &mut Vec<Token>) {}

    /// Whether a predicate that the hooks file leaves to a `callback` holds before `tokens[next]`. `code` is its key
    /// there. It is asked once for each place, in order, whether or not the parser gets to it there.
    fn predicate(&mut self, _code: &str, _tokens: &[Token], _next: usize) -> bool {
        true
    }
}

impl Parser {
    /// Parses one input on the CPU, with callbacks on the calling thread. It stops at the first error.
    ///
    /// ```
    /// struct NoNulls;
    /// impl umbel::Callbacks for NoNulls {
    ///     fn filter(&mut self, tokens: &mut Vec<umbel::Token>) {
    ///         tokens.retain(|token| token.kind != "Null");
    ///     }
    /// }
    /// let tree = umbel::Parser::new(&umbel::Grammar::bundled("json")?).parse_with("null 1", &mut NoNulls)?;
    /// assert_eq!(tree.to_string(), "(document (value 1) <EOF>)");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn parse_with<'a>(
        &self,
        input: impl Into<Input<'a>>,
        callbacks: &mut impl Callbacks,
    ) -> Result<Tree<'a>, Error> {
        let (job, grammar) = (Job { has_callbacks: true, ..self.job(Goal::Counts) }, &self.grammar);
        let text = job.load(input.into())?;
        let copy = text.to_vec();
        let lexed =
            Job::new(job.runtime, grammar, Goal::Counts).run_one(copy.into())?.into_tokens();
        if let Some(error) = lexed.first_error() {
            return Err(Error::Syntax(error.into()));
        }
        let mut tokens = lexed.iter().collect();
        callbacks.filter(&mut tokens);
        let listed = tokens.iter().enumerate().map(|(index, token)| {
            let is_unchanged = u32::from(token.terminal) < grammar.tables().shape.n_terminals
                && grammar.name(token.terminal) == token.kind;
            let kind = is_unchanged
                .then_some(TokenKind(token.terminal))
                .or_else(|| grammar.token_kind(token.kind));
            Ok((kind.ok_or(Error::Token { index })?, token.span.clone()))
        });
        let listed = listed.collect::<Result<Vec<_>, Error>>()?;
        let codes = if grammar.has_callbacks() {
            grammar.with_model(|model, _| model.code.callbacks.clone())?
        } else {
            Vec::new()
        };
        self.parse_listed(text, listed, |code, next| {
            callbacks.predicate(&codes[code], &tokens, next)
        })
    }
}
