//! Finds the end of a token whose start says how it ends, as a raw string's does.

use crate::tables::Delimiter;

/// The offset after the token whose match is `text[start..end]`; `None` if nothing closes it.
#[cold]
pub(super) fn end_of(rule: &Delimiter, text: &[u8], start: usize, end: usize) -> Option<usize> {
    let inner = text.get(start..end.saturating_sub(1)).unwrap_or_default();
    let mark = inner.iter().position(|&byte| u32::from(byte) == rule.after);
    let delimiter = mark.map_or(&[][..], |mark| &inner[mark + 1..]);
    let side = |index: usize| (rule.closing[index] != 0).then_some(rule.closing[index] as u8);
    let closing = || side(0).into_iter().chain(delimiter.iter().copied()).chain(side(1));
    let closes_at =
        |&offset: &usize| closing().zip(offset..).all(|(byte, at)| text.get(at) == Some(&byte));
    let end = (end..text.len()).find(closes_at)? + closing().count();
    let has_suffix = text.get(end).is_some_and(|&byte| rule.suffix_starts.has(byte));
    Some(
        end + text[end..]
            .iter()
            .take_while(|&&byte| has_suffix && (byte.is_ascii_alphanumeric() || byte == b'_'))
            .count(),
    )
}
