//! The inner loop of LR parsing: one step, with no branch on whether it shifts or reduces.

use super::Frame;
use super::memo::{Memo, Surroundings};
use super::parser::Parser;
use crate::tables::{Action, COMPACT_ROW_WIDTH, LONG_TOKEN_END, Symbol};
use crate::{Ending, Entry, ON_GPU, Tables, gpu};
use core::sync::atomic::Ordering::Relaxed;

/// The most steps in a burst. A short one lets the threads of a warp handle their conflicts
/// together; the limit also keeps the packed tally from overflowing.
pub(super) const BURST_STEPS: usize = if ON_GPU { 48 } else { 1024 };

const _: () = assert!(
    2 * BURST_STEPS as u32 * Action::MAX_NODES < 1 << (Action::TOKEN_BIT - Action::NODE_BIT)
);

/// The parser's tables, read with no bounds checks.
#[derive(Clone, Copy)]
struct Cells {
    is_compact: bool,
    cells: *const u32,
    patterns: *const u16,
    /// Under terminals, and under nonterminals.
    values: [*const u32; 2],
}

impl Cells {
    #[inline(always)]
    fn of(tables: &Tables) -> Self {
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
struct Registers {
    token: *const Entry,
    /// The first token that a burst may not take.
    stop: *const Entry,
    top: *mut Frame,
    /// The lowest frame that a reduction may expose.
    floor: *const Frame,
    /// Where the entry with index zero would be.
    entries: *mut Entry,
    state: u32,
    /// The number of entries, with the counts of the steps since `load` above it.
    counts: u64,
}

impl Registers {
    #[inline(always)]
    fn load(parser: &mut Parser, floor: usize) -> Self {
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
    unsafe fn store(&self, parser: &mut Parser) {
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
    unsafe fn action<'t>(&self, cells: Cells, actions: *const Action) -> &'t Action {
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
    unsafe fn next(&self, cells: Cells, action: &Action) -> (*mut Frame, Frame, u32) {
        let exposed = self.top.wrapping_offset(action.rise.into());
        if exposed.cast_const() < self.floor {
            return (exposed, Frame::default(), 0);
        } else if ON_GPU && action.target != 0 {
            // A core would rather make an idle memory access than branch; a GPU would rather not.
            return (exposed, Frame::default(), action.target);
        }
        // SAFETY: `exposed` is on the stack, and validation covers the column.
        unsafe {
            let frame =
                if ON_GPU { bytemuck::cast(gpu::early(*exposed.cast::<u64>())) } else { *exposed };
            (exposed, frame, action.target + cells.get(1, frame.state, action.column))
        }
    }

    /// Shifts or reduces. Returns false, with nothing changed, where `next` gives no state.
    ///
    /// # Safety
    /// As for `action`, and there must be room for a frame and two entries.
    #[inline(always)]
    unsafe fn apply(&mut self, cells: Cells, action: &Action) -> bool {
        // SAFETY: as for this function.
        unsafe { self.apply_before(self.token, cells, action) }
    }

    /// The same, given a copy of the next token.
    #[inline(always)]
    unsafe fn apply_before(&mut self, token: *const Entry, cells: Cells, action: &Action) -> bool {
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
                place.write(*token);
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

    /// A GPU thread's burst. It waits for every load, so each step reads the token after its own meanwhile.
    ///
    /// # Safety
    /// As for `apply`, with room for `n_steps` steps.
    #[inline(always)]
    unsafe fn run_alone(&mut self, cells: Cells, actions: *const Action, n_steps: usize) {
        // SAFETY: the caller vouches for the rest, and only tokens before the stop are read.
        unsafe {
            let (mut token, last) = (*self.token, self.stop.sub(1));
            for ahead in [16, 32, 48] {
                gpu::prefetch(self.token.wrapping_add(ahead).min(last));
            }
            for _ in 0..n_steps as u32 {
                let following = gpu::early(*self.token.wrapping_add(1).min(last).cast::<u64>());
                let id = cells.get(0, self.state, token.terminal().into());
                let action = gpu::load_action(&*actions.add(id as usize));
                if !self.apply_before(&raw const token, cells, &action) || self.token == self.stop {
                    break;
                } else if action.advance != 0 {
                    token = bytemuck::cast(following);
                }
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

/// Passes a conflict that the memo knows, within a burst. Returns the number of steps taken.
///
/// # Safety
/// As for [`Registers::apply`], with room for `max_steps` steps.
#[inline(never)]
unsafe fn pass_fork<const IS_COMPACT: bool>(
    lane: &mut Registers,
    tables: &Tables,
    memo: &Memo,
    max_steps: usize,
) -> Option<usize> {
    let script = memo.recall(*lane).filter(|script| script.len() <= max_steps)?;
    let (cells, mut own) = (Cells { is_compact: IS_COMPACT, ..Cells::of(tables) }, *lane);
    for action in script {
        // SAFETY: the script takes only tokens that the memo has just read, and the caller vouches
        // for the room.
        let is_taken = unsafe { own.apply(cells, &tables.actions[action.load(Relaxed) as usize]) };
        debug_assert!(is_taken);
    }
    *lane = own;
    Some(script.len())
}

/// Takes the steps of GLR's script, as far as the piece and the room allow.
#[inline(always)]
pub(super) fn follow_script(parser: &mut Parser) -> Result<(), Ending> {
    let tables = &parser.batch.tables;
    parser.make_room()?;
    let (cells, stop) = (Cells::of(tables), parser.cursor.tokens.as_ptr_range().end);
    let (n_steps, mut lane) = (n_free_steps(parser), Registers::load(parser, 0));
    // SAFETY: there is a token and room for each step.
    unsafe {
        for _ in 0..n_steps {
            if lane.token == stop || !parser.glr.has_actions() {
                break;
            }
            let action = match (*lane.token).terminal() {
                LONG_TOKEN_END => lane.action(cells, tables.actions.as_ptr()),
                _ => &tables.actions[parser.glr.next_action().unwrap_or(0) as usize],
            };
            if !lane.apply(cells, action) {
                return Err(Ending::Floor);
            }
        }
        lane.store(parser);
    }
    Ok(())
}

/// A step takes at most one frame and two entries.
#[inline(always)]
fn n_free_steps(parser: &Parser) -> usize {
    BURST_STEPS.min(parser.stack.room()).min(parser.entries.room() / 2)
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
        if !registers.apply(Cells::of(tables), &tables.actions[action_id as usize]) {
            return Err(Ending::Floor);
        }
        registers.store(parser);
    }
    Ok(())
}

/// Steps the parsers in turn, until one of them meets anything but a plain shift or reduction.
#[inline(always)]
pub(super) fn burst<const N: usize>(parsers: [&mut Parser; N]) {
    // Each kind of table gets a loop of its own. A warp leaves its forks until it can take them together.
    let tables = &parsers[0].batch.tables;
    match (Cells::of(tables).is_compact, !ON_GPU && !tables.forks.is_empty()) {
        (true, _) => burst_in::<N, true, true>(parsers),
        (false, true) => burst_in::<N, false, true>(parsers),
        (false, false) => burst_in::<N, false, false>(parsers),
    }
}

#[inline(never)]
fn burst_in<const N: usize, const IS_COMPACT: bool, const PASSES_FORKS: bool>(
    mut parsers: [&mut Parser; N],
) {
    let tables = &parsers[0].batch.tables;
    let (cells, actions) = (Cells::of(tables), tables.actions.as_ptr());
    let cells = Cells { is_compact: IS_COMPACT, ..cells };
    let memo = &parsers[0].batch.memo;
    let mut n_steps =
        parsers.iter().fold(BURST_STEPS, |n_steps, parser| n_steps.min(n_free_steps(parser)));
    let mut lanes = parsers.each_mut().map(|parser| {
        let floor = usize::from(parser.awaits_first_item);
        Registers {
            stop: parser.free_tokens().as_ptr_range().end,
            ..Registers::load(parser, floor)
        }
    });
    // SAFETY: there is room for so many steps, and each reads a token only before its stop.
    unsafe {
        if ON_GPU {
            lanes[0].run_alone(cells, actions, n_steps);
        }
        'burst: while !ON_GPU && n_steps > 0 {
            n_steps -= 1;
            for lane in &mut lanes {
                if lane.token == lane.stop {
                    break 'burst;
                }
                let action = lane.action(cells, actions);
                if lane.apply(cells, action) {
                    continue;
                } else if !PASSES_FORKS || action.kind != Action::FORK {
                    break 'burst;
                }
                // The copy lets the lanes stay in registers.
                let mut own = *lane;
                let Some(n_taken) = pass_fork::<IS_COMPACT>(&mut own, tables, memo, n_steps + 1)
                else {
                    break 'burst;
                };
                (*lane, n_steps) = (own, n_steps + 1 - n_taken);
            }
        }
        for (lane, parser) in lanes.iter().zip(parsers) {
            lane.store(parser);
            parser.is_blocked =
                lane.token == lane.stop || lane.next(cells, lane.action(cells, actions)).2 == 0;
        }
    }
}
