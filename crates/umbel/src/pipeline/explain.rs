//! Works out what was expected at a syntax error.
//!
//! Lanes report only the offset. The parser is run again up to there, unless recovery or a search has been there
//! already, and is then offered each terminal in turn. That gives the exact set, where the tables' merged
//! lookaheads would not.

use super::cpu::Cpu;
use super::further::is_final;
use super::session::Session;
use super::{Buffer, Executor, Goal, Job};
use crate::ambiguity::TokenList;
use crate::position::Locator;
use crate::recovery::Stacks;
use crate::{Error, Position, SyntaxError};
use std::ops::Range;
use umbel_engine::tables::{EOF, HIDDEN_TAG, LONG_TOKEN_END, Symbol, UNMATCHED};
use umbel_engine::{ArenaWord, Ending, Entry, Frame, Scanner, View};

/// How much work the stacks of an open conflict may take for each token and terminal. The engine would then be no slower.
const STACKS_WORK: u64 = 64;

/// The first token that no parse takes.
#[derive(Clone)]
pub(crate) struct FirstError {
    pub span: Range<usize>,
    pub terminal: Symbol,
    /// The terminals that some parse would take in its place.
    pub expected: Vec<Symbol>,
}

/// Puts the error at `offset` into words. `known` is that error, if the caller has come upon it.
pub(super) fn explain(
    job: Job,
    text: &[u8],
    offset: usize,
    known: Option<FirstError>,
) -> Result<SyntaxError, Error> {
    let has_hooks = !job.grammar.tables().token_hooks.is_empty();
    let FirstError { span, terminal, expected } = match known {
        // Only the scanner can tell why a token is unmatched, and what comes after an empty one.
        Some(known) if !has_hooks && (known.terminal == UNMATCHED || known.span.is_empty()) => {
            let (span, terminal) = scan(job, text, offset..offset, &mut Vec::new())?;
            FirstError { span, terminal, ..known }
        }
        Some(known) => known,
        None if has_hooks => find_after_hooks(job, text, offset)?,
        None => find(job, text, offset)?,
    };
    let (expected, is_unmatched) = (job.grammar.spellings(&expected), terminal == UNMATCHED);
    let literal = format!("'{}'", String::from_utf8_lossy(&text[span.clone()]));
    let message = if let Some(message) = job.grammar.error_of(terminal) {
        return Ok(SyntaxError::with_message(text, span, message.into(), Vec::new()));
    } else if has_hooks {
        job.grammar.hooked_message(terminal, &expected)
    } else {
        (!span.is_empty() && expected.contains(&literal)).then(|| {
            let cause = match is_unmatched {
                true => "the lexer's mode does not allow it here".into(),
                false => format!("the lexer reads it as {}", job.grammar.name(terminal)),
            };
            format!("{literal} could come here, but {cause}").replace(char::is_control, " ")
        })
    };
    Ok(match message {
        Some(message) => SyntaxError::with_message(text, span, message, expected),
        None => SyntaxError::new(text, span, is_unmatched, expected),
    })
}

/// Parses the text up to `offset` window by window, so that a large file needs no list of its tokens.
fn find(job: Job, text: &[u8], offset: usize) -> Result<FirstError, Error> {
    let job = Job { goal: Goal::Verdicts, work_limit: job.step_limit(text.len()), ..job };
    let (results, stack) =
        Session::new(job, Cpu::new(&job, offset)).run_windows(&text[..offset], false)?;
    let (paused, mut tokens) = (results.only(), Vec::new());
    // If the windows have run out of memory or steps, one lane takes all the tokens.
    let (resumed, stack) =
        if is_final(&paused) { (paused.offset as usize, &stack[..]) } else { (0, &[][..]) };
    let (span, terminal) = scan(job, text, resumed..offset, &mut tokens)?;
    let expected = match paused.ending {
        Ending::Error => Vec::new(),
        _ => job.terminals_after(stack, tokens)?,
    };
    Ok(FirstError { span, terminal, expected })
}

/// Lists the parser's tokens in `unparsed`, and returns the span and the terminal of the token after them.
fn scan(
    job: Job,
    text: &[u8],
    unparsed: Range<usize>,
    tokens: &mut Vec<Entry>,
) -> Result<(Range<usize>, Symbol), Error> {
    let (tables, offset) = (job.grammar.tables(), unparsed.end);
    let mut scanner = Scanner::new(tables, text, true);
    let mut start = if tables.shape.has_context != 0 { 0 } else { unparsed.start };
    while let Some((end, tag)) = (start < offset).then(|| scanner.scan(start)).flatten() {
        // Before the first error, only a byte order mark can be unmatched.
        let is_parsed = start >= unparsed.start
            && !Scanner::is_hidden(tag)
            && tag != tables.shape.unmatched_tag;
        tokens.extend(is_parsed.then_some(Entry::new(start as u32, tag)));
        start = end;
    }
    let found = std::iter::from_fn(|| (offset < text.len()).then(|| scanner.scan(offset))?)
        .find(|&(end, _)| end > offset);
    if scanner.is_too_deep {
        let Position { line, column } = Locator::new(text).advance(text, offset);
        return Err(Error::Limit(format!("the token at {line}:{column} nests too deeply")));
    }
    Ok(found.map_or((offset..offset, EOF), |(end, tag)| {
        (offset..end, ((tag & !HIDDEN_TAG) >> 16) as Symbol)
    }))
}

