//! Affine maps. MLIR folds each expression as it builds it, and that decides how it is printed, so the
//! folds here are exactly its own, though others would be as true.

use super::List;
use AffineExpr::{Binary, Constant, Dimension, Symbol};
use AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use num_integer::Integer;
use std::fmt;
use std::sync::Arc;

/// A map from dimensions and symbols to expressions of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// The number of dimensions.
    pub n_dimensions: usize,
    /// The number of symbols.
    pub n_symbols: usize,
    /// The expressions.
    pub results: Vec<AffineExpr>,
}

/// An affine or semi-affine expression. A difference is a sum with a product by -1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// A number.
    Constant(i64),
    /// `d0`, by its position.
    Dimension(usize),
    /// `s0`, by its position.
    Symbol(usize),
    /// An operator, with its left and right operands.
    Binary(AffineOperator, Arc<[AffineExpr; 2]>),
}

/// The operator of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
    /// `mod`
    Mod,
}

impl AffineMap {
    pub(super) fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.n_dimensions).map(Dimension))
    }

    pub(super) fn domain(&self) -> String {
        let dimensions = List((0..self.n_dimensions).map(Dimension));
        match self.n_symbols {
            0 => format!("({dimensions})"),
            n_symbols => format!("({dimensions})[{}]", List((0..n_symbols).map(Symbol))),
        }
    }
}

impl AffineExpr {
    pub(super) fn has_dimension(&self) -> bool {
        match self {
            Binary(_, sides) => sides.iter().any(Self::has_dimension),
            other => matches!(other, Dimension(_)),
        }
    }

    fn constant(&self) -> Option<i64> {
        if let Constant(value) = *self { Some(value) } else { None }
    }

    fn sides(&self, wanted: AffineOperator) -> Option<(&Self, &Self)> {
        match self {
            Binary(operator, sides) if *operator == wanted => Some((&sides[0], &sides[1])),
            _ => None,
        }
    }

    /// The operands, if the right one is a number.
    fn by_constant(&self, wanted: AffineOperator) -> Option<(&Self, i64)> {
        self.sides(wanted).and_then(|(left, right)| Some((left, right.constant()?)))
    }

    /// A number that is known to divide every value.
    fn divisor(&self) -> i64 {
        match self {
            Constant(value) => value.wrapping_abs(),
            Dimension(_) | Symbol(_) => 1,
            Binary(Mul, sides) => sides[0].divisor().wrapping_mul(sides[1].divisor()),
            Binary(Add | Mod, sides) => {
                (sides[0].divisor() as u64).gcd(&(sides[1].divisor() as u64)) as i64
            }
            Binary(_, sides) => sides[1]
                .constant()
                .and_then(|by| exact_quotient(sides[0].divisor(), by))
                .map_or(1, i64::wrapping_abs),
        }
    }

    pub(super) fn minus(&self, right: &Self) -> Self {
        self.with(Add, &right.with(Mul, &Constant(-1)))
    }

    pub(super) fn with(&self, operator: AffineOperator, right: &Self) -> Self {
        let folded = match (operator, right.constant()) {
            (Add, _) => self.fold_sum(right),
            (Mul, _) => self.fold_product(right),
            (Mod, Some(by @ 1..)) => self.fold_remainder(by),
            (FloorDiv | CeilDiv, Some(by)) if by != 0 => self.fold_quotient(operator, by),
            _ => None,
        };
        let rank = |expr: &Self| match *expr {
            Dimension(position) => Some((0, position)),
            Symbol(position) => Some((1, position)),
            _ => None,
        };
        folded.unwrap_or_else(|| {
            let mut sides = [self.clone(), right.clone()];
            if matches!(operator, Add | Mul) && sides.iter().all(|side| rank(side).is_some()) {
                sides.sort_by_key(rank);
            }
            Binary(operator, sides.into())
        })
    }

    fn fold_sum(&self, right: &Self) -> Option<Self> {
        match (self.constant(), right.constant()) {
            (Some(left), Some(right)) => return left.checked_add(right).map(Constant),
            (Some(_), None) => return Some(right.with(Add, self)),
            _ if right.has_dimension() && !self.has_dimension() => {
                return Some(right.with(Add, self));
            }
            (_, Some(0)) => return Some(self.clone()),
            _ => {}
        }
        let with_offset = self.by_constant(Add);
        if let (Some((rest, offset)), Some(more)) = (with_offset, right.constant()) {
            return Some(rest.with(Add, &Constant(offset.wrapping_add(more))));
        }
        let [(own, own_factor), (other, factor)] =
            [self, right].map(|it| it.by_constant(Mul).unwrap_or((it, 1)));
        if own == other {
            return Some(own.with(Mul, &Constant(own_factor.wrapping_add(factor))));
        } else if let Some((rest, offset)) = with_offset {
            return Some(rest.with(Add, right).with(Add, &Constant(offset)));
        }

        // What is left are the two spellings of `x - (x floordiv q) * q`.
        let Binary(operator, sides) = right else { return None };
        if let (Some((quotient, by)), Constant(-1)) = (sides[0].sides(Mul), &sides[1]) {
            return (quotient.sides(FloorDiv) == Some((self, by))).then(|| self.with(Mod, by));
        }
        let (dividend, by) = sides[0].sides(FloorDiv).filter(|_| *operator == Mul)?;
        let cancels = by.constant().is_some_and(|by| by > 0 && sides[1] == Constant(-by));
        if cancels && dividend == self {
            return Some(self.with(Mod, by));
        }
        let (rest, last) = self.sides(Add)?;
        Some(rest.with(Add, &last.fold_sum(right)?))
    }

