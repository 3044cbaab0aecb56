//! Counts the parses of densely ambiguous texts, a wavefront of spans at a time.
//!
//! The count of a symbol over a span depends only on shorter spans, and on symbols before it over
//! the same span. So all spans of one length can be filled at once. Counts are kept as residues
//! modulo several primes, each of which is a lane of its own with no carries to pass on.
//!
//! The chart knows nothing of LR states. Tables have one only where no conflict was resolved, so
//! that it counts exactly what GLR does.

use crate::tables::{ChartSymbol, ChartTerm, Symbol};
use crate::{Batch, ON_GPU, Share, View};
use core::cell::Cell;

/// The primes are below this.
pub const PRIME_LIMIT: u32 = 1 << 28;
/// So many products fit in 64 bits, beside a residue.
const MAX_PRODUCTS: usize = 255;
/// The lanes that one thread fills together: enough for vector code on a core.
const WIDTH: usize = if ON_GPU { 1 } else { 128 };

/// Texts of one length, to be counted together. Each text and prime make a *lane*.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Chart<'a> {
    /// The first terminal of every text, then the second, and so on.
    pub terminals: View<'a, Symbol>,
    /// Different primes.
    pub primes: View<'a, u32>,
    /// Scratch: [`Chart::cell`] of the number of symbols says how much.
    pub cells: View<'a, Cell<u32>>,
    /// The number of tokens in each text; at least one.
    pub len: usize,
    /// The number of texts times the number of primes.
    pub n_lanes: usize,
    /// The number of the chart's symbols that are sets of terminals. They come first.
    pub n_leaves: usize,
}

impl Chart<'_> {
    /// In place of a prime: the lane holds one if there is any parse, and else zero.
    pub const ANY: u32 = 1;

    /// Where the lanes of `symbol` start, for the span of `len` tokens at the start of the texts.
    /// Those of later spans follow. A set of terminals has only spans of one token.
    #[inline(always)]
    pub fn cell(&self, symbol: usize, len: usize) -> usize {
        let spans_shorter_than = |len: usize| (len - 1) * (2 * self.len + 2 - len) / 2;
        let n_rules = symbol.saturating_sub(self.n_leaves);
        ((symbol - n_rules) * self.len
            + n_rules * spans_shorter_than(self.len + 1)
            + spans_shorter_than(len))
            * self.n_lanes
    }

    /// The number of items of work for the spans of `len` tokens, on this processor.
    fn n_items(&self, len: usize) -> usize {
        ((self.len - len + 1) * self.n_lanes).div_ceil(WIDTH)
    }
}

/// Fills in every span of `len` tokens.
#[inline(always)]
pub(crate) fn fill<'a>(batch: &'a Batch<'a>, len: usize, share: Share) {
    let (chart, tables) = (batch.chart, &batch.tables);
    let n_primes = chart.primes.len() as u32;
    for item in share.items(chart.n_items(len)) {
        let first = item as usize * WIDTH;
        let width =
            if ON_GPU { 1 } else { WIDTH.min((chart.len - len + 1) * chart.n_lanes - first) };
        let (mut primes, mut next) = ([1; WIDTH], first as u32 % n_primes);
        for prime in &mut primes[..width] {
            *prime = chart.primes[next as usize].into();
            next = if next + 1 == n_primes { 0 } else { next + 1 };
        }
        let symbols = tables.chart_symbols.iter().enumerate();
        for (index, &ChartSymbol { start, end, .. }) in
            symbols.skip(if len == 1 { 0 } else { chart.n_leaves })
        {
            let mut sums = Sums { values: [0; WIDTH], primes: &primes, width, n_products: 0 };
            if index < chart.n_leaves {
                for (sum, lane) in sums.values[..width].iter_mut().zip(first as u32..) {
                    let terminal = usize::from(chart.terminals[(lane / n_primes) as usize]);
                    *sum = u64::from(
                        tables.chart_sets[start as usize + terminal / 32] >> (terminal % 32) & 1,
                    );
                }
            } else {
                tables.chart_terms[start as usize..end as usize]
                    .iter()
                    .for_each(|term| sums.add(&chart, term, len, first));
                sums.reduce();
            }
            let cells = &chart.cells[chart.cell(index, len) + first..][..width];
            cells.iter().zip(sums.values).for_each(|(cell, sum)| cell.set(sum as u32));
        }
    }
}

struct Sums<'p> {
    values: [u64; WIDTH],
    primes: &'p [u64; WIDTH],
    width: usize,
    n_products: usize,
}

impl Sums<'_> {
    #[inline(always)]
    fn reduce(&mut self) {
        for (value, prime) in self.values[..self.width].iter_mut().zip(self.primes) {
            if *value >= *prime {
                *value = if *prime == Chart::ANY.into() { 1 } else { *value % prime };
            }
        }
        self.n_products = 0;
    }

    /// Adds a term over the spans of `len` tokens, for the lanes from `first` on.
    #[inline(always)]
    fn add(&mut self, chart: &Chart, term: &ChartTerm, len: usize, first: usize) {
        let (left, right, width) = (term.left as usize, term.right as usize, self.width);
        let longest = |symbol: usize| if symbol < chart.n_leaves { 1 } else { len };
        if term.right == ChartTerm::ALONE {
            if len <= longest(left) {
                self.make_room(1);
                let cells = &chart.cells[chart.cell(left, len) + first..][..width];
                self.values
                    .iter_mut()
                    .zip(cells)
                    .for_each(|(sum, cell)| *sum += u64::from(cell.get()) * u64::from(term.weight));
            }
            return;
        }
        let (mut split, last_split) = ((len - longest(right)).max(1), longest(left).min(len - 1));
        while split <= last_split {
            let n_splits = (last_split - split + 1).min(MAX_PRODUCTS);
            self.make_room(n_splits);
            let mut lefts = chart.cell(left, split) + first;
            let mut rights = chart.cell(right, len - split) + split * chart.n_lanes + first;
            for split in split..split + n_splits {
                // SAFETY: both spans lie within the span being filled, and no leaf is asked for
                // more than one token. Unchecked reads let a GPU have many under way at once.
                let cells = unsafe {
                    [lefts, rights].map(|start| chart.cells.get_unchecked(start..start + width))
                };
                for ((sum, left), right) in self.values.iter_mut().zip(cells[0]).zip(cells[1]) {
                    *sum += u64::from(left.get()) * u64::from(right.get());
                }
                lefts += (chart.len - split + 1) * chart.n_lanes;
                rights = rights.wrapping_sub((chart.len - (len - split) + 1) * chart.n_lanes);
            }
            split += n_splits;
        }
    }

    #[inline(always)]
    fn make_room(&mut self, n_products: usize) {
        if self.n_products + n_products > MAX_PRODUCTS {
            self.reduce();
        }
        self.n_products += n_products;
    }
}
