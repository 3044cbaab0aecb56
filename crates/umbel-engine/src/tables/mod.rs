//! The layout of a grammar's tables, defined once for the builder and the engine.
//!
//! A state, of the lexer or of the parser, is the offset of its row in that automaton's cells.
//! Symbols number the terminals first and the nonterminals after them.

mod brackets;
mod chart;
mod descent;
mod hooks;
mod image;
mod lexer;
mod lookup;
mod parser;
mod predicates;
mod tree;
mod validate;

pub use brackets::Bracket;
pub use chart::{ChartPart, ChartSymbol, ChartTerm};
pub use descent::DescentNode;
pub use hooks::{AsciiSet, Delimiter, DirectiveWord, HookText, Retyping, TokenHooks};
pub use image::{ImageError, ImageWord, Tables};
pub use lexer::{
    CharRange, HIDDEN_TAG, LEX_EFFECTS, LEX_FIRST_CLASS, LEX_HIGH_BYTE, LEX_MODE, LEX_TAG,
    LEX_TAG_AT_EOF, LEX_THREADS, LexNode, MAX_SKIM_STATES, Mode, NO_TAG, effect,
};
pub use parser::{
    Action, COMPACT_ROW_WIDTH, CutMasks, Guess, KernelItem, Production, Restriction,
    TEMPLATE_CHILD, TEMPLATE_END,
};
pub use predicates::{Indentation, Test, deed};
pub use tree::{CodeInfo, LabelNode, LabelledRule, SymbolInfo};

use bytemuck::{Pod, Zeroable};

/// A terminal or a nonterminal, and its column in a parser row.
pub type Symbol = u16;

/// The terminal at the end of the input. Shifting it consumes nothing.
pub const EOF: Symbol = 0;

/// Follows a token too long for its code to give its length, and holds the token's end offset.
pub const LONG_TOKEN_END: Symbol = 1;

/// A character that no lexer rule matches. No parser state accepts it.
pub const UNMATCHED: Symbol = 2;

/// The number of terminals that every grammar has.
pub const N_RESERVED_TERMINALS: Symbol = 3;

/// The scalars of a grammar's tables.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// For each tier, best first, the [`Guess`]es that belong to it.
    pub guess_tiers: [u64; 3],
    /// The number of terminals.
    pub n_terminals: u32,
    /// The number of terminals and nonterminals.
    pub n_symbols: u32,
    /// The number of cells in a parser row. A full one has a cell for each symbol, and then a zero,
    /// which shifts use as their goto. Every row ends with the symbol that leads to its state.
    pub row_width: u32,
    /// Nonzero if the actions' counts of nodes are exact.
    pub counts_nodes: u32,
    /// The number of cells in a lexer row.
    pub lex_width: u32,
    /// Nonzero if a token can depend on more than the text from its start: on a mode, on a line
    /// break before it, or on text that the token before gave back.
    pub has_context: u32,
    /// The lexer state for what only the scanner can decide. States below it are *fresh*: entering
    /// one ends a token, and starts the next with the same byte.
    pub lex_sink: u32,
    /// The longest token whose code gives its length.
    pub max_token_len: u32,
    /// The tag of a character that nothing matches.
    pub unmatched_tag: u32,
    /// The tag of the end of the input.
    pub eof_tag: u32,
    /// Codes from here on are productions. Just before it there is one for each terminal, as a missing token.
    pub first_production_code: u32,
    /// From here on there is a *plain* code for each nonterminal: a node whose children are all stored.
    pub first_plain_code: u32,
    /// Nonzero if GLR may drop a stack that another dominates.
    pub can_dominate: u16,
    /// Nonzero if GLR may take finished subtrees as leaves. Where left recursion is hidden, a choice can depend on
    /// what is within one, and the tree would then depend on what the memo holds.
    pub can_tape: u16,
    /// The parser's first state; zero in a grammar with no parser rules.
    pub start_state: u32,
    /// The hidden nonterminal above the start rule.
    pub root_symbol: u32,
    /// Nonzero if some nonterminal derives itself.
    pub is_cyclic: u32,
    /// Nonzero for a Bison grammar, which prefers a longer child where ANTLR compares decisions,
    /// and reports the ambiguities that it has not settled.
    pub is_bison: u32,
    /// Bison's `error` token, which no text can stand for; `u32::MAX` in other grammars.
    pub error_terminal: u32,
    /// For a Bison grammar, its shift/reduce and reduce/reduce conflicts.
    pub conflicts: [u32; 2],
    /// How many of the chart's symbols are sets of terminals.
    pub n_chart_leaves: u64,
    /// Two if an empty token can come before one that is not, and else one.
    pub slots_per_byte: u64,
    /// One if the lexer has a state that its matches depend on.
    pub lexer_has_state: u32,
    /// One if tokens have variants for the parser's predicates.
    pub classifies: u32,
    /// One if a predicate can ask about the names that a file imports.
    pub has_imports: u32,
    /// One if the tokens of indentation are made after lexing, from the kinds of the others.
    pub indents_later: u32,
}
