//! Looks for edits that let the parse go on past one error.

use super::LOOK_BACK;
use super::completion::Yields;
use super::graph::Heads;
use super::stacks::{Stacks, Step};
use super::tokens::{Edit, TokenLine};
use crate::Grammar;
use rustc_hash::{FxHashMap, FxHashSet};
use umbel_engine::tables::Symbol;

/// How many tokens past the error an edit is tried for. An error sooner than `LEAST_GAIN` is the same one.
const HORIZON: usize = 24;
const LEAST_GAIN: usize = 3;
/// After skipping, a few tokens fit by chance more easily.
const LEAST_GAIN_AFTER_SKIP: usize = 4;
const MAX_EDITS: usize = 12;
/// How many tokens may be put in before the parse goes on, unless the file ends there.
const MAX_INSERTED: usize = 24;

pub(super) struct Search<'s> {
    stacks: Stacks<'s>,
    yields: &'s Yields,
    line: &'s TokenLine<'s>,
    /// The heads before each token, from `first` to the error.
    history: Vec<Heads>,
    first: usize,
    error: usize,
    /// The edits of one token from `searched_from` on that let the parse go on.
    candidates: Vec<Candidate>,
    searched_from: usize,
    trials: Trials<'s>,
}

struct Candidate {
    edit: Edit,
    /// How far the parse gets after it, as far as that can be trusted.
    reached: usize,
    rank: (u64, usize, u8),
    /// Of the stacks at the horizon.
    digest: u64,
}

impl<'s> Search<'s> {
    /// `stacks` are those before the token `first`.
    pub fn new(
        mut stacks: Stacks<'s>,
        yields: &'s Yields,
        line: &'s TokenLine<'s>,
        first: usize,
        error: usize,
    ) -> Option<Self> {
        let mut history = vec![stacks.first_heads()];
        for index in first..error {
            history.push(stacks.step(history.last()?.clone(), line.terminal(index)).heads()?);
        }
        let (candidates, trials) = (Vec::new(), Trials::new(line, error + HORIZON));
        Some(Self {
            stacks,
            yields,
            line,
            history,
            first,
            error,
            candidates,
            searched_from: error + 1,
            trials,
        })
    }

    pub fn work(&self) -> u64 {
        self.stacks.work
    }

    fn heads_at(&self, index: usize) -> Heads {
        self.history[index - self.first].clone()
    }

    pub fn expected(&mut self) -> Vec<Symbol> {
        self.stacks.expected(self.heads_at(self.error))
    }

    /// Whether it has run out of work, so that it may have missed something.
    pub fn is_spent(&self) -> bool {
        self.stacks.is_spent()
    }

    /// Whether the parse takes the tokens from `start` up to `end`.
    fn fits(&mut self, mut heads: Heads, start: usize, end: usize) -> bool {
        let line = self.line;
        self.stacks.trying(|stacks| {
            for index in start..end.min(line.len()) {
                match stacks.step(heads, line.terminal(index)) {
                    Step::Alive(next) => heads = next,
                    ending => return matches!(ending, Step::Accepted),
                }
            }
            true
        })
    }

    /// The best edits of one token from `earliest` on, with one for each state that they lead to.
    pub fn single_edits(&mut self, earliest: usize) -> Vec<Edit> {
        let (line, error) = (self.line, self.error);
        // Two tokens that never go together stop every edit before them.
        let earliest = earliest.max(error.saturating_sub(LOOK_BACK));
        let mut lefts = earliest..(error + LEAST_GAIN - 1).min(line.len() - 1);
        let neighbours = self.yields.neighbours(self.stacks.tables);
        let clash = lefts.rfind(|&it| !neighbours.fit(line.terminal(it), line.terminal(it + 1)));
        while self.searched_from > clash.map_or(earliest, |it| it.min(error)) {
            self.searched_from -= 1;
            if line.entry(self.searched_from).is_some() {
                self.add_candidates_at(self.searched_from);
            }
        }
        let (best, mut seen) =
            (self.candidates.iter().map(|it| it.reached).max(), FxHashSet::default());
        let mut found: Vec<_> =
            self.candidates.iter().filter(|it| Some(it.reached) == best).collect();
        found.sort_by_key(|it| it.rank);
        found.retain(|it| seen.insert(it.digest));
        found.iter().take(MAX_EDITS).map(|it| it.edit.clone()).collect()
    }

