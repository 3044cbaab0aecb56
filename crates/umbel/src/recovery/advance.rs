//! Parses the edited tokens, a stretch at a time.
//!
//! The engine is the fastest way through a stretch, but it can only pause between conflicts, and a conflict may be as
//! long as a file. So `stacks` takes the rest of each stretch, and goes on until there is one stack again.
//!
//! The edits that are tried for one error all pause at the same tokens. One that pauses with the same stack as an
//! earlier one will fare as that did, so it goes no further. The text up to the next error is therefore parsed
//! about once, however many edits there are, and that also leaves a checkpoint near the next error.

use super::Recovery;
use super::graph::{Graph, Heads};
use super::stacks::{Stacks, Step};
use super::tokens::Edit;
use crate::Error;
use rustc_hash::FxHashMap;
use umbel_engine::Ending;

/// The pauses after an error start this close together, and double up to the usual distance.
const FIRST_STRETCH: usize = 64;
const USUAL_STRETCH: usize = 4096;
/// With more work than this for a token, the stacks are left to the engine, which drops those that cannot win.
const DENSE_WORK: u64 = 1000;
/// The last checkpoint may be too close to the next error to look back from.
const N_KEPT_CHECKPOINTS: usize = 2;

/// The parser's stacks before a token.
#[derive(Clone)]
pub(super) struct Checkpoint {
    graph: Graph,
    heads: Heads,
    pub position: usize,
}

impl Checkpoint {
    fn new((graph, heads): (Graph, Heads), position: usize) -> Self {
        Self { graph, heads, position }
    }

    /// The work of copying it.
    pub fn size(&self) -> usize {
        self.graph.edges.len()
    }
}

/// How the parse goes on after an edit. Tokens are counted as they were before it.
#[derive(Clone, Default)]
pub(super) struct Course {
    /// The next error, if there is one.
    pub error: Option<usize>,
    /// The last few checkpoints between the edit and that error, in order.
    pub checkpoints: Vec<Checkpoint>,
}

impl Course {
    /// The same with the tokens counted as they are after the edit.
    pub fn after(mut self, edit: &Edit) -> Self {
        let positions = self.checkpoints.iter_mut().map(|it| &mut it.position);
        positions.chain(&mut self.error).for_each(|it| *it = edit.index_after(*it));
        self
    }

    fn add(&mut self, checkpoint: Checkpoint) {
        self.checkpoints.pop_if(|last| last.position == checkpoint.position);
        self.checkpoints.push(checkpoint);
        self.checkpoints.drain(..self.checkpoints.len().saturating_sub(N_KEPT_CHECKPOINTS));
    }
}

/// The courses of the edits that have been tried for one error.
pub(super) struct Courses {
    error: usize,
    known: Vec<(Edit, Course)>,
    /// For a token and the digest of a stack before it, the index of the course that paused there.
    pauses: FxHashMap<(usize, u64), usize>,
}

impl Courses {
    pub fn new(error: usize) -> Self {
        Self { error, known: Vec::new(), pauses: FxHashMap::default() }
    }

    /// The first token past `index` at which the parse pauses.
    fn pause_after(&self, index: usize) -> usize {
        let distance = (index + 1).saturating_sub(self.error).max(FIRST_STRETCH);
        self.error + distance.next_power_of_two().min(distance.next_multiple_of(USUAL_STRETCH))
    }
}

impl<'r> Recovery<'r> {
    pub(super) fn beginning(&self) -> Checkpoint {
        Checkpoint::new(Graph::of_frames(self.job.grammar.tables(), &[]), 0)
    }

