//! Counting, listing, drawing and tracing every parse.

use crate::lanes::dump;
use crate::{bison, bundled, grammar, plain, seeds, shown};
use std::collections::HashSet;
use umbel::unstable::Tuning;
use umbel::{BigUint, Count, Device, Error, Grammar, Options, Parser};
use umbel_testkit::{PlainGrammar, RandomGrammar};

const SUM: &str = "%glr-parser %% e : e '+' e | 'n' ;";

fn count(parser: &Parser, text: &str) -> String {
    parser.count(text).unwrap().to_string()
}

fn trees(parser: &Parser, text: &[u8], most: usize) -> Vec<String> {
    parser.forest(text).unwrap().trees().take(most).map(|tree| tree.to_string()).collect()
}

#[test]
fn rna_has_its_known_counts() {
    assert_eq!(count(&bundled("rna"), "acuggau"), "361");
    assert_eq!(count(&bundled("rna"), &"acuggau".repeat(4)), "3039473032856899");
    assert_eq!(
        trees(&bundled("rna"), b"acuggau", 1000).into_iter().collect::<HashSet<_>>().len(),
        361
    );
}

#[test]
fn sums_give_the_catalan_numbers() {
    let (parser, mut catalan) = (bison(SUM), BigUint::from(1u32));
    for n_operators in 0..120u32 {
        if n_operators % 17 < 3 {
            assert_eq!(
                parser.count("n+".repeat(n_operators as usize) + "n").unwrap(),
                Count::Finite(catalan.clone())
            );
        }
        catalan = catalan * (4 * n_operators + 2) / (n_operators + 2);
    }
}

#[test]
fn separate_ambiguities_multiply() {
    let parser = bison("%glr-parser %% s : %empty | s e ';' ; e : e '+' e | 'n' ;");
    assert_eq!(
        parser.count("n+n+n;".repeat(20_000)).unwrap(),
        Count::Finite(BigUint::from(2u32).pow(20_000))
    );
}

#[test]
fn counts_and_lists_agree_with_a_chart() {
    let (mut n_infinite, mut n_ambiguous) = (0, 0);
    for mut rng in seeds(200) {
        let random = PlainGrammar::new(&mut rng);
        let parser = bison(&random.to_string());
        for text in PlainGrammar::texts(5).filter(|_| rng.u8(..4) == 0) {
            let context = format!("{} with\n{random}", String::from_utf8_lossy(&text));
            let expected = random.count(&text);
            match parser.count(&text) {
                Err(Error::Syntax(_)) => assert_eq!(expected, Some(0), "{context}"),
                count => assert_eq!(
                    count.unwrap(),
                    expected.map_or(Count::Infinite, |it| Count::Finite(it.into())),
                    "{context}"
                ),
            }
            if expected != Some(0) {
                let (listed, tree) = (trees(&parser, &text, 12), parser.parse(&text).unwrap());
                assert_eq!(listed.iter().collect::<HashSet<_>>().len(), listed.len(), "{context}");
                assert!(listed.len() as u128 <= expected.unwrap_or(12), "{context}");
                assert_eq!(tree.ambiguity().is_some(), expected != Some(1), "{context}");
                assert!(expected.is_none() || listed[0] == tree.to_string(), "{context}");
            }
            n_infinite += u32::from(expected.is_none());
            n_ambiguous += u32::from(expected > Some(1));
        }
    }
    assert!(n_infinite > 0 && n_ambiguous > 0);
}

/// A `%dprec` on one alternative rules nothing out, but keeps the tables from having a chart.
pub fn check_the_chart_against_glr(device: Device) {
    let tuning = Tuning { steps_before_chart: Some(1), ..Tuning::default() };
    let options = Options::default().device(device).threads(3).time_stages(true).tuning(tuning);
    let parser = Parser::with_options(&Grammar::bundled("rna").unwrap(), options).unwrap();
    let rna = umbel::Language::named("rna").unwrap().source();
    for mut rng in seeds(60) {
        let source =
            if rng.u8(..4) == 0 { rna.to_owned() } else { PlainGrammar::new(&mut rng).to_string() };
        let letters: &[u8] = if source == rna { b"acgu" } else { b"ab" };
        let end = source.rfind(';').unwrap();
        let by_glr = bison(&format!("{} %dprec 1 ;", &source[..end]));
        let lens = [1, 2, 5, 5, 5, 9, 9, 30, 70];
        let texts = lens.map(|len| {
            (0..len).map(|_| umbel_testkit::pick(&mut rng, letters)).collect::<Vec<_>>()
        });
        let show = |count: Result<Count, Error>| {
            count.map_or_else(|error| error.to_string(), |count| count.to_string())
        };
        let compare =
            |text: &Vec<u8>, count| assert_eq!(show(count), show(by_glr.count(text)), "{source}");
        let grammar = Grammar::from_bison(&source).unwrap();
        let parser = parser.for_grammar(&grammar);
        parser
            .count_each(texts.iter().map(|text| (text, text.into())), compare, Ok::<_, ()>)
            .unwrap();
        let never = Tuning { steps_before_chart: Some(u64::MAX), ..Tuning::default() };
        let by_glr =
            Parser::with_options(&grammar, Options::default().device(Device::Cpu).tuning(never))
                .unwrap();
        for text in &texts {
            assert!(dump(parser.parse(text)) == dump(by_glr.parse(text)), "{text:?} {source}");
        }
    }
    assert!(parser.stats().stages.iter().any(|&(name, _)| name == "chart"));
}

