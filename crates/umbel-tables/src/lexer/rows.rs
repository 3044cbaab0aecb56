//! Lays the DFA out so that one table lookup both ends a token and starts the next.
//!
//! Where an accepting state has no move, its row holds the start state's move instead, to a
//! *fresh* copy of the target. The rows are: the fresh copies, the sink, the start, the rest.

use super::dfa::{Dfa, State};
use super::nfa::Match;
use crate::codes::Codes;
use crate::{IndexSet, too_large};
use umbel_engine::tables::{CharRange, HIDDEN_TAG, LEX_FIRST_CLASS, LEX_HIGH_BYTE, NO_TAG};
use umbel_grammar::Problem;

const MAX_CELLS: usize = 1 << 24;

pub(crate) struct Rows {
    pub cells: Vec<u32>,
    pub byte_columns: Vec<u32>,
    pub char_ranges: Vec<CharRange>,
    pub width: u32,
    pub start: u32,
    pub sink: u32,
}

#[derive(Clone, Copy)]
enum Move {
    To(u32),
    Dead,
    /// It depends on which character the byte is part of.
    Undecided,
}

impl Rows {
    pub fn new(dfa: &Dfa, codes: &Codes) -> Result<Self, Problem> {
        let stretches = &dfa.classes.stretches;
        let (ascii, wide) =
            stretches.split_at(stretches.partition_point(|&(first, _)| first < 0x80));
        let wide_classes: IndexSet<usize> = wide.iter().map(|&(_, class)| class).collect();
        let wide_target = |state: &State| {
            let target = state.targets[wide_classes[0]];
            wide_classes.iter().all(|&class| state.targets[class] == target).then_some(target)
        };
        let moves = |state: &State| -> Vec<Move> {
            let high_byte = match wide_target(state) {
                Some(None) => Move::Dead,
                Some(Some(next)) if wide_target(&dfa.states[next as usize]) == Some(Some(next)) => {
                    Move::To(next)
                }
                _ => Move::Undecided,
            };
            std::iter::once(high_byte)
                .chain(state.targets.iter().map(|it| it.map_or(Move::Dead, Move::To)))
                .collect()
        };
        let first_moves = moves(&dfa.states[0]);
        let fresh: IndexSet<u32> = first_moves
            .iter()
            .filter_map(|first| if let Move::To(next) = first { Some(*next) } else { None })
            .collect();

        let width = LEX_FIRST_CLASS + dfa.classes.len;
        if (fresh.len() + 2 + dfa.states.len()) * width > MAX_CELLS {
            return Err(too_large(&format!("more than {MAX_CELLS} lexer table cells")));
        }
        let row_at = |index: usize| (index * width) as u32;
        let sink = row_at(fresh.len());
        let tag = |accepts: Option<Match>| {
            accepts.map_or(NO_TAG, |found| {
                codes.tag(found.terminal) | if found.is_hidden { HIDDEN_TAG } else { 0 }
            })
        };
        let row = |state: &State| -> Vec<u32> {
            let targets = moves(state).into_iter().zip(&first_moves).map(|pair| match pair {
                (Move::To(next), _) => row_at(fresh.len() + 2 + next as usize),
                (Move::Dead, Move::To(next)) if state.accepts.is_some() => {
                    fresh.get_index_of(next).map_or(sink, row_at)
                }
                _ => sink,
            });
            [tag(state.accepts), tag(state.accepts_at_eof)].into_iter().chain(targets).collect()
        };
        // A rule that matches the empty text makes no token of it.
        let start =
            State { targets: dfa.states[0].targets.clone(), accepts: None, accepts_at_eof: None };

        let mut cells: Vec<u32> =
            fresh.iter().flat_map(|&state| row(&dfa.states[state as usize])).collect();
        cells.extend((0..width).map(|column| if column < LEX_HIGH_BYTE { NO_TAG } else { sink }));
        cells.extend(std::iter::once(&start).chain(&dfa.states).flat_map(row));

        let ascii_column = |byte| {
            LEX_FIRST_CLASS + ascii[ascii.partition_point(|&(first, _)| first <= byte) - 1].1
        };
        let byte_column =
            |byte| if byte < 0x80 { ascii_column(byte) } else { LEX_HIGH_BYTE } as u32;
        Ok(Self {
            cells,
            byte_columns: (0..256).map(byte_column).collect(),
            char_ranges: wide
                .iter()
                .map(|&(first, class)| CharRange {
                    first,
                    column: (LEX_FIRST_CLASS + class) as u32,
                })
                .collect(),
            width: width as u32,
            start: row_at(fresh.len() + 1),
            sink,
        })
    }
}
