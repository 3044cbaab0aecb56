//! Error recovery for any grammar: edit the tokens until they parse, and show the edits in the tree.
//!
//! `advance` finds each error. Around it, `stacks` lets `search` try many edits from one state, and `advance` then
//! tells which of the best gets furthest. Valid input never comes here.

mod advance;
mod brackets;
mod completion;
mod graph;
mod neighbours;
mod rebuild;
mod search;
mod stacks;
mod tokens;

pub(crate) use completion::Yields;
pub(crate) use stacks::Stacks;

use crate::columns::Stretch;
use crate::pipeline::{FirstError, Goal, Job};
use crate::position::LineIndex;
use crate::{Error, SyntaxError};
use advance::{Checkpoint, Course, Courses};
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
/// Two errors so many tokens apart seldom have one cause, brackets aside.
const UNRELATED_DISTANCE: usize = 48;

pub(crate) struct Recovered {
    /// There unless recovery ran out of work before it got that far.
    pub first: Option<FirstError>,
    errors: Vec<SyntaxError>,
    /// There if the goal has trees.
    tree: Option<(Stretch, Tally)>,
}

impl Recovered {
    /// The errors and the tree. `first` is the first error, worded as it is without recovery.
    pub fn with_first(
        mut self,
        mut first: SyntaxError,
    ) -> (Vec<SyntaxError>, Option<(Stretch, Tally)>) {
        if !self.errors.is_empty() {
            first.diagnostic = first.diagnostic.with_note_of(self.errors.remove(0).diagnostic);
        }
        self.errors.insert(0, first);
        (self.errors, self.tree)
    }
}

/// `None` if the text is too large. The parser has stopped at `offset`.
pub(crate) fn recover(job: Job, text: &[u8], offset: usize) -> Result<Option<Recovered>, Error> {
    if text.len() > MAX_BYTES {
        return Ok(None);
    }
    let lexed = job.lex_again(text)?;
    let line = TokenLine::new(job.grammar, text, lexed.stretch.entries());
    let work_left = Cell::new(FREE_WORK + WORK_PER_TOKEN * line.len() as u64);
    let (first, errors, lines) = (None, Vec::new(), LineIndex::new(text));
    let mut recovery =
        Recovery { job, line, work_left, is_dense: Cell::new(false), first, errors, lines };
    let is_repaired = recovery.repair_all(offset);
    let Recovery { line, first, errors, .. } = recovery;
    let wants_tree = job.goal != Goal::Verdicts && job.query.is_none();
    Ok(Some(Recovered {
        first,
        errors,
        tree: wants_tree.then(|| rebuild::tree(job, &line, is_repaired)),
    }))
}

/// An edit, and how the parse goes on after it if that is known.
type Repair = (Edit, Option<Course>);

struct Recovery<'r> {
    job: Job<'r>,
    line: TokenLine<'r>,
    work_left: Cell<u64>,
    /// Whether some stretch has had too many stacks to go through without the engine.
    is_dense: Cell<bool>,
    first: Option<FirstError>,
    errors: Vec<SyntaxError>,
    lines: LineIndex,
}

