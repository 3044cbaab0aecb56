//! Builds a tree's types, and makes the checks that a grammar cannot.
//!
//! It scans the stored entries, which is several times as fast as a walk, and so meets each node after
//! its children.

use super::known::{Known, KnownType};
use super::read_attribute::read_number;
use super::reader::{Reader, Result, first, flaw, require};
use super::{Dimension, Type, TypeKind, Types, number};
use crate::semantics::Flaw;
use crate::{Node, Tree};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use umbel_engine::tables::SymbolInfo;
use umbel_engine::tree::Entries;

/// What an entry means here. The order groups them by what the scan does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum Role {
    Plain,
    Value,
    Count,
    Equals,
    // These are visited.
    TypeAlias,
    AttributeAlias,
    Location,
    Number,
    TypeDefinition,
    AttributeDefinition,
    Separator,
    Operation,
    Operands,
    Assignments,
    TypedOperands,
    Inputs,
    Signature,
    Elements,
    // What is inside these is not.
    Type,
    Checked,
    Opaque,
}

impl Role {
    fn of(kind: &str) -> Self {
        match kind {
            "VALUE" => Self::Value,
            "INTEGER" => Self::Count,
            "EQUAL" => Self::Equals,
            "TYPE_ALIAS" => Self::TypeAlias,
            "ATTRIBUTE_ALIAS" => Self::AttributeAlias,
            "location" => Self::Location,
            "number" => Self::Number,
            "typeAliasDefinition" => Self::TypeDefinition,
            "attributeAliasDefinition" => Self::AttributeDefinition,
            "SEPARATOR" => Self::Separator,
            "operation" => Self::Operation,
            "operands" => Self::Operands,
            "assignments" => Self::Assignments,
            "typedOperands" => Self::TypedOperands,
            "inputs" => Self::Inputs,
            "signature" => Self::Signature,
            "elements" => Self::Elements,
            "type" | "functionType" => Self::Type,
            "affineMap" | "affineSet" | "stridedLayout" => Self::Checked,
            "denseLiteral" | "sparseLiteral" | "dialectAttribute" | "fileMetadata" => Self::Opaque,
            _ => Self::Plain,
        }
    }

    fn of_each_code(tree: &Tree) -> Vec<Self> {
        let (kinds, tables): (Vec<_>, _) =
            (tree.grammar().kinds().collect(), tree.grammar().tables());
        let names = tables.codes.iter().map(|info| tables.symbols[usize::from(info.symbol)].name);
        let role = |name| {
            if name == SymbolInfo::HIDDEN {
                Self::Plain
            } else {
                Self::of(kinds[usize::from(name)])
            }
        };
        names.map(role).collect()
    }
}

/// What a node leaves for the operation that it is in.
enum Pending {
    Operands(usize),
    Signature {
        n_inputs: usize,
        n_outputs: usize,
    },
    /// The name of a nested operation, which has no dialect.
    BareName,
}

struct Survey<'t, 'k> {
    tree: &'t Tree<'t>,
    entries: Entries<'t>,
    roles: &'t [Role],
    known: &'k mut Known,
    /// The moment at which this file began.
    began: u64,
    reader: Reader<'t>,
    types: Types,
    indices: FxHashMap<Type, u32>,
    /// Each with its entry.
    pending: Vec<(u32, Pending)>,
    n_inputs: usize,
    /// The uses of attribute aliases that had no definition yet, and those of them in locations, which
    /// may come before theirs.
    undefined: Vec<u32>,
    deferred: Vec<u32>,
    flaws: Vec<Flaw>,
}

