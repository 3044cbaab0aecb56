//! The two MLIR languages. Verdicts and spellings are those of mlir-opt 22.

use crate::{bundled, shown};
use umbel::mlir::{AttributeKind, Dimension, Type, Types};
use umbel::{Error, Tree};
use umbel_testkit::{Rng, pick};

const STATEMENTS: &[&str] = &[
    "%0 = arith.addi %a, %b overflow<nsw, nuw> {tag} : tensor<0x10x?xi8>",
    "%c = arith.constant dense<[[1.5, -2.0]]> : vector<1x[2]xf32> loc(\"a.c\":1:2 to :9)",
    "%p = arith.cmpf olt, %a, %b fastmath<fast> : f32",
    "%r:2 = \"a.b\"(%a#1) [^next] <{n = 1 : i8}> ({\n^bb0(%x: i1):\n}, {}) : (i1) -> (i1, i1)",
    "scf.for %i = %a to %b step %c iter_args(%s = %z) -> (f32) {\n  scf.yield %s : f32\n}",
    "scf.while (%x = %a) : (i1) -> () { scf.condition(%x) } do { scf.yield %a : i1 }",
    "scf.forall (%i, %j) in (%n, 4) { scf.forall.in_parallel {} } {mapping = [#gpu.block<x>]}",
    "cf.switch %f : i32, [default: ^a, -1: ^b(%x : memref<0xf32, strided<[?], offset: 1>, 2>)]",
    "%v = call @f(%a) : (!llvm.struct<(i32, array<4 x f32>)>) -> tuple<>",
    "%m = linalg.matmul {cast = #linalg.type_fn<x>}\n  ins(%a, %b : i1, i1)\n  outs(%c : i1) -> i1",
    "affine.for %i = max affine_map<(d) -> (d mod 2)>(%n) to 8 {\n  gpu.barrier\n}",
    "%q, %t = stream.load %s::%k[%o] : !stream.resource<constant>{%n} => !stream.timepoint",
    "^next(%y: tensor<*xcomplex<f32>>): // a block",
];

pub fn program(rng: &mut Rng) -> String {
    let input = |rng: &mut Rng| {
        let body: Vec<_> = (0..rng.usize(..12)).map(|_| pick(rng, STATEMENTS)).collect();
        format!("!t = i1\nfunc.func @f(%a: !t) {{\n{}\nreturn\n}}\n", body.join("\n"))
    };
    (0..rng.usize(1..4)).map(|_| input(rng)).collect::<Vec<_>>().join("// -----\n")
}

fn names(tree: &Tree) -> String {
    let operations = tree.walk().filter(|node| node.kind().ends_with("Operation"));
    operations.map(|it| it.field("name").unwrap().text()).collect::<Vec<_>>().join(" ")
}

fn spellings(language: &str, text: &str) -> Vec<String> {
    Types::of(&bundled(language).parse(text).unwrap()).unwrap().spellings().unwrap()
}

fn error(language: &str, text: &str) -> String {
    let parser = bundled(language);
    let message = parser.check(text).expect_err(text).to_string();
    assert_eq!(shown(parser.parse(text)), message);
    message
}

