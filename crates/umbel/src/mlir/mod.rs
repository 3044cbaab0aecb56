//! MLIR's types as checked, interned values.
//!
//! Parsing with `mlir` or `mlir-2018` builds and checks every type, and [`Types`] then has them:
//!
//! ```
//! use umbel::mlir::{Dimension, Type, Types};
//!
//! let text = "!row = tensor<4x?xf32>\nfunc.func private @f(!row, memref<2xi8, 0>)";
//! let tree = umbel::Parser::new(&umbel::Grammar::bundled("mlir")?).parse(text)?;
//! let [row, buffer] = Types::of(&tree).unwrap().distinct() else { panic!("there are two") };
//! assert_eq!(row.shape(), Some(&[Dimension::Fixed(4), Dimension::Dynamic][..]));
//! assert_eq!(row.element_type(), Some(&"f32".parse::<Type>()?));
//! assert_eq!(buffer.to_string(), "memref<2xi8>");
//! # Ok::<(), umbel::Error>(())
//! ```

mod affine;
mod attribute;
mod known;
mod number;
mod read_affine;
mod read_attribute;
mod read_type;
mod reader;
mod reword;
mod survey;
mod types;
mod written;

pub use affine::{AffineExpr, AffineMap, AffineOperator};
pub use attribute::{Attribute, AttributeKind, DialectSymbol};
pub use types::{Dimension, Signedness, Type, TypeKind};
pub use written::Types;

use crate::semantics::Semantics;
use std::fmt;

pub(crate) static SEMANTICS: Semantics =
    Semantics { check: |tree| survey::check(tree, false), reword: reword::current };

pub(crate) static SEMANTICS_2018: Semantics =
    Semantics { check: |tree| survey::check(tree, true), reword: reword::legacy };

/// Shows items with commas between them.
struct List<I>(I);

impl<I: IntoIterator<Item: fmt::Display> + Clone> fmt::Display for List<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items = self.0.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
    }
}

/// A value with how deeply others nest in it, which bounds the recursion of printing and dropping.
#[derive(PartialEq, Eq, Hash)]
struct Nested<Kind> {
    kind: Kind,
    depth: u32,
}