pub(super) fn check(tree: &Tree, is_legacy: bool) -> Vec<Flaw> {
    static ROLES: [OnceLock<Vec<Role>>; 2] = [const { OnceLock::new() }; 2];
    let own_roles;
    let roles = if tree.grammar().is_bundled() {
        ROLES[usize::from(is_legacy)].get_or_init(|| Role::of_each_code(tree))
    } else {
        own_roles = Role::of_each_code(tree);
        &own_roles
    };
    let (entries, mut visits) =
        (tree.entries(), Vec::with_capacity(tree.entries().codes.len() / 4));
    let role_of = |code: &u16| roles[usize::from(*code)];
    let mut end = entries.codes.len();
    while let Some(entry) =
        entries.codes[..end].iter().rposition(|it| role_of(it) >= Role::TypeAlias)
    {
        let role = role_of(&entries.codes[entry]);
        visits.push((entry as u32, role));
        let is_skipped = role >= Role::Type || entries.is_token(entry as u32);
        end = if is_skipped { entries.first_of(entry as u32) as usize } else { entry };
    }
    Known::with(is_legacy, |known| {
        let mut survey = Survey {
            tree,
            entries,
            roles,
            began: known.moment,
            known,
            reader: Reader::new(is_legacy),
            types: Types { distinct: Vec::new(), uses: Vec::with_capacity(visits.len() / 2) },
            indices: FxHashMap::default(),
            pending: Vec::new(),
            n_inputs: 0,
            undefined: Vec::new(),
            deferred: Vec::new(),
            flaws: Vec::new(),
        };
        for &(entry, role) in visits.iter().rev() {
            if let Err(flaw) = survey.visit(entry, role) {
                survey.flaws.extend(flaw);
            }
        }
        survey.end_input();
        _ = tree.meaning().set(Box::new(survey.types));
        survey.flaws.sort_by_key(|flaw| flaw.span.start);
        survey.flaws.dedup_by_key(|flaw| flaw.span.start);
        survey.flaws
    })
}

