//! Lays the parser's rows out: in full for a small grammar, and compactly for a large one.
//!
//! A row has few different values, and many rows have theirs in the same columns. So each half of a
//! row is kept as a shared *pattern*, which gives each column an index, and a short list of values.

use crate::IndexSet;
use crate::cfg::Cfg;
use rustc_hash::FxHashMap;
use umbel_engine::tables::{COMPACT_ROW_WIDTH, Symbol};

/// Tables of up to this many cells are laid out in full, which saves two reads at each lookup.
const MAX_FULL_CELLS: usize = 1 << 20;

/// The terminals' or the nonterminals' half of a row.
pub(super) struct Half {
    pattern: usize,
    /// The first is zero, for the columns that the pattern leaves out.
    pub values: Vec<u32>,
}

/// Until they are laid out, rows are numbered from one.
pub(super) struct Row {
    pub actions: Half,
    pub gotos: Half,
    pub symbol: Symbol,
}

pub(super) struct Patterns {
    /// Columns in order, each below an index.
    known: IndexSet<Vec<u32>>,
    /// By value; all zero between calls.
    indices: Vec<u32>,
    pattern: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub row_width: u32,
    pub cells: Vec<u32>,
    pub patterns: Vec<u16>,
    pub action_ids: Vec<u32>,
    pub gotos: Vec<u32>,
}

impl Patterns {
    pub fn new() -> Self {
        Self { known: IndexSet::from_iter([Vec::new()]), indices: Vec::new(), pattern: Vec::new() }
    }

    /// The half with these columns and values.
    pub fn half(&mut self, cells: impl Iterator<Item = (usize, u32)>) -> Half {
        let mut values = vec![0];
        self.pattern.clear();
        for (column, value) in cells.filter(|&(_, value)| value != 0) {
            if self.indices.len() <= value as usize {
                self.indices.resize(2 * value as usize, 0);
            }
            let index = &mut self.indices[value as usize];
            if *index == 0 {
                *index = values.len() as u32;
                values.push(value);
            }
            self.pattern.push(*index << 16 | column as u32);
        }
        values[1..].iter().for_each(|&value| self.indices[value as usize] = 0);
        let known = self.known.get_index_of(&self.pattern);
        Half {
            pattern: known.unwrap_or_else(|| self.known.insert_full(self.pattern.clone()).0),
            values,
        }
    }

    /// The columns of a half that are not zero, in order, with their values.
    pub fn cells_of(&self, half: &Half) -> impl Iterator<Item = (usize, u32)> {
        self.cells(half.pattern).map(|(column, index)| (column, half.values[usize::from(index)]))
    }

    fn cells(&self, pattern: usize) -> impl Iterator<Item = (usize, u16)> {
        self.known[pattern].iter().map(|&cell| (cell as usize & 0xffff, (cell >> 16) as u16))
    }

    /// A row of zeros comes first.
    pub fn lay_out(&self, cfg: &Cfg, rows: &[Row]) -> Layout {
        let width = cfg.n_symbols() + 2;
        if (rows.len() + 1) * width > MAX_FULL_CELLS {
            return self.compact(cfg, rows);
        }
        let mut cells = vec![0; (rows.len() + 1) * width];
        for (row, cells) in rows.iter().zip(cells.chunks_mut(width).skip(1)) {
            for (half, scale) in [(&row.actions, 1), (&row.gotos, width as u32)] {
                self.cells_of(half).for_each(|(column, value)| cells[column] = value * scale);
            }
            cells[width - 1] = row.symbol.into();
        }
        Layout { row_width: width as u32, cells, ..Layout::default() }
    }

    fn compact(&self, cfg: &Cfg, rows: &[Row]) -> Layout {
        // Each pattern starts as early as the zeros before its first column allow.
        let (mut patterns, mut starts, mut end) = (Vec::new(), Vec::new(), 0usize);
        for pattern in 0..self.known.len() {
            let first = self.cells(pattern).next().map_or(0, |(column, _)| column);
            let is_actions = first < cfg.n_terminals;
            let (low, high) = match pattern {
                0 => (0, cfg.n_symbols() + 1),
                _ if is_actions => (0, cfg.n_terminals),
                _ => (cfg.n_terminals, cfg.n_symbols() + 1),
            };
            let start = end.saturating_sub(low).max(patterns.len().saturating_sub(first));
            patterns.resize(start + high, 0);
            for (column, index) in self.cells(pattern) {
                patterns[start + column] = index;
                end = start + column + 1;
            }
            starts.push(start as u32);
        }

        let mut lists = [(); 2].map(|()| (vec![0], FxHashMap::default()));
        let mut cells = vec![0; COMPACT_ROW_WIDTH as usize];
        for row in rows {
            let halves = [(&row.actions, 1), (&row.gotos, COMPACT_ROW_WIDTH)];
            for ((half, scale), (values, known)) in halves.into_iter().zip(&mut lists) {
                let start = *known.entry(&half.values).or_insert_with(|| {
                    values.extend(half.values.iter().map(|value| value * scale));
                    (values.len() - half.values.len()) as u32
                });
                cells.extend([starts[half.pattern], start]);
            }
            cells.push(row.symbol.into());
        }
        // With this padding any index is in bounds from any start, which is quick to validate.
        let padding = patterns.iter().max().map_or(0, |&index| usize::from(index));
        patterns.resize(patterns.len() + cfg.n_symbols() + 1, 0);
        let [action_ids, gotos] = lists.map(|(values, _)| [values, vec![0; padding]].concat());
        Layout { row_width: COMPACT_ROW_WIDTH, cells, patterns, action_ids, gotos }
    }
}
