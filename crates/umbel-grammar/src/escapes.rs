//! C's escape sequences.

/// The text between the quotes of a C literal; `None` if an escape is malformed.
pub(crate) fn unescape_c(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let (c, after) = escape(escaped, 8)?;
        text.extend(plain.chars().chain([c]));
        rest = after;
    }
    Some(text + rest)
}

/// The character that `rest` starts with after a backslash, and what follows it.
pub(crate) fn escape(rest: &str, max_hex_digits: usize) -> Option<(char, &str)> {
    let number = |skipped: usize, radix: u32, most: usize| {
        let len = rest[skipped..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let (digits, after) = rest[skipped..].split_at(len);
        Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, after))
    };
    let c = match rest.chars().next()? {
        '0'..='7' => return number(0, 8, 3),
        'x' => return number(1, 16, max_hex_digits),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        'a' => '\u{7}',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\u{b}',
        c @ ('\\' | '\'' | '"' | '?') => c,
        _ => return None,
    };
    Some((c, &rest[1..]))
}
