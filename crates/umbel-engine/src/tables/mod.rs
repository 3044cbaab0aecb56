//! The layout of a grammar's tables, defined once for the builder and the engine.
//!
//! A state, of the lexer or of the parser, is the offset of its row in that automaton's cells.
//! Symbols number the terminals first and the nonterminals after them.

mod hooks;
mod image;
mod tests;
mod validate;

pub use hooks::{AsciiSet, Delimiter, DirectiveWord, HookText, Retyping, TokenHooks};
pub use image::{ImageError, ImageWord, Tables};
pub use tests::{Indentation, Test, deed};

use crate::Entry;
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

/// A compact parser row has the start of its pattern and of its values for terminals, the same for
/// nonterminals, and its symbol. No full row is this short.
pub const COMPACT_ROW_WIDTH: u32 = 5;

/// Set in a token's tag when the parser must not see it.
pub const HIDDEN_TAG: u32 = 1 << 31;
/// In place of a tag, in a lexer state that accepts nothing.
pub const NO_TAG: u32 = u32::MAX;

/// The lexer column with the tag of the token that ends in this state. A tag is a terminal above
/// a code, and the token's length is added to it.
pub const LEX_TAG: usize = 0;
/// Like [`LEX_TAG`], where the input ends here.
pub const LEX_TAG_AT_EOF: usize = 1;
/// The lexer column with the start of that token's list in `lex_effects`; zero if it has none.
pub const LEX_EFFECTS: usize = 2;
/// The lexer column with one more than the start of the state's threads in `lex_threads`, if some of
/// them are at a call. The DFA ends in such a state, and the NFA goes on. Otherwise zero.
pub const LEX_THREADS: usize = 3;
/// The lexer column with the mode after a token that the inner loop ends in this state.
pub const LEX_MODE: usize = 4;
/// The lexer column for any byte above ASCII. It leads to the sink unless all such characters,
/// and any number of them, lead to one state.
pub const LEX_HIGH_BYTE: usize = 5;
/// The first lexer column that stands for a class of characters.
pub const LEX_FIRST_CLASS: usize = 6;

/// What a token does to the lexer: a kind, with its argument in the low 16 bits.
pub mod effect {
    /// Goes to a mode.
    pub const SET_MODE: u32 = 1 << 16;
    /// Saves the mode, and goes to another.
    pub const PUSH_MODE: u32 = 2 << 16;
    /// Goes back to the mode saved last.
    pub const POP_MODE: u32 = 3 << 16;
    /// Keeps only so many bytes of the match.
    pub const KEEP: u32 = 4 << 16;
    /// Gives so many bytes at the end of the match back.
    pub const GIVE_BACK: u32 = 5 << 16;
    /// Makes no token, so that the next match adds to this one.
    pub const MORE: u32 = 6 << 16;
    /// Hides the token that comes of that, if the argument is one.
    pub const SET_CHANNEL: u32 = 7 << 16;
    /// The next token starts a line if the match, as it is now, ends one.
    pub const NOTE_LINE_START: u32 = 8 << 16;
    /// Goes on to a closing delimiter, as an item of `delimiters` says. It comes first in its list.
    pub const DELIMIT: u32 = 9 << 16;
    /// The next word is the way to a predicate, plus one. If that holds, the token has these [`deed`](super::deed)s.
    pub const ACT: u32 = 10 << 16;
}

/// A node of the lexer's NFA.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LexNode {
    /// One of the kinds below.
    pub kind: u32,
    /// The token rule that it belongs to.
    pub rule: u32,
    /// As its kind says.
    pub argument: u32,
    /// The node after it.
    pub next: u32,
}

