//! Remembers how conflicts were settled, for all lanes and later batches.
//!
//! The way past a conflict depends only on the next few terminals and the top few states. The memo is
//! a trie over those, whose leaves are scripts. Every leaf's path holds all that was read to find its
//! script, so a hit gives what GLR would, and no result depends on what the memo holds.
//!
//! A group counts as one token. After its opening bracket, the trie reads which of its classes are barred, and then
//! goes on after its closing bracket. Before that, it looks at the first token within a conflict's first group, which
//! often settles the conflict.
//!
//! Nothing is ever changed or removed, and a word that another thread has yet to write reads as zero. So there is no
//! lock. A leaf is written only once its script can be seen.

use super::{Bar, Cue, Cursor, Frame, bars_of};
use crate::glr::Conflict;
use crate::tables::Symbol;
use crate::{View, ptx};
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

const SLOT_BITS: u32 = 20;
const N_SLOTS: usize = 1 << SLOT_BITS;
const N_SCRIPT_WORDS: usize = 1 << CONTENT_BITS;
/// A node is its parent, then the terminal or state that leads to it, then what it holds. A root's
/// parent is its terminal, counted on from the slots.
const READ_BITS: u32 = 22;
const CONTENT_BITS: u32 = 21;
/// Any greater content is the start of a script.
const READS_TOKEN: u32 = 1;
const READS_FRAME: u32 = 2;
const READS_GROUP: u32 = 3;
/// Added to the terminal of a root where only the group's class is in question.
const CLASS_ROOTS: usize = 1 << 15;
/// The words before the scripts count the nodes and the words in use.
const FIRST_SCRIPT: u32 = 4;

const MAX_TRIED_SLOTS: usize = 8;
/// The most reads and actions of a script: while the memo is less than half full, and then.
const MAX_READS: [usize; 2] = [1024, 64];
const MAX_SCRIPT_LEN: [usize; 2] = [4096, 192];
/// A miss adds only so many nodes, or as many as it has found, so that what is long and never comes again takes
/// little room.
const FREE_NEW_NODES: usize = 8;

/// Zeroed memory at first, which must only ever serve one set of tables. It may be empty.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Memo<'a> {
    slots: View<'a, AtomicU64>,
    /// Each script is its length, and then its actions.
    scripts: View<'a, AtomicU32>,
}

/// How much of the input and of the stack a script depends on, besides the first token and the top.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reads {
    pub n_tokens: usize,
    pub n_frames: usize,
    /// Whether the last of the tokens is a group that was stepped over.
    pub ends_with_group: bool,
    /// Whether the first token within the first group was looked at.
    pub has_peeked: bool,
}

/// The terminals and the states around a conflict, each from the nearest on.
pub(crate) trait Surroundings {
    fn next_terminal(&mut self) -> Option<Symbol>;
    fn next_state(&mut self) -> Option<u32>;

    /// After an opening bracket: the floor of each barred class in turn, and then zero, which leaves the group.
    #[inline(always)]
    fn next_bar(&mut self) -> Option<u32> {
        None
    }

    #[inline(always)]
    fn first_root(&self) -> usize {
        N_SLOTS
    }

    #[inline(always)]
    fn root(&mut self) -> Option<u64> {
        key(self.first_root() + usize::from(self.next_terminal()?), self.next_state()?)
    }

    #[inline(always)]
    fn child(&mut self, slot: usize, content: u32) -> Option<u64> {
        let read = match content {
            READS_TOKEN => self.next_terminal()?.into(),
            READS_FRAME => self.next_state()?,
            _ => self.next_bar()?,
        };
        key(slot, read)
    }
}

/// What lies ahead of a parser, and on its stack.
#[derive(Clone, Copy)]
pub(crate) struct Around<'p, 'a> {
    cursor: Cursor<'a>,
    frames: &'p [Frame],
    /// `None` where no group may be stepped over.
    bars: Option<&'p [Bar]>,
    is_about_class: bool,
    /// The slot of the last token read, and whether that is the opening bracket of a group that has yet to be left.
    slot: u32,
    is_in_group: bool,
    has_peeked: bool,
    n_bars_read: usize,
}

impl<'p, 'a> Around<'p, 'a> {
    /// For scripts that step over no group.
    #[inline(always)]
    pub fn plain(cursor: Cursor<'a>, frames: &'p [Frame]) -> Self {
        Self {
            cursor,
            frames,
            bars: None,
            is_about_class: false,
            slot: 0,
            is_in_group: false,
            has_peeked: false,
            n_bars_read: 0,
        }
    }

    #[inline(always)]
    pub fn of(cursor: Cursor<'a>, frames: &'p [Frame], conflict: &Conflict<'p>) -> Self {
        Self {
            bars: conflict.presumes.then_some(conflict.bars),
            is_about_class: conflict.opening.is_some(),
            ..Self::plain(cursor, frames)
        }
    }
}

impl Surroundings for Around<'_, '_> {
    #[inline(always)]
    fn next_terminal(&mut self) -> Option<Symbol> {
        let terminal = self.cursor.peek().ok()?.terminal();
        if self.is_in_group {
            self.has_peeked = true;
            return Some(terminal);
        }
        self.slot = self.cursor.position().slot;
        self.is_in_group = self.cursor.batch.tables.bracket(terminal).opens();
        self.cursor.skip_token();
        Some(terminal)
    }

    #[inline(always)]
    fn next_state(&mut self) -> Option<u32> {
        self.frames.split_off_last().map(|frame| frame.state)
    }

