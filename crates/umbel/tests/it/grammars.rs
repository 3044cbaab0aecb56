//! Reading grammar files, good and bad.

use crate::{grammar, plain, seeds, shown};
use umbel::Grammar;

#[test]
fn the_whole_syntax_is_read() {
    let source = r#"
        /** Documentation. */ grammar G;
        options { language = Java; contextSuperClass = a.b.C; note = 'x'; }
        tokens { Unused, }
        @header { import a.b.*; /* } */ "}" }
        public s[int a, String[] b] returns [int c] throws E, a.F locals [char d = ']'] options { k = 1; } @init { }
            : <assoc=right> first=Id rest+=(',' | ';')* e[1, "]"]<x=y> {} EOF # Whole
            | ( options { greedy = false; } : . )?? # Other
            ;
        e[int x] : ~(',' | ';') | ;
        Id : x=[a-z] Tail? ;
        fragment Tail : [0-9]+ ;
    "#;
    assert_eq!(shown(plain(&grammar(source)).parse("a1,;b")), "(s a1 , ; (e b) <EOF>)");
}

#[test]
fn bad_grammars_get_every_problem_with_its_place() {
    let cases = [
        ("s : 'a' ;", "1:1: expected `grammar`, found `s`"),
        ("grammar G;\ns : 'a'\nt : 'b' ;", "3:1: expected `;` to end the rule before this one"),
        ("grammar G;\ns : ('a' ;", "2:10: expected `)`, found `;`"),
        ("grammar G;\ns : 'a ;", "2:5: this literal is not closed on its line"),
        ("grammar G; /* s", "1:12: this comment is never closed"),
        ("grammar G;\ns : t u ;", "2:5: there is no rule `t`\n2:7: there is no rule `u`"),
        ("grammar G;\ns : 'a' ;\ns : 'b' ;", "3:1: rule `s` is defined twice"),
        (
            "grammar G;\ns : s 'a' ;",
            "2:1: rule `s` matches no text: every way through it recurses forever",
        ),
        ("grammar G;\ns : [a-z] ;", "2:5: character sets and ranges belong in lexer rules"),
        (
            "grammar G;\nA : [z-a] '\\q' B ;",
            "2:5: this range ends before it starts\n2:11: `\\q` is not an escape sequence\n2:16: there is no lexer rule `B`",
        ),
        ("grammar G;\nA : 'a' -> hide ;", "2:12: `hide` is not a lexer command"),
        (
            "grammar G;\ns : {p()}? 'a' {f();} ;",
            "2:5: a semantic predicate is target code, which Umbel cannot run; in a hooks file, start from `predicates.\"p()\" = { always = true }`\n2:16: an action is target code, which Umbel cannot run; in a hooks file, start from `actions.\"f()\" = {}`",
        ),
        (
            "grammar G;\noptions { superClass = B; }\n@members { int a; }",
            "2:11: the option `superClass` needs target code, which Umbel cannot run; a hooks file stands in for it\n3:1: `@members` is target code, which Umbel cannot run; in a hooks file, start from `actions.\"@members\" = {}`",
        ),
        (
            "lexer grammar G;\nA : 'a' -> pushMode(M) ;\nB : 'b' -> more(1) ;",
            "2:21: there is no mode `M`\n3:12: this command takes no argument",
        ),
        ("grammar G;\nA : A? 'a' ;", "2:1: a lexer rule cannot be left-recursive"),
        (
            "parser grammar G;\ns : A ;",
            "1:16: this parser needs a lexer: name one with `tokenVocab`",
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(
            Grammar::from_source(source).unwrap_err().to_string().replace("<grammar>:", ""),
            expected
        );
    }
}

#[test]
fn imports_and_the_lexer_are_found_beside_the_grammar() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        (
            "P.g4",
            "\u{feff}parser grammar P;\r\noptions { tokenVocab = L; }\r\nimport Base;\r\nitem : Id '!' ;",
        ),
        ("Base.g4", "parser grammar Base; list : item+ EOF ; item : Id ;"),
        ("L.g4", "lexer grammar L; import Words; Bang : '!' ;"),
        ("Words.g4", "lexer grammar Words; Id : [a-z]+ ;"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    for names in [&["P.g4"][..], &["L.g4", "P.g4"], &["Base.g4", "P.g4", "Words.g4"]] {
        let paths: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
        let parser = plain(&Grammar::load(&paths, Some("list")).unwrap());
        assert_eq!(shown(parser.parse("a!b!")), "(list (item a !) (item b !) <EOF>)");
    }
    let lexer = Grammar::load(&[folder.path().join("L.g4")], None).unwrap();
    assert_eq!(
        shown(plain(&lexer).parse("a")),
        "the grammar has no parser rules, so it can only lex"
    );
}

#[test]
fn many_optional_parts_keep_their_order_of_preference() {
    let rules: String = (0..40).map(|index| format!("p{index} : 'a' ; ")).collect();
    let parts: String = (0..40)
        .map(|index| format!("p{index}?{} ", if index % 2 == 0 { "?" } else { "" }))
        .collect();
    let parser = plain(&grammar(&format!("grammar G; s : {parts} EOF ; {rules}")));
    assert_eq!(shown(parser.parse("aaa")), "(s (p1 a) (p3 a) (p5 a) <EOF>)");
    assert!(shown(parser.parse("a".repeat(21))).ends_with("(p37 a) (p38 a) (p39 a) <EOF>)"));
}

#[test]
fn eof_may_be_matched_without_end() {
    assert_eq!(
        shown(plain(&grammar("grammar G; s : 'a' t ; t : EOF t | 'b' ;")).parse("ab")),
        "(s a (t b))"
    );
    assert!(plain(&grammar("grammar G; s : 'a' t ; t : EOF t | 'b' ;")).parse("a").is_err());
    assert!(plain(&grammar("grammar G; s : 'a' ('b' | EOF)+ ;")).parse("a").is_ok());
}

#[test]
fn a_damaged_grammar_never_panics() {
    let source = umbel::Language::named("json").unwrap().source();
    let mut n_refused = 0;
    for mut rng in seeds(600) {
        let damaged = umbel_testkit::damage(&mut rng, source.as_bytes());
        match Grammar::from_source(&String::from_utf8_lossy(&damaged)) {
            Ok(grammar) => drop(plain(&grammar).parse(r#"{"a": [1, true]}"#)),
            Err(umbel::Error::Grammar(problems)) => {
                n_refused += problems.iter().all(|it| it.render(false).contains("-->")) as u32
            }
            Err(other) => panic!("{other}"),
        }
    }
    assert!(n_refused > 0);
}
