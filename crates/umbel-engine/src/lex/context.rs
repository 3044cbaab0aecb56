//! The lexer's mode and its stack of saved modes, and what tokens do to them.

use crate::Tables;
use crate::tables::{Mode, effect};
use core::mem::MaybeUninit;

/// The most saved modes.
const MAX_DEPTH: usize = 1024;
/// After this many empty tokens in a row, the modes are taken to go round in a circle.
const MAX_EMPTY_TOKENS: u16 = 256;

/// What earlier matches have said of the token that they are the start of.
#[derive(Default)]
pub(super) struct More {
    pub is_wanted: bool,
    pub is_hidden: bool,
}

pub(super) struct Context {
    pub mode: u8,
    /// Those of the matches since they were last taken.
    pub deeds: u16,
    /// The offset of the latest empty token, and how many there have been at it.
    empty_tokens: (usize, u16),
    /// The offset of the latest empty token that is not hidden.
    shown_empty_token: Option<usize>,
    /// An offset that starts a line though no line break is before it, or the other way round.
    pub odd_line_start: Option<usize>,
    depth: usize,
    /// Left unset, since most lexers never save a mode and a lane is set up for every piece.
    saved: [MaybeUninit<u8>; MAX_DEPTH],
}

impl Context {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            mode: 0,
            deeds: 0,
            empty_tokens: (0, 0),
            shown_empty_token: None,
            odd_line_start: None,
            depth: 0,
            saved: [const { MaybeUninit::uninit() }; MAX_DEPTH],
        }
    }

    pub fn reset(&mut self) {
        (self.mode, self.empty_tokens, self.depth) = (0, (0, 0), 0);
        (self.shown_empty_token, self.odd_line_start) = (None, None);
    }

    /// Takes up a mode and the modes saved beneath it.
    #[inline(always)]
    pub fn restore(&mut self, mode: u8, saved: &[u32]) {
        self.reset();
        (self.mode, self.deeds) = (mode, 0);
        for (own, &mode) in self.saved.iter_mut().zip(saved) {
            own.write(mode as u8);
            self.depth += 1;
        }
    }

    #[inline(always)]
    pub fn saved_modes(&self) -> &[u8] {
        // SAFETY: every mode below the depth has been saved.
        unsafe { self.saved[..self.depth].assume_init_ref() }
    }

    /// A piece has slots for at most one empty token at each offset.
    pub fn admits_empty_token(&mut self, tables: &Tables, offset: usize) -> bool {
        tables.shape.slots_per_byte > 1 + u64::from(tables.shape.indents_later != 0)
            && self.shown_empty_token.replace(offset) != Some(offset)
    }

    /// Whether this is the context that a file starts in, which is the one that lanes guess.
    pub fn is_plain(&self, offset: usize) -> bool {
        self.odd_line_start != Some(offset) && self.mode == 0 && self.depth == 0
    }

    #[inline(always)]
    pub fn mode<'t>(&self, tables: &'t Tables) -> &'t Mode {
        &tables.modes[usize::from(self.mode)]
    }

    /// Applies the effects of a match of `len` bytes at `start`, and returns the token's length. `None` if the
    /// stack has too few modes or too many, or the token would get nowhere.
    #[cold]
    pub fn apply(
        &mut self,
        effects: &[u32],
        text: &[u8],
        start: usize,
        mut len: usize,
        more: &mut More,
        passes: impl Fn(u32, usize) -> bool,
    ) -> Option<usize> {
        let ends_line = |len: usize| start + len == 0 || text[start + len - 1] == b'\n';
        let mut starts_line = None;
        let mut words = effects.iter().take_while(|&&word| word != 0);
        while let Some(&word) = words.next() {
            let argument = usize::from(word as u16);
            match word & !0xffff {
                effect::KEEP => len = len.min(argument),
                effect::GIVE_BACK => len = len.saturating_sub(argument),
                effect::NOTE_LINE_START => starts_line = starts_line.or(Some(ends_line(len))),
                effect::DELIMIT => {}
                effect::ACT => {
                    self.deeds |= if passes(words.next()? - 1, len) { argument as u16 } else { 0 }
                }
                effect::MORE => more.is_wanted = true,
                effect::SET_CHANNEL => more.is_hidden = argument != 0,
                effect::SET_MODE => self.mode = argument as u8,
                effect::PUSH_MODE => {
                    self.saved
                        .get_mut(self.depth)?
                        .write(core::mem::replace(&mut self.mode, argument as u8));
                    self.depth += 1;
                }
                _ => {
                    self.mode = *self.saved_modes().last()?;
                    self.depth -= 1;
                }
            }
        }
        self.odd_line_start = starts_line.filter(|&it| it != ends_line(len)).map(|_| start + len);
        let n_before = if self.empty_tokens.0 == start { self.empty_tokens.1 } else { 0 };
        self.empty_tokens = (start, n_before + u16::from(len == 0));
        (len > 0 || n_before < MAX_EMPTY_TOKENS).then_some(len)
    }
}
