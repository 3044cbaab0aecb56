//! No result depends on the device, the threads, the size of anything, or a guess.

use crate::{grammar, plain, seeds};
use umbel::unstable::Tuning;
use umbel::{Device, Error, Escape, Grammar, Options, Parser, Tree};
use umbel_testkit::{
    PlainGrammar, RandomGrammar, Rng, damage, json_document, lexer_text, pick, random_lexer,
    sysy_program, token_lister,
};

/// Whether `<` ends the content depends on the token after it, and the list has a state for each way to start.
const MARKUP: &str =
    "grammar G; s : element EOF ; element : '<' 'n' '>' content '<' '/' 'n' '>' | '<' 'n' '/' '>' ;
    content : 't'? (element 't'?)* ;";

fn markup(rng: &mut Rng, depth: usize) -> String {
    let mut content = String::from(pick(rng, &["", "t"]));
    for _ in 0..rng.usize(..=3 * depth) {
        content += &if rng.bool() { markup(rng, depth - 1) } else { "<n/>".into() };
        content += pick(rng, &["", "t"]);
    }
    format!("<n>{content}</n>")
}

/// Parsers with tiny pieces, windows and arenas, half of them with arbitrary guesses.
pub struct Strained(pub Vec<Parser>);

impl Strained {
    pub fn new(device: Device) -> Self {
        let (mut rng, any) = (Rng::with_seed(7), Grammar::bundled("json").unwrap());
        // Each window costs a GPU some dozens of launches.
        let least_window = if device == Device::Gpu { 400 } else { 0 };
        let parsers = [1, 2, 3, 5, 8, 13, 21, 40, 64, 100, 256, 1000].into_iter().zip(0..).map(
            |(piece_bytes, index)| {
                let tuning = Tuning {
                    piece_bytes: Some(piece_bytes),
                    batch_bytes: pick(
                        &mut rng,
                        &[None, Some(least_window.max(piece_bytes as usize * 7)), Some(5000)],
                    ),
                    fan_in: Some(pick(&mut rng, &[2, 3, 8])),
                    arena_bytes: pick(&mut rng, &[None, None, Some(1024)]),
                    guess_seed: index % 2 * (index + 1),
                    is_hasty: index % 3 == 0,
                    acts_as_warp: index % 4 >= 2,
                    always_rejoins: piece_bytes % 2 == 1,
                    ..Tuning::default()
                };
                Parser::with_options(
                    &any,
                    Options::default().device(device).threads(rng.usize(1..4)).tuning(tuning),
                )
                .unwrap()
            },
        );
        Self(parsers.collect())
    }

    /// Compares a few of the parsers with one that takes each text in one piece.
    pub fn compare(&self, rng: &mut Rng, grammar: &Grammar, texts: &[Vec<u8>], context: &str) {
        let whole =
            Tuning { piece_bytes: Some(1 << 24), batch_bytes: Some(1 << 24), ..Tuning::default() };
        let uncut = Parser::with_options(
            grammar,
            Options::default().device(Device::Cpu).threads(1).tuning(whole),
        )
        .unwrap();
        let trees: Vec<_> = texts.iter().map(|text| dump(uncut.parse(text))).collect();
        for _ in 0..3 {
            let index = rng.usize(..self.0.len());
            let (parser, keep_hidden) = (self.0[index].for_grammar(grammar), rng.bool());
            for ((text, expected), result) in
                texts.iter().zip(&trees).zip(parser.parse_batch(texts))
            {
                let context = || {
                    format!("parser {index} on {:?} with {context}", String::from_utf8_lossy(text))
                };
                assert!(dump(result) == *expected, "{}", context());
                if rng.u8(..4) == 0 {
                    assert!(
                        tokens(&parser, text, keep_hidden) == tokens(&uncut, text, keep_hidden),
                        "{}",
                        context()
                    );
                    let [own, uncut] =
                        [&parser, &uncut].map(|it| dump(it.recovering().parse(text)));
                    assert!(own == uncut, "{}", context());
                    assert_eq!(parser.check(text).is_ok(), expected.is_ok(), "{}", context());
                }
            }
        }
    }

    pub fn check_random_grammars(&self) {
        for mut rng in seeds(250) {
            let random = if rng.bool() {
                RandomGrammar::any(&mut rng)
            } else {
                RandomGrammar::for_antlr(&mut rng)
            };
            // A list on top gives lanes somewhere to start.
            let start = pick(
                &mut rng,
                &["s : r0 EOF", "s : (r0 'e')* EOF", "s : r0 ('d' r0)* EOF", "s : r0+ EOF"],
            );
            let source = random.to_string().replace("s : r0 EOF", start);
            let glue = pick(&mut rng, &[&b"e"[..], b"d", b"", b" "]);
            let mut texts = random.texts(&mut rng, 4, 40);
            for _ in 0..3 {
                let items: Vec<_> = (0..12).filter_map(|_| random.sentence(&mut rng, 6)).collect();
                texts.push(
                    [
                        items.join(glue),
                        if start.contains("'e'") { b"e".to_vec() } else { Vec::new() },
                    ]
                    .concat(),
                );
            }
            self.compare(&mut rng, &grammar(&source), &texts, &source);
        }
    }

