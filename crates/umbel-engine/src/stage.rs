//! The stages of a batch, and how each is shared among threads.

use crate::{Batch, ON_GPU, assemble, chart, hooks, lex, parse, query};

/// One pass over a batch. All its shares must finish before the next stage starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// For each piece, guess where a token starts.
    Cut,
    /// For each piece, lex from the guess.
    Lex,
    /// In its place, for a lexer with a state: for each piece, lex its whole file.
    LexInOrder,
    /// For each piece, find the next piece whose guess agrees.
    Rejoin,
    /// For each piece, one round of following those agreements from the start of the part.
    Verify,
    /// For each verified piece, lex again what wrong guesses covered after it.
    Repair,
    /// For each part, mark the branches of conditionals that are not parsed.
    ChooseBranches,
    /// For each piece, apply the other hooks.
    Filter,
    /// For each part, answer the parser's predicates.
    Classify,
    /// For each part, make its tokens the result, in place of parsing.
    ListTokens,
    /// For each group of pieces, parse: from guesses in round zero, and after that by stitching
    /// runs. The last round is the first whose groups hold whole parts.
    Parse,
    /// For each part, write its outcome.
    Report,
    /// For each run of one depth in the trees, find where its entries belong. It takes as many
    /// rounds as parsing did.
    Place,
    /// For each segment, copy its entries into the trees.
    Copy,
    /// A batch of its own: for each stretch of entries, match a query.
    Match,
    /// A batch of its own: for each lane of each span whose length is the round, count the parses.
    Chart,
}

/// One thread's share of a stage.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// Which share this is.
    pub index: u32,
    /// How many there are. On a GPU it is a multiple of the warp size.
    pub of: u32,
}

impl Share {
    /// The whole stage.
    pub const ALL: Self = Self { index: 0, of: 1 };

    /// This share of `0..n_items`: neighbours for a core's cache, strided for a warp's accesses.
    #[inline(always)]
    pub(crate) fn items(self, n_items: usize) -> impl Iterator<Item = u32> {
        let bound = |index: u32| (n_items as u64 * u64::from(index) / u64::from(self.of)) as u32;
        let (mut next, end, stride) = if ON_GPU {
            (self.index, n_items as u32, self.of)
        } else {
            (bound(self.index), bound(self.index + 1), 1)
        };
        core::iter::from_fn(move || {
            let item = (next < end).then_some(next);
            next = next.saturating_add(stride);
            item
        })
    }
}

impl Stage {
    /// Every stage, in the order of a batch.
    pub const ALL: [Self; 16] = [
        Self::Cut,
        Self::Lex,
        Self::LexInOrder,
        Self::Rejoin,
        Self::Verify,
        Self::Repair,
        Self::ChooseBranches,
        Self::Filter,
        Self::Classify,
        Self::ListTokens,
        Self::Parse,
        Self::Report,
        Self::Place,
        Self::Copy,
        Self::Match,
        Self::Chart,
    ];

    /// Runs one share of one round of the stage.
    ///
    /// # Safety
    /// - The tables must come from [`Tables::from_image`](crate::Tables::from_image), a carried
    ///   stack from those tables, and every buffer must have the size that [`Batch`] states.
    /// - The stages and rounds before this one must have finished, and nothing but other shares
    ///   of the same round may use the batch meanwhile.
    /// - A batch that keeps hidden tokens must not be parsed or have hooks applied, and the parts of
    ///   one that has hooks applied must start their files.
    #[inline(always)]
    pub unsafe fn run<'a>(self, batch: &'a Batch<'a>, round: u32, share: Share) {
        let pieces = share.items(batch.pieces.len());
        let parts = share.items(batch.parts.len());
        match self {
            Self::Cut => pieces.for_each(|piece| lex::cut(batch, piece)),
            Self::Lex => lex::lex_pieces(batch, pieces),
            Self::LexInOrder => pieces.for_each(|piece| lex::lex_in_order(batch, piece)),
            Self::Classify => parts.for_each(|part| hooks::classify_part(batch, part)),
            Self::Rejoin => pieces.for_each(|piece| lex::rejoin(batch, piece)),
            Self::Verify => pieces.for_each(|piece| lex::verify(batch, piece, round)),
            Self::Repair => pieces.for_each(|piece| lex::repair(batch, piece)),
            Self::ChooseBranches => parts.for_each(|part| hooks::choose_branches(batch, part)),
            Self::Filter => pieces.for_each(|piece| hooks::filter(batch, piece)),
            Self::ListTokens => assemble::list_tokens(batch, parts),
            Self::Parse => {
                let spacing = if ON_GPU { batch.plan.lane_spacing } else { 1 };
                let own = Share { index: share.index / spacing, of: share.of / spacing };
                let n_pieces =
                    if share.index.is_multiple_of(spacing) { batch.pieces.len() } else { 0 };
                parse::parse_groups(batch, round, own.items(n_pieces));
            }
            Self::Report => parts.for_each(|part| assemble::report(batch, part)),
            Self::Place => assemble::place(batch, round, share),
            Self::Copy => assemble::copy(batch, share),
            Self::Match => query::match_all(batch, share),
            Self::Chart => chart::fill(batch, round as usize, share),
        }
    }
}
