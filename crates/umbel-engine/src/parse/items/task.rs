//! Keeps the item of a lane short: it hands large groups on, divides long lists, and ends the item at a cut.

use super::chain::Sequel;
use super::cuts::{Outlook, Scan, look_ahead};
use super::queue::{Queue, Ticket};
use super::{Fan, Item, ItemCell, List, MAX_LEVEL};
use crate::parse::parser::Parser;
use crate::parse::{Content, Frame, Position};
use crate::{Ending, ptx};
use core::sync::atomic::Ordering::Relaxed;

/// Each cell gets a copy of the stack, so a list on a deeper one is not divided.
const MAX_COPIED_FRAMES: usize = 256;
/// A list that may end anywhere gets so many cells, and so many times more whenever it outlasts them.
const CELL_GROWTH: u32 = 8;

/// The cells that a lane looks out for, with a copy of their fan.
#[derive(Clone, Copy)]
struct Cells<'a> {
    address: &'a Fan<'a>,
    fan: Fan<'a>,
    /// The top two frames of their stack.
    list: Frame,
    beneath: Frame,
    /// The latest cell that has been searched, and its cut.
    searched: (u32, Option<u32>),
}

impl<'a> Cells<'a> {
    #[inline(never)]
    fn of(address: &'a Fan<'a>) -> Self {
        let fan = ptx::read_fresh(address);
        let frame = |from_top: usize| ptx::read_fresh(&fan.frames[fan.frames.len() - from_top]);
        Self { address, fan, list: frame(1), beneath: frame(2), searched: (u32::MAX, None) }
    }

    /// Whether the list is still on the stack. A frame that took the place of the one beneath it would end later.
    #[inline(always)]
    fn is_open(&self, stack: &[Frame]) -> bool {
        stack.get(self.fan.frames.len() - 2) == Some(&self.beneath)
    }
}

/// The item that a lane is working on.
pub(super) struct Task<'a> {
    ticket: Ticket<'a>,
    fan: Fan<'a>,
    start: u32,
    first_entry: u32,
    cells: Option<Cells<'a>>,
    /// When the lane has parsed this many tokens, it looks for a list to divide.
    next_look: u32,
    /// The slot where it expects one.
    list_slot: Option<u32>,
    /// The most cells for that list.
    max_cells: u32,
    has_left_list: bool,
    has_handed_on: bool,
    /// A bit for the guess of each list that has ended before its first cell, as the products in a long sum do.
    shunned: u64,
    sequel: Sequel<'a>,
}

impl<'a> Task<'a> {
    /// `None` if the item is over already.
    #[inline(always)]
    pub fn begin(parser: &mut Parser<'a>, ticket: Ticket<'a>, runs_glr: bool) -> Option<Self> {
        let (batch, fan) = (parser.batch, ptx::read_fresh(ticket.fan));
        let start =
            if fan.cell_len == 0 { Some(fan.start) } else { fan.cut_in(batch, ticket.index) };
        let work_limit = batch.plan.item_work_limit + 8 * u64::from(fan.cell_len);
        parser.cursor.last_piece = fan.piece;
        let begun = start.ok_or(Ending::Error).and_then(|slot| {
            parser.begin(&[], Position { piece: fan.piece, slot }, work_limit)?;
            parser.stack.reserve(fan.frames.len(), &mut parser.allocator)?;
            fan.frames.iter().for_each(|frame| parser.stack.push_in_room(ptx::read_fresh(frame)));
            Ok(slot)
        });
        let start = match begun {
            Ok(start) => start,
            Err(ending) => {
                ticket.leave_empty(fan.items, ending);
                batch.counters().agenda.n_unfinished.fetch_sub(1, Relaxed);
                return None;
            }
        };
        (parser.runs_glr, parser.hands_groups_on, parser.stop) =
            (runs_glr, fan.level < MAX_LEVEL, start);
        let cells = match fan.cell_len {
            0 => fan.outer.map(Cells::of),
            _ => Some(Cells { searched: (ticket.index, None), ..Cells::of(ticket.fan) }),
        };
        Some(Self {
            ticket,
            fan,
            start,
            first_entry: parser.top().end,
            cells,
            next_look: if cells.is_some() { 3 * fan.cell_len.max(batch.plan.cell_len) } else { 0 },
            list_slot: None,
            max_cells: fan.max_cells,
            has_left_list: false,
            has_handed_on: false,
            shunned: 0,
            sequel: Sequel::Nothing,
        })
    }

    fn item(&self) -> &'a ItemCell<'a> {
        &self.fan.items[self.ticket.index as usize]
    }

    #[inline(always)]
    fn go_on_if_reached(&self) -> Result<(), Ending> {
        if self.item().is_reached() { Ok(()) } else { Err(Ending::Parked) }
    }

