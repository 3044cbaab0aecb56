//! The types that are written in a tree.

use super::Type;
use crate::{Error, Node, Tree};
use std::fmt::{self, Write};

/// The longest spelling that [`Types::spellings`] gives.
const MAX_SPELLING_BYTES: usize = 16 << 20;

/// The types that are written in one tree. A type within another is reached through that one.
#[derive(Debug, Default)]
pub struct Types {
    pub(super) distinct: Vec<Type>,
    /// For each written type, in order, its entry and its index in `distinct`, or past them if it is invalid.
    pub(super) uses: Vec<(u32, u32)>,
}

impl Types {
    /// The types of a tree of `mlir` or `mlir-2018`; `None` for any other.
    pub fn of<'t>(tree: &'t Tree) -> Option<&'t Self> {
        tree.meaning().get()?.downcast_ref()
    }

    /// Each type once, in order of first use. The signature of an operation counts as its operand and
    /// result types, so that the generic form has the same ones as a custom form.
    pub fn distinct(&self) -> &[Type] {
        &self.distinct
    }

    /// The type of a `type` or `functionType` node of this tree that is in no other type.
    pub fn get(&self, node: Node) -> Option<&Type> {
        let is_own = Self::of(node.tree()).is_some_and(|own| std::ptr::eq(own, self));
        let index = self.uses.binary_search_by_key(&node.entry(), |&(entry, _)| entry).ok();
        self.distinct.get(self.uses[index.filter(|_| is_own)?].1 as usize)
    }

    /// Those of [`distinct`](Self::distinct), spelled out. Aliases that nest can make that
    /// exponentially long, so one of more than 16 MiB is an error.
    pub fn spellings(&self) -> Result<Vec<String>, Error> {
        struct Bounded(String);
        impl Write for Bounded {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0 += text;
                if self.0.len() > MAX_SPELLING_BYTES { Err(fmt::Error) } else { Ok(()) }
            }
        }
        let spell = |ty: &Type| {
            let mut text = Bounded(String::new());
            write!(text, "{ty}").map(|()| text.0).map_err(|fmt::Error| {
                Error::Limit(format!("a type takes more than {MAX_SPELLING_BYTES} bytes to spell"))
            })
        };
        self.distinct.iter().map(spell).collect()
    }
}
