//! ANTLR's rules for tokens.

use crate::{grammar, plain, shown_tokens};

/// Each token as `kind=text`, and then the place of the first error.
fn lex(rules: &str, text: impl AsRef<[u8]>) -> String {
    let tokens =
        plain(&grammar(&format!("lexer grammar L; {rules}"))).lex(text.as_ref(), false).unwrap();
    let error = tokens.first_error().map(|error| format!("error@{}", error.span.start));
    shown_tokens(&tokens, error)
}

#[test]
fn the_longest_match_wins_and_then_the_first_rule() {
    assert_eq!(lex("If : 'if' ; Id : [a-z]+ ; S : ' ' -> skip ;", "if iff i"), "If=if Id=iff Id=i");
    assert_eq!(lex("A : 'a' ; B : 'aaab' ;", "aaaaab"), "A=a A=a B=aaab");
}

#[test]
fn non_greedy_loops_stop_at_the_first_end() {
    assert_eq!(lex("C : '<' .*? '>' ; X : . ;", "<a>b>"), "C=<a> X=b X=>");
    assert_eq!(lex("A : 'a'+? ; B : 'b' 'c'?? ; C : 'c' ;", "aabc"), "A=a A=a B=b C=c");
    assert_eq!(lex(r#"S : '"' ('\\"' | .)*? '"' ; X : . ;"#, r#""a\"b"c"#), r#"S="a\"b" X=c"#);
}

#[test]
fn commands_belong_to_an_alternative_and_not_to_a_reference() {
    assert_eq!(
        lex("tokens { K } A : 'a' -> type(K) | 'b' -> channel(HIDDEN) | 'c' ;", "abc"),
        "K=a A=c"
    );
    assert_eq!(lex("S : ' ' -> skip ; A : 'a' S ;", " a "), "A=a ");
    assert_eq!(lex("channels { N } A : 'a' -> channel(N) ; B : 'b' -> channel(0) ;", "ab"), "B=b");
}

#[test]
fn modes_have_rules_of_their_own_and_a_stack() {
    let rules = "O : '<' -> pushMode(In) ; T : ~'<'+ ; mode In; P : '<' -> pushMode(In) ; C : '>' -> popMode ; N : [a-z] ; X : '!' -> mode(DEFAULT_MODE) ;";
    assert_eq!(lex(rules, "a><b<c>>de<!fg"), "T=a> O=< N=b P=< N=c C=> C=> T=de O=< X=! T=fg");
}

#[test]
fn sets_take_ranges_escapes_and_properties() {
    assert_eq!(
        lex(r"A : [\]\-\\\u0041-\u{43}-]+ ; B : 'x'..'z' ; C : ~('q' | [a-p]) ;", r"]-\ABCyr"),
        r"A=]-\ABC B=y C=r"
    );
    assert_eq!(
        lex(r"U : [\p{Lu}]+ ; N : [\P{L}] ; L : [\p{Script=Greek}] ;", "AÉ1λ"),
        "U=AÉ N=1 L=λ"
    );
    assert_eq!(lex(r"E : '\u{1F600}' ; F : '\uD83D\uDE01' ;", "😀😁"), "E=😀 F=😁");
}

#[test]
fn case_is_folded_before_a_set_is_negated() {
    let rules = "options { caseInsensitive = true; } K : 'sé' ; L options { caseInsensitive = false; } : 'x' ; N : ~[a-z] ;";
    assert_eq!(lex(rules, "SÉx1X"), "K=SÉ L=x N=1 error@5");
}

#[test]
fn a_rule_may_match_the_end_of_the_input() {
    assert_eq!(
        lex(r"Line : '#' [a-z]* (';' | EOF) ; Hash : '#' ;", "#a;##b"),
        "Line=#a; Hash=# Line=#b"
    );
}

#[test]
fn bytes_that_are_no_characters_count_as_replacement_characters() {
    assert_eq!(lex("Two : '<' . . '>' ;", b"<\xff\xe6\x97>"), "Two=<\u{fffd}\u{fffd}>");
    assert_eq!(lex("A : [a-z]+ ;", b"ab\xffc"), "A=ab A=c error@2");
}

#[test]
fn a_rule_that_matches_nothing_makes_no_token() {
    assert_eq!(lex("A : 'a'* ; B : 'b' ;", "baabc"), "B=b A=aa B=b error@4");
}

#[test]
fn rules_may_recurse() {
    let rules = "N : '(' (N | ~[()])* ')' ; X : . ;";
    assert_eq!(lex(rules, "(a(b(c(d)))e)((()"), "N=(a(b(c(d)))e) X=( X=( N=()");
    let rules = "C : '<' (C | .)*? '>' ; X : . ;";
    assert_eq!(lex(rules, "<<<a>>>b><<c>"), "C=<<<a>>> X=b X=> C=<<c>");
    assert_eq!(lex("A : 'a' B? ; fragment B : 'b' A ;", "ab".repeat(50_000) + "a").len(), 100_003);
}

#[test]
fn more_adds_to_the_next_match() {
    let rules = "O : '<' -> more, pushMode(In) ; H : '#' -> more, channel(HIDDEN), pushMode(In) ; W : [a-z] ;
        mode In; C : '>' -> popMode ; M : . -> more ;";
    assert_eq!(lex(rules, "a<bc>#d>e<f"), "W=a C=<bc> W=e error@9");
    assert_eq!(lex(rules, format!("<{}>", "x".repeat(999))).len(), 1003);
}

#[test]
fn an_empty_match_counts_if_it_changes_the_mode() {
    let rules = "A : 'a' -> pushMode(In) ; C : 'c' ; mode In; B : 'b' ; End : -> popMode ;";
    assert_eq!(lex(rules, "abcac"), "A=a B=b End= C=c A=a End= C=c");
    assert_eq!(lex("Done : EOF ; A : 'a' ;", ""), "Done=");
}

#[test]
fn properties_include_blocks_and_those_with_values() {
    let rules = r"B : [\p{InCyrillic}] ; W : [\p{East_Asian_Width=Wide}] ; E : [\p{EmojiPresentation=TextDefault}] ; N : [\P{Bidi_Class=L}] ;";
    assert_eq!(lex(rules, "ж日©א"), "B=ж W=日 E=© N=א");
}

#[test]
fn a_type_may_be_a_number() {
    assert_eq!(
        lex(
            "A : 'a' ; B : 'b' -> type(2) ; C : 'c' ; D : 'd' -> type(9) ; E : 'e' -> Skip ;",
            "bde"
        ),
        "C=b 9=d"
    );
}

#[test]
fn a_token_of_type_eof_ends_the_input() {
    let parser = plain(&grammar("grammar G; s : A* EOF ; A : 'a' ; Z : 'z' -> type(EOF) ;"));
    assert_eq!(parser.parse("aaza?").unwrap().to_string(), "(s a a <EOF>)");
}

#[test]
fn an_error_says_why_an_expected_literal_was_not_one() {
    for (rules, cause) in
        [("A : [a-z] ; B : 'a' ;", "reads it as A"), ("B : 'a' -> popMode ;", "mode")]
    {
        let error = plain(&grammar(&format!("grammar G; s : B ; {rules}"))).check("a").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn an_empty_match_changes_the_mode_before_any_token() {
    let rules = r"W : [a-z]+ -> mode(AFTER) ; D : '.' ; S : [ \n] -> skip ;
        mode AFTER ; B : ' ' -> skip ; End : '\n' -> mode(DEFAULT_MODE) ; Other : -> skip, mode(DEFAULT_MODE) ;";
    assert_eq!(lex(rules, "a.\nb c \n\nd.."), "W=a D=. W=b W=c End=\n W=d D=. D=.");
}

#[test]
fn an_empty_token_at_the_very_end_prints_as_antlr_has_it() {
    let tree = plain(&grammar("grammar G; s : Done EOF ; Done : EOF ;")).parse("").unwrap();
    assert_eq!(tree.to_string(), "(s <EOF> <EOF>)");
}

#[test]
fn a_deeply_nested_token_ends_at_its_own_bracket() {
    let parser = plain(&grammar(
        "lexer grammar L; Long : '[' Inner ']' ; fragment Inner : '=' Inner '=' | '[' .*? ']' ; Word : [a-z]+ ;",
    ));
    for depth in [1, 7, 70] {
        let (signs, body) = ("=".repeat(depth), "some é text\n".repeat(20));
        let fewer = &signs[1..];
        let token = format!("[{signs}[{body}]{fewer}]{body}]{signs}x]]{signs}]");
        let tokens = parser.lex(format!("{token}after{token}"), false).unwrap();
        let texts: Vec<_> = tokens.iter().map(|it| it.text()).collect();
        assert_eq!(texts, [&token, "after", &token]);
    }
}
