//! The stages that take a batch from bytes to the tokens that the parser sees, in their order.

use super::stages::Stages;
use super::{Executor, Failure, Goal};
use umbel_engine::{N_PASSAGES, SKIM_GROUP_PIECES, Stage, VERIFY_RADIX};

/// Where no part has more pieces than this, no repair is long enough to be worth two more stages.
const MAX_UNSPREAD_PIECES: u32 = 8;
/// Each round of forecasting a lexer's state mends at least one more piece of each run of wrong ones.
const N_FORECASTS: u32 = 3;

impl<X: Executor> Stages<'_, X> {
    /// The size of a piece for this grammar's lexer, where the processor would like `usual`.
    pub fn lexer_piece_bytes(&self, usual: u32, repairs_in_order: bool) -> u32 {
        let tables = self.job.grammar.tables();
        // A wrong guess of a state means lexing twice, which one thread would gain nothing from. And pieces do not hand
        // their indentation on.
        let takes_files_whole = repairs_in_order || !tables.indentation.is_empty();
        if tables.shape.lexer_has_state != 0 && takes_files_whole { u32::MAX } else { usual }
    }

    /// `most_pieces` is the most that one part has.
    pub fn lex(&mut self, most_pieces: u32) -> Result<(), Failure> {
        let tables = self.job.grammar.tables();
        self.run_on_pieces(Stage::Cut)?;
        if self.batch.skims() && most_pieces > 1 {
            self.skim(most_pieces)?;
        }
        let has_state = tables.shape.lexer_has_state != 0;
        self.run_on_pieces(if has_state { Stage::LexWithState } else { Stage::Lex })?;
        let spreads = self.batch.plan.spreads_repairs && most_pieces > MAX_UNSPREAD_PIECES;
        if spreads {
            self.run(Stage::FindPassages, 0, self.batch.pieces.count() * N_PASSAGES)?;
        }
        if most_pieces > 1 && has_state {
            self.settle_states()?;
        } else if most_pieces > 1 {
            self.stitch_tokens(most_pieces, spreads)?;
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

    fn skim(&mut self, most_pieces: u32) -> Result<(), Failure> {
        self.run(Stage::Skim, 0, self.batch.n_skims())?;
        if most_pieces > SKIM_GROUP_PIECES {
            self.run(Stage::JoinSkims, 0, self.batch.n_skims())?;
        }
        self.run_on_pieces(Stage::FollowSkims)
    }

    fn settle_states(&mut self) -> Result<(), Failure> {
        for _ in 0..N_FORECASTS {
            self.run_on_parts(Stage::Forecast)?;
            self.run_on_pieces(Stage::LexWithState)?;
        }
        self.run_on_parts(Stage::Settle)
    }

    fn stitch_tokens(&mut self, most_pieces: u32, spreads: bool) -> Result<(), Failure> {
        self.run_on_pieces(Stage::Rejoin)?;
        for round in 0..=(most_pieces - 1).ilog(VERIFY_RADIX) {
            self.run(Stage::Verify, round, self.batch.pieces.count())?;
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
