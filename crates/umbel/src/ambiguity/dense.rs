//! The preferred tree of a densely ambiguous text, read off a chart of what derives what.
//!
//! Bison's preference is local: the earlier rule, and then the longer child, leftmost first. So once
//! the chart says which symbols derive which spans, one pass from the top finds GLR's tree.

use super::{TokenList, wavefront};
use crate::Tokens;
use crate::gpu::Gpu;
use crate::pipeline::{Failure, Job};
use std::ops::Range;
use umbel_engine::tables::{ChartPart, ChartTerm, EOF, Symbol};
use umbel_engine::{Chart, Entry, Tables, Tally, Tie};

/// The chart's products that take as long as one step of GLR, on a core and on a GPU.
const PRODUCTS_PER_STEP: [f64; 2] = [500.0, 50_000.0];

/// A text that the chart can take.
pub(crate) struct Dense<'d> {
    job: Job<'d>,
    gpu: Option<&'d Gpu>,
    list: TokenList,
    terminals: Vec<Symbol>,
    shape: Chart<'static>,
    n_products: f64,
}

impl<'d> Dense<'d> {
    pub fn new(job: Job<'d>, tokens: &Tokens) -> Option<Self> {
        let (tables, terminals) = (job.grammar.tables(), tokens.terminals());
        let shape = wavefront::one_lane(tables, terminals.len());
        let is_inner =
            |symbol: u32| symbol != ChartTerm::ALONE && symbol as usize >= shape.n_leaves;
        let n_terms =
            tables.chart_terms.iter().filter(|it| is_inner(it.left) && is_inner(it.right));
        let n_products = (shape.len as f64).powi(3) / 6.0 * n_terms.count().max(1) as f64;
        if !wavefront::suits(tables, shape.len) {
            return None;
        }
        let gpu = wavefront::choose_gpu(job.runtime, n_products);
        (4 * shape.cell(tables.chart_symbols.len(), 1) <= job.max_chart_bytes(gpu)).then(|| Self {
            job,
            gpu,
            list: TokenList::new(tokens),
            terminals,
            shape,
            n_products,
        })
    }

    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The steps that GLR takes in the time that the chart would.
    pub fn cost(&self) -> u64 {
        (self.n_products / PRODUCTS_PER_STEP[usize::from(self.is_on_gpu())]) as u64
    }

    /// The tree's entries; `None` if the text has no parse.
    pub fn parse(&self) -> Result<Option<(Vec<Entry>, Tally)>, Failure> {
        let (tables, shape) = (self.job.grammar.tables(), self.shape);
        let n_symbols = tables.chart_symbols.len();
        let all = 0..shape.cell(n_symbols, 1);
        let cells = self.job.fill_chart(self.gpu, shape, &self.terminals, &[Chart::ANY], all)?;
        let mut productions = vec![Vec::new(); tables.shape.n_symbols as usize];
        for code in tables.production_codes() {
            productions[usize::from(tables.symbol_of_code(code))].push(code);
        }
        let reader = Reader { tables, shape, cells, productions };
        let is_valid = reader.derives(n_symbols as u32 - 1, 0..shape.len);
        Ok(is_valid.then(|| reader.read(&self.list)))
    }
}

struct Reader<'r> {
    tables: &'r Tables<'r>,
    shape: Chart<'r>,
    cells: Vec<u32>,
    /// The codes of each nonterminal's productions, the preferred one first.
    productions: Vec<Vec<u16>>,
}

enum Work {
    Derive(Symbol, Range<usize>),
    /// Reduce a production whose entries start at `first`. `rival` is zero or ties with it.
    Reduce {
        code: u16,
        first: usize,
        rival: u16,
    },
}

impl Reader<'_> {
    fn derives(&self, symbol: u32, span: Range<usize>) -> bool {
        match (self.tables.chart_symbols.get(symbol as usize), span.len()) {
            (None, len) => len == 0,
            (Some(info), 0) => info.is_nullable != 0,
            (_, len) if len > 1 && (symbol as usize) < self.shape.n_leaves => false,
            (_, len) => self.cells[self.shape.cell(symbol as usize, len) + span.start] != 0,
        }
    }

    fn right_side(&self, code: u16) -> Range<usize> {
        let info = self.tables.codes[usize::from(code)];
        info.right_side as usize..info.right_side as usize + usize::from(info.len)
    }

    /// Where the first of `parts` can end if they are to derive `span`, furthest first.
    fn ends(&self, parts: Range<usize>, span: Range<usize>) -> impl Iterator<Item = usize> {
        let first = self.tables.chart_parts[parts].first().copied();
        (span.start..=span.end).rev().filter(move |&end| match first {
            Some(ChartPart { own, rest }) => {
                self.derives(own, span.start..end) && self.derives(rest, end..span.end)
            }
            None => span.is_empty(),
        })
    }

    fn read(&self, list: &TokenList) -> (Vec<Entry>, Tally) {
        let (tables, mut entries, mut tally) = (self.tables, Vec::new(), Tally::default());
        let root = tables.shape.root_symbol as Symbol;
        let mut pending = vec![Work::Derive(root, 0..self.shape.len)];
        while let Some(work) = pending.pop() {
            match work {
                Work::Derive(symbol, span) if tables.is_terminal(symbol) => {
                    entries.extend(list.entries_of(span.start));
                    tally.nodes += 1;
                    tally.tokens += u32::from(symbol != EOF);
                }
                Work::Derive(symbol, span) => {
                    self.derive(symbol, span, entries.len(), &mut pending)
                }
                Work::Reduce { code, first, rival } => {
                    if tables.production(code).is_stored != 0 {
                        entries.push(Entry::new((entries.len() + 1 - first) as u32, code.into()));
                    }
                    let codes = if rival == 0 { [0; 2] } else { [code, rival] };
                    let tie = Tie { entry: entries.len() as u32 - 1, codes };
                    let nodes = u64::from(tables.symbol_of_code(code) != root);
                    tally += Tally { nodes, tie, ..Tally::default() };
                }
            }
        }
        (entries, tally)
    }

    /// Queues the preferred derivation of `span`, which `symbol` derives.
    fn derive(
        &self,
        symbol: Symbol,
        mut span: Range<usize>,
        first: usize,
        pending: &mut Vec<Work>,
    ) {
        let whole = span.clone();
        let ways = |&code: &u16| self.ends(self.right_side(code), whole.clone()).map(move |_| code);
        let mut codes = self.productions[usize::from(symbol)].iter().flat_map(ways);
        let code = codes.next().expect("the chart says that the symbol derives the span");
        let is_tied =
            |&other: &u16| self.tables.production(code).ties_with(self.tables.production(other));
        let mut rival = codes.find(is_tied);

        let (parts, mut children) = (self.right_side(code), Vec::new());
        for part in parts.clone() {
            let mut ends = self.ends(part..parts.end, span.clone());
            let end = ends.next().expect("the parts before were chosen so that these fit");
            rival = rival.or_else(|| ends.next().map(|_| code).filter(is_tied));
            children.push(Work::Derive(self.tables.right_sides[part], span.start..end));
            span.start = end;
        }
        pending.push(Work::Reduce { code, first, rival: rival.unwrap_or(0) });
        pending.extend(children.into_iter().rev());
    }
}
