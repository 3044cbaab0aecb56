//! The parser: LALR(1) tables that keep their conflicts.

mod absorb;
mod automaton;
mod fuse;
mod guesses;
mod lookahead;
mod rows;

use crate::analysis::Analysis;
use crate::cfg::Cfg;
use crate::codes::Codes;
use crate::units::Units;
use automaton::Automaton;
use guesses::Guesses;
use lookahead::Lookaheads;
use umbel_engine::tables::Action;
use umbel_grammar::Problem;

pub(crate) struct ParserTables {
    pub cells: Vec<u32>,
    pub actions: Vec<Action>,
    pub forks: Vec<u32>,
    pub start_state: u32,
    pub guesses: Guesses,
}

pub(crate) fn build(
    cfg: &Cfg,
    analysis: &Analysis,
    units: &Units,
    codes: &Codes,
) -> Result<ParserTables, Problem> {
    let automaton = Automaton::new(cfg)?;
    let lookaheads = Lookaheads::new(cfg, analysis, &automaton);
    let mut reductions = lookaheads.reductions(cfg, &automaton);
    // With a cycle there is always a smaller parse, so the argument for pruning fails.
    if !analysis.is_cyclic() {
        absorb::prune(cfg, analysis, &automaton, &lookaheads, &mut reductions);
    }
    let mut rows =
        rows::build(cfg, analysis, units, &automaton, &reductions, codes.first_production);
    fuse::fuse(cfg, codes, &mut rows.cells, &mut rows.actions);
    let guesses = Guesses::new(cfg, analysis, &automaton, &rows.cores, &mut rows.cells);
    let start_state = if cfg.productions.is_empty() { 0 } else { rows::row_offset(cfg, 0) };
    Ok(ParserTables {
        cells: rows.cells,
        actions: rows.actions,
        forks: rows.forks,
        start_state,
        guesses,
    })
}
