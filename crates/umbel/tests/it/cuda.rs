//! The bundled CUDA C++.

use crate::{bundled, seeds, shown_tokens};
use umbel::{Node, Tree};
use umbel_testkit::{Rng, pick};

/// Each line is a valid file.
const VALID: &str = include_str!("../cuda/valid.txt");

/// A valid file, with directives and conditionals of each kind among its declarations.
pub fn program(rng: &mut Rng) -> String {
    let lines: Vec<_> = VALID.lines().collect();
    let item = |_| {
        let [one, other] = [(); 2].map(|()| pick(rng, &lines));
        match rng.u8(..8) {
            0 => format!("#ifdef A\n{one}\n#else\n{other}\n#endif\n"),
            1 => format!("#if 0\n) not code {{\n#endif\n{one}\n"),
            2 => format!("#if A\nnamespace a {{\n#else\nextern \"C\" {{\n#endif\n{one}\n}}\n"),
            4 => format!("#if A\nstruct S {{}}\n#else\nunion S {{}}\n#endif\n;{one}\n"),
            5 => "int a[][1] = {\n#if A\n{1}\n#else\n{2}\n#endif\n};\n".into(),
            3 => format!("#define A \\\n  1 /* two\n lines */\n{one}\n"),
            _ => format!("{one}\n"),
        }
    };
    (0..4).map(item).collect()
}

fn lexed(text: &str) -> String {
    let tokens = bundled("cuda").lex(text, false).unwrap();
    shown_tokens(&tokens, tokens.first_error().map(|error| error.to_string()))
}

fn first<'t>(tree: &'t Tree, kind: &str) -> Option<Node<'t>> {
    tree.walk().find(|node| node.kind() == kind)
}

#[test]
fn each_word_and_sign_has_its_name() {
    for line in include_str!("../cuda/tokens.txt").lines() {
        let (name, text) = line.split_once(' ').unwrap();
        assert_eq!(lexed(text), format!("{name}={text}"));
        if text.ends_with(|last: char| last.is_alphanumeric() || last == '_') {
            assert_eq!(lexed(&format!("{text}x")), format!("IDENTIFIER={text}x"));
        }
    }
}

#[test]
fn awkward_tokens_are_whole() {
    let cases: [(&str, &[&str]); 5] = [
        ("NUMBER", &["1'000'000", "0x1.8p-3f", "16x8", ".5e+3_km", "0b101ull"]),
        ("CHAR_LIT", &[r"'\''", "'ab'", r"u8'\x41'", r"L'\\'"]),
        ("STRING", &[r#"u8"a\"b""#, "\"a\\\nb\"", r#""a"_s"#, "R\"x(a)\"\n)x\"", r#"LR"(\)"sv"#]),
        ("IDENTIFIER", &["$a", "é1", r"\u00e9", "constexpr", "MACRO"]),
        ("PREPROCESSOR", &["#include <a>", "#define A \\\r\n 1", "# if /* a\n */ B", "#a \"/*\""]),
    ];
    for (name, texts) in cases {
        for text in texts {
            assert_eq!(lexed(&format!("{text}\n;")), format!("{name}={text} SEMICOLON=;"));
        }
    }
    assert_eq!(lexed("a // b \\\n c\n/* * / **/ d"), "IDENTIFIER=a IDENTIFIER=d");
    assert!(lexed("a /* b").ends_with("this comment is never closed"));
}

#[test]
fn valid_files_parse() {
    let parser = bundled("cuda");
    for text in VALID.lines().map(String::from).chain(seeds(50).map(|mut rng| program(&mut rng))) {
        parser.check(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
}

#[test]
fn bad_syntax_is_rejected_at_its_place() {
    let parser = bundled("cuda");
    for case in [
        "void f() { a = 1 ►b = 2; }",
        "void f() { if ►a) b; }",
        "void f() { g(a, ►; }",
        "void f() { k<<<►>>>(); }",
        "void f() { a = b > ►> c; }",
        "void f() { return; } ►}",
        "int a; ►#define B",
        "auto a = ►R\"x(never closed)y\";",
    ] {
        let text = case.replace('►', "");
        let Err(umbel::Error::Syntax(error)) = parser.check(&text) else { panic!("{case}") };
        assert_eq!(Some(error.span.start), case.find('►'), "{case}");
    }
}

#[test]
fn ambiguities_take_the_documented_reading() {
    let parser = bundled("cuda");
    for (statement, kind, is_there) in [
        ("a * b;", "variableDeclaration", true),
        ("a<b> c;", "variableDeclaration", true),
        ("f(x);", "variableDeclaration", false),
        ("T x(a);", "variableDeclaration", true),
        ("T x();", "localFunction", true),
        ("y = a<b>(c);", "templateArgumentList", true),
        ("y = a < b && c > (d);", "templateArgumentList", false),
        ("if (i < n >> 1);", "templateArgumentList", false),
        ("y = tid<blockDim.x>>1;", "templateArgumentList", false),
        ("y = (a)(b);", "castExpression", true),
        ("y = (a) * b;", "castExpression", false),
    ] {
        let text = format!("void f() {{ {statement} }}");
        assert_eq!(first(&parser.parse(&text).unwrap(), kind).is_some(), is_there, "{statement}");
    }
}

#[test]
fn a_launch_has_labelled_parts() {
    let tree = bundled("cuda").parse("void f() { k<A<B<C>>><<<n >> 1, 32>>>(x); }").unwrap();
    let launch = tree.walk().find(|node| node.label() == Some("KernelLaunch")).unwrap();
    assert_eq!(launch.field("callee").unwrap().text(), "k<A<B<C>>>");
    assert_eq!(launch.field("configuration").unwrap().field("grid").unwrap().text(), "n >> 1");
}

#[test]
fn unbalanced_branches_are_chosen_consistently() {
    let text =
        "#ifdef A\nvoid f() {\n#else\nvoid g() { {\n#endif\n#ifndef A\n} }\n#else\n}\n#endif\n";
    let tree = bundled("cuda").parse(text).unwrap();
    let extras = tree.extras();
    let inactive = extras.iter().filter(|extra| extra.kind == "inactive");
    let inactive: Vec<_> = inactive.map(|extra| (extra.position.line, extra.bytes)).collect();
    assert_eq!(inactive, [(4, &b"void g() { {"[..]), (7, b"} }")]);
    assert_eq!(extras.iter().filter(|extra| extra.kind == "PREPROCESSOR").count(), 6);
}

#[test]
fn every_kind_of_line_end_gives_the_same_tokens() {
    let text = "#pragma once\n// a \\\n b\nint a;\n";
    for line_end in ["\r\n", "\r"] {
        assert_eq!(lexed(&text.replace('\n', line_end)), lexed(text));
    }
}