#[test]
fn the_chart_gives_the_counts_and_trees_of_glr() {
    check_the_chart_against_glr(Device::Cpu);
}

#[test]
fn an_antlr_forest_starts_with_antlrs_tree() {
    for mut rng in seeds(300) {
        let random = RandomGrammar::for_antlr(&mut rng);
        let parser = plain(&grammar(&random.to_string()));
        for text in random.texts(&mut rng, 5, 8) {
            let n_listed = parser.forest(&text).map_or(0, |forest| forest.trees().take(20).count());
            assert!(
                parser.count(&text).map_or(
                    n_listed == 0,
                    |count| matches!(count, Count::Finite(it) if it >= n_listed.into())
                ),
                "{random}"
            );
            let first =
                parser.forest(&text).map(|forest| forest.trees().next().unwrap().to_string());
            assert_eq!(
                first.unwrap_or_else(|error| error.to_string()),
                shown(parser.parse(&text)),
                "{random}"
            );
        }
    }
}

#[test]
fn precedence_comes_before_counting() {
    assert_eq!(
        count(&bison("%glr-parser %left '+' %% e : e '+' e | e '*' e | 'n' ;"), "n+n+n"),
        "1"
    );
    assert_eq!(
        count(&bison("%glr-parser %% s : a %dprec 1 | b %dprec 2 ; a : 'x' ; b : 'x' ;"), "x"),
        "1"
    );
    assert_eq!(count(&bundled("sysy"), "int a = 1 + 2 * 3 - 4;"), "1");
    assert_eq!(count(&bundled("sysy"), "void f() { if (a) if (b) c; else d; }"), "2");
    assert_eq!(
        count(&plain(&grammar("grammar G; e : e '*' e | e '+' e | '-' e | 'n' ;")), "n+n*-n+n"),
        "1"
    );
}

#[test]
fn trees_come_lazily_even_without_end() {
    assert_eq!(
        trees(&bison(SUM), "n+".repeat(60).strip_suffix('+').unwrap().as_bytes(), 3).len(),
        3
    );
    let cyclic = bison("%glr-parser %% s : s | 'x' ;");
    assert_eq!(count(&cyclic, "x"), "infinite");
    assert_eq!(trees(&cyclic, b"x", 3), ["(s x)", "(s (s x))", "(s (s (s x)))"]);
    assert_eq!(trees(&plain(&grammar("grammar G; s : 'a'* 'a'* ;")), b"aaa", 9), ["(s a a a)"]);
}

#[test]
fn an_unsettled_ambiguity_is_reported_with_its_rules() {
    let warning = |source: &str, text: &str| {
        bison(source)
            .parse(text)
            .unwrap()
            .ambiguity()
            .map(|it| (it.span().unwrap(), it.to_string()))
    };
    let twice = "%glr-parser %% s : '(' t ')' ; t : a M | b M ; a : 'x' 'y' ; b : 'x' 'y' ;";
    let message = "1:2: ambiguous: both `t: a` and `t: b` match this; the tree has the first";
    assert_eq!(warning(&twice.replace('M', ""), "(x y)"), Some((1..4, message.into())));
    assert_eq!(warning(&twice.replace('M', "%merge <pick>"), "(x y)"), None);
    assert!(warning(SUM, "n+n+n").unwrap().1.contains("`e: e '+' e` matches this in several ways"));
    assert_eq!(shown(bison(SUM).parse("n+n+n")), "(e (e (e n) + (e n)) + (e n))");
}

#[test]
fn a_trace_shows_every_event() {
    let mut out = Vec::new();
    let parser =
        bison("%glr-parser %% s : a 'y' | b 'y' | c 'y' 'z' ; a : 'x' ; b : 'x' ; c : 'x' ;");
    parser.trace("x y", &mut out).unwrap().unwrap();
    let lines: Vec<_> = std::str::from_utf8(&out)
        .unwrap()
        .lines()
        .map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(" "))
        .collect();
    let expected = "1:1 shift, 1:3 fork, 1:3 reduce, 1:3 reduce, 1:3 reduce, 1:3 shift, 1:3 shift, 1:3 shift, \
                    1:4 reduce, 1:4 merge, 1:4 dead, 1:4 accept";
    assert_eq!(lines.join(", "), expected);
    assert!(matches!(parser.trace("x z", &mut out), Ok(Err(Error::Syntax(_)))));
}

#[test]
fn a_drawing_shares_nodes_and_quotes_text() {
    let mut out = Vec::new();
    bison(r#"%glr-parser %% e : e '"' e | '&' ;"#)
        .forest(r#"&"&"&"#)
        .unwrap()
        .write_dot(&mut out)
        .unwrap();
    let dot = String::from_utf8(out).unwrap();
    assert_eq!(
        ["shape=box", "shape=point", r#"label="e\n"#].map(|it| dot.matches(it).count()),
        [5, 2, 6],
        "{dot}"
    );
    assert!(
        dot.contains(r#"label="'\"'\n\"""#) && dot.contains(r#"label="'&amp;'\n&amp;""#),
        "{dot}"
    );
}
