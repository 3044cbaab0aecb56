//! Remembers which classes a group has turned out not to be.
//!
//! Whether a group is of some class depends on its own tokens alone, so a bar holds in every context.

use crate::Ending;
use crate::arena::{Allocator, ArenaVec};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bar {
    /// The slot of the group's opening bracket.
    pub opener: u32,
    /// The floor of the class, or [`Bar::FOLDING`].
    pub floor: u32,
}

impl Bar {
    /// In place of a floor: the group must not be stepped over, since it may not end where its brackets say.
    pub const FOLDING: u32 = 0;
}

/// The bars of one group, in order.
#[inline(always)]
pub(crate) fn bars_of(bars: &[Bar], opener: u32) -> &[Bar] {
    if bars.last().is_none_or(|last| last.opener < opener) {
        return &[];
    }
    let later = &bars[bars.partition_point(|bar| bar.opener < opener)..];
    &later[..later.partition_point(|bar| bar.opener == opener)]
}

/// Keeps `bars` in order.
pub(super) fn add_bar<'a>(
    bars: &mut ArenaVec<'a, Bar>,
    bar: Bar,
    allocator: &mut Allocator<'a>,
) -> Result<(), Ending> {
    let mut index = bars.add(bar, allocator)? as usize;
    while index > 0 && bars[index - 1] > bar {
        bars.swap(index - 1, index);
        index -= 1;
    }
    Ok(())
}
