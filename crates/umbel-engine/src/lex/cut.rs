//! Lays the pieces out, each from an offset where a token probably starts.

use super::{Passage, Scanner};
use crate::{Batch, ON_GPU};

/// A guess is trusted once this many bytes, and this many tokens, lex from it with no error.
const TRUSTED_BYTES: usize = 16;
const TRUSTED_TOKENS: u32 = 4;
/// How far to look for the start of a line, which is seldom inside a string or a comment.
const LINE_SEARCH: usize = 96;
/// How far a core looks once errors suggest that it is within one. A GPU thread would hold up its warp.
const LONG_LINE_SEARCH: usize = if ON_GPU { 0 } else { 4096 };

pub(crate) fn cut<'a>(batch: &'a Batch<'a>, index: u32) {
    // Every part has a piece, and in a batch of small files most have just one.
    let earliest = (index as usize).saturating_sub(batch.pieces.len() - batch.parts.len());
    let later = &batch.parts[earliest + 1..batch.parts.len().min(index as usize + 1)];
    let part_index = earliest + later.partition_point(|part| part.first_piece <= index);
    let (part, plan) = (&batch.parts[part_index], &batch.plan);
    let rank = index - part.first_piece;
    let low = rank as usize * plan.piece_bytes as usize;
    let high = part.text.len().min(low + plan.piece_bytes as usize);
    let start = match (rank, plan.guess_seed) {
        (0, _) => 0,
        (_, 0) => low + guess(batch, &part.text.slice()[low..high]),
        _ => low + plan.scramble(index) as usize % (high - low),
    };
    let piece = batch.piece(index);
    piece.part.set(part_index as u32);
    piece.start.set(start as u32);
    piece.notes.clear();
    piece.skims.is_covered.set(false);
    if batch.tables.shape.lexer_has_state != 0 {
        piece.state.guess(start as u32);
    }
    if plan.spreads_repairs {
        piece.passages.iter().for_each(Passage::clear);
    }
}

/// A piece that is skimmed starts with a line if it can, since the skim then knows every state that it can be in.
#[inline(always)]
fn guess<'a>(batch: &'a Batch<'a>, text: &'a [u8]) -> usize {
    let line_end = batch.skims().then(|| text.iter().position(|&byte| byte == b'\n')).flatten();
    line_end.map_or_else(|| guess_boundary(batch, text), |end| end + 1)
}

fn guess_boundary<'a>(batch: &'a Batch<'a>, text: &'a [u8]) -> usize {
    let line_end = text.iter().take(LINE_SEARCH).position(|&byte| byte == b'\n');
    let (mut first, mut may_search) = (line_end.unwrap_or(0), line_end.is_none());
    let (mut previous, mut offset, mut n_tokens) = (first, first, 0);
    let (mut budget, mut scanner) = (2 * text.len(), Scanner::new(&batch.tables, text, false));
    while offset < first + TRUSTED_BYTES
        || n_tokens < TRUSTED_TOKENS
        || !scanner.context.is_plain(offset)
        // A lane that comes to an empty token stops before it, in the context that it may end.
        || previous == offset
    {
        scanner.read(text, false);
        let Some((end, tag)) = scanner.scan(offset) else { break };
        if tag == batch.tables.shape.unmatched_tag {
            // The token before an error may be the gap between two strings, read as a string.
            let further = text.get(previous + 1..text.len().min(LONG_LINE_SEARCH));
            let line_end =
                further.filter(|_| may_search).and_then(|it| umbel_cstr::find(it, b"\n"));
            (first, may_search) = (previous + 1 + line_end.unwrap_or(0), false);
            scanner.context.reset();
            budget = budget.saturating_sub((end - previous).max(8));
            (previous, offset, n_tokens) = (first, first, 0);
        } else {
            (previous, offset, n_tokens) = (offset, end, n_tokens + 1);
        }
        if budget == 0 {
            break;
        }
    }
    // A guess that has found nothing better must at least not split a character, which no other lane would agree with.
    let n_continuing =
        text[offset.min(text.len())..].iter().take(3).take_while(|&&it| it & 0xc0 == 0x80).count();
    if offset + n_continuing < text.len() { offset + n_continuing } else { offset }
}
