//! Queries, against a matcher that tries everything.

use crate::{bundled, grammar, plain, seeds};
use std::collections::BTreeSet;
use std::convert::Infallible;
use umbel::{Error, Grammar, Input, Matches, Node, Parser, Query};
use umbel_testkit::{RandomGrammar, Rng, pick};

/// Each capture's name, kind and span.
type Captures = BTreeSet<(String, String, [usize; 2])>;
/// The captures so far, by their names and nodes.
type Binding<'t> = Vec<(usize, Node<'t>)>;

struct Pattern {
    /// Alternatives, each a kind and its children.
    choices: Vec<(String, Vec<Pattern>, bool)>,
    capture: Option<usize>,
    /// `...`, `.`, a label, or nothing.
    prefix: &'static str,
    quantifier: &'static str,
}

impl Pattern {
    /// It is drawn from a node, so that it mostly fits something.
    fn random(rng: &mut Rng, node: Node, depth: usize, n_captures: &mut usize) -> Self {
        let capture = rng.bool().then(|| std::mem::replace(n_captures, *n_captures + 1));
        let mut choice = |rng: &mut Rng, node: Node| {
            let kind =
                if rng.u8(..4) == 0 || node.kind().starts_with('\'') { "_" } else { node.kind() };
            let mut children = Vec::new();
            for child in node.children().take(8) {
                if depth > 0 && children.len() < 3 && rng.bool() {
                    let label = node
                        .fields()
                        .find(|it| it.1 == child)
                        .map_or("", |it| if it.0 == "x" { "x:" } else { "" });
                    let prefix = pick(rng, &["", "", ".", "...", label, label]);
                    let child = if prefix == "..." {
                        child.walk().take(rng.usize(1..9)).last().unwrap()
                    } else {
                        child
                    };
                    let quantifier = pick(
                        rng,
                        &["", "", "", "?", "*", "+"][..if prefix == "..." { 4 } else { 6 }],
                    );
                    children.push(Self {
                        prefix,
                        quantifier,
                        ..Self::random(rng, child, depth - 1, n_captures)
                    });
                }
            }
            (kind.to_owned(), children, rng.u8(..8) == 0)
        };
        let other = node.walk().take(rng.usize(1..5)).last().filter(|_| rng.u8(..5) == 0);
        let choices = [node].into_iter().chain(other).map(|node| choice(rng, node)).collect();
        Self { choices, capture, prefix: "", quantifier: "" }
    }

    fn source(&self) -> String {
        let choices = self.choices.iter().map(|(kind, children, ends_anchored)| {
            let children: String = children.iter().map(Self::source).collect();
            format!("({kind} {children}{})", if *ends_anchored { "." } else { "" })
        });
        let capture = self.capture.map_or(String::new(), |it| format!("@c{it}"));
        format!("{} [{}]{} {capture} ", self.prefix, choices.collect::<String>(), self.quantifier)
    }

    fn at<'t>(&self, node: Node<'t>) -> Vec<Binding<'t>> {
        let mut all = Vec::new();
        for (kind, children, ends_anchored) in &self.choices {
            if node.kind() == kind || (kind == "_" && !is_anonymous(node)) {
                let (below, items): (Vec<_>, Vec<_>) =
                    children.iter().partition(|it| it.prefix == "...");
                let mut own = among(&items, *ends_anchored, node, 0, true);
                for item in below {
                    let mut more: Vec<_> = node.walk().skip(1).flat_map(|it| item.at(it)).collect();
                    more.extend((item.quantifier == "?").then(Vec::new));
                    own = product(&own, &more);
                }
                all.extend(product(&own, &[Vec::from_iter(self.capture.map(|it| (it, node)))]));
            }
        }
        all
    }
}

fn is_anonymous(node: Node) -> bool {
    node.is_token() && node.kind() != "Other"
}

fn product<'t>(left: &[Binding<'t>], right: &[Binding<'t>]) -> Vec<Binding<'t>> {
    #[expect(clippy::mutable_key_type, reason = "a node's hash does not read its tree")]
    let mut seen = std::collections::HashSet::new();
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], b].concat()));
    pairs.filter(|it| seen.insert(it.clone())).take(2000).collect()
}

