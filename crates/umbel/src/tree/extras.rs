//! The text that a grammar's hooks keep from the parser.

use super::Tree;
use crate::Position;
use crate::position::Locator;
use std::ops::Range;
use umbel_engine::tables::{Symbol, TokenHooks};
use umbel_engine::{BOM, Scanner};

/// A token that stands beside the tree, such as a directive, or a stretch of inactive text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extra<'t> {
    /// The token's name, or `inactive` for the tokens of a branch that was not parsed.
    pub kind: &'t str,
    /// Its bytes.
    pub bytes: &'t [u8],
    /// Its byte offsets.
    pub span: Range<usize>,
    /// Where it starts.
    pub position: Position,
}

const INACTIVE: &str = "inactive";

impl Tree<'_> {
    /// What the grammar's hooks have kept from the parser, in order. Each call lexes the text again.
    ///
    /// ```
    /// let parser = umbel::Parser::new(&umbel::Grammar::bundled("cuda")?);
    /// let tree = parser.parse("#if 0\nnot code\n#endif\nint a;")?;
    /// let kinds: Vec<_> = tree.extras().iter().map(|extra| extra.kind).collect();
    /// assert_eq!(kinds, ["PREPROCESSOR", "inactive", "PREPROCESSOR"]);
    /// # Ok::<(), umbel::Error>(())
    /// ```
    pub fn extras(&self) -> Vec<Extra<'_>> {
        let (entries, text, mut extras) =
            (self.stretch.entries(), self.source(), Vec::<Extra>::new());
        let tables = entries.tables;
        let parsed = (0..entries.codes.len() as u32).filter(|&entry| entries.is_token(entry));
        let mut parsed = parsed.map(|entry| entries.token_span(entry).start).peekable();
        let (mut scanner, mut locator) = (Scanner::new(tables, text, true), Locator::new(text));
        let (mut offset, mut is_after_inactive) = (0, false);
        while self.grammar().filters_tokens()
            && offset < text.len()
            && let Some((end, tag)) = scanner.scan(offset)
        {
            let span = std::mem::replace(&mut offset, end)..end;
            let is_bom =
                span.start == 0 && tag == tables.shape.unmatched_tag && text.starts_with(BOM);
            if Scanner::is_hidden(tag) || is_bom {
                continue;
            }
            while parsed.next_if(|&start| start < span.start).is_some() {}
            let terminal = (tag >> 16) as Symbol;
            let is_extra = tables.token_hooks[usize::from(terminal)].flags & TokenHooks::EXTRA != 0;
            let is_inactive = !is_extra && parsed.peek() != Some(&span.start);
            match extras.last_mut() {
                Some(last) if is_inactive && is_after_inactive => {
                    (last.span.end, last.bytes) = (end, &text[last.span.start..end])
                }
                _ if is_extra || is_inactive => extras.push(Extra {
                    kind: if is_extra { self.stretch.grammar().name(terminal) } else { INACTIVE },
                    bytes: &text[span.clone()],
                    position: locator.advance(text, span.start),
                    span,
                }),
                _ => {}
            }
            is_after_inactive = is_inactive;
        }
        extras
    }
}
