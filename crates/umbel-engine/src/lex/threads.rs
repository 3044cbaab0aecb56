//! The lexer's ordered NFA, and how its threads spread. The table builder makes the DFA with this,
//! and the scanner runs it where recursive rules go deeper than the DFA can count.
//!
//! Order is what makes non-greedy loops work beside longest match: once a rule accepts, its later
//! threads that have crossed a non-greedy branch die.

use crate::tables::LexNode;

/// A place in the NFA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Thread {
    /// Its node.
    pub node: u32,
    /// The calls that it is within, as its [`Spread`] numbers them; zero for none.
    pub calls: u16,
    /// One if it has crossed a non-greedy branch.
    pub is_lazy: u16,
}

/// The memory for following threads through the nodes that read nothing. `None` means that it is full.
pub trait Spread {
    /// Saves a thread for `pop`.
    fn push(&mut self, thread: Thread) -> Option<()>;
    /// The thread saved last.
    fn pop(&mut self) -> Option<Thread>;
    /// Whether this is the first time that the thread comes by, at this offset.
    fn is_new(&mut self, thread: Thread) -> Option<bool>;
    /// Adds a thread to the result.
    fn keep(&mut self, thread: Thread) -> Option<()>;
    /// Follows a call, a return or a test. Returns false to have the thread kept as it is.
    fn follow(&mut self, thread: Thread, node: LexNode) -> Option<bool>;

    /// Follows every branch from `seeds`, in order, up to the nodes that read or accept.
    #[inline(always)]
    fn spread(&mut self, nodes: &[LexNode], seeds: impl Iterator<Item = Thread>) -> Option<()> {
        let mut accepting_rule = None;
        for seed in seeds {
            let rule = Some(nodes[seed.node as usize].rule);
            if seed.is_lazy != 0 && rule == accepting_rule {
                continue;
            }
            self.push(seed)?;
            while let Some(thread) = self.pop() {
                let node = nodes[thread.node as usize];
                match node.kind {
                    _ if !self.is_new(thread)? => {}
                    LexNode::BRANCH | LexNode::LAZY_BRANCH => {
                        let is_lazy = thread.is_lazy | u16::from(node.kind == LexNode::LAZY_BRANCH);
                        self.push(Thread { node: node.next, is_lazy, ..thread })?;
                        self.push(Thread { node: node.argument, is_lazy, ..thread })?;
                    }
                    LexNode::ACCEPT => {
                        accepting_rule = rule;
                        self.keep(thread)?;
                    }
                    LexNode::CALL | LexNode::RETURN | LexNode::TEST
                        if self.follow(thread, node)? => {}
                    _ if thread.is_lazy != 0 && rule == accepting_rule => {}
                    _ => self.keep(thread)?,
                }
            }
        }
        Some(())
    }
}
