//! The one list of the stages, and what is made from it.

use crate::parse::items;
use crate::{Batch, Grain, Share, assemble, chart, hooks, lex, pair, parse, query};

/// Gives the macro `$receiver` every stage, in the order of a batch: its name, the heading that its time is
/// reported under, its [`Grain`], and what one share of it does in one round.
#[macro_export]
macro_rules! list_stages {
    ($receiver:ident) => {
        $receiver! {
            /// For each piece, guess where a token starts.
            Cut("lex", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::cut(batch, piece));
            /// For each piece and each state that it is likely to start in, find what becomes of it. It may be left out.
            Skim("lex", Grain::LIGHT) =
                |batch, _, share| share.items(batch.n_skims()).for_each(|item| lex::skim(batch, item));
            /// For each of those skims, join it with the rest of its group. It is left out where parts are short.
            JoinSkims("lex", Grain::LIGHT) =
                |batch, _, share| share.items(batch.n_skims()).for_each(|item| lex::join_skims(batch, item));
            /// After those: for each piece, make a better guess from the skims.
            FollowSkims("lex", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::follow_skims(batch, piece));
            /// For each piece, lex from the guess.
            Lex("lex", Grain::Lanes) =
                |batch, _, share| lex::lex_pieces(batch, share.items(batch.pieces.len()));
            /// In its place, for a lexer with a state: lex each piece that is new or stale, from its entry.
            LexWithState("lex", Grain::Lanes) =
                |batch, _, share| lex::lex_with_state(batch, share.items(batch.pieces.len()));
            /// For each passage of each piece, find what becomes of a long token there. It may be left out.
            FindPassages("stitch tokens", Grain::LIGHT) = |batch, _, share| {
                share.items(batch.pieces.len() * lex::N_PASSAGES).for_each(|item| lex::find_passage(batch, item));
            };
            /// For each piece, find the next piece whose guess agrees.
            Rejoin("stitch tokens", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::rejoin(batch, piece));
            /// For each piece, one round of following those agreements from the start of the part.
            Verify("stitch tokens", Grain::Tiny) =
                |batch, round, share| batch.each_piece(share, |piece| lex::verify(batch, piece, round));
            /// For each verified piece, find the true start of each wrong piece after it. It may be left out.
            Allot("stitch tokens", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::allot(batch, piece));
            /// For each piece whose true start is known, lex again what wrong guesses covered from there on.
            Repair("stitch tokens", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::repair(batch, piece));
            /// In place of those four, for a lexer with a state: for each part, find the pieces that are stale.
            Forecast("stitch tokens", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| lex::forecast(batch, part));
            /// After some rounds of that and lexing: for each part, lex again the pieces that are still wrong.
            Settle("stitch tokens", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| lex::settle(batch, part));
            /// For each piece, note what it does to the counter and to the levels of indentation.
            OutlineLines("indent", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::outline_lines(batch, piece));
            /// For each part, find those at the start of each piece, from the outlines.
            FollowLines("indent", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| lex::follow_lines(batch, part, true));
            /// For each piece, make the tokens of indentation.
            Indent("indent", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| lex::indent(batch, piece));
            /// In place of those three, where one thread takes a part anyway: for each part, make those tokens.
            IndentInOrder("indent", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| lex::follow_lines(batch, part, false));
            /// For each piece, sum up the tokens between the directives of conditionals. It may be left out.
            SumUpStretches("hooks", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| hooks::sum_up_stretches(batch, piece));
            /// For each part, mark the branches of conditionals that are not parsed.
            ChooseBranches("hooks", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| hooks::choose_branches(batch, part));
            /// For each piece, apply the other hooks.
            Filter("hooks", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| hooks::filter(batch, piece));
            /// For each piece, find the keywords of imports.
            FindImports("hooks", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| hooks::find_imports(batch, piece));
            /// For each part, list the names after those keywords.
            ListImports("hooks", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| hooks::list_imports(batch, part));
            /// For each piece, answer the parser's predicates.
            Classify("hooks", Grain::LIGHT) =
                |batch, _, share| batch.each_piece(share, |piece| hooks::classify_piece(batch, piece));
            /// For each part, make its tokens the result, in place of parsing.
            ListTokens("assemble", Grain::Tiny) =
                |batch, _, share| assemble::list_tokens(batch, share.items(batch.parts.len()));
            /// Before items: for each group of pieces, count its tokens and brackets.
            Count("brackets", Grain::LIGHT) = items::count;
            /// Before items: for each piece, move its tokens next to those of the piece before.
            Pack("brackets", Grain::LIGHT) = items::pack;
            /// For each group of pieces, match the brackets that its smaller groups have left over.
            Pair("brackets", Grain::Items { least: 4, shares_per_core: 2 }) = pair::pair;
            /// For each group of pieces, parse: from guesses in round zero, and after that by stitching
            /// runs. The last round is the first whose groups hold whole parts.
            Parse("parse", Grain::Lanes) = parse::parse_share;
            /// In its place, for items: empty the queues, and then queue the first item of each part.
            Seed("parse", Grain::Tiny) = items::seed;
            /// Parse items until the queues are empty.
            Work("parse", Grain::Items { least: 1, shares_per_core: 1 }) = items::work;
            /// For each item that was left to a core, from the one whose rank is the round: describe it.
            ListErrands("errands", Grain::Tiny) = items::list_errands;
            /// For each of those, take the core's reply.
            Adopt("errands", Grain::Tiny) = items::adopt;
            /// For each item of one level, add up its holes or its chain.
            Sum("sum items", Grain::Tiny) = items::sum;
            /// For each part, write its outcome.
            Report("assemble", Grain::Tiny) =
                |batch, _, share| batch.each_part(share, |part| assemble::report(batch, part));
            /// For each run of one depth in the trees, find where its entries belong. It takes as many
            /// rounds as parsing did, or one for all items.
            Place("assemble", Grain::Tiny) = assemble::place;
            /// For each segment, copy its entries into the trees.
            Copy("assemble", Grain::Warps) = |batch, _, share| assemble::copy(batch, share);
            /// A batch of its own: for each stretch of entries, match a query.
            Match("match", Grain::Items { least: 64, shares_per_core: 4 }) =
                |batch, _, share| query::match_all(batch, share);
            /// A batch of its own: for each lane of each span whose length is the round, count the parses.
            Chart("chart", Grain::Items { least: 256, shares_per_core: 2 }) =
                |batch, round, share| chart::fill(batch, round as usize, share);
        }
    };
}