#[test]
fn every_statement_is_one_operation() {
    for statement in &STATEMENTS[..STATEMENTS.len() - 1] {
        let text = format!("func.func @f() {{\na.first %x\n{statement}\na.last\n}}");
        let tree = bundled("mlir").parse(&text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        let region = tree.walk().find(|node| node.kind() == "region").unwrap();
        let operations: Vec<_> = region.children().map(|node| node.text()).collect();
        assert_eq!(operations, ["{", "a.first %x", statement, "a.last", "}"]);
    }
}

#[test]
fn a_custom_operation_ends_where_the_next_starts() {
    for (text, expected) in [
        ("a.b %x %y = c.d", "a.b c.d"),
        ("a.b %x,\n %y\n%p, %q = c.d", "a.b c.d"),
        ("a.b \"x.y\"() : () -> ()\n\"c.d\"() : () -> ()", "a.b \"c.d\""),
        ("a.reduce applies b.add across dims = [1]", "a.reduce"),
        ("a.map { arith.addf } {b.flag}", "a.map"),
        ("a.region {\n b.end\n}", "a.region b.end"),
        (
            "a.p {\n %0 = operation \"x\"\n %1, %2 = split %0\n yield\n}",
            "a.p operation split yield",
        ),
        ("a.b : i1\n#alias = 1\n!alias = i1\nmodule {}", "a.b module"),
        ("a.b // -----\n// -----\nc.d\n// ----- more", "a.b c.d"),
    ] {
        assert_eq!(names(&bundled("mlir").parse(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn empty_braces_after_a_custom_operation_are_a_region() {
    let tree = bundled("mlir").parse("a.for {\n} {b = {}}").unwrap();
    assert_eq!(tree.walk().filter(|node| node.kind() == "region").count(), 1);
}

#[test]
fn types_are_spelled_as_mlir_prints_them() {
    for (written, printed) in [
        ("tensor <0x10 x ? xsi8>", "tensor<0x10x?xsi8>"),
        ("tensor<0xf32,>", "tensor<0xf32>"),
        ("vector<[04]x2xf8E4M3FN>", "vector<[4]x2xf8E4M3FN>"),
        ("(i1) -> (() -> (i0))", "(i1) -> (() -> i0)"),
        ("memref<*xvector<index>, 0x3>", "memref<*xvector<index>, 3>"),
        ("memref<2xi1, affine_map<(i)[n] -> (i)>, 0 : i32>", "memref<2xi1>"),
        (
            "memref<2xi1, strided<[-1], offset: 0>, \"a\\n\">",
            "memref<2xi1, strided<[-1]>, \"a\\0A\">",
        ),
        (
            "memref<2xi1, affine_map<(i)[n] -> (n + 2 * i * n - 3, i - (i floordiv 4) * 4, (i * 8 + 9) mod 4)>>",
            "memref<2xi1, affine_map<(d0)[s0] -> ((d0 * s0) * 2 + s0 - 3, d0 mod 4, 1)>>",
        ),
        (
            "tensor<i1, {z = [1, 255 : i8], \"a\", m = 0.1 : f32, n = 0.123456789}>",
            "tensor<i1, {a, m = 1.000000e-01 : f32, n = 0.123456789 : f64, z = [1, -1 : i8]}>",
        ),
        ("tuple<!a<b>, !a<\"b\">, !a.b< ;[ ]>>", "tuple<!a.b, !a<\"b\">, !a.b< ;[ ]>>"),
    ] {
        let ty: Type = written.parse().unwrap_or_else(|error| panic!("{written}: {error}"));
        assert_eq!(ty.to_string(), printed);
        assert_eq!(ty, printed.parse().unwrap());
    }
}

#[test]
fn invalid_types_are_reported_where_they_are() {
    for (text, expected) in [
        ("i16777216", "1:1: an integer has at most 16777215 bits"),
        ("complex<index>", "1:9: invalid element type for a complex"),
        ("vector<2xcomplex<f32>>", "1:10: invalid element type for a vector"),
        ("tensor<tensor<i1>>", "1:8: invalid element type for a tensor"),
        ("memref<none>", "1:8: invalid element type for a memref"),
        ("vector<0xf32>", "1:1: a vector's sizes must be positive"),
        ("tensor<9223372036854775808xi1>", "1:8: invalid dimension: a size is below 2^63"),
        ("tensor<*xi1, 1>", "1:14: an unranked tensor has no encoding"),
        ("memref<*xi1, strided<[]>>", "1:14: an unranked memref has no layout"),
        ("memref<i1, strided<[1]>>", "1:12: this layout is for rank 1, not 0"),
        ("memref<i1, 1, 2>", "1:15: a memref ends with its one memory space"),
        ("memref<i1, 1.0>", "1:12: this is neither a layout nor a memory space"),
        ("memref<i1, 256 : i8>", "1:12: this number is out of the range of i8"),
        (
            "memref<1xi1, affine_map<(i) -> (i * i)>>",
            "1:35: not affine: both factors have a dimension",
        ),
        ("memref<1xi1, affine_map<(i) -> (j)>>", "1:33: this is no dimension or symbol of the map"),
        ("!missing", "1:1: the alias `!missing` has not been defined"),
        ("i1 a.b", "1:4: expected the end of the type"),
    ] {
        assert_eq!(text.parse::<Type>().unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_file_has_each_type_once_with_its_aliases_resolved() {
    let text = "#m = affine_map<(i) -> (i + 1)>\n!t = memref<4xf32, #m, 1>\n\
                \"a.b\"(%x) {n = 1 : i8} : (!t) -> !a.p<!t>\n// -----\n!t = i8\na.b : !t, memref<4 x f32>";
    let buffer = "memref<4xf32, affine_map<(d0) -> (d0 + 1)>, 1>";
    assert_eq!(
        spellings("mlir", text),
        [buffer, "i8", &format!("!a.p<{buffer}>"), "memref<4xf32>"]
    );
    let tree = bundled("mlir").parse(text).unwrap();
    let node =
        tree.walk().filter(|node| node.kind() == "type" && node.text() == "!t").last().unwrap();
    let types = Types::of(&tree).unwrap();
    assert_eq!(types.get(node), Some(&"i8".parse().unwrap()));
    assert!(matches!(types.distinct()[0].layout().unwrap().kind(), AttributeKind::AffineMap(_)));
    assert_eq!(types.distinct()[0].memory_space().unwrap().to_string(), "1 : i64");
}

#[test]
fn what_the_grammar_cannot_say_is_checked() {
    for (text, expected) in [
        ("!t = i1\n// -----\n!u = !t", "3:6: the alias `!t` has not been defined"),
        ("a.b #m\n#m = 1", "1:5: the alias `#m` has not been defined"),
        ("a.b loc(#l)", "1:9: the alias `#l` has not been defined"),
        ("#m = 1\n#m = 2", "2:1: this alias is already defined"),
        ("\"a.b\"() : (i1) -> ()", "1:11: the operands and their types differ in number: 0 and 1"),
        (
            "%a:2 = \"a.b\"() : () -> i1",
            "1:18: the results and their types differ in number: 2 and 1",
        ),
        ("func.return %a, %b : i1", "1:13: the operands and their types differ in number: 2 and 1"),
        ("%c = arith.constant 1 : f32", "1:21: a float is written with a point, as `1.0`"),
        ("func.func @f() {\nretrun\n}", "2:1: here an operation's name needs its dialect"),
        ("%0 = arith.addd %a", "1:6: the dialect `arith` has no operation `addd`"),
        ("%0 = cf.br ^a", "1:6: the number of this operation's results is 0, not 1"),
        ("#a = dense<1> : tensor<?xi8>", "1:6: elements need a type with a static shape"),
        ("#a.b = 1", "1:1: the name of an alias cannot have a dot"),
        ("return", "1:1: here an operation's name needs its dialect"),
    ] {
        assert_eq!(error("mlir", text), expected);
    }
    assert!(bundled("mlir").check("a.b loc(#l)\n#l = loc(unknown)").is_ok());
    assert!(bundled("mlir").check("\u{feff}a.b").is_ok());
}

#[test]
fn aliases_that_nest_cost_little() {
    let doubling = (0..60).map(|level| format!("!t{} = !a.b<!t{level}, !t{level}>\n", level + 1));
    let text = format!("!t0 = i1\n{}", doubling.collect::<String>());
    let tree = bundled("mlir").parse(&text).unwrap();
    assert!(matches!(Types::of(&tree).unwrap().spellings(), Err(Error::Limit(_))));
    let deep = format!("!t = {}{}", "tuple<".repeat(100_000), ">".repeat(100_000));
    assert!(error("mlir", &deep).ends_with("this nests more than 200 deep"));
}

#[test]
fn the_two_languages_read_sizes_differently() {
    for (language, text, sizes) in [
        ("mlir-2018", "extfunc @f(tensor<0x10xi8>)", &[16][..]),
        ("mlir", "!t = tensor<0x10xi8>", &[0, 10]),
    ] {
        let tree = bundled(language).parse(text).unwrap();
        let shape: Vec<_> = sizes.iter().copied().map(Dimension::Fixed).collect();
        assert_eq!(Types::of(&tree).unwrap().distinct()[0].shape(), Some(&shape[..]));
    }
    let text = "; a comment\nextfunc @f(tensor<?? int>, vector<4294967295 x 0 xbf16>) -> \
                (memref<?x0x7fffffffxvector<1xi1>>, () -> ())";
    assert_eq!(
        spellings("mlir-2018", text),
        [
            "tensor<*xindex>",
            "vector<4294967295x0xbf16>",
            "memref<?x2147483647xvector<1xi1>>",
            "() -> ()"
        ]
    );
}

/// `^` marks the place.
#[test]
fn each_error_of_2018_has_its_place_and_cause() {
    for (marked, cause) in [
        ("() ^- i1", "starts no valid token"),
        ("(tensor<0x^g>)", "expected a hexadecimal digit"),
        ("() 0x^", "expected a hexadecimal digit"),
        ("(i1 ^i1)", "expected ',' or ')'"),
        ("(i1, ^)", "expected a type"),
        ("(^i7)", "expected a type"),
        ("(^99999999999)", "expected a type"),
        ("() -> ^", "expected a type"),
        ("(vector ^4)", "expected '<'"),
        ("(vector<^f32>)", "expected a dimension size"),
        ("(vector<^?xf32>)", "expected a dimension size"),
        ("(vector<^4294967296xf32>)", "invalid dimension"),
        ("(vector<1x^0x100000000xf32>)", "invalid dimension"),
        ("(vector<4 ^f32>)", "expected 'x'"),
        ("(vector<4x^vector<4xf32>>)", "expected a type"),
        ("(vector<4xf32^)", "expected '>'"),
        ("(tensor^)", "expected '<'"),
        ("(tensor<^2147483648xf32>)", "invalid dimension"),
        ("(memref<?x^0x80000000xf32>)", "invalid dimension"),
        ("(tensor<? ^f32>)", "expected 'x'"),
        ("(tensor<0xf32^>)", "expected 'x'"),
        ("(tensor<??^xf32>)", "expected a type"),
        ("(tensor<4x^tensor<f32>>)", "expected a type"),
        ("(tensor<f32^, i1>)", "expected '>'"),
        ("(memref^(", "expected '<'"),
        ("(memref<^??f32>)", "expected a type"),
        ("(memref<4xf32^, 1>)", "expected '>'"),
        ("((i1)^)", "expected '->'"),
        (" ^i1", "expected '('"),
        ("() extfunc ^f()", "expected SYMBOL"),
        ("() extfunc @^1()", "expected a letter"),
        ("() -> () ^-> ()", "expected 'extfunc'"),
    ] {
        let text = format!("extfunc @f{marked}");
        let message = error("mlir-2018", &text.replace('^', ""));
        let place = format!("1:{}: ", text.find('^').unwrap() + 1);
        assert!(message.starts_with(&place) && message.contains(cause), "{marked}: {message}");
    }
}

#[test]
fn the_bounds_of_2018_are_exact() {
    let parser = bundled("mlir-2018");
    for (kind, bound) in [("tensor", 1u64 << 31), ("vector", 1 << 32)] {
        let steps = (0..11).flat_map(|power| (0..10).map(move |digit| digit * 10u64.pow(power)));
        for size in steps.flat_map(|step| [bound + step, (bound - 1).saturating_sub(step)]) {
            for written in [format!("{size}"), format!("00{size}"), format!("0x0{size:X}")] {
                let text = format!("extfunc @f({kind}<{written} x i1>)");
                assert_eq!(parser.check(&text).is_ok(), size < bound, "{text}");
            }
        }
    }
}
