//! What spans many pieces: long tokens, indentation, the lexer's state, conditionals and imports.
//!
//! Each text is generated together with the tokens or the nodes that it must have.

use crate::code::{IMPORTING, INDENTED, STATEFUL};
use crate::lanes::Strained;
use crate::{grammar, load, plain, seeds};
use std::collections::HashSet;
use umbel::unstable::Tuning;
use umbel::{Device, Grammar, Options, Parser};
use umbel_testkit::{Rng, damage, pick};

/// Checks that every way to cut a text gives the list that `read` must find, and that damaged texts come out alike.
fn check(
    grammar: &Grammar,
    generate: impl Fn(&mut Rng) -> (String, Vec<String>),
    read: impl Fn(&Parser, &str) -> Vec<String>,
) {
    let strained = Strained::new(Device::Cpu);
    for mut rng in seeds(8) {
        let (text, expected) = generate(&mut rng);
        for (index, parser) in strained.0.iter().chain([&plain(grammar)]).enumerate() {
            assert!(
                read(&parser.for_grammar(grammar), &text) == expected,
                "parser {index} on {text:?}"
            );
        }
        let damaged = [(); 2].map(|()| damage(&mut rng, text.as_bytes()));
        strained.compare(&mut rng, grammar, &damaged, "a damaged text");
    }
}

fn kinds(parser: &Parser, text: &str) -> Vec<String> {
    parser.lex(text, false).unwrap().iter().map(|token| token.kind.into()).collect()
}

fn texts_of_nodes(parser: &Parser, text: &str, kind: &str) -> Vec<String> {
    let tree = parser.parse(text).unwrap();
    tree.walk().filter(|node| node.kind() == kind).map(|node| node.text().into()).collect()
}

/// A text, with the kinds of its tokens.
#[derive(Default)]
struct Sample(String, Vec<String>);

impl Sample {
    fn add(&mut self, text: &str, kinds: &str) {
        self.0 += text;
        self.1.extend(kinds.split_whitespace().map(String::from));
    }
}

