//! One step of LR parsing, with no branch on whether it shifts or reduces.

use super::Frame;
use super::memo::Surroundings;
use super::parser::Parser;
use crate::tables::{Action, COMPACT_ROW_WIDTH, LONG_TOKEN_END, Symbol};
use crate::{Entry, ON_GPU, Tables, ptx};
use core::ptr::{null, null_mut};

/// The parser's tables, read with no bounds checks.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    pub is_compact: bool,
    cells: *const u32,
    patterns: *const u16,
    /// Under terminals, and under nonterminals.
    values: [*const u32; 2],
}

impl Cells {
    /// For a loop that the compiler makes for one layout.
    #[inline(always)]
    pub fn laid_out<const IS_COMPACT: bool>(tables: &Tables) -> Self {
        Self { is_compact: IS_COMPACT, ..Self::of(tables) }
    }

    #[inline(always)]
    pub fn of(tables: &Tables) -> Self {
        Self {
            is_compact: tables.shape.row_width == COMPACT_ROW_WIDTH,
            cells: tables.cells.as_ptr(),
            patterns: tables.patterns.as_ptr(),
            values: [tables.action_ids.as_ptr(), tables.gotos.as_ptr()],
        }
    }

    /// # Safety
    /// The state and the column must come from these tables, and the column must be in that half.
    #[inline(always)]
    unsafe fn get(self, half: usize, state: u32, column: u32) -> u32 {
        // SAFETY: validation keeps each of these reads inside its table.
        unsafe {
            if !self.is_compact {
                return *self.cells.add((state + column) as usize);
            }
            let [pattern, start] = *self.cells.add(state as usize + 2 * half).cast::<[u32; 2]>();
            let index = *self.patterns.add(pattern as usize + column as usize);
            *self.values[half].add(start as usize + usize::from(index))
        }
    }
}

/// The part of a parser that a step touches.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub token: *const Entry,
    /// The first token that a burst may not take.
    pub stop: *const Entry,
    pub top: *mut Frame,
    /// The lowest frame that a reduction may expose.
    pub floor: *const Frame,
    /// Where the entry with index zero would be.
    pub entries: *mut Entry,
    pub state: u32,
    /// The number of entries, with the counts of the steps since `load` above it.
    pub counts: u64,
}

impl Registers {
    /// For a thread that takes no step.
    pub const IDLE: Self = Self {
        token: null(),
        stop: null(),
        top: null_mut(),
        floor: null(),
        entries: null_mut(),
        state: 0,
        counts: 0,
    };

    #[inline(always)]
    pub fn load(parser: &mut Parser, floor: usize) -> Self {
        let top = parser.top();
        let (stack, entries) = (parser.stack.start(), parser.entries.start());
        Self {
            token: parser.cursor.tokens.as_ptr(),
            stop: parser.cursor.tokens.as_ptr(),
            top: stack.wrapping_add(parser.stack.len() - 1),
            floor: stack.wrapping_add(floor),
            entries: entries.wrapping_add(parser.entries.len()).wrapping_sub(top.end as usize),
            state: top.state,
            counts: top.end.into(),
        }
    }

    /// # Safety
    /// The registers must come from `parser`, and have changed only through `apply`.
    #[inline(always)]
    pub unsafe fn store(&self, parser: &mut Parser) {
        // SAFETY: each pointer is still in its buffer, with everything before it written.
        unsafe {
            let tokens = parser.cursor.tokens;
            parser.cursor.tokens =
                tokens.get_unchecked(self.token.offset_from_unsigned(tokens.as_ptr())..);
            let depth = self.top.offset_from_unsigned(parser.stack.start());
            parser.stack.set_len(depth + 1);
            let next_entry = self.entries.wrapping_add(self.counts as u32 as usize);
            let n_filled = next_entry.offset_from_unsigned(parser.entries.start());
            parser.entries.set_len(n_filled);
        }
        parser.add_to_tally(self.counts);
    }

