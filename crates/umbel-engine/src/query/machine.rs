//! The backtracking machine.
//!
//! All its memory is one stack of slots. Lists of siblings, captures and marks are linked to older slots
//! and never changed, so going back to a choice only restores the registers and drops the slots above it.
//! Slot zero is never linked to, so zero means none.

use super::{Check, Hit, OWN_NODE, SLOT_NODES, Step, Subject, Test, text};
use crate::tables::{LabelNode, Symbol};
use crate::tree::{
    ArenaStack, Chain, Entries, Handle, Slot, Stack, Unfinished, for_each_child, list_children,
    match_labels,
};
use crate::{Batch, Ending};
use core::sync::atomic::Ordering::Relaxed;

/// What may come between the current node and the next.
mod gap {
    pub const ANY: u32 = 0;
    pub const ANONYMOUS: u32 = 1;
    pub const NONE: u32 = 2;
    /// Anything, after an anchor and an omitted item. Another anchor joins the two sides.
    pub const HALF_ANCHORED: u32 = 3;
    /// Anything, after an omitted item, which an anchor then has no hold on.
    pub const UNANCHORED: u32 = 4;
    /// No next node is possible.
    pub const CLOSED: u32 = 5;
    /// Added where a repetition has stopped early: that is only of use if the next item starts right here.
    pub const TIGHT: u32 = 8;
}

/// The low bits of a choice's first word are its step, and the rest its gap.
const GAP_SHIFT: u32 = 28;

#[derive(Clone, Copy, Default)]
struct Registers {
    step: u32,
    gap: u32,
    /// The slot after a list, which has the list's first slot and its parent's `list` and `current`.
    /// Siblings are in reverse order.
    list: u32,
    current: u32,
    captures: u32,
    marks: u32,
    /// The first of the latest choice's two slots.
    choice: u32,
    /// For a descent that is being taken up again, one more than its next entry.
    resumed: u32,
}

pub(super) struct Machine<'a> {
    batch: &'a Batch<'a>,
    slots: ArenaStack<'a, Slot>,
    unfinished: ArenaStack<'a, Unfinished<'a>>,
    entries: Entries<'a>,
    text: &'a [u8],
    subject: u32,
    /// Goes up whenever a pattern's structure has matched. It is odd, so it is never taken for none.
    n_finished: u32,
    work_left: u64,
    /// An entry and the last token up to it, which keeps deep chains of right children linear.
    last_token: [u32; 2],
}

