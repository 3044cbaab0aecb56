//! The stages that take a batch from bytes to the tokens that the parser sees, in their order.

use super::stages::Stages;
use super::{Executor, Failure, Goal};
use umbel_engine::{N_PASSAGES, Stage, VERIFY_RADIX};

/// Where no part has more pieces than this, no repair is long enough to be worth two more stages.
const MAX_UNSPREAD_PIECES: u32 = 8;

impl<X: Executor> Stages<'_, X> {
    /// The size of a piece for this grammar's lexer, where the processor would like `usual`.
    pub fn lexer_piece_bytes(&self, usual: u32) -> u32 {
        if self.job.grammar.tables().shape.lexes_in_order != 0 { u32::MAX } else { usual }
    }

    /// `most_pieces` is the most that one part has.
    pub fn lex(&mut self, most_pieces: u32) -> Result<(), Failure> {
        let tables = self.job.grammar.tables();
        self.run_on_pieces(Stage::Cut)?;
        self.run_on_pieces(if tables.shape.lexes_in_order != 0 { Stage::LexInOrder } else { Stage::Lex })?;
        if most_pieces > 1 {
            self.stitch_tokens(most_pieces)?;
        }
        // Summaries of pieces are worth making only where other threads can make them.
        let is_shared = most_pieces > 1 && !self.batch.plan.repairs_in_order;
        if tables.shape.indents_later != 0 {
            self.indent(is_shared)?;
        }
        if !tables.token_hooks.is_empty() && !matches!(self.job.goal, Goal::Tokens { .. }) {
            self.apply_hooks(is_shared)?;
        }
        Ok(())
    }

    fn stitch_tokens(&mut self, most_pieces: u32) -> Result<(), Failure> {
        let n_pieces = self.batch.pieces.count();
        let spreads = self.batch.plan.spreads_repairs && most_pieces > MAX_UNSPREAD_PIECES;
        if spreads {
            self.run(Stage::FindPassages, 0, n_pieces * N_PASSAGES)?;
        }
        self.run_on_pieces(Stage::Rejoin)?;
        for round in 0..=(most_pieces - 1).ilog(VERIFY_RADIX) {
            self.run(Stage::Verify, round, n_pieces)?;
        }
        if spreads {
            self.run_on_pieces(Stage::Allot)?;
        }
        self.run_on_pieces(Stage::Repair)
    }

    fn indent(&mut self, is_shared: bool) -> Result<(), Failure> {
        if !is_shared {
            return self.run_on_parts(Stage::IndentInOrder);
        }
        self.run_on_pieces(Stage::OutlineLines)?;
        self.run_on_parts(Stage::FollowLines)?;
        self.run_on_pieces(Stage::Indent)
    }

    fn apply_hooks(&mut self, is_shared: bool) -> Result<(), Failure> {
        let tables = self.job.grammar.tables();
        if !tables.directive_words.is_empty() {
            if is_shared {
                self.run_on_pieces(Stage::SumUpStretches)?;
            }
            self.run_on_parts(Stage::ChooseBranches)?;
        }
        if self.job.grammar.filters_tokens() {
            self.run_on_pieces(Stage::Filter)?;
        }
        if tables.shape.has_imports != 0 {
            self.run_on_pieces(Stage::FindImports)?;
            self.run_on_parts(Stage::ListImports)?;
        }
        if tables.shape.classifies != 0 {
            self.run_on_pieces(Stage::Classify)?;
        }
        Ok(())
    }

    fn run_on_pieces(&mut self, stage: Stage) -> Result<(), Failure> {
        self.run(stage, 0, self.batch.pieces.count())
    }

    fn run_on_parts(&mut self, stage: Stage) -> Result<(), Failure> {
        self.run(stage, 0, self.batch.parts.count())
    }
}
