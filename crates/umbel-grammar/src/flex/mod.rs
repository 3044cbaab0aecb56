//! The Flex reader: definitions, start conditions and rules, for the tokens of a Bison grammar.

mod action;
mod c_code;
mod regex;

use crate::scanner::{Result, Scanner};
use crate::{
    CharAtom, Effect, LexerAlternative, LexerRule, Pattern, Problem, Source, Span, TokenId,
};
use action::{Action, Returned};
use c_code::Macros;
use regex::{Regex, RegexReader};
use std::collections::HashMap;
use std::sync::Arc;

/// How a Flex file names tokens.
pub(crate) trait Vocabulary {
    /// The token that a C name stands for.
    fn named(&self, name: &str) -> Option<TokenId>;
    /// The token for a character that is returned as it is.
    fn of_char(&self, c: char) -> TokenId;
    /// A token that no parser rule takes.
    fn invalid(&self) -> TokenId;
    /// A token for text that is skipped.
    fn skipped(&self) -> TokenId;
}

/// The rules, and for each start condition the token that the end of the input makes there.
pub(crate) type Lexer = (Vec<LexerRule>, Vec<Option<TokenId>>);

pub(crate) fn read(
    source: Arc<Source>,
    vocabulary: &dyn Vocabulary,
    ignores_code: bool,
) -> std::result::Result<Lexer, Vec<Problem>> {
    let mut reader = Reader {
        position: source.text.len() - source.text.trim_start_matches('\u{feff}').len(),
        source,
        definitions: HashMap::new(),
        macros: Macros::default(),
        conditions: vec![("INITIAL".into(), false)],
        ignores_case: false,
        ignores_code,
    };
    let rules =
        reader.definitions().and_then(|()| reader.rules()).map_err(|problem| vec![problem])?;
    let (mut lexer_rules, mut problems) = (Vec::new(), Vec::new());
    let mut at_eof = vec![None; reader.conditions.len()];
    for rule in rules {
        let action =
            action::read(&rule.code, &reader.macros, &reader.conditions, vocabulary, ignores_code);
        match (action, &rule.regex) {
            (Err(message), _) => problems.push(rule.span.problem(message)),
            (Ok(action), Some(regex)) => match alternatives(regex, &action, vocabulary) {
                Ok(alternatives) => lexer_rules.push(LexerRule {
                    modes: rule.conditions.unwrap_or_else(|| {
                        (0..at_eof.len()).filter(|&it| !reader.conditions[it].1).collect()
                    }),
                    is_anchored: regex.is_anchored,
                    span: rule.span,
                    is_fragment: false,
                    alternatives,
                }),
                Err(message) => problems.push(rule.span.problem(message)),
            },
            // With no conditions, it serves all that have no such rule yet.
            (Ok(action), None) => {
                let token = match (action.returned, &action.effects[..]) {
                    (Returned::Token(token), _) => AtEof::Token(token),
                    (Returned::Nothing, &[Effect::SetMode(mode)]) => AtEof::AsIn(mode),
                    _ => AtEof::Token(vocabulary.invalid()),
                };
                rule.conditions
                    .unwrap_or_else(|| (0..at_eof.len()).collect())
                    .into_iter()
                    .for_each(|it| _ = at_eof[it].get_or_insert(token));
            }
        }
    }
    let token_in = |mode: usize| {
        let next = |it: &Option<AtEof>| {
            if let Some(AtEof::AsIn(mode)) = *it { Some(at_eof[mode]) } else { None }
        };
        match std::iter::successors(Some(at_eof[mode]), next).take(at_eof.len()).last()?? {
            AtEof::Token(token) => (token != TokenId::EOF).then_some(token),
            AtEof::AsIn(_) => Some(vocabulary.invalid()),
        }
    };
    let at_eof = (0..at_eof.len()).map(token_in).collect();
    if problems.is_empty() { Ok((lexer_rules, at_eof)) } else { Err(problems) }
}

