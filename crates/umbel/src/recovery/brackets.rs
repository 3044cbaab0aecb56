//! A bracket too many or too few shows as an error only much later. Indentation tells where it is.

use super::tokens::{Edit, TokenLine};
use std::ops::Range;
use umbel_engine::tables::{N_RESERVED_TERMINALS, Symbol};

const MAX_SUSPECTS: usize = 3;

struct Open {
    index: usize,
    kind: usize,
    /// That of the line where its statement starts.
    indent: usize,
    ends_line: bool,
    has_deeper_line: bool,
    /// The first token after those lines that is no deeper than it.
    outdent: Option<usize>,
}

/// The indentation of a token's line, if it is the first there.
fn indent_at(line: &TokenLine, index: usize) -> Option<usize> {
    let start = index.checked_sub(1).map_or(0, |before| line.span(before).end);
    let gap = &line.text[start..line.span(index).start.max(start)];
    let own = &gap[memchr::memrchr(b'\n', gap).map(|it| it + 1).or((index == 0).then_some(0))?..];
    Some(
        own.iter()
            .map_while(|byte| [(b' ', 1), (b'\t', 4)].iter().find(|it| it.0 == *byte))
            .map(|it| it.1)
            .sum(),
    )
}

/// Edits among these tokens that would make the brackets agree with the indentation.
pub(super) fn suspects(line: &TokenLine, tokens: Range<usize>) -> Vec<Edit> {
    if line.surplus == [0; 3] {
        return Vec::new();
    }
    let deletion = |at| Edit { at, n_deleted: 1, inserted: Vec::new(), least_gain: 3 };
    let for_unclosed = |open: &Open| match open.outdent.filter(|_| open.ends_line) {
        _ if line.surplus[open.kind] <= 0 => None,
        Some(at) => {
            let mut terminals =
                N_RESERVED_TERMINALS..line.grammar.tables().shape.n_terminals as Symbol;
            let closer =
                terminals.find(|&it| line.bracket_of_kind(it) == Some((open.kind, true)))?;
            Some(Edit { n_deleted: 0, inserted: vec![closer], ..deletion(at) })
        }
        None => (!open.ends_line).then(|| deletion(open.index)),
    };
    let (mut stack, mut edits, mut indent) = (Vec::<Open>::new(), Vec::new(), 0);
    for index in tokens.filter(|&it| line.entry(it).is_some()) {
        let (own_indent, bracket) = (indent_at(line, index), line.bracket(index));
        if let (Some(own), Some(top)) = (own_indent, stack.last_mut()) {
            top.ends_line |= top.index + 1 == index;
            top.has_deeper_line |= own > top.indent;
            top.outdent =
                top.outdent.or((own <= top.indent && top.has_deeper_line).then_some(index));
        }
        indent = own_indent.unwrap_or(indent);
        match bracket {
            Some((kind, false)) => {
                stack.push(Open {
                    index,
                    kind,
                    indent,
                    ends_line: false,
                    has_deeper_line: false,
                    outdent: None,
                });
            }
            Some((kind, true)) if let Some(open) = stack.pop_if(|it| it.kind == kind) => {
                if own_indent
                    .is_some_and(|own| own < open.indent || (own == open.indent && !open.ends_line))
                {
                    edits.extend(for_unclosed(&open));
                } else if line.surplus[kind] < 0
                    && open.ends_line
                    && own_indent != Some(open.indent)
                {
                    edits.push(deletion(index));
                }
                indent = open.indent;
            }
            _ => {}
        }
    }
    edits.extend(stack.iter().rev().take(MAX_SUSPECTS).filter_map(for_unclosed));
    if edits.len() > 2 * MAX_SUSPECTS {
        edits.drain(MAX_SUSPECTS..edits.len() - MAX_SUSPECTS);
    }
    edits
}

/// Whether the brackets that open among `tokens` are all closed at some token from their end up to `end`.
pub(super) fn are_closed_before(line: &TokenLine, tokens: Range<usize>, end: usize) -> bool {
    let mut depth = 0usize;
    (tokens.start..end).any(|index| {
        let change = line.bracket(index).map_or(0, |(_, closes)| if closes { -1 } else { 1 });
        depth = depth.saturating_add_signed(change);
        depth == 0 && index >= tokens.end
    })
}

/// The bracket that an edit shows to be the cause of an error, and what to say of it.
pub(super) fn blame(
    line: &TokenLine,
    edit: &Edit,
    error: usize,
    is_at_end: bool,
) -> Option<(usize, &'static str)> {
    const UNCLOSED: &str = "this bracket is not closed";
    if line.surplus == [0; 3] {
        return None;
    } else if let (true, 1, Some((_, closes))) =
        (edit.at < error, edit.n_deleted, line.bracket(edit.at))
    {
        return Some((edit.at, if closes { "this bracket closes too early" } else { UNCLOSED }));
    }
    let adds_closer =
        edit.inserted.iter().find_map(|&it| line.bracket_of_kind(it)).is_some_and(|it| it.1);
    let mut depth = 0;
    let is_unclosed = |&index: &usize| {
        depth += line.bracket(index).map_or(0, |(_, closes)| if closes { 1 } else { -1 });
        depth < 0
    };
    let opener = (adds_closer || is_at_end).then(|| (0..edit.at).rev().find(is_unclosed))??;
    line.entry(opener).map(|_| (opener, UNCLOSED))
}
