//! Error recovery for any grammar: edit the tokens until they parse, and show the edits in the tree.
//!
//! The engine finds each error. Around it, `stacks` lets `search` try many edits from one state, and the
//! engine then tells which of the best gets furthest. Valid input never comes here.

mod advance;
mod brackets;
mod completion;
mod rebuild;
mod search;
mod stacks;
mod tokens;

pub(crate) use completion::Yields;
pub(crate) use stacks::Stacks;

use crate::columns::Stretch;
use crate::pipeline::{Goal, Job};
use crate::position::LineIndex;
use crate::{Error, SyntaxError};
use advance::Checkpoint;
use search::Search;
use std::cell::Cell;
use tokens::{Edit, TokenLine};
use umbel_engine::Tally;
use umbel_engine::tables::{EOF, UNMATCHED};

/// A larger file gets only its first error, since recovery takes some twenty times its size.
const MAX_BYTES: usize = 512 << 20;
const MAX_ERRORS: usize = 1000;
/// The steps of the whole recovery: so many, and so many more for each token.
const FREE_WORK: u64 = 20_000_000;
const WORK_PER_TOKEN: u64 = 10;
/// How many tokens before an error an edit may be, brackets aside.
const LOOK_BACK: usize = 24;

pub(crate) struct Recovered {
    /// There is at least one.
    pub errors: Vec<SyntaxError>,
    /// There if the goal has trees.
    pub tree: Option<(Stretch, Tally)>,
}

/// `None` if the text is too large. `first` is its first error, where the parser stopped at `offset`.
pub(crate) fn recover(
    job: Job,
    text: &[u8],
    (first, offset): (&SyntaxError, usize),
) -> Result<Option<Recovered>, Error> {
    if text.len() > MAX_BYTES {
        return Ok(None);
    }
    let lexed =
        Job::new(job.runtime, job.grammar, Goal::Counts).run_one(text.into())?.into_tokens();
    let line = TokenLine::new(job.grammar, text, lexed.stretch.entries());
    let work_left = Cell::new(FREE_WORK + WORK_PER_TOKEN * line.len() as u64);
    let mut recovery =
        Recovery { job, line, work_left, errors: Vec::new(), lines: LineIndex::new(text) };
    let is_repaired = recovery.repair_all(offset);
    let Recovery { line, mut errors, .. } = recovery;
    let mut first = first.clone();
    if !errors.is_empty() {
        first.diagnostic = first.diagnostic.with_note_of(errors.remove(0).diagnostic);
    }
    errors.insert(0, first);
    let wants_tree = job.goal != Goal::Verdicts && job.query.is_none();
    Ok(Some(Recovered { errors, tree: wants_tree.then(|| rebuild::tree(job, &line, is_repaired)) }))
}

/// What is known of the next error.
enum Next {
    Error(usize),
    Accepted,
    Unknown,
}

struct Recovery<'r> {
    job: Job<'r>,
    line: TokenLine<'r>,
    work_left: Cell<u64>,
    errors: Vec<SyntaxError>,
    lines: LineIndex,
}