fn alternatives(
    regex: &Regex,
    action: &Action,
    vocabulary: &dyn Vocabulary,
) -> std::result::Result<Vec<LexerAlternative>, String> {
    let effects: Vec<Effect> =
        regex.trim.into_iter().chain(action.effects.iter().copied()).collect();
    if effects.contains(&Effect::Keep(0)) && action.returned != Returned::Nothing {
        return Err("this action returns a token with no text, which is not supported".into());
    }
    let alternative = |pattern, token, is_hidden| LexerAlternative {
        pattern,
        token,
        is_hidden,
        channel: None,
        effects: effects.clone(),
    };
    Ok(match action.returned {
        Returned::Nothing => vec![alternative(regex.pattern.clone(), vocabulary.skipped(), true)],
        // Ending the input early would leave the rest of it unread.
        Returned::Token(TokenId::EOF) => {
            vec![alternative(regex.pattern.clone(), vocabulary.invalid(), false)]
        }
        Returned::Token(token) => vec![alternative(regex.pattern.clone(), token, false)],
        Returned::FirstChar => {
            let ranges = regex::single_char(&regex.pattern)
                .ok_or("this action returns its first character, but may match more than one")?;
            let ascii = ranges.iter().flat_map(|&(first, last)| first..=last.min('\x7f'));
            let atom = |ranges| Pattern::Atom(CharAtom::Chars(ranges));
            let mut all: Vec<_> = ascii
                .map(|c| alternative(atom(vec![(c, c)]), vocabulary.of_char(c), false))
                .collect();
            all.push(alternative(regex.pattern.clone(), vocabulary.invalid(), false));
            all
        }
    })
}

/// What an `<<EOF>>` rule does.
#[derive(Clone, Copy)]
enum AtEof {
    Token(TokenId),
    /// It only begins this start condition, whose rule then runs.
    AsIn(usize),
}

struct Rule {
    span: Span,
    /// `None` where the rule names no start condition.
    conditions: Option<Vec<usize>>,
    /// `None` for `<<EOF>>`.
    regex: Option<Regex>,
    code: String,
}

struct Reader {
    source: Arc<Source>,
    position: usize,
    definitions: HashMap<String, String>,
    macros: Macros,
    /// Each start condition's name, and whether it is exclusive.
    conditions: Vec<(String, bool)>,
    ignores_case: bool,
    ignores_code: bool,
}

impl Reader {
    fn rest(&self) -> &str {
        &self.source.text[self.position..]
    }

    fn line(&self) -> &str {
        self.rest().split_inclusive('\n').next().unwrap_or_default()
    }

    fn span(&self, len: usize) -> Span {
        Span { source: self.source.clone(), range: self.position..self.position + len }
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        self.span(self.line().trim_end().len()).problem(message)
    }

    /// Takes a block of code or a comment, if one starts here, and then the rest of its line.
    fn block(&mut self) -> Result<Option<String>> {
        let scanner = || Scanner::at_offset(self.source.clone(), self.position);
        let end = if self.rest().starts_with("%{") {
            scanner().code_until("%}")?.range.end
        } else if self.rest().starts_with("%top") {
            let mut scanner = scanner();
            scanner.eat("%top");
            scanner.code('{', '}')?.range.end
        } else if self.rest().starts_with("/*") {
            self.position
                + self
                    .rest()
                    .find("*/")
                    .ok_or_else(|| self.problem("this comment is never closed"))?
        } else {
            return Ok(None);
        };
        let code = self.source.text[std::mem::replace(&mut self.position, end)..end].to_owned();
        self.position += self.line().len();
        Ok(Some(code))
    }

    fn definitions(&mut self) -> Result<()> {
        while !self.rest().starts_with("%%") {
            let (line, is_indented) =
                (self.line().to_owned(), self.rest().starts_with(char::is_whitespace));
            if line.is_empty() {
                return Err(self.problem("expected `%%` before the end of the file"));
            }
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            self.position += indent;
            let place = self.span(line.trim().len());
            if let Some(code) = self.block()? {
                self.macros.read(&code);
                let hooks =
                    self.macros.expand(&c_code::words("YY_USER_INIT YY_USER_ACTION"), &|_| false);
                if action::has_stream_word(&hooks) && !self.ignores_code {
                    return Err(place.problem(
                        "`YY_USER_INIT` or `YY_USER_ACTION` changes the token stream here",
                    ));
                }
                continue;
            }
            let (name, value) =
                line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            let words = || value.split("/*").next().unwrap_or_default().split_whitespace();
            match name {
                _ if is_indented => self.macros.read(&line),
                "%option"
                    if words()
                        .any(|word| matches!(word, "posix-compat" | "lex-compat" | "posix")) =>
                {
                    return Err(self.problem(
                        "this option changes what `{n}` repeats, which is not supported",
                    ));
                }
                "%option" => {
                    self.ignores_case |=
                        words().any(|word| matches!(word, "caseless" | "case-insensitive"))
                }
                _ if name.starts_with(['%']) && name[1..].starts_with(['s', 'S', 'x', 'X']) => {
                    self.conditions.extend(
                        words().map(|word| (word.into(), name[1..].starts_with(['x', 'X']))),
                    );
                }
                _ if name.starts_with(['%', '#']) => {}
                _ => _ = self.definitions.insert(name.into(), value.trim().into()),
            }
            self.position += line.len() - indent;
        }
        self.position += self.line().len();
        Ok(())
    }

