//! Checks everything that the inner loops read without a bounds check.

use super::{
    Action, COMPACT_ROW_WIDTH, ChartTerm, HIDDEN_TAG, LEX_EFFECTS, LEX_HIGH_BYTE, LexNode,
    MAX_SKIM_STATES, N_RESERVED_TERMINALS, NO_TAG, Tables,
};

pub(super) fn is_sound(tables: &Tables) -> bool {
    let shape = &tables.shape;
    (N_RESERVED_TERMINALS.into()..=shape.n_symbols).contains(&shape.n_terminals)
        && shape.n_symbols < u16::MAX.into()
        && lexer_is_sound(tables)
        && parser_is_sound(tables)
        && tables.chart_terms.iter().all(|term| {
            let is_symbol = |symbol: u32| (symbol as usize) < tables.chart_symbols.len();
            is_symbol(term.left) && (term.right == ChartTerm::ALONE || is_symbol(term.right))
        })
}

fn lexer_is_sound(tables: &Tables) -> bool {
    let shape = &tables.shape;
    let (width, cells) = (shape.lex_width as usize, &tables.lex_cells[..]);
    let is_state = |state: u32| state as usize + width <= cells.len();
    // A length is added to the code, and must not carry into the terminal.
    let is_tag = |tag: u32| {
        (tag & !HIDDEN_TAG) >> 16 < shape.n_terminals
            && u64::from(tag & 0xffff) + u64::from(shape.max_token_len) < 0xffff
    };
    let row_is_sound = |row: &[u32]| {
        let (tags, targets) = row.split_at(LEX_HIGH_BYTE);
        let ends_tokens = targets.iter().any(|&target| target < shape.lex_sink);
        tags[..LEX_EFFECTS].iter().all(|&tag| is_tag(tag) || (tag == NO_TAG && !ends_tokens))
            && targets
                .iter()
                .all(|&target| is_state(target) && target.is_multiple_of(shape.lex_width))
    };
    width > LEX_HIGH_BYTE
        && shape.max_token_len > 0
        // Indentation that is made later takes one slot of each byte from the lexer.
        && (1 + u64::from(shape.indents_later != 0)..=2).contains(&shape.slots_per_byte)
        && (tables.indentation.is_empty() || shape.slots_per_byte == 2)
        && (shape.indents_later == 0 || shape.lexer_has_state == 0)
        // The inner loop packs a state and an offset into 32 bits.
        && cells.len() <= 1 << 24
        && tables.byte_columns.len() == 256
        && tables
            .byte_columns
            .iter()
            .all(|&column| (LEX_HIGH_BYTE..width).contains(&(column as usize)))
        && !tables.modes.is_empty()
 && tables.modes.iter().all(|mode| mode.starts.iter().all(|&start| is_state(start) && start.is_multiple_of(shape.lex_width)) && (mode.eof_tag == NO_TAG || is_tag(mode.eof_tag)))
        && tables.skim_states.len() <= MAX_SKIM_STATES
        && tables.skim_states.iter().all(|&state| is_state(state) && state.is_multiple_of(shape.lex_width))
        && (tables.skim_states.is_empty() || shape.lexer_has_state == 0)
        && tables.lex_nodes.iter().all(|node| node.kind != LexNode::ACCEPT || is_tag(node.argument))
        && (0..).zip(tables.tests.iter()).all(|(index, test)| test.ways.iter().all(|way| !(index..super::Test::ANSWER).contains(way)))
        && tables.token_hooks.iter().all(|hooks| is_tag(hooks.tag))
&& is_tag(shape.unmatched_tag)
        && is_tag(shape.eof_tag)
        && cells.chunks_exact(width).all(row_is_sound)
}

fn parser_is_sound(tables: &Tables) -> bool {
    let shape = &tables.shape;
    let (n_terminals, n_symbols) = (shape.n_terminals as usize, shape.n_symbols as usize);
    let (width, is_compact) = (shape.row_width, shape.row_width == COMPACT_ROW_WIDTH);
    let greatest_index = usize::from(tables.patterns.iter().copied().fold(0, u16::max));
    let is_action = |&id: &u32| (id as usize) < tables.actions.len();
    let is_state = |state: u32| {
        state == 0 || (state.is_multiple_of(width) && (state as usize) < tables.cells.len())
    };
    let half_is_sound = |half: &[u32], values: &[u32]| {
        half[0] as usize + n_symbols < tables.patterns.len()
            && half[1] as usize + greatest_index < values.len()
    };
    let row_is_sound = |row: &[u32]| {
        if is_compact {
            // The column that shifts use as their goto must give zero.
            return half_is_sound(row, &tables.action_ids)
                && half_is_sound(&row[2..], &tables.gotos)
                && tables.gotos
                    [row[3] as usize + usize::from(tables.patterns[row[2] as usize + n_symbols])]
                    == 0;
        }
        row[..n_terminals].iter().all(is_action)
            && row[n_terminals..n_symbols].iter().all(|&state| is_state(state))
            && row[n_symbols] == 0
    };
    let action_is_sound = |action: &Action| {
        let column = action.column as usize;
        let is_goto = (n_terminals..n_symbols).contains(&column) && action.target == 0;
        (is_goto || (column == n_symbols && is_state(action.target)))
            && action.advance <= 1
            && action.rise <= 0
            && action.counts as u32 <= 1 + u32::from(action.n_shifted)
            && action.n_shifted <= 1
    };
    (is_compact || width == shape.n_symbols + 2)
        && tables.action_ids.iter().all(is_action)
        && tables.gotos.iter().all(|&state| is_state(state))
        && tables.cells.len().is_multiple_of(width as usize)
        && tables.cells.chunks_exact(width as usize).all(row_is_sound)
        && tables.actions.iter().all(action_is_sound)
        && !tables.cells.is_empty()
        && is_state(shape.start_state)
        && tables.class_lists.iter().all(|&floor| is_state(floor))
        && (tables.brackets.is_empty() || tables.brackets.len() == n_terminals)
        && tables.guesses.iter().all(|guess| is_state(guess.state) && is_state(guess.floor_state))
}
