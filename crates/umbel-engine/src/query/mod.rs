//! Matches a compiled query against trees.
//!
//! A table says which entries can have a node that a pattern starts at. For each such node a small
//! backtracking machine runs the query's steps, and writes a row for each match and each capture.

mod machine;
mod program;
mod text;

pub use program::{Check, Hit, Matching, OWN_NODE, SLOT_NODES, Step, Subject, Test};

use crate::tree::Entries;
use crate::{Batch, Ending, Share};
use core::sync::atomic::Ordering::Relaxed;
use machine::Machine;

/// The entries that a thread takes at a time.
pub const STRETCH_ENTRIES: usize = 512;

pub(crate) fn match_all<'a>(batch: &'a Batch<'a>, share: Share) {
    let Matching { subjects, codes, values, words, .. } = batch.matching;
    let flags: &[u8] = bytemuck::cast_slice(words.slice());
    let (mut machine, subjects) = (Machine::new(batch), subjects.slice());
    let mut stretches = share.items(codes.len().div_ceil(STRETCH_ENTRIES));
    let (mut next, mut end, mut index) = (0, 0, 0);
    loop {
        // All threads of a warp find an entry first, so that they then take the machine's steps together.
        let entry = loop {
            if next == end {
                let Some(stretch) = stretches.next() else { return };
                next = stretch as usize * STRETCH_ENTRIES;
                end = codes.len().min(next + STRETCH_ENTRIES);
                index = subjects.partition_point(|it| it.entries[1] as usize <= next);
            }
            let Some(subject) = subjects.get(index) else { return };
            let [first, last] = [subject.entries[0] as usize, subject.entries[1] as usize - 1];
            next = next.max(first).min(end);
            let wanted = codes[next..end.min(last).max(next)].iter();
            next += wanted.take_while(|&&code| flags[usize::from(code)] == 0).count();
            if next < end {
                next += 1;
                break next - 1;
            }
        };
        let subject = &subjects[index];
        let range = subject.entries[0] as usize..subject.entries[1] as usize;
        let entries = Entries {
            tables: &batch.tables,
            codes: &codes.slice()[range.clone()],
            values: &values.slice()[range.clone()],
        };
        if subject.is_spent.load(Relaxed) == 0 {
            match machine.match_at(subject, entries, (entry - range.start) as u32) {
                Err(Ending::Spent) => subject.is_spent.store(1, Relaxed),
                Err(_) => return,
                Ok(()) => {}
            }
        }
        index += usize::from(next == range.end);
    }
}
