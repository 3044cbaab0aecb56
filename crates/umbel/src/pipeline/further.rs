//! Finishes a text that its batch did not, on the CPU: by GLR, or by a second method if GLR takes too long.
//!
//! Nobody can tell beforehand which will be faster. So the two take turns with limits on their steps, and together
//! cost a small multiple of the better one.

use super::cpu::Cpu;
use super::session::{Results, Session};
use super::{Failure, FirstError, Goal, Job};
use crate::ambiguity::{Dense, TokenList};
use crate::columns::Stretch;
use crate::descent::{Descent, Finding};
use crate::{Error, Tokens};
use umbel_engine::tables::EOF;
use umbel_engine::{Ending, Outcome, Tally};

/// Where the tables have a chart, GLR stops after so many steps to see whether that would be faster.
const STEPS_BEFORE_CHART: u64 = 50_000;

/// Where they have rules for a search, GLR's first turn has so many steps, and so many more for each byte. Its
/// memory grows with the steps of a conflict, so they are no more than ordinary text needs.
const STEPS_BEFORE_SEARCH: u64 = 1_000_000;
const STEPS_PER_BYTE_BEFORE_SEARCH: u64 = 2;
/// How many steps the search gets for each of GLR's. They are quicker, and take less memory.
const SEARCH_STEPS_PER_STEP: u64 = 16;
/// Each turn is this many times as long as the one before.
const TURN_GROWTH: u64 = 4;

/// What became of a text that its batch did not finish.
pub(super) enum Further {
    Glr(Results),
    Tree { stretch: Stretch, tally: Tally, is_on_gpu: bool },
    Error(FirstError),
}

pub(super) fn is_final(outcome: &Outcome) -> bool {
    !matches!(outcome.ending, Ending::Full | Ending::Spent)
}

impl Job<'_> {
    /// The steps after which GLR first stops for a second method, on a text of this length.
    pub(super) fn first_turn(&self, len: usize) -> u64 {
        let tables = self.grammar.tables();
        let usual = if self.goal.only_lexes() {
            None
        } else if !tables.chart_symbols.is_empty() {
            Some(STEPS_BEFORE_CHART)
        } else {
            let steps = STEPS_BEFORE_SEARCH + STEPS_PER_BYTE_BEFORE_SEARCH * len as u64;
            (!tables.descent_nodes.is_empty()).then_some(steps)
        };
        let tuned = self.runtime.options.tuning.steps_before_chart;
        usual.map_or(u64::MAX, |usual| tuned.unwrap_or(usual))
    }

    pub(super) fn take_further(&self, text: &[u8]) -> Result<Further, Error> {
        let (tables, first_turn) = (self.grammar.tables(), self.first_turn(text.len()));
        if first_turn != u64::MAX && !tables.chart_symbols.is_empty() {
            return self.take_turns_with_chart(text);
        }
        let results = self.run_alone(text, first_turn)?;
        if first_turn == u64::MAX || is_final(&results.only()) {
            return Ok(Further::Glr(results));
        }
        self.take_turns_with_search(text, results)
    }

    /// GLR gets as long as the chart would take, so the two together take at most twice as long as the better one.
    fn take_turns_with_chart(&self, text: &[u8]) -> Result<Further, Error> {
        if let Some(dense) = Dense::new(*self, &self.lex_again(text)?) {
            let steps = self.runtime.options.tuning.steps_before_chart.unwrap_or(dense.cost());
            let results = self.run_alone(text, steps)?;
            if is_final(&results.only()) {
                return Ok(Further::Glr(results));
            } else if let Some((entries, tally)) = dense.parse()? {
                let stretch = Stretch::of_entries(self.grammar, &entries);
                return Ok(Further::Tree { stretch, tally, is_on_gpu: dense.is_on_gpu() });
            }
        }
        // A chart does not know where an error is.
        Ok(Further::Glr(self.run_alone(text, u64::MAX)?))
    }

    /// `results` are those of GLR's first turn. The search goes on where it stopped, while GLR has to start over.
    fn take_turns_with_search(&self, text: &[u8], mut results: Results) -> Result<Further, Error> {
        // GLR has just filled its arena, which the search has no use for.
        drop(self.runtime.take_buffers());
        let tokens = self.lex_again(text)?;
        let (list, mut terminals) = (TokenList::new(&tokens), tokens.terminals());
        terminals.push(EOF);
        drop(tokens);
        let mut descent = Descent::new(self.grammar.tables(), &list, &terminals);
        let (mut turn, limit) = (self.first_turn(text.len()), self.step_limit(text.len()));
        // However short GLR's first turn has been tuned to be, the search gets its usual one.
        let least = SEARCH_STEPS_PER_STEP * STEPS_BEFORE_SEARCH;
        loop {
            self.runtime.go_on()?;
            match descent.run(turn.saturating_mul(SEARCH_STEPS_PER_STEP).max(least).min(limit)) {
                Some(Finding::Tree(entries, tally)) => {
                    let stretch = Stretch::of_entries(self.grammar, &entries);
                    return Ok(Further::Tree { stretch, tally, is_on_gpu: false });
                }
                Some(Finding::Error(error)) => return Ok(Further::Error(error)),
                None if turn >= limit => return Ok(Further::Glr(results)),
                None => turn = turn.max(1).saturating_mul(TURN_GROWTH),
            }
            results = self.run_alone(text, turn)?;
            if is_final(&results.only()) {
                return Ok(Further::Glr(results));
            }
        }
    }

    /// The tokens that the parser sees.
    pub fn lex_again<'t>(&self, text: &'t [u8]) -> Result<Tokens<'t>, Error> {
        Ok(Self::new(self.runtime, self.grammar, Goal::Counts).run_one(text.into())?.into_tokens())
    }

    fn run_alone(&self, text: &[u8], work_limit: u64) -> Result<Results, Failure> {
        let goal = if self.goal == Goal::DeviceTrees { Goal::Trees } else { self.goal };
        let job = Self { goal, work_limit: self.step_limit(text.len()).min(work_limit), ..*self };
        let run_on = |cpu: Cpu| {
            let is_shared = cpu.is_shared();
            let run = || Ok::<_, Failure>(Session::new(job, cpu).run_windows(text, true)?.0);
            if is_shared { self.runtime.threads.enter(run) } else { run() }
        };
        let results = run_on(Cpu::new(&job, text.len()))?;
        // A core that has been tuned to parse in items gives up on a failed group, as a GPU does.
        if self.runtime.options.tuning.cell_len.is_some() && !is_final(&results.only()) {
            return run_on(Cpu::new(&job, text.len()).without_items());
        }
        Ok(results)
    }
}
