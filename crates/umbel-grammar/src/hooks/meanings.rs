//! The entries of a hooks file that give meaning to target code.

use super::file::Text;
use super::{Code, Deed, MAX_HOOK_TEXT, Question, Way};
use crate::scanner::Result;
use crate::{Effect, LexerAlternative, Source, Span, TokenId, TokenKind};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;
use toml::Spanned;

/// Each predicate that a kind of token does not settle doubles its variants.
const MAX_OPEN_PREDICATES: usize = 6;

/// Every key that is given must hold.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Condition {
    always: Option<bool>,
    token: Option<i8>,
    is: Option<Vec<Text>>,
    text: Option<Vec<Text>>,
    imported: Option<bool>,
    line_break: Option<bool>,
    starts_line: Option<bool>,
    callback: Option<bool>,
    followed_by: Option<Vec<Text>>,
    followed_by_any_of: Option<Text>,
    last_char: Option<Text>,
    at_start: Option<bool>,
    flag: Option<bool>,
    at_mark: Option<bool>,
    saved: Option<bool>,
    not: Option<Box<Spanned<Self>>>,
    any: Option<Vec<Spanned<Self>>>,
    all: Vec<Spanned<Self>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Action {
    r#do: Vec<Deed>,
    r#if: Option<Spanned<Condition>>,
    give_back: Option<u16>,
    r#type: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct IndentationEntry {
    newline: Text,
    indent: Text,
    dedent: Text,
    comment: char,
}

/// A condition with its names resolved.
#[derive(Clone, PartialEq)]
pub(crate) enum Formula {
    Ask(Question),
    Not(Box<Self>),
    Any(Vec<Self>),
    All(Vec<Self>),
}

impl Formula {
    fn negated_if(self, negates: bool) -> Self {
        match self {
            own if !negates => own,
            Self::Not(inner) => *inner,
            own => Self::Not(own.into()),
        }
    }

    fn constant(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn value(&self) -> Option<bool> {
        [true, false].into_iter().find(|&value| *self == Self::constant(value))
    }

    /// What is left to ask, given the answers that are `known`.
    fn given(&self, known: &impl Fn(&Question) -> Option<bool>) -> Self {
        match self {
            Self::Ask(question) => known(question).map_or_else(|| self.clone(), Self::constant),
            Self::Not(inner) => {
                let inner = inner.given(known);
                inner.value().map_or_else(|| inner.negated_if(true), |value| Self::constant(!value))
            }
            Self::Any(parts) | Self::All(parts) => {
                let is_any = matches!(self, Self::Any(_));
                let mut open: Vec<_> = parts
                    .iter()
                    .map(|it| it.given(known))
                    .filter(|it| it.value() != Some(!is_any))
                    .collect();
                match open.len() {
                    _ if open.iter().any(|it| it.value() == Some(is_any)) => Self::constant(is_any),
                    1 => open.remove(0),
                    _ if is_any => Self::Any(open),
                    _ => Self::All(open),
                }
            }
        }
    }

    /// Whether a lexer needs more than the text up to the end of its match to answer it.
    fn reads_state(&self) -> bool {
        match self {
            Self::Ask(question) => !matches!(
                question,
                Question::AtStart | Question::Text(..) | Question::StartsLine(_)
            ),
            Self::Not(inner) => inner.reads_state(),
            Self::Any(parts) | Self::All(parts) => parts.iter().any(Self::reads_state),
        }
    }

    /// Whether it depends on how far a match has come.
    pub fn is_placed(&self) -> bool {
        match self {
            Self::Ask(question) => {
                matches!(question, Question::Ahead(_) | Question::Text(..) | Question::Saved)
            }
            Self::Not(inner) => inner.is_placed(),
            Self::Any(parts) | Self::All(parts) => parts.iter().any(Self::is_placed),
        }
    }

    fn compile(&self, [yes, no]: [Way; 2], code: &mut Code) -> Way {
        match self {
            Self::Ask(question) => {
                code.tests.push((question.clone(), [yes, no]));
                Way::Test(code.tests.len() - 1)
            }
            Self::Not(inner) => inner.compile([no, yes], code),
            Self::Any(parts) => {
                parts.iter().rev().fold(no, |next, it| it.compile([yes, next], code))
            }
            Self::All(parts) => {
                parts.iter().rev().fold(yes, |next, it| it.compile([next, no], code))
            }
        }
    }
}

/// Turns the code of one grammar into [`Code`], as its rules are resolved.
pub(crate) struct Meanings<'m> {
    pub(super) source: Arc<Source>,
    pub(super) predicates: &'m BTreeMap<String, Spanned<Condition>>,
    pub(super) actions: &'m BTreeMap<String, Action>,
    pub(super) indentation: Option<&'m IndentationEntry>,
    pub(super) find_token: &'m dyn Fn(&str) -> Option<TokenId>,
    pub(super) code: Code,
    pub(super) guards: Vec<(Formula, Span)>,
}

