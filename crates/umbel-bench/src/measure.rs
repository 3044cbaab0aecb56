//! Times Umbel through its public API.

use anyhow::Result;
use std::time::Instant;
use umbel::{Error, Input, Parser, Query, Stats, Tree};

/// What is timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Lex,
    Check,
    Tree,
    /// The same, counting tokens, since most large grammars count their nodes only on demand.
    Parse,
    /// Build the tree, and then read every node's kind.
    Visit,
    /// Parse, and find the matches of the language's usual query.
    Query,
}

impl Work {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lex => "lex",
            Self::Check => "check",
            Self::Tree | Self::Parse => "tree",
            Self::Visit => "visit",
            Self::Query => "query",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    /// Tokens for lexing, and else nodes: the proof that two parsers did the same work.
    pub count: u64,
}

impl Timing {
    /// In megabytes a second.
    pub fn speed(self, texts: &[&[u8]]) -> f64 {
        texts.iter().map(|text| text.len()).sum::<usize>() as f64 / self.seconds / 1e6
    }
}

/// The fastest of some passes.
pub fn best_of(n_passes: usize, mut pass: impl FnMut() -> Result<u64, Error>) -> Result<Timing> {
    let mut best = Timing { seconds: f64::INFINITY, count: 0 };
    for _ in 0..n_passes {
        let start = Instant::now();
        best.count = pass()?;
        best.seconds = best.seconds.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}

pub fn visit(tree: &Tree) -> u64 {
    let (count, kinds) = tree
        .walk()
        .fold((0, 0), |(count, kinds), node| (count + 1, kinds + u64::from(node.kind_id())));
    std::hint::black_box(kinds);
    count
}

/// The first of these that fits the grammar. The tree-sitter peers have the same.
fn usual_query(parser: &Parser) -> Result<Query, Error> {
    let sources = [
        r#"(unaryExp (Ident) @callee "(" (#eq? @callee "putint"))"#,
        r#"(postfixExpression/KernelLaunch) @launch (postfixExpression/Call callee: (_) @callee (#match? @callee "^cuda[A-Z]"))"#,
        r#"(member (String) @key (#starts-with? @key "\"ab"))"#,
        r#"(funcOperation name: "func.func" (SYMBOL) @name)"#,
    ];
    let fitting = sources.iter().find_map(|source| Query::new(parser.grammar(), source).ok());
    fitting.map_or_else(|| Query::new(parser.grammar(), "(EOF) @end"), Ok)
}

/// One pass as a stream: each result is used and then dropped, as the peers do.
pub fn pass(parser: &Parser, texts: &[&[u8]], work: Work) -> Result<u64, Error> {
    let (inputs, mut total) = (texts.iter().map(|text| ((), Input::from(text))), 0);
    let sink = |count: Result<u64, Error>| count.map(|count| total += count);
    match work {
        Work::Lex => parser.lex_each(
            inputs,
            false,
            |(), tokens| tokens.map(|tokens| tokens.count() as u64),
            sink,
        ),
        Work::Check => parser.check_each(inputs, |(), verdict| verdict.map(|()| 0), sink),
        Work::Tree => {
            parser.parse_each(inputs, |(), tree| tree.map(|tree| tree.node_count()), sink)
        }
        Work::Parse => {
            parser.parse_each(inputs, |(), tree| tree.map(|tree| tree.token_count()), sink)
        }
        Work::Query => parser.query_each(
            &usual_query(parser)?,
            inputs,
            |(), all| all.map(|it| it.len() as u64),
            sink,
        ),
        Work::Visit => parser.parse_each(inputs, |(), tree| tree.map(|tree| visit(&tree)), sink),
    }?;
    Ok(total)
}

/// Prints the stages of one warm pass on a parser of its own.
pub fn print_stages(
    parser: &Parser,
    label: &str,
    mut pass: impl FnMut() -> Result<u64, Error>,
) -> Result<()> {
    best_of(2, &mut pass)?;
    let before = parser.stats();
    pass()?;
    print_stages_between(label, &before, &parser.stats());
    Ok(())
}

pub fn print_stages_between(label: &str, before: &Stats, after: &Stats) {
    let stages = after.stages.iter().zip(&before.stages).map(|((name, after), (_, before))| {
        format!("{name} {:.2}", (*after - *before).as_secs_f64() * 1e3)
    });
    println!("| {label}, ms | {} |", stages.collect::<Vec<_>>().join(", "));
}
