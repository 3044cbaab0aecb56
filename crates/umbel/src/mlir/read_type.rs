//! Builds a type from its node, with MLIR's checks.

use super::reader::{Reader, Result, first, flaw, require, rules};
use super::{Attribute, AttributeKind, Dimension, Signedness, Type, TypeKind, number};
use crate::Node;
use num_bigint::BigInt;

const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

impl<'t> Reader<'t> {
    /// `node` is a `type` or a `functionType`.
    pub fn type_of(&mut self, node: Node<'t>) -> Result<Type> {
        let node = if node.kind() == "type" { first(node)? } else { node };
        if matches!(node.kind(), "typeAlias" | "TYPE_ALIAS") {
            return self.type_alias(node);
        }
        let ty = Type::new(self.nested(node, |this| this.type_kind(node))?);
        self.bound(node, ty.depth()).map(|()| ty)
    }

    fn types_in(&mut self, node: Option<Node<'t>>) -> Result<Vec<Type>> {
        rules(node.ok_or(None)?).map(|child| self.type_of(child)).collect()
    }

    fn type_kind(&mut self, node: Node<'t>) -> Result<TypeKind> {
        Ok(match node.kind() {
            "functionType" => {
                let mut sides = rules(node);
                let inputs = self.types_in(sides.next())?;
                TypeKind::Function { inputs, results: self.types_in(sides.next())? }
            }
            "tupleType" => TypeKind::Tuple(self.types_in(Some(node))?),
            "dialectType" => TypeKind::Dialect(self.dialect_symbol(node)?),
            "complexType" | "vectorType" | "tensorType" | "memrefType" => self.container(node)?,
            _ => scalar(node)?,
        })
    }

    fn container(&mut self, node: Node<'t>) -> Result<TypeKind> {
        let mut children = node.children().peekable();
        let shape = shape(std::iter::from_fn(|| children.next_if(Node::is_token)))?;
        let mut rest = children.filter(|child| !child.is_token());
        let element_node = rest.next().ok_or(None)?;
        let element = self.type_of(element_node)?;

        // A dialect may let its own types stand anywhere but in a complex number.
        let is_allowed = match element.kind() {
            TypeKind::Integer { .. } | TypeKind::Float { .. } => true,
            TypeKind::Index | TypeKind::Dialect(_) => node.kind() != "complexType",
            TypeKind::Complex(_) | TypeKind::Vector { .. } => {
                matches!(node.kind(), "tensorType" | "memrefType")
            }
            TypeKind::MemRef { .. } => node.kind() == "memrefType",
            _ => false,
        };
        if !is_allowed {
            let name = node.kind().trim_end_matches("Type");
            return Err(flaw(element_node, format!("invalid element type for a {name}")));
        }
        match node.kind() {
            "complexType" => Ok(TypeKind::Complex(element)),
            "vectorType" => {
                let shape = shape.unwrap_or_default();
                let are_positive = self.is_legacy || shape.iter().all(|it| it.size() != Some(0));
                require(are_positive, node, "a vector's sizes must be positive")?;
                Ok(TypeKind::Vector { shape, element })
            }
            "tensorType" => {
                let encoding = rest.next().map(|it| self.encoding(it, shape.is_some()));
                Ok(TypeKind::Tensor { shape, element, encoding: encoding.transpose()? })
            }
            _ => self.memref(shape, element, rest),
        }
    }

    fn encoding(&mut self, node: Node<'t>, is_ranked: bool) -> Result<Attribute> {
        require(is_ranked, node, "an unranked tensor has no encoding")?;
        let needs_alias =
            matches!(first(node)?.kind(), "denseArray" | "stridedLayout" | "distinct");
        require(!needs_alias, node, "MLIR takes this as an encoding only through an alias")?;
        self.attribute(node)
    }

