//! Conflicts step over groups of brackets, which changes no tree and no error.

use crate::lanes::dump;
use crate::random::verdict;
use crate::{grammar, plain, seeds};
use umbel::unstable::{Tuning, has_brackets};
use umbel::{Device, Error, Grammar, Options, Parser};
use umbel_testkit::{RandomGrammar, Rng, pick};

/// A parser for which even small groups may be large.
pub fn strained(rng: &mut Rng, grammar: &Grammar, device: Device) -> Parser {
    let tuning = Tuning {
        large_group: pick(rng, &[None, Some(1), Some(3), Some(8)]),
        piece_bytes: pick(rng, &[None, None, Some(3), Some(16)]),
        batch_bytes: pick(rng, &[None, None, Some(400)]),
        cell_len: pick(rng, &[None, Some(1), Some(4), Some(16)]),
        item_work_limit: pick(rng, &[None, None, Some(0), Some(40)]),
        arena_bytes: pick(rng, &[None, None, Some(1024)]),
        is_hasty: rng.bool(),
        ..Tuning::default()
    };
    Parser::with_options(
        grammar,
        Options::default().device(device).threads(rng.usize(1..3)).tuning(tuning),
    )
    .unwrap()
}

#[test]
fn trees_errors_and_expected_tokens_match_backtracking() {
    let (mut n_compared, mut n_with_brackets) = (0, 0);
    for mut rng in seeds(1200) {
        let random = RandomGrammar::with_brackets(&mut rng);
        let grammar = grammar(&random.to_string());
        let parser = strained(&mut rng, &grammar, Device::Cpu);
        n_with_brackets += usize::from(has_brackets(&grammar));
        for text in random.texts(&mut rng, 20, 24) {
            let Some(expected) = random.backtrack(&text) else { continue };
            // The memo has learned more each time.
            for _ in 0..3 {
                let actual = verdict(&parser, &text);
                assert_eq!(actual, expected, "{} with\n{random}", String::from_utf8_lossy(&text));
            }
            n_compared += 1;
        }
    }
    assert!(n_compared > 5 * seeds(1200).count() && n_with_brackets > seeds(1200).count() / 4);
}

/// Long lists of sentences, some within brackets. The forest is built with no classes, no memo and no pruning.
pub fn check_long_texts(device: Device) {
    let starts = [
        "s : t* EOF ; t : r0 ';' | '(' t* ')' ;",
        "s : t* EOF ; t : '(' (r0 ';')* ')' | '(' t* ')' | r0 ';' | '(' t* ')' ';' ;",
        "s : t* EOF ; t : u '(' t* ')' 'c'? | v '(' (r0 ';')+ ')' | r0 ';' | '(' t+ ')' ; u : 'a'? ; v : 'a'? ;",
    ];
    for mut rng in seeds(150) {
        let random = RandomGrammar::with_brackets(&mut rng);
        let source = random.to_string().replace("s : r0 EOF ;", pick(&mut rng, &starts));
        let (grammar, mut items) = (grammar(&source), Vec::<Vec<u8>>::new());
        for _ in 0..rng.usize(1..60) {
            items.extend(random.sentence(&mut rng, 8).map(|it| [&it[..], b";"].concat()));
            if rng.u8(..4) == 0 && !items.is_empty() {
                let inner = items.split_off(rng.usize(..items.len())).concat();
                items.push([b"(", &inner[..], b")"].concat());
            }
        }
        let mut texts = vec![items.concat(); 3];
        for text in &mut texts[1..] {
            text.insert(rng.usize(..=text.len()), pick(&mut rng, b"abc()[];"));
        }
        let parser = strained(&mut rng, &grammar, device);
        for (text, result) in texts.iter().zip(parser.parse_batch(&texts)) {
            let context = format!("{} with\n{source}", String::from_utf8_lossy(text));
            let preferred =
                plain(&grammar).forest(text).map(|it| it.trees().next().unwrap().to_string());
            let shown = result.as_ref().map(ToString::to_string).map_err(ToString::to_string);
            assert_eq!(shown, preferred.map_err(|it| it.to_string()), "{context}");
            assert!(dump(result) == dump(plain(&grammar).parse(text)), "{context}");
        }
    }
}

#[test]
fn long_texts_get_the_forests_first_tree() {
    check_long_texts(Device::Cpu);
}

/// The steps that are left allow no GLR over the contents of a group.
fn frugal(source: &str) -> Parser {
    let options = Options::default().device(Device::Cpu).threads(1).max_steps(1);
    Parser::with_options(&grammar(source), options).unwrap()
}

const TWO_BODIES: &str = "grammar G; s : t* EOF ;
    t : 'f' '{' t* '}' | 'f' ';'? | '{' (t | 'k' ':')* '}' | e ';'? ;
    e : e '+' e | 'x' | '+' e | e '(' e ')' | '(' e ')' ;";

#[test]
fn a_conflict_around_a_long_body_costs_what_the_body_does() {
    let (parser, body) = (frugal(TWO_BODIES), "x(x+x)+x;".repeat(100_000));
    let kinds = |text: &str| {
        let tree = parser.parse(text).unwrap();
        tree.root().children().map(|it| it.kind().to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kinds(&format!("f{{{body}}}")), "t EOF");
    assert_eq!(kinds(&format!("f{{{body}k:}}")), "t t EOF");
    for (end, n_fitting) in [("k:)", 2), ("k}", 1), ("x+", 2)] {
        let Err(Error::Syntax(error)) = parser.check(format!("f{{{body}{end}")) else { panic!() };
        assert_eq!(error.span.start, 2 + body.len() + n_fitting);
    }
}

/// Each statement has two readings from its first token on, so each conflict runs into the next.
#[test]
fn conflicts_that_overlap_are_settled_one_by_one() {
    let source = "grammar G; s : t* EOF ; t : u 'x' '=' 'x' ';'? | v 'x' '=' 'x' ';'? | ';' ; u : 'a'? ; v : 'b'? ;";
    let tree = frugal(source).parse("x=x;".repeat(100_000)).unwrap();
    assert_eq!(tree.walk().filter(|node| node.kind() == "u").count(), 100_000);
}

#[test]
fn an_error_deep_within_presumed_groups_is_found_once() {
    let text = format!("{}k+{}", "f{".repeat(20_000), "}".repeat(20_000));
    let Err(Error::Syntax(error)) = frugal(TWO_BODIES).check(&text) else { panic!() };
    assert_eq!((error.span.start, &error.expected[..]), (40_001, &["':'".to_owned()][..]));
}

#[test]
fn one_conflict_can_hold_many_groups_of_the_second_class() {
    let source = "grammar G; s : (p+ 'x' | q+ 'y') EOF ; p : '(' 'a' ')' | '(' 'b' ')' ; q : '(' ('a' | s) ')' | '(' 'b' ')' ;";
    let tree = plain(&grammar(source)).parse("(b)".repeat(50_000) + "y").unwrap();
    assert_eq!(tree.walk().filter(|node| node.kind() == "q").count(), 50_000);
}
