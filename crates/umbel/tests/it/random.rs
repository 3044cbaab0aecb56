//! Random grammars against two reference parsers that share nothing with Umbel.

use crate::{grammar, load, plain, seeds, shown};
use umbel::unstable::Tuning;
use umbel::{Count, Device, Error, Grammar, Options, Parser};
use umbel_testkit::{RandomGrammar, Rng, Verdict, pick};

/// A parser that leaves a text to the search from the top after so many steps of GLR.
fn searching_after(steps: u64, grammar: &Grammar) -> Parser {
    let tuning = Tuning { steps_before_chart: Some(steps), ..Tuning::default() };
    let options = Options::default().device(Device::Cpu).threads(1).tuning(tuning);
    Parser::with_options(grammar, options).unwrap()
}

#[test]
fn trees_errors_and_expected_tokens_match_backtracking() {
    compare_with_backtracking(RandomGrammar::for_antlr, plain);
}

#[test]
fn the_search_from_the_top_matches_backtracking() {
    for generate in [RandomGrammar::for_antlr, RandomGrammar::with_brackets] {
        compare_with_backtracking(generate, |grammar| searching_after(0, grammar));
    }
}

/// What a parser makes of a text, in the form that the backtracking parser gives.
pub fn verdict(parser: &Parser, text: &[u8]) -> Verdict {
    match parser.parse(text) {
        Err(Error::Syntax(error)) => {
            let literals = error.expected.iter().filter(|name| name.starts_with('\''));
            let mut letters: Vec<_> = literals.map(|it| it.as_bytes()[1]).collect();
            letters.sort_unstable();
            Verdict::Error(error.span.start, letters)
        }
        result => Verdict::Tree(result.unwrap().to_string()),
    }
}

fn compare_with_backtracking(
    generate: fn(&mut Rng) -> RandomGrammar,
    parser_for: impl Fn(&Grammar) -> Parser,
) {
    let mut n_compared = 0;
    for mut rng in seeds(1200) {
        let random = generate(&mut rng);
        let parser = parser_for(&grammar(&random.to_string()));
        for text in random.texts(&mut rng, 12, 12) {
            let Some(expected) = random.backtrack(&text) else { continue };
            let actual = verdict(&parser, &text);
            assert_eq!(actual, expected, "{} with\n{random}", String::from_utf8_lossy(&text));
            n_compared += 1;
        }
    }
    assert!(n_compared > 5 * seeds(1200).count());
}

#[test]
fn any_context_free_grammar_accepts_exactly_its_language() {
    for mut rng in seeds(1200) {
        let random = RandomGrammar::any(&mut rng);
        let parser = plain(&grammar(&random.to_string()));
        for text in random.texts(&mut rng, 8, 14) {
            let context = format!("{} with\n{random}", String::from_utf8_lossy(&text));
            match parser.parse(&text) {
                Err(Error::Syntax(_)) => assert!(!random.derives(&text), "rejected {context}"),
                Err(error) => panic!("{error} on {context}"),
                Ok(tree) => {
                    assert!(random.derives(&text), "accepted {context}");
                    let leaves: Vec<u8> = tree
                        .walk()
                        .filter(|node| node.is_token())
                        .flat_map(|node| node.bytes())
                        .copied()
                        .collect();
                    assert_eq!(leaves, text, "{context}");
                    crate::api::assert_consistent(&tree);
                }
            }
        }
    }
}

/// The forest is built with no memo, no pruning and none of the tables' shortcuts.
#[test]
fn shortcuts_through_long_conflicts_keep_the_preferred_tree() {
    let tuning = Tuning { is_hasty: true, ..Tuning::default() };
    let hasty =
        Parser::with_options(&grammar("grammar G; s : ;"), Options::default().tuning(tuning))
            .unwrap();
    let starts = [
        "s : r0+ EOF ;",
        "s : t* EOF ; t : 'e'? r0+ 'd'* | 'd' ;",
        "s : t* EOF ; t : r0+? | 'e' t* ;",
        "s : t+ EOF | 'e' t EOF ; t : 'e' 'e'? r0* | r0 'd'? r0+ ;",
    ];
    let mut n_compared = 0;
    for mut rng in seeds(700) {
        let random = RandomGrammar::for_antlr(&mut rng);
        let source = random.to_string().replace("s : r0 EOF ;", pick(&mut rng, &starts));
        let (grammar, mut text) = (grammar(&source), Vec::new());
        for _ in 0..7 {
            text.extend(random.sentence(&mut rng, 5).unwrap_or_default());
            text.extend(pick(&mut rng, &[None, None, None, Some(b'd'), Some(b'e')]));
            // Where a rule derives itself, no tree is the smallest.
            if matches!(plain(&grammar).count(&text), Ok(Count::Infinite)) {
                break;
            }
            let expected =
                plain(&grammar).forest(&text).map(|it| it.trees().next().unwrap().to_string());
            let expected = expected.unwrap_or_else(|error| error.to_string());
            let actual = shown(hasty.for_grammar(&grammar).parse(&text));
            assert_eq!(actual, expected, "{} with\n{source}", String::from_utf8_lossy(&text));
            n_compared += 1;
        }
    }
    assert!(n_compared > 3 * seeds(700).count());
}