    pub(super) fn stacks_at(&self, start: &Checkpoint, work_limit: u64) -> Stacks<'r> {
        Stacks::of_graph(
            self.job.grammar.tables(),
            (start.graph.clone(), start.heads.clone()),
            work_limit,
        )
    }

    /// Parses on from `start`, which is not past the edit, to the next error.
    pub(super) fn follow(
        &self,
        start: &Checkpoint,
        edit: &Edit,
        courses: &mut Courses,
    ) -> Result<Course, Error> {
        if let Some((_, course)) = courses.known.iter().find(|(known, _)| known == edit) {
            return Ok(course.clone());
        }
        let (mut at, mut course, mut pauses) = (start.clone(), Course::default(), Vec::new());
        let mut stop = courses.pause_after(edit.at + edit.n_deleted).min(self.line.len());
        loop {
            let ending;
            (ending, at) = self.advance(&at, edit, edit.index_after(stop))?;
            let position = edit.index_before(at.position);
            if ending != Ending::Paused || stop == self.line.len() {
                course.error =
                    (ending != Ending::Accepted).then_some(position.min(self.line.len() - 1));
                break;
            }
            if at.position >= edit.at + edit.inserted.len() {
                let pause = (position, at.graph.digest(at.heads.clone()));
                course.add(Checkpoint { position, ..at.clone() });
                if let Some(&index) = courses.pauses.get(&pause) {
                    let (_, earlier) = &courses.known[index];
                    let later = earlier.checkpoints.iter().filter(|it| it.position > position);
                    later.for_each(|it| course.add(it.clone()));
                    course.error = earlier.error;
                    break;
                }
                pauses.push((pause, courses.known.len()));
            }
            stop = courses
                .pause_after(stop + least_stretch(&at, edit.index_after(stop)))
                .min(self.line.len());
        }
        courses.pauses.extend(pauses);
        courses.known.push((edit.clone(), course.clone()));
        Ok(course)
    }

    /// The last checkpoint up to `position`, before which there is no error.
    pub(super) fn pause(&self, start: &Checkpoint, position: usize) -> Result<Checkpoint, Error> {
        let (mut at, mut stop) = (start.clone(), start.position);
        while stop < position {
            stop = position.min(stop + least_stretch(&at, stop).max(USUAL_STRETCH));
            (_, at) = self.advance(&at, &Edit::default(), stop)?;
        }
        Ok(at)
    }

    /// Parses from `start` up to `stop`. Both count the tokens as they are after the edit. Unless the parse pauses,
    /// only the position of the result means anything.
    fn advance(
        &self,
        start: &Checkpoint,
        edit: &Edit,
        stop: usize,
    ) -> Result<(Ending, Checkpoint), Error> {
        let terminal = |index: usize| match index.checked_sub(edit.at) {
            None => self.line.terminal(index),
            Some(rank) if rank < edit.inserted.len() => edit.inserted[rank],
            Some(_) => self.line.terminal(edit.index_before(index)),
        };
        let (tables, mut at) = (self.job.grammar.tables(), start.clone());
        let mut stack = at.graph.only_stack(at.heads.clone());
        if stack.is_none() && self.is_dense.get() {
            (stack, at) = (Some(Vec::new()), self.beginning());
        }
        self.spend((stop - at.position + at.size()) / 4);
        if let Some(stack) = stack {
            let mut tokens: Vec<_> =
                (at.position..stop).map(|it| self.line.engine_token(terminal(it), 0)).collect();
            let keep_stack = |frames: &[_]| (at.graph, at.heads) = Graph::of_frames(tables, frames);
            let (ending, n_parsed, _) =
                self.job.parse_on(&stack, &mut tokens, |_| {}, keep_stack)?;
            at.position += n_parsed;
            if ending != Ending::Paused || at.position == stop || self.is_dense.get() {
                return Ok((ending, at));
            }
        }
        let work_limit = DENSE_WORK * (stop - at.position + at.size()).max(USUAL_STRETCH) as u64;
        let (mut stacks, mut heads) = (self.stacks_at(&at, work_limit), at.heads.clone());
        for position in at.position..stop {
            match stacks.step(heads, terminal(position)) {
                Step::Alive(next) => heads = next,
                Step::Accepted => return Ok((Ending::Accepted, Checkpoint { position, ..at })),
                Step::Dead if !stacks.is_spent() => {
                    return Ok((Ending::Error, Checkpoint { position, ..at }));
                }
                Step::Dead => {
                    self.is_dense.set(true);
                    return self.advance(start, edit, stop);
                }
            }
        }
        Ok((Ending::Paused, Checkpoint::new(stacks.graph.only(heads), stop)))
    }
}

/// How far past `stop` the next stretch must go, if the last one paused at `at`. A stretch starts by copying the
/// stack and by parsing the open conflict again, so it has to be longer than those for the work to stay linear.
fn least_stretch(at: &Checkpoint, stop: usize) -> usize {
    2 * at.size().max(stop - at.position)
}
