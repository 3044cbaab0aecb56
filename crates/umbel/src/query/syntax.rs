//! Reads a query's text.

use super::names::{Names, unescaped, unknown};
use super::pattern::{Item, List, Pattern, Predicate, Shape};
use super::regex;
use crate::Grammar;
use crate::semantics::Flaw;
use std::ops::Range;
use umbel_engine::query::Test;
use umbel_grammar::Quantifier;

/// Reading and compiling recurse on the nesting.
const MAX_DEPTH: usize = 100;
/// The most patterns, and the most names of captures.
const MAX_COUNT: usize = 10_000;

const TESTS: [(&str, Test); 6] = [
    ("eq?", Test::Equals),
    ("any-of?", Test::Equals),
    ("match?", Test::Matches),
    ("contains?", Test::Contains),
    ("starts-with?", Test::StartsWith),
    ("ends-with?", Test::EndsWith),
];

type Result<T> = std::result::Result<T, Flaw>;

struct Reader<'q> {
    names: Names<'q>,
    source: &'q str,
    offset: usize,
    depth: usize,
    capture_names: Vec<String>,
    /// Those of the current pattern.
    predicates: Vec<Predicate>,
    /// The captures that they name.
    tested: Vec<(u32, Range<usize>)>,
}

/// The patterns, and the names of their captures.
pub(super) fn read(grammar: &Grammar, source: &str) -> Result<(Vec<Pattern>, Vec<String>)> {
    let mut reader = Reader {
        names: Names(grammar),
        source,
        offset: source.len() - source.trim_start_matches('\u{feff}').len(),
        depth: 0,
        capture_names: Vec::new(),
        predicates: Vec::new(),
        tested: Vec::new(),
    };
    let mut patterns = Vec::new();
    while patterns.is_empty() || !reader.rest().is_empty() {
        patterns.push(reader.pattern()?);
        reader
            .require(patterns.len() <= MAX_COUNT, "the end: a query has at most 10,000 patterns")?;
    }
    Ok((patterns, reader.capture_names))
}

