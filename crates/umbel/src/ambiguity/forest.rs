//! The shared forest of all parses. Each derivation has two parts at most, so its size is cubic at worst.

use super::{TokenList, Trees, observe};
use crate::pipeline::Goal;
use crate::{Error, Grammar, Parser, Tokens};
use std::ops::Range;
use umbel_engine::tables::{EOF, Symbol, SymbolInfo};
use umbel_engine::{Boundary, Level, Observer, Step, Stretch, Tables};

/// A forest with this many nodes and derivations takes about 2 GiB.
const MAX_SIZE: usize = 1 << 27;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Token(Symbol),
    Whole(Symbol),
    /// The last symbols of a production.
    Rest,
}

pub(super) struct Record {
    pub content: Content,
    pub tokens: Range<u32>,
    /// Its derivations, the preferred one first. Their items are indices of records.
    pub steps: Range<u32>,
}

/// Every parse of one input.
pub struct Forest<'a> {
    pub(super) source: Tokens<'a>,
    pub(super) list: TokenList,
    pub(super) records: Vec<Record>,
    pub(super) steps: Vec<Step>,
    /// The record of the hidden rule above the start rule.
    pub(super) top: u32,
}

impl<'a> Forest<'a> {
    pub(super) fn new(parser: &Parser, source: Tokens<'a>) -> Result<Self, Error> {
        let list = TokenList::new(&source);
        let builder = observe(parser.job(Goal::Counts), &source, &list, || {
            Builder::new(parser.grammar.tables())
        })?;
        Ok(Self {
            top: builder.stack[1],
            records: builder.records,
            steps: builder.steps,
            source,
            list,
        })
    }

    /// The start rule, over the whole input.
    pub fn root(&self) -> ForestNode<'_> {
        let top = ForestNode { forest: self, index: self.top };
        top.derivations().next().and_then(|derivation| derivation.first).unwrap_or(top)
    }

    /// The different trees, the preferred one first. Each is built only when it is asked for, and
    /// where a rule derives itself there is no end to them.
    pub fn trees(&self) -> Trees<'_> {
        Trees::new(self)
    }

    pub(super) fn grammar(&self) -> &Grammar {
        self.source.stretch.grammar()
    }

    pub(super) fn steps_of(&self, index: u32) -> &[Step] {
        let steps = &self.records[index as usize].steps;
        &self.steps[steps.start as usize..steps.end as usize]
    }
}

/// A token, or a rule or a part of one with every way that it derives one stretch of the input.
#[derive(Clone, Copy)]
pub struct ForestNode<'f> {
    pub(super) forest: &'f Forest<'f>,
    pub(super) index: u32,
}

/// One way to derive a [`ForestNode`]. Both parts are `None` for an empty alternative.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Derivation<'f> {
    /// The first child.
    pub first: Option<ForestNode<'f>>,
    /// A node with no kind that stands for the other children, if there are any.
    pub rest: Option<ForestNode<'f>>,
}

impl<'f> ForestNode<'f> {
    pub(super) fn record(&self) -> &'f Record {
        &self.forest.records[self.index as usize]
    }

    /// A number that tells this node from the others of its forest, to notice sharing and cycles.
    pub fn id(&self) -> usize {
        self.index as usize
    }

    /// The name of the rule or the token. A node with no kind is only a part of its parent.
    pub fn kind(&self) -> Option<&'f str> {
        let (Content::Token(symbol) | Content::Whole(symbol)) = self.record().content else {
            return None;
        };
        let grammar = self.forest.grammar();
        (grammar.tables().symbols[usize::from(symbol)].name != SymbolInfo::HIDDEN)
            .then(|| grammar.name(symbol))
    }

    /// Whether this is a token, which has no derivations.
    pub fn is_token(&self) -> bool {
        matches!(self.record().content, Content::Token(_))
    }

    /// The byte offsets of its text.
    pub fn span(&self) -> Range<usize> {
        self.forest.list.span(&self.record().tokens)
    }

    /// Its derivations, the preferred one first.
    pub fn derivations(&self) -> impl Iterator<Item = Derivation<'f>> + use<'f> {
        let forest = self.forest;
        let is_end = move |node: &ForestNode| {
            forest.steps_of(node.index).iter().all(|step| step.items.is_none())
        };
        forest.steps_of(self.index).iter().map(move |step| {
            let [first, rest] = [0, 1]
                .map(|side| step.items.map(|items| ForestNode { forest, index: items[side] }));
            Derivation { first, rest: rest.filter(|rest| !is_end(rest)) }
        })
    }
}

