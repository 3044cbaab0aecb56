//! Finds the rules and tokens of a grammar that can play no part.

use crate::Diagnostic;
use umbel_grammar::{Element, Grammar, Pattern, Problem, Quantifier, RuleAtom, TokenId};

fn for_each_atom<'p>(pattern: &'p Pattern<Element>, visit: &mut impl FnMut(&'p RuleAtom)) {
    match pattern {
        Pattern::Atom(element) => visit(&element.atom),
        Pattern::Sequence(parts) | Pattern::Choice(parts) => {
            parts.iter().for_each(|it| for_each_atom(it, visit))
        }
        Pattern::Repeat { body, .. } => for_each_atom(body, visit),
    }
}

fn atoms(grammar: &Grammar, rule: usize) -> Vec<&RuleAtom> {
    let mut atoms = Vec::new();
    let elements = grammar.rules[rule].alternatives.iter().flat_map(|it| &it.elements);
    elements.for_each(|it| for_each_atom(it, &mut |atom| atoms.push(atom)));
    atoms
}

fn can_match(pattern: &Pattern<Element>, is_productive: &[bool]) -> bool {
    match pattern {
        Pattern::Atom(Element { atom: RuleAtom::Rule(rule), .. }) => is_productive[rule.0],
        Pattern::Atom(_) => true,
        Pattern::Sequence(parts) => parts.iter().all(|it| can_match(it, is_productive)),
        Pattern::Choice(parts) => parts.iter().any(|it| can_match(it, is_productive)),
        Pattern::Repeat { body, quantifier, .. } => {
            *quantifier != Quantifier::Plus || can_match(body, is_productive)
        }
    }
}

/// `samples` has a text for each terminal that the lexer can make.
pub(super) fn warnings(
    grammar: &Grammar,
    start: Option<usize>,
    samples: &[Option<String>],
) -> Vec<Diagnostic> {
    let n_rules = grammar.rules.len();
    let (mut is_used, mut pending) = (vec![false; n_rules], Vec::from_iter(start));
    let mut first_users = vec![None; grammar.tokens.len()];
    while let Some(rule) = pending.pop() {
        for atom in (!std::mem::replace(&mut is_used[rule], true))
            .then(|| atoms(grammar, rule))
            .into_iter()
            .flatten()
        {
            match atom {
                RuleAtom::Rule(other) => pending.push(other.0),
                RuleAtom::Tokens(tokens) if let [token] = tokens[..] => {
                    _ = first_users[token.0].get_or_insert(rule)
                }
                RuleAtom::Tokens(_) | RuleAtom::Guard(_) => {}
            }
        }
    }
    let mut is_productive = vec![false; n_rules];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (index, rule) in grammar.rules.iter().enumerate().rev() {
            let matches = |it: &umbel_grammar::Alternative| {
                it.elements.iter().all(|it| can_match(it, &is_productive))
            };
            if !is_productive[index] && rule.alternatives.iter().any(matches) {
                (is_productive[index], has_grown) = (true, true);
            }
        }
    }

    let mut problems = Vec::new();
    for (index, rule) in grammar.rules.iter().enumerate() {
        let causes = [
            (is_used[index], "is never used"),
            (is_productive[index], "matches no text: every way through it recurses forever"),
        ];
        problems.extend(
            causes
                .iter()
                .filter(|it| !it.0)
                .map(|it| rule.span.problem(format!("rule `{}` {}", rule.name, it.1))),
        );
    }
    let tokens = (1..grammar.tokens.len()).map(TokenId);
    problems.extend(
        tokens.filter_map(|token| token_problem(grammar, token, first_users[token.0], samples)),
    );
    problems.into_iter().map(|it| Diagnostic::of_grammar(it).into_warning()).collect()
}

fn token_problem(
    grammar: &Grammar,
    token: TokenId,
    user: Option<usize>,
    samples: &[Option<String>],
) -> Option<Problem> {
    let name = &grammar.tokens[token.0].name;
    let rules = || grammar.lexer_rules.iter().filter(|rule| !rule.is_fragment);
    let makers = || {
        rules().flat_map(|rule| {
            rule.alternatives.iter().filter(|it| it.token == token).map(move |it| (rule, it))
        })
    };
    let is_special = grammar.bison.is_some() && name == "error"
        || grammar.code.is_in_lexer
        || grammar.hooks.as_ref().is_some_and(|hooks| hooks.made_tokens().any(|it| it == token));
    let is_matched = samples[umbel_tables::terminal_of(token)].is_some();
    match (makers().next(), user.map(|it| &grammar.rules[it])) {
        _ if is_special => None,
        (Some((rule, _)), _) if !is_matched => Some(rule.span.problem(format!(
            "token `{name}` can never match: an earlier rule takes each of its texts"
        ))),
        (None, Some(user)) if !is_matched => Some(
            user.span
                .problem(format!("rule `{}` uses `{name}`, which no lexer rule makes", user.name)),
        ),
        (Some(_), Some(user)) if makers().all(|it| it.1.is_hidden) => {
            Some(user.span.problem(format!(
                "rule `{}` uses `{name}`, which the parser never sees",
                user.name
            )))
        }
        _ => None,
    }
}
