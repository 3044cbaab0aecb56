//! Tables as one block of memory, which is embedded in programs and copied to devices.
//!
//! An image is the [`Shape`], then each section as a length and its items, all padded to whole
//! [`ImageWord`]s. It is in the byte order of the machine that built it.

use super::{
    Action, Bracket, CharRange, ChartPart, ChartSymbol, ChartTerm, CodeInfo, CutMasks, Delimiter,
    DescentNode, DirectiveWord, Guess, Indentation, KernelItem, LabelNode, LabelledRule, LexNode,
    Mode, Production, Restriction, Retyping, Shape, SymbolInfo, Test, TokenHooks,
};
use crate::{Thread, View};
use bytemuck::{Pod, Zeroable};

/// The unit of an image, aligned for every section.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct ImageWord([u8; 16]);

/// The image is cut short, or a number in it points outside its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageError;

macro_rules! tables {
    ($($(#[$doc:meta])* $section:ident: $item:ty,)*) => {
        /// A grammar's tables.
        #[derive(Clone, Copy, Default)]
        #[repr(C)]
        pub struct Tables<'a> {
            /// The scalars.
            pub shape: Shape,
            $($(#[$doc])* pub $section: View<'a, $item>,)*
        }

        impl<'a> Tables<'a> {
            /// Passes the image to `write`, a stretch at a time.
            pub fn write_image(&self, write: &mut impl FnMut(&[u8])) {
                write_section(&[self.shape], write);
                $(write_section(&self.$section, write);)*
            }

            /// The tables in `image`, checked so that the engine's unchecked reads stay in bounds.
            pub fn from_image(mut image: &'a [ImageWord]) -> Result<Self, ImageError> {
                let shape = *read_section(&mut image)?.first().ok_or(ImageError)?;
                let tables = Self { shape, $($section: read_section(&mut image)?.into(),)* };
                if super::validate::is_sound(&tables) { Ok(tables) } else { Err(ImageError) }
            }

            /// The same tables in a copy of their image.
            ///
            /// # Safety
            /// The tables must come from `image`, and a copy must stay at `address` for `'a`.
            pub unsafe fn relocate(&self, image: &[ImageWord], address: usize) -> Self {
                let shift = address.wrapping_sub(image.as_ptr().addr());
                Self {
                    shape: self.shape,
                    // SAFETY: each section lies at the same offset in the copy.
                    $($section: unsafe {
                        View::at(self.$section.address().wrapping_add(shift), self.$section.len())
                    },)*
                }
            }
        }
    };
}

tables! {
    /// The lexer column of each byte.
    byte_columns: u32,
    /// The lexer columns of the characters above ASCII, in order.
    char_ranges: CharRange,
    /// The lexer's modes. It starts in the first.
    modes: Mode,
    /// Lists of effects, each ending with zero.
    lex_effects: u32,
    /// The lexer's rows: tags, then next states.
    lex_cells: u32,
    /// The states that a piece is likely to start in: the start of each mode, then those within comments and strings.
    /// None if the lexer's pieces are not skimmed.
    skim_states: u32,
    /// The lexer's NFA; empty unless it has calls.
    lex_nodes: LexNode,
    /// Its sets of columns, as bits.
    lex_sets: u32,
    /// Lists of its threads, each after an item whose node is their number. After a zero, the nodes of three
    /// items are the way to a predicate, and the states if it holds and if not.
    lex_threads: Thread,
    /// One item a terminal, or none if the grammar has no hooks.
    token_hooks: TokenHooks,
    /// Their retypings.
    retypings: Retyping,
    /// The ways in which delimited tokens end.
    delimiters: Delimiter,
    /// None if there are no conditionals.
    directive_words: DirectiveWord,
    /// What stands for predicates.
    tests: Test,
    /// None, or one.
    indentation: Indentation,
    /// The parser's rows: action ids under terminals, and states under nonterminals.
    cells: u32,
    /// For compact rows: each column's index among the row's values.
    patterns: u16,
    /// Their values under terminals.
    action_ids: u32,
    /// Their values under nonterminals.
    gotos: u32,
    /// Actions by id.
    actions: Action,
    /// Lists of action ids.
    forks: u32,
    /// One item a terminal, or none if the tables have no classes.
    brackets: Bracket,
    /// Lists of the floors of classes, each ending with zero. The first is empty.
    class_lists: u32,
    /// In order of their states and items.
    restrictions: Restriction,
    /// Their sets of symbols, as bits.
    barred: u32,
    /// For each row, where its kernel starts and ends.
    kernel_bounds: [u32; 2],
    /// The items of those kernels.
    kernels: KernelItem,
    /// Productions, in the order of their codes.
    productions: Production,
    /// The symbols of every production.
    right_sides: u16,
    /// For every production, its children among the decisions that ANTLR takes to reach them.
    templates: u32,
    /// One item a symbol.
    symbols: SymbolInfo,
    /// Rows of indices into `chains`.
    chain_starts: u32,
    /// For each chain, its first production's index, its length, and its visible symbols.
    chains: u16,
    /// One item a code.
    codes: CodeInfo,
    /// At most 64 start states for lanes.
    guesses: Guess,
    /// For each row, one more than the index of the guess that stands for it; or else zero.
    row_guesses: u8,
    /// One item a terminal.
    cut_masks: CutMasks,
    /// The chart's symbols, with the root last; none where the tables have no chart.
    chart_symbols: ChartSymbol,
    /// Their terms.
    chart_terms: ChartTerm,
    /// Their sets of terminals, as bits.
    chart_sets: u32,
    /// One item for each of `right_sides`.
    chart_parts: ChartPart,
    /// The rules for a top-down search; none where GLR needs no such help.
    descent_nodes: DescentNode,
    /// The sets and lists that those nodes point to.
    descent_words: u32,
    /// One item a rule.
    labelled_rules: LabelledRule,
    /// The automata of the rules that have labels.
    label_nodes: LabelNode,
    /// Their sets of children.
    label_kinds: u16,
    /// UTF-8 lines, each a name, then a tab and a literal if the symbol has one.
    names: u8,
}

// Inlined once for each section, this sends LLVM's constraint elimination into exponential time.
#[inline(never)]
fn write_section<T: Pod>(items: &[T], write: &mut impl FnMut(&[u8])) {
    let bytes: &[u8] = bytemuck::cast_slice(items);
    write(&(bytes.len() as u128).to_ne_bytes());
    write(bytes);
    write(&[0; 16][..bytes.len().next_multiple_of(16) - bytes.len()]);
}

#[inline(never)]
fn read_section<'a, T: Pod>(image: &mut &'a [ImageWord]) -> Result<&'a [T], ImageError> {
    let header = image.split_off_first().ok_or(ImageError)?;
    let n_bytes = usize::try_from(u128::from_ne_bytes(header.0)).map_err(|_| ImageError)?;
    let words = image.split_off(..n_bytes.div_ceil(16)).ok_or(ImageError)?;
    bytemuck::try_cast_slice(&bytemuck::cast_slice::<_, u8>(words)[..n_bytes])
        .map_err(|_| ImageError)
}
