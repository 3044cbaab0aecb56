//! Finds places on a tree's left spine in logarithmic time.
//!
//! A long list is a long spine, and its decisions are read from the bottom. Going down one node at a
//! time would make each comparison as slow as the list is long. So each node has, besides its first
//! child, a *jump* to one further down, spaced as the digits of skew binary numbers are.

use super::graph::{Graph, NONE};
use crate::arena::{Allocator, ArenaVec};
use crate::tables::TEMPLATE_CHILD;
use crate::{Ending, Tables};

impl<'a> Graph<'a> {
    /// Gives a settled tree, and those on its spine, their heights and jumps.
    #[inline(always)]
    pub fn index_spine(
        &mut self,
        tables: &Tables,
        top: u32,
        scratch: &mut ArenaVec<'a, u32>,
        allocator: &mut Allocator<'a>,
    ) -> Result<(), Ending> {
        let mut tree = top;
        scratch.clear();
        while self.items[tree as usize].jump == NONE {
            let derivation = self.items[tree as usize].derivation;
            let first_step =
                tables.templates[tables.production(derivation.code as u16).template as usize];
            // The spine goes on where a child comes before any decision.
            match self.items.get(derivation.child as usize) {
                Some(child)
                    if !child.is_leaf()
                        && first_step == TEMPLATE_CHILD | u32::from(child.symbol()) =>
                {
                    scratch.push(tree, allocator)?;
                    tree = derivation.child;
                }
                _ => self.items[tree as usize].jump = tree,
            }
        }
        while let Some(parent) = scratch.pop() {
            let (near, far) = (self.jump(tree), self.jump(self.jump(tree)));
            let is_even =
                self.height(tree) - self.height(near) == self.height(near) - self.height(far);
            let height = self.height(tree) + 1;
            let item = &mut self.items[parent as usize];
            (item.height, item.jump) = (height, if is_even { far } else { tree });
            tree = parent;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn height(&self, tree: u32) -> u32 {
        self.items[tree as usize].height
    }

    #[inline(always)]
    fn jump(&self, tree: u32) -> u32 {
        self.items[tree as usize].jump
    }

    #[inline(always)]
    fn first_child(&self, tree: u32) -> u32 {
        self.items[tree as usize].derivation.child
    }

    /// The tree at `height` on the spine of `tree`.
    #[inline(always)]
    pub fn on_spine(&self, mut tree: u32, height: u32) -> u32 {
        while self.height(tree) > height {
            let jump = self.jump(tree);
            tree = if self.height(jump) >= height { jump } else { self.first_child(tree) };
        }
        tree
    }

    /// The height of the highest tree that two spines with one foot share.
    pub fn shared_height(&self, first: u32, second: u32) -> u32 {
        let height = self.height(first).min(self.height(second));
        let (mut first, mut second) = (self.on_spine(first, height), self.on_spine(second, height));
        while first != second {
            (first, second) = match (self.jump(first), self.jump(second)) {
                (left, right) if left != right => (left, right),
                _ => (self.first_child(first), self.first_child(second)),
            };
        }
        self.height(first)
    }
}
