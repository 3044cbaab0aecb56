//! Sets of terminals: those of the tables, and those that can follow a call.

use rustc_hash::FxHashMap;
use umbel_engine::Tables;
use umbel_engine::tables::{DescentNode, EOF, Symbol};

/// A set, named by the index of its first word.
pub(super) type Set = u32;

/// Whether the set of these `words` has `terminal`.
#[inline]
pub(super) fn contains(words: &[u32], set: Set, terminal: Symbol) -> bool {
    words[set as usize + usize::from(terminal / 32)] >> (terminal % 32) & 1 != 0
}

pub(super) struct Sets {
    /// The words of the tables, and then those of the sets made since.
    words: Vec<u32>,
    width: usize,
    /// One name for each set that has been a follow set, so that calls with equal ones are shared.
    names: FxHashMap<Vec<u32>, Set>,
    follows: FxHashMap<([Set; 2], Set), Set>,
    pub all: Set,
    pub end_of_input: Set,
}

impl Sets {
    pub fn new(tables: &Tables) -> Self {
        let width = tables.shape.n_terminals.div_ceil(32) as usize;
        let (words, names, follows) =
            (tables.descent_words.to_vec(), Default::default(), Default::default());
        let mut this = Self { words, width, names, follows, all: 0, end_of_input: 0 };
        let mut only_eof = vec![0; width];
        only_eof[0] = 1 << EOF;
        (this.all, this.end_of_input) = (this.name(vec![u32::MAX; width]), this.name(only_eof));
        this
    }

    #[inline]
    pub fn contains(&self, set: Set, terminal: Symbol) -> bool {
        contains(&self.words, set, terminal)
    }

    /// Whether `terminal` can come next at a place with this lookahead. `can_follow` is whether it can come after
    /// the place's rule.
    #[inline]
    pub fn allows(&self, [first, passed]: [Set; 2], terminal: Symbol, can_follow: bool) -> bool {
        self.contains(first, terminal) | (can_follow & self.contains(passed, terminal))
    }

    /// The terminals that can come next at a place with this lookahead, in a rule that `outer` follows.
    #[inline]
    pub fn next_at(&mut self, lookahead @ [first, passed]: [Set; 2], outer: Set) -> Set {
        if passed == DescentNode::EMPTY_SET {
            return first;
        } else if let Some(&known) = self.follows.get(&(lookahead, outer)) {
            return known;
        }
        let word = |set: Set, index: usize| self.words[set as usize + index];
        let words = (0..self.width).map(|it| word(first, it) | word(passed, it) & word(outer, it));
        let set = self.name(words.collect());
        self.follows.insert((lookahead, outer), set);
        set
    }

    fn name(&mut self, words: Vec<u32>) -> Set {
        *self.names.entry(words).or_insert_with_key(|words| {
            self.words.extend(words);
            (self.words.len() - words.len()) as Set
        })
    }
}
