//! Resolves lexer rules: characters, references and commands.

use super::files::{Merged, case_option};
use super::syntax::{Element, ElementKind, Setting};
use super::vocabulary::Vocabulary;
use super::{chars, patterns};
use crate::hooks::Meanings;
use crate::scanner::Result;
use crate::{CharAtom, Effect, LexerAlternative, LexerRule, Pattern, Problem, Span, TokenId};
use regex_syntax::hir::ClassUnicode;
use std::collections::HashMap;

struct LexerLeaves<'l, 'm> {
    indices: &'l HashMap<&'l str, usize>,
    n_implicit: usize,
    ignore_case: bool,
    /// A test cannot be moved past the end of the input.
    reads_eof: bool,
    meanings: &'l mut Meanings<'m>,
    actions: Vec<Span>,
}

impl patterns::Leaves for LexerLeaves<'_, '_> {
    type Atom = CharAtom;

    fn leaf(&mut self, element: &Element) -> Result<Pattern<CharAtom>> {
        match (&element.kind, element.span.text()) {
            (ElementKind::Name, "EOF") => Ok(Pattern::Atom(CharAtom::Eof)),
            (ElementKind::Name, name) => match self.indices.get(name) {
                Some(index) => Ok(Pattern::Atom(CharAtom::Rule(self.n_implicit + index))),
                None => Err(element.span.problem(format!("there is no lexer rule `{name}`"))),
            },
            (ElementKind::Literal, _) => literal(&element.span, self.ignore_case),
            _ => class(element, self.ignore_case).map(atom),
        }
    }

    fn code(
        &mut self,
        element: &Element,
        parts: &mut Vec<Pattern<CharAtom>>,
        last: &mut Vec<Pattern<CharAtom>>,
    ) -> Result<()> {
        let code = &element.span;
        if matches!(element.kind, ElementKind::Action) {
            self.actions.push(code.clone());
        } else if let (Some(set), Some(Pattern::Atom(CharAtom::Chars(ranges)))) =
            (self.meanings.last_char(code), parts.last())
        {
            let mut narrowed = chars::set(&set, false)?;
            narrowed.intersect(&ClassUnicode::new(
                ranges.iter().map(|it| regex_syntax::hir::ClassUnicodeRange::new(it.0, it.1)),
            ));
            parts.splice(parts.len() - 1.., [atom(narrowed)]);
        } else {
            let formula = self.meanings.predicate(code, true)?;
            match formula.value() {
                Some(true) => {}
                Some(false) => parts.push(atom(ClassUnicode::empty())),
                // A test takes time, so each comes as late as it can.
                None => if formula.is_placed() || self.reads_eof { parts } else { last }
                    .push(Pattern::Atom(CharAtom::Test(self.meanings.lexer_test(&formula)))),
            }
        }
        Ok(())
    }
}

pub(super) fn resolve(
    merged: &Merged,
    vocabulary: &Vocabulary,
    meanings: &mut Meanings,
    problems: &mut Vec<Problem>,
) -> Vec<LexerRule> {
    let mut rules = Vec::new();
    for &(ref span, token) in &vocabulary.implicit_literals {
        match literal(span, merged.is_case_insensitive) {
            Ok(pattern) => {
                let alternatives = vec![LexerAlternative {
                    pattern,
                    token,
                    is_hidden: false,
                    channel: None,
                    effects: Vec::new(),
                }];
                rules.push(LexerRule {
                    span: span.clone(),
                    is_fragment: false,
                    modes: vec![0],
                    is_anchored: false,
                    alternatives,
                });
            }
            Err(problem) => problems.push(problem),
        }
    }
    let n_implicit = rules.len();
    let indices: HashMap<&str, usize> = merged
        .lexer_rules
        .iter()
        .enumerate()
        .map(|(index, rule)| (rule.name.text(), index))
        .collect();

    let mut reads_eof = false;
    for rule in &merged.lexer_rules {
        rule.for_each_element(&mut |element| reads_eof |= element.span.text() == "EOF");
    }
    for rule in &merged.lexer_rules {
        let ignore_case = case_option(&rule.options).unwrap_or(merged.is_case_insensitive);
        let mut alternatives = Vec::new();
        for alternative in &rule.alternatives {
            let mut leaf = LexerLeaves {
                indices: &indices,
                n_implicit,
                ignore_case,
                meanings,
                reads_eof,
                actions: Vec::new(),
            };
            let mut resolved = LexerAlternative {
                pattern: Pattern::Sequence(patterns::convert(
                    &alternative.elements,
                    &mut leaf,
                    problems,
                )),
                token: vocabulary.find(rule.name.text()).unwrap_or(TokenId::EOF),
                is_hidden: false,
                channel: None,
                effects: Vec::new(),
            };
            for action in leaf.actions {
                problems.extend(meanings.act(&action, Some(&mut resolved)).err());
            }
            problems.extend(apply(&alternative.commands, &mut resolved, merged, vocabulary).err());
            alternatives.push(resolved);
        }
        rules.push(LexerRule {
            span: rule.name.clone(),
            is_fragment: rule.is_fragment,
            modes: vec![
                rule.mode.as_ref().and_then(|name| find_mode(name, merged).ok()).unwrap_or(0),
            ],
            is_anchored: false,
            alternatives,
        });
    }
    rules
}