    fn memref(
        &mut self,
        shape: Option<Vec<Dimension>>,
        element: Type,
        attributes: impl Iterator<Item = Node<'t>>,
    ) -> Result<TypeKind> {
        let (mut layout, mut memory_space) = (None, None);
        let mut attributes = attributes.peekable();
        while let Some(node) = attributes.next() {
            let attribute = self.attribute(node)?;
            require(memory_space.is_none(), node, "a memref ends with its one memory space")?;
            let rank = match attribute.kind() {
                AttributeKind::AffineMap(map) => Some(map.n_dimensions),
                AttributeKind::Strided { strides, .. } => Some(strides.len()),
                // Only its dialect knows whether this is a layout, but nothing follows a memory space.
                AttributeKind::Dialect { .. }
                    if layout.is_none() && attributes.peek().is_some() =>
                {
                    None
                }
                AttributeKind::Integer { .. }
                | AttributeKind::String { .. }
                | AttributeKind::Dictionary(_)
                | AttributeKind::Dialect { .. } => {
                    memory_space = Some(attribute);
                    continue;
                }
                _ => return Err(flaw(node, "this is neither a layout nor a memory space")),
            };
            require(shape.is_some(), node, "an unranked memref has no layout")?;
            let follows_space = matches!(layout, Some((_, None, _)));
            require(!follows_space, node, "a memref ends with its one memory space")?;
            layout = Some((node, rank, attribute));
        }
        if let (Some((node, Some(rank), _)), Some(shape)) = (&layout, &shape)
            && *rank != shape.len()
        {
            let message = format!("this layout is for rank {rank}, not {}", shape.len());
            return Err(flaw(*node, message));
        }
        let is_default = |attribute: &Attribute| match attribute.kind() {
            AttributeKind::AffineMap(map) => map.is_identity(),
            AttributeKind::Integer { value, .. } => *value == BigInt::ZERO,
            _ => false,
        };
        let [layout, memory_space] =
            [layout.map(|it| it.2), memory_space].map(|it| it.filter(|it| !is_default(it)));
        Ok(TypeKind::MemRef { shape, element, layout, memory_space })
    }
}

fn shape<'t>(tokens: impl Iterator<Item = Node<'t>>) -> Result<Option<Vec<Dimension>>> {
    let (mut shape, mut is_ranked, mut is_scalable) = (Vec::new(), true, false);
    for token in tokens {
        match token.bytes() {
            b"*" | b"??" => is_ranked = false,
            b"?" => shape.push(Dimension::Dynamic),
            bracket @ (b"[" | b"]") => is_scalable = bracket == b"[",
            [b'0'..=b'9', ..] => {
                let size = number::small(&token.text())
                    .ok_or_else(|| flaw(token, "invalid dimension: a size is below 2^63"))?;
                shape.push(if is_scalable { Dimension::Scalable } else { Dimension::Fixed }(
                    size as u64,
                ));
            }
            _ => {}
        }
    }
    Ok(is_ranked.then_some(shape))
}

/// A type that is one word.
fn scalar(node: Node) -> Result<TypeKind> {
    let text = node.text();
    let (prefix, rest) =
        text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let width = rest.split('E').next().and_then(|digits| digits.parse().ok());
    let signedness = match prefix {
        "index" | "int" => return Ok(TypeKind::Index),
        "none" => return Ok(TypeKind::None),
        "token" => return Ok(TypeKind::Token),
        "i" => Signedness::Signless,
        "si" => Signedness::Signed,
        "ui" => Signedness::Unsigned,
        "tf" => return Ok(TypeKind::Float { name: text.into(), width: 19 }),
        _ => return Ok(TypeKind::Float { width: width.ok_or(None)?, name: text.into() }),
    };
    let too_wide = || flaw(node, format!("an integer has at most {MAX_INTEGER_WIDTH} bits"));
    let width = width.filter(|&width| width <= MAX_INTEGER_WIDTH).ok_or_else(too_wide)?;
    Ok(TypeKind::Integer { width, signedness })
}
