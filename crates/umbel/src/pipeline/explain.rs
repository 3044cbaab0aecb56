//! Works out what was expected at a syntax error.
//!
//! Lanes report only the offset. The parser is run again up to there, and then offered each
//! terminal in turn. That gives the exact set, where the tables' merged lookaheads would not.

use super::cpu::Cpu;
use super::session::Session;
use super::{Buffer, Executor, Failure, Goal, Job};
use crate::SyntaxError;
use umbel_engine::tables::{EOF, N_RESERVED_TERMINALS, Symbol, UNMATCHED};
use umbel_engine::{ArenaWord, Ending, Entry, Frame, Scanner, View, parse_given};

pub(super) fn explain(job: Job, text: &[u8], offset: usize) -> Result<SyntaxError, Failure> {
    let (job, tables) = (Job { goal: Goal::Verdicts, ..job }, job.grammar.tables());
    let (results, stack) =
        Session::new(job, Cpu::new(job.runtime, offset)).run_windows(&text[..offset], false)?;
    let paused = results.outcomes[0];

    let mut scanner = Scanner::new(tables, text, true);
    let (mut tokens, mut start) = (Vec::new(), paused.offset as usize);
    while let Some((end, tag)) = (start < offset).then(|| scanner.scan(start)).flatten() {
        // Before the first error, only a byte order mark can be unmatched.
        let is_parsed = !Scanner::is_hidden(tag) && tag != tables.shape.unmatched_tag;
        tokens.extend(is_parsed.then_some(Entry::new(start as u32, tag)));
        start = end;
    }
    let found = (offset < text.len()).then(|| scanner.scan(offset)).flatten();

    let mut expected = Vec::new();
    if paused.ending == Ending::Paused {
        let mut trial =
            Trial { job, cpu: Cpu::new(job.runtime, 0), arena_bytes: 128 << 10, stack, tokens };
        for terminal in (N_RESERVED_TERMINALS..tables.shape.n_terminals as Symbol).chain([EOF]) {
            if trial.accepts(terminal)? {
                expected.push(job.grammar.spelling(terminal).to_owned());
            }
        }
    }
    let is_unmatched = found.is_some_and(|(_, tag)| tag == tables.shape.unmatched_tag);
    Ok(SyntaxError::new(text, offset..found.map_or(offset, |(end, _)| end), is_unmatched, expected))
}

struct Trial<'j> {
    job: Job<'j>,
    cpu: Cpu<'j>,
    arena_bytes: usize,
    stack: Vec<Frame>,
    /// The tokens between the stack and the error.
    tokens: Vec<Entry>,
}

impl Trial<'_> {
    fn accepts(&mut self, terminal: Symbol) -> Result<bool, Failure> {
        let n_before = self.tokens.len();
        // What nothing accepts comes last, so that every branch ends and the furthest is reported.
        self.tokens
            .extend([terminal, UNMATCHED].map(|terminal| Entry::new(0, u32::from(terminal) << 16)));
        let (ending, n_taken) = loop {
            let address = self.cpu.reserve(Buffer::Arena, self.arena_bytes)?;
            // SAFETY: the arena is this executor's, and the stack and terminals are this grammar's.
            let result = unsafe {
                let arena = View::at(address, self.arena_bytes / size_of::<ArenaWord>());
                parse_given(self.job.grammar.tables(), &self.stack, &mut self.tokens, &arena)
            };
            if result.0 != Ending::Full {
                break result;
            }
            self.arena_bytes *= 4;
        };
        self.tokens.truncate(n_before);
        Ok(ending == Ending::Accepted || n_taken > n_before)
    }
}