impl<'t> Survey<'t, '_> {
    fn role(&self, entry: u32) -> Role {
        self.roles[usize::from(self.entries.codes[entry as usize])]
    }

    /// The tokens from `entry` on.
    fn tokens(&self, entry: u32) -> impl Iterator<Item = u32> + use<'t> {
        let entries = self.entries;
        (entry..entries.codes.len() as u32).filter(move |&it| entries.is_whole_token(it))
    }

    fn n_values(&self, node: u32) -> usize {
        let is_value = |&it: &u32| self.role(it) == Role::Value && self.entries.is_whole_token(it);
        (self.entries.first_of(node)..node).filter(is_value).count()
    }

    fn n_types(&self, node: u32) -> usize {
        let start = self.entries.first_of(node);
        self.types.uses.iter().rev().take_while(|&&(entry, _)| entry >= start).count()
    }

    /// The last type in `node`, if it has one.
    fn last_type(&self, node: u32) -> Result<Option<Type>> {
        let last = self.types.uses.last().filter(|it| it.0 >= self.entries.first_of(node));
        last.map(|it| self.types.distinct.get(it.1 as usize).cloned().ok_or(None)).transpose()
    }

    #[inline(always)]
    fn visit(&mut self, entry: u32, role: Role) -> Result<()> {
        let node = self.tree.node_at(entry);
        let is_being_defined = || {
            let next = self.tokens(entry + 1).next();
            next.is_some_and(|next| self.role(next) == Role::Equals)
        };
        match role {
            Role::Type => self.add_type(node)?,
            Role::Operation => self.check_operation(entry)?,
            Role::Operands => self.pending.push((entry, Pending::Operands(self.n_values(entry)))),
            Role::Assignments => {
                self.pending.push((entry, Pending::Operands(self.n_values(entry) / 2)))
            }
            Role::TypedOperands => {
                agree(node, "operands", self.n_values(entry), self.n_types(entry))?
            }
            Role::Inputs => self.n_inputs = self.n_types(entry),
            Role::Signature => {
                let (n_inputs, n_outputs) = (self.n_inputs, self.n_types(entry) - self.n_inputs);
                self.pending.push((entry, Pending::Signature { n_inputs, n_outputs }));
            }
            Role::TypeAlias if !is_being_defined() => {
                self.add_type(node)?;
                let ty = self.last_type(entry)?.ok_or(None)?;
                let TypeKind::Function { inputs, results } = ty.kind() else {
                    return Err(flaw(node, "expected a function type"));
                };
                let signature =
                    Pending::Signature { n_inputs: inputs.len(), n_outputs: results.len() };
                self.pending.push((entry, signature));
            }
            Role::AttributeAlias
                if !self.reader.has_attribute(node.bytes()) && !is_being_defined() =>
            {
                self.undefined.push(entry);
            }
            Role::Location => {
                let start = self.entries.first_of(entry);
                self.deferred.extend(
                    self.undefined.drain(self.undefined.partition_point(|&it| it < start)..),
                );
            }
            Role::Number | Role::Checked if !self.known.attributes.contains(node.bytes()) => {
                match role {
                    Role::Number => read_number(node, self.last_type(entry)?, false)?,
                    _ => self.reader.attribute_kind(node)?,
                };
                if !node.bytes().contains(&b'!') {
                    let key = self.known.key(node.bytes());
                    self.known.attributes.insert(key);
                }
            }
            Role::TypeDefinition | Role::AttributeDefinition => {
                let name = first(node)?;
                self.known.moment += 1;
                let is_new = if role == Role::TypeDefinition {
                    let ty = self.last_type(entry).ok().flatten();
                    self.reader.type_aliases.insert(name.bytes(), ty).is_none()
                } else {
                    self.reader.define_attribute(name.bytes(), node)
                };
                require(is_new, name, "this alias is already defined")?;
            }
            Role::Elements => {
                let is_static = |shape: &[Dimension]| !shape.contains(&Dimension::Dynamic);
                let fits = |ty: Type| {
                    ty.shape().is_some_and(is_static) || matches!(ty.kind(), TypeKind::Dialect(_))
                };
                let is_plain = || first(node).is_ok_and(|it| !it.is_token());
                require(
                    self.last_type(entry)?.is_some_and(fits) || !is_plain(),
                    node,
                    "elements need a type with a static shape",
                )?;
            }
            Role::Separator => self.end_input(),
            _ => {}
        }
        Ok(())
    }

    fn add_type(&mut self, node: Node<'t>) -> Result<()> {
        let (text, known) = (node.bytes(), &mut *self.known);
        let index = &mut self.types.uses.push_mut((node.entry(), u32::MAX)).1;
        let found = match known.types.get_mut(text) {
            Some(found) if found.good_until >= known.moment => found,
            _ => {
                self.reader.has_met_alias = false;
                let ty = self.reader.type_of(node)?;
                let good_until = if self.reader.has_met_alias { known.moment } else { u64::MAX };
                let key = known.key(text);
                known
                    .types
                    .entry(key)
                    .insert_entry(KnownType { ty, good_until, listed: (0, 0) })
                    .into_mut()
            }
        };
        if found.listed.0 != self.began {
            let distinct = &mut self.types.distinct;
            let index = self.indices.entry(found.ty.clone()).or_insert_with(|| {
                distinct.push(found.ty.clone());
                distinct.len() as u32 - 1
            });
            found.listed = (self.began, *index);
        }
        *index = found.listed.1;
        Ok(())
    }

    fn check_operation(&mut self, operation: u32) -> Result<()> {
        let (start, text) = (self.entries.first_of(operation), self.tree.source());
        let (mut tokens, mut n_results) = (self.tokens(start), 0usize);
        let mut name = tokens.next().ok_or(None)?;
        while self.role(name) != Role::Equals && (n_results > 0 || self.role(name) == Role::Value) {
            n_results = n_results.saturating_add(match self.role(name) {
                Role::Value => 1,
                Role::Count => more_results(self.tree.node_at(name)).unwrap_or_else(|flaw| {
                    self.flaws.extend(flaw);
                    0
                }),
                _ => 0,
            });
            name = tokens.next().ok_or(None)?;
        }
        if n_results > 0 {
            name = tokens.next().ok_or(None)?;
        }
        let own_name = &text[self.entries.token_span(name)];

        let (mut n_operands, mut signature) = (0, None);
        while let Some((entry, pending)) = self.pending.pop_if(|it| it.0 >= start) {
            match pending {
                Pending::Operands(count) => n_operands = count,
                Pending::Signature { n_inputs, n_outputs } => {
                    signature = Some((entry, n_inputs, n_outputs))
                }
                Pending::BareName if may_omit(own_name, &text[self.entries.token_span(entry)]) => {}
                Pending::BareName => self.flaws.extend(lacks_dialect(self.tree.node_at(entry))),
            }
        }
        let is_builtin = matches!(own_name, b"module" | b"unrealized_conversion_cast");
        if own_name[0] != b'"' && !own_name.contains(&b'.') && !is_builtin {
            self.pending.push((name, Pending::BareName));
        }
        let Some((entry, n_inputs, n_outputs)) = signature else {
            let wrong =
                fixed_results(own_name).filter(|&fixed| n_results > 0 && n_results != fixed);
            let message = |fixed| {
                format!("the number of this operation's results is {fixed}, not {n_results}")
            };
            return wrong
                .map_or(Ok(()), |fixed| Err(flaw(self.tree.node_at(name), message(fixed))));
        };
        require(
            own_name != b"\"\"",
            self.tree.node_at(name),
            "an operation's name cannot be empty",
        )?;
        agree(self.tree.node_at(entry), "operands", n_operands, n_inputs)?;
        agree(
            self.tree.node_at(entry),
            "results",
            if n_results == 0 { n_outputs } else { n_results },
            n_outputs,
        )
    }

    fn end_input(&mut self) {
        let node = |entry| self.tree.node_at(entry);
        let deferred =
            self.deferred.drain(..).filter(|&it| !self.reader.has_attribute(node(it).bytes()));
        self.flaws.extend(
            deferred.chain(self.undefined.drain(..)).map(node).filter_map(Reader::undefined),
        );
        let bare = self.pending.drain(..).filter(|it| matches!(it.1, Pending::BareName));
        self.flaws.extend(bare.filter_map(|it| lacks_dialect(node(it.0))));
        self.reader = Reader::new(self.reader.is_legacy);
        self.known.moment += 1;
    }
}