fn scraps(rng: &mut Rng, most: usize, choices: &[&'static str]) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, choices)).collect()
}

#[test]
fn long_comments_and_strings_are_whole() {
    let source = r#"grammar G; s : (Word | Block | Line)* EOF ; Word : [a-z]+ ; Block : '"""' .*? '"""' ;
        Line : '#' ~[\n\u2028]* ; Comment : '/*' .*? '*/' -> skip ; Space : [ \n]+ -> skip ;"#;
    let generate = |rng: &mut Rng| {
        let (mut text, mut tokens) = (String::new(), Vec::new());
        for _ in 0..25 {
            let most = pick(rng, &[3, 30, 600]);
            let token = match rng.u8(..4) {
                0 => format!("/*{} */", scraps(rng, most, &["ab ", "\n", "* ", "\"\"\"", "é"])),
                1 => format!(
                    "\"\"\"{}\"\"\"",
                    scraps(rng, most, &["ab ", "\n", "/*", "\"\" ", "日"])
                ),
                2 => format!("#{}", scraps(rng, most, &["ab ", "/*", "é"])),
                _ => format!("a{}", scraps(rng, most, &["b"])),
            };
            text += &format!("{token}\n");
            tokens.extend((!token.starts_with('/')).then_some(token));
        }
        (text, tokens)
    };
    check(&grammar(source), generate, |parser, text| {
        parser.lex(text, false).unwrap().iter().map(|token| token.text().into()).collect()
    });
}

/// The texts have quotes that a wrong guess inverts, tokens over few pieces and over many, modes, and what a skim only
/// approximates: backtracking, errors and characters above ASCII.
#[test]
fn skims_change_no_token() {
    let rules = r#"Word : [a-zé]+ ; Block : '"""' ('\\' . | ~'\\')*? '"""' ; Text : '"' ~["\n]* '"' ;
        Line : '#' ~[\n\u2028]* ; Comment : '/*' .*? '*/' -> skip ; Space : [ \n]+ -> skip ; Less : '<' | '<<=' ;"#;
    let modes = "Open : '(' -> mode(M) ; mode M; Raw : '`' ~'`'* '`' ; Close : ')' -> mode(DEFAULT_MODE) ; Any : . ;";
    let marks =
        ["\"\"\"", "\"", "/*", "*/", "#", "\\", "<<", "(", ")", "`", "?", "é", "日", "\u{2028}"];
    let any = Grammar::bundled("json").unwrap();
    let parsers = [1, 4, 16, 50, 300].map(|piece_bytes| {
        let tuning = Tuning {
            piece_bytes: Some(piece_bytes),
            batch_bytes: (piece_bytes == 16).then_some(1500),
            always_rejoins: true,
            acts_as_warp: piece_bytes > 4,
            ..Tuning::default()
        };
        let options = Options::default().device(Device::Cpu).threads(2).tuning(tuning);
        Parser::with_options(&any, options).unwrap()
    });
    let tokens = |parser: &Parser, text: &str| -> Vec<(String, String)> {
        let tokens = parser.lex(text, true).unwrap();
        tokens.iter().map(|token| (token.kind.into(), token.text().into())).collect()
    };
    for extra in ["", modes] {
        let lexer = format!("lexer grammar L; {rules} {extra}");
        let parser = "parser grammar P; options { tokenVocab = L; } s : .*? EOF ;";
        let grammar = load(&[("L.g4", &lexer), ("P.g4", parser)]).unwrap();
        for mut rng in seeds(40) {
            let mut text = String::new();
            for _ in 0..rng.usize(..60) {
                let most = pick(&mut rng, &[0, 3, 10, 200]);
                text += &scraps(&mut rng, most, &["ab ", "\n", "é", "cdefghijk"]);
                text += pick(&mut rng, &marks);
            }
            let expected = tokens(&plain(&grammar), &text);
            for (index, parser) in parsers.iter().enumerate() {
                let found = tokens(&parser.for_grammar(&grammar), &text);
                assert!(found == expected, "parser {index} on {text:?}");
            }
        }
    }
}

/// Blocks that go deep or wide, with long data in brackets. Some lines return to no open level.
fn indented(rng: &mut Rng) -> (String, Vec<String>) {
    let (mut sample, mut widths) = (Sample::default(), vec![0]);
    let (n_deeper_in_40, step) = (pick(rng, &[15, 30, 39]), pick(rng, &[1, 4, 20]));
    for _ in 0..80 {
        sample.add("a", "W");
        if rng.u8(..10) == 0 {
            sample.add("(", "L");
            (0..rng.usize(..150))
                .for_each(|_| sample.add(pick(rng, &["\nb", "\n     b", " b"]), "W"));
            sample.add("\n)", "R");
        }
        sample.add(&scraps(rng, 2, &["\n", "\n   # (", "\n "]), "");
        let innermost = widths[widths.len() - 1];
        let width = match rng.u8(..40) {
            draw if draw < n_deeper_in_40 => innermost + step,
            _ if rng.u8(..10) == 0 => rng.usize(..=innermost),
            _ => pick(rng, &widths),
        };
        sample.add(&format!("\n{}", " ".repeat(width)), "NEWLINE");
        if width > innermost {
            widths.push(width);
            sample.add("", "INDENT");
        }
        while widths.pop_if(|open| *open > width).is_some() {
            sample.add("", "DEDENT");
        }
    }
    sample.add("end", if widths.len() > 1 { "W NEWLINE" } else { "W" });
    sample.add("", &"DEDENT ".repeat(widths.len() - 1));
    (sample.0, sample.1)
}

#[test]
fn indentation_goes_on_from_piece_to_piece() {
    check(&load(INDENTED.0).unwrap(), indented, kinds);
}

#[test]
fn a_lexer_with_a_state_indents_alike() {
    let source = INDENTED.0[0].1.replace("options { superClass = Python3LexerBase; }", "")
        + "FLAGGED : '!' {isFlagged()}? ;";
    let hooks = include_str!("../../../umbel-grammar/hooks/Python3.toml")
        .replace("[predicates]", "[predicates]\n'isFlagged()' = { flag = true }");
    check(&load(&[("G.g4", &source), ("G.toml", &hooks)]).unwrap(), indented, kinds);
}

#[test]
fn only_the_first_token_starts_the_file() {
    let grammar = load(INDENTED.0).unwrap();
    for parser in &Strained::new(Device::Cpu).0 {
        let kinds = |text| kinds(&parser.for_grammar(&grammar), text).join(" ");
        assert_eq!(kinds("a b  c"), "W W W");
        assert_eq!(kinds("  a b"), "NEWLINE INDENT W W NEWLINE DEDENT");
        assert_eq!(kinds("\u{feff} a b"), "NEWLINE INDENT W W NEWLINE DEDENT");
    }
}

/// Scopes that may be strict, and templates that hold more of the same.
fn scoped(rng: &mut Rng, sample: &mut Sample, depth: usize, mut is_strict: bool) {
    if rng.u8(..4) == 0 {
        sample.add("{'use strict'", "OpenBrace Text");
        is_strict = true;
    } else {
        sample.add("{", "OpenBrace");
    }
    for _ in 0..rng.usize(..7) {
        match rng.u8(..if depth > 0 { 7 } else { 3 }) {
            // A flag stands until the next scope is entered or left.
            0 => sample.add(
                "{}let ",
                if is_strict { "OpenBrace CloseBrace Let" } else { "OpenBrace CloseBrace Word" },
            ),
            1 => sample.add("a /*\n` { */ /b/ ", "Word Slash Word Slash"),
            2 => sample.add("; /*\n' } */ /b/ ", "Semi Pattern"),
            3 | 4 => {
                sample.add("`", "Tick");
                (0..rng.usize(..40)).for_each(|_| sample.add(pick(rng, &["}", "a", "\n"]), "Atom"));
                sample.add("${", "Hole");
                scoped(rng, sample, depth - 1, is_strict);
                sample.add("}`", "HoleEnd Tick");
            }
            _ => scoped(rng, sample, depth - 1, is_strict),
        }
    }
    sample.add("}", "CloseBrace");
}

#[test]
fn flags_marks_and_previous_tokens_go_on_from_piece_to_piece() {
    let lexer = r"lexer grammar L; OpenBrace : '{' {open();} ; HoleEnd : {atMark()}? '}' {unmark();} -> popMode ;
        CloseBrace : '}' {close();} ; Let : 'let' {isStrict()}? ; Word : [a-z]+ ; Semi : ';' ;
        Text : '\'' ~['\n]* '\'' {text();} ; Pattern : '/' [a-z]+ {operandNext()}? '/' ; Slash : '/' ;
        Tick : '`' -> pushMode(T) ; Skipped : ([ \n] | '/*' .*? '*/') -> skip ;
        mode T; End : '`' -> type(Tick), popMode ; Hole : '${' {mark();} -> pushMode(DEFAULT_MODE) ; Atom : . ;";
    let hooks = r#"[predicates]
        "operandNext()" = { not = { token = -1, is = ["Word"] } }
        "atMark()" = { at_mark = true }
        "isStrict()" = { flag = true }
        [actions]
        "open()" = { do = ["open", "enter"] }
        "close()" = { do = ["close", "leave"] }
        "mark()" = { do = ["open", "mark"] }
        "unmark()" = { do = ["unmark", "close"] }
        "text()" = { do = ["raise"], if = { token = -1, is = ["OpenBrace"] } }"#;
    let parser = "parser grammar P; options { tokenVocab = L; } s : .*? EOF ;";
    let generate = |rng: &mut Rng| {
        let mut sample = Sample::default();
        (0..3).for_each(|_| scoped(rng, &mut sample, 4, false));
        (sample.0, sample.1)
    };
    check(&load(&[("L.g4", lexer), ("P.g4", parser), ("P.toml", hooks)]).unwrap(), generate, kinds);
}

#[test]
fn a_saved_text_and_a_look_ahead_cross_pieces() {
    let generate = |rng: &mut Rng| {
        let mut sample = Sample::default();
        for _ in 0..20 {
            let quote = pick(rng, &["$a$", "$bc$"]);
            sample.add(&format!("1. 2..3 {quote}"), "REAL DIGIT RANGE DIGIT QUOTE");
            (0..rng.usize(..20)).for_each(|_| sample.add("$x$ ", "C C C C"));
            sample.add(quote, "UNQUOTE");
        }
        (sample.0, sample.1)
    };
    check(&load(STATEFUL.0).unwrap(), generate, kinds);
}

/// Nested conditionals around declarations. `active` gets those that are parsed.
fn conditional(rng: &mut Rng, depth: usize, text: &mut String, active: &mut Vec<String>) {
    for _ in 0..rng.usize(..5) {
        let mut branch = |rng: &mut Rng, text: &mut String, directive: &str, is_active: bool| {
            *text += directive;
            let mut inactive = Vec::new();
            conditional(rng, depth - 1, text, if is_active { active } else { &mut inactive });
        };
        match rng.u8(..if depth > 0 { 5 } else { 1 }) {
            1 => {
                branch(rng, text, "#if 0\n", false);
                branch(rng, text, "#else\n", true);
                *text += "#endif\n";
            }
            2 => {
                branch(rng, text, "#ifdef A\n", true);
                branch(rng, text, "#elif 0\n", false);
                *text += "#endif\n";
            }
            3 => {
                branch(rng, text, "#if B\nnamespace a {\n", true);
                branch(rng, text, "#else\nnamespace b {\n", false);
                *text += "#endif\n}\n";
            }
            _ => {
                let number = text.len().to_string();
                *text += &format!("int a = {number};\n");
                active.push(number);
            }
        }
    }
}

#[test]
fn conditionals_span_pieces() {
    let generate = |rng: &mut Rng| {
        let (mut text, mut active) = Default::default();
        (0..3).for_each(|_| conditional(rng, 3, &mut text, &mut active));
        (text, active)
    };
    check(&Grammar::bundled("cuda").unwrap(), generate, |parser, text| {
        texts_of_nodes(parser, text, "NUMBER")
    });
}

#[test]
fn imports_reach_every_piece() {
    let generate = |rng: &mut Rng| {
        let name = |rng: &mut Rng| String::from_iter([rng.char('a'..='e'), rng.char('a'..='j')]);
        let (mut text, mut imported) = (String::from("use ("), HashSet::new());
        for _ in 0..25 {
            let (own, other) = (name(rng), name(rng));
            text +=
                &if rng.bool() { format!("\"x/{own}\" ") } else { format!("{own} \"{other}\" ") };
            imported.insert(own);
        }
        let names: Vec<_> = (0..100).map(|_| name(rng)).collect();
        text += &format!(") {}", names.join(" "));
        (text, names.into_iter().filter(|name| imported.contains(name)).collect())
    };
    check(&load(IMPORTING.0).unwrap(), generate, |parser, text| {
        texts_of_nodes(parser, text, "package")
    });
}
