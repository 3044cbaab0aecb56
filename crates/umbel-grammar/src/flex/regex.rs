//! Flex's patterns. Flex matches bytes and Umbel characters, so a set that has every byte above
//! ASCII stands for every character above it.

use crate::{CharAtom, Effect, Pattern, Quantifier};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use std::collections::HashMap;

const MAX_DEPTH: usize = 100;
/// The most atoms that definitions and counted repetitions may be written out to.
const MAX_ATOMS: usize = 200_000;

type Result<T> = std::result::Result<T, String>;
type Chars = Pattern<CharAtom>;

pub(super) struct Regex {
    /// The whole match, with any trailing context.
    pub pattern: Chars,
    pub is_anchored: bool,
    /// How to give the trailing context back.
    pub trim: Option<Effect>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    dot_takes_newline: bool,
    ignores_space: bool,
}

pub(super) struct RegexReader<'a> {
    rest: &'a str,
    definitions: &'a HashMap<String, String>,
    depth: usize,
    n_atoms: usize,
    /// Whether the pattern has `^` and `$`, which may stand in the definitions at its ends.
    anchors: [bool; 2],
    /// The depth of a definition with which the whole pattern ends, or else one.
    last_depth: usize,
}

impl<'a> RegexReader<'a> {
    /// The pattern that `text` starts with, and its length.
    pub fn read(
        text: &'a str,
        definitions: &'a HashMap<String, String>,
        ignores_case: bool,
    ) -> Result<(Regex, usize)> {
        let (mut reader, flags) = (
            Self {
                rest: text,
                definitions,
                depth: 0,
                n_atoms: 0,
                anchors: [false; 2],
                last_depth: 1,
            },
            Flags { ignores_case, ..Flags::default() },
        );
        reader.anchors[0] = reader.eat("^");
        let head = reader.choice(flags)?;
        let mut tail = Vec::from_iter(reader.eat("/").then(|| reader.choice(flags)).transpose()?);
        let [is_anchored, ends_line] = reader.anchors;
        tail.extend(ends_line.then(|| atom(&class('\n', '\n'))));
        if !reader.is_at_end(0) {
            return Err("this pattern has a stray `)` or `/`".into());
        }
        let has_tail = !tail.is_empty();
        let tail = Pattern::Sequence(tail);
        let trim = match (fixed_len(&tail), fixed_len(&head)) {
            _ if !has_tail => None,
            (Some(len), _) => Some(Effect::GiveBack(len)),
            (_, Some(len)) => Some(Effect::Keep(len)),
            _ => return Err("trailing context needs a fixed length on one side of the `/`".into()),
        };
        Ok((
            Regex { pattern: Pattern::Sequence(vec![head, tail]), is_anchored, trim },
            text.len() - reader.rest.len(),
        ))
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn is_at_end(&self, n_skipped: usize) -> bool {
        self.rest[n_skipped..].chars().next().is_none_or(|c| c.is_ascii_whitespace())
    }

    fn choice(&mut self, flags: Flags) -> Result<Chars> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!(
                "this pattern nests more than {MAX_DEPTH} deep, or a definition uses itself"
            ));
        }
        let (mut choices, mut parts) = (Vec::new(), Vec::new());
        loop {
            if flags.ignores_space {
                self.rest = self.rest.trim_start();
            }
            let is_anchor =
                self.depth == self.last_depth && self.rest.starts_with('$') && self.is_at_end(1);
            self.anchors[1] |= is_anchor && self.eat("$");
            if let Some((_, rest)) =
                self.rest.strip_prefix("(?#").and_then(|rest| rest.split_once(')'))
            {
                self.rest = rest;
                continue;
            }
            if self.eat("|") {
                choices.push(Pattern::Sequence(std::mem::take(&mut parts)));
            } else if self.is_at_end(0) || is_anchor || self.rest.starts_with([')', '/']) {
                self.depth -= 1;
                choices.push(Pattern::Sequence(parts));
                return Ok(Pattern::Choice(choices));
            } else {
                parts.push(self.repeated(flags)?);
            }
        }
    }

    fn repeated(&mut self, flags: Flags) -> Result<Chars> {
        let repeat = |body, quantifier| Pattern::Repeat {
            body: Box::new(body),
            quantifier,
            is_greedy: true,
        };
        let n_before = self.n_atoms;
        let mut pattern = self.primary(flags)?;
        for _ in 0..MAX_DEPTH {
            let suffixes =
                [("*", Quantifier::Star), ("+", Quantifier::Plus), ("?", Quantifier::Optional)];
            let counted = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            if let Some((_, quantifier)) = suffixes.into_iter().find(|(mark, _)| self.eat(mark)) {
                pattern = repeat(pattern, quantifier);
            } else if let Some((bounds, rest)) =
                counted.filter(|(bounds, _)| bounds.starts_with(|c: char| c.is_ascii_digit()))
            {
                let (least, most) = bounds.split_once(',').unwrap_or((bounds, bounds));
                let number = |text: &str| {
                    text.parse::<u16>()
                        .map(usize::from)
                        .map_err(|_| format!("`{{{bounds}}}` is no count"))
                };
                let (least, most) =
                    (number(least)?, (!most.is_empty()).then(|| number(most)).transpose()?);
                self.count_atoms((self.n_atoms - n_before) * most.unwrap_or(least))?;
                let mut parts = vec![pattern.clone(); least];
                match most {
                    Some(most) => {
                        parts.resize(most.max(least), repeat(pattern, Quantifier::Optional))
                    }
                    None => parts.push(repeat(pattern, Quantifier::Star)),
                }
                (pattern, self.rest) = (Pattern::Sequence(parts), rest);
            } else {
                break;
            }
        }
        Ok(pattern)
    }

    fn count_atoms(&mut self, n_more: usize) -> Result<()> {
        self.n_atoms += n_more;
        if self.n_atoms > MAX_ATOMS {
            Err(format!("written out, this pattern has more than {MAX_ATOMS} parts"))
        } else {
            Ok(())
        }
    }

    fn primary(&mut self, mut flags: Flags) -> Result<Chars> {
        self.count_atoms(1)?;
        let folded = |mut class: ClassUnicode| {
            if flags.ignores_case {
                fold_ascii_case(&mut class);
            }
            class
        };
        if self.eat("(") {
            if self.eat("?") {
                let (letters, rest) = self.rest.split_once(':').ok_or("expected `:` after `(?`")?;
                let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
                for (flag, letter) in [
                    (&mut flags.ignores_case, 'i'),
                    (&mut flags.dot_takes_newline, 's'),
                    (&mut flags.ignores_space, 'x'),
                ] {
                    *flag = (*flag || on.contains(letter)) && !off.contains(letter);
                }
                self.rest = rest;
            }
            let inner = self.choice(flags)?;
            return if self.eat(")") { Ok(inner) } else { Err("a `(` is never closed".into()) };
        } else if self.eat("{") {
            let (name, rest) = self.rest.split_once('}').ok_or("a `{` is never closed")?;
            self.rest = self
                .definitions
                .get(name)
                .ok_or_else(|| format!("there is no definition `{name}`"))?;
            self.anchors[0] |= self.n_atoms == self.depth && self.eat("^");
            let is_last = self.depth == self.last_depth
                && rest.chars().next().is_none_or(|c| c.is_ascii_whitespace());
            self.last_depth += usize::from(is_last);
            let inner = self.choice(flags)?;
            let is_whole = self.is_at_end(0);
            self.rest = rest;
            return if is_whole {
                Ok(inner)
            } else {
                Err(format!("the definition `{name}` has a stray `)` or `/`"))
            };
        } else if self.eat("\"") {
            let mut parts = Vec::new();
            while !self.eat("\"") {
                parts.push(atom(&folded(self.range(false)?)));
            }
            return Ok(Pattern::Sequence(parts));
        } else if self.eat(".") {
            let mut any =
                if flags.dot_takes_newline { ClassUnicode::empty() } else { class('\n', '\n') };
            any.negate();
            return Ok(atom(&any));
        } else if !self.rest.starts_with('[') {
            return Ok(atom(&folded(self.range(false)?)));
        }
        let mut set = self.set(flags)?;
        loop {
            match (self.eat("{-}"), self.eat("{+}")) {
                (true, _) => set.difference(&self.set(flags)?),
                (_, true) => set.union(&self.set(flags)?),
                _ => return Ok(atom(&set)),
            }
        }
    }

    fn set(&mut self, flags: Flags) -> Result<ClassUnicode> {
        if !self.eat("[") {
            return Err("expected `[`".into());
        }
        let (is_negated, mut set) = (self.eat("^"), ClassUnicode::empty());
        loop {
            let named = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
            match named.and_then(|(name, rest)| Some((posix_class(name)?, rest))) {
                Some((class, rest)) => {
                    set.union(&class);
                    self.rest = rest;
                }
                None => set.union(&self.range(true)?),
            }
            if self.eat("]") {
                break;
            }
        }
        if flags.ignores_case {
            fold_ascii_case(&mut set);
        }
        if is_negated {
            set.negate();
        }
        Ok(set)
    }

    /// One character, or in a set perhaps a range of them.
    fn range(&mut self, is_in_set: bool) -> Result<ClassUnicode> {
        let (first, is_byte) = self.char()?;
        let (last, ends_at_byte) = if is_in_set && !self.rest.starts_with("-]") && self.eat("-") {
            self.char()?
        } else {
            (first, is_byte)
        };
        match (first, last) {
            _ if first > last => Err("a range ends before it starts".into()),
            (..='\u{80}', '\u{ff}') if ends_at_byte => Ok(class(first, char::MAX)),
            (_, '\u{80}'..) if ends_at_byte => Err("single bytes above ASCII are not supported; write the characters, or all of \\200-\\377".into()),
            _ => Ok(class(first, last)),
        }
    }

    /// The next character, and whether it was written as a number.
    fn char(&mut self) -> Result<(char, bool)> {
        let is_escaped = self.eat("\\");
        let c =
            self.rest.chars().next().filter(|&c| c != '\n').ok_or("this pattern is cut short")?;
        let escape =
            crate::escapes::escape(self.rest, 2).filter(|_| is_escaped && !matches!(c, 'u' | 'U'));
        let (decoded, rest) = escape.unwrap_or((c, &self.rest[c.len_utf8()..]));
        self.rest = rest;
        Ok((decoded, escape.is_some()))
    }
}

