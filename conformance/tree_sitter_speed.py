"""Times `umbel check` on one core, from start to exit, beside tree-sitter's parsing alone.

Both get the distinct files that Umbel accepts. Each process starts with an empty memo, and with the
grammar's tables in the cache. It needs `tree-sitter` and the language's package from PyPI.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .antlr_speed.peer import run
from .errors import exit_status

_REPOSITORY = Path(__file__).resolve().parents[1]
_N_PASSES = 5
_N_PEER_PASSES = 2


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python3 -m {__spec__.name}", description=__doc__)
    add = parser.add_argument
    add("inputs", type=Path, help="a folder of inputs")
    add("module", help="tree-sitter's package for the language, such as tree_sitter_go")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-g", "--grammar", type=Path, help="the parser's .g4 file")
    source.add_argument("-l", "--language", help="a bundled language")
    add("--start", help="the start rule")
    add("--binaries", type=Path, default=_REPOSITORY / "target/release", help="their folder")
    return parser.parse_args()


def _best_seconds(n_passes: int, work: Callable[[], object]) -> float:
    best = float("inf")
    for _ in range(n_passes):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def _compare(args: argparse.Namespace) -> bool:
    """Returns whether Umbel is faster."""
    options = ["-g", args.grammar] if args.grammar else ["-l", args.language]
    options += ["--start", args.start] if args.start else []
    check = [args.binaries / "umbel", "check", "--device", "cpu", *options]
    listing = [*check, "--no-recover", "--format", "jsonl", args.inputs]
    rows = subprocess.run(listing, stdout=subprocess.PIPE, check=False).stdout
    valid = (Path(row["path"]) for row in map(json.loads, rows.splitlines()) if row["ok"])
    suffixes = {path.read_bytes(): path.suffix for path in valid}
    with tempfile.TemporaryDirectory() as folder:
        for index, (text, suffix) in enumerate(suffixes.items()):
            Path(folder, f"{index}{suffix}").write_bytes(text)
        ours = _best_seconds(_N_PASSES, lambda: run([*check, "-j1", folder]))

    binding = importlib.import_module("tree_sitter")
    peer = binding.Parser(binding.Language(importlib.import_module(args.module).language()))
    theirs = _best_seconds(_N_PEER_PASSES, lambda: all(map(peer.parse, suffixes)))
    size = sum(map(len, suffixes)) / 1e6
    print(
        f"{size:.1f} MB, in MB/s: tree-sitter {size / theirs:.1f}, Umbel {size / ours:.0f} "
        f"({theirs / ours:.1f}×)"
    )
    return ours < theirs


if __name__ == "__main__":
    sys.exit(exit_status(lambda: _compare(_arguments())))
