//! Just enough of C to read an action: its words, and macros.

use crate::scanner::code_unit_len;
use std::collections::HashMap;

/// Bounds the expansion of macros that use themselves or multiply.
const MAX_DEPTH: usize = 16;
const MAX_WORDS: usize = 100_000;

/// Names, numbers, literals and single marks, without comments.
pub(super) fn words(mut code: &str) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(first) = code.chars().next() {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let len = if is_in_word(first) {
            code.find(|c| !is_in_word(c)).unwrap_or(code.len())
        } else {
            code_unit_len(code, first)
        };
        let (word, rest) = code.split_at(len);
        if !first.is_whitespace() && first != '\\' && (first != '/' || len == 1) {
            words.push(word.to_owned());
        }
        code = rest;
    }
    words
}

/// An action ends with the first line end outside braces.
pub(super) fn action_len(code: &str) -> Option<usize> {
    let (mut len, mut depth) = (0, 0usize);
    while let Some(c) = code[len..].chars().next() {
        len += code_unit_len(&code[len..], c);
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '\n' if depth == 0 => break,
            _ => {}
        }
    }
    (depth == 0).then_some(len)
}

/// The index just past the bracket that closes the one at `words[0]`.
pub(super) fn group_len(words: &[String]) -> usize {
    let mut depth = 0;
    let closes = |word: &String| {
        depth += i32::from(["(", "[", "{"].contains(&&**word))
            - i32::from([")", "]", "}"].contains(&&**word));
        depth <= 0
    };
    words.iter().position(closes).map_or(words.len(), |index| index + 1)
}

/// The arguments of the call whose `(` is `words[0]`.
pub(super) fn arguments(words: &[String]) -> Vec<Vec<String>> {
    let (mut arguments, mut rest) =
        (Vec::new(), words.get(1..group_len(words).saturating_sub(1)).unwrap_or_default());
    let mut current = Vec::new();
    while let Some(first) = rest.first() {
        let (group, after) = rest.split_at(group_len(rest));
        if first == "," {
            arguments.push(std::mem::take(&mut current))
        } else {
            current.extend_from_slice(group)
        }
        rest = after;
    }
    arguments.push(current);
    arguments
}

/// Each macro's parameters, if it has a list of them, and its words.
#[derive(Default)]
pub(super) struct Macros(HashMap<String, (Option<Vec<String>>, Vec<String>)>);

impl Macros {
    pub fn read(&mut self, code: &str) {
        for line in code.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
            let Some(rest) = line
                .trim_start()
                .strip_prefix('#')
                .and_then(|rest| rest.trim_start().strip_prefix("define"))
            else {
                continue;
            };
            let words = words(rest);
            let Some((name, body)) = words.split_first() else { continue };
            let has_list = rest
                .trim_start()
                .strip_prefix(name.as_str())
                .is_some_and(|rest| rest.starts_with('('));
            let parameters = has_list.then(|| arguments(body).concat());
            let mut body = body[if has_list { group_len(body) } else { 0 }..].to_vec();
            // Which of two definitions counts is up to the preprocessor, so both are under a condition.
            if let Some((_, earlier)) = self.0.get(name).filter(|(_, earlier)| *earlier != body) {
                body = [self::words("if (defined) {"), earlier.clone(), body, self::words("}")]
                    .concat();
            }
            self.0.insert(name.clone(), (parameters, body));
        }
    }

    /// `words` with the macros written out, but for those that `is_kept`.
    pub fn expand(&self, words: &[String], is_kept: &dyn Fn(&str) -> bool) -> Vec<String> {
        let mut out = Vec::new();
        self.expand_into(words, is_kept, 0, &mut out);
        out
    }

    fn expand_into(
        &self,
        mut rest: &[String],
        is_kept: &dyn Fn(&str) -> bool,
        depth: usize,
        out: &mut Vec<String>,
    ) {
        while let Some(word) = rest.split_off_first() {
            let found = self
                .0
                .get(word)
                .filter(|_| depth < MAX_DEPTH && out.len() < MAX_WORDS && !is_kept(word));
            let is_called = rest.first().is_some_and(|next| next == "(");
            let Some((parameters, body)) =
                found.filter(|(parameters, _)| parameters.is_none() || is_called)
            else {
                out.push(word.clone());
                continue;
            };
            let values = if parameters.is_some() { arguments(rest) } else { Vec::new() };
            rest = &rest[if parameters.is_some() { group_len(rest) } else { 0 }..];
            let value_of = |word: &String| {
                values.get(parameters.iter().flatten().position(|it| it == word)?).cloned()
            };
            let mut written: Vec<String> = Vec::new();
            for word in
                body.iter().flat_map(|word| value_of(word).unwrap_or_else(|| vec![word.clone()]))
            {
                match &mut written[..] {
                    [.., left, first, second] if first == "#" && second == "#" => {
                        *left += &word;
                        written.truncate(written.len() - 2);
                    }
                    _ => written.push(word),
                }
            }
            self.expand_into(&written, is_kept, depth + 1, out);
        }
    }
}