/// Keeps every derivation. It also serves a trace, which needs only the latest.
pub(super) struct Builder<'t> {
    tables: &'t Tables<'t>,
    pub records: Vec<Record>,
    steps: Vec<Step>,
    /// The record of each frame of the stack. The lowest has no symbol, and no tokens.
    stack: Vec<u32>,
    /// The record of each item.
    pub of_item: Vec<u32>,
    /// The index of the token at the last rejoin, and of the current one.
    rejoined_at: u32,
    pub next_token: u32,
    terminal: Symbol,
    latest_token: u32,
    pub keeps_steps: bool,
}

impl<'t> Builder<'t> {
    pub fn new(tables: &'t Tables<'t>) -> Self {
        let records = vec![Record { content: Content::Rest, tokens: 0..0, steps: 0..0 }];
        Self {
            tables,
            records,
            steps: Vec::new(),
            stack: vec![0],
            of_item: Vec::new(),
            rejoined_at: 0,
            next_token: 0,
            terminal: EOF,
            latest_token: 0,
            keeps_steps: true,
        }
    }

    fn add(&mut self, content: Content, start: u32) -> u32 {
        self.records.push(Record { content, tokens: start..self.next_token, steps: 0..0 });
        self.records.len() as u32 - 1
    }

    fn add_token(&mut self, terminal: Symbol) -> u32 {
        // Several stacks may shift one token.
        let (start, latest) = (
            self.next_token - u32::from(terminal != EOF),
            &self.records[self.latest_token as usize],
        );
        if latest.content != Content::Token(terminal) || latest.tokens.start != start {
            self.latest_token = self.add(Content::Token(terminal), start);
        }
        self.latest_token
    }
}

impl Observer for Builder<'_> {
    const CHOOSES: bool = true;

    fn level(&mut self, level: &Level) -> bool {
        for item in level.items() {
            let record = match level.stretch(item) {
                Stretch::Frame(depth) => self.stack[depth],
                Stretch::Token(terminal) => self.add_token(terminal),
                Stretch::Reduction { start, n_left } => {
                    let start = match start {
                        Boundary::Frame(depth) => {
                            self.records[self.stack[depth] as usize].tokens.end
                        }
                        Boundary::Token(n_tokens) => self.rejoined_at + n_tokens as u32,
                    };
                    let code =
                        level.steps(item).next().filter(|_| n_left == 0).map(|step| step.code);
                    self.add(
                        code.map_or(Content::Rest, |code| {
                            Content::Whole(self.tables.symbol_of_code(code))
                        }),
                        start,
                    )
                }
            };
            self.of_item.push(record);
        }
        for item in level.items().filter(|&item| {
            self.keeps_steps && matches!(level.stretch(item), Stretch::Reduction { .. })
        }) {
            let (first, of_item) = (self.steps.len() as u32, &self.of_item);
            let renumbered = |step: Step| Step {
                items: step.items.map(|items| items.map(|item| of_item[item as usize])),
                ..step
            };
            self.steps.extend(level.steps(item).map(renumbered));
            self.records[of_item[item as usize] as usize].steps = first..self.steps.len() as u32;
        }
        self.terminal = level.terminal;
        self.next_token += u32::from(level.terminal != EOF);
        self.records.len() + self.steps.len() <= MAX_SIZE
    }

    fn rejoin(&mut self, n_kept: usize, items: impl Iterator<Item = Option<u32>>) {
        self.stack.truncate(n_kept);
        for item in items {
            let record = item
                .map(|item| self.of_item[item as usize])
                .unwrap_or_else(|| self.add_token(self.terminal));
            self.stack.push(record);
        }
        self.stack[n_kept..].reverse();
        self.of_item.clear();
        self.rejoined_at = self.next_token;
    }
}