/// Gives the closures of the list their types.
#[inline(always)]
fn call<'a>(
    work: impl FnOnce(&'a Batch<'a>, u32, Share),
    batch: &'a Batch<'a>,
    round: u32,
    share: Share,
) {
    work(batch, round, share);
}

macro_rules! define_stages {
    ($($(#[$doc:meta])* $name:ident($heading:literal, $grain:expr) = $work:expr;)*) => {
        /// One pass over a batch. All its shares must finish before the next stage starts.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Stage {
            $($(#[$doc])* $name,)*
        }

        impl Stage {
            /// Every stage, in the order of a batch.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// What its time is reported as.
            pub fn heading(self) -> &'static str {
                match self {
                    $(Self::$name => $heading,)*
                }
            }

            /// How finely it is worth sharing.
            pub fn grain(self) -> Grain {
                match self {
                    $(Self::$name => $grain,)*
                }
            }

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
                match self {
                    $(Self::$name => {
                        // On a core each stage has a function of its own, so that none pays for the stack frame
                        // of another.
                        #[cfg_attr(target_arch = "nvptx64", inline(always))]
                        #[cfg_attr(not(target_arch = "nvptx64"), inline(never))]
                        fn run<'a>(batch: &'a Batch<'a>, round: u32, share: Share) {
                            call($work, batch, round, share);
                        }
                        run(batch, round, share);
                    })*
                }
            }
        }
    };
}

list_stages!(define_stages);
