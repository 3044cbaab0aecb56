//! Inputs that would take hours if any step were quadratic, or overflow the stack if any recursed.

use crate::{bundled, grammar, plain};
use umbel::{Error, Tree};

const N: usize = 200_000;

fn count(tree: &Tree, kind: &str) -> usize {
    tree.walk().filter(|node| node.kind() == kind).count()
}

#[test]
fn a_chain_of_else_ifs() {
    for opening in ["", "if (x) ", "while (x) "] {
        let text = format!(
            "void f() {{ {opening}if (a) b; {} }}",
            "else if (a) { if (c) d; else e; } ".repeat(N / 2)
        );
        assert_eq!(count(&bundled("sysy").parse(&text).unwrap(), "Else"), N);
    }
}

#[test]
fn a_chain_of_else_ifs_whose_conflict_stays_in_the_tables() {
    let source = "grammar G; s : t* EOF ; t : 'if' t | 'if' t 'else' t | '{' t* '}' | 'x' ; Space : ' ' -> skip ;";
    let text = format!("if x {}", "else if { if x else x } ".repeat(N));
    assert_eq!(count(&plain(&grammar(source)).parse(&text).unwrap(), "'else'"), 2 * N);
}

#[test]
fn a_million_unclosed_comments() {
    let (parser, text) = (bundled("sysy"), "/* ".repeat(1_000_000));
    assert_eq!(parser.lex(&text, false).unwrap().iter().count(), 2_000_000);
    assert!(matches!(parser.parse(&text), Err(Error::Syntax(error)) if error.span == (0..1)));
}

#[test]
fn two_kinds_of_unclosed_token_in_turn() {
    let source = "lexer grammar G; A : '<' ~'>'* '>' ; B : '[' ~']'* ']' ; Open : [<[] ;";
    assert_eq!(plain(&grammar(source)).lex("<[".repeat(N), false).unwrap().iter().count(), 2 * N);
}

#[test]
fn deep_nesting_parses_prints_and_navigates() {
    let text = format!("int a = {}1{} + {}2;", "(".repeat(N), ")".repeat(N), "-".repeat(N));
    let tree = bundled("sysy").parse(&text).unwrap();
    assert_eq!(tree.to_string().matches("(primaryExp (").count(), N + 2);
    tree.root().write_json(&mut std::io::sink()).unwrap();
    let one = tree.walk().find(|node| node.kind() == "IntConst").unwrap();
    assert_eq!(std::iter::successors(Some(one), umbel::Node::parent).count(), 5 * N + 13);
    assert_eq!(one.position().column as usize, N + 9);
}

#[test]
fn a_conflict_that_lasts_the_whole_input() {
    let source = "grammar G; s : (a 'x' | b 'y') EOF ; a : p+ ; b : q+ ; p : 'n' ; q : 'n' ;";
    let text = "n".repeat(2 * N) + "y";
    assert_eq!(count(&plain(&grammar(source)).parse(&text).unwrap(), "q"), 2 * N);
}

#[test]
fn dense_ambiguity_is_polynomial() {
    let source = "grammar G; s : e EOF ; e : f | 'n' ; f : e e e e e | e e ;";
    assert_eq!(plain(&grammar(source)).parse("n".repeat(60)).unwrap().token_count(), 60);
}

const STATEMENTS: &str = "grammar G; s : t* EOF ; t : 'v' e? | e ';'? | '{' t* '}' ;
    e : '+' e | e '+' e | 'n' e? | '1' | '(' e ')' '=' | '(' e ')' ;";

#[test]
fn a_sum_that_could_be_many_statements() {
    let parser = plain(&grammar(STATEMENTS));
    for (term, n_nested) in [("1+", 2), ("n+", 2), ("(1+n)+", 5)] {
        let tree = parser.parse(format!("{{v{}1}}", term.repeat(N / 10))).unwrap();
        assert_eq!((count(&tree, "t"), count(&tree, "e")), (2, n_nested * N / 10 + 1), "{term}");
    }
}

#[test]
fn a_sum_in_brackets_that_the_first_alternative_cannot_take() {
    let text = format!("{}{}1{}", "(".repeat(1000), "n+".repeat(N / 10), ")".repeat(1000));
    assert_eq!(count(&plain(&grammar(STATEMENTS)).parse(&text).unwrap(), "t"), 1);
}

