import gc
import math
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import umbel
from umbel import mlir


def test_nodes_have_kinds_places_and_labels(calc):
    tree = calc.parse("a = 1;\nb = a * 2;")
    assert str(tree.root.children[0]) == "(statement a = (expr 1) ;)"
    product = tree.root.children[1].field("value")
    assert (product.label, product.text, product.line, product.column) == ("Product", "a * 2", 2, 5)
    assert product.field("op").parent == product and tree.root.parent is None
    assert [it.text for it in tree.nodes("ID", "INT")] == ["a", "1", "b", "a", "2"]
    assert (repr(product), repr(tree)) == (
        "<expr at 2:5 'a * 2'>",
        "<umbel.Tree program: 10 tokens>",
    )
    with pytest.raises(ValueError, match="no rule or token"):
        tree.nodes("nothing")


def test_a_node_keeps_its_tree_and_text(json):
    node = next(json.parse("[" + "22," * 9 + "3]").nodes("Number"))
    gc.collect()
    assert (node.text, node.parent.parent.kind) == ("22", "array")


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_offsets_index_what_was_passed(json, encoding):
    def given(text):
        return text.encode(encoding) if encoding else text

    def part(source, it):
        own = source[it.start : it.end]
        return own.decode(encoding) if encoding else own

    source = given('["é😀", ' * 30 + "7" + "]" * 30)
    for it in [*json.parse(source).nodes(), *json.lex(source)]:
        assert part(source, it) == it.text
    with pytest.raises(umbel.ParseError) as caught:
        json.parse(source := given('["😀" 12]'))
    assert (part(source, caught.value), caught.value.column) == ("12", 6)


def test_errors_have_places_and_pickle(json, tmp_path):
    with pytest.raises(umbel.ParseError, match="2 \\|  2") as caught:
        json.parse("[1\n 2]")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, error.expected) == (2, 2, ["']'", "','"])
    assert [it.column for it in json.parse("[1 2, 3, 4 5]", recover=True).errors] == [4, 12]
    (tmp_path / "G.g4").write_text("grammar G;\ns : t ;")
    with pytest.raises(umbel.GrammarError) as caught:
        umbel.Parser.from_grammar(tmp_path / "G.g4")
    assert (caught.value.line, caught.value.message) == (2, "there is no rule `t`")
    with pytest.raises(umbel.QueryError, match="Number"):
        json.query("(Numbr) @n", "1")
    with pytest.raises(umbel.LimitError):
        umbel.Parser.from_language("json", max_depth=3).parse("[[1]]")
    with pytest.raises(TypeError):
        json.parse(None)


def test_lexing_counting_and_queries(json, tmp_path):
    assert [it.kind for it in json.lex("[1]")] == ["LeftBracket", "Number", "RightBracket"]
    assert umbel.Parser.from_language("rna").count("acuggau") == 361
    (tmp_path / "g.y").write_text("%glr-parser %% e : e '+' e | 'n' | c ; c : c | 'c' ;")
    sums = umbel.Parser.from_grammar(tmp_path / "g.y")
    assert (sums.count("n+" * 80 + "n"), sums.count("c")) == (math.comb(160, 80) // 81, math.inf)
    (match,) = json.query("(member (String) @key (value) @value)", '{"a": [1]}')
    assert (match["key"].text, match.captures["value"][0].text) == ('"a"', "[1]")


def test_mlir_types():
    tree = umbel.Parser.from_language("mlir").parse("!t = memref<2x?xsi8, 1>\na.b : !t")
    (memref,) = mlir.types(tree)
    assert (memref.shape, memref.memory_space) == ((2, None), "1 : i64")
    assert (memref.element_type.width, memref.element_type.is_signed) == (8, True)
    assert memref == mlir.Type("memref<2 x ? x si8, 1>") == pickle.loads(pickle.dumps(memref))
    assert mlir.type_of(next(tree.nodes("type"))) == memref
    with pytest.raises(umbel.ParseError):
        mlir.Type("vector<0xi1>")


def test_the_notebook_view_keeps_text_as_text(json):
    view = json.parse('"\\"></iframe><b>"')._repr_html_()
    assert view.count("<") == 2 and view.count('"') == 6


def test_a_pickled_parser_needs_no_files(tmp_path):
    files = {
        "P.g4": "parser grammar P; options { tokenVocab = L; } s : t ; t : A ;",
        "L.g4": "lexer grammar L; A : 'a' ;",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    pickled = pickle.dumps(umbel.Parser.from_grammar(tmp_path / "P.g4", start="t"))
    for name in files:
        (tmp_path / name).unlink()
    assert str(pickle.loads(pickled).parse("a")) == "(t a)"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_and_forks_share_a_parser():
    parser, text = umbel.Parser.from_language("json", threads=2), "[" + "1," * 3_000_000 + "1]"

    def works(_=None):
        return repr(parser.parse(text)) == "<umbel.Tree document: 6000003 tokens>"

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(works, range(8)))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(7 * works()), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 7


def test_ctrl_c_ends_a_long_call_and_the_parser_goes_on():
    parser = umbel.Parser.from_language("rna", device="cpu")
    # A job in the background starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the call has released the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        parser.count("acgu" * 500)
    assert parser.count("au") == 2


def test_a_filter_and_a_predicate_in_python(tmp_path):
    rules = "s : ({isLong()}? long | W | END)* EOF ; long : W ; W : [a-zé]+ ; S : ' ' -> skip ;"
    (tmp_path / "G.g4").write_text("grammar G; tokens { END } " + rules, encoding="utf-8")
    (tmp_path / "G.hooks.toml").write_text('predicates."isLong()" = { callback = true }')
    parser = umbel.Parser.from_grammar(tmp_path / "G.g4")
    tree = parser.parse_with(
        "é bcd x",
        filter=lambda tokens: [*tokens[:2], tokens[2].with_kind("END")],
        predicate=lambda code, tokens, at: code == "isLong()" and len(tokens[at].text) > 1,
    )
    assert (str(tree), next(tree.nodes("END")).start) == ("(s é (long bcd) x <EOF>)", 6)
    with pytest.raises(ZeroDivisionError):
        parser.parse_with("a", predicate=lambda *_: 1 / 0)
    with pytest.raises(umbel.GrammarError, match="callbacks"):
        parser.parse("a")


def test_the_command_is_inside():
    command = [sys.executable, "-m", "umbel", "count", "-l", "rna", "-"]
    assert subprocess.run(command, input=b"au", capture_output=True, check=True).stdout == b"2\n"


def test_the_examples_of_the_docs_run(calc_path, monkeypatch):
    page = Path(__file__).parents[2].joinpath("docs/python.md").read_text(encoding="utf-8")
    blocks, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    monkeypatch.chdir(calc_path.parent)
    for block in (it for it in blocks if "ray" not in it.split()):
        exec(block, names)  # noqa: S102
    assert names["listener"].names == ["a", "b"]
