//! Does away with the stack of modes, where it can only ever hold a few things.
//!
//! Each mode together with a stack becomes a mode of its own. Every change of mode then has a known
//! target, so the lexer's inner loop can make it.

use super::deeds;
use crate::IndexSet;
use umbel_grammar::{Deed, Effect, Grammar, LexerRule, TokenId};

/// The most copies of modes that are added.
const MAX_EXTRA_MODES: usize = 32;

/// A lexer's rules, and for each of its modes the token that the end of the input makes.
#[derive(Default)]
pub(crate) struct Lexer {
    pub rules: Vec<LexerRule>,
    pub modes: Vec<Option<TokenId>>,
    /// Whether matching needs the lexer's state.
    pub has_state: bool,
    /// Otherwise the rules have no deeds, and these are done after lexing.
    pub later_deeds: Vec<(TokenId, Deed)>,
}

impl Lexer {
    pub fn new(grammar: &Grammar) -> Self {
        let mut effects =
            grammar.lexer_rules.iter().flat_map(|it| &it.alternatives).flat_map(|it| &it.effects);
        let has_stack = effects.any(|effect| matches!(effect, Effect::PushMode(_)));
        let plain = || Self {
            rules: grammar.lexer_rules.clone(),
            modes: grammar.modes.clone(),
            ..Self::default()
        };
        let mut this =
            has_stack.then(|| Self::without_stack(grammar)).flatten().unwrap_or_else(plain);
        match deeds::deferrable(grammar) {
            Some(later_deeds) => {
                deeds::remove_deeds(&mut this.rules);
                this.later_deeds = later_deeds;
            }
            None => this.has_state = true,
        }
        this
    }

    /// Whether a token can depend on more than the text from its start.
    pub fn has_context(&self) -> bool {
        let mut effects =
            self.rules.iter().flat_map(|it| &it.alternatives).flat_map(|it| &it.effects);
        effects.any(|effect| !matches!(effect, Effect::Delimit(_)))
            || self.rules.iter().any(|rule| rule.is_anchored)
    }

    fn without_stack(grammar: &Grammar) -> Option<Self> {
        // References find the rules where they were.
        let as_fragment = |rule: &LexerRule| LexerRule { is_fragment: true, ..rule.clone() };
        let mut this = Self {
            rules: grammar.lexer_rules.iter().map(as_fragment).collect(),
            ..Self::default()
        };
        // The current mode is last.
        let mut stacks = IndexSet::from_iter([vec![0]]);
        while let Some(stack) = stacks.get_index(this.modes.len()).cloned() {
            if stacks.len() > (grammar.modes.len() + MAX_EXTRA_MODES).min(256) {
                return None;
            }
            let mode = *stack.last()?;
            for rule in
                grammar.lexer_rules.iter().filter(|it| !it.is_fragment && it.modes.contains(&mode))
            {
                let mut rule = LexerRule { modes: vec![this.modes.len()], ..rule.clone() };
                for alternative in &mut rule.alternatives {
                    let mut after = stack.clone();
                    alternative.effects.retain(|&effect| !apply(effect, &mut after));
                    if after != stack {
                        alternative.effects.push(Effect::SetMode(stacks.insert_full(after).0));
                    }
                }
                this.rules.push(rule);
            }
            this.modes.push(grammar.modes[mode]);
        }
        Some(this)
    }
}

/// Returns false for an effect that is left to the scanner, such as popping too much.
fn apply(effect: Effect, stack: &mut Vec<usize>) -> bool {
    match effect {
        Effect::SetMode(mode) => _ = stack.splice(stack.len() - 1.., [mode]),
        Effect::PushMode(mode) => stack.push(mode),
        Effect::PopMode if stack.len() > 1 => _ = stack.pop(),
        _ => return false,
    }
    true
}