impl LexNode {
    /// Reads a character whose column is among the bits at `argument` in `lex_sets`.
    pub const CHARS: u32 = 0;
    /// Reads the end of the input.
    pub const EOF: u32 = 1;
    /// Tries the node `argument`, and then `next`.
    pub const BRANCH: u32 = 2;
    /// The same, for a non-greedy loop.
    pub const LAZY_BRANCH: u32 = 3;
    /// Matches the rule that starts at the node `argument`.
    pub const CALL: u32 = 4;
    /// Ends a rule that was called.
    pub const RETURN: u32 = 5;
    /// Ends a token, whose tag is `argument`. Its effects start at `next`.
    pub const ACCEPT: u32 = 6;
    /// Goes on if the predicate that its argument leads to holds.
    pub const TEST: u32 = 7;
}

/// A node of the automaton that matches a labelled rule's children. It is a choice if it has an
/// `other`, the end of an alternative if it has no `next`, and else a child.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LabelNode {
    /// Where the sorted names that the child may have start and end in `label_kinds`.
    pub kinds: [u32; 2],
    /// The line of `names` with the label of the child or the alternative.
    pub label: u32,
    /// The node after it.
    pub next: u32,
    /// The node to try if that fails.
    pub other: u32,
}

impl LabelNode {
    /// In place of a node or a label.
    pub const NONE: u32 = u32::MAX;
    /// The end of an alternative with no label.
    pub const END: Self =
        Self { kinds: [0; 2], label: Self::NONE, next: Self::NONE, other: Self::NONE };
}

/// Where a rule's automaton is among the label nodes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LabelledRule {
    /// The node that it starts at.
    pub start: u32,
    /// Its lowest node.
    pub first_node: u32,
    /// The number of its nodes; zero if the rule has no labels.
    pub n_nodes: u32,
}

/// A mode of the lexer, which Flex calls a start condition.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mode {
    /// The state between tokens: within a line, and at the start of one.
    pub starts: [u32; 2],
    /// The tag of an empty token that comes before the end of the input, or [`NO_TAG`].
    pub eof_tag: u32,
}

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
    pub can_dominate: u32,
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
    /// One if the lexer has a state, so that a file is one piece.
    pub lexes_in_order: u32,
    /// One if tokens have variants for the parser's predicates.
    pub classifies: u32,
}

/// What the parser does in one state before one terminal.
///
/// Shifts and reductions share one form, so that a step needs no branch: pop `pop` frames, then
/// push the state `target + cells[exposed state + column]`. For every other kind that sum is zero.
/// The fields are shaped for the inner loop, which adds each to a register as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Action {
    /// What the step adds to the tree: up to two stored entries, then visible nodes from bit
    /// [`Action::NODE_BIT`], and tokens from bit [`Action::TOKEN_BIT`].
    pub counts: u64,
    /// The entry of a reduction, as if the frames that it pops had no entries.
    pub node: Entry,
    /// The state that a shift enters.
    pub target: u32,
    /// The nonterminal that a reduction makes, or else the column of zeros.
    pub column: u32,
    /// The number of frames to pop, negated.
    pub rise: i8,
    /// One if a token is stored, which the end of the input is without being consumed.
    pub n_shifted: u8,
    /// One if a token is consumed.
    pub advance: u8,
    /// One of the kinds below.
    pub kind: u8,
    /// For a fork, the start of its zero-ended list in `forks`. For a shift with a reduction, the id
    /// of the shift alone. For a reduction, zero or the item of a list that it passes up.
    pub branches: u32,
}

impl Action {
    /// The input is wrong. Action zero is the only one of this kind.
    pub const ERROR: u8 = 0;
    /// The token is pushed.
    pub const SHIFT: u8 = 1;
    /// A production is reduced.
    pub const REDUCE: u8 = 2;
    /// Several actions are possible.
    pub const FORK: u8 = 3;
    /// The input is whole.
    pub const ACCEPT: u8 = 4;
    /// The token ends a production, which is reduced in the same step.
    pub const SHIFT_REDUCE: u8 = 5;
    /// What to do depends on the state that a guess stands for.
    pub const LEAVE: u8 = 6;

