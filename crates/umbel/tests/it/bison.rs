//! Bison grammars: their syntax, their conflicts, and their tokens.

use crate::{bison, plain, shown};
use umbel::{Error, Grammar};

#[test]
fn the_whole_syntax_is_read() {
    let source = r#"
        %{ char *end = "%}"; /* %} */ %}
        %require "3.8"
        %define api.value.type {std::variant<int, char>}
        %code requires { struct s { char brace = '}'; }; }
        %name-prefix="x_"
        %union value { int i; }
        %token <std::vector<std::pair<int, int>>> LET 300 _("let") END 0 "end of file" DOT.TED "\x2e."
        %type <auto (*)() -> int> item
        %destructor { free ($$); } <*> <> item
        %start list ;
        %%
        item[out] : LET[l] <int>{ $$ = 1; }[mid] '\'' { f('{'); } { g(); } | ".." %prec LET | error
        %left '+' ;
        list : %empty | list item ; | list '\n' END
        %%
        int main() { return '
    "#;
    assert_eq!(
        shown(bison(source).parse("let ' ..\n")),
        r"(list (list (list list (item let $@1 ' $@2)) (item ..)) \n <EOF>)"
    );
    assert_eq!(
        shown(bison(source).parse("'")),
        r#"1:1: expected "let", "\x2e.", '\n' or EOF, found `'`"#
    );
}

#[test]
fn precedence_resolves_as_in_bison() {
    let parser = bison(
        "%nonassoc '<' %left '-' %left '*' %precedence NEG %right '^' %%
         e : e '<' e | e '-' e | e '*' e | e '^' e | '-' e %prec NEG | 'n' ;",
    );
    let shape = |text| shown(parser.parse(text)).replace("(e n)", "n").replace("e ", "");
    assert_eq!(shape("n-n-n*n"), "((n - n) - (n * n))");
    assert_eq!(shape("-n^n^n*n"), "((- (n ^ (n ^ n))) * n)");
    assert_eq!(shape("n<n<n"), "1:4: expected '-', '*', '^' or EOF, found `<`");
    assert!(
        bison("%nonassoc 'x' '<' %% s : t | t '<' ; t : 'x' | 'x' '<' 'y' ;").parse("x<").is_err()
    );
}

#[test]
fn other_conflicts_go_to_the_shift_and_the_earlier_rule_unless_they_fork() {
    let rules = "%% s : b 'y' | a 'y' 'z' | 'i' s | 'i' s 'e' s ; a : 'x' ; b : 'x' ;";
    assert_eq!(Grammar::from_bison(rules).unwrap().conflicts(), Some((1, 1)));
    assert_eq!(shown(bison(rules).parse("iixyzexyz")), "(s i (s i (s (a x) y z) e (s (a x) y z)))");
    assert!(bison(rules).parse("xy").is_err());
    assert_eq!(shown(bison(&format!("%glr-parser {rules}")).parse("xy")), "(s (b x) y)");
}

#[test]
fn dprec_outranks_the_order_of_rules() {
    let tree = bison("%glr-parser %% s : a %dprec 1 | b %dprec 2 ; a : 'x' ; b : 'x' ;")
        .parse("x")
        .unwrap();
    assert_eq!((tree.to_string(), tree.ambiguity()), ("(s (b x))".into(), None));
}

#[test]
fn lr1_accepts_what_lalr_loses() {
    let merged = "%% s : 'a' e 'c' | 'a' f 'd' | 'b' f 'c' | 'b' e 'd' ; e : 'x' ; f : 'x' ;";
    let by_precedence = "%left 'a' %% s : 'a' t 'a' | 'b' t 'b' ; t : 'a' | 'a' 'a' ;";
    for (rules, text) in [(merged, "bxc"), (by_precedence, "baab")] {
        assert!(bison(rules).parse(text).is_err());
        for kind in ["ielr", "canonical-lr"] {
            assert!(
                bison(&format!("%define lr.type {kind} {rules}")).parse(text).is_ok(),
                "{rules}"
            );
        }
    }
}

#[test]
fn bad_grammars_are_refused_at_their_place() {
    let cases = [
        ("%tokens A %% s : ;", "1:1: `%tokens` is not a Bison declaration"),
        (
            "%token A %% s : A b ; A : ;",
            "1:23: `A` is a token, so it cannot have a rule\n1:19: `b` is neither a token nor a rule",
        ),
        ("%expect 2 %% e : e '+' e | 'n' ;", "1:1: shift/reduce conflicts: 1 found, 2 expected"),
        (
            "%glr-parser %% s : %?{ ok() } 'x' ;",
            "1:20: a semantic predicate is target code, which Umbel cannot run",
        ),
        ("%% s : 'xy' ;", "1:8: a character literal must hold one character"),
        ("%% s : { ;", "1:8: this `{` is never closed"),
        ("%start t %% s : ;", "1:8: the start symbol has no rule"),
        ("%token A", "1:9: expected a declaration or `%%`, found the end of the file"),
    ];
    for (source, expected) in cases {
        assert_eq!(
            Grammar::from_bison(source).unwrap_err().to_string().replace("<grammar>.y:", ""),
            expected
        );
    }
}

#[test]
fn a_damaged_grammar_never_panics() {
    let source = "%token <t> N \"n\" %left '+' %expect 0 %{ x %} %% s[a] : s '+' { f(); } s %prec '+' | N | '\\x41' ; %% }";
    let loads = |mut rng| {
        Grammar::from_bison(&String::from_utf8_lossy(&umbel_testkit::damage(
            &mut rng,
            source.as_bytes(),
        )))
    };
    let loaded: Vec<_> = crate::seeds(1000).filter_map(|rng| loads(rng).ok()).collect();
    assert!(loaded.iter().any(|grammar| plain(grammar).parse("n+n").is_ok()));
}

#[test]
fn an_antlr_lexer_feeds_it_by_name_or_literal() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["p.y", "L.g4"].map(|name| folder.path().join(name));
    std::fs::write(&paths[0], "%token NUM POW \"**\" %% e : NUM | e '+' NUM | e POW NUM ;")
        .unwrap();
    std::fs::write(
        &paths[1],
        "lexer grammar L; NUM : [0-9]+ ; Plus : '+' ; Stars : '**' ; Odd : '?' ; S : ' ' -> skip ;",
    )
    .unwrap();
    let parser = plain(&Grammar::load(&paths, None).unwrap());
    assert_eq!(shown(parser.parse("12 + 3**4")), "(e (e (e 12) + 3) ** 4)");
    assert_eq!(shown(parser.parse("1?")), "1:2: expected \"**\", '+' or EOF, found `?`");
}

