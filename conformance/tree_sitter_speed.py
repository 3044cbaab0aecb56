"""Times Umbel and tree-sitter from text to tree on one core, on the files that Umbel accepts.

It needs `tree-sitter` and the language's package from PyPI, and a release build.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .antlr_speed.peer import run, write_corpus
from .errors import exit_status

_REPOSITORY = Path(__file__).resolve().parents[1]
_N_PASSES = 3


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python3 -m {__spec__.name}", description=__doc__)
    add = parser.add_argument
    add("inputs", type=Path, help="a folder of inputs")
    add("module", help="tree-sitter's package for the language, such as tree_sitter_go")
    add("-g", "--grammar", type=Path, required=True, help="the parser's .g4 file")
    add("--start", required=True, help="the start rule")
    add("--binaries", type=Path, default=_REPOSITORY / "target/release", help="their folder")
    return parser.parse_args()


def _compare(args: argparse.Namespace) -> bool:
    """Returns whether Umbel is faster."""
    options = ["-g", args.grammar, "--start", args.start]
    check = [args.binaries / "umbel", "check", "--no-recover", "--format", "jsonl", *options]
    rows = subprocess.run([*check, args.inputs], stdout=subprocess.PIPE, check=False).stdout
    valid = (Path(row["path"]) for row in map(json.loads, rows.splitlines()) if row["ok"])
    texts = [text for text in dict.fromkeys(map(Path.read_bytes, valid)) if b"\0" not in text]
    with tempfile.TemporaryDirectory() as scratch:
        corpus = write_corpus(Path(scratch, "corpus"), texts)
        output = run([args.binaries / "umbel-bench", "files", *options, "--corpus", corpus])
    warm, _, _, first = map(float, output.split())

    binding = importlib.import_module("tree_sitter")
    peer = binding.Parser(binding.Language(importlib.import_module(args.module).language()))
    theirs = float("inf")
    for _ in range(_N_PASSES):
        start = time.perf_counter()
        for text in texts:
            peer.parse(text)
        theirs = min(theirs, time.perf_counter() - start)
    size = sum(map(len, texts)) / 1e6
    print(
        f"{size:.1f} MB, in MB/s: tree-sitter {size / theirs:.1f}, Umbel {size / warm:.0f} "
        f"({theirs / warm:.1f}×), first pass {size / first:.0f}"
    )
    return warm < theirs


if __name__ == "__main__":
    sys.exit(exit_status(lambda: _compare(_arguments())))
