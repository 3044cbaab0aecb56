//! Counts GLR's derivations exactly, keeping a number for each item and no forest.

use super::Count;
use num_bigint::BigUint;
use std::ops::Range;
use umbel_engine::{Level, Observer, Stretch};

/// Ambiguity is dense if, from this token on, there have been more derivations than a third of the
/// ways to split every span in two.
const DENSE_FROM: u64 = 24;

#[derive(Clone)]
enum Value {
    Unseen,
    /// Its parts are being counted. Meeting it again closes a cycle.
    Open,
    Infinite,
    /// These limbs of the pool, lowest first.
    Finite(Range<usize>),
}

/// The stretches between rejoins are independent, so the total is the product of their counts, and
/// what was on the stack before counts as one.
#[derive(Default)]
pub(super) struct Counter {
    stops_if_dense: bool,
    n_tokens: u64,
    n_derivations: u64,
    values: Vec<Value>,
    limbs: Vec<u64>,
    sum: Vec<u64>,
    pending: Vec<u32>,
    factors: Vec<BigUint>,
    is_infinite: bool,
}

impl Counter {
    const ONE: Value = Value::Finite(0..1);

    pub fn new(stops_if_dense: bool) -> Self {
        Self { stops_if_dense, ..Self::default() }
    }

    pub fn total(self) -> Count {
        if self.is_infinite {
            return Count::Infinite;
        }
        // Multiplying in pairs keeps a long input with many small ambiguities from being quadratic.
        let mut factors = self.factors;
        while factors.len() > 1 {
            factors = factors.chunks(2).map(|pair| pair.iter().product()).collect();
        }
        Count::Finite(factors.pop().unwrap_or(1u32.into()))
    }

    fn add_up(&mut self, level: &Level, item: u32) -> Value {
        self.sum.clear();
        for step in level.steps(item) {
            self.n_derivations += 1;
            let values = step
                .items
                .map_or([&Self::ONE; 2], |items| items.map(|item| &self.values[item as usize]));
            let [Value::Finite(first), Value::Finite(rest)] = values else {
                return Value::Infinite;
            };
            multiply_add(&mut self.sum, &self.limbs[first.clone()], &self.limbs[rest.clone()]);
        }
        while self.sum.pop_if(|limb| *limb == 0).is_some() {}
        if self.sum == [1] {
            return Self::ONE;
        }
        self.limbs.extend(&self.sum);
        Value::Finite(self.limbs.len() - self.sum.len()..self.limbs.len())
    }
}

impl Observer for Counter {
    const CHOOSES: bool = false;

    fn level(&mut self, level: &Level) -> bool {
        self.limbs.extend(self.limbs.is_empty().then_some(1));
        let is_leaf = |item| !matches!(level.stretch(item), Stretch::Reduction { .. });
        self.values.extend(
            level.items().map(|item| if is_leaf(item) { Self::ONE } else { Value::Unseen }),
        );
        self.pending.extend(level.items().rev());
        while let Some(&item) = self.pending.last() {
            match self.values[item as usize] {
                Value::Unseen => {
                    self.values[item as usize] = Value::Open;
                    let parts = level.steps(item).filter_map(|step| step.items).flatten();
                    self.pending.extend(
                        parts.filter(|&part| matches!(self.values[part as usize], Value::Unseen)),
                    );
                    continue;
                }
                Value::Open => self.values[item as usize] = self.add_up(level, item),
                _ => {}
            }
            self.pending.pop();
        }
        self.n_tokens += 1;
        !(self.stops_if_dense
            && self.n_tokens >= DENSE_FROM
            && 18 * self.n_derivations > self.n_tokens.pow(3))
    }

    fn rejoin(&mut self, _: usize, items: impl Iterator<Item = Option<u32>>) {
        for item in items.flatten() {
            match self.values[item as usize].clone() {
                Value::Finite(Range { start: 0, .. }) => {}
                Value::Finite(limbs) => {
                    self.factors.push(BigUint::from_slice(bytemuck::cast_slice(&self.limbs[limbs])))
                }
                _ => self.is_infinite = true,
            }
        }
        self.values.clear();
        self.limbs.clear();
    }
}

/// `sum += left * right`, in place: an allocation for each product would take most of the time.
#[inline]
fn multiply_add(sum: &mut Vec<u64>, left: &[u64], right: &[u64]) {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    // One limb to spare holds the carries of more terms than there can be.
    sum.resize(sum.len().max(short.len() + long.len() + 1), 0);
    for (shift, &factor) in short.iter().enumerate() {
        let (low, high) = sum[shift..].split_at_mut(long.len());
        let mut carry = 0;
        for (limb, &other) in low.iter_mut().zip(long) {
            (*limb, carry) = factor.carrying_mul_add(other, *limb, carry);
        }
        for limb in high {
            let overflows;
            (*limb, overflows) = limb.overflowing_add(carry);
            carry = overflows.into();
            if !overflows {
                break;
            }
        }
    }
}
