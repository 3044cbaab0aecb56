//! Turns the structure that lexer and parser rules share into a [`Pattern`].

use super::syntax::{Element, ElementKind};
use crate::scanner::Result;
use crate::{Pattern, Problem};

/// Converts `elements`, leaving everything that is not a block or a repetition to `leaf`.
pub(super) fn convert<Atom>(
    elements: &[Element],
    leaf: &mut impl FnMut(&Element) -> Result<Pattern<Atom>>,
    problems: &mut Vec<Problem>,
) -> Vec<Pattern<Atom>> {
    let convert_one = |element: &Element| match &element.kind {
        ElementKind::Block(alternatives) => {
            let sequences = alternatives.iter().map(|it| convert(&it.elements, leaf, problems));
            Pattern::Choice(sequences.map(Pattern::Sequence).collect())
        }
        &ElementKind::Repeat { ref body, quantifier, is_greedy } => {
            let body = convert(std::slice::from_ref(body), leaf, problems).remove(0);
            Pattern::Repeat { body: Box::new(body), quantifier, is_greedy }
        }
        _ => leaf(element).unwrap_or_else(|problem| {
            problems.push(problem);
            Pattern::Sequence(Vec::new())
        }),
    };
    // Code has been refused, or is to be ignored.
    elements.iter().filter(|element| !element.is_code()).map(convert_one).collect()
}

/// The members of the set that follows `~`.
pub(super) fn set_members(operand: &Element) -> Result<Vec<&Element>> {
    let ElementKind::Block(alternatives) = &operand.kind else { return Ok(vec![operand]) };
    let members = alternatives.iter().map(|alternative| match &alternative.elements[..] {
        [member] => Ok(member),
        _ => Err(operand.span.problem("each alternative after `~` must be a single element")),
    });
    members.collect()
}