    fn add_candidates_at(&mut self, at: usize) {
        let (line, error, heads) = (self.line, self.error, self.heads_at(at));
        let neighbours = self.yields.neighbours(self.stacks.tables);
        // For each number of deleted tokens, the one that comes next. The end of the input is never deleted.
        let nexts = [at, at + 1].map(|it| (it < line.len()).then(|| line.terminal(it)));
        let fits = |inserted: Symbol, next: Option<Symbol>| {
            next.is_some_and(|it| neighbours.fit(inserted, it))
        };
        let mut try_from = |stacks: &mut Stacks, heads: Heads, inserted: Option<Symbol>| {
            for (n_deleted, next) in nexts.into_iter().enumerate().skip(inserted.is_none().into()) {
                if !next.is_some_and(|it| stacks.may_take(heads.clone(), it)) {
                    continue;
                }
                let (reached, digest) = self.trials.run(stacks, heads.clone(), at + n_deleted);
                if reached >= error + LEAST_GAIN {
                    let inserted = Vec::from_iter(inserted);
                    let edit = Edit { at, n_deleted, inserted, least_gain: LEAST_GAIN };
                    let reached = match reached - error {
                        _ if reached == usize::MAX => reached,
                        gain if line.is_balanced_by(&edit, gain) => reached.max(error + HORIZON),
                        gain => error + line.trusted_gain(&edit, gain),
                    };
                    self.candidates.push(Candidate {
                        rank: rank(line, &edit, error),
                        edit,
                        reached,
                        digest,
                    });
                }
            }
        };
        try_from(&mut self.stacks, heads.clone(), None);
        let mut seen = FxHashSet::default();
        for &terminal in self.yields.plainest_first(line.grammar) {
            if !nexts.iter().any(|&next| fits(terminal, next)) {
                continue;
            }
            self.stacks.trying(|stacks| {
                if let Step::Alive(next) = stacks.step(heads.clone(), terminal)
                    && seen.insert(stacks.graph.digest(next.clone()))
                {
                    try_from(stacks, next, Some(terminal));
                }
            });
        }
    }

    /// The cheapest way to close some of what is open, and to skip to where the parse goes on.
    pub fn skip(&mut self) -> Option<Edit> {
        let (line, error, first) = (self.line, self.error, self.heads_at(self.error));
        let mut completion = self.yields.completion(&mut self.stacks, first.clone())?;
        let mut closings = vec![first];
        for &terminal in completion.iter().take(MAX_INSERTED) {
            let Step::Alive(heads) = self.stacks.step(closings.last()?.clone(), terminal) else {
                break;
            };
            closings.push(heads);
        }
        let (mut best, mut partner, mut surplus) = (None, None, line.surplus);
        for next in error..line.len() - 1 {
            let n_cheaper = best.map_or(usize::MAX, |(n_inserted, end): (usize, usize)| {
                (n_inserted + end).saturating_sub(next)
            });
            if n_cheaper == 0 || self.stacks.is_spent() {
                break;
            }
            let end = next + LEAST_GAIN_AFTER_SKIP;
            let mut fits = |heads: &Heads| self.fits(heads.clone(), next, end);
            partner = partner.filter(|&it| it >= next);
            if partner.is_none() {
                best = closings
                    .iter()
                    .take(n_cheaper)
                    .position(&mut fits)
                    .map(|it| (it, next))
                    .or(best);
                match line.bracket(next) {
                    Some((kind, true)) => surplus[kind] += 1,
                    // A bracket that is skipped takes its partner along, unless it may have none.
                    Some((kind, false)) if surplus[kind] <= 0 => {
                        let n_read;
                        (partner, n_read) = line.partner_of(next, kind);
                        self.stacks.work += n_read as u64 / 4;
                    }
                    _ => {}
                }
            }
        }
        let (n_inserted, end) = best.unwrap_or((completion.len(), line.len() - 1));
        completion.truncate(n_inserted);
        Some(Edit { at: error, n_deleted: end - error, inserted: completion, least_gain: 0 })
    }

