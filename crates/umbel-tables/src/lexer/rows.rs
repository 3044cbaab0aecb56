//! Lays the DFA out so that one table lookup both ends a token and starts the next.
//!
//! Where an accepting state has no move, its row holds the start state's move instead, to a
//! *fresh* copy of the target. The rows are: the fresh copies, the sink, the starts, the rest.
//!
//! A token that does more than set the mode ends in the sink instead, so that the scanner takes it.
//!
//! A state that tests for the start of the file has the moves and the match of the state that follows elsewhere. Only
//! the scanner reads a file's first token, and it makes the test first.

use super::deeds::answer_after_start;
use super::dfa::{Dfa, State};
use super::nfa::Match;
use super::skim;
use crate::codes::Codes;
use crate::lexer::Lexer;
use crate::{IndexSet, terminal_of, too_large};
use rustc_hash::FxHashMap;
use umbel_engine::Thread;
use umbel_engine::tables::{
    CharRange, HIDDEN_TAG, LEX_FIRST_CLASS, LEX_HIGH_BYTE, LexNode, Mode, NO_TAG, effect,
};
use umbel_grammar::{Code, Effect, Problem};

const MAX_CELLS: usize = 1 << 24;

pub(crate) struct Rows {
    pub cells: Vec<u32>,
    pub byte_columns: Vec<u32>,
    pub char_ranges: Vec<CharRange>,
    pub width: u32,
    pub modes: Vec<Mode>,
    pub skim_states: Vec<u32>,
    pub effects: Vec<u32>,
    pub sink: u32,
    pub has_empty_tokens: bool,
    pub nodes: Vec<LexNode>,
    pub sets: Vec<u32>,
    pub threads: Vec<Thread>,
}

/// A start that needs more predicates than this is left to the scanner.
const MAX_LEADING_TESTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    To(u32),
    Dead,
    /// It depends on a predicate, or on which character the byte is part of.
    Undecided,
}

