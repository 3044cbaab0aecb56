//! The syntax tree of one `.g4` file. A name is the span that spells it.

use crate::{Quantifier, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Lexer,
    Parser,
    Combined,
}

#[derive(Clone)]
pub(super) struct File {
    pub kind: FileKind,
    pub name: Span,
    pub imports: Vec<Span>,
    pub declarations: Declarations,
    pub rules: Vec<Rule>,
}

/// What a file declares besides its rules.
#[derive(Clone, Default)]
pub(super) struct Declarations {
    pub options: Vec<Setting>,
    pub tokens: Vec<Span>,
    pub channels: Vec<Span>,
    pub modes: Vec<Span>,
    /// The names of `@name { … }` blocks, and the keywords of exception handlers.
    pub code_blocks: Vec<Span>,
}

/// An option or a lexer command.
#[derive(Clone)]
pub(super) struct Setting {
    pub name: Span,
    pub value: Option<Span>,
}

impl Setting {
    /// The value of the setting called `name`.
    pub fn find<'a>(settings: &'a [Self], name: &str) -> Option<&'a Span> {
        settings.iter().find(|setting| setting.name.text() == name)?.value.as_ref()
    }
}

#[derive(Clone)]
pub(super) struct Rule {
    pub name: Span,
    pub is_fragment: bool,
    /// The `mode` line above it, if there is one.
    pub mode: Option<Span>,
    pub options: Vec<Setting>,
    pub alternatives: Vec<Alternative>,
}

impl Rule {
    pub fn is_lexer_rule(&self) -> bool {
        is_token_name(self.name.text())
    }

    /// Calls `visit` on every element of the rule, at any depth, in source order.
    pub fn for_each_element<'a>(&'a self, visit: &mut impl FnMut(&'a Element)) {
        let elements = self.alternatives.iter().flat_map(|alternative| &alternative.elements);
        elements.for_each(|element| element.for_each(visit));
    }
}

#[derive(Clone)]
pub(super) struct Alternative {
    pub options: Vec<Setting>,
    pub elements: Vec<Element>,
    pub commands: Vec<Setting>,
    pub label: Option<Span>,
}

#[derive(Clone)]
pub(super) struct Element {
    pub span: Span,
    pub kind: ElementKind,
    /// With whether it is written `+=`.
    pub label: Option<(Span, bool)>,
}

impl Element {
    /// A label on a block belongs to whichever token the block matches.
    pub fn set_label(&mut self, label: &(Span, bool)) {
        self.label = Some(label.clone());
        if let ElementKind::Block(alternatives) = &mut self.kind {
            alternatives
                .iter_mut()
                .flat_map(|it| &mut it.elements)
                .for_each(|it| it.set_label(label));
        }
    }

    pub fn is_code(&self) -> bool {
        matches!(self.kind, ElementKind::Action | ElementKind::Predicate)
    }

    fn for_each<'a>(&'a self, visit: &mut impl FnMut(&'a Element)) {
        visit(self);
        match &self.kind {
            ElementKind::Not(inner) | ElementKind::Repeat { body: inner, .. } => {
                inner.for_each(visit);
            }
            ElementKind::Block(alternatives) => {
                let elements = alternatives.iter().flat_map(|alternative| &alternative.elements);
                elements.for_each(|element| element.for_each(visit));
            }
            _ => {}
        }
    }
}

#[derive(Clone)]
pub(super) enum ElementKind {
    /// A rule or a token.
    Name,
    /// `'text'`
    Literal,
    /// `'a'..'z'`
    Range(Span, Span),
    /// `[a-z]`
    CharSet,
    /// `.`
    Wildcard,
    /// `~x`
    Not(Box<Element>),
    /// `( … | … )`
    Block(Vec<Alternative>),
    Repeat {
        body: Box<Element>,
        quantifier: Quantifier,
        is_greedy: bool,
    },
    /// `{ … }`
    Action,
    /// `{ … }?`
    Predicate,
}

/// Tokens and lexer rules start with a capital.
pub(super) fn is_token_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