/// Each random grammar is set in rules that have what it lacks. In a pattern, `r` stands for one of its sentences, and
/// `w` for a token too long for its code.
#[test]
fn the_search_from_the_top_matches_glr() {
    const HOOKS: &str = r#"[predicates]
        "beforeB()" = { token = 2, is = ["B"] }
        "afterA()" = { token = -1, is = ["A"] }"#;
    let settings: [(&str, &[&str]); 7] = [
        // Brackets, as whole rules and within one.
        (
            "s : t* EOF ; t : '(' t* ')' 'd' | u | '(' (t | 'e')* ')' ; u : '(' r0 (',' r0)* ')' | r0 ';' | W ; W : 'w'+ ;",
            &["(r,r)", "((r)d)", "(r;e(r))", "r;", "w", "(w(r;)d)"],
        ),
        // The end of the input, more than once and in a set.
        ("s : t+ end EOF ; t : 'e' r0 end | r0 (';' | EOF) end? ; end : ';' | EOF ;", &["er", "r;", "er;", ";"]),
        (
            "s : t* EOF ; t : {beforeB()}? r0 'd' | 'e' r0 end | r0 ';' ; end : ';' | {afterA()}? | {!beforeB()}? 'd' ;",
            &["rd", "er", "erd", "r;"],
        ),
        // More paths than are spelled out, so that groups have an empty path among the others.
        (
            "s : t* EOF ; t : 'e' 'a'? 'b'?? ('c' | | r0) 'a'?? ('b' | | 'a') r0?? 'c'? ('d' | | 'e') ;",
            &["e", "eab", "er", "ecard", "eaa", "ebrc"],
        ),
        (
            "s : t* EOF ; t : ('e' | 'e' 'e' | 'd' | 'd' 'd' | 'e' 'd' | 'd' 'e' | 'e' r0 | 'd' r0 | ';' | ';' r0 | ',' | ',' r0 | 'd' ',')
             (x | | y) ; x : 'a' | 'e' ; y : 'b' | 'd' | 'a' ;",
            &["e", "ea", "eb", "dr", "ed", ";ra"],
        ),
        // End tags that are owed.
        ("s : t* EOF ; t : '(' (t* ')' ';')? | r0 ',' ;", &["((((((", "(((((r,", ");", "((((((r,);"]),
        ("s : t*? r0 EOF | t+ 'e' ; t : 'e' r0+? | 'd' ;", &["er", "err", "d", "r"]),
    ];
    let (mut n_trees, mut n_errors) = (0, 0);
    for mut rng in seeds(700) {
        let (random, (rules, patterns)) =
            (RandomGrammar::for_antlr(&mut rng), pick(&mut rng, &settings));
        let source = random.to_string().replace("s : r0 EOF ;", rules);
        let grammar = match rules.contains('{') {
            true => load(&[("Random.g4", &source), ("Random.toml", HOOKS)]).unwrap(),
            false => grammar(&source),
        };
        let parsers = [0, u64::MAX].map(|steps| searching_after(steps, &grammar));
        for _ in 0..10 {
            let mut text = Vec::new();
            for letter in
                (0..rng.u8(1..5)).map(|_| pick(&mut rng, patterns)).collect::<String>().bytes()
            {
                match letter {
                    b'r' => text.extend(random.sentence(&mut rng, 5).unwrap_or_default()),
                    b'w' => text.extend([b'w'; 300]),
                    _ => text.extend((rng.u8(..40) > 0).then_some(letter)),
                }
            }
            let [searched, expected] = parsers.each_ref().map(|parser| match parser.parse(&text) {
                Err(Error::Syntax(error)) => Err(error),
                result => Ok(result
                    .map(|it| (it.to_string(), it.node_count(), it.token_count()))
                    .unwrap()),
            });
            assert_eq!(searched, expected, "{} with\n{source}", String::from_utf8_lossy(&text));
            *if expected.is_ok() { &mut n_trees } else { &mut n_errors } += 1;
        }
    }
    assert!(n_trees.min(n_errors) > seeds(700).count());
}