    pub fn check_bundled_languages(&self) {
        for (files, samples) in crate::code::ALL {
            let grammar = crate::load(files).unwrap();
            for mut rng in seeds(10) {
                let mut texts: Vec<Vec<u8>> =
                    samples.iter().map(|it| it.0.repeat(rng.usize(1..4)).into()).collect();
                texts.extend(texts.clone().iter().map(|text| damage(&mut rng, text)));
                self.compare(&mut rng, &grammar, &texts, files[0].1);
            }
        }
        let languages = [
            ("sysy", sysy_program as fn(&mut Rng) -> String),
            ("json", json_document),
            ("cuda", crate::cuda::program),
            ("mlir", crate::mlir::program),
        ];
        for (name, generate) in languages {
            let grammar = Grammar::bundled(name).unwrap();
            for mut rng in seeds(40) {
                let mut texts: Vec<Vec<u8>> = (0..4).map(|_| generate(&mut rng).into()).collect();
                texts.extend(texts.clone().iter().map(|text| damage(&mut rng, text)));
                texts.extend([Vec::new(), ["\u{feff}".as_bytes(), &texts[0]].concat()]);
                self.compare(&mut rng, &grammar, &texts, name);
            }
        }
    }

    pub fn check_markup(&self) {
        let grammar = grammar(MARKUP);
        for mut rng in seeds(20) {
            let mut texts: Vec<Vec<u8>> = (0..3).map(|_| markup(&mut rng, 3).into()).collect();
            texts.extend(texts.clone().iter().map(|text| damage(&mut rng, text)));
            self.compare(&mut rng, &grammar, &texts, MARKUP);
        }
    }