#[test]
fn an_error_after_a_sum_that_could_be_many_statements() {
    let text = format!("{{{}1}}1)", "n+".repeat(N / 10));
    let Err(Error::Syntax(error)) = plain(&grammar(STATEMENTS)).check(&text) else {
        panic!("the last bracket closes nothing")
    };
    assert_eq!(error.span, text.len() - 1..text.len());
    assert_eq!(error.expected, ["'v'", "';'", "'{'", "'+'", "'n'", "'1'", "'('", "EOF"]);
}

#[test]
fn unions_that_nest_or_follow_each_other() {
    let source = "grammar G; s : (q | q u+) ';' EOF ; q : 's' u? ; u : 'u' q ;";
    let text = format!("s{};", "us".repeat(N / 10));
    let tree = plain(&grammar(source)).parse(&text).unwrap();
    assert_eq!((tree.root().children().count(), count(&tree, "u")), (3, N / 10));
}

#[test]
fn tags_whose_end_tags_are_optional() {
    let parser = plain(&grammar(
        "grammar G; s : e* EOF ; e : '<' 'n' '>' (c '<' '/' '>')? ; c : (e | 'x')* ;",
    ));
    for (item, n_ends) in [("x<n>", 0), ("<n>x<n>x</>", N / 10)] {
        let tree = parser.parse(format!("<n><n>{}</></>", item.repeat(N / 10))).unwrap();
        assert_eq!(count(&tree, "c"), 2 + n_ends);
    }
}

#[test]
fn lists_of_lists() {
    let rules = [
        "s : b* EOF ; b : t+ 'g'* | 'g' ; t : 'a' 'x'? ';'? | ';' ;",
        "s : b* EOF ; b : 'x'? (t+ | 'g') 'g'* | 'p' t* ; t : 'a' 'x'? ';'? | ';' ;",
    ];
    for rules in rules {
        let tree =
            plain(&grammar(&format!("grammar G; {rules}"))).parse("ax;a".repeat(N / 4)).unwrap();
        assert_eq!((count(&tree, "b"), count(&tree, "t")), (1, N / 2));
    }
}

#[test]
fn a_token_that_nests_without_end_is_refused() {
    let parser = plain(&grammar("grammar G; s : C* EOF ; C : '/*' (C | .)*? '*/' ;"));
    assert_eq!(parser.parse("/*".repeat(250) + &" */".repeat(250)).unwrap().token_count(), 1);
    let error = parser.check("/**/".to_owned() + &"/* ".repeat(1_000_000)).unwrap_err();
    assert!(matches!(error, Error::Limit(_)), "{error}");
}

#[test]
fn blocks_that_a_loop_skips_without_greed() {
    for rules in ["b : '{' .*? '}' ;", "b : .*? '}' ;", "b : '{' (A | '{' | '}')*? '}' ;"] {
        let parser = plain(&grammar(&format!("grammar G; s : b* EOF ; {rules} A : . ;")));
        for block in ["{aaaaaaaaaaaaaaaaaaaaaaaa}", "{aa}", "{a}", "{}"] {
            assert_eq!(count(&parser.parse(block.repeat(N / 10)).unwrap(), "b"), N / 10);
        }
    }
}

#[test]
fn unclosed_brackets_are_all_closed() {
    let text = format!("int a = {}", "(".repeat(N));
    let tree = bundled("sysy").recovering().parse(&text).unwrap();
    assert_eq!(tree.errors().len(), 1);
    assert_eq!(tree.walk().filter(|node| node.is_missing()).count(), N + 2);
}

#[test]
fn many_errors_in_a_conflict_that_lasts_the_whole_input() {
    let source = "grammar G; s : (p+ 'x' | q+ 'y') EOF ; p : 'n' ';' ; q : 'n' ';' ;";
    let text = ("n;".repeat(N / 1000) + "n").repeat(900) + "n;y";
    let tree = plain(&grammar(source)).recovering().parse(&text).unwrap();
    assert_eq!((tree.errors().len(), count(&tree, "q")), (900, 900 * (N / 1000 + 1) + 1));
    assert!(tree.errors().iter().all(|error| error.expected == ["';'"]));
}

#[test]
fn errors_after_a_list_of_lists() {
    let source = "grammar G; s : b* EOF ; b : 'x'? (t+ | 'g') 'g'* | 'p' t* ; t : 'a' 'x'? ';'? | ';' | '(' 'a' ')' ;";
    let text = ("ax;a".repeat(N / 40) + "(a").repeat(10);
    let tree = plain(&grammar(source)).recovering().parse(&text).unwrap();
    assert_eq!((tree.errors().len(), count(&tree, "t")), (10, N / 2 + 10));
}
