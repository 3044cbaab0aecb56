//! The GPU against the CPU: `cargo test --release -p umbel --test it -- --ignored`.

use crate::lanes::{Strained, check_large_inputs, dump};
use umbel::device::{Column, Uploaded};
use umbel::unstable::Tuning;
use umbel::{Device, EntryCode, Error, Grammar, Options, Parser, Query};

fn gpu_parser(tuning: Tuning) -> Result<Parser, Error> {
    Parser::with_options(
        &Grammar::bundled("sysy")?,
        Options::default().device(Device::Gpu).tuning(tuning),
    )
}

#[test]
#[ignore = "needs a GPU"]
fn items_give_the_forests_first_tree() {
    crate::brackets::check_long_texts(Device::Gpu);
}

#[test]
#[ignore = "needs a GPU"]
fn tiny_pieces_and_wrong_guesses_change_nothing() {
    let strained = Strained::new(Device::Gpu);
    strained.check_bundled_languages();
    strained.check_markup();
    strained.check_awkward_tokens();
    strained.check_random_grammars();
    strained.check_random_lexers();
    strained.check_bison_and_flex();
    let on_gpu = strained.shares().1;
    assert!(on_gpu > 0.5, "only {on_gpu} of the input stayed on the GPU");
}

#[test]
#[ignore = "needs a GPU"]
fn large_inputs_change_nothing() {
    check_large_inputs(&gpu_parser(Tuning::default()).unwrap(), 3000);
    check_large_inputs(
        &gpu_parser(Tuning { batch_bytes: Some(300_000), ..Tuning::default() }).unwrap(),
        1000,
    );
}

#[test]
#[ignore = "needs a GPU"]
fn what_is_too_serial_for_the_gpu_falls_back() {
    let parser = gpu_parser(Tuning::default()).unwrap();
    let deep = format!("int a = {}1{};", "(".repeat(200_000), ")".repeat(200_000));
    for text in [deep, "/* ".repeat(1_000_000), format!("/*{}*/ int a;", " x".repeat(1 << 20))] {
        assert!(dump(parser.parse(&text)) == dump(crate::bundled("sysy").parse(&text)));
    }
    assert!(parser.stats().fallback_bytes > 0);
}

#[test]
#[ignore = "needs a GPU"]
fn too_little_memory_is_said_plainly() {
    let Err(Error::Device(message)) =
        gpu_parser(Tuning { device_bytes: Some(10 << 20), ..Tuning::default() })
    else {
        panic!("10 MiB cannot be enough");
    };
    assert!(message.starts_with("the GPU has 10 MiB of memory free"), "{message}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_chart_gives_the_counts_and_trees_of_glr() {
    crate::ambiguity::check_the_chart_against_glr(Device::Gpu);
}

#[test]
#[ignore = "needs a GPU"]
fn queries_agree_with_a_naive_matcher() {
    let parser = gpu_parser(Tuning::default()).unwrap();
    crate::query::check_random_queries(&parser);
    crate::query::check_worked_queries(&parser);
    assert!(parser.stats().fallback_bytes < parser.stats().gpu_bytes / 100);
}

#[test]
#[ignore = "needs a GPU"]
fn a_small_query_after_a_large_one_stays_on_the_gpu() {
    let parser = gpu_parser(Tuning::default()).unwrap();
    let query = Query::new(parser.grammar(), "(Ident) @name").unwrap();
    for n_names in [3_000_000, 1] {
        assert_eq!(parser.query(&query, "int a;".repeat(n_names)).unwrap().len(), n_names);
    }
    assert_eq!(parser.stats().fallback_bytes, 0);
}

#[test]
#[ignore = "needs a GPU"]
fn text_on_the_device_gives_columns_there() {
    let parser = gpu_parser(Tuning { batch_bytes: Some(20_000), ..Tuning::default() }).unwrap();
    let mut texts: Vec<_> =
        crate::seeds(200).map(|mut rng| umbel_testkit::sysy_program(&mut rng)).collect();
    let deep = format!("int a = {}1{};", "(".repeat(200_000), ")".repeat(200_000));
    texts.extend([texts.concat(), "int 1;".into(), String::new(), deep]);
    let ends =
        texts.iter().scan(0, |end, text| Some(std::mem::replace(end, *end + text.len())..*end));
    let (spans, uploaded): (Vec<_>, _) =
        (ends.collect(), Uploaded::new(&parser, texts.concat().as_bytes()).unwrap());
    // SAFETY: each column is read while its owner lives.
    let words = |column: Column| unsafe { Uploaded::read::<u32>(&parser, column) }.unwrap();

    let (cpu, meanings): (_, Vec<_>) =
        (crate::bundled("sysy"), parser.grammar().entry_codes().collect());
    let trees = parser.parse_on_device(&uploaded.texts(&spans)).unwrap();
    let invalid = (0..texts.len()).filter(|&index| cpu.check(&texts[index]).is_err());
    assert!(trees.errors().map(|(index, _)| index).eq(invalid));
    assert!(trees.get(texts.len()).is_none());
    let by_index: Vec<_> =
        (0..texts.len()).map(|it| trees.get(it).unwrap().ok().map(|it| it.codes())).collect();
    let results: Vec<_> = trees.into_iter().collect();
    assert!(results.iter().map(|it| it.as_ref().ok().map(|it| it.codes())).eq(by_index));
    for (text, result) in texts.iter().zip(results) {
        let tokens = result.map(|tree| {
            // SAFETY: as above.
            let codes = unsafe { Uploaded::read::<u16>(&parser, tree.codes()) }.unwrap();
            let entries =
                codes.iter().map(|&code| meanings[usize::from(code)]).zip(words(tree.values()));
            entries
                .filter(|it| matches!(it.0, EntryCode::Token(..)))
                .map(|it| it.1 as usize)
                .collect::<Vec<_>>()
        });
        let expected = cpu
            .parse(text)
            .map(|tree| tree.walk().filter(|it| it.is_token()).map(|it| it.span().start).collect());
        assert!(tokens.map_err(|it| it.to_string()) == expected.map_err(|it| it.to_string()));
    }

    let query =
        Query::new(parser.grammar(), r#"(funcDef (Ident) @f) ((IntConst) @n (#match? @n "^1"))"#)
            .unwrap();
    let found = parser.query_on_device(&query, &uploaded.texts(&spans)).unwrap();
    let mut expected = [const { Vec::new() }; 4];
    for (index, matches) in texts
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((index, cpu.query(&query, it).ok()?)))
    {
        for capture in matches.captures() {
            let row = [index, capture.index(), capture.span().start, capture.span().end];
            expected.iter_mut().zip(row).for_each(|(column, it)| column.push(it as u32));
        }
    }
    assert!([found.texts(), found.names(), found.starts(), found.ends()].map(words) == expected);
    assert_eq!(found.errors.iter().map(|it| it.0).collect::<Vec<_>>(), [texts.len() - 3]);
}