    /// Where the visible nodes start in `counts`.
    pub const NODE_BIT: u32 = 32;
    /// Where the tokens start in `counts`.
    pub const TOKEN_BIT: u32 = 52;
    /// The most nodes that a shift or a reduction may add, so that a burst's sum stays below `TOKEN_BIT`.
    pub const MAX_NODES: u32 = 255;

    /// The number of frames to pop.
    #[inline(always)]
    pub fn pop(&self) -> usize {
        self.rise.unsigned_abs().into()
    }

    /// The nonterminal that a reduction makes.
    #[inline(always)]
    pub fn symbol(&self) -> Symbol {
        self.column as Symbol
    }
}

/// What the preferred parse never pushes on a state, if a reduction before the same token has passed
/// up an item.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Restriction {
    /// The state.
    pub state: u32,
    /// The item's symbol.
    pub item: u32,
    /// Where the symbols start in `barred`.
    pub barred: u32,
}

/// A production that a state is in the middle or at the end of.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct KernelItem {
    /// The production.
    pub code: u16,
    /// The number of its symbols on the stack, but zero if that is only the list that it adds to.
    pub n_popped: u16,
    /// A number for the symbols that are left, which is the same for the same symbols.
    pub rest: u32,
}

impl KernelItem {
    /// The `rest` of a whole production.
    pub const NOTHING_LEFT: u32 = 0;
}

/// What choosing among parses needs to know of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Production {
    /// Where its steps start in `templates`.
    pub template: u32,
    /// Bison's `%dprec`, or zero.
    pub dprec: u32,
    /// A number for its `%merge` function, or zero.
    pub merger: u16,
    /// Nonzero if trees have an entry for it.
    pub is_stored: u16,
}

impl Production {
    /// Whether neither `%dprec` nor `%merge` settles a choice of this production over `other`.
    pub fn ties_with(&self, other: &Self) -> bool {
        !(other.dprec != 0 && other.dprec < self.dprec)
            && (self.merger == 0 || self.merger != other.merger)
    }
}

/// In a template, marks a child and holds its symbol. Any smaller step is a decision.
pub const TEMPLATE_CHILD: u32 = 1 << 31;
/// The last step of a template.
pub const TEMPLATE_END: u32 = u32::MAX;

/// What the tree needs to know of a symbol.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SymbolInfo {
    /// Where its row starts in `chain_starts`, which has a cell for every symbol stored beneath it.
    pub chain_row: u32,
    /// The line of `names` that it is shown as, or [`SymbolInfo::HIDDEN`].
    pub name: u16,
    /// If it is a list that stores no entry of its own, the code of its first item's production.
    /// Otherwise zero.
    pub item_code: u16,
}

impl SymbolInfo {
    /// The name of a helper nonterminal, whose children count as its parent's.
    pub const HIDDEN: u16 = u16::MAX;
}

/// What an entry's code stands for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CodeInfo {
    /// The token's terminal, or the production's nonterminal.
    pub symbol: Symbol,
    /// The token's length or [`CodeInfo::LONG`], or the number of the production's symbols.
    pub len: u16,
    /// Where those symbols start in `right_sides`. A set of terminals is shown by one member.
    pub right_side: u32,
}

impl CodeInfo {
    /// The length of a [`LONG_TOKEN_END`] entry, which makes one token with the entry before it.
    pub const LONG: u16 = u16::MAX;
}

/// A stretch of characters above ASCII that share a lexer column. It ends where the next starts.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CharRange {
    /// Its first code point.
    pub first: u32,
    /// Its column.
    pub column: u32,
}

/// A state that a lane may start from. It stands for some that have one left-recursive list on top of
/// the stack, and take an item of it alike.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Guess {
    /// The state.
    pub state: u32,
    /// A stand-in for whatever lies beneath. Its only goto is the list, back to `state`.
    pub floor_state: u32,
}

/// The guesses that fit next to a terminal, a bit for each.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct CutMasks {
    /// Those whose list can end with the terminal.
    pub after: u64,
    /// Those of them that are long sequences, if the terminal ends no operand, as `;` does not.
    pub surely_after: u64,
    /// Those whose next item can start with the terminal.
    pub before: u64,
}

