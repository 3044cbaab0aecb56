//! Builds an attribute from its node, with MLIR's checks.

use super::reader::{Reader, Result, first, flaw, require, rules};
use super::{Attribute, AttributeKind, Signedness, Type, TypeKind, number};
use crate::Node;
use std::collections::BTreeMap;

fn signless(width: u32) -> Type {
    Type::new(TypeKind::Integer { width, signedness: Signedness::Signless })
}

impl<'t> Reader<'t> {
    /// `node` is an `attribute`.
    pub fn attribute(&mut self, node: Node<'t>) -> Result<Attribute> {
        let inner = first(node)?;
        let attribute = self.nested(node, |this| match inner.kind() {
            "attributeAlias" => this.attribute_alias(inner),
            "dialectAttribute" => {
                let (symbol, ty) = (this.dialect_symbol(inner)?, this.suffix(node)?);
                Ok(Attribute::new(AttributeKind::Dialect { symbol, ty }))
            }
            _ => this.attribute_kind(inner).map(Attribute::new),
        })?;
        self.bound(node, attribute.depth()).map(|()| attribute)
    }

    /// The type after a colon, unless that is `none`.
    fn suffix(&mut self, node: Node<'t>) -> Result<Option<Type>> {
        let ty = node.children().nth(2).map(|it| self.type_of(it)).transpose()?;
        Ok(ty.filter(|ty| *ty.kind() != TypeKind::None))
    }

    pub fn attribute_kind(&mut self, node: Node<'t>) -> Result<AttributeKind> {
        Ok(match node.kind() {
            "UNIT" => AttributeKind::Unit,
            "BOOLEAN" => {
                AttributeKind::Integer { value: (node.bytes() == b"true").into(), ty: signless(1) }
            }
            "number" => {
                let ty = rules(node).next().map(|it| self.type_of(it)).transpose()?;
                read_number(node, ty, true)?
            }
            "string" => AttributeKind::String {
                bytes: unquoted(first(node)?.bytes()),
                ty: self.suffix(node)?,
            },
            "type" | "functionType" => AttributeKind::Type(self.type_of(node)?),
            "array" => AttributeKind::Array(
                rules(node).map(|it| self.attribute(it)).collect::<Result<_>>()?,
            ),
            "dictionary" => AttributeKind::Dictionary(self.entries(node)?),
            "symbolReference" => AttributeKind::Symbol(
                node.children()
                    .filter(|it| it.kind() == "SYMBOL")
                    .map(|it| unquoted(&it.bytes()[1..]))
                    .collect(),
            ),
            "affineMap" | "affineSet" => self.affine(node)?,
            "stridedLayout" => {
                let mut strides = rules(node).map(stride).collect::<Result<Vec<_>>>()?;
                let has_offset = node.children().any(|it| it.kind() == "OFFSET");
                let offset = strides.pop_if(|_| has_offset).unwrap_or(Some(0));
                AttributeKind::Strided { strides, offset }
            }
            _ => AttributeKind::Other(
                node.text().lines().map(str::trim).collect::<Vec<_>>().join(" "),
            ),
        })
    }

    fn entries(&mut self, dictionary: Node<'t>) -> Result<Vec<(Vec<u8>, Attribute)>> {
        let mut entries = BTreeMap::new();
        for entry in rules(dictionary) {
            let name = first(entry)?;
            require(name.bytes() != b"\"\"", name, "a name cannot be empty")?;
            let value = entry.children().nth(2).map(|it| self.attribute(it)).transpose()?;
            let value = value.unwrap_or_else(|| Attribute::new(AttributeKind::Unit));
            let is_new = entries.insert(unquoted(name.bytes()), value).is_none();
            require(is_new, name, "the dictionary already has this name")?;
        }
        Ok(entries.into_iter().collect())
    }
}

/// `ty` is the type that the number is written with.
pub(super) fn read_number(node: Node, ty: Option<Type>, is_wanted: bool) -> Result<AttributeKind> {
    let is_negative = node.bytes().starts_with(b"-");
    let token = node.children().nth(is_negative.into()).ok_or(None)?;
    let ty = ty.unwrap_or_else(|| match token.kind() {
        "FLOAT" => Type::new(TypeKind::Float { name: "f64".into(), width: 64 }),
        _ => signless(64),
    });
    number::number(is_negative, &token.text(), ty, is_wanted)
        .map_err(|message| flaw(token, message))
}

fn stride(node: Node) -> Result<Option<i64>> {
    let last = node.children().next_back().ok_or(None)?;
    if last.bytes() == b"?" {
        return Ok(None);
    }
    let size =
        number::small(&last.text()).ok_or_else(|| flaw(last, "this does not fit in 63 bits"))?;
    Ok(Some(if node.bytes().starts_with(b"-") { -size } else { size }))
}

/// The bytes that a string or a bare name stands for. The lexer has checked the escapes.
fn unquoted(token: &[u8]) -> Vec<u8> {
    let [b'"', inner @ .., b'"'] = token else { return token.to_vec() };
    let (mut rest, mut bytes) = (inner, Vec::new());
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, len) = match *rest {
            [] => return bytes,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', own @ (b'\\' | b'"'), ..] => (own, 2),
            [b'\\', high, low, ..] => (digit(high) << 4 | digit(low), 3),
            [own, ..] => (own, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}
