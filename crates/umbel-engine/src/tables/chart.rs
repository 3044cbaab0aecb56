//! The layout of the chart's tables.

use bytemuck::{Pod, Zeroable};

/// A symbol of the chart: a set of terminals, a nonterminal, or the end of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartSymbol {
    /// Where its bits start in `chart_sets`, or else its terms in `chart_terms`.
    pub start: u32,
    /// Where they end.
    pub end: u32,
    /// Nonzero if it can be empty.
    pub is_nullable: u32,
}

/// The chart's symbols for one position of a production.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartPart {
    /// The symbol that stands there.
    pub own: u32,
    /// The one for all that follows, or [`ChartTerm::ALONE`] at the end.
    pub rest: u32,
}

/// One way for a symbol of the chart to cover a span that is not empty.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ChartTerm {
    /// The symbol that covers the start of the span.
    pub left: u32,
    /// The symbol that covers the rest, or [`ChartTerm::ALONE`].
    pub right: u32,
    /// For a symbol that is alone, the number of ways for the rest of its production to be empty.
    pub weight: u32,
}

impl ChartTerm {
    /// The left symbol covers the whole span, and comes earlier among the symbols.
    pub const ALONE: u32 = u32::MAX;
}
