//! What a lexer's predicates can ask about.

use super::BOM;
use crate::Tables;
use crate::tables::{Symbol, Test};
use core::cell::Cell;
use core::ops::Range;

/// Which parts of the state that a piece began with it has replaced, and which it has asked about before that.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Usage {
    /// How many of the previous tokens are the piece's own.
    pub n_own_previous: u8,
    pub has_own_saved: bool,
    pub asked_previous: bool,
    pub asked_saved: bool,
    pub asked_flag: bool,
}

#[derive(Default)]
pub(super) struct State {
    /// The two latest tokens that the parser sees, the latest first.
    pub previous: [Symbol; 2],
    pub has_flag: bool,
    pub is_at_mark: bool,
    pub saved: [u32; 2],
    pub usage: Cell<Usage>,
    /// How far predicates have looked ahead. An answer that needed more text than there was is unsure.
    pub looked_until: Cell<usize>,
}

impl State {
    /// Whether a predicate holds for a match that has come over `span`.
    #[inline(never)]
    pub fn passes(&self, tables: &Tables, way: u32, text: &[u8], span: Range<usize>) -> bool {
        let (own, mut usage) = (&text[span.clone()], self.usage.get());
        let holds = |test: &Test| match test.question {
            Test::KIND => {
                let rank = u8::from(test.token != -1);
                usage.asked_previous |= rank >= usage.n_own_previous;
                self.previous[usize::from(rank)] == test.argument
            }
            Test::TEXT => test.text.is(own),
            Test::AHEAD => {
                self.looked_until
                    .set(self.looked_until.get().max(span.end + usize::from(test.text.len)));
                test.text.starts(&text[span.end..])
            }
            Test::AT_START => span.start == 0 || text[..span.start].iter().eq(BOM),
            Test::STARTS_LINE => Test::starts_line(&text[..span.start]),
            Test::FLAG => {
                usage.asked_flag = true;
                self.has_flag
            }
            Test::AT_MARK => self.is_at_mark,
            _ => {
                usage.asked_saved |= !usage.has_own_saved;
                text.get(self.saved[0] as usize..self.saved[1] as usize)
                    .is_some_and(|saved| own.iter().eq(saved))
            }
        };
        let answer = Test::answer(&tables.tests, way, holds);
        self.usage.set(usage);
        answer != 0
    }
}
