//! Nodes, positions, errors and streams.

use crate::{bundled, grammar, plain, seeds, shown};
use umbel::{Error, Grammar, Input, Options, Parser, Position, Tree};

/// Every way of getting at a node agrees with every other.
pub fn assert_consistent(tree: &Tree) {
    let (mut pending, mut walk) = (vec![tree.root()], tree.walk());
    while let Some(node) = walk.next() {
        let mut own_walk = node.walk();
        own_walk.next();
        for place in [walk.place(), own_walk.place()] {
            assert_eq!(place, (node.span(), node.position()));
        }
        assert_eq!(pending.pop(), Some(node));
        assert!(node.children().all(|child| child.parent() == Some(node)));
        pending.extend(node.children().rev());

        let spans: Vec<_> = node.walk().filter(|it| it.is_token()).map(|it| it.span()).collect();
        match spans.first().zip(spans.last()) {
            Some((first, last)) => assert_eq!(node.span(), first.start..last.end),
            None => assert!(node.span().is_empty()),
        }
        let before = String::from_utf8_lossy(&tree.source()[..node.span().start]);
        let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
        assert_eq!(
            node.position(),
            Position { line: before.matches('\n').count() as u32 + 1, column }
        );
    }
    assert!(pending.is_empty() && tree.root().parent().is_none());
    assert_eq!(tree.walk().count() as u64, tree.node_count());
    assert_eq!(
        tree.walk().filter(|node| node.is_token() && node.kind() != "EOF").count() as u64,
        tree.token_count()
    );
}

#[test]
fn nodes_agree_with_each_other() {
    for mut rng in seeds(12) {
        assert_consistent(&bundled("sysy").parse(umbel_testkit::sysy_program(&mut rng)).unwrap());
        assert_consistent(&bundled("json").parse(umbel_testkit::json_document(&mut rng)).unwrap());
    }
    let far_apart = format!("int a;/*{}*/ int b;", "é\n ".repeat(5000));
    assert_consistent(&bundled("sysy").parse(far_apart).unwrap());
    let empties = format!("grammar G; s : {0} 'a' {0} 'b' {0} ; e : ;", "e ".repeat(300));
    assert_consistent(&plain(&grammar(&empties)).parse("ab").unwrap());
}

#[test]
fn a_rule_with_no_tokens_stands_at_the_next_one() {
    let tree = plain(&grammar("grammar G; s : 'a' e 'b' e ; e : ; S : ' ' -> skip ;"))
        .parse("a  b ")
        .unwrap();
    assert_eq!(
        tree.root().children().map(|node| node.span()).collect::<Vec<_>>(),
        [0..1, 3..3, 3..4, 5..5]
    );
}

#[test]
fn tokens_of_every_length_keep_their_text() {
    for len in (250..262).chain([70_000]) {
        let name = "x".repeat(len);
        let tree =
            bundled("sysy").parse(format!("int {name}, {name}y; void {name}() {{}}")).unwrap();
        let names: Vec<_> = tree
            .walk()
            .filter(|node| node.kind() == "Ident")
            .map(|node| node.bytes().len())
            .collect();
        assert_eq!(names, [len, len + 1, len]);
        assert_consistent(&tree);
    }
}

#[test]
fn a_walk_can_skip_children() {
    let tree = bundled("json").parse("[[1], 2]").unwrap();
    let (mut walk, mut seen) = (tree.walk(), Vec::new());
    while let Some(node) = walk.next() {
        seen.push(format!("{}{}", walk.depth(), node.kind()));
        if walk.depth() == 3 {
            walk.skip_children();
        }
    }
    assert_eq!(
        seen.join(" "),
        "0document 1value 2array 3LeftBracket 3value 3Comma 3value 3RightBracket 1EOF"
    );
}

#[test]
fn errors_name_the_place_and_what_was_expected() {
    let cases: [(&[u8], &str); 9] = [
        (b"int a\nint b;", "2:1: expected '=', ';', ',', '(' or '[', found `int`"),
        (b"int f() {} }", "1:12: expected 'int', 'float', 'void', 'const' or EOF, found `}`"),
        (b"const", "1:6: expected 'int' or 'float', found the end of the input"),
        (
            "/* 日本 */ const @".as_bytes(),
            "1:16: expected 'int' or 'float', found `@`, which starts no valid token",
        ),
        (
            b"\xef\xbb\xbfvoid \x1b",
            "1:6: expected Ident, found `\\u{1b}`, which starts no valid token",
        ),
        (b"/* \xff\xfe */\r\nvoid 1", "2:6: expected Ident, found `1`"),
        (
            b"void \x97\x97",
            "1:6: expected Ident, found bytes that are not UTF-8; name the file's encoding",
        ),
        (
            b"void\xc2\xa0f",
            "1:5: expected Ident, found `\u{a0}` (U+00A0), which starts no valid token",
        ),
        (b"\xff\xfei\0n\0t\0", "1:4: expected Ident, found the end of the input"),
    ];
    for (text, expected) in cases {
        assert_eq!(shown(bundled("sysy").parse(text)), expected);
    }
}

#[test]
fn a_diagnostic_shows_the_line_and_clips_a_huge_one() {
    let render = |text: &str| match bundled("json").parse(text) {
        Err(Error::Syntax(error)) => error.diagnostic.with_path("a.json".as_ref()).render(false),
        other => panic!("{other:?}"),
    };
    let expected = "error: expected ':', found `true`\n --> a.json:2:7\n  |\n2 |  {\"a\" true}\n  |       ^^^^";
    assert_eq!(render("[\r\n {\"a\" true}\r\n]"), expected);
    let huge = render(&format!("[{0} x {0}]", "1,".repeat(50_000)));
    assert!(huge.len() < 600 && huge.contains("a.json:1:100003\n"), "{huge}");
}

#[test]
fn a_byte_order_mark_is_skipped_unless_the_grammar_matches_it() {
    let tree = bundled("json").parse("\u{feff}1").unwrap();
    assert_eq!((tree.root().span(), tree.root().position().column), (3..4, 1));
    let own = plain(&grammar(r"grammar G; s : '\uFEFF' 'a' ;"));
    assert_eq!(shown(own.parse("\u{feff}a")), "(s \u{feff} a)");
}

#[test]
fn a_stream_keeps_its_order_and_stops_when_the_sink_fails() {
    let parser =
        Parser::with_options(&Grammar::bundled("json").unwrap(), Options::default().threads(3))
            .unwrap();
    let endless = (0u64..).map(|number| (number, Input::from(number.to_string())));
    let mut next = 0;
    let read =
        |key, tree: Result<Tree, Error>| (key, tree.unwrap().root().text().parse::<u64>().unwrap());
    let result = parser.parse_each(endless, read, |pair| {
        assert_eq!(pair, (next, next));
        next += 1;
        if next < 50_000 { Ok(()) } else { Err("enough") }
    });
    assert_eq!(result, Err("enough"));
}

#[test]
fn trees_outlive_their_parser_and_cross_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.json");
    std::fs::write(&path, format!("[{}0]", "1234567,".repeat(600_000))).unwrap();
    let tree = Parser::new(&Grammar::bundled("json").unwrap()).parse(Input::file(path)).unwrap();
    let n_numbers =
        std::thread::spawn(move || tree.walk().filter(|node| node.kind() == "Number").count());
    assert_eq!(n_numbers.join().unwrap(), 600_001);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(umbel::MAX_INPUT_BYTES + 1).unwrap();
    assert!(matches!(bundled("json").check(Input::file(file.path())), Err(Error::Limit(_))));
}
