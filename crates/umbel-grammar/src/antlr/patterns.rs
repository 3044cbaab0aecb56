//! Turns the structure that lexer and parser rules share into a [`Pattern`].

use super::syntax::{Element, ElementKind};
use crate::scanner::Result;
use crate::{Pattern, Problem};

/// What differs between lexer and parser rules.
pub(super) trait Leaves {
    type Atom;

    /// Anything but a block, a repetition or code.
    fn leaf(&mut self, element: &Element) -> Result<Pattern<Self::Atom>>;

    /// Adds what stands for code to the parts of a sequence, or to those that are to come `last`.
    fn code(
        &mut self,
        element: &Element,
        parts: &mut Vec<Pattern<Self::Atom>>,
        last: &mut Vec<Pattern<Self::Atom>>,
    ) -> Result<()>;
}

pub(super) fn convert<L: Leaves>(
    elements: &[Element],
    leaves: &mut L,
    problems: &mut Vec<Problem>,
) -> Vec<Pattern<L::Atom>> {
    let (mut parts, mut last) = (Vec::new(), Vec::new());
    for element in elements {
        match &element.kind {
            ElementKind::Block(alternatives) => {
                let sequences =
                    alternatives.iter().map(|it| convert(&it.elements, leaves, problems));
                parts.push(Pattern::Choice(sequences.map(Pattern::Sequence).collect()));
            }
            &ElementKind::Repeat { ref body, quantifier, is_greedy } => {
                let body = convert(std::slice::from_ref(body), leaves, problems).remove(0);
                parts.push(Pattern::Repeat { body: Box::new(body), quantifier, is_greedy });
            }
            _ if element.is_code() => {
                problems.extend(leaves.code(element, &mut parts, &mut last).err())
            }
            _ => parts.push(leaves.leaf(element).unwrap_or_else(|problem| {
                problems.push(problem);
                Pattern::Sequence(Vec::new())
            })),
        }
    }
    parts.append(&mut last);
    parts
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