    /// The tables' action.
    ///
    /// # Safety
    /// There must be a token, and the tables must be the validated ones that the stack comes from.
    #[inline(always)]
    pub unsafe fn action<'t>(&self, cells: Cells, actions: *const Action) -> &'t Action {
        // SAFETY: validation keeps every terminal, state and action id inside the tables.
        unsafe {
            let terminal = *self.token.cast::<u16>().add(3);
            &*actions.add(cells.get(0, self.state, terminal.into()) as usize)
        }
    }

    /// Where the frame that `action` exposes is, that frame, and the state to push on it. The state is zero if it is
    /// no shift or reduction, or reaches beneath the floor.
    ///
    /// # Safety
    /// As for `action`.
    #[inline(always)]
    pub unsafe fn next(&self, cells: Cells, action: &Action) -> (*mut Frame, Frame, u32) {
        let exposed = self.top.wrapping_offset(action.rise.into());
        if exposed.cast_const() < self.floor {
            return (exposed, Frame::default(), 0);
        } else if ON_GPU && action.target != 0 {
            // A core would rather make an idle memory access than branch; a GPU would rather not.
            return (exposed, Frame::default(), action.target);
        }
        // SAFETY: `exposed` is on the stack, and validation covers the column.
        unsafe {
            let frame = *exposed;
            (exposed, frame, action.target + cells.get(1, frame.state, action.column))
        }
    }

    /// Shifts or reduces. Returns false, with nothing changed, where `next` gives no state.
    ///
    /// # Safety
    /// As for `action`, and there must be room for a frame and two entries.
    #[inline(always)]
    pub unsafe fn apply(&mut self, cells: Cells, action: &Action) -> bool {
        // SAFETY: the caller vouches for the token, the tables and the room.
        unsafe {
            let (exposed, frame, state) = self.next(cells, action);
            if state == 0 {
                return false;
            }
            let (n_entries, n_shifted) = (self.counts as u32, usize::from(action.n_shifted));
            let place = self.entries.wrapping_add(n_entries as usize);
            self.counts += action.counts;
            // What is not stored lands past the last entry, to be written over.
            if !ON_GPU || n_shifted == 1 {
                place.write(*self.token);
            }
            if !ON_GPU || self.counts as u32 > n_entries + n_shifted as u32 {
                place.add(n_shifted).write(action.node.plus(n_entries - frame.end));
            }
            (self.top, self.state) = (exposed.add(1), state);
            self.top.write(Frame { state, end: self.counts as u32 });
            self.token = self.token.add(action.advance.into());
        }
        true
    }

    /// Takes the tables' action, as `apply` does.
    ///
    /// # Safety
    /// As for `apply`.
    #[inline(always)]
    pub unsafe fn step(&mut self, cells: Cells, actions: *const Action) -> bool {
        // SAFETY: as for this function.
        unsafe {
            let action = self.action(cells, actions);
            // Wide loads suit a GPU, and narrow ones a core.
            if ON_GPU {
                self.apply(cells, &ptx::load_action(action))
            } else {
                self.apply(cells, action)
            }
        }
    }
}

/// Reads no further than a burst may step, and stops at a long token.
impl Surroundings for Registers {
    #[inline(always)]
    fn next_terminal(&mut self) -> Option<Symbol> {
        // SAFETY: the tokens before the stop exist.
        let terminal = (self.token != self.stop).then(|| unsafe { (*self.token).terminal() })?;
        self.token = self.token.wrapping_add(1);
        (terminal != LONG_TOKEN_END).then_some(terminal)
    }

    #[inline(always)]
    fn next_state(&mut self) -> Option<u32> {
        // SAFETY: the frames from the floor to the top exist.
        let state = (self.top.cast_const() >= self.floor).then(|| unsafe { (*self.top).state })?;
        self.top = self.top.wrapping_sub(1);
        Some(state)
    }
}
