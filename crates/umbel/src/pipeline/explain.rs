//! Works out what was expected at a syntax error.
//!
//! Lanes report only the offset. The parser is run again up to there, and then offered each
//! terminal in turn. That gives the exact set, where the tables' merged lookaheads would not.

use super::cpu::Cpu;
use super::session::Session;
use super::{Buffer, Executor, Goal, Job};
use crate::ambiguity::TokenList;
use crate::descent::FirstError;
use crate::position::Locator;
use crate::{Error, Position, SyntaxError};
use umbel_engine::tables::{EOF, Symbol, UNMATCHED};
use umbel_engine::{ArenaWord, Ending, Entry, Frame, Scanner, View};

/// `known` is there if a search has found the error, which spares parsing the text again.
pub(super) fn explain(
    job: Job,
    text: &[u8],
    offset: usize,
    known: Option<FirstError>,
) -> Result<SyntaxError, Error> {
    if !job.grammar.tables().token_hooks.is_empty() {
        return explain_after_hooks(job, text, offset, known);
    }
    let (job, tables) = (
        Job { goal: Goal::Verdicts, work_limit: job.step_limit(text.len()), ..job },
        job.grammar.tables(),
    );
    let before = &text[..if known.is_some() { 0 } else { offset }];
    let (results, stack) =
        Session::new(job, Cpu::new(&job, before.len())).run_windows(before, false)?;
    let paused = results.only();

    let mut scanner = Scanner::new(tables, text, true);
    let resumed = paused.offset as usize;
    let (mut tokens, mut start) =
        (Vec::new(), if tables.shape.has_context != 0 { 0 } else { resumed });
    while let Some((end, tag)) = (start < offset).then(|| scanner.scan(start)).flatten() {
        // Before the first error, only a byte order mark can be unmatched.
        let is_parsed =
            start >= resumed && !Scanner::is_hidden(tag) && tag != tables.shape.unmatched_tag;
        tokens.extend(is_parsed.then_some(Entry::new(start as u32, tag)));
        start = end;
    }
    let found = std::iter::from_fn(|| (offset < text.len()).then(|| scanner.scan(offset))?)
        .find(|&(end, _)| end > offset);

    if scanner.is_too_deep {
        let Position { line, column } = Locator::new(text).advance(text, offset);
        return Err(Error::Limit(format!("the token at {line}:{column} nests too deeply")));
    }

    let expected = match known {
        Some(known) => job.grammar.spellings(&known.expected),
        None if paused.ending == Ending::Paused => job.expected_after(&stack, tokens)?,
        None => Vec::new(),
    };
    let is_unmatched = found.is_some_and(|(_, tag)| tag == tables.shape.unmatched_tag);
    let mut error = SyntaxError::new(
        text,
        offset..found.map_or(offset, |(end, _)| end),
        is_unmatched,
        expected,
    );
    let literal = format!("'{}'", String::from_utf8_lossy(&text[error.span.clone()]));
    if let Some((_, tag)) = found.filter(|_| error.expected.contains(&literal)) {
        let cause = match is_unmatched {
            true => "the lexer's mode does not allow it here".into(),
            false => format!("the lexer reads it as {}", job.grammar.name((tag >> 16) as Symbol)),
        };
        let message =
            format!("{literal} could come here, but {cause}").replace(char::is_control, " ");
        error = SyntaxError::with_message(text, error.span, message, error.expected);
    }
    Ok(error)
}

/// What hooks do to a token can depend on the text after it, so the whole file is lexed.
fn explain_after_hooks(
    job: Job,
    text: &[u8],
    offset: usize,
    known: Option<FirstError>,
) -> Result<SyntaxError, Error> {
    let lexed = job.lex_again(text)?;
    let TokenList { mut entries, tokens } = TokenList::new(&lexed);
    let rank = if let Some(known) = &known {
        known.token
    } else if job.grammar.tables().indentation.is_empty() {
        tokens.partition_point(|(_, span)| span.start < offset)
    } else {
        // The tokens of indentation share their offsets.
        let (_, index, _) = job.parse_on(&[], &mut entries.clone(), |_| {}, |_| {})?;
        tokens.partition_point(|it| it.0 < index).min(tokens.len() - 1)
    };
    let (index, span) = tokens[rank].clone();
    let terminal = entries[index].terminal();
    if let Some(message) = job.grammar.error_of(terminal) {
        return Ok(SyntaxError::with_message(text, span, message.into(), Vec::new()));
    }
    entries.truncate(index);
    let expected = match known {
        Some(known) => job.grammar.spellings(&known.expected),
        None => job.expected_after(&[], entries)?,
    };
    Ok(match job.grammar.hooked_message(terminal, &expected) {
        Some(message) => SyntaxError::with_message(text, span, message, expected),
        None => SyntaxError::new(text, span, terminal == UNMATCHED, expected),
    })
}

const FIRST_ARENA_BYTES: usize = 128 << 10;
const MAX_ARENA_BYTES: usize = 4 << 30;

impl Job<'_> {
    /// The terminals that can follow `tokens` on `stack`, as messages name them.
    pub fn expected_after(
        &self,
        stack: &[Frame],
        mut tokens: Vec<Entry>,
    ) -> Result<Vec<String>, Error> {
        let mut further = stack.to_vec();
        let (_, n_parsed, _) =
            self.parse_on(stack, &mut tokens, |_| {}, |it| further = it.to_vec())?;
        let (stack, mut tokens) = (&further[..], tokens.split_off(n_parsed));
        let (tables, n_before, mut expected) = (self.grammar.tables(), tokens.len(), Vec::new());
        for terminal in tables.text_terminals().chain([EOF]) {
            // Most have no action at all, which takes no parsing to see.
            if n_before == 0
                && stack.last().is_some_and(|top| tables.action_id(top.state, terminal) == 0)
            {
                continue;
            }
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
        Ok(self.grammar.spellings(&expected))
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
