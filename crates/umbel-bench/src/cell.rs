//! Times one feature of the Rust API, for the matrix of `conformance.matrix`.

use crate::Args;
use crate::corpus::Corpus;
use crate::measure::visit;
use anyhow::{Result, bail};
use std::io::{self, BufWriter};
use std::time::Instant;
use umbel::{Device, Escape, Input, Parser, Query, Tree};

/// Passes are repeated for about this long, and at least once.
const SECONDS: f64 = 0.4;

/// Prints the seconds of the best pass over the texts, on one core.
pub fn run(args: &Args) -> Result<()> {
    let corpus = Corpus::new(args)?;
    let (texts, grammar) = (corpus.texts(), args.load_grammar()?);
    let parser = Parser::with_options(&grammar, args.options().device(Device::Cpu).threads(1))?;
    let (recovering, query) = (parser.recovering(), Query::new(&grammar, &args.query)?);
    let write = |tree: &Tree| -> Result<()> {
        let (root, out) = (tree.root(), &mut BufWriter::new(io::sink()));
        match &*args.case {
            "walk" => _ = visit(tree),
            "lisp" => root.write_lisp(out, Escape::Whitespace)?,
            "tree" => root.write_outline(out, Escape::Whitespace)?,
            "json" => root.write_json(out)?,
            "html" => parser.write_html("tree", tree, out)?,
            other => bail!("there is no feature `{other}`"),
        }
        Ok(())
    };
    let one = |text: &[u8]| -> Result<()> {
        match &*args.case {
            "lex" => _ = parser.lex(text, false)?,
            "check" => parser.check(text)?,
            "parse" => _ = parser.parse(text)?,
            "dot" => parser.forest(text)?.write_dot(&mut BufWriter::new(io::sink()))?,
            "count" => _ = parser.count(text)?,
            "query" => _ = parser.query(&query, text)?,
            "recovery" => _ = recovering.parse(text)?,
            "load" => _ = args.load_grammar()?,
            _ => write(&parser.parse(text)?)?,
        }
        Ok(())
    };
    let work = || -> Result<()> {
        let inputs = texts.iter().map(|text| ((), Input::from(text)));
        match &*args.case {
            case if args.one_by_one || case == "dot" => {
                texts.iter().try_for_each(|text| one(text))?
            }
            "lex" => parser.lex_each(inputs, false, |(), tokens| tokens.map(drop), |it| it)?,
            "check" => parser.check_each(inputs, |(), verdict| verdict, |it| it)?,
            "parse" => parser.parse_each(inputs, |(), tree| tree.map(drop), |it| it)?,
            "count" => parser.count_each(inputs, |(), count| count.map(drop), |it| it)?,
            "query" => parser.query_each(&query, inputs, |(), all| all.map(drop), |it| it)?,
            "recovery" => recovering.parse_each(inputs, |(), tree| tree.map(drop), |it| it)?,
            _ => parser.parse_each(inputs, |(), tree| write(&tree?), |it| it)?,
        }
        Ok(())
    };
    let (started, mut best) = (Instant::now(), f64::INFINITY);
    while best.is_infinite() || started.elapsed().as_secs_f64() < SECONDS {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best:e}");
    Ok(())
}
