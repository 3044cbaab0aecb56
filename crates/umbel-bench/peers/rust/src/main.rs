//! Usage: peer PEER CORPUS lex|tree|query. Prints the best time of a pass, and what it counted.

#[cfg(feature = "antlr")]
mod antlr;
mod cuda_tokens;
mod sysy_tokens;

#[cfg(feature = "generated-tokens")]
include!(concat!(env!("GENERATED"), "/tokens.rs"));

use logos::Logos;
use std::hint::black_box;
use std::time::Instant;
use tree_sitter::StreamingIterator;

const CUDA_QUERY: &str = r#"(call_expression (kernel_call_syntax)) @launch
    (call_expression function: (_) @callee (#match? @callee "^cuda[A-Z]"))"#;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let corpus = std::fs::read_to_string(&arguments[2]).expect("a UTF-8 corpus");
    let mut parser = tree_sitter::Parser::new();
    let language = match arguments[1].rsplit('-').next() {
        Some("cuda") => tree_sitter_cuda::LANGUAGE,
        Some("mlir") => tree_sitter_mlir::LANGUAGE,
        _ => tree_sitter_c::LANGUAGE,
    };
    parser.set_language(&language.into()).expect("a matching tree-sitter");
    let source = if arguments[3] == "query" { CUDA_QUERY } else { "" };
    let query = tree_sitter::Query::new(&language.into(), source).expect("a valid query");
    let mut cursor = tree_sitter::QueryCursor::new();
    let mut count_one = |text: &str| match (arguments[1].as_str(), arguments[3].as_str()) {
        ("logos", _) => sysy_tokens::Token::lexer(text.as_bytes()).map(black_box).count(),
        ("logos-cuda", _) => cuda_tokens::Token::lexer(text.as_bytes()).map(black_box).count(),
        #[cfg(feature = "generated-tokens")]
        ("logos-generated", _) => count_tokens(text.as_bytes()),
        ("tree-sitter-cuda", "query") => {
            let tree = parser.parse(text, None).expect("a tree");
            cursor.matches(&query, tree.root_node(), text.as_bytes()).count()
        }
        ("tree-sitter" | "tree-sitter-cuda" | "tree-sitter-mlir", _) => {
            parser.parse(text, None).expect("a tree").root_node().descendant_count()
        }
        #[cfg(feature = "antlr")]
        ("antlr", "lex") => antlr::count_tokens(text),
        #[cfg(feature = "antlr")]
        ("antlr", _) => antlr::count_nodes(text),
        other => panic!("no such peer: {other:?}"),
    };
    let (started, mut best, mut count) = (Instant::now(), f64::INFINITY, 0);
    while started.elapsed().as_secs() < 3 {
        let start = Instant::now();
        count = corpus.split_terminator("\0\0").map(&mut count_one).sum();
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best} {count}");
}
