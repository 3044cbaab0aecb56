//! The lexer's DFA, as the inner loops read it.

use crate::Tables;
use crate::tables::{LEX_MODE, LEX_TAG};

/// Validation keeps every column and every state inside them.
#[derive(Clone, Copy)]
pub(super) struct Automaton {
    columns: *const u32,
    cells: *const u32,
    pub sink: u32,
}

impl Automaton {
    #[inline(always)]
    pub fn of(tables: &Tables) -> Self {
        Self {
            columns: tables.byte_columns.as_ptr(),
            cells: tables.lex_cells.as_ptr(),
            sink: tables.shape.lex_sink,
        }
    }

    #[inline(always)]
    pub fn column(self, byte: u8) -> u32 {
        // SAFETY: there is one for each byte.
        unsafe { *self.columns.add(byte.into()) }
    }

    /// Moves `state` over a byte's column, and says whether a token ends before that byte.
    #[inline(always)]
    pub fn step(self, state: &mut u32, column: u32) -> bool {
        // SAFETY: a lane's state only ever comes from these tables.
        *state = unsafe { *self.cells.add((*state + column) as usize) };
        *state < self.sink
    }

    /// Whether `byte` leads from `state` to the sink.
    #[inline(always)]
    pub fn gives_up(self, mut state: u32, byte: u8) -> bool {
        self.step(&mut state, self.column(byte));
        state == self.sink
    }

    /// The state after `byte`, if that goes on with the token.
    #[inline(always)]
    pub fn within_token(self, mut state: u32, byte: u8) -> Option<u32> {
        self.step(&mut state, self.column(byte));
        (state > self.sink).then_some(state)
    }

    /// Whether a token in `state` ends before `byte`, with nothing left to decide.
    #[inline(always)]
    pub fn ends_before(self, mut state: u32, byte: u8) -> bool {
        self.step(&mut state, self.column(byte))
    }

    /// A number of bytes at the start of `text` that all leave `state` as it is. It counts by groups, in which no load
    /// waits for the state after the byte before.
    #[inline(always)]
    pub fn n_staying(self, state: u32, text: &[u8]) -> usize {
        const GROUP: usize = 8;
        let change = |changes: u32, &byte: &u8| {
            let mut next = state;
            self.step(&mut next, self.column(byte));
            changes | (next ^ state)
        };
        let groups = text.as_chunks::<GROUP>().0.iter();
        GROUP * groups.take_while(|group| group.iter().fold(0, change) == 0).count()
    }

    /// The state that a token in `state` stays in over plain words, if it does.
    #[inline(always)]
    pub fn settled(self, mut state: u32) -> Option<u32> {
        for _ in 0..2 {
            state = self.within_token(state, b'x')?;
        }
        self.within_token(state, b'x').filter(|&next| next == state)
    }

    #[inline(always)]
    pub fn tag(self, state: u32) -> u32 {
        // SAFETY: as above.
        unsafe { *self.cells.add(state as usize + LEX_TAG) }
    }

    #[inline(always)]
    pub fn mode_after(self, state: u32) -> u8 {
        // SAFETY: as above.
        unsafe { *self.cells.add(state as usize + LEX_MODE) as u8 }
    }
}
