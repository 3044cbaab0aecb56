//! Shows what GLR does before each token.

use super::forest::Builder;
use super::{TokenList, observe};
use crate::diagnostic::shown;
use crate::pipeline::Goal;
use crate::position::LineIndex;
use crate::{Error, Grammar, Parser, Position, Tokens};
use std::cell::RefCell;
use std::io::{self, Write};
use umbel_engine::tables::{Action, EOF, Symbol};
use umbel_engine::{Level, Observer, Stretch};

pub(super) fn trace(
    parser: &Parser,
    tokens: &Tokens,
    out: &mut impl Write,
) -> io::Result<Result<(), Error>> {
    let (list, lines) = (TokenList::new(tokens), LineIndex::new(&tokens.text));
    let output = RefCell::new(Output { out, n_levels_written: 0, result: Ok(()) });
    let start = || {
        let mut spans = Builder::new(parser.grammar.tables());
        spans.keeps_steps = false;
        Tracer {
            grammar: &parser.grammar,
            text: &tokens.text,
            list: &list,
            lines: &lines,
            spans,
            output: &output,
        }
    };
    let verdict = observe(parser.job(Goal::Counts), tokens, &list, start).map(drop);
    output.into_inner().result.map(|()| verdict)
}

struct Output<'w> {
    out: &'w mut dyn Write,
    /// A run that starts over in a larger arena must not repeat itself.
    n_levels_written: u32,
    result: io::Result<()>,
}

struct Tracer<'t, 'w> {
    grammar: &'t Grammar,
    text: &'t [u8],
    list: &'t TokenList,
    lines: &'t LineIndex,
    spans: Builder<'t>,
    output: &'t RefCell<Output<'w>>,
}

impl Tracer<'_, '_> {
    fn place(&self, token: u32) -> String {
        let Position { line, column } =
            self.lines.position(self.text, self.list.tokens[token as usize].1.start);
        format!("{line}:{column}")
    }

    fn state(&self, state: u32) -> u32 {
        state / self.grammar.tables().shape.row_width - 1
    }

    fn write(&self, out: &mut dyn Write, level: &Level, token: u32) -> io::Result<()> {
        let (tables, place) = (self.grammar.tables(), self.place(token));
        let action_of = |state| &tables.actions[tables.action_id(state, level.terminal) as usize];
        let branches = |state| match action_of(state) {
            fork if fork.kind == Action::FORK => {
                tables.branches(fork).map(|id| &tables.actions[id as usize]).collect()
            }
            only => vec![only],
        };
        for state in level.heads().filter(|&state| branches(state).len() > 1) {
            let choices: Vec<_> =
                branches(state).into_iter().map(|action| self.grammar.describe(action)).collect();
            writeln!(out, "{place}\tfork\tstate {}: {}", self.state(state), choices.join(" | "))?;
        }
        for item in level.items() {
            let Stretch::Reduction { n_left, .. } = level.stretch(item) else { continue };
            let from = self
                .place(self.spans.records[self.spans.of_item[item as usize] as usize].tokens.start);
            for (rank, step) in level.steps(item).enumerate() {
                let is_root =
                    tables.symbol_of_code(step.code) == tables.shape.root_symbol as Symbol;
                if rank > 0 || (n_left == 0 && !is_root) {
                    let event = if rank > 0 { "merge" } else { "reduce" };
                    writeln!(
                        out,
                        "{place}\t{event}\t{}\tfrom {from}",
                        self.grammar.production(step.code)
                    )?;
                }
            }
        }
        let name = self.grammar.name(level.terminal);
        let text =
            shown(&self.text[self.list.tokens[token as usize].1.clone()]).replace('\t', "\\t");
        for state in level.heads() {
            for action in branches(state) {
                match action.kind {
                    Action::SHIFT => writeln!(out, "{place}\tshift\t{name}\t{text}")?,
                    Action::ERROR => writeln!(
                        out,
                        "{place}\tdead\tstate {} cannot take {name}",
                        self.state(state)
                    )?,
                    Action::ACCEPT => writeln!(out, "{place}\taccept\t{}", self.grammar.name(EOF))?,
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

impl Observer for Tracer<'_, '_> {
    const CHOOSES: bool = false;

    fn level(&mut self, level: &Level) -> bool {
        let (token, output) = (self.spans.next_token, &mut *self.output.borrow_mut());
        let has_room = self.spans.level(level);
        if token == output.n_levels_written {
            output.n_levels_written += 1;
            output.result = self.write(output.out, level, token);
        }
        has_room && output.result.is_ok()
    }

    fn rejoin(&mut self, n_kept: usize, items: impl Iterator<Item = Option<u32>>) {
        self.spans.rejoin(n_kept, items);
    }
}