/// What hooks do to a token can depend on the text after it, so the whole file is lexed.
fn find_after_hooks(job: Job, text: &[u8], offset: usize) -> Result<FirstError, Error> {
    let TokenList { mut entries, tokens } = TokenList::new(&job.lex_again(text)?);
    let rank = if job.grammar.tables().indentation.is_empty() {
        tokens.partition_point(|(_, span)| span.start < offset)
    } else {
        // The tokens of indentation share their offsets.
        let (_, index, _) = job.parse_on(&[], &mut entries.clone(), |_| {}, |_| {})?;
        tokens.partition_point(|it| it.0 < index).min(tokens.len() - 1)
    };
    let (index, span) = tokens[rank].clone();
    let terminal = entries[index].terminal();
    entries.truncate(index);
    let expected = match job.grammar.error_of(terminal) {
        Some(_) => Vec::new(),
        None => job.terminals_after(&[], entries)?,
    };
    Ok(FirstError { span, terminal, expected })
}

const FIRST_ARENA_BYTES: usize = 128 << 10;
const MAX_ARENA_BYTES: usize = 4 << 30;

impl Job<'_> {
    /// The terminals that can follow `tokens` on `stack`, as messages name them.
    pub fn expected_after(
        &self,
        stack: &[Frame],
        tokens: Vec<Entry>,
    ) -> Result<Vec<String>, Error> {
        Ok(self.grammar.spellings(&self.terminals_after(stack, tokens)?))
    }

    fn terminals_after(
        &self,
        stack: &[Frame],
        mut tokens: Vec<Entry>,
    ) -> Result<Vec<Symbol>, Error> {
        let mut further = stack.to_vec();
        let (_, n_parsed, _) =
            self.parse_on(stack, &mut tokens, |_| {}, |it| further = it.to_vec())?;
        let (stack, mut tokens) = (&further[..], tokens.split_off(n_parsed));
        let (tables, n_before, mut expected) = (self.grammar.tables(), tokens.len(), Vec::new());
        // The engine would parse the open conflict again for each terminal, while these stacks go through it once.
        let work_limit =
            STACKS_WORK * u64::from(tables.shape.n_terminals) * (1 + n_before + stack.len()) as u64;
        let mut stacks = Stacks::new(tables, stack, work_limit);
        let mut terminals =
            tokens.iter().map(|it| it.terminal()).filter(|&it| it != LONG_TOKEN_END);
        let heads =
            terminals.try_fold(stacks.first_heads(), |heads, it| stacks.step(heads, it).heads());
        if let Some(expected) = heads.map(|it| stacks.expected(it)).filter(|_| !stacks.is_spent()) {
            return Ok(expected);
        }
        for terminal in tables.text_terminals().chain([EOF]) {
            // What nothing accepts comes last, so that every branch ends and the furthest is reported.
            tokens.truncate(n_before);
            tokens.extend(
                [terminal, UNMATCHED].map(|terminal| Entry::new(0, u32::from(terminal) << 16)),
            );
            let (ending, n_taken, _) = self.parse_on(stack, &mut tokens, |_| {}, |_| {})?;
            if ending == Ending::Accepted || n_taken > n_before {
                expected.push(terminal);
            }
        }
        Ok(expected)
    }

    /// Lends `work` ever larger arenas, until it returns a result.
    pub fn with_arena<R>(
        &self,
        mut work: impl FnMut(&[ArenaWord]) -> Option<R>,
    ) -> Result<R, Error> {
        let mut cpu = Cpu::new(self, 0);
        let mut n_bytes = cpu.capacity(Buffer::Arena).max(FIRST_ARENA_BYTES);
        loop {
            let address = cpu.reserve(Buffer::Arena, n_bytes)?;
            // SAFETY: the buffer is that large, and is this executor's alone.
            let arena = unsafe { View::at(address, n_bytes / size_of::<ArenaWord>()) };
            if let Some(result) = work(&arena) {
                return Ok(result);
            } else if n_bytes >= MAX_ARENA_BYTES {
                return Err(Error::too_ambiguous());
            }
            // Pages that are never touched cost nothing, while starting over does.
            n_bytes = (16 * n_bytes).min(MAX_ARENA_BYTES);
        }
    }
}
