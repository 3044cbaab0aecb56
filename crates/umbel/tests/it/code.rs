//! Predicates and actions, with the meaning that a hooks file gives them.

use crate::{load, plain, shown};
use umbel::{Callbacks, Token};

/// The files of a grammar, and texts with their trees or errors.
pub type Case = (&'static [(&'static str, &'static str)], &'static [(&'static str, &'static str)]);

const LINES: Case = (
    &[
        (
            "G.g4",
            r"grammar G; s : t* EOF ; t : 'go' ({!this.afterBreak()}? W)? end | {n()}? W W end | W end ;
            end : ';' | {this.afterBreak()}? ; W : [a-z]+ ; S : [ \n]+ -> channel(HIDDEN) ;",
        ),
        (
            "G.toml",
            r#"[predicates]
            "afterBreak()" = { line_break = true }
            "n()" = { text = ["let"], all = [{ token = 2, is = ["W"] }] }"#,
        ),
    ],
    &[
        ("go a;", "(s (t go a (end ;)) <EOF>)"),
        ("go\na;", "(s (t go end) (t a (end ;)) <EOF>)"),
        ("let a;", "(s (t let a (end ;)) <EOF>)"),
        ("set a;", "1:5: expected "),
    ],
);

pub const INDENTED: Case = (
    &[(
        "G.g4",
        r"grammar G; options { superClass = Python3LexerBase; } tokens { INDENT, DEDENT }
            s : (NEWLINE | t)* EOF ; t : W ('(' W* ')')? NEWLINE (INDENT t+ DEDENT)? ;
            NEWLINE : ({this.atStartOfInput()}? ' '+ | '\n' ' '*) {this.onNewLine();} ;
            L : '(' {this.openBrace();} ; R : ')' {this.closeBrace();} ;
            W : [a-z]+ ; S : (' ' | '#' ~'\n'*) -> skip ;",
    )],
    &[
        ("a\n  b\n\n # c\nd(\n e)\n", r"(s (t a      (t b \n) \n) (t d ( e ) \n) <EOF>)"),
        ("a\n b\n  c", "(s (t a     (t b      (t c c) c) c) <EOF>)"),
        (" a\n", "1:1: expected "),
    ],
);

pub const STATEFUL: Case = (
    &[
        (
            "L.g4",
            r"lexer grammar L; W : [a-z]+ ; PATTERN : '/' [a-z]+ {operandNext()}? '/' ; SLASH : '/' ;
            REAL : [0-9] '.' {!dotNext()}? ; DIGIT : [0-9] ; RANGE : '..' ; OPEN : '{' {open();} ;
            END : {atMark()}? '}' {unmark();} ; CLOSE : '}' {close();} ; HOLE : '@{' {mark();} ;
            QUOTE : '$' [a-z]* '$' {save();} -> pushMode(Q) ; S : ' ' -> skip ;
            mode Q; UNQUOTE : '$' [a-z]* '$' {isSaved()}? -> popMode ; C : . ;",
        ),
        (
            "P.g4",
            r"parser grammar P; options { tokenVocab = L; }
            s : (pattern | real | hole | quote | ~(END | UNQUOTE))*? EOF ; pattern : PATTERN ; real : REAL ;
            hole : HOLE (OPEN CLOSE)* END ; quote : QUOTE C* UNQUOTE ;",
        ),
        (
            "P.toml",
            r#"[predicates]
            "operandNext()" = { not = { token = -1, is = ["W"] } }
            "dotNext()" = { followed_by = ["."] }
            "atMark()" = { at_mark = true }
            "isSaved()" = { saved = true }
            [actions]
            "open()" = { do = ["open"] }
            "close()" = { do = ["close"] }
            "mark()" = { do = ["open", "mark"] }
            "unmark()" = { do = ["unmark", "close"] }
            "save()" = { do = ["save"] }"#,
        ),
    ],
    &[
        ("/a/ b /c/", "(s (pattern /a/) b / c / <EOF>)"),
        ("1. 2..3", "(s (real 1.) 2 .. 3 <EOF>)"),
        ("{@{{}}}", "(s { (hole @{ { } }) } <EOF>)"),
        ("$a$$b$ $a$", "(s (quote $a$ $ b $   $a$) <EOF>)"),
    ],
);

