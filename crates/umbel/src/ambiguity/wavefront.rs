//! Counts with the engine's chart: how many primes that takes, and the number behind the residues.

use crate::Device;
use crate::gpu::Gpu;
use crate::pipeline::{Failure, Job, Runtime};
use num_bigint::BigUint;
use parking_lot::Mutex;
use umbel_engine::tables::{ChartTerm, Symbol};
use umbel_engine::{Chart, PRIME_LIMIT, Tables};

/// Longer texts would take the chart hours, so only GLR, which may find them easy, is tried.
const MAX_TOKENS: usize = 4096;
/// The products that a core does in the time that opening a GPU takes.
const GPU_START_UP_WORK: f64 = 1e9;

/// The largest primes that the chart takes, as many as have been needed.
static PRIMES: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn primes(count: usize) -> Vec<u32> {
    let mut primes = PRIMES.lock();
    let is_prime = |&number: &u32| {
        (3..=number.isqrt()).step_by(2).all(|divisor| !number.is_multiple_of(divisor))
    };
    let odd = (3..primes.last().map_or(PRIME_LIMIT, |last| last - 1)).rev().step_by(2);
    let n_missing = count.saturating_sub(primes.len());
    primes.extend(odd.filter(is_prime).take(n_missing));
    primes[..count].to_vec()
}

pub(super) fn suits(tables: &Tables, n_tokens: usize) -> bool {
    !tables.chart_symbols.is_empty() && (1..=MAX_TOKENS).contains(&n_tokens)
}

pub(super) fn one_lane(tables: &Tables, len: usize) -> Chart<'static> {
    Chart { len, n_lanes: 1, n_leaves: tables.shape.n_chart_leaves as usize, ..Chart::default() }
}

/// The GPU, if charts of so many products should use it and can.
pub(super) fn choose_gpu(runtime: &Runtime, work: f64) -> Option<&Gpu> {
    let wants_gpu = match runtime.options.device {
        // Counting the cores takes longer than a small chart.
        Device::Auto => {
            work > GPU_START_UP_WORK && work > GPU_START_UP_WORK * runtime.threads.count() as f64
        }
        device => device == Device::Gpu,
    };
    wants_gpu.then(|| runtime.gpu().ok()).flatten()
}

/// The bits of the count of any text of `len` tokens, at most: the count if every set of terminals
/// matched everywhere, but with only one terminal at a time in a span of one token.
fn max_bits(tables: &Tables, len: usize) -> f64 {
    let add = |a: f64, b: f64| {
        if a.min(b) == f64::NEG_INFINITY {
            a.max(b)
        } else {
            a.max(b) + (a.min(b) - a.max(b)).exp2().ln_1p() / 2f64.ln()
        }
    };
    let (symbols, n_leaves) = (&tables.chart_symbols, tables.shape.n_chart_leaves as usize);
    let terms = |index: usize| {
        &tables.chart_terms[symbols[index].start as usize..symbols[index].end as usize]
    };
    let mut bits = vec![vec![f64::NEG_INFINITY; len + 1]; symbols.len()];
    for terminal in 0..tables.shape.n_terminals as usize {
        let mut own: Vec<f64> = Vec::new();
        for (index, symbol) in symbols.iter().enumerate() {
            let value = if index < n_leaves {
                f64::from(
                    tables.chart_sets[symbol.start as usize + terminal / 32] >> (terminal % 32) & 1,
                )
                .log2()
            } else {
                let units = terms(index).iter().filter(|term| term.right == ChartTerm::ALONE);
                units
                    .map(|term| own[term.left as usize] + f64::from(term.weight).log2())
                    .fold(f64::NEG_INFINITY, add)
            };
            own.push(value);
            bits[index][1] = bits[index][1].max(value);
        }
    }
    for span in 2..=len {
        for index in n_leaves..symbols.len() {
            let of_term =
                |term: &ChartTerm| match (&bits[term.left as usize], bits.get(term.right as usize))
                {
                    (left, None) => left[span] + f64::from(term.weight).log2(),
                    (left, Some(right)) => (1..span)
                        .map(|split| left[split] + right[span - split])
                        .fold(f64::NEG_INFINITY, add),
                };
            bits[index][span] = terms(index).iter().map(of_term).fold(f64::NEG_INFINITY, add);
        }
    }
    bits[symbols.len() - 1][len]
}

/// What counting texts of one length takes.
pub(super) struct Plan {
    len: usize,
    primes: Vec<u32>,
    modulus: BigUint,
    /// For each prime, the number that is one modulo it and zero modulo the others.
    basis: Vec<BigUint>,
}

impl Plan {
    pub fn new(tables: &Tables, len: usize) -> Self {
        // The primes are a hair under their limit, and the bound is rounded.
        let bits_each = f64::from(PRIME_LIMIT.ilog2()) - 0.05;
        let primes = primes((max_bits(tables, len).max(0.0) / bits_each) as usize + 1);
        let modulus: BigUint = primes.iter().copied().product();
        let unit = |&prime: &u32| {
            let others = &modulus / prime;
            (&others % prime).modpow(&(prime - 2).into(), &prime.into()) * others
        };
        Self { len, basis: primes.iter().map(unit).collect(), primes, modulus }
    }

    /// The products that one text takes, roughly.
    pub fn work(&self) -> f64 {
        (self.len as f64).powi(3) / 6.0 * self.primes.len() as f64
    }

    /// The residues of the count of each text, which has the plan's length.
    pub fn residues(
        &self,
        job: Job,
        gpu: Option<&Gpu>,
        texts: &[&[Symbol]],
    ) -> Result<Vec<u32>, Failure> {
        let tables = job.grammar.tables();
        let one_lane = one_lane(tables, self.len);
        let max_lanes =
            (job.max_chart_bytes(gpu) / (4 * one_lane.cell(tables.chart_symbols.len(), 1))).max(1);
        // Either many texts share all the primes, or one text takes the primes a few at a time.
        let mut residues = Vec::with_capacity(texts.len() * self.primes.len());
        for texts in texts.chunks((max_lanes / self.primes.len()).max(1)) {
            let mut terminals = vec![0; self.len * texts.len()];
            for (column, text) in texts.iter().enumerate() {
                let cells = terminals[column..].iter_mut().step_by(texts.len());
                cells.zip(*text).for_each(|(cell, &terminal)| *cell = terminal);
            }
            for primes in self.primes.chunks(max_lanes) {
                let shape = Chart { n_lanes: texts.len() * primes.len(), ..one_lane };
                let root = shape.cell(tables.chart_symbols.len() - 1, self.len);
                let wanted = root..root + shape.n_lanes;
                residues.extend(job.fill_chart(gpu, shape, &terminals, primes, wanted)?);
            }
        }
        Ok(residues)
    }

    /// The count of text `index`, by the Chinese remainder theorem.
    pub fn count(&self, residues: &[u32], index: usize) -> BigUint {
        let own = &residues[index * self.primes.len()..];
        self.basis.iter().zip(own).map(|(unit, &residue)| unit * residue).sum::<BigUint>()
            % &self.modulus
    }
}
