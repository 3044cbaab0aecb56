//! Files as people save them, and limits on them.

use crate::{bundled, grammar, plain, shown};
use umbel::{Device, Encoding, Error, Grammar, Loader, Options, Parser};

fn with(name: &str, options: Options) -> Parser {
    Parser::with_options(&Grammar::bundled(name).unwrap(), options.device(Device::Cpu)).unwrap()
}

fn saved_forms(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    [
        text.replace('\n', "\r\n").into(),
        text.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        marked.into(),
    ]
}

#[test]
fn every_saved_form_gives_the_clean_result() {
    let (text, parser) = ("// é😀\nint a = 1;\nint b;\n", bundled("sysy"));
    for bytes in saved_forms(text) {
        assert_eq!(shown(parser.parse(&bytes)), shown(parser.parse(text)));
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in
        [("é 1.G4", "grammar G; // é\ns : 'é' EOF ;\n"), ("é 2.Y", "%token E \"é\"\n%%\ns : E ;\n")]
    {
        for bytes in saved_forms(source) {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let loaded = Grammar::load(&[folder.path().join(name)], None).unwrap();
            assert!(shown(plain(&loaded).parse("é")).starts_with("(s é"));
        }
    }
}

#[test]
fn other_encodings_pass_in_comments_and_are_decoded_when_named() {
    let gbk = b"[\"\xd6\xd0\"]";
    assert!(bundled("sysy").check(b"/* \xd6\xd0 */ int a; // \xe9").is_ok());
    let tree =
        with("json", Options::default().encoding(Encoding::named("GBK"))).parse(gbk).unwrap();
    assert_eq!(tree.root().text(), "[\"中\"]");
    let marks = plain(&grammar(r"grammar G; s : B C EOF ; B : '\uFEFF' ; C : '\r\n' ;"));
    assert!(marks.check("\u{feff}\r\n").is_ok() && marks.check(b"\xff\xfe\r\0\n\0").is_ok());
}

#[test]
fn a_limit_refuses_one_file_and_the_batch_goes_on() {
    let (deep, bases) = ("[".repeat(20) + &"]".repeat(20), "acgu".repeat(2));
    for options in [Options::default().max_bytes(10), Options::default().max_depth(10)] {
        let texts = [deep.as_str(), "[1]"];
        assert!(matches!(
            with("json", options).parse_batch(&texts)[..],
            [Err(Error::Limit(_)), Ok(_)]
        ));
    }
    let sums = Grammar::from_bison("%glr-parser %% e : e '+' e | 'n' ;").unwrap();
    let bounded = Parser::with_options(&sums, Options::default().max_steps(1000)).unwrap();
    assert!(matches!(bounded.count(&("n+".repeat(300) + "n")), Err(Error::Limit(_))));
    assert!(
        bounded.count("n+n+n").is_ok()
            && with("rna", Options::default().max_steps(1000)).check(&bases).is_ok()
    );
    assert!(matches!(bundled("rna").count(bases.repeat(400)), Err(Error::Limit(_))));
    let refused = Loader::default().max_table_cells(100).load(&["grammars/SysY.g4"]);
    assert!(refused.is_err_and(|error| error.to_string().contains("too large")));
}