    /// Tokens that span many pieces, scans that overshoot, and bytes that are no characters.
    pub fn check_awkward_tokens(&self) {
        let source = r#"grammar G; s : item* EOF ; item : Word | Text | Dots | Any | '(' item* ')' ;
            Word : [a-zé-ü]+ ; Text : '"' ~'"'* '"' ; Dots : '.' | '....' ; Comment : '/*' .*? '*/' -> skip ;
            Line : '#' ~'\n'* ('\n' | EOF) -> channel(HIDDEN) ; Space : [ \n]+ -> skip ; Any : [/*日\uFFFD] ;"#;
        let (grammar, long) = (grammar(source), "x".repeat(300));
        let scraps = ["\"", "/*", "*/", "#", "\n", " ", "..", ".", "é", "日", "()", "word", &long]
            .map(str::as_bytes);
        for mut rng in seeds(60) {
            let scrap = |rng: &mut Rng| {
                if rng.u8(..30) == 0 { &b"\xe6\x97"[..] } else { pick(rng, &scraps) }
            };
            let texts: Vec<Vec<u8>> =
                (0..6).map(|_| (0..40).flat_map(|_| scrap(&mut rng)).copied().collect()).collect();
            self.compare(&mut rng, &grammar, &texts, source);
        }
    }

    /// Recursive tokens, `more`, and stacks of modes.
    pub fn check_random_lexers(&self) {
        for mut rng in seeds(60) {
            let lexer = random_lexer(&mut rng);
            let grammar =
                crate::load(&[("Lister.g4", &token_lister()), ("RandomLexer.g4", &lexer)]).unwrap();
            let texts: Vec<_> = (0..6).map(|_| lexer_text(&mut rng, 60)).collect();
            self.compare(&mut rng, &grammar, &texts, &lexer);
        }
    }

    /// Lexers whose state a piece cannot guess, and Bison grammars whose ambiguities are reported.
    pub fn check_bison_and_flex(&self) {
        let with_contexts = crate::flex::load(crate::flex::CONTEXTS).unwrap();
        let scraps = [
            "/* x */",
            "/* /* \n */ */",
            "\"a b\"",
            "\"{ c \"d\" }\"",
            "\n#e \"\n",
            " ",
            "word",
            "+",
            "#",
        ];
        for mut rng in seeds(60) {
            let valid: String = (0..40).map(|_| pick(&mut rng, &scraps)).collect();
            let texts = [damage(&mut rng, valid.as_bytes()), valid.into()];
            self.compare(&mut rng, &with_contexts, &texts, "start conditions");

            let rules = PlainGrammar::new(&mut rng).to_string();
            let source = rules.replace("%%", "%%\ns : r0 ';' | s r0 ';' ;");
            let grammar = Grammar::from_bison(&source).unwrap();
            let items = PlainGrammar::texts(4).map(|item| [&item[..], b";"].concat());
            let valid: Vec<_> = items.filter(|item| plain(&grammar).check(item).is_ok()).collect();
            let text = (0..30).flat_map(|_| rng.choice(&valid).unwrap().clone()).collect();
            self.compare(&mut rng, &grammar, &[text], &source);
        }
    }

    /// The share of the tokens that lanes parsed, and of the bytes that stayed on the GPU.
    pub fn shares(&self) -> (f64, f64) {
        let sum = |field: fn(&umbel::Stats) -> u64| {
            self.0.iter().map(|parser| field(&parser.stats())).sum::<u64>() as f64
        };
        let by_lanes = sum(|it| it.lane_tokens) / sum(|it| it.lane_tokens + it.stitched_tokens);
        (by_lanes, 1.0 - sum(|it| it.fallback_bytes) / sum(|it| it.gpu_bytes))
    }
}

/// Everything about a result: each node with its place, and the counts; or the whole error.
pub fn dump(result: Result<Tree, Error>) -> Result<(Vec<u8>, u64, u64), String> {
    let tree = result.map_err(|error| format!("{error:?}"))?;
    let mut json = Vec::new();
    tree.root().write_json(&mut json).unwrap();
    json.extend(format!("{:?} {:?}", tree.ambiguity(), tree.errors()).bytes());
    Ok((json, tree.node_count(), tree.token_count()))
}

fn tokens(
    parser: &Parser,
    text: &[u8],
    keep_hidden: bool,
) -> (Vec<u8>, Option<umbel::SyntaxError>) {
    let (tokens, mut lines) = (parser.lex(text, keep_hidden).unwrap(), Vec::new());
    tokens.write_lines(&mut lines, Escape::Whitespace).unwrap();
    (lines, tokens.first_error())
}

/// One large file of each bundled language, and the same text as many files, at the usual sizes.
pub fn check_large_inputs(parser: &Parser, n_files: usize) {
    let mut rng = Rng::with_seed(1);
    let programs: Vec<String> = (0..n_files).map(|_| sysy_program(&mut rng)).collect();
    let documents: Vec<String> = (0..n_files).map(|_| json_document(&mut rng)).collect();
    let inputs = [
        ("sysy", programs.concat(), programs),
        ("json", format!("[{}]", documents.join(",")), documents),
    ];
    for (name, large, mut texts) in inputs {
        let grammar = Grammar::bundled(name).unwrap();
        texts.extend([large.clone(), large[..large.rfind(',').unwrap() + 1].to_owned()]);
        let (results, reference) =
            (parser.for_grammar(&grammar).parse_batch(&texts), plain(&grammar));
        for (text, result) in texts.iter().zip(results) {
            assert!(dump(result) == dump(reference.parse(text)), "{name}, {} bytes", text.len());
        }
    }
    let stats = parser.stats();
    assert!(stats.stitched_tokens < stats.lane_tokens / 3, "{stats:?}");
    assert_eq!(stats.fallback_bytes, 0);
}

#[test]
fn random_grammars_parse_alike_however_they_are_cut() {
    Strained::new(Device::Cpu).check_random_grammars();
}

#[test]
fn bundled_languages_parse_alike_however_they_are_cut() {
    let strained = Strained::new(Device::Cpu);
    strained.check_bundled_languages();
    assert!(
        (0.1..0.9).contains(&strained.shares().0),
        "both lanes and stitchers must be exercised"
    );
}

#[test]
fn markup_parses_alike_however_it_is_cut() {
    Strained::new(Device::Cpu).check_markup();
}

#[test]
fn lanes_go_on_past_a_conflict_that_could_end_their_list() {
    let mut rng = Rng::with_seed(3);
    let items: String = (0..30_000).map(|_| markup(&mut rng, 1)).collect();
    for start in ["", "t"] {
        let parser = plain(&grammar(MARKUP));
        parser.check(format!("<n>{start}{items}</n>")).unwrap();
        let stats = parser.stats();
        assert!(stats.stitched_tokens < stats.lane_tokens / 20, "{stats:?}");
    }
}

#[test]
fn awkward_tokens_lex_alike_however_they_are_cut() {
    Strained::new(Device::Cpu).check_awkward_tokens();
}

#[test]
fn random_lexers_lex_alike_however_they_are_cut() {
    Strained::new(Device::Cpu).check_random_lexers();
}

#[test]
fn bison_and_flex_parse_alike_however_they_are_cut() {
    Strained::new(Device::Cpu).check_bison_and_flex();
}

#[test]
fn large_inputs_parse_alike_on_many_threads() {
    let options = Options::default().device(Device::Cpu).threads(5);
    check_large_inputs(
        &Parser::with_options(&Grammar::bundled("json").unwrap(), options).unwrap(),
        800,
    );
}
