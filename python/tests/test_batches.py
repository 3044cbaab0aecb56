import duckdb
import polars as pl
import pyarrow as pa
import pytest

from umbel.tables import Check, Extract

TEXTS = [None, '["é", 22]', "[1 2]", None, "3", None]
TYPES = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.binary_view(),
]
COLUMNS = [
    *(pa.array(TEXTS, it) for it in TYPES),
    pa.chunked_array([TEXTS[:2], [], TEXTS[2:]], pa.string()),
    pa.array(["x", *TEXTS])[1:],
    pa.array(TEXTS).dictionary_encode(),
    pl.Series(TEXTS),
    TEXTS,
]


@pytest.mark.parametrize("column", COLUMNS)
def test_each_input_gets_a_row(json, column):
    assert pa.table(json.check_batch(column)).to_pydict() == {
        "ok": [None, True, False, None, True, None],
        "error": [None, None, "expected ']' or ',', found `2`", None, None, None],
        "line": [None, None, 1, None, None, None],
        "column": [None, None, 4, None, None, None],
    }


def test_empty_and_wrong_columns(json):
    assert len(json.parse_batch(pa.chunked_array([], pa.string()))) == 0
    assert json.check_batch(pa.nulls(2))["ok"].to_pylist() == [None, None]
    for wrong in [pa.array([1]), pa.table({"a": ["1"]}), "[1]", [1]]:
        with pytest.raises(TypeError):
            json.check_batch(wrong)


def test_captures_index_their_input_and_bad_rows_are_reported(json):
    for kind, start in [(pa.string(), 6), (pa.binary(), 7)]:
        found = pa.table(json.query_batch("(Number) @n", pa.array(TEXTS, kind)))
        rows = found.select(["row", "capture", "text", "start"]).to_pylist()
        assert [tuple(it.values()) for it in rows] == [
            (1, "n", "22", start),
            (2, None, None, 3),
            (4, "n", "3", 0),
        ]
        assert found["error"].is_valid().to_pylist() == [False, True, False]


def test_the_table_of_nodes_is_the_tree(json):
    texts = [f'{{"é{index}": [{index}, null]}}' for index in range(6000)]
    table = pa.table(json.parse_batch(texts))
    table.validate(full=True)
    nodes = list(json.parse(texts[-1]).nodes())
    assert len(table) == len(nodes) * len(texts)
    for index, (node, row) in enumerate(zip(nodes, table[-len(nodes) :].to_pylist())):
        assert (row["row"], row["node"], row["kind"]) == (len(texts) - 1, index, node.kind)
        assert (row["start"], row["end"], row["column"]) == (node.start, node.end, node.column)
        assert row["parent"] == (node.parent and nodes.index(node.parent))
        assert row["text"] == (node.text if node.is_token else None)


def test_polars_and_duckdb_read_the_results(json):
    nodes = json.parse_batch(TEXTS)
    assert pl.DataFrame(nodes).filter(pl.col("kind") == "Number")["text"].to_list() == ["22", "3"]
    assert duckdb.sql("select text from nodes where kind = 'Number'").fetchall() == [
        ("22",),
        ("3",),
    ]


def test_steps_take_tables(json):
    table = pa.table(pl.DataFrame({"id": range(6), "source": TEXTS}))
    assert Check(json, "source")(table).column_names[:3] == ["id", "source", "ok"]
    assert Check(json, "source", keep_invalid=False)(table)["id"].to_pylist() == [1, 4]
    found = Extract(json, "source", "(Number) @n", keep=["id"], keep_invalid=False)(table)
    assert (found["id"].to_pylist(), found["text"].to_pylist()) == ([1, 4], ["22", "3"])
