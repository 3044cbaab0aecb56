//! The shortest text of each token.

use std::collections::VecDeque;
use umbel_engine::Tables;
use umbel_engine::tables::{HIDDEN_TAG, LEX_TAG, LEX_TAG_AT_EOF, LexNode, NO_TAG};

/// For each terminal, its text, if the lexer can make it. That is empty where only the NFA can.
pub(super) fn shortest_tokens(tables: &Tables) -> Vec<Option<String>> {
    let (cells, width) = (&tables.lex_cells, tables.shape.lex_width as usize);
    // People read letters and digits most easily.
    let ascii = (b'a'..=b'z').chain(b'1'..=b'9').chain(b' '..0x80).chain(0..b' ');
    let ascii = ascii.map(|byte| (char::from(byte), tables.byte_columns[usize::from(byte)]));
    let wide = tables
        .char_ranges
        .iter()
        .map(|it| (char::from_u32(it.first).unwrap_or('\u{e000}'), it.column));
    let mut has_column = vec![false; width];
    let letters: Vec<_> = ascii
        .chain(wide)
        .filter(|it| !std::mem::replace(&mut has_column[it.1 as usize], true))
        .collect();

    let (mut samples, mut is_seen) =
        (vec![None; tables.shape.n_terminals as usize], vec![false; cells.len() / width]);
    let mut add = |tag: u32, text: &str| {
        if tag != NO_TAG {
            samples[((tag & !HIDDEN_TAG) >> 16) as usize].get_or_insert_with(|| text.to_owned());
        }
    };
    let mut queue: VecDeque<_> = tables
        .modes
        .iter()
        .flat_map(|it| it.starts)
        .map(|it| (it as usize, String::new()))
        .collect();
    while let Some((state, text)) = queue.pop_front() {
        [LEX_TAG, LEX_TAG_AT_EOF].into_iter().for_each(|column| add(cells[state + column], &text));
        for &(letter, column) in &letters {
            let next = cells[state + column as usize];
            if next > tables.shape.lex_sink
                && !std::mem::replace(&mut is_seen[next as usize / width], true)
            {
                queue.push_back((next as usize, format!("{text}{letter}")));
            }
        }
    }
    let accepted = tables
        .lex_nodes
        .iter()
        .filter(|node| node.kind == LexNode::ACCEPT)
        .map(|node| node.argument);
    accepted.chain(tables.modes.iter().map(|mode| mode.eof_tag)).for_each(|tag| add(tag, ""));
    samples
}
