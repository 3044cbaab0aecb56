//! What `Grammar::report` and `Parser::profile` find.

use crate::{bundled, grammar};
use umbel::Grammar;

#[test]
fn an_ambiguity_has_one_input_with_two_derivations() {
    let report = Grammar::bundled("sysy").unwrap().report().unwrap();
    let dangling = report.conflicts.iter().find(|it| it.is_ambiguity()).unwrap();
    let [shift, reduce] = &dangling.examples[..] else { panic!("{dangling:?}") };
    assert_eq!(dangling.tokens, ["'else'"]);
    assert_eq!(
        shift.derivation,
        "[stmt 'if' '(' cond ')' [stmt 'if' '(' cond ')' stmt • 'else' stmt]]"
    );
    assert_eq!(
        reduce.derivation,
        "[stmt 'if' '(' cond ')' [stmt 'if' '(' cond ')' stmt] • 'else' stmt]"
    );
    assert_eq!(bundled("sysy").count(shift.input.replace('•', "")).unwrap().to_string(), "2");
    assert!(report.warnings.is_empty());
}

#[test]
fn a_conflict_that_lookahead_settles_has_two_inputs() {
    let report = Grammar::from_bison("%% s : a 'x' 'y' | b 'x' 'z' ; a : 'q' ; b : 'q' ;")
        .unwrap()
        .report()
        .unwrap();
    let inputs: Vec<_> =
        report.conflicts.iter().flat_map(|it| &it.examples).map(|it| &it.input).collect();
    assert_eq!(inputs, ["q • x y", "q • x z"]);
}

#[test]
fn dead_rules_and_tokens_are_named() {
    let source = "grammar G; s : (W | IF | S | U | loop) EOF ; loop : '(' loop ; spare : W ; W : [a-z]+ ; IF : 'if' ; S : ' ' -> skip ;";
    let report = grammar(source).report().unwrap();
    let mut messages: Vec<_> = report.warnings.iter().map(|it| it.message()).collect();
    messages.sort_unstable();
    let starts = [
        "rule `loop` matches no text",
        "rule `s` uses `S`, which the parser never sees",
        "rule `s` uses `U`, which no lexer",
        "rule `spare` is never used",
        "token `IF` can never match",
    ];
    assert!(
        messages.len() == 5 && messages.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
        "{messages:#?}"
    );
}

#[test]
fn empty_rules_and_cycles_still_get_examples() {
    let report = Grammar::from_bison("%glr-parser %% e : p e | e | 'n' ; p : %empty | 'p' ;")
        .unwrap()
        .report()
        .unwrap();
    assert!(report.conflicts.iter().any(|it| it.is_ambiguity()), "{:#?}", report.conflicts);
}
