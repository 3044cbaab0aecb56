//! The attributes that types hold, and how MLIR prints them.

use super::{AffineMap, List, Nested, Signedness, Type, TypeKind};
use internment::ArcIntern;
use num_bigint::BigInt;
use std::fmt::{self, Write};

/// A layout, a memory space or an encoding. It is interned as a [`Type`] is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribute(ArcIntern<Nested<AttributeKind>>);

/// What an [`Attribute`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields have MLIR's names")]
pub enum AttributeKind {
    /// `unit`
    Unit,
    /// `7 : i32`. `true` and `false` are 1 and 0 of `i1`.
    Integer { value: BigInt, ty: Type },
    /// `0.5 : f32`, with the number as MLIR prints it.
    Float { spelling: String, ty: Type },
    /// `"text"`, with its escapes undone.
    String { bytes: Vec<u8>, ty: Option<Type> },
    /// `[1, 2]`
    Array(Vec<Attribute>),
    /// `{a = 1, b}`, in order of the names.
    Dictionary(Vec<(Vec<u8>, Attribute)>),
    /// `@outer::@inner`
    Symbol(Vec<Vec<u8>>),
    /// A type.
    Type(Type),
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`. Each result is zero if its flag is set, and else at least zero.
    AffineSet { map: AffineMap, are_equalities: Vec<bool> },
    /// `strided<[4, 1], offset: ?>`, with `None` for `?`.
    Strided { strides: Vec<Option<i64>>, offset: Option<i64> },
    /// `#gpu.address_space<workgroup>`
    Dialect { symbol: DialectSymbol, ty: Option<Type> },
    /// Elements, a dense array, a location or a distinct attribute, as it was written.
    Other(String),
}

/// A dialect's own type or attribute. `Display` gives it without its `!` or `#`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DialectSymbol {
    pub(super) dialect: String,
    /// The text up to the first alias.
    pub(super) head: String,
    /// What each alias stands for, and the text after it. They are kept apart, since spelling out
    /// aliases that nest can take exponential space.
    pub(super) tail: Vec<(Attribute, String)>,
}

impl DialectSymbol {
    /// The dialect, such as `llvm`.
    pub fn dialect(&self) -> &str {
        &self.dialect
    }

    /// The name after the dialect, such as `ptr`. It is empty in `!foo<"text">`.
    pub fn name(&self) -> &str {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_');
        let name = self.head.split(|c| !is_in_name(c)).next().unwrap_or_default();
        let last = self.tail.last().map_or(&self.head, |(_, text)| text);
        let is_whole = name.len() == self.head.len() && self.tail.is_empty();
        let has_body = self.head[name.len()..].starts_with('<') && last.ends_with('>');
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
        if starts_well && (is_whole || has_body) { name } else { "" }
    }

    pub(super) fn depth(&self) -> u32 {
        self.tail.iter().map(|(attribute, _)| attribute.depth()).max().unwrap_or(0)
    }
}

impl fmt::Display for DialectSymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = if self.name().is_empty() { ("<", ">") } else { (".", "") };
        write!(f, "{}{before}{}", self.dialect, self.head)?;
        self.tail.iter().try_for_each(|(attribute, text)| write!(f, "{attribute}{text}"))?;
        f.write_str(after)
    }
}

impl Attribute {
    pub(super) fn new(kind: AttributeKind) -> Self {
        let depth_of = |ty: &Option<Type>| ty.as_ref().map_or(0, Type::depth);
        let below = match &kind {
            AttributeKind::Type(ty) => Some(ty.depth()),
            AttributeKind::String { ty, .. } => Some(depth_of(ty)),
            AttributeKind::Array(items) => items.iter().map(Self::depth).max(),
            AttributeKind::Dictionary(entries) => entries.iter().map(|(_, it)| it.depth()).max(),
            AttributeKind::Dialect { symbol, ty } => Some(symbol.depth().max(depth_of(ty))),
            _ => None,
        };
        Self(ArcIntern::new(Nested { kind, depth: below.unwrap_or(0) + 1 }))
    }

