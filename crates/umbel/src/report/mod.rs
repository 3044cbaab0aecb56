//! What a grammar's author wants to know of it.

mod conflicts;
mod derivation;
mod lint;
mod samples;

pub use conflicts::{Conflict, Example};

use crate::{Diagnostic, Error, Grammar};

/// A grammar's sizes, conflicts and dead parts.
///
/// ```
/// let grammar = umbel::Grammar::from_bison("%% e : e '+' e | 'n' ; spare : 'x' ;")?;
/// let report = grammar.report()?;
/// assert_eq!(report.conflicts[0].examples[0].input, "n + n • + n");
/// assert_eq!(report.warnings[0].message(), "rule `spare` is never used");
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The start rule, unless the grammar is only a lexer.
    pub start: Option<String>,
    /// Each count with its name: tokens, rules, states and the bytes of the tables.
    pub sizes: Vec<(&'static str, usize)>,
    /// The places where one token of lookahead leaves a choice, after precedence.
    pub conflicts: Vec<Conflict>,
    /// Unused and unproductive rules, and tokens that can never match.
    pub warnings: Vec<Diagnostic>,
}

impl Grammar {
    /// Examines the grammar.
    pub fn report(&self) -> Result<Report, Error> {
        let (tables, samples) = (self.tables(), samples::shortest_tokens(self.tables()));
        let (start, n_tokens, n_rules, warnings) = self.with_model(|model, start| {
            (
                start.map(|it| model.rules[it].name.clone()),
                model.tokens.len() - 1,
                model.rules.len(),
                lint::warnings(model, start, &samples),
            )
        })?;
        let sizes = vec![
            ("tokens", n_tokens),
            ("rules", n_rules),
            ("productions", tables.production_codes().len()),
            ("lexer states", tables.lex_cells.len() / tables.shape.lex_width as usize),
            ("parser states", tables.cells.len() / tables.shape.row_width as usize),
            ("table bytes", size_of_val(self.image())),
        ];
        let conflicts = if self.has_parser_rules() {
            conflicts::find(&self.with_conflicts()?, &samples)
        } else {
            Vec::new()
        };
        Ok(Report { start, sizes, conflicts, warnings })
    }
}
