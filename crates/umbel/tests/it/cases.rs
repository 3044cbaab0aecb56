//! Small grammars with the tree that ANTLR gives.

use crate::{bundled, plain};
use umbel::{Error, Escape, Grammar};

#[test]
fn every_case_gives_antlrs_tree() {
    for line in include_str!("../cases/cases.tsv").lines().skip(1) {
        let [name, input, expected] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("bad row: {line}")
        };
        let grammar = Grammar::load(&[format!("tests/cases/{name}.g4")], Some("s")).unwrap();
        let actual = match plain(&grammar).parse(input) {
            Err(Error::Syntax(_)) => "error".to_owned(),
            result => result.unwrap().to_string(),
        };
        assert_eq!(actual, expected, "{name}");
    }
}

#[test]
fn the_sample_gives_its_outline() {
    let tree = bundled("sysy").parse(include_str!("../../../../samples/conv_pooling.sy")).unwrap();
    let mut outline = Vec::new();
    tree.root().write_outline(&mut outline, Escape::Whitespace).unwrap();
    assert_eq!(
        String::from_utf8(outline).unwrap(),
        include_str!("../../../../samples/conv_pooling.tree")
    );
}

#[test]
fn bundled_json_accepts_what_serde_json_accepts() {
    let parser = bundled("json");
    for mut rng in crate::seeds(400) {
        let valid = umbel_testkit::json_document(&mut rng);
        assert!(parser.check(&valid).is_ok());
        let damaged = umbel_testkit::damage(&mut rng, valid.as_bytes());
        let is_json =
            serde_json::from_str::<serde_json::Value>(&String::from_utf8_lossy(&damaged)).is_ok();
        assert_eq!(
            parser.check(&damaged).is_ok(),
            is_json,
            "{}",
            String::from_utf8_lossy(&damaged)
        );
    }
}
