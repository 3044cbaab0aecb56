//! A grammar's tokens and rules, as a program that wraps its trees in types needs them.

use crate::{Error, Grammar};
use std::collections::BTreeMap;
use umbel_grammar::{self as model, Element, Pattern, Quantifier, RuleAtom};

/// The names in a grammar, and what each kind of node can hold.
///
/// ```
/// let outline = umbel::Grammar::bundled("json")?.outline()?;
/// let array = outline.nodes.iter().find(|node| node.rule == "array").unwrap();
/// assert_eq!((array.children["value"], array.children["LeftBracket"]), (true, false));
/// # Ok::<(), umbel::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The kinds of token: `EOF`, and then as ANTLR numbers them.
    pub tokens: Vec<TokenOutline>,
    /// Each rule in order, followed by the labels of its alternatives.
    pub nodes: Vec<NodeOutline>,
    /// The names of the channels from number 2 on.
    pub channels: Vec<String>,
}

/// One kind of token.
#[derive(Debug)]
#[non_exhaustive]
pub struct TokenOutline {
    /// Its name, or its quoted literal where it has none.
    pub name: String,
    /// The quoted literal that stands for it, if one does.
    pub literal: Option<String>,
    /// The channel that it is sent to when it is hidden, unless it is then skipped.
    pub channel: Option<u32>,
}

/// The nodes of one rule that have one label, or none.
#[derive(Debug)]
#[non_exhaustive]
pub struct NodeOutline {
    /// The rule's name.
    pub rule: String,
    /// The label of the alternatives.
    pub label: Option<String>,
    /// The kinds of child that they name, each with whether a node can have several.
    pub children: BTreeMap<String, bool>,
    /// The labels of their elements, each with whether it is written `+=`.
    pub fields: BTreeMap<String, bool>,
}

impl Grammar {
    /// Lists its tokens and rules.
    pub fn outline(&self) -> Result<Outline, Error> {
        self.with_model(|model, _| Outline {
            tokens: tokens(model),
            nodes: nodes(model),
            channels: model.channels.clone(),
        })
    }

    /// The path and the text of each file that it was read from, for [`Loader::load_texts`](crate::Loader::load_texts).
    pub fn files(&self) -> Result<Vec<(std::path::PathBuf, String)>, Error> {
        self.with_model(|model, _| {
            model.sources.iter().map(|it| (it.path.clone(), it.text.clone())).collect()
        })
    }
}

fn tokens(model: &model::Grammar) -> Vec<TokenOutline> {
    let outline = |it: &model::TokenKind| TokenOutline {
        name: it.name.clone(),
        literal: it.literal.clone(),
        channel: None,
    };
    let mut tokens: Vec<_> = model.tokens[..model.tokens.len() - model.code.variants.len()]
        .iter()
        .map(outline)
        .collect();
    for alternative in
        model.lexer_rules.iter().filter(|it| !it.is_fragment).flat_map(|it| &it.alternatives)
    {
        let channel = &mut tokens[alternative.token.0].channel;
        *channel = channel.or(alternative.channel);
    }
    let mut tokens: Vec<_> = tokens.into_iter().map(Some).collect();
    let order =
        [0].into_iter().chain(model.numbered_tokens.iter().map(|it| it.0)).chain(1..tokens.len());
    order.filter_map(|index| tokens[index].take()).collect()
}

fn nodes(model: &model::Grammar) -> Vec<NodeOutline> {
    let mut nodes = Vec::new();
    for rule in &model.rules {
        let first = nodes.len();
        let empty = |label| NodeOutline {
            rule: rule.name.clone(),
            label,
            children: BTreeMap::new(),
            fields: BTreeMap::new(),
        };
        nodes.push(empty(None));
        for alternative in &rule.alternatives {
            let known = nodes[first..].iter().position(|it| it.label == alternative.label);
            let node = match known {
                Some(index) => &mut nodes[first + index],
                None => nodes.push_mut(empty(alternative.label.clone())),
            };
            let own = join(
                alternative.elements.iter().map(|it| children(model, it, &mut node.fields)),
                true,
            );
            node.children = join([std::mem::take(&mut node.children), own].into_iter(), false);
        }
    }
    nodes
}

type Children = BTreeMap<String, bool>;

fn children(model: &model::Grammar, pattern: &Pattern<Element>, fields: &mut Children) -> Children {
    match pattern {
        Pattern::Atom(Element { atom, label, collects }) => {
            fields.extend(label.clone().map(|label| (label, *collects)));
            let name = match atom {
                RuleAtom::Rule(rule) => &model.rules[rule.0].name,
                RuleAtom::Tokens(tokens) if let [token] = tokens[..] => &model.tokens[token.0].name,
                RuleAtom::Tokens(_) | RuleAtom::Guard(_) => return Children::new(),
            };
            [(name.clone(), false)].into()
        }
        Pattern::Sequence(parts) | Pattern::Choice(parts) => join(
            parts.iter().map(|it| children(model, it, fields)),
            matches!(pattern, Pattern::Sequence(_)),
        ),
        Pattern::Repeat { body, quantifier, .. } => {
            let repeats = *quantifier != Quantifier::Optional;
            children(model, body, fields)
                .into_iter()
                .map(|(name, several)| (name, several || repeats))
                .collect()
        }
    }
}

fn join(parts: impl Iterator<Item = Children>, adds_up: bool) -> Children {
    let mut all = Children::new();
    for (name, several) in parts.flatten() {
        all.entry(name).and_modify(|own| *own |= several || adds_up).or_insert(several);
    }
    all
}
