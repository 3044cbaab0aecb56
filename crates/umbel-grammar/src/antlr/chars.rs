//! Decodes literals and `[…]` sets into characters.

use super::properties;
use crate::Span;
use crate::scanner::Result;
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use std::str::Chars;

/// The code points of a quoted literal. An escaped surrogate pair counts as one.
pub(super) fn literal(span: &Span) -> Result<Vec<u32>> {
    let mut chars = inside(span).chars();
    let mut code_points: Vec<u32> = Vec::new();
    while let Some(c) = chars.next() {
        let code_point = if c == '\\' { escape(&mut chars, span)? } else { c.into() };
        match (code_points.last_mut(), code_point) {
            (Some(high @ 0xD800..0xDC00), 0xDC00..0xE000) => {
                *high = 0x10000 + ((*high - 0xD800) << 10) + (code_point - 0xDC00);
            }
            _ => code_points.push(code_point),
        }
    }
    if code_points.is_empty() {
        return Err(span.problem("a literal cannot be empty"));
    }
    Ok(code_points)
}

/// The code point of a literal that must hold exactly one.
pub(super) fn single(span: &Span) -> Result<u32> {
    match literal(span)?[..] {
        [code_point] => Ok(code_point),
        _ => Err(span.problem("a literal in a set or a range must be one character")),
    }
}

/// The characters from `first` to `last`.
pub(super) fn range(first: u32, last: u32, ignore_case: bool, span: &Span) -> Result<ClassUnicode> {
    if first > last {
        return Err(span.problem("this range ends before it starts"));
    }
    let mut class = properties::of_ranges([first..=last]);
    if ignore_case && let Some(&range) = class.ranges().first() {
        class.union(&other_cases(range.start(), range.end()));
    }
    Ok(class)
}

/// ANTLR folds a range by its two ends, and only where both cases have a range of one length.
fn other_cases(low: char, high: char) -> ClassUnicode {
    fn only(mut mapped: impl ExactSizeIterator<Item = char>, original: char) -> char {
        if mapped.len() == 1 { mapped.next().unwrap_or(original) } else { original }
    }
    let [lower_low, lower_high] = [low, high].map(|c| only(c.to_lowercase(), c));
    let [upper_low, upper_high] = [low, high].map(|c| only(c.to_uppercase(), c));
    let width = |low: char, high: char| (high as u32).checked_sub(low as u32);
    let is_mixed = (lower_low == low) != (lower_high == high);
    let lower_width = width(lower_low, lower_high);
    if is_mixed || lower_width.is_none() || lower_width != width(upper_low, upper_high) {
        return ClassUnicode::empty();
    }
    ClassUnicode::new([
        ClassUnicodeRange::new(lower_low, lower_high),
        ClassUnicodeRange::new(upper_low, upper_high),
    ])
}

/// The characters of `[…]`.
pub(super) fn set(span: &Span, ignore_case: bool) -> Result<ClassUnicode> {
    let mut class = ClassUnicode::empty();
    let mut chars = inside(span).chars();
    if chars.as_str().is_empty() {
        return Err(span.problem("a character set cannot be empty"));
    }
    let member = |chars: &mut Chars| match chars.next() {
        Some('\\') => escape(chars, span),
        other => Ok(other.map_or(0, u32::from)),
    };
    while !chars.as_str().is_empty() {
        let rest = chars.as_str();
        if rest.starts_with("\\p") || rest.starts_with("\\P") {
            let len = rest.find('}').map_or(rest.len(), |index| index + 1);
            class.union(&property(&rest[..len], span)?);
            chars = rest[len..].chars();
            continue;
        }
        let first = member(&mut chars)?;
        let mut last = first;
        if let Some(after_dash) = chars.as_str().strip_prefix('-').filter(|rest| !rest.is_empty()) {
            chars = after_dash.chars();
            last = member(&mut chars)?;
        }
        class.union(&range(first, last, ignore_case, span)?);
    }
    Ok(class)
}

fn property(escape: &str, span: &Span) -> Result<ClassUnicode> {
    let name = escape[2..].strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let unknown = || span.problem(format!("the Unicode property `{escape}` is not known"));
    let mut class = name.and_then(properties::find).ok_or_else(unknown)?;
    if escape.starts_with("\\P") {
        class.negate();
    }
    Ok(class)
}

/// Decodes what follows a backslash.
fn escape(chars: &mut Chars, span: &Span) -> Result<u32> {
    let c = match chars.next() {
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('b') => '\u{8}',
        Some('f') => '\u{c}',
        Some(c @ ('\\' | '\'' | '"' | ']' | '-')) => c,
        Some('u') => {
            let rest = chars.as_str();
            let split = match rest.strip_prefix('{') {
                Some(braced) => braced.split_once('}'),
                None => rest.split_at_checked(4),
            };
            let decoded = split.and_then(|(digits, rest)| {
                *chars = rest.chars();
                u32::from_str_radix(digits, 16).ok().filter(|&code| code <= char::MAX.into())
            });
            return decoded
                .ok_or_else(|| span.problem("`\\u` needs four hex digits, or `{…}` up to 10FFFF"));
        }
        other => {
            let shown = other.unwrap_or(' ').escape_debug();
            return Err(span.problem(format!("`\\{shown}` is not an escape sequence")));
        }
    };
    Ok(c.into())
}

fn inside(span: &Span) -> &str {
    let text = span.text();
    &text[1..text.len() - 1]
}
