//! Writes a bundled language's lexer rules for flex and for logos, so that they find the same tokens.
//!
//! A set with any character above ASCII takes every byte there, which only makes the peers' work easier.

use anyhow::{Result, anyhow};
use std::fmt::Write;
use umbel::Language;
use umbel_grammar::{CharAtom, Effect, Grammar, LexerAlternative, Pattern, Quantifier};

pub struct Lexer(Grammar);

impl Lexer {
    pub fn of(language: &Language) -> Result<Self> {
        let grammar = umbel_grammar::read(umbel::unstable::files_of(language), &Default::default());
        grammar.map(Self).map_err(|_| anyhow!("a bundled grammar cannot be read"))
    }

    /// Those of a mode in order, and the mode that its empty match leads to, if it has one.
    fn rules(&self, mode: usize) -> (Vec<(String, &LexerAlternative)>, Option<usize>) {
        let rules =
            self.0.lexer_rules.iter().filter(|it| !it.is_fragment && it.modes.contains(&mode));
        let all = rules.flat_map(|rule| &rule.alternatives).map(|it| (self.regex(&it.pattern), it));
        let (empty, others): (Vec<_>, _) = all.partition(|(regex, _)| regex.is_empty());
        (others, empty.first().and_then(|(_, rule)| next_mode(rule)))
    }

    fn regex(&self, pattern: &Pattern<CharAtom>) -> String {
        let choice = |parts: Vec<String>| format!("({})", parts.join("|"));
        match pattern {
            Pattern::Atom(CharAtom::Chars(ranges)) => {
                let bytes = ranges.iter().map(|&(first, last)| {
                    let last = if last.is_ascii() { last as u32 } else { 0xff };
                    ((first as u32).min(0x80), last)
                });
                // Flex takes only short lines.
                let (mut bytes, one) = (bytes.collect::<Vec<_>>(), |byte: u32| match byte as u8 {
                    plain if plain.is_ascii_alphanumeric() => char::from(plain).to_string(),
                    _ => format!("\\x{byte:02x}"),
                });
                bytes.dedup();
                let bytes = bytes.iter().map(|&(first, last)| {
                    if first == last { one(first) } else { one(first) + "-" + &one(last) }
                });
                format!("[{}]", bytes.collect::<String>())
            }
            &Pattern::Atom(CharAtom::Rule(rule)) => choice(
                self.0.lexer_rules[rule]
                    .alternatives
                    .iter()
                    .map(|it| self.regex(&it.pattern))
                    .collect(),
            ),
            Pattern::Atom(CharAtom::Eof | CharAtom::Test(_)) => "[\\x00]".into(),
            Pattern::Sequence(parts) => parts.iter().map(|it| self.regex(it)).collect(),
            Pattern::Choice(parts) => choice(parts.iter().map(|it| self.regex(it)).collect()),
            Pattern::Repeat { body, quantifier, .. } => {
                let sign = match quantifier {
                    Quantifier::Optional => '?',
                    Quantifier::Star => '*',
                    Quantifier::Plus => '+',
                };
                format!("({}){sign}", self.regex(body))
            }
        }
    }

    /// It goes with `peers/bison/main.c`.
    pub fn for_flex(&self) -> Result<String> {
        let mut out = String::from(
            "%option noyywrap nounput never-interactive 8bit\n%{\n#include \"lexer_only.h\"\n%}\n",
        );
        let name = |mode: usize| if mode == 0 { "INITIAL".into() } else { format!("MODE{mode}") };
        (1..self.0.modes.len()).try_for_each(|mode| writeln!(out, "%x {}", name(mode)))?;
        out += "%%\n";
        for mode in 0..self.0.modes.len() {
            let (rules, fallback) = self.rules(mode);
            for (regex, rule) in rules {
                write!(out, "<{}>{regex} {{", name(mode))?;
                next_mode(rule)
                    .into_iter()
                    .try_for_each(|next| write!(out, "BEGIN {};", name(next)))?;
                out += if is_delimited(rule) { "FINISH_RAW_STRING;" } else { "" };
                writeln!(out, "{}}}", if rule.is_hidden { "" } else { "return yy_act;" })?;
            }
            fallback.into_iter().try_for_each(|next| {
                writeln!(out, "<{}>(.|\\n) {{ BEGIN {}; yyless(0); }}", name(mode), name(next))
            })?;
        }
        Ok(out + "<*><<EOF>> { BEGIN INITIAL; return 0; }\n%%\n#include \"main.c\"\n")
    }

    /// A function `count_tokens`, and an enum for each mode.
    pub fn for_logos(&self) -> Result<String> {
        let (mut out, mut arms) = (String::new(), String::new());
        for mode in 0..self.0.modes.len() {
            let (rules, fallback) = self.rules(mode);
            let (mut variants, mut changes) = (String::new(), String::new());
            out += "#[derive(logos::Logos)]\n#[logos(utf8 = false)]\n";
            for (index, (regex, rule)) in rules.iter().enumerate() {
                let arguments = format!(
                    "br\"{regex}\", priority = {}, allow_greedy = true",
                    rules.len() - index
                );
                if rule.is_hidden {
                    writeln!(out, "#[logos(skip({arguments}))]")?;
                    continue;
                }
                writeln!(variants, "#[regex({arguments})] Rule{index},")?;
                if let Some(next) = next_mode(rule) {
                    writeln!(
                        changes,
                        "Ok(Mode{mode}::Rule{index}) => {{ count += 1; break ({next}, lexer.span().end) }}"
                    )?;
                }
            }
            if let Some(next) = fallback {
                writeln!(changes, "Err(()) => break ({next}, lexer.span().start),")?;
            }
            writeln!(out, "enum Mode{mode} {{\n{variants}}}")?;
            writeln!(
                arms,
                "{mode} => {{ let mut lexer = <Mode{mode} as logos::Logos>::lexer(text); loop {{
                    let Some(token) = lexer.next() else {{ return count }};
                    match std::hint::black_box(token) {{ {changes} _ => count += 1 }} }} }}"
            )?;
        }
        Ok(out + &format!(
            "pub fn count_tokens(mut text: &[u8]) -> usize {{ let (mut mode, mut count) = (0, 0); loop {{
                let (next, passed): (usize, usize) = match mode {{ {arms} _ => return count }};
                (mode, text) = (next, &text[passed..]); }} }}"
        ))
    }
}

fn next_mode(rule: &LexerAlternative) -> Option<usize> {
    rule.effects
        .iter()
        .find_map(|effect| if let Effect::SetMode(mode) = effect { Some(*mode) } else { None })
}

fn is_delimited(rule: &LexerAlternative) -> bool {
    matches!(rule.effects[..], [Effect::Delimit(_), ..])
}
