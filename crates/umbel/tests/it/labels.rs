//! ANTLR's labels, on nodes and in JSON.

use crate::{grammar, plain};
use serde_json::Value;

const GRAMMAR: &str = "grammar G;
    s : first=e (',' rest+=e)* last='!'? other='!'?? EOF ;
    e : e op=('*' | '/') e # Product | e '?' # Query | name=Id '(' (args+=e)*? ')' # Call | Id # Name | N # Number ;
    Id : [a-z] ; N : [0-9] ;";

fn outline(node: &Value) -> String {
    let part = |key, mark| node[key].as_str().map_or(String::new(), |name| format!("{name}{mark}"));
    let children =
        node["children"].as_array().map(|it| it.iter().map(outline).collect::<Vec<_>>().join(" "));
    part("field", "=")
        + &part("label", "")
        + &children.map_or(part("text", ""), |it| format!("[{it}]"))
}

#[test]
fn json_has_the_labels_of_alternatives_and_elements() {
    let (tree, mut json) = (plain(&grammar(GRAMMAR)).parse("a/1?,f(xy),2!").unwrap(), Vec::new());
    tree.root().write_json(&mut json).unwrap();
    assert_eq!(
        outline(&serde_json::from_slice(&json).unwrap()),
        "[first=Query[Product[Name[a] op=/ Number[1]] ?] , \
         rest=Call[name=f ( args=Name[x] args=Name[y] )] , rest=Number[2] last=! ]"
    );
}

#[test]
fn nodes_have_them_too() {
    let tree =
        plain(&grammar(GRAMMAR)).parse("a".to_owned() + &",b".repeat(50_000) + ",3").unwrap();
    let root = tree.root();
    assert_eq!(root.fields().filter(|&(name, _)| name == "rest").count(), 50_001);
    assert_eq!(root.field("rest").unwrap().label(), Some("Number"));
    assert_eq!((root.label(), root.field("last")), (None, None));
}