impl Recovery<'_> {
    fn spend(&self, work: usize) {
        self.work_left.update(|left| left.saturating_sub(work as u64));
    }

    /// Returns whether the tokens now parse.
    fn repair_all(&mut self, first_offset: usize) -> bool {
        let (mut anchor, mut has_given_up) = (self.beginning(), false);
        let first = self.line.only_token_at(first_offset);
        let mut next = first.map(|_| Course { error: first, checkpoints: Vec::new() });
        loop {
            let unedited = Edit { at: anchor.position, ..Edit::default() };
            let find = || self.follow(&anchor, &unedited, &mut Courses::new(anchor.position)).ok();
            let Some(course) = next.or_else(find) else { return false };
            let Some(error) = course.error else { return true };
            let earliest = error.saturating_sub(LOOK_BACK);
            let start = course.checkpoints.iter().rfind(|it| it.position <= earliest);
            let near = self.pause(start.unwrap_or(&anchor), earliest);
            let Some(near) = near.ok().filter(|_| !has_given_up) else { return false };
            has_given_up = self.work_left.get() == 0 || self.errors.len() >= MAX_ERRORS;
            let Some((edit, course)) = self.repair([&near, &anchor], error, has_given_up) else {
                return false;
            };
            next = course.map(|course| course.after(&edit));
            anchor = [near, anchor]
                .into_iter()
                .find(|it| it.position <= edit.at)
                .unwrap_or_else(|| self.beginning());
            self.line.apply(edit);
        }
    }

    /// Reports one error, and finds its repair.
    fn repair(
        &mut self,
        checkpoints @ [near, anchor]: [&Checkpoint; 2],
        error: usize,
        gives_up: bool,
    ) -> Option<Repair> {
        // Bison's recovery can go back to any frame, so it needs the token at which each was made.
        let (has_error_rules, fresh) =
            (self.job.grammar.yields().has_error_rules, self.beginning());
        let start = if has_error_rules { &fresh } else { near };
        let mut search = self.search(start, error)?;
        let expected = search.expected();
        let is_exact = !search.is_spent();
        let (mut found, mut courses) = (None, Courses::new(error));
        let mut furthest = |edits| self.furthest(edits, checkpoints, error, &mut courses);
        if !gives_up {
            found = has_error_rules
                .then(|| search.by_error_rules())
                .flatten()
                .map(|edit| furthest(vec![edit]));
        }
        if !gives_up && found.is_none() {
            let suspects = brackets::suspects(&self.line, anchor.position..error);
            // An edit at the error itself is far quicker to find than one before it.
            let nearest = suspects.is_empty().then(|| furthest(search.single_edits(error)));
            // Looking back costs a large grammar so much that it would leave nothing for later errors.
            let looks_back = self.work_left.get() > FREE_WORK / 4 * 3;
            found = Some(match nearest {
                Some(best)
                    if !looks_back
                        || best.as_ref().is_some_and(|it| self.is_beyond_doubt(it, error)) =>
                {
                    best
                }
                _ => {
                    let own = search.single_edits(if looks_back { near.position } else { error });
                    furthest([suspects, own].concat())
                }
            });
        }
        let found = found.flatten().or_else(|| {
            let mut search = self.search(start, error)?;
            let edit = if gives_up { search.end_here() } else { search.skip() };
            self.spend(search.work() as usize);
            Some((edit?, None))
        });
        self.spend(search.work() as usize + start.size() + self.line.len() / 64);
        self.report(error, &expected, found.as_ref().map(|it| &it.0), gives_up);
        if self.errors.len() == 1 && is_exact {
            let (span, terminal) = (self.line.span(error), self.line.terminal(error));
            self.first = Some(FirstError { span, terminal, expected });
        }
        found
    }

    /// Whether no edit before the error is worth looking for, given this one at the error itself. Nothing beats one
    /// that leaves no other error. And where brackets are balanced, an edit changes the meaning of those that open
    /// after it, and of little else. So an error well past their end has another cause.
    fn is_beyond_doubt(&self, (edit, course): &Repair, error: usize) -> bool {
        let is_unrelated = |next: usize| {
            let (opened, end) =
                (error.saturating_sub(LOOK_BACK)..error, next.saturating_sub(UNRELATED_DISTANCE));
            [self.line.surplus, self.line.surplus_after(edit)] == [[0; 3]; 2]
                && brackets::are_closed_before(&self.line, opened, end)
        };
        course.as_ref().is_some_and(|course| course.error.is_none_or(is_unrelated))
    }

    fn search(&self, start: &Checkpoint, error: usize) -> Option<Search<'_>> {
        let stacks = self.stacks_at(start, self.work_left.get() + FREE_WORK);
        Search::new(stacks, self.job.grammar.yields(), &self.line, start.position, error)
    }

    /// The first of the edits after which the parse gets furthest, if that is far enough.
    fn furthest(
        &self,
        edits: Vec<Edit>,
        checkpoints: [&Checkpoint; 2],
        error: usize,
        courses: &mut Courses,
    ) -> Option<Repair> {
        let mut best: Option<((bool, usize), Repair)> = None;
        for edit in edits {
            let fresh = self.beginning();
            let start = checkpoints.into_iter().find(|it| it.position <= edit.at).unwrap_or(&fresh);
            let Ok(course) = self.follow(start, &edit, courses) else { continue };
            let Some(next) = course.error else { return Some((edit, Some(course))) };
            if let Some(gain) = next.checked_sub(error).filter(|&gain| gain >= edit.least_gain) {
                let merit =
                    (self.line.is_balanced_by(&edit, gain), self.line.trusted_gain(&edit, gain));
                if best.as_ref().is_none_or(|it| merit > it.0) {
                    best = Some((merit, (edit, Some(course))));
                }
            }
        }
        best.map(|(_, repair)| repair)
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
