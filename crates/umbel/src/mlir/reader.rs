//! What reading a type or an attribute from its node needs: the aliases, and a bound on nesting.

use super::{Attribute, AttributeKind, DialectSymbol, Type};
use crate::Node;
use crate::semantics::Flaw;
use rustc_hash::FxHashMap;

/// How deeply types and attributes may nest, through aliases too.
const MAX_DEPTH: u32 = 200;

/// The error is `None` where an earlier one already says what is wrong.
pub(super) type Result<T> = std::result::Result<T, Option<Flaw>>;

pub(super) fn flaw(node: Node, message: impl Into<String>) -> Option<Flaw> {
    Some(Flaw { span: node.span(), message: message.into() })
}

pub(super) fn require(is_true: bool, node: Node, message: &str) -> Result<()> {
    if is_true { Ok(()) } else { Err(flaw(node, message)) }
}

/// The first child, of a rule that always has one.
pub(super) fn first(node: Node) -> Result<Node> {
    node.children().next().ok_or(None)
}

/// The children that are rules.
pub(super) fn rules(node: Node) -> impl DoubleEndedIterator<Item = Node> {
    node.children().filter(|child| !child.is_token())
}

struct AttributeAlias<'t> {
    definition: Node<'t>,
    /// Most aliases are in no type, so each is read on first use.
    value: Option<Attribute>,
}

#[derive(Default)]
pub(super) struct Reader<'t> {
    /// Whether the tree is of `mlir-2018`, whose grammar is its only check.
    pub is_legacy: bool,
    /// `None` for one whose type is invalid.
    pub type_aliases: FxHashMap<&'t [u8], Option<Type>>,
    attribute_aliases: FxHashMap<&'t [u8], AttributeAlias<'t>>,
    /// Set whenever a result depends on the aliases.
    pub has_met_alias: bool,
    depth: u32,
}

impl<'t> Reader<'t> {
    pub fn new(is_legacy: bool) -> Self {
        Self { is_legacy, ..Self::default() }
    }

    pub fn nested<T>(
        &mut self,
        node: Node,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.bound(node, self.depth)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn bound(&self, node: Node, depth: u32) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(flaw(node, format!("this nests more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    /// Returns false if the name is taken.
    pub fn define_attribute(&mut self, name: &'t [u8], definition: Node<'t>) -> bool {
        self.attribute_aliases.insert(name, AttributeAlias { definition, value: None }).is_none()
    }

    pub fn has_attribute(&self, name: &[u8]) -> bool {
        self.attribute_aliases.contains_key(name)
    }

    /// Whether the alias at `node` has been defined before it.
    pub fn is_defined(&self, node: Node) -> bool {
        let alias = self.attribute_aliases.get(node.bytes());
        alias.is_some_and(|alias| alias.definition.entry() < node.entry())
    }

    pub fn undefined(node: Node) -> Option<Flaw> {
        flaw(node, format!("the alias `{}` has not been defined", node.text()))
    }

    pub fn type_alias(&mut self, node: Node) -> Result<Type> {
        self.has_met_alias = true;
        self.type_aliases
            .get(node.bytes())
            .ok_or_else(|| Self::undefined(node))?
            .clone()
            .ok_or(None)
    }

    pub fn attribute_alias(&mut self, node: Node<'t>) -> Result<Attribute> {
        self.has_met_alias = true;
        let alias = self.attribute_aliases.get(node.bytes()).filter(|_| self.is_defined(node));
        let alias = alias.ok_or_else(|| Self::undefined(node))?;
        if let Some(value) = &alias.value {
            return Ok(value.clone());
        }
        let definition = alias.definition;
        let value = Some(self.attribute(rules(definition).next().ok_or(None)?)?);
        self.attribute_aliases
            .insert(node.bytes(), AttributeAlias { definition, value: value.clone() });
        value.ok_or(None)
    }

    /// The body is kept as it is written, but on one line and with its aliases resolved.
    pub fn dialect_symbol(&mut self, node: Node<'t>) -> Result<DialectSymbol> {
        let start = first(node)?.text();
        let name = start[1..].trim_end_matches('<');
        let (dialect, is_pretty) = name.split_once('.').map_or((name, false), |it| (it.0, true));
        let is_valid = !dialect.is_empty()
            && !dialect.starts_with(|c: char| c.is_ascii_digit() || c == '$')
            && !dialect.contains('-');
        require(is_valid, node, "this is no name of a dialect")?;
        require(dialect != "builtin", node, "builtin types and attributes have no prefix")?;

        let mut text = start[dialect.len() + 2..].to_owned();
        let (mut texts, mut aliases) = (Vec::new(), Vec::new());
        let mut end = node.span().start + start.len();
        for token in node.walk().filter(Node::is_token).skip(1) {
            let gap = String::from_utf8_lossy(&node.tree().source()[end..token.span().start]);
            end = token.span().end;
            text += if gap.contains(['\n', '\r']) { " " } else { &gap };
            self.has_met_alias |= token.kind().ends_with("_ALIAS");
            let alias = match token.kind() {
                "TYPE_ALIAS" if self.type_aliases.contains_key(token.bytes()) => {
                    Attribute::new(AttributeKind::Type(self.type_alias(token)?))
                }
                "ATTRIBUTE_ALIAS" if self.is_defined(token) => self.attribute_alias(token)?,
                _ => {
                    text += &token.text();
                    continue;
                }
            };
            texts.push(std::mem::take(&mut text));
            aliases.push(alias);
        }
        if !is_pretty {
            text.pop();
        }
        let mut texts = texts.into_iter().chain([text]);
        let head = texts.next().unwrap_or_default();
        Ok(DialectSymbol {
            dialect: dialect.into(),
            head,
            tail: aliases.into_iter().zip(texts).collect(),
        })
    }
}
