//! Finds the states that the lexer is likely to be in at the start of a piece, from which pieces are skimmed.

use super::dfa::Dfa;
use umbel_engine::tables::MAX_SKIM_STATES;
use umbel_grammar::Effect;

/// The DFA's states within tokens that take any words, such as comments and strings. If they are too many, those that
/// span lines are kept first, and then those with the shortest openings. `None` if the lexer is not worth skimming.
/// `class_of` gives the class of an ASCII character.
pub(super) fn states_within_prose(
    dfa: &Dfa,
    class_of: impl Fn(u32) -> usize,
) -> Option<Vec<usize>> {
    // A skim knows the mode, but no stack of modes and no text that is given back.
    let is_followed = |effect: &Effect| matches!(effect, Effect::SetMode(_) | Effect::Delimit(_));
    dfa.nfa.effects.iter().flatten().all(is_followed).then_some(())?;
    let target = |index: usize, c: char| dfa.states[index].targets[class_of(c.into())];
    let takes_words =
        |&index: &usize| target(index, 'x') == Some(index as u32) && target(index, ' ').is_some();
    let (mut states, within_lines): (Vec<_>, Vec<_>) =
        (0..dfa.states.len()).filter(takes_words).partition(|&it| target(it, '\n').is_some());
    // A guess within a token of many lines goes far astray only if it can open another kind that must be closed.
    let has_quotes = within_lines.iter().any(|&index| dfa.states[index].accepts.is_none());
    (states.len() > usize::from(!has_quotes)).then_some(())?;
    states.extend(within_lines);
    states.truncate(MAX_SKIM_STATES.checked_sub(dfa.starts.len()).filter(|&room| room > 0)?);
    Some(states)
}
