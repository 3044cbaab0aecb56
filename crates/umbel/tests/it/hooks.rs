//! Hooks files, on a grammar of the user's own.

use crate::{load, plain, shown};
use umbel::{Error, Grammar};

const GRAMMAR: &str = r"grammar G; tokens { CALLED }
    s : (type | call | TEXT)* EOF ; type : NAME ('<' type '>')? ; call : CALLED '(' ')' ;
    NAME : [a-z]+ ; SHIFT : '>>' ; NOTE : '#' ~'\n'* ; TEXT : '$' [a-z]* '$' ; TAB : '\t' ;
    SPACE : [ \n] -> skip ;";

fn with_hooks(hooks: &str) -> Result<Grammar, Error> {
    load(&[("G.g4", GRAMMAR), ("G.hooks.toml", hooks)])
}

#[test]
fn each_hook_does_its_part() {
    let hooks = r#"
        extra = ["NOTE"]
        errors = { TAB = "use spaces" }
        split = { SHIFT = ["'>'", "'>'"] }
        retype = [{ token = "NAME", to = "CALLED", followed_by = "(", past = " " }]
        delimited = [{ token = "TEXT", delimiter_after = "$", closed_by = "$…$" }]
        rename = { NAME = ["CALLED"] }"#;
    let parser = plain(&with_hooks(hooks).unwrap());
    assert_eq!(shown(parser.parse("a<b<c>>")), "(s (type a < (type b < (type c) >) >) <EOF>)");
    assert_eq!(shown(parser.parse("$a$ $b$ $a$ x")), "(s $a$ $b$ $a$ (type x) <EOF>)");
    assert!(shown(parser.parse("a\t")).ends_with("use spaces"));

    let tree = parser.parse("f (# here\n)").unwrap();
    assert_eq!(tree.to_string(), "(s (call f ( )) <EOF>)");
    assert_eq!(tree.walk().find(|node| node.text() == "f").unwrap().kind(), "NAME");
    assert_eq!(tree.extras().iter().map(|extra| extra.span.clone()).next(), Some(3..9));
}

#[test]
fn a_bad_file_is_refused_at_its_place() {
    for (hooks, message) in [
        ("\nextra = ['NOPE']", "no such token"),
        ("\nextra = ['SPACE']", "cannot see"),
        ("[conditionals]\nopen = ['if']", "need `token` and `close`"),
        ("\nextras = []", "unknown field"),
        ("[split]\nSHIFT = ['NAME']", "split into 2 to 4"),
        ("\nretype = [{ token = 'NAME', to = 'CALLED', past = 'é' }]", "only ASCII"),
    ] {
        let error = with_hooks(hooks).unwrap_err().to_string();
        assert!(error.contains("G.hooks.toml:2:") && error.contains(message), "{error}");
    }
}
