//! The inner loop of LR parsing: one step, with no branch on whether it shifts or reduces.

use super::Frame;
use super::parser::Parser;
use crate::tables::Action;
use crate::{Ending, Entry, ON_GPU};
use core::hint::select_unpredictable;

/// The most steps in a burst. A short one lets the threads of a warp handle their conflicts
/// together; the limit also keeps the packed tally from overflowing.
pub(super) const BURST_STEPS: usize = if ON_GPU { 32 } else { 1024 };

const _: () = assert!(BURST_STEPS as u32 * Action::MAX_NODES < 1 << Action::TOKEN_BIT);

/// The part of a parser that a step touches.
struct Registers {
    token: *const Entry,
    top: *mut Frame,
    /// The lowest frame that a reduction may expose.
    floor: *const Frame,
    /// Where the entry with index zero would be.
    entries: *mut Entry,
    state: u32,
    n_entries: u32,
    tally: u32,
}

impl Registers {
    #[inline(always)]
    fn load(parser: &mut Parser, floor: usize) -> Self {
        let top = parser.top();
        let (stack, entries) = (parser.stack.start(), parser.entries.start());
        Self {
            token: parser.cursor.tokens.as_ptr(),
            top: stack.wrapping_add(parser.stack.len() - 1),
            floor: stack.wrapping_add(floor),
            entries: entries.wrapping_add(parser.entries.len()).wrapping_sub(top.end as usize),
            state: top.state,
            n_entries: top.end,
            tally: 0,
        }
    }

    /// # Safety
    /// The registers must come from `parser`, and have changed only through `apply`.
    #[inline(always)]
    unsafe fn store(&self, parser: &mut Parser) {
        // SAFETY: each pointer is still in its buffer, with everything before it written.
        unsafe {
            let tokens = parser.cursor.tokens;
            parser.cursor.tokens =
                tokens.get_unchecked(self.token.offset_from_unsigned(tokens.as_ptr())..);
            let depth = self.top.offset_from_unsigned(parser.stack.start());
            parser.stack.set_len(depth + 1);
            let next_entry = self.entries.wrapping_add(self.n_entries as usize);
            let n_filled = next_entry.offset_from_unsigned(parser.entries.start());
            parser.entries.set_len(n_filled);
        }
        parser.add_to_tally(self.tally);
    }

    /// Shifts or reduces. Returns false, with nothing changed, for any other action and for a
    /// reduction that reaches beneath the floor.
    ///
    /// # Safety
    /// There must be a token, and room for a frame and an entry. `cells` and `action` must be the
    /// validated tables that the stack's states come from.
    #[inline(always)]
    unsafe fn apply(&mut self, cells: *const u32, action: &Action) -> bool {
        let exposed = self.top.wrapping_sub(action.pop.into());
        if exposed.cast_const() < self.floor {
            return false;
        }
        // SAFETY: `exposed` is on the stack, and the caller vouches for the rest.
        unsafe {
            let below = exposed.read();
            let state =
                action.target + *cells.add(below.state as usize + usize::from(action.column));
            if state == 0 {
                return false;
            }
            let node = Entry::new(self.n_entries + 1 - below.end, action.code.into());
            let entry = select_unpredictable(action.kind == Action::SHIFT, *self.token, node);
            self.entries.wrapping_add(self.n_entries as usize).write(entry);
            self.n_entries += u32::from(action.emit);
            self.top = exposed.add(1);
            self.top.write(Frame { state, end: self.n_entries });
            self.token = self.token.add(action.advance.into());
            self.state = state;
        }
        self.tally += action.detail;
        true
    }
}

/// Takes one given step.
#[inline(always)]
pub(super) fn apply(parser: &mut Parser, action_id: u32) -> Result<(), Ending> {
    let tables = &parser.batch.tables;
    parser.make_room()?;
    parser.cursor.peek()?;
    let mut registers = Registers::load(parser, 0);
    // SAFETY: there is a token and room, as just checked.
    unsafe {
        if !registers.apply(tables.cells.as_ptr(), &tables.actions[action_id as usize]) {
            return Err(Ending::Floor);
        }
        registers.store(parser);
    }
    Ok(())
}

/// Steps the parsers in turn, until one of them meets anything but a plain shift or reduction.
#[inline(always)]
pub(super) fn burst<const N: usize>(mut parsers: [&mut Parser; N]) {
    let tables = &parsers[0].batch.tables;
    let (cells, actions) = (tables.cells.as_ptr(), tables.actions.as_ptr());
    let n_steps = parsers.iter().fold(BURST_STEPS, |n_steps, parser| {
        n_steps.min(parser.stack.room()).min(parser.entries.room())
    });
    let stops = parsers.each_ref().map(|parser| parser.free_tokens().as_ptr_range().end);
    let mut lanes = parsers.each_mut().map(|parser| {
        let floor = usize::from(parser.awaits_first_item);
        Registers::load(parser, floor)
    });
    // SAFETY: a step takes at most one frame and one entry, and reads a token only before its stop.
    // Validation keeps every terminal, state and action id inside the tables.
    unsafe {
        'burst: for _ in 0..n_steps {
            for (lane, &stop) in lanes.iter_mut().zip(&stops) {
                if lane.token == stop {
                    break 'burst;
                }
                let action_id =
                    *cells.add(lane.state as usize + usize::from((*lane.token).terminal()));
                let action = &*actions.add(action_id as usize);
                // One wide load suits a GPU, and several narrow ones a core.
                let copy = *action;
                if !lane.apply(cells, if ON_GPU { &copy } else { action }) {
                    break 'burst;
                }
            }
        }
        for (lane, parser) in lanes.iter().zip(parsers) {
            lane.store(parser);
        }
    }
}
