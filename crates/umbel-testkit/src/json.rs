//! Random JSON documents, like the records of a web service.

use crate::{Rng, pick};

const KEYS: [&str; 12] = [
    "id",
    "name",
    "created_at",
    "text",
    "tags",
    "user",
    "url",
    "score",
    "items",
    "location",
    "is_active",
    "parent_id",
];
const WORDS: [&str; 14] = [
    "the",
    "true",
    "parser",
    "12",
    "of",
    "grüße",
    "a,b",
    "[x]",
    "\\\"so\\\"",
    "line\\n",
    "\\u00e9",
    "日本",
    "report",
    "today",
];

/// A valid document of a few hundred bytes to a few thousand, either compact or on many lines.
pub fn json_document(rng: &mut Rng) -> String {
    let mut text = String::new();
    let is_compact = rng.bool();
    write_value(rng, &mut text, 0, is_compact);
    text
}

fn write_value(rng: &mut Rng, text: &mut String, depth: usize, is_compact: bool) {
    let new_line =
        |depth: usize| if is_compact { String::new() } else { format!("\n{}", "  ".repeat(depth)) };
    match if depth == 0 { 0 } else { rng.usize(depth * 5..100) } {
        kind @ 0..22 => {
            let is_object = kind % 2 == 0;
            *text += if is_object { "{" } else { "[" };
            for index in 0..rng.usize(if depth == 0 { 5..30 } else { 0..9 }) {
                *text += if index > 0 { "," } else { "" };
                *text += &new_line(depth + 1);
                if is_object {
                    *text +=
                        &format!("\"{}\":{}", pick(rng, &KEYS), if is_compact { "" } else { " " });
                }
                write_value(rng, text, depth + 1, is_compact);
            }
            *text += &new_line(depth);
            *text += if is_object { "}" } else { "]" };
        }
        22..62 => {
            let most = pick(rng, &[1, 2, 3, 4, 4, 20, 20, 70]);
            let words: Vec<_> = (0..rng.usize(1..=most)).map(|_| pick(rng, &WORDS)).collect();
            *text += &format!("\"{}\"", words.join(" "));
        }
        62..78 => *text += &rng.u32(..1_000_000).to_string(),
        78..86 => *text += &format!("{:.4}", rng.f64() * 360.0 - 180.0),
        _ => *text += pick(rng, &["true", "false", "null"]),
    }
}
