//! Chooses the branches of conditionals that are parsed, in one pass over a file's tokens.
//!
//! All branches are parsed where they can stand one after another: each has balanced brackets, and is
//! whole items of a list. Otherwise one is. A branch whose condition is never true is left out anyway.

use super::{INACTIVE, span_of};
use crate::parse::Position;
use crate::tables::{DirectiveWord, LONG_TOKEN_END, TokenHooks};
use crate::{Batch, Entry, Tables};

/// Conditionals within more than this many others have all their branches parsed.
const MAX_DEPTH: usize = 32;
/// Stands for a token with no flags, so that zero can stand for none.
const ANY_TOKEN: u32 = 1 << 31;

/// What matters about some active tokens.
#[derive(Clone, Copy, Default)]
struct Summary {
    open_brackets: i32,
    /// The flags of the first token and of the last.
    first: u32,
    last: u32,
}

impl Summary {
    #[inline(always)]
    fn append(&mut self, other: Self) {
        self.open_brackets = self.open_brackets.wrapping_add(other.open_brackets);
        self.first = if self.first == 0 { other.first } else { self.first };
        self.last = if other.last == 0 { self.last } else { other.last };
    }
}

#[derive(Clone, Copy, Default)]
struct Condition {
    /// A hash of its words; zero if it has none.
    key: u32,
    is_negated: bool,
    is_never: bool,
}

#[derive(Clone, Copy, Default)]
struct Branch {
    condition: Condition,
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
    latest_choice: Condition,
}

#[inline(always)]
pub(crate) fn choose_branches<'a>(batch: &'a Batch<'a>, part: u32) {
    let (part, hooks) = (&batch.parts[part as usize], batch.tables.token_hooks.slice());
    let mut chooser =
        Chooser { batch, open: Default::default(), depth: 0, latest_choice: Condition::default() };
    let mut summary = Summary::default();
    for piece in part.first_piece..=part.last_piece() {
        let (slots, first_slot) = (batch.slots_of(piece), batch.piece(piece).first_slot.get());
        for (index, slot) in slots.iter().enumerate() {
            let terminal = slot.get().terminal();
            let flags = hooks[usize::from(terminal)].flags | ANY_TOKEN;
            if flags & TokenHooks::DIRECTIVE != 0 {
                let text = &part.text[span_of(&batch.tables, &slots[index..])];
                let place = Position { piece, slot: first_slot + index as u32 };
                summary = chooser.directive(text, place, summary);
            } else if flags & TokenHooks::EXTRA == 0 && terminal != LONG_TOKEN_END {
                let open_brackets = i32::from(flags & TokenHooks::OPENING != 0)
                    - i32::from(flags & TokenHooks::CLOSING != 0);
                summary.append(Summary { open_brackets, first: flags, last: flags });
            }
        }
    }
}

impl Chooser<'_> {
    /// Takes the summary of the current branch so far, and returns that of the one after `text`.
    #[inline(never)]
    fn directive(&mut self, text: &[u8], place: Position, summary: Summary) -> Summary {
        let (flags, rest) = first_word(&self.batch.tables, text);
        let innermost = self.depth.checked_sub(1);
        if flags & DirectiveWord::OPEN != 0 {
            self.depth += 1;
            let outer_previous = innermost
                .and_then(|it| self.open.get(it))
                .map_or(TokenHooks::BEFORE_ITEM, |it| it.previous);
            let Some(new) = self.open.get_mut(self.depth - 1) else { return summary };
            let previous = if summary.last == 0 { outer_previous } else { summary.last };
            *new = Conditional { start: place, outer: summary, previous, ..Conditional::default() };
        } else if let Some(index) =
            innermost.filter(|_| flags & (DirectiveWord::NEXT | DirectiveWord::CLOSE) != 0)
        {
            self.depth -= usize::from(flags & DirectiveWord::CLOSE != 0);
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
        let condition = condition_of(&self.batch.tables, flags, rest);
        self.open[self.depth - 1].current = Branch { condition, start: place, ..Branch::default() };
        Summary::default()
    }

    fn end_branch(&mut self, index: usize, end: Position, summary: Summary) {
        let (open, latest) = (&mut self.open[index], self.latest_choice);
        let branch @ Branch { condition, .. } = Branch { end, summary, ..open.current };
        if condition.is_never {
            return deactivate(self.batch, branch.start, end);
        }
        let disagrees = condition.key != 0
            && condition.key == latest.key
            && condition.is_negated != latest.is_negated;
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

fn deactivate(batch: &Batch, start: Position, end: Position) {
    for index in start.piece..=end.piece {
        let piece = batch.piece(index);
        let slots = piece.first_slot.get().max(start.slot) as usize
            ..piece.end_slot.get().min(end.slot) as usize;
        for slot in batch.slots.get(slots).unwrap_or_default() {
            let token = slot.get();
            slot.set(Entry::new(
                token.value(),
                u32::from(token.terminal() | INACTIVE) << 16 | u32::from(token.code()),
            ));
        }
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn flags_of(tables: &Tables, word: &[u8]) -> u32 {
    let known = tables
        .directive_words
        .iter()
        .filter(|it| word.len() == it.text.len.into() && it.text.starts(word));
    known.fold(0, |flags, it| flags | it.flags)
}

/// The flags of the word after the directive's first byte and any blanks, and the text after that.
fn first_word<'t>(tables: &Tables, directive: &'t [u8]) -> (u32, &'t [u8]) {
    let rest = directive.get(1..).unwrap_or_default().trim_ascii_start();
    let (word, rest) = rest.split_at(rest.iter().take_while(|it| is_in_word(it)).count());
    (flags_of(tables, word), rest)
}

/// A slash starts a comment far more often than it divides, so the condition ends there.
fn condition_of(tables: &Tables, flags: u32, text: &[u8]) -> Condition {
    let text = text.split(|&byte| byte == b'/').next().unwrap_or_default();
    let words = text
        .split(|byte| !is_in_word(byte))
        .filter(|word| flags_of(tables, word) & DirectiveWord::FILLER == 0);
    let n_negations = text.iter().filter(|&&byte| byte == b'!').count()
        + usize::from(flags & DirectiveWord::NEGATING != 0);
    Condition {
        key: words
            .flatten()
            .fold(0, |key: u32, &byte| key.wrapping_mul(0x0100_0193) ^ u32::from(byte)),
        is_negated: n_negations % 2 == 1,
        is_never: flags_of(tables, text.trim_ascii()) & DirectiveWord::NEVER != 0,
    }
}