impl Recovery<'_> {
    fn spend(&self, work: usize) {
        self.work_left.update(|left| left.saturating_sub(work as u64));
    }

    /// Returns whether the tokens now parse.
    fn repair_all(&mut self, first_offset: usize) -> bool {
        let (mut anchor, mut has_given_up) = (Checkpoint::default(), false);
        let mut next = self.line.only_token_at(first_offset).map_or(Next::Unknown, Next::Error);
        loop {
            let error = match next {
                Next::Error(error) => error,
                Next::Accepted => return true,
                Next::Unknown => match self.reach(&anchor, &Edit::default()) {
                    Ok(Some(error)) => error,
                    other => return other.is_ok(),
                },
            };
            let near = self.pause(&anchor, error.saturating_sub(LOOK_BACK));
            let Some(near) = near.ok().filter(|_| !has_given_up) else { return false };
            has_given_up = self.work_left.get() == 0 || self.errors.len() >= MAX_ERRORS;
            let Some((edit, is_last)) = self.repair([&near, &anchor], error, has_given_up) else {
                return false;
            };
            next = if is_last { Next::Accepted } else { Next::Unknown };
            anchor =
                [near, anchor].into_iter().find(|it| it.position <= edit.at).unwrap_or_default();
            self.line.apply(edit);
        }
    }

    /// Reports one error, and returns its edit, with whether all the rest is known to parse after it.
    fn repair(
        &mut self,
        checkpoints @ [near, anchor]: [&Checkpoint; 2],
        error: usize,
        gives_up: bool,
    ) -> Option<(Edit, bool)> {
        // Bison's recovery can go back to any frame, so it needs the token at which each was made.
        let (has_error_rules, fresh) =
            (self.job.grammar.yields().has_error_rules, Checkpoint::default());
        let start = if has_error_rules { &fresh } else { near };
        let mut search = self.search(start, error)?;
        let expected = search.expected();
        let mut found = None;
        if !gives_up {
            found = has_error_rules
                .then(|| search.by_error_rules())
                .flatten()
                .map(|edit| self.furthest(vec![edit], checkpoints, error));
        }
        if !gives_up && found.is_none() {
            let suspects = brackets::suspects(&self.line, anchor.position..error);
            // Nothing beats an edit at the error itself that leaves no other, and it is far quicker to find.
            let nearest = suspects
                .is_empty()
                .then(|| self.furthest(search.single_edits(error), checkpoints, error));
            // Looking back costs a large grammar so much that it would leave nothing for later errors.
            let looks_back = self.work_left.get() > FREE_WORK / 4 * 3;
            found = Some(match nearest {
                Some(best) if !looks_back || matches!(best, Some((_, true))) => best,
                _ => {
                    let own = search.single_edits(if looks_back { near.position } else { error });
                    self.furthest([suspects, own].concat(), checkpoints, error)
                }
            });
        }
        let found = found.flatten().or_else(|| {
            let mut search = self.search(start, error)?;
            let edit = if gives_up { search.end_here() } else { search.skip() };
            self.spend(search.work() as usize);
            Some((edit?, false))
        });
        self.spend(search.work() as usize + start.stack.len() + self.line.len() / 64);
        self.report(error, &expected, found.as_ref().map(|it| &it.0), gives_up);
        found
    }

    fn search(&self, start: &Checkpoint, error: usize) -> Option<Search<'_>> {
        let stacks =
            Stacks::new(self.job.grammar.tables(), &start.stack, self.work_left.get() + FREE_WORK);
        Search::new(stacks, self.job.grammar.yields(), &self.line, start.position, error)
    }

    /// The first of the edits after which the parse gets furthest, if that is far enough, and whether it gets to the end.
    fn furthest(
        &self,
        edits: Vec<Edit>,
        checkpoints: [&Checkpoint; 2],
        error: usize,
    ) -> Option<(Edit, bool)> {
        let mut best: Option<((bool, usize), Edit)> = None;
        for edit in edits {
            let fresh = Checkpoint::default();
            let start = checkpoints.into_iter().find(|it| it.position <= edit.at).unwrap_or(&fresh);
            match self.reach(start, &edit) {
                Ok(None) => return Some((edit, true)),
                Ok(Some(next)) if next >= error + edit.least_gain => {
                    let gain = next - error;
                    let merit = (
                        self.line.is_balanced_by(&edit, gain),
                        self.line.trusted_gain(&edit, gain),
                    );
                    if best.as_ref().is_none_or(|it| merit > it.0) {
                        best = Some((merit, edit));
                    }
                }
                _ => {}
            }
        }
        best.map(|(_, edit)| (edit, false))
    }

    fn report(&mut self, error: usize, expected: &[u16], edit: Option<&Edit>, gives_up: bool) {
        let (grammar, text, terminal) =
            (self.job.grammar, self.line.text, self.line.terminal(error));
        let (span, expected) = (self.line.span(error), grammar.spellings(expected));
        let message =
            gives_up.then(|| "there are too many errors, so the rest is not parsed".into());
        let message = message.or_else(|| grammar.hooked_message(terminal, &expected));
        let message = message
            .unwrap_or_else(|| SyntaxError::message(text, &span, terminal == UNMATCHED, &expected));
        let mut own = SyntaxError::at(text, span, message, expected, &self.lines);
        if let Some(flaw) = grammar.semantics().and_then(|it| (it.reword)(text, &own)) {
            own = SyntaxError::at(text, flaw.span, flaw.message, own.expected, &self.lines);
        }
        let blamed =
            edit.and_then(|edit| brackets::blame(&self.line, edit, error, terminal == EOF));
        if let Some((index, note)) = blamed {
            self.spend(error.abs_diff(index) / 4);
            let span = self.line.span(index);
            own.diagnostic = own.diagnostic.with_note(note, text, span, &self.lines);
        }
        self.errors.push(SyntaxError { ends_recovery: gives_up, ..own });
    }
}
