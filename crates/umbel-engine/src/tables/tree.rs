//! The layout of what a tree is read with.

use super::Symbol;
use bytemuck::{Pod, Zeroable};

/// A node of the automaton that matches a labelled rule's children. It is a choice if it has an
/// `other`, the end of an alternative if it has no `next`, and else a child.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LabelNode {
    /// Where the sorted names that the child may have start and end in `label_kinds`.
    pub kinds: [u32; 2],
    /// The line of `names` with the label of the child or the alternative.
    pub label: u32,
    /// The node after it.
    pub next: u32,
    /// The node to try if that fails.
    pub other: u32,
}

impl LabelNode {
    /// In place of a node or a label.
    pub const NONE: u32 = u32::MAX;
    /// The end of an alternative with no label.
    pub const END: Self =
        Self { kinds: [0; 2], label: Self::NONE, next: Self::NONE, other: Self::NONE };
}

/// Where a rule's automaton is among the label nodes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LabelledRule {
    /// The node that it starts at.
    pub start: u32,
    /// Its lowest node.
    pub first_node: u32,
    /// The number of its nodes; zero if the rule has no labels.
    pub n_nodes: u32,
}

/// What the tree needs to know of a symbol.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SymbolInfo {
    /// Where its row starts in `chain_starts`, which has a cell for every symbol stored beneath it.
    pub chain_row: u32,
    /// The line of `names` that it is shown as, or [`SymbolInfo::HIDDEN`].
    pub name: u16,
    /// If it is a list that stores no entry of its own, the code of its first item's production.
    /// Otherwise zero.
    pub item_code: u16,
}

impl SymbolInfo {
    /// The name of a helper nonterminal, whose children count as its parent's.
    pub const HIDDEN: u16 = u16::MAX;
}

/// What an entry's code stands for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CodeInfo {
    /// The token's terminal, or the production's nonterminal.
    pub symbol: Symbol,
    /// The token's length or [`CodeInfo::LONG`], or the number of the production's symbols.
    pub len: u16,
    /// Where those symbols start in `right_sides`. A set of terminals is shown by one member.
    pub right_side: u32,
}

impl CodeInfo {
    /// The length of a [`LONG_TOKEN_END`] entry, which makes one token with the entry before it.
    pub const LONG: u16 = u16::MAX;
}
