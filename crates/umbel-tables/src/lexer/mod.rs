//! The lexer: rules to an ordered NFA, that to a DFA over classes of characters, and that to rows.

mod classes;
mod deeds;
mod dfa;
mod modes;
mod nfa;
mod rows;
mod skim;

pub(crate) use dfa::Dfa;
pub(crate) use modes::Lexer;
pub(crate) use rows::Rows;
