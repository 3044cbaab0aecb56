//! Finds out whether a lexer needs its state while it matches.
//!
//! Counting brackets and indenting need not be done then, if no predicate asks about the state and a token's kind
//! tells its deeds. The lexer then has no state, and a pass over its tokens does the rest.

use rustc_hash::FxHashMap;
use umbel_grammar::{Code, Deed, Effect, Grammar, LexerRule, TokenId, Way};

/// The deeds of each kind of token that has some, if they can all wait until the file has been lexed.
pub(super) fn deferrable(grammar: &Grammar) -> Option<Vec<(TokenId, Deed)>> {
    if grammar.code.lexer_reads_state {
        return None;
    }
    let rules = grammar.lexer_rules.iter().filter(|rule| !rule.is_fragment);
    let alternatives = || rules.clone().flat_map(|rule| &rule.alternatives);
    let (mut deeds, mut of_tokens) = (Vec::new(), FxHashMap::default());
    for alternative in alternatives() {
        let mut own = Vec::new();
        for effect in &alternative.effects {
            match *effect {
                Effect::Act(deed @ (Deed::Open | Deed::Close | Deed::Indent), Way::Holds(true)) => {
                    own.push(deed);
                }
                Effect::Act(..) => return None,
                _ => {}
            }
        }
        // The pass sees only whole tokens that reach the parser, and cannot tell which rule made one.
        let is_seen = own.len() == alternative.effects.len()
            && !alternative.is_hidden
            && !grammar.modes.contains(&Some(alternative.token));
        if !own.is_empty() && !is_seen
            || *of_tokens.entry(alternative.token).or_insert(own.clone()) != own
        {
            return None;
        }
        deeds.extend(own.into_iter().map(|deed| (alternative.token, deed)));
    }
    let joins_matches = alternatives().any(|it| it.effects.contains(&Effect::More));
    (deeds.is_empty() || !joins_matches).then_some(deeds)
}

pub(super) fn remove_deeds(rules: &mut [LexerRule]) {
    for alternative in rules.iter_mut().flat_map(|rule| &mut rule.alternatives) {
        alternative.effects.retain(|effect| !matches!(effect, Effect::Act(..)));
    }
}

/// How the predicate that starts at test `index` turns out after the start of the file, if that alone decides it.
pub(super) fn answer_after_start(code: &Code, index: usize) -> Option<bool> {
    match code.tests.get(index)? {
        (umbel_grammar::Question::AtStart, [_, Way::Holds(holds)]) => Some(*holds),
        _ => None,
    }
}
