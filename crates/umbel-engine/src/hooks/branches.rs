//! Chooses the branches of conditionals that are parsed, in one pass over a file's stretches.
//!
//! All branches are parsed where they can stand one after another: each has balanced brackets, and is
//! whole items of a list. Otherwise one is. A branch whose condition is never true is left out anyway.

use super::INACTIVE;
use super::stretches::{Directive, Stretches, Summary};
use crate::parse::Position;
use crate::tables::{DirectiveWord, LONG_TOKEN_END, TokenHooks};
use crate::{Batch, Entry};

/// Conditionals within more than this many others have all their branches parsed.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Default)]
struct Branch {
    condition: Directive,
    start: Position,
    end: Position,
    summary: Summary,
}

#[derive(Clone, Copy, Default)]
struct Conditional {
    start: Position,
    /// The tokens of the branch around it, up to its start.
    outer: Summary,
    /// The flags of the last active token before it.
    previous: u32,
    current: Branch,
    /// The first branch that can be true, and the first that also agrees with the latest choice.
    first: Option<Branch>,
    agreeing: Option<Branch>,
    /// All such branches together, and the number that have tokens.
    all: Summary,
    n_filled: u32,
    is_unbalanced: bool,
    has_part_of_item: bool,
}

struct Chooser<'a> {
    batch: &'a Batch<'a>,
    open: [Conditional; MAX_DEPTH],
    depth: usize,
    /// The condition of the latest unbalanced branch that was chosen. Its partner is likely to follow.
    latest_choice: Directive,
}

#[inline(always)]
pub(crate) fn choose_branches<'a>(batch: &'a Batch<'a>, part: u32) {
    let part = &batch.parts[part as usize];
    let (mut chooser, mut summary) = (None, Summary::default());
    for piece in part.first_piece..=part.last_piece() {
        for stretch in Stretches::of(batch, piece) {
            summary.append(stretch.summary);
            if stretch.directive.flags != 0 {
                // A chooser is large, and a file with no conditionals needs none.
                let chooser = chooser.get_or_insert_with(|| Chooser {
                    batch,
                    open: Default::default(),
                    depth: 0,
                    latest_choice: Directive::default(),
                });
                let place = Position { piece, slot: stretch.end_slot };
                summary = chooser.directive(stretch.directive, place, summary);
            }
        }
    }
}

impl Chooser<'_> {
    /// Takes the summary of the current branch so far, and returns that of the one after `directive`.
    #[inline(never)]
    fn directive(&mut self, directive: Directive, place: Position, summary: Summary) -> Summary {
        let innermost = self.depth.checked_sub(1);
        if directive.has(DirectiveWord::OPEN) {
            self.depth += 1;
            let outer_previous = innermost
                .and_then(|it| self.open.get(it))
                .map_or(TokenHooks::BEFORE_ITEM, |it| it.previous);
            let Some(new) = self.open.get_mut(self.depth - 1) else { return summary };
            let previous = if summary.last == 0 { outer_previous } else { summary.last };
            *new = Conditional { start: place, outer: summary, previous, ..Conditional::default() };
        } else if let Some(index) = innermost {
            self.depth -= usize::from(directive.has(DirectiveWord::CLOSE));
            if index >= MAX_DEPTH {
                return summary;
            }
            self.end_branch(index, place, summary);
            if self.depth == index {
                return self.close(index, place);
            }
        } else {
            return summary;
        }
        self.open[self.depth - 1].current =
            Branch { condition: directive, start: place, ..Branch::default() };
        Summary::default()
    }

    fn end_branch(&mut self, index: usize, end: Position, summary: Summary) {
        let (open, latest) = (&mut self.open[index], self.latest_choice);
        let branch @ Branch { condition, .. } = Branch { end, summary, ..open.current };
        if condition.has(DirectiveWord::NEVER) {
            return deactivate(self.batch, branch.start, end);
        }
        let disagrees = condition.key != 0
            && condition.key == latest.key
            && condition.has(DirectiveWord::NEGATING) != latest.has(DirectiveWord::NEGATING);
        open.first = open.first.or(Some(branch));
        open.agreeing = open.agreeing.or((!disagrees).then_some(branch));
        open.all.append(summary);
        open.is_unbalanced |= summary.open_brackets != 0;
        if summary.last != 0 {
            open.n_filled += 1;
            open.has_part_of_item |= summary.last & TokenHooks::ENDING_ITEM == 0
                || summary.first & TokenHooks::CONTINUING_ITEM != 0;
        }
    }

    fn close(&mut self, index: usize, end: Position) -> Summary {
        let Conditional {
            start,
            mut outer,
            previous,
            first,
            agreeing,
            all,
            n_filled,
            is_unbalanced,
            has_part_of_item,
            ..
        } = self.open[index];
        let are_items = previous & TokenHooks::BEFORE_ITEM != 0
            && !has_part_of_item
            && flags_after(self.batch, end) & TokenHooks::CONTINUING_ITEM == 0;
        if !is_unbalanced && (are_items || n_filled <= 1) {
            outer.append(all);
            return outer;
        }
        let none = Branch { start: end, end, ..Branch::default() };
        let chosen = if is_unbalanced { agreeing } else { first }.unwrap_or(none);
        if is_unbalanced && chosen.condition.key != 0 {
            self.latest_choice = chosen.condition;
        }
        deactivate(self.batch, start, chosen.start);
        deactivate(self.batch, chosen.end, end);
        outer.append(chosen.summary);
        outer
    }
}

/// The flags of the token after the one at `place`.
fn flags_after<'a>(batch: &'a Batch<'a>, place: Position) -> u32 {
    for piece in place.piece..=batch.part_of(place.piece).last_piece() {
        let piece = batch.piece(piece);
        for slot in piece.first_slot.get().max(place.slot + 1)..piece.end_slot.get() {
            let terminal = batch.slots[slot as usize].get().terminal();
            if terminal != LONG_TOKEN_END {
                return batch.tables.token_hooks[usize::from(terminal)].flags;
            }
        }
    }
    0
}

/// Takes the tokens from `start` up to `end` out, without reading them. Where they are the head or the tail of a piece,
/// the piece shrinks; in its middle they get a mark for the filter. Earlier calls lie within this one or apart from it.
fn deactivate(batch: &Batch, start: Position, end: Position) {
    if start.piece < end.piece {
        for piece in (start.piece..end.piece).map(|index| batch.piece(index)) {
            piece.end_slot.set(piece.first_slot.get().max(start.slot));
        }
        batch.piece(end.piece).first_slot.set(end.slot);
    } else if start.slot < end.slot {
        batch.slots[start.slot as usize].set(Entry::new(end.slot, u32::from(INACTIVE) << 16));
    }
}