fn atom(class: ClassUnicode) -> Pattern<CharAtom> {
    Pattern::Atom(CharAtom::Chars(class.iter().map(|range| (range.start(), range.end())).collect()))
}

fn literal(span: &Span, ignore_case: bool) -> Result<Pattern<CharAtom>> {
    let atoms =
        chars::literal(span)?.into_iter().map(|c| chars::range(c, c, ignore_case, span).map(atom));
    atoms.collect::<Result<_>>().map(Pattern::Sequence)
}

/// The characters of an element that matches exactly one.
fn class(element: &Element, ignore_case: bool) -> Result<ClassUnicode> {
    let span = &element.span;
    let between =
        |first, last| chars::range(chars::single(first)?, chars::single(last)?, ignore_case, span);
    match &element.kind {
        ElementKind::Literal => between(span, span),
        ElementKind::Range(first, last) => between(first, last),
        ElementKind::CharSet => chars::set(span, ignore_case),
        ElementKind::Wildcard => chars::range(0, char::MAX.into(), false, span),
        ElementKind::Not(operand) => {
            let mut union = ClassUnicode::empty();
            for member in patterns::set_members(operand)? {
                union.union(&class(member, ignore_case)?);
            }
            union.negate();
            Ok(union)
        }
        _ => Err(span.problem("`~` applies only to characters, ranges and sets")),
    }
}

fn find_mode(name: &Span, merged: &Merged) -> Result<usize> {
    let modes = merged.modes();
    let by_number = || name.text().parse().ok().filter(|&number| number < modes.len());
    let found = modes.iter().position(|&mode| mode == name.text()).or_else(by_number);
    found.ok_or_else(|| name.problem(format!("there is no mode `{}`", name.text())))
}

/// ANTLR also takes a command with a capital first letter.
fn command_of(name: &Span) -> String {
    let mut chars = name.text().chars();
    chars.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(chars).collect()
}

fn apply(
    commands: &[Setting],
    alternative: &mut LexerAlternative,
    merged: &Merged,
    vocabulary: &Vocabulary,
) -> Result<()> {
    // ANTLR keeps `skip` and `more` in the token's type, so the last of these three counts.
    let (mut last_type, mut channel_effect) = ("type", None);
    for Setting { name, value } in commands {
        let command = command_of(name);
        match (&*command, value) {
            ("skip", None) => last_type = "skip",
            ("more", None) => last_type = "more",
            ("channel", Some(channel)) => {
                let declared = &merged.declarations.channels;
                let number = match channel.text() {
                    "DEFAULT_TOKEN_CHANNEL" => 0,
                    "HIDDEN" => 1,
                    text if let Some(index) = declared.iter().position(|it| it.text() == text) => {
                        2 + index as u32
                    }
                    text => text
                        .parse()
                        .map_err(|_| channel.problem(format!("there is no channel `{text}`")))?,
                };
                alternative.channel = (number != 0).then_some(number);
                channel_effect = Some(Effect::SetChannel { is_hidden: number != 0 });
            }
            ("type", Some(token)) => {
                last_type = "type";
                let id =
                    vocabulary.find(token.text()).or_else(|| vocabulary.numbered(token.text()));
                let unknown = || token.problem(format!("there is no token `{}`", token.text()));
                match id.ok_or_else(unknown)? {
                    TokenId::EOF => last_type = "EOF",
                    id => alternative.token = id,
                }
            }
            ("mode", Some(mode)) => {
                alternative.effects.push(Effect::SetMode(find_mode(mode, merged)?))
            }
            ("pushMode", Some(mode)) => {
                alternative.effects.push(Effect::PushMode(find_mode(mode, merged)?))
            }
            ("popMode", None) => alternative.effects.push(Effect::PopMode),
            ("skip" | "more" | "popMode", _) => {
                return Err(name.problem("this command takes no argument"));
            }
            ("channel" | "type" | "mode" | "pushMode", _) => {
                return Err(name.problem("this command needs an argument"));
            }
            _ => return Err(name.problem(format!("`{}` is not a lexer command", name.text()))),
        }
    }
    if last_type == "EOF" {
        alternative.effects.push(Effect::SetMode(merged.modes().len()));
    }
    alternative.is_hidden = matches!(last_type, "skip" | "EOF")
        || channel_effect == Some(Effect::SetChannel { is_hidden: true });
    alternative.channel.take_if(|_| last_type == "skip");
    if last_type == "more" {
        alternative.effects.extend(channel_effect.into_iter().chain([Effect::More]));
    }
    Ok(())
}

/// A token of type `EOF` ends the input. It leads to one more mode, whose rule skips all that is left.
pub(super) fn rule_after_eof(rules: &[LexerRule], mode: usize) -> Option<LexerRule> {
    let ends_input = |it: &&LexerAlternative| it.effects.contains(&Effect::SetMode(mode));
    let (rule, alternative) =
        rules.iter().find_map(|rule| Some((rule, rule.alternatives.iter().find(ends_input)?)))?;
    let pattern = Pattern::Atom(CharAtom::Chars(vec![('\0', char::MAX)]));
    let alternatives = vec![LexerAlternative { pattern, effects: Vec::new(), ..*alternative }];
    Some(LexerRule {
        span: rule.span.clone(),
        is_fragment: false,
        modes: vec![mode],
        is_anchored: false,
        alternatives,
    })
}