impl Rows {
    pub fn new(lexer: &Lexer, dfa: &Dfa, code: &Code, codes: &Codes) -> Result<Self, Problem> {
        if lexer.modes.len() > 256 {
            return Err(too_large("more than 256 lexer modes"));
        }
        let stretches = &dfa.classes.stretches;
        let (ascii, wide) =
            stretches.split_at(stretches.partition_point(|&(first, _)| first < 0x80));
        let wide_classes: IndexSet<usize> = wide.iter().map(|&(_, class)| class).collect();
        let moves = |state: &State| moves(dfa, &wide_classes, state);
        let start_moves: Vec<_> = (dfa.starts.iter().flatten())
            .map(|&start| agreed_moves(dfa, code, start, &moves, MAX_LEADING_TESTS))
            .collect();
        let first_moves = past_empty_matches(dfa, &start_moves);
        let target_of = |first: &Move| if let Move::To(next) = first { Some(*next) } else { None };
        let fresh: IndexSet<u32> = first_moves.iter().flatten().filter_map(target_of).collect();
        let first_row = fresh.len() + 1 + 2 * dfa.starts.len();
        let ascii_class = |byte| ascii[ascii.partition_point(|&(first, _)| first <= byte) - 1].1;
        let (effects, effect_starts) = encode(&dfa.nfa.effects);
        let (mut threads, mut thread_starts) = (Vec::new(), FxHashMap::default());
        for State { calling, .. } in dfa.states.iter().filter(|it| !it.calling.is_empty()) {
            threads.push(Thread { node: calling.len() as u32, ..Thread::default() });
            thread_starts.insert(calling, threads.len() as u32);
            threads.extend(calling);
        }

        let width = LEX_FIRST_CLASS + dfa.classes.len;
        if (first_row + dfa.states.len()) * width > MAX_CELLS {
            return Err(too_large(&format!("more than {MAX_CELLS} lexer table cells")));
        }
        let row_at = |index: usize| (index * width) as u32;
        let sink = row_at(fresh.len());
        let (has_calls, mut test_starts) = (!threads.is_empty(), FxHashMap::default());
        for test @ (way, after) in dfa.states.iter().filter_map(|it| it.test) {
            let words = [0, way, row_at(first_row + after[0]), row_at(first_row + after[1])];
            test_starts.insert(test, threads.len() as u32 + 1);
            threads.extend(words.map(|node| Thread { node, ..Thread::default() }));
        }
        let tag = |accepts: Option<Match>| {
            accepts.map_or(NO_TAG, |found| {
                codes.tag(found.terminal) | if found.is_hidden { HIDDEN_TAG } else { 0 }
            })
        };
        let row = |state: &State, moves: Vec<Move>, needs_scanner: bool| -> Vec<u32> {
            let mode_after =
                state.accepts.and_then(|found| match dfa.nfa.effects[found.effects][..] {
                    [] => Some(state.mode),
                    [Effect::SetMode(mode)] => Some(mode),
                    _ => None,
                });
            let goes_on = mode_after.is_some() && !needs_scanner && state.calling.is_empty();
            let mode_after = mode_after.unwrap_or(state.mode);
            let targets = moves
                .into_iter()
                .zip(&first_moves[2 * mode_after + usize::from(state.is_after_break)])
                .map(|pair| match pair {
                    (Move::To(next), _) => row_at(first_row + next as usize),
                    (Move::Dead, Move::To(next)) if goes_on => {
                        fresh.get_index_of(next).map_or(sink, row_at)
                    }
                    _ => sink,
                });
            let effects = effect_starts[state.accepts.map_or(0, |found| found.effects)];
            [
                tag(state.accepts),
                tag(state.accepts_at_eof),
                effects,
                state
                    .test
                    .map_or(thread_starts.get(&state.calling), |it| test_starts.get(&it))
                    .copied()
                    .unwrap_or(0),
                mode_after as u32,
            ]
            .into_iter()
            .chain(targets)
            .collect()
        };
        let row_of = |index: u32| {
            let index = index as usize;
            let state =
                State { test: dfa.states[index].test, ..after_start(dfa, code, index).clone() };
            row(&state, moves(&state), false)
        };
        // An empty match would get nowhere unless it changes the mode.
        let changes_mode = |found: &Match| {
            dfa.nfa.effects[found.effects]
                .iter()
                .any(|it| matches!(it, Effect::SetMode(_) | Effect::PushMode(_) | Effect::PopMode))
        };
        let start_of = |&index: &usize| State {
            accepts: dfa.states[index].accepts.filter(changes_mode),
            ..dfa.states[index].clone()
        };
        let starts: Vec<State> = dfa.starts.iter().flatten().map(start_of).collect();
        let has_empty_tokens =
            starts.iter().any(|it| it.accepts.is_some_and(|found| !found.is_hidden));

        let mut cells: Vec<u32> = fresh.iter().copied().flat_map(row_of).collect();
        cells.extend(
            [NO_TAG, NO_TAG, 0, 0, 0].into_iter().chain(std::iter::repeat(sink)).take(width),
        );
        cells.extend(
            starts.iter().zip(start_moves).flat_map(|(start, moves)| row(start, moves, true)),
        );
        cells.extend((0..dfa.states.len() as u32).flat_map(row_of));
        let modes = lexer.modes.iter().enumerate().map(|(mode, at_eof)| Mode {
            starts: [0, 1].map(|side| row_at(fresh.len() + 1 + 2 * mode + side)),
            eof_tag: at_eof.map_or(NO_TAG, |token| codes.tag(terminal_of(token) as u16)),
        });
        let within_prose = skim::states_within_prose(dfa, ascii_class).filter(|_| !lexer.has_state);
        let skim_states = within_prose.map_or(Vec::new(), |states| {
            let within_tokens = states.into_iter().map(|index| row_at(first_row + index));
            modes.clone().map(|mode| mode.starts[1]).chain(within_tokens).collect()
        });

        let (mut nodes, mut sets, set_words) = (Vec::new(), Vec::new(), width.div_ceil(32));
        if has_calls {
            sets.resize(dfa.classes.of_set.len() * set_words, 0);
            for (words, classes) in sets.chunks_mut(set_words).zip(&dfa.classes.of_set) {
                let columns = classes.ones().map(|class| LEX_FIRST_CLASS + class);
                columns.for_each(|column| words[column / 32] |= 1 << (column % 32));
            }
            nodes.extend(dfa.nfa.nodes.iter().map(|&node| match node.kind {
                LexNode::CHARS => LexNode { argument: node.argument * set_words as u32, ..node },
                LexNode::ACCEPT => {
                    let found = dfa.nfa.matches[node.argument as usize];
                    LexNode {
                        argument: tag(Some(found)),
                        next: effect_starts[found.effects],
                        ..node
                    }
                }
                _ => node,
            }));
        }

        let ascii_column = |byte| LEX_FIRST_CLASS + ascii_class(byte);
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
            modes: modes.collect(),
            skim_states,
            effects,
            sink,
            has_empty_tokens,
            nodes,
            sets,
            threads,
        })
    }
}

