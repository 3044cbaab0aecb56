//! The grammar model that every reader produces.

use crate::{Code, Deed, Hooks, Source, Span, Way};
use std::sync::Arc;

/// An index into [`Grammar::tokens`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TokenId(pub usize);

impl TokenId {
    /// The end of the input, which is the first token of every grammar.
    pub const EOF: Self = Self(0);
}

/// An index into [`Grammar::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId(pub usize);

/// A lexer and a parser with every name resolved.
#[derive(Debug)]
pub struct Grammar {
    /// The kinds of token.
    pub tokens: Vec<TokenKind>,
    /// Those that ANTLR numbers from 1 on, in that order.
    pub numbered_tokens: Vec<TokenId>,
    /// The names of the channels from number 2 on.
    pub channels: Vec<String>,
    /// Lexer rules, the one that wins a tie first.
    pub lexer_rules: Vec<LexerRule>,
    /// The lexer's modes, which Flex calls start conditions. It starts in the first. Each has the
    /// token that the end of the input makes there before `EOF`, if any.
    pub modes: Vec<Option<TokenId>>,
    /// Parser rules in source order; none for a grammar that is only a lexer.
    pub rules: Vec<Rule>,
    /// The grammar's own start rule.
    pub start: Option<RuleId>,
    /// There if the rules are Bison's. Their alternatives are then plain sequences.
    pub bison: Option<Bison>,
    /// What its hooks file says, if it has one.
    pub hooks: Option<Hooks>,
    /// What stands for its target code.
    pub code: Code,
    /// Every file that it was read from.
    pub sources: Vec<Arc<Source>>,
}

/// How a Bison grammar wants its conflicts treated.
#[derive(Debug, Default)]
pub struct Bison {
    /// Whether conflicts that precedence leaves fork, rather than go to the shift or the first rule.
    pub is_glr: bool,
    /// Whether the parser must act as canonical LR(1) does.
    pub is_lr1: bool,
    /// Whether conflicts count in states that precedence has cut off.
    pub keeps_unreachable_states: bool,
    /// `%expect` and `%expect-rr`.
    pub expected: [Option<(u32, Span)>; 2],
}

/// A token's place among Bison's precedence declarations.
#[derive(Clone, Copy, Debug)]
pub struct Precedence {
    /// A higher one binds more tightly.
    pub level: u32,
    /// `None` for `%precedence`.
    pub associativity: Option<Associativity>,
}

/// What happens between two operators of one level.
#[derive(Clone, Copy, Debug)]
pub enum Associativity {
    /// The first is reduced.
    Left,
    /// The second is shifted.
    Right,
    /// It is an error.
    Neither,
}

/// How an alternative of a Bison grammar stands against others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ranking {
    /// Its place among all the file's alternatives.
    pub order: u32,
    /// Its precedence level.
    pub level: Option<u32>,
    /// Its `%dprec`, or zero.
    pub dprec: u32,
    /// A number for its `%merge` function, or zero. Two with the same one are ambiguous on purpose.
    pub merger: u16,
}

/// A kind of token.
#[derive(Clone, Debug)]
pub struct TokenKind {
    /// Its name, or its quoted literal where it has none.
    pub name: String,
    /// The quoted literal that stands for it, if one does.
    pub literal: Option<String>,
    /// Its precedence in a Bison grammar.
    pub precedence: Option<Precedence>,
}

/// A regular expression over atoms. Order matters: earlier choices are preferred.
#[derive(Clone, Debug)]
pub enum Pattern<Atom> {
    /// One atom.
    Atom(Atom),
    /// Each part in turn.
    Sequence(Vec<Pattern<Atom>>),
    /// One of the parts.
    Choice(Vec<Pattern<Atom>>),
    /// An optional or repeated part.
    Repeat {
        /// What repeats.
        body: Box<Pattern<Atom>>,
        /// How often.
        quantifier: Quantifier,
        /// Whether one more repetition is preferred to leaving.
        is_greedy: bool,
    },
}

