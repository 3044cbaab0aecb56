//! What a lexer's predicates can ask about.

use super::BOM;
use crate::Tables;
use crate::tables::{Symbol, Test};
use core::ops::Range;

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    /// The two latest tokens that the parser sees, the latest first.
    pub previous: [Symbol; 2],
    pub has_flag: bool,
    pub is_at_mark: bool,
    pub saved: [u32; 2],
}

impl State {
    /// Whether a predicate holds for a match that has come over `span`.
    #[inline(never)]
    pub fn passes(&self, tables: &Tables, way: u32, text: &[u8], span: Range<usize>) -> bool {
        let own = &text[span.clone()];
        let holds = |test: &Test| match test.question {
            Test::KIND => self.previous[usize::from(test.token != -1)] == test.argument,
            Test::TEXT => test.text.is(own),
            Test::AHEAD => test.text.starts(&text[span.end..]),
            Test::AT_START => span.start == 0 || text[..span.start].iter().eq(BOM),
            Test::STARTS_LINE => Test::starts_line(&text[..span.start]),
            Test::FLAG => self.has_flag,
            Test::AT_MARK => self.is_at_mark,
            _ => own.iter().eq(&text[self.saved[0] as usize..self.saved[1] as usize]),
        };
        Test::answer(&tables.tests, way, holds) != 0
    }
}
