//! A type, and how MLIR prints it.

use super::{Attribute, DialectSymbol, List, Nested, Types};
use crate::semantics::Flaw;
use crate::{Error, Grammar, Parser};
use internment::ArcIntern;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

/// A valid MLIR type. Equal types share their memory, so cloning, comparing and hashing are cheap.
///
/// `Display` spells it as `mlir-opt --mlir-print-local-scope` does, and `FromStr` reads one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Type(ArcIntern<Nested<TypeKind>>);

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields have MLIR's names")]
pub enum TypeKind {
    /// `i32`, `si8` or `ui1`.
    Integer { width: u32, signedness: Signedness },
    /// `f32`, `bf16` or `f8E5M2`.
    Float { name: Box<str>, width: u32 },
    /// `index`, which `mlir-2018` calls `int`.
    Index,
    /// `none`
    None,
    /// `token`
    Token,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(Vec<Type>),
    /// `(i32) -> f32`
    Function { inputs: Vec<Type>, results: Vec<Type> },
    /// `vector<2x[4]xf32>`
    Vector { shape: Vec<Dimension>, element: Type },
    /// `tensor<2x?xf32>`. An unranked one has no shape.
    Tensor { shape: Option<Vec<Dimension>>, element: Type, encoding: Option<Attribute> },
    /// `memref<2xf32, strided<[4]>, 1>`. The identity layout and the memory space 0 are `None`.
    MemRef {
        shape: Option<Vec<Dimension>>,
        element: Type,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    },
    /// `!llvm.ptr<1>`
    Dialect(DialectSymbol),
}

/// Whether an integer type has a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// One size in a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// `4`
    Fixed(u64),
    /// `?`
    Dynamic,
    /// `[4]`, which the hardware multiplies.
    Scalable(u64),
}

impl Dimension {
    /// The number, unless it is dynamic.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Fixed(size) | Self::Scalable(size) => Some(size),
            Self::Dynamic => None,
        }
    }
}

impl Type {
    pub(super) fn new(kind: TypeKind) -> Self {
        let deepest = |types: &[Type]| types.iter().map(Type::depth).max().unwrap_or(0);
        let depth_of = |it: &Option<Attribute>| it.as_ref().map_or(0, Attribute::depth);
        let below = match &kind {
            TypeKind::Complex(element) | TypeKind::Vector { element, .. } => element.depth(),
            TypeKind::Tuple(types) => deepest(types),
            TypeKind::Function { inputs, results } => deepest(inputs).max(deepest(results)),
            TypeKind::Tensor { element, encoding, .. } => element.depth().max(depth_of(encoding)),
            TypeKind::MemRef { element, layout, memory_space, .. } => {
                element.depth().max(depth_of(layout)).max(depth_of(memory_space))
            }
            TypeKind::Dialect(symbol) => symbol.depth(),
            _ => 0,
        };
        Self(ArcIntern::new(Nested { kind, depth: below + 1 }))
    }

    pub(super) fn depth(&self) -> u32 {
        self.0.depth
    }

    /// What it is made of.
    pub fn kind(&self) -> &TypeKind {
        &self.0.kind
    }

    /// The sizes of a vector, or of a ranked tensor or memref.
    pub fn shape(&self) -> Option<&[Dimension]> {
        match self.kind() {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// The element type of a vector, a tensor, a memref or a complex number.
    pub fn element_type(&self) -> Option<&Self> {
        match self.kind() {
            TypeKind::Complex(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => Some(element),
            _ => None,
        }
    }

    /// A tensor's encoding.
    pub fn encoding(&self) -> Option<&Attribute> {
        if let TypeKind::Tensor { encoding, .. } = self.kind() { encoding.as_ref() } else { None }
    }

    /// A memref's layout, unless that is the identity.
    pub fn layout(&self) -> Option<&Attribute> {
        if let TypeKind::MemRef { layout, .. } = self.kind() { layout.as_ref() } else { None }
    }

    /// A memref's memory space, unless that is the default.
    pub fn memory_space(&self) -> Option<&Attribute> {
        let TypeKind::MemRef { memory_space, .. } = self.kind() else { return None };
        memory_space.as_ref()
    }
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        /// Makes a file of a type, so that no other tables are needed. No alias can have this name.
        const PREFIX: &str = "!0000000000 = ";
        static PARSER: LazyLock<Parser> =
            LazyLock::new(|| Parser::new(&Grammar::bundled("mlir").expect("it is bundled")));
        let flaw_at = |span: std::ops::Range<usize>, message: &str| {
            let span = span.start - PREFIX.len()..span.end - PREFIX.len();
            Flaw { span, message: message.into() }.into_error(text.as_bytes())
        };
        let tree = PARSER.parse(format!("{PREFIX}{text}")).map_err(|error| match error {
            Error::Syntax(error) => flaw_at(error.span.clone(), error.diagnostic.message()),
            other => other,
        })?;
        let mut items = tree.root().children();
        let written = items.next().and_then(|definition| definition.children().next_back());
        let found = written.and_then(|node| Types::of(&tree)?.get(node));
        match (found, items.next().map(|node| node.span())) {
            (Some(found), Some(rest)) if rest.is_empty() => Ok(found.clone()),
            (_, rest) => Err(flaw_at(
                rest.unwrap_or(PREFIX.len()..PREFIX.len()),
                "expected the end of the type",
            )),
        }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::Dynamic => f.write_str("?"),
            Self::Scalable(size) => write!(f, "[{size}]"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, element) = match self.kind() {
            TypeKind::Integer { width, signedness } => {
                return write!(f, "{}{width}", ["i", "si", "ui"][*signedness as usize]);
            }
            TypeKind::Float { name, .. } => return f.write_str(name),
            TypeKind::Index => return f.write_str("index"),
            TypeKind::None => return f.write_str("none"),
            TypeKind::Token => return f.write_str("token"),
            TypeKind::Complex(element) => return write!(f, "complex<{element}>"),
            TypeKind::Tuple(types) => return write!(f, "tuple<{}>", List(types)),
            TypeKind::Dialect(symbol) => return write!(f, "!{symbol}"),
            TypeKind::Function { inputs, results } => {
                return match &results[..] {
                    [only] if !matches!(only.kind(), TypeKind::Function { .. }) => {
                        write!(f, "({}) -> {only}", List(inputs))
                    }
                    _ => write!(f, "({}) -> ({})", List(inputs), List(results)),
                };
            }
            TypeKind::Vector { element, .. } => ("vector", element),
            TypeKind::Tensor { element, .. } => ("tensor", element),
            TypeKind::MemRef { element, .. } => ("memref", element),
        };
        write!(f, "{name}<")?;
        match self.shape() {
            Some(shape) => shape.iter().try_for_each(|size| write!(f, "{size}x"))?,
            None => f.write_str("*x")?,
        }
        element.fmt(f)?;
        self.encoding().map_or(Ok(()), |encoding| write!(f, ", {encoding}"))?;
        let mut rest = self.layout().into_iter().chain(self.memory_space());
        rest.try_for_each(|attribute| write!(f, ", {}", attribute.briefly()))?;
        f.write_str(">")
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