impl<'a> Machine<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        Self {
            batch,
            slots: ArenaStack::new(batch),
            unfinished: ArenaStack::new(batch),
            entries: Entries { tables: &batch.tables, codes: &[], values: &[] },
            text: &[],
            subject: u32::MAX,
            n_finished: 1,
            work_left: 0,
            last_token: [u32::MAX; 2],
        }
    }

    /// Matches at the nodes that `entry` is responsible for.
    #[inline(always)]
    pub fn match_at(
        &mut self,
        subject: &Subject<'a>,
        entries: Entries<'a>,
        entry: u32,
    ) -> Result<(), Ending> {
        if self.subject != subject.number {
            (self.subject, self.text, self.last_token) =
                (subject.number, subject.text.slice(), [u32::MAX; 2]);
        }
        (self.entries, self.work_left) = (entries, self.batch.matching.work_limit);
        self.slots.keep(0);
        self.unfinished.keep(0);
        self.slots.try_push(Slot::default())?;
        self.gather(entry, self.flags(0, entry))?;
        let is_plain =
            u32::from(entries.codes[entry as usize]) >= entries.tables.shape.first_plain_code;
        if entry as usize + 1 == entries.codes.len() && !is_plain {
            let root = Handle { entry, symbol: entries.tables.shape.root_symbol as Symbol };
            push_above(&mut self.slots, Chain::from(&entries, root))?;
        }
        let n_slots = self.slots.len();
        (1..n_slots as u32).try_for_each(|root| {
            self.slots.keep(n_slots);
            self.run(root)
        })
    }

    #[inline(always)]
    fn flags(&self, table: u32, entry: u32) -> u8 {
        let flags: &[u8] = bytemuck::cast_slice(&self.batch.matching.words[table as usize..]);
        flags[usize::from(self.entries.codes[entry as usize])]
    }

    #[inline(always)]
    fn gather(&mut self, entry: u32, flags: u8) -> Result<(), Ending> {
        let Self { entries, slots, unfinished, .. } = self;
        if flags & OWN_NODE != 0 && (!entries.is_token(entry) || entries.is_whole_token(entry)) {
            slots.try_push(Slot::of(Handle { entry, symbol: entries.info(entry).symbol }))?;
        }
        if flags & SLOT_NODES != 0 {
            for_each_child(entries, entry, false, unfinished, |child| push_above(slots, child))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) -> Result<(), Ending> {
        self.work_left = self.work_left.checked_sub(work as u64).ok_or(Ending::Spent)?;
        Ok(())
    }

    #[inline(always)]
    fn slot(&self, index: u32) -> Slot {
        self.slots[index as usize]
    }

    #[inline(always)]
    fn push(&mut self, words: [u32; 4]) -> Result<u32, Ending> {
        self.slots.try_push(Slot(words))?;
        Ok(self.slots.len() as u32 - 1)
    }

    #[inline(always)]
    fn is_in(&self, set: u32, slot: u32) -> bool {
        let symbol = u32::from(self.slot(slot).node().symbol);
        self.batch.matching.words[(set + symbol / 32) as usize] >> (symbol % 32) & 1 != 0
    }

    /// The set of anonymous tokens comes just after the first table.
    #[inline(always)]
    fn is_anonymous(&self, slot: u32) -> bool {
        self.is_in(self.entries.tables.codes.len().div_ceil(4) as u32, slot)
    }

    /// Makes a choice that goes back to `saved`.
    #[inline(always)]
    fn choose(&mut self, saved: Registers) -> Result<u32, Ending> {
        let choice = self.push([
            saved.step | saved.gap << GAP_SHIFT,
            saved.list,
            saved.current,
            saved.choice,
        ])?;
        self.push([saved.captures, saved.marks, 0, saved.resumed])?;
        Ok(choice)
    }

    #[inline(always)]
    fn go_back(&mut self, mut choice: u32) -> Option<Registers> {
        while choice != 0 {
            let [first, list, current, older] = self.slot(choice).0;
            let [captures, marks, settled_at, resumed] = self.slot(choice + 1).0;
            let (step, gap) = (first & ((1 << GAP_SHIFT) - 1), first >> GAP_SHIFT);
            if settled_at != self.n_finished && gap != gap::CLOSED {
                self.slots.keep(choice as usize);
                return Some(Registers {
                    step,
                    gap,
                    list,
                    current,
                    captures,
                    marks,
                    choice: older,
                    resumed,
                });
            }
            choice = older;
        }
        None
    }

    /// The gap that is left if the sibling in `slot` is passed over.
    #[inline(always)]
    fn after_passing(&self, gap: u32, slot: u32) -> u32 {
        match gap {
            gap::ANY | gap::HALF_ANCHORED | gap::UNANCHORED => gap::ANY,
            gap::ANONYMOUS if self.is_anonymous(slot) => gap,
            _ => gap::CLOSED,
        }
    }

    /// Stands before the siblings in the slots from `first` on.
    #[inline(always)]
    fn open_list(&mut self, at: &mut Registers, first: usize) -> Result<(), Ending> {
        self.spend(self.slots.len() - first)?;
        at.list = self.push([first as u32, at.list, at.current, 0])?;
        (at.current, at.gap) = (at.list, gap::ANY);
        Ok(())
    }

    /// Returns the choice of the top mark.
    #[inline(always)]
    fn unmark(&self, at: &mut Registers) -> u32 {
        let [choice, older, ..] = self.slot(at.marks).0;
        at.marks = older;
        choice
    }

    #[inline(always)]
    fn run(&mut self, root: u32) -> Result<(), Ending> {
        let (mut at, mut has_failed) = (Registers { current: root, ..Registers::default() }, false);
        loop {
            self.spend(1)?;
            let own = at;
            at.step += 1;
            let goes_on = match self.batch.matching.steps[own.step as usize] {
                Step::Check(check) => {
                    let passes = self.passes(check, at.captures)?;
                    has_failed |= !passes;
                    passes || check.keeps_failure
                }
                Step::Finish => {
                    (self.n_finished, has_failed) = (self.n_finished.wrapping_add(2), false);
                    true
                }
                Step::Emit { pattern } => {
                    self.emit(pattern, root, at.captures, has_failed).map(|()| false)?
                }
                step => self.navigate(step, own, &mut at)?,
            };
            if !goes_on {
                let Some(saved) = self.go_back(at.choice) else { return Ok(()) };
                at = saved;
            }
        }
    }

    /// Takes a step from `own`, and says whether it has succeeded.
    #[inline(always)]
    fn navigate(&mut self, step: Step, own: Registers, at: &mut Registers) -> Result<bool, Ending> {
        let first = self.slot(at.list).0[0];
        let (kind, tight) = (at.gap & !gap::TIGHT, at.gap & gap::TIGHT);
        match step {
            Step::Jump { to } => at.step = to,
            Step::Case { set, otherwise } if !self.is_in(set, at.current) => at.step = otherwise,
            Step::Split { otherwise } | Step::Case { otherwise, .. } => {
                at.choice = self.choose(Registers { step: otherwise, ..own })?;
            }
            Step::Seek { set, label } => loop {
                if at.current == first || at.gap == gap::CLOSED {
                    return Ok(false);
                }
                self.spend(1)?;
                (at.current, at.gap) = (at.current - 1, self.after_passing(at.gap, at.current - 1));
                if self.is_in(set, at.current)
                    && (label == LabelNode::NONE || self.slot(at.current).label() == label)
                {
                    (at.choice, at.gap) =
                        (self.choose(Registers { step: own.step, ..*at })?, gap::ANY);
                    break;
                }
            },
            Step::Slide if at.current == first => return Ok(false),
            Step::Slide => {
                let (current, gap) = (at.current - 1, self.after_passing(at.gap, at.current - 1));
                (at.choice, at.gap) = (self.choose(Registers { current, gap, ..own })?, gap::NONE);
            }
            Step::Enter { has_labels, alternative } => {
                let (node, first) = (self.slot(at.current).node(), self.slots.len());
                list_children(&self.entries, node, &mut self.unfinished, &mut self.slots)?;
                if has_labels {
                    let own =
                        match_labels(self.entries.tables, node.symbol, &mut self.slots, first)?;
                    if alternative != LabelNode::NONE && own != alternative {
                        return Ok(false);
                    }
                }
                self.open_list(at, first)?;
            }
            Step::Descend { table } => self.descend(table, own, at)?,
            Step::Lack { label } => {
                return Ok((first..at.list).all(|it| self.slot(it).label() != label));
            }
            Step::Leave => {
                let is_at_end = || (first..at.current).rev().all(|it| self.is_anonymous(it));
                if tight != 0 || (kind == gap::ANONYMOUS && !is_at_end()) {
                    return Ok(false);
                }
                [_, at.list, at.current, at.gap] = self.slot(at.list).0;
            }
            Step::Anchor if matches!(kind, gap::ANY | gap::HALF_ANCHORED) => {
                at.gap = tight | gap::ANONYMOUS
            }
            Step::Adjoin => at.gap = tight | gap::NONE,
            Step::Omit if kind == gap::ANONYMOUS => at.gap = tight | gap::HALF_ANCHORED,
            Step::Omit if kind != gap::NONE => at.gap = tight | gap::UNANCHORED,
            Step::Anchor | Step::Omit => {}
            Step::Mark => at.marks = self.push([at.choice, at.marks, 0, 0])?,
            Step::EmptyMark => at.marks = self.push([0, at.marks, 0, 0])?,
            Step::Unmark => _ = self.unmark(at),
            Step::Cut => at.choice = self.unmark(at),
            Step::Settle => {
                let choice = self.unmark(at) as usize;
                let settled_at = &mut self.slots[choice + 1].0[2];
                *settled_at = if *settled_at == 0 { self.n_finished } else { *settled_at };
            }
            Step::Repeat { again } => {
                let (way_out, slide) =
                    (self.unmark(at) as usize, self.slot(at.marks).0[0] as usize);
                if way_out != 0 {
                    self.slots[way_out].0[0] |= gap::TIGHT << GAP_SHIFT;
                }
                // A run that starts within this one would only be a part of it.
                let slide = &mut self.slots[slide].0;
                if slide[0] >> GAP_SHIFT == gap::ANY {
                    slide[2] = slide[2].min(at.current);
                }
                at.choice = self.choose(Registers { gap: tight, ..*at })?;
                at.marks = self.push([at.choice, at.marks, 0, 0])?;
                (at.step, at.gap) = (again, gap::NONE);
            }
            Step::Capture { index } => {
                let Handle { entry, symbol } = self.slot(at.current).node();
                at.captures = self.push([entry, symbol.into(), index, at.captures])?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline(always)]
    fn descend(&mut self, table: u32, own: Registers, at: &mut Registers) -> Result<(), Ending> {
        let top = self.slot(at.current).node();
        let start = core::mem::take(&mut at.resumed)
            .checked_sub(1)
            .unwrap_or(self.entries.first_of(top.entry));
        let entry = (start..top.entry).find(|&it| self.flags(table, it) != 0).unwrap_or(top.entry);
        self.spend((entry - start) as usize / 8)?;
        if entry < top.entry {
            at.choice = self.choose(Registers { resumed: entry + 2, ..own })?;
        }
        let first = self.slots.len();
        self.gather(
            entry,
            self.flags(table, entry) & if entry < top.entry { !0 } else { SLOT_NODES },
        )?;
        if entry == top.entry {
            let chain = Chain::from(&self.entries, top);
            (1..chain.symbols.len())
                .try_for_each(|it| self.slots.try_push(Slot::of(chain.handle(it))))?;
        }
        self.open_list(at, first)
    }

    /// The captures from `newest` back, each with its number.
    #[inline(always)]
    fn capture_after(&self, newest: &mut u32) -> Option<(Handle, u32)> {
        let slot = (*newest != 0).then(|| self.slot(*newest))?;
        *newest = slot.0[3];
        Some((slot.node(), slot.0[2]))
    }

    /// As the tree has it: from the first token to the end of the last, or else empty at the next.
    #[inline(never)]
    fn span(&mut self, entry: u32) -> [u32; 2] {
        let entries = self.entries;
        let first =
            (entries.first_of(entry)..entries.codes.len() as u32).find(|&it| entries.is_token(it));
        let start = first.map_or(self.text.len() as u32, |token| entries.values[token as usize]);
        let Some(first) = first.filter(|&first| first <= entry) else { return [start; 2] };
        let [known, its_token] = self.last_token;
        let stop =
            (first..=entry).rev().find(|&it| it == known || entries.is_token(it)).unwrap_or(first);
        self.last_token = [entry, if stop == known { its_token } else { stop }];
        [start, entries.token_span(self.last_token[1]).end as u32]
    }

    #[inline(always)]
    fn text_of(&mut self, node: Handle) -> Result<&'a [u8], Ending> {
        let [start, end] = self.span(node.entry);
        self.spend(1)?;
        Ok(&self.text[start as usize..end as usize])
    }

    #[inline(always)]
    fn passes(&mut self, check: Check, captures: u32) -> Result<bool, Ending> {
        let mut rest = captures;
        while let Some((node, index)) = self.capture_after(&mut rest) {
            if index != check.capture {
                continue;
            }
            let own = self.text_of(node)?;
            let decides = |result: bool| (result != check.is_negated) == check.is_any;
            if check.test != Test::EqualsCapture {
                let words = &self.batch.matching.words.slice()[check.argument as usize..];
                if decides(text::passes(check.test, words, own)) {
                    return Ok(check.is_any);
                }
                continue;
            }
            let mut others = captures;
            while let Some((other, index)) = self.capture_after(&mut others) {
                if index == check.argument && decides(umbel_cstr::equal(own, self.text_of(other)?))
                {
                    return Ok(check.is_any);
                }
            }
        }
        Ok(!check.is_any)
    }

    #[inline(always)]
    fn emit(
        &mut self,
        pattern: u32,
        root: u32,
        captures: u32,
        has_failed: bool,
    ) -> Result<(), Ending> {
        let mut rest = captures;
        let n_captures = core::iter::from_fn(|| self.capture_after(&mut rest)).count();
        self.spend(n_captures)?;
        let first =
            self.batch.counters().n_entries.fetch_add(n_captures as u64 + 1, Relaxed) as usize;
        let Some(rows) = self.batch.matching.hits.slice().get(first..=first + n_captures) else {
            return Ok(());
        };
        let (mut node, mut index, mut rest) = (self.slot(root).node(), pattern, captures);
        let n_captures = n_captures as u32 | if has_failed { Hit::FAILED } else { 0 };
        for (rank, row) in rows.iter().enumerate() {
            let span = if rank > 0 || rows.len() == 1 { self.span(node.entry) } else { [0; 2] };
            let Handle { entry, symbol } = node;
            row.set(Hit {
                subject: self.subject,
                entry,
                span,
                symbol,
                index: index as u16,
                n_captures,
            });
            (node, index) = self.capture_after(&mut rest).unwrap_or((node, index));
        }
        Ok(())
    }
}

/// Pushes the nodes of a chain but the entry's own.
#[inline(always)]
fn push_above(slots: &mut ArenaStack<Slot>, chain: Chain) -> Result<(), Ending> {
    let mut nodes = (0..chain.symbols.len()).map(|index| chain.handle(index));
    nodes.try_for_each(|node| {
        if node.symbol == chain.stored { Ok(()) } else { slots.try_push(Slot::of(node)) }
    })
}
