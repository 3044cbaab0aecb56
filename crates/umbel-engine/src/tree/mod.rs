//! Reads a stored tree as the tree that ANTLR or Bison would build.
//!
//! Unit chains are not stored, and hidden nodes are not shown. So a visible node is a stored entry
//! together with a symbol: the entry's own, or one on the chain above it.

mod children;
mod entries;
mod labels;
mod stack;

pub use children::{Chain, Handle, Unfinished, for_each_child};
pub use entries::Entries;
pub use labels::{Slot, list_children, match_labels};
pub(crate) use stack::ArenaStack;
pub use stack::Stack;