/// The key of some code in a hooks file: without its braces, spaces and receiver. Also whether `!` comes first.
pub(crate) fn key_of(code: &str) -> (String, bool) {
    let inner = code.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(code);
    let dense: String = inner.split_whitespace().collect();
    let dense = ["this.", "this->", "self.", "$this->"]
        .iter()
        .fold(dense, |text, receiver| text.replace(receiver, ""));
    let call = dense.strip_prefix('!').filter(|rest| !rest.contains(['&', '|', '=']));
    (call.unwrap_or(&dense).trim_end_matches(';').into(), call.is_some())
}

fn entry<'e, T>(entries: &'e BTreeMap<String, T>, code: &str) -> Option<(&'e T, bool)> {
    let (key, is_negated) = key_of(code);
    entries.iter().find_map(|(own, entry)| {
        let (own, negates) = key_of(own);
        (own == key).then_some((entry, negates != is_negated))
    })
}

impl Meanings<'_> {
    pub fn has_predicate(&self, code: &Span) -> bool {
        entry(self.predicates, code.text()).is_some()
    }

    pub fn has_action(&self, code: &Span) -> bool {
        entry(self.actions, code.text()).is_some()
    }

    fn refuse<T, E>(&self, place: &Spanned<E>, message: &str) -> Result<T> {
        Err(Span { source: self.source.clone(), range: place.span() }.problem(message))
    }

    fn token(&self, name: &Text) -> Result<TokenId> {
        (self.find_token)(name.get_ref())
            .map_or_else(|| self.refuse(name, "the grammar has no such token"), Ok)
    }

    fn short(&self, text: &Text) -> Result<String> {
        let own = text.get_ref();
        if own.len() > MAX_HOOK_TEXT {
            self.refuse(text, &format!("this is longer than {MAX_HOOK_TEXT} bytes"))
        } else {
            Ok(own.clone())
        }
    }

    fn formula(
        &mut self,
        place: &Spanned<Condition>,
        code: &Span,
        is_in_lexer: bool,
    ) -> Result<Formula> {
        let (own, mut parts) = (place.get_ref(), Vec::new());
        let token = own.token.unwrap_or((!is_in_lexer).into());
        let mut groups: Vec<Vec<Question>> = Vec::new();
        let each = |all: &Option<Vec<Text>>, ask: &dyn Fn(&Text) -> Result<Question>| {
            all.as_ref().map(|it| it.iter().map(ask).collect::<Result<_>>()).transpose()
        };
        groups.extend(each(&own.is, &|it| Ok(Question::Kind(token, self.token(it)?)))?);
        groups.extend(each(&own.text, &|it| Ok(Question::Text(token, self.short(it)?)))?);
        groups.extend(each(&own.followed_by, &|it| self.short(it).map(Question::Ahead))?);
        groups.extend(
            own.followed_by_any_of
                .iter()
                .map(|it| it.get_ref().chars().map(|c| Question::Ahead(c.into())).collect()),
        );
        let (key, callbacks) = (key_of(code.text()).0, &mut self.code.callbacks);
        callbacks
            .extend((own.callback.is_some() && !callbacks.contains(&key)).then(|| key.clone()));
        let switches = [
            (own.imported, Question::Imported(token)),
            (own.line_break, Question::LineBreak(token)),
            (own.starts_line, Question::StartsLine(token)),
            (
                own.callback,
                Question::Callback(callbacks.iter().position(|it| *it == key).unwrap_or(0)),
            ),
            (own.at_start, Question::AtStart),
            (own.flag, Question::Flag),
            (own.at_mark, Question::AtMark),
            (own.saved, Question::Saved),
        ];
        let switches =
            switches.into_iter().filter_map(|(value, question)| Some((vec![question], value?)));
        for (questions, value) in groups.into_iter().map(|it| (it, true)).chain(switches) {
            let fits = |question: &Question| match *question {
                Question::Kind(-2 | -1, _) => true,
                Question::Text(0, _) | Question::StartsLine(0) => is_in_lexer,
                Question::Kind(at, _)
                | Question::Text(at, _)
                | Question::Imported(at)
                | Question::StartsLine(at) => !is_in_lexer && at >= -2 && at != 0,
                Question::LineBreak(at) => !is_in_lexer && at >= -1 && at != 0,
                Question::Callback(_) => !is_in_lexer,
                _ => is_in_lexer,
            };
            if !questions.iter().all(fits) {
                return self.refuse(
                    place,
                    if is_in_lexer {
                        "a lexer rule cannot ask this, or not of this `token`"
                    } else {
                        "a parser rule cannot ask this, or not of this `token`"
                    },
                );
            }
            parts.push(
                Formula::Any(questions.into_iter().map(Formula::Ask).collect()).negated_if(!value),
            );
        }
        if let Some(class) = &own.last_char {
            return self.refuse(
                class,
                "`last_char` must stand alone, for a predicate right after a set of characters",
            );
        }
        parts.extend(own.always.map(Formula::constant));
        let mut resolve = |all: &[Spanned<Condition>]| {
            all.iter().map(|it| self.formula(it, code, is_in_lexer)).collect::<Result<Vec<_>>>()
        };
        parts.extend(resolve(&own.all)?);
        parts.extend(own.any.as_deref().map(&mut resolve).transpose()?.map(Formula::Any));
        parts.extend(
            resolve(own.not.as_deref().map_or(&[], std::slice::from_ref))?
                .into_iter()
                .map(|it| it.negated_if(true)),
        );
        if parts.is_empty() {
            return self.refuse(place, "this condition asks nothing; write `{ always = true }`");
        }
        Ok(Formula::All(parts).given(&|_| None))
    }

    /// Code that has no entry has been refused, or is to be ignored.
    pub fn predicate(&mut self, code: &Span, is_in_lexer: bool) -> Result<Formula> {
        let Some((condition, negates)) = entry(self.predicates, code.text()) else {
            return Ok(Formula::constant(true));
        };
        Ok(self.formula(condition, code, is_in_lexer)?.negated_if(negates).given(&|_| None))
    }

    /// The set that a predicate narrows the character before it to, if that is what it does.
    pub fn last_char(&self, code: &Span) -> Option<Span> {
        let class = entry(self.predicates, code.text())
            .filter(|it| !it.1)?
            .0
            .get_ref()
            .last_char
            .as_ref()?;
        let source = Arc::new(Source::new(&self.source.path, class.get_ref()));
        Some(Span { range: 0..source.text.len(), source })
    }

    pub fn lexer_test(&mut self, formula: &Formula) -> Way {
        self.code.is_in_lexer = true;
        self.code.lexer_reads_state |= formula.reads_state();
        formula.compile([true, false].map(Way::Holds), &mut self.code)
    }

    /// Returns an index into [`Code::guards`].
    pub fn guard(&mut self, formula: Formula, code: &Span) -> usize {
        self.guards.iter().position(|it| it.0 == formula).unwrap_or_else(|| {
            self.guards.push((formula, code.clone()));
            self.guards.len() - 1
        })
    }

    /// With no alternative, the action is in a parser rule.
    pub fn act(&mut self, code: &Span, alternative: Option<&mut LexerAlternative>) -> Result<()> {
        let Some((action, _)) = entry(self.actions, code.text()) else { return Ok(()) };
        let Some(alternative) = alternative else {
            let is_idle =
                action.r#do.is_empty() && action.give_back.is_none() && action.r#type.is_none();
            return if is_idle {
                Ok(())
            } else {
                Err(code.problem("only an action of a lexer rule can do anything"))
            };
        };
        alternative.token =
            action.r#type.as_ref().map_or(Ok(alternative.token), |it| self.token(it))?;
        alternative.effects.extend(action.give_back.map(Effect::GiveBack));
        let condition = action.r#if.as_ref().map(|it| self.formula(it, code, true)).transpose()?;
        let condition = condition.unwrap_or(Formula::constant(true));
        for &deed in &action.r#do {
            alternative.effects.push(Effect::Act(deed, self.lexer_test(&condition)));
            if deed == Deed::Indent {
                let IndentationEntry { newline, indent, dedent, comment } = self
                    .indentation
                    .ok_or_else(|| code.problem("the hooks file needs an `[indentation]` table"))?;
                self.code.indentation = Some((
                    [self.token(newline)?, self.token(indent)?, self.token(dedent)?],
                    *comment as u8,
                ));
            }
        }
        Ok(())
    }

    /// Adds the variants that the parser's predicates need to the tokens.
    pub fn finish(mut self, tokens: &mut Vec<TokenKind>) -> Result<Code> {
        self.code.guards = vec![Vec::new(); self.guards.len()];
        for token in (0..tokens.len()).map(TokenId) {
            let known = |question: &Question| match *question {
                Question::Kind(1, kind) => Some(kind == token),
                _ => None,
            };
            // Each guard is left with a value, or with one of the open formulas or its opposite.
            let (mut open, mut left) = (Vec::<Formula>::new(), Vec::new());
            for (formula, code) in &self.guards {
                let own = formula.given(&known);
                let is_negated = matches!(own, Formula::Not(_));
                let (value, plain) = (
                    own.value().or((token == TokenId::EOF).then_some(true)),
                    own.negated_if(is_negated),
                );
                open.extend((value.is_none() && !open.contains(&plain)).then(|| plain.clone()));
                if open.len() > MAX_OPEN_PREDICATES {
                    return Err(code.problem(format!("more than {MAX_OPEN_PREDICATES} predicates are left open before {}; narrow them with `is`", tokens[token.0].name)));
                }
                left.push(value.ok_or_else(|| {
                    (open.iter().position(|it| *it == plain).unwrap_or(0), is_negated)
                }));
            }
            let mut ways = Vec::new();
            for answers in 0..1usize << open.len() {
                let variant = if answers == 0 { token } else { TokenId(tokens.len()) };
                if answers > 0 {
                    tokens.push(tokens[token.0].clone());
                    self.code.variants.push((variant, token));
                }
                for (guard, own) in self.code.guards.iter_mut().zip(&left) {
                    guard.extend(
                        own.unwrap_or_else(|(bit, is_negated)| {
                            (answers >> bit & 1 != 0) != is_negated
                        })
                        .then_some(variant),
                    );
                }
                ways.push(Way::Token(variant));
            }
            for formula in &open {
                ways = ways
                    .chunks(2)
                    .map(|pair| formula.compile([pair[1], pair[0]], &mut self.code))
                    .collect();
            }
            self.code.classified.extend((!open.is_empty()).then_some((token, ways[0])));
        }
        Ok(self.code)
    }
}