/// `is_held` says that an anchor here would reach the last child taken, or the start.
fn among<'t>(
    items: &[&Pattern],
    ends_anchored: bool,
    parent: Node<'t>,
    next: usize,
    is_held: bool,
) -> Vec<Binding<'t>> {
    let children: Vec<_> = parent.children().collect();
    let is_clear = |end: usize| children[next..end].iter().all(|&it| is_anonymous(it));
    let Some((item, rest)) = items.split_first() else {
        return Vec::from_iter(
            (!ends_anchored || !is_held || is_clear(children.len())).then(Vec::new),
        );
    };
    let (is_anchored, mut all) = (item.prefix == "." && is_held, Vec::new());
    if matches!(item.quantifier, "?" | "*") {
        all = among(rest, ends_anchored, parent, next, is_anchored);
    }
    for start in (next..children.len()).filter(|&start| !is_anchored || is_clear(start)) {
        let mut run = vec![Vec::new()];
        for (end, &child) in children.iter().enumerate().skip(start).take(
            if "*+".contains(item.quantifier) && !item.quantifier.is_empty() { 99 } else { 1 },
        ) {
            let is_labelled = item.prefix != "x:" || parent.fields().any(|it| it == ("x", child));
            run = product(&run, &if is_labelled { item.at(child) } else { Vec::new() });
            all.extend(product(&run, &among(rest, ends_anchored, parent, end + 1, true)));
        }
    }
    all
}

/// `None` if there are too many to compare.
fn naive(pattern: &Pattern, root: Node, test: Option<(usize, &str)>) -> Option<Vec<Captures>> {
    let mut all = Vec::new();
    for node in root.walk() {
        let bindings = product(&pattern.at(node), &[Vec::new()]);
        (bindings.len() < 300).then_some(())?;
        let is_within = |own: &Binding| {
            bindings.iter().any(|it| it.len() > own.len() && own.iter().all(|one| it.contains(one)))
        };
        let passes = |own: &Binding| {
            test.is_none_or(|(index, text)| {
                own.iter().all(|it| it.0 != index || it.1.text().contains(text))
            })
        };
        let shown = |&(index, it): &(usize, Node)| {
            (format!("c{index}"), it.kind().into(), [it.span().start, it.span().end])
        };
        all.extend(
            bindings
                .iter()
                .filter(|it| !is_within(it) && passes(it))
                .map(|it| it.iter().map(shown).collect()),
        );
    }
    all.sort();
    Some(all)
}

fn sorted(matches: &Matches) -> Vec<Captures> {
    assert!(matches.iter().map(|it| it.position()).is_sorted());
    let shown =
        |it: umbel::Capture| (it.name().into(), it.kind().into(), [it.span().start, it.span().end]);
    let mut all: Vec<Captures> =
        matches.iter().map(|it| it.captures().map(shown).collect()).collect();
    all.sort();
    all
}

pub fn check_random_queries(parser: &Parser) {
    let mut n_matches = 0;
    for mut rng in seeds(300) {
        let random = RandomGrammar::for_antlr(&mut rng);
        let source = random
            .to_string()
            .replacen("s : r0 EOF", "s : (x=r0 | Other)* EOF", 1)
            .replace(" r1", " x=r1")
            + "Other : [yz] ;";
        let source = source.replace("\nx=r1", "\nr1");
        let parser = parser.for_grammar(&grammar(&source));
        let sentences =
            |rng: &mut Rng| (0..3).filter_map(|_| random.sentence(rng, 5)).collect::<Vec<_>>();
        let texts: Vec<_> = (0..3)
            .map(|_| sentences(&mut rng).join(pick(&mut rng, &[&b"y"[..], b"yzz"])))
            .collect();
        let trees: Vec<_> =
            texts.iter().map(|text| plain(parser.grammar()).parse(text).unwrap()).collect();
        for _ in 0..8 {
            let (nodes, mut n_captures): (Vec<_>, _) = (trees[0].walk().collect(), 0);
            let node = if rng.bool() { nodes[0] } else { pick(&mut rng, &nodes) };
            let pattern = Pattern::random(&mut rng, node, 2, &mut n_captures);
            let test = (n_captures > 0 && rng.bool())
                .then(|| (rng.usize(..n_captures), pick(&mut rng, &["a", "b", "z"])));
            let predicate = test.map_or(String::new(), |(index, text)| {
                format!("(#contains? @c{index} \"{text}\")")
            });
            let query = Query::new(parser.grammar(), &format!("({}{predicate})", pattern.source()))
                .unwrap();
            let inputs = trees.iter().map(|tree| (tree, Input::from(tree.source())));
            let check = |tree: &umbel::Tree, matches: Result<Matches, Error>| {
                let Some(expected) = naive(&pattern, tree.root(), test) else { return 0 };
                assert_eq!(
                    sorted(&matches.unwrap()),
                    expected,
                    "{query:?} on {tree} with {source}"
                );
                assert_eq!(sorted(&parser.query_tree(&query, tree).unwrap()), expected);
                expected.len()
            };
            let Ok(()) = parser.query_each(&query, inputs, check, |count| {
                n_matches += count;
                Ok::<_, Infallible>(())
            });
        }
    }
    assert!(n_matches > 20 * seeds(300).count(), "{n_matches}");
}