/// A symbol of the chart: a set of terminals, a nonterminal, or the end of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartSymbol {
    /// Where its bits start in `chart_sets`, or else its terms in `chart_terms`.
    pub start: u32,
    /// Where they end.
    pub end: u32,
    /// Nonzero if it can be empty.
    pub is_nullable: u32,
}

/// The chart's symbols for one position of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartPart {
    /// The symbol that stands there.
    pub own: u32,
    /// The one for all that follows, or [`ChartTerm::ALONE`] at the end.
    pub rest: u32,
}

/// One way for a symbol of the chart to cover a span that is not empty.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartTerm {
    /// The symbol that covers the start of the span.
    pub left: u32,
    /// The symbol that covers the rest, or [`ChartTerm::ALONE`].
    pub right: u32,
    /// For a symbol that is alone, the number of ways for the rest of its production to be empty.
    pub weight: u32,
}

impl ChartTerm {
    /// The left symbol covers the whole span, and comes earlier among the symbols.
    pub const ALONE: u32 = u32::MAX;
}

impl<'a> Tables<'a> {
    #[inline(always)]
    fn cell(&self, state: u32, column: Symbol, half: usize, values: &[u32]) -> u32 {
        let (state, column) = (state as usize, usize::from(column));
        if self.shape.row_width != COMPACT_ROW_WIDTH {
            return self.cells[state + column];
        }
        let (pattern, start) =
            (self.cells[state + half] as usize, self.cells[state + half + 1] as usize);
        values[start + usize::from(self.patterns[pattern + column])]
    }

    /// The id of the action in `state` before `terminal`.
    #[inline(always)]
    pub fn action_id(&self, state: u32, terminal: Symbol) -> u32 {
        self.cell(state, terminal, 0, &self.action_ids)
    }

    /// The same, with a shift that is not joined to a reduction.
    #[inline(always)]
    pub fn plain_action_id(&self, state: u32, terminal: Symbol) -> u32 {
        let id = self.action_id(state, terminal);
        let action = &self.actions[id as usize];
        if action.kind == Action::SHIFT_REDUCE { action.branches } else { id }
    }

    /// The state after `symbol` is pushed on `state`; zero beneath a lane's floor.
    #[inline(always)]
    pub fn goto(&self, state: u32, symbol: Symbol) -> u32 {
        self.cell(state, symbol, 2, &self.gotos)
    }

    /// The symbol on top of the stack in `state`.
    pub fn symbol_of_state(&self, state: u32) -> Symbol {
        self.cells[(state + self.shape.row_width) as usize - 1] as Symbol
    }

    /// Whether `symbol` need not be pushed on `state` after `item`, if not zero, was passed up.
    #[inline(always)]
    pub fn is_barred(&self, state: u32, item: Symbol, symbol: Symbol) -> bool {
        let find = || {
            self.restrictions.binary_search_by_key(&(state, item.into()), |it| (it.state, it.item))
        };
        let word = |index: usize| {
            self.barred[self.restrictions[index].barred as usize + usize::from(symbol) / 32]
        };
        item != 0 && find().is_ok_and(|index| word(index) >> (symbol % 32) & 1 != 0)
    }

