//! What each fuzz target does with its bytes. A zero byte parts a grammar or a query from its text.

use std::sync::LazyLock;
use umbel::unstable::{self, Tuning};
use umbel::{Device, Escape, Grammar, Language, Options, Parser, Query};

/// The limits are low, so that passing them is no timeout.
fn parser(grammar: &Grammar, piece_bytes: Option<u32>) -> Parser {
    let options = Options::default().device(Device::Cpu).threads(1).max_steps(200_000);
    Parser::with_options(grammar, options.tuning(Tuning { piece_bytes, ..Tuning::default() }))
        .unwrap()
}

/// For each language, a parser with the usual pieces and one with tiny ones.
static BUNDLED: LazyLock<Vec<[Parser; 2]>> = LazyLock::new(|| {
    Language::all()
        .iter()
        .map(|it| [None, Some(16)].map(|size| parser(&it.grammar(), size)))
        .collect()
});

fn split(data: &[u8]) -> (String, &[u8]) {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    (
        String::from_utf8_lossy(parts.next().unwrap_or_default()).into(),
        parts.next().unwrap_or_default(),
    )
}

/// The tree or the error as the command would print it.
fn printed(parser: &Parser, text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    match parser.recovering().parse(text) {
        Ok(tree) => {
            tree.root().write_lisp(&mut out, Escape::Controls).unwrap();
            tree.root().write_json(&mut out).unwrap();
            out.extend(
                tree.errors().iter().flat_map(|it| it.diagnostic.render(false).into_bytes()),
            );
        }
        Err(error) => out.extend(error.to_string().bytes()),
    }
    out
}

fn load_and_parse(name: &str, data: &[u8]) {
    let (source, text) = split(data);
    match umbel::Loader::default()
        .cache_folder(None)
        .max_table_cells(1 << 18)
        .load_texts([(name, source)])
    {
        Ok(grammar) if grammar.has_parser_rules() => {
            printed(&parser(&grammar, None), text);
            _ = grammar.report();
        }
        Ok(grammar) => _ = parser(&grammar, None).lex(text, true).map(|it| it.iter().count()),
        Err(umbel::Error::Grammar(problems)) => problems.iter().for_each(|it| _ = it.render(false)),
        Err(_) => {}
    }
}

pub fn antlr(data: &[u8]) {
    load_and_parse("G.g4", data);
}

pub fn bison(data: &[u8]) {
    load_and_parse("g.y", data);
}

pub fn flex(data: &[u8]) {
    load_and_parse("g.l", data);
}

pub fn query(data: &[u8]) {
    let ((source, text), [parser, _]) = (split(data), &BUNDLED[1]);
    if let Ok(query) = Query::new(parser.grammar(), &source) {
        _ = parser
            .query(&query, text)
            .map(|all| all.captures().map(|it| it.text().len()).sum::<usize>());
    }
}

/// Each four bytes give a place in a sound image, and two bytes to put there.
pub fn tables(data: &[u8]) {
    let mut image = unstable::image_of(BUNDLED[1][0].grammar()).to_vec();
    let (patches, rest) = data.as_chunks::<4>();
    for &[low, high, first, second] in patches {
        let at = 2 * (usize::from(u16::from_le_bytes([low, high])) % (image.len() / 2));
        image[at..at + 2].copy_from_slice(&[first, second]);
    }
    image.truncate(
        image.len()
            - rest.iter().map(|&it| usize::from(it)).product::<usize>() % image.len()
                * rest.len().min(1),
    );
    unstable::is_sound_image(&image);
}

/// The first byte picks the language.
pub fn engine(data: &[u8]) {
    let Some((&choice, text)) = data.split_first() else { return };
    let [usual, tiny] = &BUNDLED[usize::from(choice) % BUNDLED.len()];
    assert!(printed(usual, text) == printed(tiny, text), "the piece size changes the result");
    // Counting takes cubic time.
    _ = usual.count(&text[..text.len().min(100)]);
}
