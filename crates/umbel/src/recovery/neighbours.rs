//! Which terminals can ever stand next to each other.
//!
//! Most edits that recovery could try put two tokens together that no text has together, or leave two such tokens as
//! they are. This rules those out with no parsing.

use umbel_engine::Tables;
use umbel_engine::tables::{Action, Symbol};

/// Larger tables, in states times terminals, take too long to read through.
const MAX_CELLS: usize = 1 << 23;

pub(crate) struct Neighbours {
    /// For each terminal, `width` words with a bit for each terminal that can come next. Empty if that is not known.
    followers: Vec<u64>,
    width: usize,
}

impl Neighbours {
    pub fn new(tables: &Tables) -> Self {
        let (row_width, n_terminals) = (tables.shape.row_width, tables.shape.n_terminals as usize);
        let (n_rows, width) = (tables.cells.len() / row_width as usize, n_terminals.div_ceil(64));
        if n_rows * n_terminals > MAX_CELLS {
            return Self { followers: Vec::new(), width };
        }
        let (mut taken, mut shifts) = (vec![0u64; n_rows * width], Vec::new());
        // Many states share an action, which is read only when it comes with another terminal.
        let mut last_terminals = vec![usize::MAX; tables.actions.len()];
        for (row, taken) in (0..).zip(taken.chunks_mut(width)).skip(1) {
            for terminal in 0..n_terminals {
                let id = tables.action_id(row * row_width, terminal as Symbol);
                taken[terminal / 64] |= u64::from(id != 0) << (terminal % 64);
                if id != 0
                    && std::mem::replace(&mut last_terminals[id as usize], terminal) != terminal
                {
                    let ids =
                        tables.choices(tables.plain_action_id(row * row_width, terminal as Symbol));
                    let actions = ids.map(|id| &tables.actions[id as usize]);
                    shifts.extend(
                        actions
                            .filter(|it| it.kind == Action::SHIFT)
                            .map(|it| (terminal, it.target)),
                    );
                }
            }
        }
        let mut followers = vec![0; n_terminals * width];
        for (terminal, target) in shifts {
            let next = &taken[(target / row_width) as usize * width..][..width];
            followers[terminal * width..].iter_mut().zip(next).for_each(|(own, next)| *own |= next);
        }
        Self { followers, width }
    }

    /// False only if the parser never takes `right` after `left`.
    #[inline]
    pub fn fit(&self, left: Symbol, right: Symbol) -> bool {
        let word = self.followers.get(usize::from(left) * self.width + usize::from(right / 64));
        word.is_none_or(|word| word >> (right % 64) & 1 != 0)
    }
}
