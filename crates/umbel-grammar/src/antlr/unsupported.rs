//! Lists the target code that no hook gives a meaning.

use super::files::Merged;
use super::syntax::ElementKind;
use crate::hooks::{Meanings, key_of};
use crate::{Problem, Span};

const MAX_SHOWN_BYTES: usize = 60;

fn refusal(code: &Span, construct: &str, table: &str, value: &str) -> Problem {
    let key = Some(key_of(code.text()).0)
        .filter(|it| it.len() <= MAX_SHOWN_BYTES)
        .unwrap_or("THE CODE".into());
    code.problem(format!("{construct} is target code, which Umbel cannot run; in a hooks file, start from `{table}.{key:?} = {value}`"))
}

pub(super) fn find(merged: &Merged, meanings: &Meanings, has_hooks: bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    let declarations = &merged.declarations;
    for option in declarations
        .options
        .iter()
        .filter(|option| option.name.text() == "superClass" && !has_hooks)
    {
        problems.push(option.name.problem("the option `superClass` needs target code, which Umbel cannot run; a hooks file stands in for it"));
    }
    // A header holds only imports and a package name.
    for block in declarations
        .code_blocks
        .iter()
        .filter(|it| !it.text().ends_with("header") && !meanings.has_action(it))
    {
        problems.push(refusal(block, &format!("`{}`", block.text()), "actions", "{}"));
    }
    for rule in merged.lexer_rules.iter().chain(&merged.parser_rules) {
        rule.for_each_element(&mut |element| match (&element.kind, &element.span) {
            (ElementKind::Action, code) if !meanings.has_action(code) => {
                problems.push(refusal(code, "an action", "actions", "{}"))
            }
            (ElementKind::Predicate, code) if !meanings.has_predicate(code) => {
                problems.push(refusal(
                    code,
                    "a semantic predicate",
                    "predicates",
                    "{ always = true }",
                ));
            }
            _ => {}
        });
    }
    problems
}