/// How often a pattern may occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `?`
    Optional,
    /// `*`
    Star,
    /// `+`
    Plus,
}

/// What a lexer rule is made of.
#[derive(Clone, Debug)]
pub enum CharAtom {
    /// One character from these sorted, disjoint, inclusive ranges.
    Chars(Vec<(char, char)>),
    /// The text of another rule, by index into [`Grammar::lexer_rules`].
    Rule(usize),
    /// The end of the input.
    Eof,
    /// Nothing, if a predicate holds.
    Test(Way),
}

/// A lexer rule or fragment.
#[derive(Clone, Debug)]
pub struct LexerRule {
    /// Where the rule is named.
    pub span: Span,
    /// Whether it serves only as a part of other rules.
    pub is_fragment: bool,
    /// The modes where it is tried.
    pub modes: Vec<usize>,
    /// Whether it matches only at the start of a line.
    pub is_anchored: bool,
    /// Its outer alternatives.
    pub alternatives: Vec<LexerAlternative>,
}

/// An outer alternative of a lexer rule, with the effect of its commands.
#[derive(Clone, Debug)]
pub struct LexerAlternative {
    /// The text that it matches.
    pub pattern: Pattern<CharAtom>,
    /// The token that it makes; meaningless in a fragment.
    pub token: TokenId,
    /// Whether the token is skipped or sent to another channel, so that the parser never sees it.
    pub is_hidden: bool,
    /// The number of that other channel.
    pub channel: Option<u32>,
    /// What else a match does, in order.
    pub effects: Vec<Effect>,
}

/// What a match does to the lexer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Goes to this mode.
    SetMode(usize),
    /// Saves the mode, and goes to this one.
    PushMode(usize),
    /// Goes back to the mode saved last.
    PopMode,
    /// Only this many bytes of the match are the token. The rest is lexed again.
    Keep(u16),
    /// This many bytes at the end of the match are lexed again.
    GiveBack(u16),
    /// Whether the next token starts a line is settled by the match as it is now, before it is cut.
    NoteLineStart,
    /// The match goes on to its closing delimiter, as this item of the hooks says.
    Delimit(u16),
    /// Changes the state that predicates see, if this one holds.
    Act(Deed, Way),
    /// The match makes no token, and the next one starts where it did.
    More,
    /// Before `More`: sets the channel of the token that comes of it.
    SetChannel {
        /// Whether that is another channel than the parser's.
        is_hidden: bool,
    },
}

/// What a parser rule is made of.
#[derive(Clone, Debug)]
pub struct Element {
    /// What it matches.
    pub atom: RuleAtom,
    /// The name before its `=` or `+=`.
    pub label: Option<String>,
    /// Whether that is `+=`.
    pub collects: bool,
}

impl From<RuleAtom> for Pattern<Element> {
    fn from(atom: RuleAtom) -> Self {
        Self::Atom(Element { atom, label: None, collects: false })
    }
}

/// What an element matches.
#[derive(Clone, Debug)]
pub enum RuleAtom {
    /// One token from this sorted set.
    Tokens(Vec<TokenId>),
    /// Another rule.
    Rule(RuleId),
    /// Nothing, before the tokens of this one of [`Code::guards`].
    Guard(usize),
}

/// A parser rule.
#[derive(Debug)]
pub struct Rule {
    /// Its name.
    pub name: String,
    /// Where it is named.
    pub span: Span,
    /// Its outer alternatives.
    pub alternatives: Vec<Alternative>,
}

/// An outer alternative of a parser rule.
#[derive(Debug)]
pub struct Alternative {
    /// Its outer elements, whose first and last decide what kind of operator it is.
    pub elements: Vec<Pattern<Element>>,
    /// The name after its `#`.
    pub label: Option<String>,
    /// Whether it carries `<assoc=right>`.
    pub is_right_associative: bool,
    /// Its standing in a Bison grammar.
    pub ranking: Ranking,
}
