//! Tests a text against strings or a regular expression.

use super::Test;
use umbel_cstr::{equal, find};

/// `words` start with the test's argument.
#[inline(never)]
pub(super) fn passes(test: Test, words: &[u32], text: &[u8]) -> bool {
    if test == Test::Matches {
        let (columns, mut state): (&[u8], _) = (bytemuck::cast_slice(&words[2..66]), words[0]);
        for &byte in text {
            if state <= 1 {
                break;
            }
            state = words[state as usize + usize::from(columns[usize::from(byte)])];
        }
        return state == 1 || (state > 1 && words[(state + words[1]) as usize] == 1);
    }
    let mut rest = &words[1..];
    (0..words[0]).any(|_| {
        let len = rest[0] as usize;
        let string = &bytemuck::cast_slice(&rest[1..])[..len];
        rest = &rest[1 + len.div_ceil(4)..];
        let part = match test {
            Test::Contains => return find(text, string).is_some(),
            Test::StartsWith => &text[..len.min(text.len())],
            Test::EndsWith => &text[text.len().saturating_sub(len)..],
            _ => text,
        };
        equal(part, string)
    })
}