    /// Skips all the rest, and closes what is open.
    pub fn end_here(&mut self) -> Option<Edit> {
        let heads = self.heads_at(self.error);
        let inserted = self.yields.completion(&mut self.stacks, heads)?;
        Some(Edit {
            at: self.error,
            n_deleted: self.line.len() - 1 - self.error,
            inserted,
            least_gain: 0,
        })
    }

    /// As Bison does: pop until `error` can be shifted, and then drop tokens until one fits.
    pub fn by_error_rules(&mut self) -> Option<Edit> {
        let (line, terminal) = (self.line, self.stacks.tables.shape.error_terminal as Symbol);
        let mut node = self.heads_at(self.error).start;
        let heads = loop {
            match self.stacks.step(node..node + 1, terminal) {
                Step::Alive(heads) => break heads,
                _ => node = self.stacks.below(node).next()?,
            }
        };
        // A node that a reduction has made comes after the heads that it was made from.
        let at = self.first + self.history.partition_point(|heads| heads.start <= node) - 1;
        let end =
            (self.error..line.len()).find(|&next| self.fits(heads.clone(), next, next + 1))?;
        Some(Edit { at, n_deleted: end - at, inserted: vec![terminal], least_gain: 1 })
    }
}

/// How far the parse gets after an edit, and a digest of the stacks there.
type Outcome = (usize, u64);

/// Runs the parse on from many edits, up to one token. Most soon reach the stacks of an earlier one, and end there.
struct Trials<'t> {
    line: &'t TokenLine<'t>,
    end: usize,
    /// For a token and the digest before it, the index of the outcome.
    visited: FxHashMap<(usize, u64), usize>,
    outcomes: Vec<Outcome>,
}

impl<'t> Trials<'t> {
    fn new(line: &'t TokenLine<'t>, end: usize) -> Self {
        let visited = FxHashMap::with_capacity_and_hasher(32 * HORIZON, Default::default());
        Self { line, end, visited, outcomes: Vec::new() }
    }

    fn run(&mut self, stacks: &mut Stacks, mut heads: Heads, start: usize) -> Outcome {
        let outcome = stacks.trying(|stacks| {
            for index in start..self.end.min(self.line.len()) {
                let own = self.outcomes.len();
                let key = (index, stacks.graph.digest(heads.clone()));
                if let Some(&known) = self.outcomes.get(*self.visited.entry(key).or_insert(own)) {
                    return known;
                }
                match stacks.step(heads, self.line.terminal(index)) {
                    Step::Alive(next) => heads = next,
                    Step::Accepted => return (usize::MAX, 0),
                    Step::Dead => return (index, 0),
                }
            }
            (self.end, stacks.graph.digest(heads))
        });
        self.outcomes.push(outcome);
        outcome
    }
}

/// Low for a token that is easily forgotten, and then for a name or a number.
pub(super) fn plainness(grammar: &Grammar, terminal: Symbol) -> u8 {
    match grammar.spelling(terminal).as_bytes() {
        [_, b';' | b',' | b')' | b']' | b'}', _] => 0,
        [b'\'' | b'"', ..] => 3,
        _ => 2,
    }
}

/// Lower for an edit that is more likely what went wrong.
fn rank(line: &TokenLine, edit: &Edit, error: usize) -> (u64, usize, u8) {
    let imbalance = line.surplus_after(edit).iter().map(|it| it.unsigned_abs()).sum();
    let kind = edit
        .inserted
        .first()
        .map_or(1, |&it| plainness(line.grammar, it) + 4 * edit.n_deleted as u8);
    (imbalance, error - edit.at, kind)
}