    /// The items of which the text after `state` must finish one.
    pub fn kernel(&self, state: u32) -> &'a [KernelItem] {
        let [start, end] = self.kernel_bounds[(state / self.shape.row_width) as usize];
        &self.kernels.slice()[start as usize..end as usize]
    }

    /// The index of the guess that stands for `state`.
    #[inline(always)]
    pub fn guess_for(&self, state: u32) -> Option<usize> {
        usize::from(self.row_guesses[(state / self.shape.row_width) as usize]).checked_sub(1)
    }

    /// The ids of the actions that `fork` stands for.
    pub fn branches(&self, fork: &Action) -> impl Iterator<Item = u32> + use<'a> {
        self.forks.slice()[fork.branches as usize..].iter().copied().take_while(|&id| id != 0)
    }

    /// The automaton of the rule that `symbol` is shown as, if that has labels.
    #[inline(always)]
    pub fn labelled_rule(&self, symbol: Symbol) -> Option<LabelledRule> {
        let rule = u32::from(self.symbols[usize::from(symbol)].name)
            .checked_sub(self.shape.n_terminals)?;
        self.labelled_rules.get(rule as usize).copied().filter(|rule| rule.n_nodes > 0)
    }

    /// Whether `symbol` is a terminal.
    #[inline(always)]
    pub fn is_terminal(&self, symbol: Symbol) -> bool {
        u32::from(symbol) < self.shape.n_terminals
    }

    /// The terminals that a token of some text can be.
    pub fn text_terminals(&self) -> impl Iterator<Item = Symbol> + use<> {
        let Shape { n_terminals, error_terminal, .. } = self.shape;
        (N_RESERVED_TERMINALS..n_terminals as Symbol)
            .filter(move |&it| u32::from(it) != error_terminal)
    }

    /// The nonterminal that the production with this code makes.
    #[inline(always)]
    pub fn symbol_of_code(&self, code: u16) -> Symbol {
        self.codes[usize::from(code)].symbol
    }

    /// The codes of all productions.
    pub fn production_codes(&self) -> core::ops::Range<u16> {
        self.shape.first_production_code as u16..self.shape.first_plain_code as u16
    }

    /// The symbols that the production with this code expects of its children.
    #[inline(always)]
    pub fn right_side(&self, code: u16) -> &'a [Symbol] {
        let info = self.codes[usize::from(code)];
        &self.right_sides.slice()[info.right_side as usize..][..usize::from(info.len)]
    }

    /// The code of a token that recovery has put in.
    pub fn missing_code(&self, terminal: Symbol) -> u16 {
        (self.shape.first_production_code - self.shape.n_terminals) as u16 + terminal
    }

    /// The plain code of a nonterminal.
    pub fn plain_code(&self, symbol: Symbol) -> u16 {
        (self.shape.first_plain_code + u32::from(symbol) - self.shape.n_terminals) as u16
    }

    /// The nonterminal of the nodes that hold skipped tokens.
    #[inline(always)]
    pub fn error_symbol(&self) -> Symbol {
        self.shape.n_symbols as Symbol - 1
    }

    /// The ids of the actions that an action stands for: its branches, or else itself.
    pub fn choices(&self, id: u32) -> impl Iterator<Item = u32> + use<'a> {
        let fork = Some(&self.actions[id as usize]).filter(|action| action.kind == Action::FORK);
        fork.map(|it| self.branches(it)).into_iter().flatten().chain(fork.is_none().then_some(id))
    }

    /// The production with this code.
    #[inline(always)]
    pub fn production(&self, code: u16) -> &Production {
        &self.productions[usize::from(code) - self.shape.first_production_code as usize]
    }

    /// The visible symbols on the one chain of unstored unit productions from `expected` down to
    /// `stored`, both included. A terminal there is shown as zero.
    #[inline(always)]
    pub fn chain(&self, expected: Symbol, stored: Symbol) -> &'a [Symbol] {
        let (start, chains) = (self.chain_start(expected, stored), self.chains.slice());
        &chains[start + 2..][..usize::from(chains[start + 1])]
    }

    /// The code of the first production on that chain, if the two symbols differ.
    pub fn first_unit(&self, expected: Symbol, stored: Symbol) -> u16 {
        self.shape.first_production_code as u16 + self.chains[self.chain_start(expected, stored)]
    }

    #[inline(always)]
    fn chain_start(&self, expected: Symbol, stored: Symbol) -> usize {
        self.chain_starts[self.symbols[expected as usize].chain_row as usize + stored as usize]
            as usize
    }
}
