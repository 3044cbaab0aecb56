//! Runs the engine's chart on an executor.

use super::cpu::Cpu;
use super::{Buffer, Executor, Failure, Job};
use crate::gpu::Gpu;
use std::ops::Range;
use umbel_engine::tables::Symbol;
use umbel_engine::{Batch, Chart, Stage};

const MAX_CPU_BYTES: usize = 256 << 20;

impl Job<'_> {
    /// The size that a chart should stay under.
    pub fn max_chart_bytes(&self, gpu: Option<&Gpu>) -> usize {
        // The stage numbers its lanes in 32 bits.
        gpu.map_or(MAX_CPU_BYTES, |gpu| gpu.spare_bytes().min(4 << 30))
    }

    /// Fills a chart with the sizes of `shape`, and returns the `wanted` cells.
    pub fn fill_chart(
        &self,
        gpu: Option<&Gpu>,
        shape: Chart,
        terminals: &[Symbol],
        primes: &[u32],
        wanted: Range<usize>,
    ) -> Result<Vec<u32>, Failure> {
        let n_cells = shape.cell(self.grammar.tables().chart_symbols.len(), 1);
        match gpu {
            Some(gpu) => self.fill_on(gpu.executor(self)?, shape, terminals, primes, wanted),
            None => self.fill_on(Cpu::new(self, n_cells / 16), shape, terminals, primes, wanted),
        }
    }

    fn fill_on(
        &self,
        mut executor: impl Executor,
        shape: Chart,
        terminals: &[Symbol],
        primes: &[u32],
        wanted: Range<usize>,
    ) -> Result<Vec<u32>, Failure> {
        assert!(terminals.len() * primes.len() == shape.len * shape.n_lanes);
        let mut batch = Batch::default();
        executor.set_tables(self.grammar, &mut batch)?;
        let n_cells = shape.cell(batch.tables.chart_symbols.count(), 1);
        assert!(wanted.end <= n_cells);
        let chart = Chart {
            terminals: executor.upload(Buffer::Parts, terminals)?,
            primes: executor.upload(Buffer::Carried, primes)?,
            cells: executor.scratch(Buffer::Arena, n_cells)?,
            ..shape
        };
        let address = executor.upload(Buffer::Batch, &[Batch { chart, ..batch }])?.address();
        // SAFETY: the cells have the size that the chart asks for, the lengths come in order, and
        // together they write every cell.
        self.runtime.timed("chart", || unsafe {
            for len in 1..=shape.len {
                self.runtime.go_on()?;
                executor.run(
                    Stage::Chart,
                    len as u32,
                    address,
                    (shape.len - len + 1) * shape.n_lanes,
                )?;
            }
            executor.download(chart.cells.address() + 4 * wanted.start, wanted.len())
        })
    }
}