    #[inline(always)]
    fn next_bar(&mut self) -> Option<u32> {
        if let Some(bar) = bars_of(self.bars?, self.slot).get(self.n_bars_read) {
            self.n_bars_read += 1;
            return (bar.floor != Bar::FOLDING).then_some(bar.floor);
        }
        (self.is_in_group, self.n_bars_read) = (false, 0);
        self.cursor.leave_group(self.slot).ok()?.then_some(0)
    }

    #[inline(always)]
    fn first_root(&self) -> usize {
        N_SLOTS + if self.is_about_class { CLASS_ROOTS } else { 0 }
    }
}

#[inline(always)]
fn key(parent: usize, read: u32) -> Option<u64> {
    (read < 1 << READ_BITS).then_some((parent as u64) << READ_BITS | u64::from(read))
}

impl<'a> Memo<'a> {
    /// The size of a memo.
    pub const BYTES: usize = 8 * N_SLOTS + 4 * N_SCRIPT_WORDS;

    /// The memo at `address`.
    ///
    /// # Safety
    /// As for [`View::at`], with [`Memo::BYTES`] bytes that only memos of the same tables have written.
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: the caller vouches for both stretches.
        unsafe {
            Self {
                slots: View::at(address, N_SLOTS),
                scripts: View::at(address + 8 * N_SLOTS, N_SCRIPT_WORDS),
            }
        }
    }

    /// The slot with `key` and its content, or else a free slot for it and zero.
    #[inline(always)]
    fn find(&self, key: u64) -> Option<(usize, u32)> {
        let first = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        for slot in first..first + MAX_TRIED_SLOTS {
            let node = ptx::load_settled_wide(self.slots.get(slot)?);
            if node >> CONTENT_BITS == key || node == 0 {
                return Some((slot, node as u32 % (1 << CONTENT_BITS)));
            }
        }
        None
    }

    /// The script for a conflict, if one is known.
    #[inline(always)]
    pub(crate) fn recall(&self, mut around: impl Surroundings) -> Option<&'a [AtomicU32]> {
        let mut key = around.root()?;
        loop {
            match self.find(key)? {
                (_, 0) => return None,
                (slot, content @ (READS_TOKEN | READS_FRAME | READS_GROUP)) => {
                    key = around.child(slot, content)?
                }
                (_, start) => {
                    let (len, actions) = self.scripts.slice()[start as usize..].split_first()?;
                    return actions.get(..ptx::load_settled(len) as usize);
                }
            }
        }
    }

    /// Moves the trie towards having `script`, which is last action first.
    #[inline(never)]
    pub(crate) fn learn(&self, mut around: Around, mut left: Reads, script: &[Cue]) -> Option<()> {
        let [n_nodes, n_words] = self.scripts.first_chunk()?;
        let halves = [(n_nodes, N_SLOTS / 8 * 3), (n_words, N_SCRIPT_WORDS / 2)];
        let half_of = |(used, half): (&AtomicU32, usize)| used.load(Relaxed) as usize / half;
        let half = half_of(halves[0]).max(half_of(halves[1]));
        if left.n_tokens + left.n_frames > *MAX_READS.get(half)?
            || script.len() > MAX_SCRIPT_LEN[half]
        {
            return None;
        }
        let (mut key, mut n_found, mut n_new) = (around.root()?, 0, 0);
        while n_new < FREE_NEW_NODES.max(if half == 0 { n_found } else { 0 }) {
            let (slot, mut content) = self.find(key)?;
            if content == 0 {
                // Whether more tokens matter seldom depends on the frames, so tokens come first.
                let goes_past = left.n_tokens > 0 || left.ends_with_group;
                content = match left {
                    _ if around.is_in_group
                        && !around.has_peeked
                        && (goes_past || left.has_peeked) =>
                    {
                        READS_TOKEN
                    }
                    _ if around.is_in_group && goes_past => READS_GROUP,
                    Reads { n_tokens: 0, n_frames: 0, .. } => self.store(script, n_words)?,
                    Reads { n_tokens: 0, .. } => READS_FRAME,
                    _ => READS_TOKEN,
                };
                self.slots[slot]
                    .compare_exchange(0, key << CONTENT_BITS | u64::from(content), Relaxed, Relaxed)
                    .ok()?;
                n_nodes.fetch_add(1, Relaxed);
                n_new += 1;
            } else {
                n_found += 1;
            }
            match content {
                READS_TOKEN if around.is_in_group => {}
                READS_TOKEN => left.n_tokens = left.n_tokens.saturating_sub(1),
                READS_FRAME => left.n_frames = left.n_frames.saturating_sub(1),
                READS_GROUP => {}
                _ => break,
            }
            key = around.child(slot, content)?;
            left.ends_with_group &= left.n_tokens > 0 || around.is_in_group;
        }
        Some(())
    }

    fn store(&self, script: &[Cue], n_words: &AtomicU32) -> Option<u32> {
        let start = FIRST_SCRIPT + n_words.fetch_add(script.len() as u32 + 1, Relaxed);
        let (len, actions) =
            self.scripts.get(start as usize..=start as usize + script.len())?.split_first()?;
        actions.iter().zip(script.iter().rev()).for_each(|(word, cue)| word.store(cue.0, Relaxed));
        len.store(script.len() as u32, Relaxed);
        ptx::add_after_writes(n_words, 0);
        Some(start)
    }
}