#[test]
fn the_callers_tokens_may_have_any_length_but_must_be_in_order() {
    let grammar = Grammar::from_bison("%token WORD %% s : WORD ';' | s WORD ';' ;").unwrap();
    let (parser, text) = (plain(&grammar), "x".repeat(1000));
    let [word, end] = ["WORD", "';'"].map(|name| grammar.token_kind(name).unwrap());
    let tree = parser
        .parse_tokens(&text, [(word, 0..600), (end, 600..600), (word, 601..602), (end, 700..1000)])
        .unwrap();
    let spans: Vec<_> =
        tree.walk().filter(|node| node.is_token()).map(|node| node.span()).collect();
    assert_eq!(spans, [0..600, 600..600, 601..602, 700..1000]);
    crate::api::assert_consistent(&tree);
    assert_eq!(
        shown(parser.parse_tokens(&text, [(word, 0..300), (word, 300..302)])),
        "1:301: expected ';', found `xx`"
    );
    assert!(matches!(
        parser.parse_tokens(&text, [(word, 0..5), (end, 4..6)]),
        Err(Error::Token { index: 1 })
    ));
}

#[test]
fn a_conflict_that_resolves_into_an_endless_loop_is_an_error() {
    assert!(bison("%% s : e s 'a' | f 'b' ; e : ; f : ;").check("b").is_err());
}

#[test]
fn only_one_merge_function_settles_an_ambiguity() {
    for (name, is_settled) in [("m", true), ("k", false)] {
        let parser = bison(&format!(
            "%glr-parser %% s : a %merge <m> | b %merge <{name}> ; a : 'x' ; b : 'x' ;"
        ));
        assert_eq!(parser.parse("x").unwrap().ambiguity().is_none(), is_settled);
    }
}
