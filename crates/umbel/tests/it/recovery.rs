//! Going on after errors.

use crate::{bison, bundled, grammar, plain, seeds, shown};
use umbel::{Error, Parser, Tree};
use umbel_testkit::{RandomGrammar, damage, json_document, pick, sysy_program};

fn messages(tree: &Tree) -> Vec<String> {
    tree.errors().iter().map(ToString::to_string).collect()
}

/// The tree has each byte of each token once and in order, and the first error is the one that is found without recovery.
fn assert_sound(parser: &Parser, text: &[u8], context: &str) {
    let context = format!("{:?} with {context}", String::from_utf8_lossy(text));
    let tree = parser.recovering().parse(text).unwrap();
    match parser.parse(text) {
        Ok(strict) => assert_eq!(
            (strict.to_string(), 0),
            (tree.to_string(), tree.errors().len()),
            "{context}"
        ),
        Err(Error::Syntax(error)) => {
            let parts =
                |it: &umbel::SyntaxError| (it.to_string(), it.span.clone(), it.expected.clone());
            assert_eq!(parts(&error), parts(&tree.errors()[0]), "{context}")
        }
        Err(error) => panic!("{error} on {context}"),
    }
    let leaves = tree
        .walk()
        .filter(|it| it.is_token() && !it.span().is_empty() && it.kind() != "<unmatched>");
    let (tokens, extras) = (parser.lex(text, false).unwrap(), tree.extras());
    let covered: Vec<_> = leaves.flat_map(|it| it.span()).collect();
    let is_kept =
        |at| covered.binary_search(&at).is_ok() || extras.iter().any(|it| it.span.contains(&at));
    assert!(
        covered.is_sorted_by(|a, b| a < b) && tokens.iter().flat_map(|it| it.span).all(is_kept),
        "{context}"
    );
    assert_eq!(tree.node_count(), tree.walk().count() as u64, "{context}");
    let is_nested = |node: umbel::Node| node.children().all(|child| child.parent() == Some(node));
    assert!(tree.walk().all(is_nested), "{context}");
}

#[test]
fn trees_of_damaged_files_cover_their_text() {
    for (name, generate) in [
        ("sysy", sysy_program as fn(&mut _) -> _),
        ("json", json_document),
        ("cuda", crate::cuda::program),
    ] {
        let parser = bundled(name);
        for mut rng in seeds(150) {
            let mut text = generate(&mut rng).into_bytes();
            for _ in 0..rng.usize(1..4) {
                text = damage(&mut rng, &text);
            }
            assert_sound(&parser, &text, name);
        }
    }
}

#[test]
fn any_grammar_recovers() {
    for mut rng in seeds(200) {
        let random = RandomGrammar::any(&mut rng);
        let Ok(loaded) = umbel::Grammar::from_source(&random.to_string()) else { continue };
        for text in random.texts(&mut rng, 12, 14) {
            assert_sound(&plain(&loaded), &text, &random.to_string());
        }
    }
}

/// The texts are long enough for the parse to pause between errors, often in a conflict that lasts to the end.
#[test]
fn long_texts_with_open_conflicts_are_repaired() {
    let starts = ["s : (r0 ';')* EOF ;", "s : (x* 'x' | y* 'y') EOF ; x : r0 ';' ; y : r0 ';' ;"];
    for mut rng in seeds(200) {
        let (random, start) = (RandomGrammar::with_brackets(&mut rng), rng.usize(..starts.len()));
        let source = random.to_string().replace("s : r0 EOF ;", starts[start]);
        let (parser, mut text) = (plain(&grammar(&source)), Vec::new());
        for sentence in (0..150).filter_map(|_| random.sentence(&mut rng, 8)) {
            text.extend(sentence.into_iter().chain(*b";"));
        }
        text.extend((start == 1).then_some(b'y'));
        for _ in 0..rng.usize(1..4) {
            text.insert(rng.usize(..=text.len()), pick(&mut rng, b"abc()[];"));
        }
        assert_sound(&parser, &text, &source);
        let tree = parser.recovering().parse(&text).unwrap();
        assert!(tree.root().children().any(|it| it.kind() == "EOF"), "{tree} with {source}");
    }
}