#[test]
fn random_queries_agree_with_a_naive_matcher() {
    check_random_queries(&bundled("json"));
}

pub fn check_worked_queries(parser: &Parser) {
    let page = include_str!("../../../../docs/queries.md");
    let blocks: Vec<_> =
        page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n')).collect();
    let examples: Vec<_> = blocks.windows(3).filter(|three| three[1].0 == "scheme").collect();
    for example in &examples {
        let parser = parser.for_grammar(&Grammar::bundled(example[0].0).unwrap());
        let query = Query::new(parser.grammar(), example[1].1).unwrap();
        let matches = parser.query(&query, example[0].1).unwrap();
        let lines: String =
            matches.captures().map(|it| format!("{} {}\n", it.name(), it.text())).collect();
        assert_eq!(lines, example[2].1);
    }
    assert_eq!(examples.len(), 3);
}

#[test]
fn the_worked_queries_give_what_the_docs_show() {
    check_worked_queries(&bundled("json"));
}

/// The texts of each match's captures.
fn found(source: &str, text: &str) -> String {
    let parser = bundled("json");
    let query = Query::new(parser.grammar(), source).unwrap();
    let matches = parser.query(&query, text).unwrap();
    let each =
        matches.iter().map(|it| it.captures().map(|it| it.text()).collect::<Vec<_>>().join(" "));
    each.collect::<Vec<_>>().join(" | ")
}

#[test]
fn groups_and_predicates() {
    for (source, expected) in [
        (r#"(array "[" . (value) @v ("," (value) @v)* "]")"#, "1 22 22 310"),
        ("((value) @a . (value) @b (#eq? @a @b))", "22 22"),
        ("((value) @a . (value) @b (#not-eq? @a @b))", "1 22 | 22 310"),
        (r#"((Number) @n (#any-of? @n "1" "310" "2"))"#, "1 | 310"),
        (r#"((Number) @n (#not-any-of? @n "1" "310"))"#, "22 | 22"),
        (r#"((Number) @n (#match? @n "\d{3}\\b|^1$"))"#, "1 | 310"),
        (r#"((Number) @n (#not-match? @n "1"))"#, "22 | 22"),
        (r#"((Number) @n (#starts-with? @n "3" "1"))"#, "1 | 310"),
        (r#"((Number) @n (#ends-with? @n "10") (#not-contains? @n "2"))"#, "310"),
        (r#"(array ((value) @v ",")+ (#any-eq? @v "1"))"#, "1 22 22"),
        (r#"(array ((value) @v ",")+ (#eq? @v "1"))"#, ""),
    ] {
        assert_eq!(found(source, "[1, 22, 22, 310]"), expected, "{source}");
    }
}

#[test]
fn wide_and_deep_trees_take_linear_steps() {
    let wide = format!("[{}true]", "1,".repeat(300_000));
    assert_eq!(found("(array (value (Number)) @n (value (Null)))", &wide), "");
    assert_eq!(found("(array (value (Number))? @n . (value (True)) @t)", &wide), "1 true");
    let deep = format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(found("(document ... (Number) @n)", &deep), "1");
}

#[test]
fn a_wrong_query_says_where_and_why() {
    let grammar = Grammar::bundled("cuda").unwrap();
    for (source, expected) in [
        (
            "(ifStatment)",
            "1:2: there is no rule or token `ifStatment`; the nearest is `ifStatement`",
        ),
        ("(_ calee: (_))", "1:4: there is no label `calee`; the nearest is `callee`"),
        ("(_/Cal)", "1:4: there is no alternative `Cal`; the nearest is `Call`"),
        ("((_) @a (#eq? @b \"\"))", "1:15: there is no capture `b`; the nearest is `a`"),
        ("((_) @a (#equ? @a \"\"))", "1:11: there is no predicate `equ?`; the nearest is `eq?`"),
        ("((_) @a (#match? @a \"(\"))", "1:21: this is no regular expression: unclosed group"),
        ("(_ (_)", "1:7: expected `)`, found the end of the query"),
        ("(_ ((_)? (_)?)+)", "1:4: this repeats something that can be empty"),
        ("\"if", "1:1: this string is never closed"),
    ] {
        assert_eq!(Query::new(&grammar, source).unwrap_err().to_string(), expected);
    }
    assert!(Query::new(&grammar, &"[".repeat(100_000)).is_err());
    assert!(matches!(
        bundled("json").query(&Query::new(&grammar, "_").unwrap(), "1"),
        Err(Error::Query(_))
    ));
}
