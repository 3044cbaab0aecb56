//! The layout of the rules for a top-down search.

use bytemuck::{Pod, Zeroable};

/// A place in a rule.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DescentNode {
    /// The node after it.
    pub next: u32,
}