    pub(super) fn depth(&self) -> u32 {
        self.0.depth
    }

    /// What it is made of.
    pub fn kind(&self) -> &AttributeKind {
        &self.0.kind
    }

    /// Shows it with no type where that is the default for its literal.
    pub(super) fn briefly(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.kind() {
            AttributeKind::Integer { value, ty } if is_signless(ty, 64) => write!(f, "{value}"),
            AttributeKind::Float { spelling, ty }
                if matches!(ty.kind(), TypeKind::Float { width: 64, .. })
                    && !spelling.starts_with("0x") =>
            {
                f.write_str(spelling)
            }
            _ => write!(f, "{self}"),
        })
    }
}

pub(super) fn is_signless(ty: &Type, width: u32) -> bool {
    *ty.kind() == TypeKind::Integer { width, signedness: Signedness::Signless }
}

fn quoted(bytes: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        bytes.iter().try_for_each(|&byte| match byte {
            b'\\' => f.write_str("\\\\"),
            b' '..=b'~' if byte != b'"' => f.write_char(byte.into()),
            _ => write!(f, "\\{byte:02X}"),
        })?;
        f.write_char('"')
    })
}

/// Shows a name, in quotes if it needs them.
fn name(bytes: &[u8]) -> impl fmt::Display {
    let is_bare = bytes.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte));
    fmt::from_fn(move |f| match is_bare {
        true => f.write_str(&String::from_utf8_lossy(bytes)),
        false => write!(f, "{}", quoted(bytes)),
    })
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = |f: &mut fmt::Formatter, ty: &Option<Type>| {
            ty.as_ref().map_or(Ok(()), |ty| write!(f, " : {ty}"))
        };
        let stride = |value: &Option<i64>| value.map_or("?".into(), |it| it.to_string());
        match self.kind() {
            AttributeKind::Unit => f.write_str("unit"),
            AttributeKind::Integer { value, ty } if is_signless(ty, 1) => {
                write!(f, "{}", *value != BigInt::ZERO)
            }
            AttributeKind::Integer { value, ty } => write!(f, "{value} : {ty}"),
            AttributeKind::Float { spelling, ty } => write!(f, "{spelling} : {ty}"),
            AttributeKind::String { bytes, ty } => {
                quoted(bytes).fmt(f).and_then(|()| suffix(f, ty))
            }
            AttributeKind::Array(items) => write!(f, "[{}]", List(items.iter().map(Self::briefly))),
            AttributeKind::Dictionary(entries) => {
                let entries = entries.iter().map(|(key, value)| {
                    fmt::from_fn(move |f| match value.kind() {
                        AttributeKind::Unit => name(key).fmt(f),
                        _ => write!(f, "{} = {value}", name(key)),
                    })
                });
                write!(f, "{{{}}}", List(entries))
            }
            AttributeKind::Symbol(path) => path.iter().enumerate().try_for_each(|(index, step)| {
                write!(f, "{}@{}", if index > 0 { "::" } else { "" }, name(step))
            }),
            AttributeKind::Type(ty) => ty.fmt(f),
            AttributeKind::AffineMap(map) => write!(f, "affine_map<{map}>"),
            AttributeKind::AffineSet { map, are_equalities } => {
                let constraints =
                    map.results.iter().zip(are_equalities).map(|(expr, &is_equal)| {
                        format!("{expr} {} 0", if is_equal { "==" } else { ">=" })
                    });
                write!(f, "affine_set<{} : ({})>", map.domain(), List(constraints))
            }
            AttributeKind::Strided { strides, offset } => {
                write!(f, "strided<[{}]", List(strides.iter().map(stride)))?;
                if *offset != Some(0) {
                    write!(f, ", offset: {}", stride(offset))?;
                }
                f.write_str(">")
            }
            AttributeKind::Dialect { symbol, ty } => {
                write!(f, "#{symbol}").and_then(|()| suffix(f, ty))
            }
            AttributeKind::Other(text) => f.write_str(text),
        }
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