fn class(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

fn atom(class: &ClassUnicode) -> Chars {
    Pattern::Atom(CharAtom::Chars(class.iter().map(|range| (range.start(), range.end())).collect()))
}

fn fold_ascii_case(set: &mut ClassUnicode) {
    let letters = set
        .iter()
        .flat_map(|range| range.start()..=range.end().min('z'))
        .filter(char::is_ascii_alphabetic);
    let others = letters.map(|c| char::from(c as u8 ^ 0x20)).map(|c| ClassUnicodeRange::new(c, c));
    set.union(&ClassUnicode::new(others.collect::<Vec<_>>()));
}

fn posix_class(name: &str) -> Option<ClassUnicode> {
    let is_name = name.trim_start_matches('^').bytes().all(|byte| byte.is_ascii_lowercase());
    match regex_syntax::parse(&format!("[[:{name}:]]")).ok().filter(|_| is_name)?.into_kind() {
        regex_syntax::hir::HirKind::Class(regex_syntax::hir::Class::Unicode(class)) => Some(class),
        _ => None,
    }
}

/// The length in bytes of every match, if they all have one.
fn fixed_len(pattern: &Chars) -> Option<u16> {
    match pattern {
        Pattern::Atom(CharAtom::Chars(ranges)) => {
            ranges.iter().all(|range| range.1.is_ascii()).then_some(1)
        }
        Pattern::Sequence(parts) => {
            parts.iter().try_fold(0u16, |sum, part| sum.checked_add(fixed_len(part)?))
        }
        Pattern::Choice(parts) => {
            parts.iter().map(fixed_len).reduce(|len, other| len.filter(|_| len == other))?
        }
        _ => None,
    }
}

/// The characters of a pattern that always matches exactly one.
pub(super) fn single_char(pattern: &Chars) -> Option<Vec<(char, char)>> {
    match pattern {
        Pattern::Atom(CharAtom::Chars(ranges)) => Some(ranges.clone()),
        Pattern::Choice(parts) => {
            Some(parts.iter().map(single_char).collect::<Option<Vec<_>>>()?.concat())
        }
        Pattern::Sequence(parts) => {
            match &parts.iter().filter(|part| fixed_len(part) != Some(0)).collect::<Vec<_>>()[..] {
                [only] => single_char(only),
                _ => None,
            }
        }
        _ => None,
    }
}
