//! Random grammars against two reference parsers that share nothing with Umbel.

use crate::{grammar, plain, seeds, shown};
use umbel::unstable::Tuning;
use umbel::{Count, Error, Options, Parser};
use umbel_testkit::{RandomGrammar, Verdict, pick};

#[test]
fn trees_errors_and_expected_tokens_match_backtracking() {
    let mut n_compared = 0;
    for mut rng in seeds(1200) {
        let random = RandomGrammar::for_antlr(&mut rng);
        let parser = plain(&grammar(&random.to_string()));
        for text in random.texts(&mut rng, 12, 12) {
            let Some(expected) = random.backtrack(&text) else { continue };
            let actual = match parser.parse(&text) {
                Err(Error::Syntax(error)) => {
                    let letters = error.expected.iter().filter(|name| name.starts_with('\''));
                    Verdict::Error(
                        error.span.start,
                        letters.map(|literal| literal.as_bytes()[1]).collect(),
                    )
                }
                result => Verdict::Tree(result.unwrap().to_string()),
            };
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
