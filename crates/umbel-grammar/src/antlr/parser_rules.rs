//! Resolves parser rules: references and token sets.

use super::files::Merged;
use super::patterns;
use super::syntax::{Element, ElementKind, Setting, is_token_name};
use super::vocabulary::Vocabulary;
use crate::hooks::Meanings;
use crate::scanner::Result;
use crate::{Alternative, Pattern, Problem, Rule, RuleAtom, RuleId, Span, TokenId};
use std::collections::HashMap;

struct ParserLeaves<'l, 'm> {
    ids: HashMap<&'l str, RuleId>,
    vocabulary: &'l Vocabulary,
    meanings: &'l mut Meanings<'m>,
}

impl patterns::Leaves for ParserLeaves<'_, '_> {
    type Atom = crate::Element;

    fn leaf(&mut self, element: &Element) -> Result<Pattern<Self::Atom>> {
        let Self { ids, vocabulary, .. } = self;
        let text = element.span.text();
        let atom = match &element.kind {
            ElementKind::Name if !is_token_name(text) => {
                let missing = || element.span.problem(format!("there is no rule `{text}`"));
                RuleAtom::Rule(*ids.get(text).ok_or_else(missing)?)
            }
            ElementKind::Wildcard => RuleAtom::Tokens(vocabulary.all_but_eof().collect()),
            ElementKind::Not(operand) => {
                let members = patterns::set_members(operand)?.into_iter();
                let excluded =
                    members.map(|it| token(it, vocabulary)).collect::<Result<Vec<_>>>()?;
                RuleAtom::Tokens(
                    vocabulary.all_but_eof().filter(|id| !excluded.contains(id)).collect(),
                )
            }
            _ => RuleAtom::Tokens(vec![token(element, vocabulary)?]),
        };
        let (label, collects) = element.label.clone().unzip();
        Ok(Pattern::Atom(crate::Element {
            atom,
            label: text_of(&label),
            collects: collects == Some(true),
        }))
    }

    fn code(
        &mut self,
        element: &Element,
        parts: &mut Vec<Pattern<Self::Atom>>,
        _: &mut Vec<Pattern<Self::Atom>>,
    ) -> Result<()> {
        if matches!(element.kind, ElementKind::Action) {
            return self.meanings.act(&element.span, None);
        }
        let formula = Some(self.meanings.predicate(&element.span, false)?)
            .filter(|it| it.value() != Some(true));
        parts.extend(
            formula.map(|it| RuleAtom::Guard(self.meanings.guard(it, &element.span)).into()),
        );
        Ok(())
    }
}

pub(super) fn resolve(
    merged: &Merged,
    vocabulary: &Vocabulary,
    meanings: &mut Meanings,
    problems: &mut Vec<Problem>,
) -> Vec<Rule> {
    let rules = &merged.parser_rules;
    let ids: HashMap<&str, RuleId> =
        rules.iter().enumerate().map(|(index, rule)| (rule.name.text(), RuleId(index))).collect();
    let mut leaf = ParserLeaves { ids, vocabulary, meanings };
    let resolved = rules.iter().map(|rule| {
        let alternatives = rule.alternatives.iter().map(|alternative| Alternative {
            elements: patterns::convert(&alternative.elements, &mut leaf, problems),
            label: text_of(&alternative.label),
            ranking: crate::Ranking::default(),
            is_right_associative: Setting::find(&alternative.options, "assoc")
                .is_some_and(|value| value.text() == "right"),
        });
        Rule {
            name: rule.name.text().to_owned(),
            span: rule.name.clone(),
            alternatives: alternatives.collect(),
        }
    });
    resolved.collect()
}

fn text_of(label: &Option<Span>) -> Option<String> {
    label.as_ref().map(|label| label.text().to_owned())
}

fn token(element: &Element, vocabulary: &Vocabulary) -> Result<TokenId> {
    let span = &element.span;
    match element.kind {
        ElementKind::CharSet | ElementKind::Range(..) => {
            Err(span.problem("character sets and ranges belong in lexer rules"))
        }
        _ => vocabulary.find(span.text()).ok_or_else(|| span.problem("`~` applies only to tokens")),
    }
}
