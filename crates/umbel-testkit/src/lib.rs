//! Seeded inputs, random grammars and reference parsers. Nothing here uses Umbel.

#![forbid(unsafe_code)]

mod backtrack;
mod chart;
mod json;
mod plain_grammar;
mod random_brackets;
mod random_grammar;
mod random_lexer;
mod sysy;

pub use backtrack::Verdict;
pub use fastrand::Rng;
pub use json::json_document;
pub use plain_grammar::PlainGrammar;
pub use random_grammar::RandomGrammar;
pub use random_lexer::{lexer_text, random_lexer, token_lister};
pub use sysy::sysy_program;

/// One of `items`, which must not be empty.
pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// `text` with a few bytes deleted, doubled or replaced at one place.
pub fn damage(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let start = rng.usize(..=text.len());
    let end = text.len().min(start + rng.usize(..3));
    let replacement: &[u8] = match rng.u8(..4) {
        0 => &[],
        1 => pick(rng, &[&b"\""[..], b"/*", b"@", b"\xff", b")", b"{", b",", b";"]),
        _ => &text[start.saturating_sub(2)..end],
    };
    [&text[..start], replacement, &text[end..]].concat()
}
