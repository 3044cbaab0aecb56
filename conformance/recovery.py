"""Measures error recovery on valid files in which one token is deleted, inserted or replaced.

It gives the share of invalid mutants with exactly one message, and the share of the items away
from the change that keep their subtree. Items are the rule nodes just beneath the root.
The exit status is 1 if a share is below its bar, and 2 if a tool failed.
"""

import argparse
import random
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .scores import Scores, add_arguments, report
from .subject import Json, Umbel

_BARS = {"messages": 90.0, "items": 95.0}
_MAX_BYTES = 30_000
_MUTANTS_A_FILE = 6


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.recovery", description=__doc__)
    add_arguments(parser, _BARS)
    parser.add_argument("--grammar-arguments", required=True, help="such as '-l sysy'")
    parser.add_argument("--glob", required=True, help="such as '*.sy'")
    parser.add_argument("--item", action="append", default=[], help="a rule to count as well")
    args = parser.parse_args()
    return report(lambda: _measure(args), args, _BARS)


def _nodes(tree: Json) -> Iterator[Json]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending += node.get("children", ())


def _shape(item: Json) -> list[tuple[str, str | int]]:
    return [
        (node["kind"], node.get("text", len(node.get("children", ())))) for node in _nodes(item)
    ]


def _mutate(text: bytes, tree: Json, rng: random.Random) -> tuple[int, int, bytes]:
    """The stretch that is replaced, and what takes its place."""
    spans = [(node["start"], node["end"]) for node in _nodes(tree) if node.get("text")]
    (start, end), other = rng.choice(spans), b" %s " % text[slice(*rng.choice(spans))]
    return rng.choice([(start, end, b" "), (start, start, other), (start, end, other)])


def _measure(args: argparse.Namespace) -> Scores:
    umbel, rng = Umbel(args.umbel, shlex.split(args.grammar_arguments)), random.Random(args.seed)
    files = sorted(file for folder in args.folders for file in folder.rglob(args.glob))
    files = [file for file in files if file.is_file() and file.stat().st_size <= _MAX_BYTES]
    counts: list[bool] = []
    kept: list[bool] = []
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, str(index)) for index in range(_MUTANTS_A_FILE)]
        for file in rng.choices(files, k=args.count or 1000) if files else ():
            if len(counts) >= (args.count or 1000):
                break
            text, (tree,) = file.read_bytes(), umbel.trees([file])
            if tree is None or not any(node.get("text") for node in _nodes(tree)):
                continue
            items = [node for node in tree["children"] if node.get("children")]
            items += [node for node in _nodes(tree) if node["kind"] in args.item]
            changes = [_mutate(text, tree, rng) for _ in copies]
            for copy, (start, end, new) in zip(copies, changes):
                copy.write_bytes(text[:start] + new + text[end:])
            for (start, end, new), row in zip(changes, umbel.rows("parse", copies), strict=True):
                if row["ok"]:
                    continue
                counts.append(len(row["errors"]) == 1 and row["tree"] is not None)
                nodes = _nodes(row["tree"]) if row["tree"] else ()
                found = {(node["start"], node["end"], node["kind"]): node for node in nodes}
                n_lost = 0
                for item in (it for it in items if it["end"] <= start or it["start"] > end):
                    shift = len(new) - (end - start) if item["start"] > end else 0
                    twin = found.get((item["start"] + shift, item["end"] + shift, item["kind"]))
                    kept.append(twin is not None and _shape(twin) == _shape(item))
                    n_lost += not kept[-1]
                if args.verbose and (n_lost or not counts[-1]):
                    line = text.count(b"\n", 0, start) + 1
                    lines = [error["line"] for error in row["errors"]]
                    print(f"{file}:{line}: {text[start:end]!r} to {new!r}: {lines}, {n_lost} lost")
    name, results = ("one message", counts) if args.check == "messages" else ("items kept", kept)
    return {name: (sum(results), len(results))}


if __name__ == "__main__":
    sys.exit(main())