#[inline]
fn agree(node: Node, noun: &str, n_values: usize, n_types: usize) -> Result<()> {
    if n_values == n_types {
        return Ok(());
    }
    Err(flaw(
        node,
        format!("the {noun} and their types differ in number: {n_values} and {n_types}"),
    ))
}

/// Whether `name` can go without its dialect in a region of the operation `parent`.
fn may_omit(parent: &[u8], name: &[u8]) -> bool {
    match parent {
        b"func.func" => matches!(name, b"return" | b"call" | b"call_indirect" | b"constant"),
        b"module" | b"builtin.module" => false,
        _ => !parent.starts_with(b"scf."),
    }
}

/// The number of results of an operation of the exact dialects, if it is always the same.
fn fixed_results(name: &[u8]) -> Option<usize> {
    match name {
        _ if name.starts_with(b"arith.") => Some(1 + usize::from(name.ends_with(b"_extended"))),
        _ if name.starts_with(b"cf.") || name.starts_with(b"scf.reduce") => Some(0),
        b"return" | b"func.return" | b"func.func" | b"scf.yield" | b"scf.condition" => Some(0),
        _ => None,
    }
}

fn lacks_dialect(name: Node) -> Option<Flaw> {
    flaw(name, "here an operation's name needs its dialect")
}

/// One less than the number in `%name:2`.
fn more_results(count: Node) -> Result<usize> {
    let more = number::small(&count.text()).and_then(|size| usize::try_from(size - 1).ok());
    more.ok_or_else(|| flaw(count, "a number of results is at least 1"))
}
