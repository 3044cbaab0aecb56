//! The syntax errors that say more than which token was expected.

use crate::SyntaxError;
use crate::semantics::Flaw;

pub(super) fn current(text: &[u8], error: &SyntaxError) -> Option<Flaw> {
    let (span, rest) = (error.span.clone(), text[error.span.end..].trim_ascii_start());
    let found = str::from_utf8(&text[span.clone()]).ok()?;
    let wants_operation = error.expected.iter().any(|it| it == "'func.func'");
    let message = match found.split_once('.') {
        _ if found == "\"" => {
            "this string is not closed on its line, or has an unknown escape".into()
        }
        Some((start, _)) if start.starts_with(['#', '!']) && rest.starts_with(b"=") => {
            "the name of an alias cannot have a dot".into()
        }
        Some((dialect @ ("builtin" | "func" | "arith" | "cf" | "scf"), name))
            if wants_operation =>
        {
            format!("the dialect `{dialect}` has no operation `{name}`")
        }
        _ => return None,
    };
    Some(Flaw { span, message })
}

pub(super) fn legacy(text: &[u8], error: &SyntaxError) -> Option<Flaw> {
    let (span, found) = (error.span.clone(), &text[error.span.clone()]);
    let expects = |name: &str| error.expected.iter().any(|it| it == name);
    let (span, message) = match found {
        b"0x" => (span.end..span.end, "expected a hexadecimal digit after `0x`"),
        b"@" => (span.end..span.end, "expected a letter after `@`"),
        [b'0'..=b'9', ..] if expects("LARGE_SIZE") => {
            (span, "invalid dimension: a vector's size is at most 4294967295")
        }
        [b'0'..=b'9', ..] if expects("SIZE") => {
            (span, "invalid dimension: a size is at most 2147483647")
        }
        _ => {
            let is_first_size = expects("SIZE") && !expects("'f32'");
            let wanted = match (is_first_size, expects("'f32'")) {
                (true, _) => "a dimension size",
                (_, true) => "a type",
                _ => return None,
            };
            let found = error.diagnostic.message().rsplit_once(", found ")?.1;
            let is_unmatched = found.ends_with("no valid token");
            let message = format!("expected {wanted}, found {found}");
            return (!is_unmatched).then_some(Flaw { span, message });
        }
    };
    Some(Flaw { span, message: message.into() })
}
