//! Lists the constructs that would change the tree and that the engine cannot run.

use super::files::Merged;
use super::syntax::ElementKind;
use crate::Problem;

pub(super) fn find(merged: &Merged) -> Vec<Problem> {
    let mut problems = Vec::new();
    let declarations = &merged.declarations;
    for option in declarations.options.iter().filter(|option| option.name.text() == "superClass") {
        problems.push(
            option
                .name
                .problem("the option `superClass` needs target code, which Umbel cannot run"),
        );
    }
    // A header holds only imports and a package name.
    for block in declarations.code_blocks.iter().filter(|block| !block.text().ends_with("header")) {
        problems.push(
            block.problem(format!("`{}` is target code, which Umbel cannot run", block.text())),
        );
    }
    for rule in merged.lexer_rules.iter().chain(&merged.parser_rules) {
        rule.for_each_element(&mut |element| {
            let construct = match element.kind {
                ElementKind::Action => "an action",
                ElementKind::Predicate => "a semantic predicate",
                _ => return,
            };
            problems.push(
                element.span.problem(format!("{construct} is target code, which Umbel cannot run")),
            );
        });
    }
    problems
}
