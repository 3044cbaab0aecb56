//! The loader's settings, and the cache of built tables.

use crate::{plain, shown};
use std::fs;
use std::path::{Path, PathBuf};
use umbel::{Loader, Parser};

fn parser(loader: Loader, folder: &Path, source: &str) -> Parser {
    fs::write(folder.join("G.g4"), source).unwrap();
    plain(&loader.load(&[folder.join("G.g4")]).unwrap())
}

#[test]
fn code_can_be_ignored() {
    let source = "grammar G; options { superClass = B; } @members { int a; }
        s : e EOF ; e : e '+' e { add(); } | {p()}? N ; N : [0-9] {q()}? ;";
    let parser =
        parser(Loader::default().ignore_code(true), tempfile::tempdir().unwrap().path(), source);
    assert_eq!(shown(parser.parse("1+2+3")), "(s (e (e (e 1) + (e 2)) + (e 3)) <EOF>)");
}

#[test]
fn a_prefix_is_the_longest_that_the_start_rule_matches() {
    let source = "grammar G; s : t+ | 'z' EOF | 'z' ; t : 'a' ('b' 'c')? u ; u : ;";
    let parser =
        parser(Loader::default().prefix(true), tempfile::tempdir().unwrap().path(), source);
    let cases = [
        ("aabcab", "(s (t a u) (t a b c u) (t a u))"),
        ("a?a", "(s (t a u))"),
        ("z", "(s z <EOF>)"),
        ("zz", "(s z)"),
        ("b", "1:1: expected 'z' or 'a', found `b`"),
    ];
    for (text, expected) in cases {
        assert_eq!(shown(parser.parse(text)), expected);
        assert_eq!(parser.check(text).is_ok(), expected.starts_with('('));
        parser.parse(text).iter().for_each(crate::api::assert_consistent);
    }
}

/// Large enough for its tables to be compact, and to be worth keeping.
fn large_grammar(word: &str) -> String {
    let names: Vec<_> = (0..900).map(|index| format!("r{index}")).collect();
    let rules: String =
        names.iter().map(|name| format!("{name} : '{name}' '(' s? ')' ;")).collect();
    format!("grammar G; s : '{word}' | {} ; {rules}", names.join(" | "))
}

#[test]
fn a_stale_damaged_or_unwritable_cache_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let check = |cache: &str, word: &str| {
        let loader = Loader::default().cache_folder(Some(folder.path().join(cache)));
        let tree =
            shown(parser(loader, folder.path(), &large_grammar(word)).parse(format!("r7({word})")));
        assert_eq!(tree, format!("(s (r7 r7 ( (s {word}) )))"));
    };
    let files = || -> Vec<PathBuf> {
        fs::read_dir(folder.path().join("cache")).unwrap().map(|it| it.unwrap().path()).collect()
    };
    check("cache", "x");
    let [file] = &files()[..] else { panic!("{:?}", files()) };
    let (sound, written) = (fs::read(file).unwrap(), file.metadata().unwrap().modified().unwrap());
    check("cache", "x");
    assert_eq!(file.metadata().unwrap().modified().unwrap(), written);

    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [flipped, sound[..sound.len() / 2].to_vec(), Vec::new()] {
        fs::write(file, damaged).unwrap();
        check("cache", "x");
        assert!(fs::read(file).unwrap() == sound);
    }
    check("cache", "y");
    assert_eq!(files().len(), 2);
    check("G.g4/not a folder", "x");
}