    fn rules(&mut self) -> Result<Vec<Rule>> {
        let (mut rules, mut scopes) = (Vec::<Rule>::new(), Vec::<Vec<usize>>::new());
        while !self.rest().is_empty() && !self.rest().starts_with("%%") {
            let indent = self.line().len() - self.line().trim_start_matches([' ', '\t']).len();
            self.position += indent;
            let line = self.line().trim_end();
            let closes_scope = line.split("/*").next().is_some_and(|it| it.trim() == "}")
                && scopes.pop().is_some();
            // Outside a scope, an indented line is code.
            let is_passed =
                closes_scope || self.line().trim().is_empty() || (indent > 0 && scopes.is_empty());
            let (place, indented) =
                (self.span(line.len()), (is_passed && indent > 0).then(|| line.to_owned()));
            let block = self.block()?;
            let code = block
                .as_ref()
                .or(indented.as_ref())
                .filter(|code| rules.is_empty() && !code.starts_with("/*"));
            if code.is_some_and(|code| c_code::words(code).iter().any(|word| word == "BEGIN"))
                && !self.ignores_code
            {
                return Err(place.problem("this code sets the start condition before every token"));
            }
            if block.is_some() {
                continue;
            } else if !is_passed {
                let own = self.condition_list()?;
                // A scope's brace may be on a later line.
                if own.is_some() && self.line().trim().is_empty() {
                    self.position = self.source.text.len() - self.rest().trim_start().len();
                }
                if own.is_some()
                    && self.line().split("/*").next().is_some_and(|it| it.trim() == "{")
                {
                    scopes.extend(own);
                } else {
                    let named: Vec<usize> = scopes.iter().chain(&own).flatten().copied().collect();
                    rules.push(self.rule((!named.is_empty()).then_some(named))?);
                    continue;
                }
            }
            self.position += self.line().len();
        }
        for index in (1..rules.len()).rev() {
            if rules[index - 1].code.starts_with('|') {
                rules[index - 1].code = rules[index].code.clone();
            }
        }
        Ok(rules)
    }

    fn condition_list(&mut self) -> Result<Option<Vec<usize>>> {
        let list = self
            .line()
            .strip_prefix('<')
            .filter(|rest| !rest.starts_with('<'))
            .and_then(|rest| rest.split_once('>'));
        let Some((names, _)) = list else { return Ok(None) };
        let find = |name: &str| {
            let index = self.conditions.iter().position(|(known, _)| known == name.trim());
            index.ok_or_else(|| self.problem(format!("there is no start condition `{name}`")))
        };
        let conditions = if names == "*" {
            (0..self.conditions.len()).collect()
        } else {
            names.split(',').map(find).collect::<Result<_>>()?
        };
        self.position += names.len() + 2;
        Ok(Some(conditions))
    }

    fn rule(&mut self, conditions: Option<Vec<usize>>) -> Result<Rule> {
        let (regex, len) = match self.rest().starts_with("<<EOF>>") {
            true => (None, "<<EOF>>".len()),
            false => {
                let read = RegexReader::read(self.rest(), &self.definitions, self.ignores_case);
                read.map(|(regex, len)| (Some(regex), len))
                    .map_err(|message| self.problem(message))?
            }
        };
        let span = self.span(len);
        self.position += len;
        let len = c_code::action_len(self.rest())
            .ok_or_else(|| span.problem("this rule's action is never closed"))?;
        let code = self.rest()[..len].trim().to_owned();
        self.position += len;
        Ok(Rule { span, conditions, regex, code })
    }
}
