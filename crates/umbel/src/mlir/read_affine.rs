//! Builds an affine map or set from its node, and checks that it is affine.

use super::reader::{Reader, Result, flaw, require, rules};
use super::{AffineExpr, AffineMap, AffineOperator, AttributeKind, number};
use crate::Node;
use rustc_hash::FxHashMap;

/// Folding and printing recurse along an expression.
const MAX_OPERATORS: usize = 500;

#[derive(Default)]
struct Scope<'t> {
    names: FxHashMap<&'t [u8], AffineExpr>,
    /// In the current result.
    n_operators: usize,
}

impl<'t> Reader<'t> {
    pub fn affine(&mut self, node: Node<'t>) -> Result<AttributeKind> {
        let mut map = AffineMap { n_dimensions: 0, n_symbols: 0, results: Vec::new() };
        let (mut scope, mut are_equalities) = (Scope::default(), Vec::new());
        for child in rules(node) {
            scope.n_operators = 0;
            match child.kind() {
                "dimensions" => map.n_dimensions = scope.declare(child, AffineExpr::Dimension)?,
                "symbols" => map.n_symbols = scope.declare(child, AffineExpr::Symbol)?,
                "affineConstraint" => {
                    let [left, sign, _, right] = child.children().collect::<Vec<_>>()[..] else {
                        return Err(None);
                    };
                    let sides =
                        (self.expression(left, &mut scope)?, self.expression(right, &mut scope)?);
                    let (more, less) =
                        if sign.bytes() == b"<" { (sides.1, sides.0) } else { sides };
                    map.results.push(more.minus(&less));
                    are_equalities.push(sign.bytes() == b"=");
                }
                _ => map.results.push(self.expression(child, &mut scope)?),
            }
        }
        if node.kind() == "affineMap" {
            return Ok(AttributeKind::AffineMap(map));
        } else if map.results.is_empty() {
            (map.results, are_equalities) = (vec![AffineExpr::Constant(0)], vec![true]);
        }
        Ok(AttributeKind::AffineSet { map, are_equalities })
    }

    /// `node` is a sum, a product or an operand.
    fn expression(&mut self, node: Node<'t>, scope: &mut Scope) -> Result<AffineExpr> {
        let text = node.bytes();
        if let Some(named) = scope.names.get(text) {
            return Ok(named.clone());
        }
        let mut children = node.children();
        let first = children.next().ok_or(None)?;
        if node.kind() == "affineOperand" {
            let Some(inner) = children.next() else {
                require(first.is_token(), node, "this is no dimension or symbol of the map")?;
                let value = number::small(&first.text()).map(AffineExpr::Constant);
                return value.ok_or_else(|| flaw(node, "this does not fit in 63 bits"));
            };
            let inner = self.nested(node, |this| this.expression(inner, scope))?;
            return Ok(match first.bytes() {
                b"-" => inner.with(AffineOperator::Mul, &AffineExpr::Constant(-1)),
                _ => inner,
            });
        }
        let mut left = self.expression(first, scope)?;
        while let (Some(sign), Some(right)) = (children.next(), children.next()) {
            scope.n_operators += 1;
            if scope.n_operators > MAX_OPERATORS {
                return Err(flaw(
                    sign,
                    format!("an expression has at most {MAX_OPERATORS} operators"),
                ));
            }
            left = apply(&left, sign, &self.expression(right, scope)?)?;
        }
        Ok(left)
    }
}

impl<'t> Scope<'t> {
    /// Returns the number of names in `list`.
    fn declare(&mut self, list: Node<'t>, make: fn(usize) -> AffineExpr) -> Result<usize> {
        rules(list).try_fold(0, |position, name| {
            let is_new = self.names.insert(name.bytes(), make(position)).is_none();
            require(is_new, name, "the map already has this name").map(|()| position + 1)
        })
    }
}

fn apply(left: &AffineExpr, sign: Node, right: &AffineExpr) -> Result<AffineExpr> {
    let operator = match sign.bytes() {
        b"+" => return Ok(left.with(AffineOperator::Add, right)),
        b"-" => return Ok(left.minus(right)),
        b"*" => AffineOperator::Mul,
        b"floordiv" => AffineOperator::FloorDiv,
        b"ceildiv" => AffineOperator::CeilDiv,
        _ => AffineOperator::Mod,
    };
    if operator == AffineOperator::Mul {
        let is_affine = !right.has_dimension() || !left.has_dimension();
        require(is_affine, sign, "not affine: both factors have a dimension")?;
    } else {
        require(!right.has_dimension(), sign, "not affine: the divisor has a dimension")?;
    }
    Ok(left.with(operator, right))
}
