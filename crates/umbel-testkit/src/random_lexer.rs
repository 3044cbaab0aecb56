//! Small random lexers with recursion, non-greedy loops, modes and commands, and texts for them.

use crate::{Rng, pick};

const N_RULES: usize = 5;
const CHARS: [char; 4] = ['a', 'b', '(', ')'];

/// The text of `lexer grammar RandomLexer`, whose tokens are `T0` to `T4`, `Any` and `Other`.
pub fn random_lexer(rng: &mut Rng) -> String {
    let mut text = String::from("lexer grammar RandomLexer;\n");
    for rule in 0..N_RULES {
        if rule == N_RULES - 2 {
            // Without a rule for the end, ANTLR would drop the text of a last `more` in silence.
            text += "Any : . | EOF ;\nmode Inner;\n";
        }
        let commands = [
            "",
            "",
            "",
            "",
            "",
            "",
            " -> skip",
            " -> more",
            " -> type(Any)",
            " -> pushMode(Inner)",
            " -> more, mode(Inner)",
            " -> mode(DEFAULT_MODE)",
            " -> channel(HIDDEN), pushMode(DEFAULT_MODE)",
        ];
        text += &format!("T{rule} : {}{} ;\n", sequence(rng, 0), pick(rng, &commands));
    }
    text + pick(rng, &["Other : (. | EOF) -> mode(DEFAULT_MODE) ;\n", "Other : . | EOF ;\n"])
}

/// The text of a parser grammar for it, whose trees show the kind of each token.
pub fn token_lister() -> String {
    let rules: String = (0..N_RULES).map(|rule| format!("t{rule} : T{rule} ;\n")).collect();
    let items: Vec<_> = (0..N_RULES).map(|rule| format!("t{rule}")).collect();
    format!(
        "parser grammar Lister;\noptions {{ tokenVocab = RandomLexer; }}\ns : ({} | Any | Other)* EOF ;\n{rules}",
        items.join(" | ")
    )
}

/// Up to `max_len` of the characters that such lexers name.
pub fn lexer_text(rng: &mut Rng, max_len: usize) -> Vec<u8> {
    (0..rng.usize(1..=max_len)).map(|_| pick(rng, &CHARS) as u8).collect()
}

/// It starts with a character, so no loop is empty and no rule is left-recursive.
fn sequence(rng: &mut Rng, depth: usize) -> String {
    let character = |rng: &mut Rng| match rng.u8(..8) {
        0 => ".".to_owned(),
        1 => format!("~'{}'", pick(rng, &CHARS)),
        _ => format!("'{}'", pick(rng, &CHARS)),
    };
    let mut elements = vec![character(rng)];
    for _ in 0..rng.u8(..if depth == 0 { 4 } else { 2 }) {
        let reference = |rng: &mut Rng| format!("T{}", rng.usize(..N_RULES));
        let atom = match rng.u8(..6) {
            0 => reference(rng),
            1 if depth == 0 => format!("({} | {})", reference(rng), sequence(rng, 1)),
            2 if depth == 0 => format!("({} | {})", sequence(rng, 1), sequence(rng, 1)),
            _ => character(rng),
        };
        elements.push(atom + pick(rng, &["", "", "", "?", "*", "+", "*?", "+?", "??"]));
    }
    elements.join(" ")
}