    fn fold_product(&self, right: &Self) -> Option<Self> {
        match (self.constant(), right.constant()) {
            (Some(left), Some(right)) => left.checked_mul(right).map(Constant),
            _ if right.has_dimension() => (!self.has_dimension()).then(|| right.with(Mul, self)),
            (Some(_), _) => Some(right.with(Mul, self)),
            (_, Some(1)) => Some(self.clone()),
            (_, Some(0)) => Some(Constant(0)),
            (_, more) => self.by_constant(Mul).map(|(rest, factor)| match more {
                Some(more) => rest.with(Mul, &Constant(factor.wrapping_mul(more))),
                None => rest.with(Mul, right).with(Mul, &Constant(factor)),
            }),
        }
    }

    fn fold_quotient(&self, operator: AffineOperator, by: i64) -> Option<Self> {
        if let Some(value) = self.constant() {
            let divide = if operator == FloorDiv { Integer::div_floor } else { Integer::div_ceil };
            return value.checked_div(by).map(|_| Constant(divide(&value, &by)));
        } else if by == 1 {
            return Some(self.clone());
        } else if let Some((rest, factor)) = self.by_constant(Mul) {
            return Some(rest.with(Mul, &Constant(exact_quotient(factor, by)?)));
        }
        let (left, right) = self.sides(Add).filter(|_| operator == FloorDiv)?;
        let divided = |side: &Self| side.with(FloorDiv, &Constant(by));
        (left.is_multiple_of(by) || right.is_multiple_of(by))
            .then(|| divided(left).with(Add, &divided(right)))
    }

    fn fold_remainder(&self, by: i64) -> Option<Self> {
        if let Some(value) = self.constant() {
            return Some(Constant(value.rem_euclid(by)));
        } else if self.is_multiple_of(by) {
            return Some(Constant(0));
        }
        let rest = match (self.sides(Add), self.by_constant(Mod)) {
            (Some((left, right)), _) if left.is_multiple_of(by) => right,
            (Some((left, right)), _) if right.is_multiple_of(by) => left,
            (_, Some((rest, first @ 1..))) if first % by == 0 => rest,
            _ => return None,
        };
        Some(rest.with(Mod, &Constant(by)))
    }

    fn is_multiple_of(&self, by: i64) -> bool {
        exact_quotient(self.divisor(), by).is_some()
    }

    /// Shows it in brackets if it has an operator.
    fn as_operand(&self) -> impl fmt::Display {
        let (open, close) = if matches!(self, Binary(..)) { ("(", ")") } else { ("", "") };
        fmt::from_fn(move |f| write!(f, "{open}{self}{close}"))
    }
}

fn exact_quotient(value: i64, by: i64) -> Option<i64> {
    (by != 0 && value.wrapping_rem(by) == 0).then(|| value.wrapping_div(by))
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operator, [left, right]) = match self {
            Constant(value) => return write!(f, "{value}"),
            Dimension(position) => return write!(f, "d{position}"),
            Symbol(position) => return write!(f, "s{position}"),
            Binary(operator, sides) => (*operator, &**sides),
        };
        match (operator, right.constant(), right.by_constant(Mul)) {
            (Add, Some(value @ ..0), _) => write!(f, "{left} - {}", value.wrapping_neg()),
            (Add, _, Some((term, -1))) if term.sides(Add).is_some() => {
                write!(f, "{left} - ({term})")
            }
            (Add, _, Some((term, -1))) => write!(f, "{left} - {term}"),
            (Add, _, Some((term, factor @ ..-1))) => {
                write!(f, "{left} - {} * {}", term.as_operand(), factor.wrapping_neg())
            }
            (Add, ..) => write!(f, "{left} + {right}"),
            (Mul, Some(-1), _) => write!(f, "-{}", left.as_operand()),
            _ => {
                let word = ["+", "*", "floordiv", "ceildiv", "mod"][operator as usize];
                write!(f, "{} {word} {}", left.as_operand(), right.as_operand())
            }
        }
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> ({})", self.domain(), List(&self.results))
    }
}
