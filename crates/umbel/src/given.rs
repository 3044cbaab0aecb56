//! Parses tokens that come from the caller's own lexer.

use crate::input::Text;
use crate::pipeline::{Goal, Job};
use crate::{Error, Grammar, Input, Parser, Tree};
use std::cell::Cell;
use std::ops::Range;
use umbel_engine::tables::{CodeInfo, LONG_TOKEN_END, N_RESERVED_TERMINALS, Symbol};
use umbel_engine::{Ending, Entry, Frame, Tally, classify, parse_given};

/// A kind of token of one grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TokenKind(pub(crate) Symbol);

impl Grammar {
    /// The kind of token with this name, or with this literal in its quotes.
    pub fn token_kind(&self, name: &str) -> Option<TokenKind> {
        let mut terminals = N_RESERVED_TERMINALS..self.tables().shape.n_terminals as Symbol;
        terminals.find(|&it| self.name(it) == name || self.spelling(it) == name).map(TokenKind)
    }
}

impl Parser {
    /// Parses `input` as these tokens, each a kind and its byte offsets, in place of lexing it. It
    /// runs on the calling thread.
    ///
    /// ```
    /// let grammar = umbel::Grammar::from_bison("%token NUMBER %left '+' %% e : e '+' e | NUMBER ;")?;
    /// let [number, plus] = ["NUMBER", "'+'"].map(|name| grammar.token_kind(name).unwrap());
    /// let tokens = [(number, 0..3), (plus, 4..8), (number, 9..12)];
    /// let tree = umbel::Parser::new(&grammar).parse_tokens("one plus two", tokens)?;
    /// assert_eq!(tree.to_string(), "(e (e one) plus (e two))");
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn parse_tokens<'a>(
        &self,
        input: impl Into<Input<'a>>,
        tokens: impl IntoIterator<Item = (TokenKind, Range<usize>)>,
    ) -> Result<Tree<'a>, Error> {
        let text = self.job(Goal::Trees).load(input.into())?;
        self.parse_listed(text, tokens, |_, _| false)
    }

    /// `callback` gets the number of a predicate, and the index of the next token.
    pub(crate) fn parse_listed<'a>(
        &self,
        text: Text<'a>,
        tokens: impl IntoIterator<Item = (TokenKind, Range<usize>)>,
        mut callback: impl FnMut(usize, usize) -> bool,
    ) -> Result<Tree<'a>, Error> {
        let stepwise = self.stepwise()?;
        let (job, tables) = (stepwise.job(Goal::Trees), stepwise.grammar.tables());
        let mut first_codes = vec![0; tables.shape.n_terminals as usize];
        for (code, info) in
            tables.codes[..tables.shape.first_production_code as usize].iter().enumerate().rev()
        {
            first_codes[usize::from(info.symbol)] = code as u32;
        }

        let (mut entries, mut spans) = (Vec::new(), Vec::<Range<usize>>::new());
        for (index, (TokenKind(terminal), span)) in tokens.into_iter().enumerate() {
            // The tokens of indentation share their text.
            let earliest = if tables.indentation.is_empty() { span.start } else { span.end };
            let is_placed = spans.last().is_none_or(|last| last.end <= earliest)
                && text.get(span.clone()).is_some();
            let Some(&first_code) = first_codes.get(usize::from(terminal)).filter(|_| is_placed)
            else {
                return Err(Error::Token { index });
            };
            let code = first_code + tables.shape.max_token_len.min(span.len() as u32);
            entries.push(Entry::new(span.start as u32, u32::from(terminal) << 16 | code));
            if span.len() > tables.shape.max_token_len as usize {
                debug_assert_eq!(tables.codes[code as usize + 1].len, CodeInfo::LONG);
                entries.push(Entry::new(
                    span.end as u32,
                    u32::from(LONG_TOKEN_END) << 16 | (code + 1),
                ));
            }
            spans.resize(entries.len(), span);
        }
        entries.push(Entry::new(text.len() as u32, tables.shape.eof_tag));
        spans.push(text.len()..text.len());

        if tables.shape.classifies != 0 {
            let slots = Cell::from_mut(&mut entries[..]).as_slice_of_cells();
            let is_long_end = |&at: &usize| slots[at].get().terminal() == LONG_TOKEN_END;
            let long_ends: Vec<_> = (0..slots.len()).filter(is_long_end).collect();
            classify(tables, &text, (1, |_| slots), |code, at| {
                callback(code, at - long_ends.partition_point(|&it| it < at))
            });
        }
        let (ending, index, tree, tally) = job.parse_given(&mut entries)?;
        if ending == Ending::Error {
            entries.truncate(index);
            let expected = job.expected_after(&[], entries)?;
            return Err(Error::Syntax(Box::new(crate::SyntaxError::new(
                &text,
                spans[index].clone(),
                false,
                expected,
            ))));
        }
        job.judge(&text, ending, 0)?;
        Ok(Tree::from_entries(&stepwise.grammar, text, &tree, Some(tally)))
    }
}

impl Job<'_> {
    /// Returns how parsing ended, the index of the entry where it did, and the tree.
    pub(crate) fn parse_given(
        &self,
        tokens: &mut [Entry],
    ) -> Result<(Ending, usize, Vec<Entry>, Tally), Error> {
        let mut tree = Vec::new();
        let keep = |entries: &[Entry]| tree.extend(entries.iter().rev());
        let (ending, index, tally) = self.parse_on(&[], tokens, keep, |_| {})?;
        tree.reverse();
        Ok((ending, index, tree, tally))
    }

    /// The engine's [`parse_given`], in an arena that is large enough.
    pub(crate) fn parse_on(
        &self,
        stack: &[Frame],
        tokens: &mut [Entry],
        mut keep: impl FnMut(&[Entry]),
        mut keep_stack: impl FnMut(&[Frame]),
    ) -> Result<(Ending, usize, Tally), Error> {
        self.with_arena(|arena| {
            let (tables, limit) = (self.grammar.tables_and_memo(), self.step_limit(tokens.len()));
            // SAFETY: callers take the stack and every terminal from these tables.
            let result = unsafe {
                parse_given(tables, stack, tokens, (arena, limit), &mut keep, &mut keep_stack)
            };
            (result.0 != Ending::Full).then_some(result)
        })
        .and_then(|result| {
            if result.0 == Ending::Spent { Err(Error::too_much_work()) } else { Ok(result) }
        })
    }
}