    /// A fan of one item that goes on from where the parser is, with its frames from this depth up.
    #[inline(never)]
    fn fan_from(&self, parser: &mut Parser<'a>, depth: usize) -> Result<Fan<'a>, Ending> {
        Ok(Fan {
            frames: parser.allocator.copy(&parser.stack[depth..])?,
            origin: Some(self.item()),
            outer: self.cells.map(|cells| cells.address),
            start: parser.cursor.position().slot,
            is_head: 0,
            max_cells: self.max_cells,
            cell_len: 0,
            ..self.fan
        })
    }

    /// Does what is due before the parser's next step, and sets the next stop.
    #[inline(never)]
    pub fn visit(&mut self, parser: &mut Parser<'a>) -> Result<(), Ending> {
        while let Some(group) = parser.trials.innermost() {
            let (plan, slot) = (&parser.batch.plan, parser.cursor.position().slot);
            let closer = parser.batch.closer_of(group.opener).unwrap_or(u32::MAX - 1);
            // A class that is wrong mostly fails early, while it is still cheap to take back.
            let due = group.opener + 1 + if group.is_sure { 0 } else { plan.cell_len / 2 };
            // The item of a group needs the token after it, which a window may lack.
            let n_missing = if plan.is_final { 0 } else { 2 };
            let is_worth_it = parser.hands_groups_on
                && closer
                    < parser.batch.piece(self.fan.piece).end_slot.get().saturating_sub(n_missing)
                && closer.saturating_sub(slot.max(due)) >= plan.cell_len.div_ceil(2);
            if !group.is_entered || (is_worth_it && slot >= due && !parser.glr.script.is_empty()) {
                parser.stop = slot;
            } else if is_worth_it && slot >= due {
                // Only a cell that is still within its list is likely to be reached.
                if self.has_left_list
                    || self.cells.is_some_and(|cells| !cells.is_open(&parser.stack))
                {
                    self.go_on_if_reached()?;
                }
                self.has_handed_on = true;
                self.hand_on_group(parser, group.floor_depth, closer)?;
                continue;
            } else {
                parser.stop = if is_worth_it { due } else { closer + 1 };
            }
            return Ok(());
        }
        self.divide_lists(parser)
    }

    /// Leaves a hole for the rest of the innermost group.
    #[inline(never)]
    fn hand_on_group(
        &mut self,
        parser: &mut Parser<'a>,
        floor_depth: usize,
        closer: u32,
    ) -> Result<(), Ending> {
        let fan = Fan {
            outer: None,
            end: closer + 1,
            level: self.fan.level + 1,
            is_head: 1,
            max_cells: u32::MAX,
            ..self.fan_from(parser, floor_depth)?
        };
        let item = &Queue::Plain.push(parser.batch, fan, 1, &mut parser.allocator)?.items[0];
        let end = parser.top().end;
        parser.close_segment()?;
        parser.rope.push(end, Content::Hole(item), &mut parser.allocator)?;
        parser.stack.truncate(floor_depth + 1);
        parser.stack.push(Frame { state: 0, end: end + 1 }, &mut parser.allocator)?;
        parser.leave_group();
        parser.cursor.move_to(Position { slot: closer, piece: self.fan.piece });
        parser.cursor.skip_token();
        Ok(())
    }

    /// Joins the item of a cut that the parser has come to, or makes cells for a long list.
    #[inline(always)]
    fn divide_lists(&mut self, parser: &mut Parser<'a>) -> Result<(), Ending> {
        let (batch, slot, n_parsed) =
            (parser.batch, parser.cursor.position().slot, parser.tally.tokens);
        if self.list_slot == Some(slot) && self.make_cells(parser)? {
            self.list_slot = None;
        } else if self.list_slot.is_some_and(|it| it < slot) {
            (self.list_slot, self.next_look) = (None, n_parsed + batch.plan.cell_len / 16);
        }
        let next_cut = self.next_cut(parser)?;
        if self.list_slot.is_none() && n_parsed >= self.next_look {
            let n_tokens = batch.plan.cell_len * 3 / 2 + 1;
            self.next_look = n_parsed + n_tokens;
            match look_ahead(batch, slot, self.fan.end, n_tokens) {
                Outlook::End => self.next_look = u32::MAX,
                Outlook::Cut(slot) => {
                    self.list_slot = self.go_on_if_reached().map(|()| Some(slot))?
                }
                Outlook::NoCut => self.go_on_if_reached()?,
            }
        }
        let look = slot.saturating_add(self.next_look.saturating_sub(n_parsed).max(1));
        parser.stop = next_cut.min(self.list_slot.unwrap_or(look));
        Ok(())
    }

    /// The slot at which the lane must next look at its cells. Fails with `Joined` if its item ends here.
    #[inline(always)]
    fn next_cut(&mut self, parser: &Parser<'a>) -> Result<u32, Ending> {
        let slot = parser.cursor.position().slot;
        while let Some(cells) = &mut self.cells {
            let fan = &cells.fan;
            let is_open = cells.is_open(&parser.stack);
            if !is_open || slot >= fan.start + fan.list.n_slots {
                let n_cells = if is_open { fan.items.len() as u32 } else { 1 };
                self.max_cells = n_cells.saturating_mul(CELL_GROWTH);
                if is_open || fan.outer.is_none() {
                    self.next_look = 0;
                }
                self.has_left_list |= !is_open;
                self.shunned |= u64::from(!is_open && slot <= fan.start) << fan.list.guess;
                self.cells = fan.outer.map(Cells::of);
                continue;
            }
            let first = slot.max(self.start + 1).saturating_sub(fan.start) / fan.cell_len;
            // Looking at the next cell too saves a stop between the two.
            for index in first..(first + 2).min(fan.items.len() as u32) {
                if cells.searched.0 == u32::MAX || cells.searched.0 < index {
                    cells.searched = (index, fan.cut_in(parser.batch, index));
                }
                // A chain must get somewhere with each item that it joins.
                let is_ahead = |&cut: &u32| cut >= slot && cut > self.start;
                let cut = cells.searched.1.filter(|_| cells.searched.0 == index).filter(is_ahead);
                let Some(cut) = cut else { continue };
                if cut == slot
                    && parser.stack.len() == fan.frames.len()
                    && parser.top().state == cells.list.state
                {
                    self.sequel = Sequel::Item(&fan.items[index as usize]);
                    return Err(Ending::Joined);
                }
                return Ok(cut);
            }
            return Ok(fan.cell_start(first + 2));
        }
        Ok(u32::MAX)
    }

    /// Returns false if the parser is not between two elements of a list.
    #[inline(never)]
    fn make_cells(&mut self, parser: &mut Parser<'a>) -> Result<bool, Ending> {
        let (batch, slot, end) = (parser.batch, parser.cursor.position().slot, self.fan.end);
        let scan = Scan::of(batch);
        let (fitting, _) = scan.fitting_guesses(slot);
        let guess = batch
            .tables
            .guess_for(parser.top().state)
            .filter(|guess| (fitting & !self.shunned) >> guess & 1 != 0);
        let (Some(guess), Some(depth)) = (guess, scan.depth_before(slot, end)) else {
            return Ok(false);
        };
        // Summing a chain takes a step for each of its items, so a very long list gets longer cells.
        let cell_len = batch.plan.cell_len.max(((end - slot) / 16).isqrt());
        let start = slot + cell_len.div_ceil(2);
        let n_slots = end.saturating_sub(start).min(self.max_cells.saturating_mul(cell_len));
        self.next_look = parser.tally.tokens + 3 * cell_len;
        if n_slots > 0 && (2..=MAX_COPIED_FRAMES).contains(&parser.stack.len()) {
            // The bracket that closes a list often ends its elements too, as in a class of methods.
            let enders = [scan.terminal_before(slot), scan.terminal_before(end)];
            let list = List { guess: guess as u32, depth, enders, n_slots };
            let fan =
                Fan { start, cell_len, list, max_cells: CELL_GROWTH, ..self.fan_from(parser, 0)? };
            let fan =
                Queue::Plain.push(batch, fan, n_slots.div_ceil(cell_len), &mut parser.allocator)?;
            (self.cells, self.max_cells) = (Some(Cells::of(fan)), CELL_GROWTH);
        }
        Ok(true)
    }

    #[inline(never)]
    pub fn finish(&mut self, parser: &mut Parser<'a>, ending: Ending) {
        match self.try_finish(parser, ending) {
            Ok(item) => {
                self.item().set(item);
                self.item().finish(parser.batch, self.sequel);
            }
            Err(ending) => self.ticket.leave_empty(self.fan.items, ending),
        }
        parser.batch.counters().agenda.n_unfinished.fetch_sub(1, Relaxed);
    }

    #[inline(always)]
    fn try_finish(
        &mut self,
        parser: &mut Parser<'a>,
        mut ending: Ending,
    ) -> Result<Item<'a>, Ending> {
        if matches!(ending, Ending::Conflict | Ending::Spent) {
            let queue = if ending == Ending::Conflict { Queue::Conflicts } else { Queue::Core };
            let mut fan = self.fan_from(parser, 0)?;
            fan.list.n_slots = parser.explored_to.slot - fan.start;
            self.sequel =
                Sequel::Item(&queue.push(parser.batch, fan, 1, &mut parser.allocator)?.items[0]);
            ending = Ending::Joined;
        } else if ending == Ending::Parked {
            self.sequel =
                Sequel::Parked(self.fan_from(parser, 0)?.store(1, &mut parser.allocator)?);
            ending = Ending::Joined;
        } else if ending == Ending::Error && self.has_handed_on {
            // The first error may lie in a hole that has since been taken back.
            ending = Ending::Spent;
        } else if ending == Ending::Full {
            return Err(ending);
        }
        parser.close_segment()?;
        let ends_part = ending != Ending::Joined && self.fan.level == 0;
        Ok(Item {
            rope: parser.rope,
            first_entry: self.first_entry,
            end_entry: parser.top().end,
            tally: parser.tally,
            end: parser.cursor.position().slot,
            next: self.sequel.item(),
            frames: if ends_part { parser.allocator.copy(&parser.stack)? } else { &[] },
            ..Item::empty(self.ticket.fan, ending)
        })
    }
}
