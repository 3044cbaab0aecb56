//! The layout of the rules for a top-down search.
//!
//! A *place* in a rule is a list of nodes, one for each way to go on from there, in the order that ANTLR
//! prefers them. It is named by its first node. The last node of the section is the call of the root.
//!
//! `descent_words` holds sets of terminals, each a whole number of words. A set is named by its first word.

use bytemuck::{Pod, Zeroable};

/// One way to go on from a place in a rule.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DescentNode {
    /// One of the kinds below.
    pub kind: u16,
    /// The visible nodes that a reduction adds to the tree.
    pub n_nodes: u16,
    /// The set of a token, the first place of a called rule, or the index of a reduced production.
    pub argument: u32,
    /// The place after it.
    pub next: u32,
    /// The way to try if this one fails, or [`DescentNode::NONE`].
    pub other: u32,
    /// Two sets: the terminals that this way can consume first, and those before which it can reach the
    /// end of its rule without consuming any. `EOF` is matched without being consumed.
    pub own_lookahead: [u32; 2],
    /// The same for this way and all later ones together.
    pub lookahead: [u32; 2],
}

impl DescentNode {
    /// In place of a node.
    pub const NONE: u32 = u32::MAX;
    /// The set with no terminals.
    pub const EMPTY_SET: u32 = 0;

    /// Matches one token of a set.
    pub const TOKEN: u16 = 0;
    /// Matches a rule.
    pub const CALL: u16 = 1;
    /// Matches a class of bracketed stretches, which has at most one end.
    pub const CALL_BRACKETED: u16 = 2;
    /// Finishes a production. The place after it has the turns of the rule's loop, if that has any.
    pub const REDUCE: u16 = 3;
    /// Ends the rule.
    pub const RETURN: u16 = 4;
}
