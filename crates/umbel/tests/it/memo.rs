//! No result depends on which conflicts the parser has met before.

use crate::{grammar, plain, seeds, shown};
use umbel::unstable::Tuning;
use umbel::{Device, Options, Parser};
use umbel_testkit::{RandomGrammar, Rng, damage, pick};

/// Enough for the memo to learn the longest conflict here.
const N_PASSES: usize = 8;

fn assert_learning_changes_nothing(rng: &mut Rng, source: &str, texts: &[Vec<u8>]) {
    let expected: Vec<_> =
        texts.iter().map(|it| shown(plain(&grammar(source)).parse(it))).collect();
    let tuning = Tuning { is_hasty: rng.bool(), ..Tuning::default() };
    let options = Options::default().device(Device::Cpu).threads(1).tuning(tuning);
    let parser = Parser::with_options(&grammar(source), options).unwrap();
    for (text, expected) in texts.iter().zip(&expected) {
        for pass in 0..N_PASSES {
            let (actual, text) = (shown(parser.parse(text)), String::from_utf8_lossy(text));
            assert_eq!(actual, *expected, "pass {pass} on {text:?} with {source}");
        }
    }
}

#[test]
fn random_grammars_parse_alike_each_time() {
    for mut rng in seeds(60) {
        let random = RandomGrammar::any(&mut rng);
        let mut texts = random.texts(&mut rng, 4, 40);
        texts.extend(texts.clone().iter().map(|text| damage(&mut rng, text)));
        assert_learning_changes_nothing(&mut rng, &random.to_string(), &texts);
    }
}

#[test]
fn hidden_left_recursion_parses_alike_each_time() {
    let source = "grammar G; s : r EOF ; r : r 'c' r | 'e' r | 'd' | t ; t : t+ t | 'd' ;";
    for mut rng in seeds(6) {
        let text = |_| {
            let start = pick(&mut rng, &["", "e", "dc", "edce"]);
            format!("{start}{}", "d".repeat(rng.usize(1..9))).into_bytes()
        };
        let texts: Vec<_> = (0..12).map(text).collect();
        assert_learning_changes_nothing(&mut rng, source, &texts);
    }
}

/// The first token is read in two ways until the last, and the list between has conflicts of its own.
#[test]
fn long_conflicts_that_differ_late_are_told_apart() {
    let source = "grammar G; s : line* EOF ; line : p list 'x' | q list 'y' | q list 'x' ; p : 'a' ; q : 'a' ;
        list : '(' item* ')' ; item : u 'c' 'c' 'd' | v 'c' 'c' 'e' | 'c' | list ; u : 'b' ; v : 'b' ;";
    for mut rng in seeds(10) {
        let items = ["bccd", "bcce", "c", "(c)"];
        let start: String = (0..rng.usize(1..40)).map(|_| pick(&mut rng, &items)).collect();
        let mut text = |_| {
            let (item, end) = (pick(&mut rng, &items), pick(&mut rng, &["x", "y", "xa()y", "c"]));
            format!("a({start}{item}){end}").into_bytes()
        };
        let texts: Vec<_> = (0..10).map(&mut text).collect();
        assert_learning_changes_nothing(&mut rng, source, &texts);
    }
}
