//! Random grammars against two reference parsers that share nothing with Umbel.

use crate::{grammar, plain, seeds};
use umbel::Error;
use umbel_testkit::{RandomGrammar, Verdict};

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