/// The move for any byte above ASCII, and then one for each class.
fn moves(dfa: &Dfa, wide_classes: &IndexSet<usize>, state: &State) -> Vec<Move> {
    let wide_target = |state: &State| {
        let target = state.targets[wide_classes[0]];
        wide_classes.iter().all(|&class| state.targets[class] == target).then_some(target)
    };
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
}

/// The state that a state stands for in a token that does not start the file: the one past its tests of just that.
fn after_start<'d>(dfa: &'d Dfa, code: &Code, index: usize) -> &'d State {
    let next = |state: &&State| {
        let (way, after) = state.test?;
        Some(&dfa.states[after[usize::from(!answer_after_start(code, way as usize)?)]])
    };
    let states = std::iter::successors(Some(&dfa.states[index]), next);
    states.take(MAX_LEADING_TESTS).last().unwrap_or(&dfa.states[index])
}

/// The moves of a start that are the same however its predicates turn out, after the start of the file.
fn agreed_moves(
    dfa: &Dfa,
    code: &Code,
    index: usize,
    moves: &impl Fn(&State) -> Vec<Move>,
    n_tests: usize,
) -> Vec<Move> {
    let state = after_start(dfa, code, index);
    match state.test {
        None if state.calling.is_empty() => moves(state),
        Some((_, after)) if n_tests > 0 => {
            let [holding, failing] =
                after.map(|next| agreed_moves(dfa, code, next, moves, n_tests - 1));
            let agree = |(first, second)| if first == second { first } else { Move::Undecided };
            holding.into_iter().zip(failing).map(agree).collect()
        }
        _ => vec![Move::Undecided; 1 + dfa.classes.len],
    }
}

/// Where a start has no move but a hidden empty match that only sets the mode, gives it that mode's move.
fn past_empty_matches(dfa: &Dfa, start_moves: &[Vec<Move>]) -> Vec<Vec<Move>> {
    let mut all = start_moves.to_vec();
    for (index, &start) in dfa.starts.iter().flatten().enumerate() {
        if let Some(found) = dfa.states[start].accepts.filter(|found| found.is_hidden)
            && let [Effect::SetMode(mode)] = dfa.nfa.effects[found.effects][..]
        {
            let pairs = all[index].iter_mut().zip(&start_moves[2 * mode + index % 2]);
            pairs.filter(|(own, _)| **own == Move::Dead).for_each(|(own, other)| *own = *other);
        }
    }
    all
}

/// The lists of effects end to end, and where each starts.
fn encode(lists: &IndexSet<Vec<Effect>>) -> (Vec<u32>, Vec<u32>) {
    let (mut words, mut starts) = (Vec::new(), Vec::new());
    for list in lists {
        starts.push(words.len() as u32);
        for effect in list {
            words.push(match *effect {
                Effect::Act(deed, _) => effect::ACT | u32::from(crate::hooks::bit_of(deed)),
                Effect::SetMode(mode) => effect::SET_MODE | mode as u32,
                Effect::PushMode(mode) => effect::PUSH_MODE | mode as u32,
                Effect::PopMode => effect::POP_MODE,
                Effect::NoteLineStart => effect::NOTE_LINE_START,
                Effect::Delimit(index) => effect::DELIMIT | u32::from(index),
                Effect::More => effect::MORE,
                Effect::SetChannel { is_hidden } => effect::SET_CHANNEL | u32::from(is_hidden),
                Effect::Keep(len) => effect::KEEP | u32::from(len),
                Effect::GiveBack(len) => effect::GIVE_BACK | u32::from(len),
            });
            if let Effect::Act(_, way) = *effect {
                words.push(crate::hooks::way_of(way) + 1);
            }
        }
        words.push(0);
    }
    (words, starts)
}
