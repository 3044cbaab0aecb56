//! The command, run as a user runs it.

use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};
use tempfile::TempDir;

struct Folder(TempDir);

#[derive(Debug, PartialEq)]
struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_umbel"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, input: &str, arguments: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { status: output.status.code().unwrap(), out, err }
    }

    fn run(&self, arguments: &str) -> Output {
        self.pipe("", arguments)
    }

    fn rows(&self, arguments: &str) -> Vec<Value> {
        self.run(arguments).out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn paths(&self, arguments: &str) -> String {
        let rows = self.rows(&format!("check --format jsonl {arguments}"));
        rows.iter().map(|row| row["path"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }
}

fn valid(out: &str) -> Output {
    Output { status: 0, out: out.into(), err: String::new() }
}

const WORDS: &str = r"grammar Words; s : w* EOF ; w : Word | '!' ; Word : [a-zé]+ | '<' .*? '>' ; Space : [ \n]+ -> skip ;";

#[test]
fn the_sample_prints_its_tree_bundled_or_loaded() {
    let grammar = umbel::Language::named("sysy").unwrap().source();
    let folder = Folder::with(&[
        ("a.sy", include_str!("../../../samples/conv_pooling.sy")),
        ("SysY.g4", grammar),
    ]);
    for arguments in ["parse a.sy", "parse -g SysY.g4 --device cpu -j 3 a.sy"] {
        assert_eq!(
            folder.run(arguments),
            valid(include_str!("../../../samples/conv_pooling.tree"))
        );
    }
}

#[test]
fn each_format_escapes_text_its_own_way() {
    let (folder, text) = (Folder::with(&[("W.g4", WORDS)]), "é !\n<\t\"\n>");
    let run = |arguments: &str| folder.pipe(text, &format!("{arguments} -g W.g4 -"));
    assert_eq!(
        run("parse"),
        valid(
            "s\n|-- w\n|   `-- Word: é\n|-- w\n|   `-- '!': !\n|-- w\n|   `-- Word: <\\t\"\\n>\n`-- EOF:\n"
        )
    );
    assert_eq!(run("parse --format lisp"), valid("(s (w é) (w !) (w <\\t\"\\n>) <EOF>)\n"));
    assert_eq!(run("parse --format summary"), valid("files=1 bytes=10 tokens=3 nodes=8\n"));
    assert_eq!(run("lex"), valid("1:1\tWord\té\n1:3\t'!'\t!\n2:1\tWord\t<\\t\"\\n>\n"));
    assert!(run("lex --all").out.contains("1:4\tSpace\t\\n\n"));

    let tree: Value = serde_json::from_str(&run("parse --format json").out).unwrap();
    let word =
        json!({"kind": "Word", "start": 5, "end": 10, "line": 2, "column": 1, "text": "<\t\"\n>"});
    assert_eq!(
        tree["children"][2],
        json!({"kind": "w", "start": 5, "end": 10, "line": 2, "column": 1, "children": [word]})
    );
    let row: Value = serde_json::from_str(&run("parse --format jsonl").out).unwrap();
    assert_eq!(row, json!({"path": "-", "ok": true, "errors": [], "tree": tree}));
}

#[test]
fn a_bad_file_is_reported_and_the_others_go_on() {
    let folder = Folder::with(&[("a.json", "1"), ("b.json", "[\n 1,]"), ("c.SY", "int c;")]);
    let message = "expected '{', '[', 'true', 'false', 'null', String or Number, found `]`";
    let err = format!("error: {message}\n --> b.json:2:4\n  |\n2 |  1,]\n  |    ^\n");
    let failing = |out: &str| Output { status: 1, out: out.into(), err: err.clone() };
    assert_eq!(
        folder.run("check a.json b.json c.SY"),
        failing("checked 3 files: 2 valid, 1 with errors\n")
    );
    assert_eq!(
        folder.run("parse --no-recover --format summary a.json b.json"),
        failing("files=2 bytes=7 tokens=1 nodes=4\n")
    );
    assert_eq!(
        folder.run("parse --format lisp b.json a.json"),
        failing(
            "(document (value (array [ (value 1) , (value <missing String>) ])) <EOF>)\n(document (value 1) <EOF>)\n"
        )
    );

    let errors = json!([{"line": 2, "column": 4, "message": message}]);
    assert_eq!(
        folder.rows("check --format jsonl b.json"),
        [json!({"path": "b.json", "ok": false, "errors": errors})]
    );
    assert_eq!(folder.rows("parse --no-recover --format jsonl b.json")[0]["tree"], Value::Null);
    assert_eq!(folder.run("check --format jsonl b.json").status, 1);
    assert_eq!(folder.pipe("1 @ 2", "lex -l json -").status, 1);
}

#[test]
fn trouble_is_status_two_and_names_its_cause() {
    let folder = Folder::with(&[
        ("a.json", "1"),
        ("a.txt", "1"),
        ("Bad.g4", "grammar Bad;\ns : t ;"),
        ("L.g4", "lexer grammar L; A : . ;"),
    ]);
    let cases = [
        (
            "check missing.json a.json",
            "cannot read missing.json",
            "checked 2 files: 1 valid, 1 with errors\n",
        ),
        ("lex a.txt a.json", "cannot tell the language of a.txt", "1:1\tNumber\t1\n"),
        ("parse -g Bad.g4 a.txt", "there is no rule `t`\n --> Bad.g4:2:5\n  |\n2 | s : t ;", ""),
        ("parse -g None.g4 a.txt", "cannot read None.g4", ""),
        ("parse -g L.g4 a.txt", "no parser rules", ""),
        ("parse --start nothing a.json", "no parser rule `nothing`", ""),
        ("parse -l cobol a.txt", "possible values: sysy, json, rna", ""),
        ("parse --glob [ .", "unclosed character class", ""),
    ];
    for (arguments, cause, out) in cases {
        let output = folder.run(arguments);
        assert!(
            output.status == 2 && output.err.contains(cause) && output.out == out,
            "{arguments}: {output:?}"
        );
    }
}

#[test]
fn with_no_gpu_only_asking_for_one_fails() {
    let folder = Folder::with(&[("a.json", "1")]);
    let run = |device: &str| {
        folder
            .command(&format!("check --device {device} a.json"))
            .env("CUDA_VISIBLE_DEVICES", "")
            .output()
            .unwrap()
    };
    assert_eq!((run("auto").status.code(), run("gpu").status.code()), (Some(0), Some(2)));
    assert!(String::from_utf8_lossy(&run("gpu").stderr).starts_with("error: no NVIDIA"));
}

#[test]
fn folders_are_walked_in_order_with_ignore_rules() {
    let names = ["d/b.sy", "d/a/z.json", "d/c.txt", "d/.hidden.sy", "d/out/x.sy"];
    let folder = Folder::with(
        &[&names.map(|name| (name, ""))[..], &[("d/.ignore", "out/"), ("W.g4", WORDS)]].concat(),
    );
    assert_eq!(folder.paths("d"), "d/a/z.json d/b.sy");
    assert_eq!(folder.paths("-l sysy --no-ignore ./d"), "./d/b.sy ./d/out/x.sy");
    assert_eq!(folder.paths("--glob !a d"), "d/b.sy");
    assert_eq!(folder.paths("-g W.g4 --glob *.txt d"), "d/c.txt");
    assert_eq!(folder.paths("-g W.g4 d/out/x.sy d"), "d/out/x.sy d/a/z.json d/b.sy d/c.txt");
    assert!(folder.run("check -l json d/out").err.starts_with("warning: no file"));
}

#[test]
fn ambiguous_input_is_counted_listed_drawn_and_traced() {
    let folder = Folder::with(&[("a.rna", "acuggau\n"), ("b.rna", "ax"), ("c.rna", "au")]);
    let counts = folder.run("count a.rna b.rna c.rna");
    assert_eq!((counts.status, counts.out.as_str()), (1, "361\n0\n2\n"));
    assert_eq!(
        folder.run("parse --trees 5 --format lisp c.rna"),
        valid("(S (S a) (S u))\n(S a u)\n")
    );
    let one = folder.run("parse --format lisp c.rna");
    assert_eq!((one.status, one.out.as_str()), (0, "(S (S a) (S u))\n"));
    assert!(
        one.err.starts_with("warning: ambiguous: both `S: S S` and `S: 'a' 'u'`")
            && one.err.contains("c.rna:1:1")
    );
    assert!(folder.run("parse --format dot c.rna").out.starts_with("digraph"));
    assert!(folder.run("trace c.rna").out.starts_with("1:1\tshift\t'a'\ta\n"));
    assert_eq!(folder.run("parse --trees 2 --format summary c.rna").status, 2);
}

#[test]
fn a_start_rule_applies_to_bundled_languages_too() {
    assert_eq!(
        Folder::with(&[]).pipe("1", "parse -l sysy --start number --format lisp -"),
        valid("(number 1)\n")
    );
}

#[test]
fn stats_go_to_standard_error() {
    let output = Folder::with(&[]).pipe("[1]", "check -l json --stats -");
    assert!(
        ["lex", "parse", "lanes", "stitcher", "CPU fallback"]
            .iter()
            .all(|word| output.err.contains(word)),
        "{output:?}"
    );
    assert_eq!(output.out, "checked 1 file: 1 valid, 0 with errors\n");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::with(&[("a.sy", &"int a = 1;".repeat(50_000))]);
    let mut child = folder.command("parse a.sy").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn mlir_types_are_listed_once_and_checked() {
    let folder = Folder::with(&[
        ("a.mlir", "!t = tensor<2 x f32>\nfunc.func private @f(!t) -> i1"),
        ("b.mlir", "a.b : i1, index"),
        ("old/c.mlir", "extfunc @f(tensor<??int>)"),
        ("bad/d.mlir", "a.b : vector<0xi1>"),
    ]);
    assert_eq!(folder.run("mlir types a.mlir b.mlir"), valid("tensor<2xf32>\ni1\nindex\n"));
    assert_eq!(folder.run("mlir types -l mlir-2018 old"), valid("tensor<*xindex>\n"));
    let checked = folder.run("check bad");
    assert!(checked.status == 1 && checked.err.contains("bad/d.mlir:1:7"), "{checked:?}");
}

#[test]
fn queries_print_captures_rows_or_a_count() {
    let folder = Folder::with(&[
        ("a.json", "[1,\n [22]]"),
        ("b.json", "[1"),
        ("q.scm", "(Number) @n ; all"),
    ]);
    assert_eq!(folder.run("query q.scm a.json"), valid("a.json:1:2\tn\t1\na.json:2:3\tn\t22\n"));
    let capture = json!({"name": "n", "kind": "Number", "start": 1, "end": 2, "line": 1, "column": 2, "text": "1"});
    let row =
        json!({"path": "a.json", "pattern": 0, "line": 1, "column": 2, "captures": [capture]});
    assert_eq!(folder.rows("query --format jsonl (Number)@n a.json")[0], row);
    let counted = folder.run("query --format count (array) .");
    assert!((counted.status, &*counted.out) == (1, "2\n") && counted.err.contains("b.json:1:3"));
    let wrong = folder.run("query (numbr)@n a.json");
    assert!(wrong.status == 2 && wrong.err.contains("the nearest is `Number`"), "{wrong:?}");
}

#[test]
fn the_string_library_is_written_out() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("cstr out"), valid(""));
    let ptx = std::fs::read_to_string(folder.0.path().join("out/umbel_cstr.ptx")).unwrap();
    assert!(ptx.contains("umbel_warp_strlen_within"));
}

#[test]
fn messages_are_capped_and_the_rest_counted() {
    let folder = Folder::with(&[("a.sy", &"int f() { a = 1 b = 2; }\n".repeat(25))]);
    let err = folder.run("check a.sy").err;
    assert_eq!(err.matches("--> a.sy").count(), 20);
    assert!(err.ends_with("error: a.sy: and 5 more; see --max-errors\n"));
    let row = &folder.rows("parse --format jsonl --max-errors 2 a.sy")[0];
    assert_eq!(
        (&row["errors"][1]["line"], &row["more_errors"], &row["tree"]["kind"]),
        (&json!(2), &json!(23), &json!("compUnit"))
    );
}

#[test]
fn the_cap_does_not_hide_that_recovery_has_ended() {
    let folder = Folder::with(&[("a.sy", &"int f() { a = 1 b = 2; }\n".repeat(1100))]);
    let err = folder.run("check a.sy").err;
    assert!(err.contains("the rest is not parsed\n    --> a.sy:1001:"), "{err}");
    assert!(err.ends_with("error: a.sy: and 980 more; see --max-errors\n"));
}

#[test]
fn a_limit_is_status_one_and_names_the_file() {
    let folder = Folder::with(&[("a.json", "[[[1]]]"), ("b.json", "1")]);
    for limit in ["--max-bytes 3", "--max-depth 3"] {
        let output = folder.run(&format!("parse --format lisp {limit} a.json b.json"));
        assert_eq!((output.status, &*output.out), (1, "(document (value 1) <EOF>)\n"));
        assert!(output.err.starts_with("error: a.json: "), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_loop_and_a_full_disk_end_cleanly() {
    let folder = Folder::with(&[("a.json", "1")]);
    std::os::unix::fs::symlink("loop.json", folder.0.path().join("loop.json")).unwrap();
    assert_eq!(folder.run("check ."), valid("checked 1 file: 1 valid, 0 with errors\n"));
    assert!(folder.run("check loop.json a.json").err.starts_with("error: cannot read loop.json"));
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = folder.command("parse a.json").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"error: cannot write the output"));
}

#[test]
fn a_grammar_is_examined_and_profiled() {
    let folder = Folder::with(&[
        ("g.y", "%glr-parser %% e : e '+' e | 'n' ; spare : 'x' ;"),
        ("in", "n+n+n"),
    ]);
    let report = folder.run("grammar -g g.y");
    assert!(
        report.out.contains("example:     n + n • + n")
            && report.out.contains("`spare` is never used")
    );
    assert_eq!(report, folder.run("grammar g.y"));
    assert!(folder.run("grammar -g g.y --profile in in").out.contains("         2  e\n"));
    assert_eq!(folder.run("grammar").status, 2);
}

#[test]
fn a_page_holds_every_file_as_data() {
    let page = Folder::with(&[("a.json", r#""</script>""#), ("b.json", "[")])
        .run("parse --format html .")
        .out;
    assert_eq!(page.matches(r#"<script type="application/json">["./"#).count(), 2);
    assert_eq!(page.matches("</script>").count(), 3);
}

#[test]
fn a_walk_has_one_order_on_any_number_of_threads() {
    let names = ["d/a/z.sy", "d/a b.sy", "d/a-b/c.sy", "d/a.sy", "d/b/a/a.sy", "d/b/b.sy"];
    let folder = Folder::with(&names.map(|name| (name, "int a;")));
    for threads in [1, 4] {
        let rows = folder.rows(&format!("check --format jsonl -j {threads} d"));
        assert_eq!(rows.iter().map(|row| &row["path"]).collect::<Vec<_>>(), names);
    }
}