#[test]
fn each_error_is_reported_once_and_shown_in_the_tree() {
    let parser = plain(&grammar(
        "grammar G; s : d* EOF ; d : W '=' W ';' ; W : [a-z]+ ; S : [ \\n] -> skip ;",
    ))
    .recovering();
    let tree = parser.parse("a = b\nc = d;\ne = = f;\ng = h;").unwrap();
    assert_eq!(
        tree.to_string(),
        "(s (d a = b <missing ';'>) (d c = d ;) (d e = (ERROR =) f ;) (d g = h ;) <EOF>)"
    );
    assert_eq!(messages(&tree), ["2:1: expected ';', found `c`", "3:5: expected W, found `=`"]);
    assert_eq!(tree.walk().filter(|it| it.is_missing()).map(|it| it.span()).next(), Some(5..5));
    assert_eq!(tree.walk().filter(|it| it.is_error()).map(|it| it.span()).next(), Some(17..18));

    let Err(Error::Syntax(first)) = parser.check(tree.source()) else { panic!("it is invalid") };
    assert_eq!(first.later, tree.errors()[1..]);
}

#[test]
fn indentation_shows_which_bracket_is_not_closed() {
    let text = "void f() {\n  if (a) {\n    b = 1;\n  c = 2;\n}\nvoid g() {\n}\n";
    let tree = bundled("sysy").recovering().parse(text).unwrap();
    let [error] = tree.errors() else { panic!("{:?}", messages(&tree)) };
    let (note, place) = error.diagnostic.note().unwrap();
    assert_eq!((error.position.line, note, place.line), (6, "this bracket is not closed", 2));
    assert_eq!(tree.root().children().filter(|it| it.kind() == "funcDef").count(), 2);
}

#[test]
fn bisons_error_rules_are_taken() {
    let parser = bison("%% s : %empty | s l ; l : 'a' 'b' ';' | error ';' ;").recovering();
    assert_eq!(
        shown(parser.parse("ab;aaa;ab;")),
        "(s (s (s s (l a b ;)) (l (ERROR a a a) ;)) (l a b ;))"
    );
    assert_eq!(parser.parse("aa;ab;b;").unwrap().errors().len(), 2);
}

#[test]
fn endless_errors_end_with_a_last_message() {
    let text = "int f() { a = 1 b = 2; }\n".repeat(3000);
    let tree = bundled("sysy").recovering().parse(&text).unwrap();
    assert_eq!(tree.errors().len(), 1001);
    assert!(messages(&tree)[1000].contains("too many errors"));
    assert_eq!(tree.root().span(), 0..text.len());
}

#[test]
fn a_repair_does_not_swallow_the_next_error() {
    let text = "\"x\"(%0 : () -> ()\n\"b\"() : () -> ()\n\"b\"() : () -> foo\n\"c\"() : () -> ()\n";
    let tree = bundled("mlir").recovering().parse(text).unwrap();
    assert_eq!(tree.errors().iter().map(|it| it.position.line).collect::<Vec<_>>(), [1, 3]);
}

#[test]
fn closed_brackets_get_no_blame() {
    let tree = bundled("json").recovering().parse("[[1,2,],]").unwrap();
    assert!(tree.errors().iter().all(|it| it.diagnostic.note().is_none()));
}

fn error_lines(parser: &Parser, text: &str) -> Vec<u32> {
    parser.recovering().parse(text).unwrap().errors().iter().map(|it| it.position.line).collect()
}

#[test]
fn a_skipped_bracket_with_no_partner_hides_no_later_error() {
    let text = "int a;\n) ) = = ( ( 1 2;\nint b;\nint c;\nint d = = 1;\nint e;\n";
    assert_eq!(error_lines(&bundled("sysy"), text), [2, 5]);
    assert_eq!(error_lines(&bundled("sysy"), &text.repeat(2)), [2, 5, 8, 11]);
}

#[test]
fn a_right_bracket_is_not_dropped_to_get_past_a_later_error() {
    let parser = plain(&grammar(
        r"grammar G; s : (Name group)* EOF ; group : '(' (Name | '@' | group)* ')' ;
        Name : [a-z]+ ; Space : [ \n]+ -> skip ;",
    ));
    let text = "set(a b)\n@\nset(c d)\nset(e f)\n@\nset(g h)\nset(i j)\n";
    assert_eq!(error_lines(&parser, text), [2, 5]);
}