impl<'q> Reader<'q> {
    /// The text after any space and comments.
    fn rest(&mut self) -> &'q str {
        let mut rest = self.source[self.offset..].trim_start();
        while rest.starts_with(';') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        self.offset = self.source.len() - rest.len();
        rest
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        self.offset += if is_there { sign.len() } else { 0 };
        is_there
    }

    fn require(&mut self, is_there: bool, expected: &str) -> Result<()> {
        if is_there {
            return Ok(());
        }
        let next = self.rest().chars().next();
        let found = next.map_or("the end of the query".into(), |c| format!("`{c}`"));
        let span = self.offset..self.offset + next.map_or(0, char::len_utf8);
        Err(Flaw { span, message: format!("expected {expected}, found {found}") })
    }

    fn flaw(&self, start: usize, message: impl Into<String>) -> Flaw {
        Flaw { span: start..self.offset, message: message.into() }
    }

    /// The name that starts right here, which may be empty.
    fn name(&mut self) -> &'q str {
        let rest = &self.source[self.offset..];
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '$' | '@');
        let len = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len());
        // Bison's mid-rule actions are named `$@1`. Anywhere else, `@` starts a capture.
        let len = if rest.starts_with('$') { len } else { rest[..len].find('@').unwrap_or(len) };
        let name = rest[..len].trim_end_matches('.');
        self.offset += name.len();
        name
    }

    fn string(&mut self, is_regex: bool) -> Result<Option<String>> {
        if !self.take("\"") {
            return Ok(None);
        }
        let (start, mut text) = (self.offset - 1, String::new());
        let mut chars = self.source[self.offset..].chars();
        while let Some(c) = chars.next() {
            if c == '"' {
                self.offset = self.source.len() - chars.as_str().len();
                return Ok(Some(text));
            }
            let escaped = if c == '\\' { chars.next() } else { None };
            // In a regular expression other backslashes stay, so that `\d` can be written with one or with two.
            let is_known = escaped.is_some_and(|it| "nrt0\\\"".contains(it));
            if escaped.is_some() && !is_known && !is_regex {
                return Err(self
                    .flaw(start, "this string has an unknown escape; write the character itself"));
            }
            text.extend((!is_known).then_some(c).into_iter().chain(escaped.map(unescaped)));
        }
        Err(self.flaw(start, "this string is never closed"))
    }

    fn capture(&mut self) -> Result<Option<u32>> {
        if !self.take("@") {
            return Ok(None);
        }
        let name = self.name();
        self.require(!name.is_empty(), "the name of a capture")?;
        self.require(self.capture_names.len() < MAX_COUNT, "at most 10,000 names of captures")?;
        let index =
            self.capture_names.iter().position(|known| known == name).unwrap_or_else(|| {
                self.capture_names.push(name.into());
                self.capture_names.len() - 1
            });
        Ok(Some(index as u32))
    }

    fn is_at_predicate(&mut self) -> bool {
        self.rest().strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with('#'))
    }

    fn pattern(&mut self) -> Result<Pattern> {
        let mut root = self.item()?;
        while self.is_at_predicate() {
            self.predicate()?;
        }
        let mut captures = Vec::new();
        root.list_captures(true, &mut captures);
        let known = || captures.iter().map(|&(index, _)| &self.capture_names[index as usize]);
        if let Some((index, span)) =
            self.tested.drain(..).find(|it| captures.iter().all(|own| own.0 != it.0))
        {
            let message = unknown("capture", &self.capture_names[index as usize], known());
            return Err(Flaw { span, message });
        }
        if root.plain_symbols().is_none() {
            // Siblings are matched in their parent, of which there must be at least one.
            root.quantifier =
                root.quantifier.filter(|&it| it != Quantifier::Optional).map(|_| Quantifier::Plus);
            if root.has_empty_round() {
                return Err(Flaw {
                    span: root.span,
                    message: "this pattern can match nothing at all".into(),
                });
            }
            let (span, list) = (root.span.clone(), List { items: vec![root], ..List::default() });
            root = Item::new(span, Shape::Node(self.names.set(|_| true), list));
        }
        Ok(Pattern { root, predicates: std::mem::take(&mut self.predicates) })
    }

    fn item(&mut self) -> Result<Item> {
        self.rest();
        let (start, name) = (self.offset, self.name());
        let span = start..self.offset;
        let label = if !name.is_empty() && self.take(":") {
            Some(self.names.label(name, true).map_err(|message| Flaw { span, message })?)
        } else {
            self.offset = start;
            None
        };
        self.require(self.depth < MAX_DEPTH, "at most 100 levels of nesting")?;
        self.depth += 1;
        let mut item = self.primary()?;
        self.depth -= 1;
        loop {
            let signs =
                [("?", Quantifier::Optional), ("*", Quantifier::Star), ("+", Quantifier::Plus)];
            if let Some((_, more)) = signs.into_iter().find(|(sign, _)| self.take(sign)) {
                item.quantifier = Some(if item.quantifier.is_none_or(|it| it == more) {
                    more
                } else {
                    Quantifier::Star
                });
                if more != Quantifier::Optional && item.has_empty_round() {
                    return Err(self.flaw(start, "this repeats something that can be empty"));
                }
            } else if let Some(index) = self.capture()? {
                item.captures.push(index);
            } else {
                item.label = label.or(item.label);
                item.hand_down();
                return Ok(item);
            }
        }
    }

    fn primary(&mut self) -> Result<Item> {
        self.rest();
        let start = self.offset;
        let shape = if let Some(text) = self.string(false)? {
            Shape::Node(
                self.names.token(&text).map_err(|it| self.flaw(start, it))?,
                List::default(),
            )
        } else if self.take("[") {
            let mut items = vec![self.item()?];
            while !self.take("]") {
                items.push(self.item()?);
            }
            Shape::Choice(items)
        } else if self.take("(") {
            return self.in_brackets(start);
        } else if self.name() == "_" {
            Shape::Node(self.names.set(|_| true), List::default())
        } else {
            self.offset = start;
            return self
                .require(false, "a pattern, such as `(rule)` or `\"token\"`")
                .and_then(|()| self.primary());
        };
        Ok(Item::new(start..self.offset, shape))
    }

    fn in_brackets(&mut self, start: usize) -> Result<Item> {
        self.rest();
        let (name_start, name) = (self.offset, self.name());
        let (name_span, names) = (name_start..self.offset, self.names);
        let symbols = match name {
            _ if name.is_empty() || name.starts_with('.') || self.rest().starts_with(':') => None,
            "_" => Some(names.set(|it| !names.is_anonymous(it))),
            _ => Some(names.kind(name).map_err(|message| Flaw { span: name_span, message })?),
        };
        if symbols.is_none() {
            self.offset = name_start;
        }
        let mut alternative = None;
        if symbols.is_some() && self.take("/") {
            let (start, name) = (self.offset, self.name());
            alternative =
                Some(names.label(name, false).map_err(|message| self.flaw(start, message))?);
        }
        let mut list = List { alternative, ..self.list()? };
        let shape = match symbols {
            Some(symbols) => Shape::Node(symbols, list),
            None if list.items.is_empty() => {
                return Err(self.flaw(start, "this group has no pattern"));
            }
            None if !list.lacks.is_empty() || !list.descendants.is_empty() => {
                return Err(
                    self.flaw(start, "`!` and `...` go directly inside a node, not a group")
                );
            }
            None if list.items.len() == 1 && !list.ends_anchored && !list.items[0].is_anchored => {
                return Ok(list.items.remove(0));
            }
            None => Shape::Group(list),
        };
        Ok(Item::new(start..self.offset, shape))
    }

    fn list(&mut self) -> Result<List> {
        let mut list = List::default();
        while !self.take(")") {
            let (has_more, start) = (!self.rest().is_empty(), self.offset);
            self.require(has_more, "`)`")?;
            if self.is_at_predicate() {
                self.predicate()?;
            } else if self.take("...") {
                let item = self.item()?;
                let repeats = item.quantifier.is_some_and(|it| it != Quantifier::Optional);
                if item.symbols().is_none() || item.label.is_some() || repeats {
                    return Err(
                        self.flaw(start, "a descendant is one node, with no label, `*` or `+`")
                    );
                }
                list.descendants.push(item);
            } else if self.take(".") {
                list.ends_anchored = true;
            } else if self.take("!") {
                let name = self.name();
                list.lacks.push(self.names.label(name, true).map_err(|it| self.flaw(start, it))?);
            } else {
                list.items.push(Item {
                    is_anchored: std::mem::take(&mut list.ends_anchored),
                    ..self.item()?
                });
            }
        }
        Ok(list)
    }

    fn tested_capture(&mut self) -> Result<Option<u32>> {
        self.rest();
        let (start, index) = (self.offset, self.capture()?);
        self.tested.extend(index.map(|index| (index, start..self.offset)));
        Ok(index)
    }

    fn predicate(&mut self) -> Result<()> {
        _ = self.take("(") && self.take("#");
        let start = self.offset;
        self.name();
        _ = self.take("?") || self.take("!");
        let whole = self.source[start..self.offset].trim_end();
        let strip = |name: &'q str, prefix| {
            name.strip_prefix(prefix).map_or((false, name), |rest| (true, rest))
        };
        let (is_any, name) = if whole == "any-of?" { (false, whole) } else { strip(whole, "any-") };
        let (is_negated, name) = strip(name, "not-");
        let Some(&(_, mut test)) = TESTS.iter().find(|(known, _)| *known == name) else {
            if !whole.ends_with('?') || whole.starts_with("is") {
                return Err(
                    self.flaw(start, "a query takes no directives, only predicates such as `#eq?`")
                );
            }
            let known = TESTS.iter().flat_map(|(name, _)| [(*name).into(), format!("not-{name}")]);
            return Err(self.flaw(start, unknown("predicate", whole, known)));
        };
        let capture = self.tested_capture()?;
        self.require(capture.is_some(), "a capture")?;
        let mut words = vec![0];
        if name == "eq?"
            && let Some(other) = self.tested_capture()?
        {
            (test, words[0]) = (Test::EqualsCapture, other);
        } else {
            self.rest();
            let (start, takes_several) = (self.offset, !matches!(name, "eq?" | "match?"));
            while (words[0] == 0 || takes_several)
                && let Some(text) = self.string(test == Test::Matches)?
            {
                if test == Test::Matches {
                    words = regex::compile(&text).map_err(|message| self.flaw(start, message))?;
                    break;
                }
                words[0] += 1;
                words.push(text.len() as u32);
                words.extend(regex::as_words(text.as_bytes()));
            }
            self.require(words.len() > 1, "a string")?;
        }
        let is_closed = self.take(")");
        self.require(is_closed, "`)`")?;
        self.predicates.extend(capture.map(|capture| Predicate {
            capture,
            test,
            is_negated,
            is_any,
            words,
        }));
        Ok(())
    }
}