pub const IMPORTING: Case = (
    &[
        (
            "G.g4",
            r#"grammar G; s : ('use' (W? P | '(' (W? P)* ')'))* ({known()}? package | W)* EOF ; package : W ;
            W : [a-z]+ ; P : '"' ~'"'* '"' ; S : ' ' -> skip ;"#,
        ),
        (
            "G.toml",
            r#"predicates."known()" = { imported = true }
            imports = { keyword = "'use'", alias = "W", paths = ["P"], list = ["'('", "')'"] }"#,
        ),
    ],
    &[(
        r#"use "x/a" use (b "c") a b c x "#,
        r#"(s use "x/a" use ( b "c" ) (package a) (package b) c x <EOF>)"#,
    )],
);

pub const ALL: [Case; 4] = [LINES, INDENTED, STATEFUL, IMPORTING];

#[test]
fn hooks_give_code_its_meaning() {
    for (files, samples) in ALL {
        let parser = plain(&load(files).unwrap_or_else(|error| panic!("{error}")));
        for (text, expected) in samples {
            let actual = shown(parser.parse(text));
            assert!(
                actual == *expected || (expected.ends_with(' ') && actual.starts_with(expected)),
                "{text:?}: {actual}"
            );
        }
    }
}

#[test]
fn variants_are_not_seen_in_queries() {
    let parser = plain(&load(LINES.0).unwrap());
    let query = umbel::Query::new(parser.grammar(), r#"(t "go" @go) (W) @word"#).unwrap();
    let matches = parser.query(&query, "go a\ngo\nlet b\n").unwrap();
    assert_eq!(
        matches.captures().map(|it| it.text()).collect::<Vec<_>>(),
        ["go", "a", "go", "let", "b"]
    );
}

#[test]
fn code_with_no_hook_is_refused_with_an_entry_to_start_from() {
    let source = ("G.g4", "grammar G;\ns : {this.isOn()}? 'a' ;");
    let message = load(&[source]).unwrap_err().to_string();
    assert!(message.contains("G.g4:2:5: a semantic predicate"), "{message}");
    let entry = message.rsplit('`').nth(1).unwrap();
    assert!(plain(&load(&[source, ("G.toml", entry)]).unwrap()).check("a").is_ok());
    let misplaced = load(&[source, ("G.toml", r#"predicates."isOn()" = { flag = true }"#)]);
    assert!(misplaced.unwrap_err().to_string().contains("a parser rule cannot ask this"));
}

#[test]
fn callbacks_answer_what_hooks_cannot() {
    struct Repeats;
    impl Callbacks for Repeats {
        fn predicate(&mut self, code: &str, tokens: &[Token], next: usize) -> bool {
            code == "seen()" && tokens[..next].iter().any(|it| it.bytes == tokens[next].bytes)
        }
    }
    let files = [
        ("G.g4", "grammar G; s : ({seen()}? again | W)* EOF ; again : W ; W : [a-z] ;"),
        ("G.toml", r#"predicates."seen()" = { callback = true }"#),
    ];
    let parser = plain(&load(&files).unwrap());
    assert_eq!(shown(parser.parse_with("aba", &mut Repeats)), "(s a b (again a) <EOF>)");
    assert!(shown(parser.parse("aba")).contains("callbacks"));
}

#[test]
fn messages_name_predicates_and_indentation() {
    let message = |case: Case, text| shown(plain(&load(case.0).unwrap()).parse(text));
    assert!(message(LINES, "set a;").ends_with("found W, which a predicate rules out here"));
    assert!(message(INDENTED, " a\n").ends_with("found INDENT"));
}

#[test]
fn a_token_with_a_predicate_can_end_the_input() {
    let source =
        r"grammar G; s : (NOTE | C)* EOF ; NOTE : '#' {first()}? ~'\n'* ('\n' | EOF) ; C : . ;";
    let hooks = r#"predicates."first()" = { starts_line = true }"#;
    let parser = plain(&load(&[("G.g4", source), ("G.toml", hooks)]).unwrap());
    assert_eq!(shown(parser.parse("a#b\n#cd")), r"(s a # b \n #cd <EOF>)");
}
