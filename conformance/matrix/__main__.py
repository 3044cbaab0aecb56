"""Times each feature through each interface on four sizes of input, and prints Markdown tables.

It needs the Python package, pyarrow, ripgrep and a release build. The grammar's files must still be valid
when they are joined. The exit status is 1 if a peer is faster in some cell, and 2 on a failure.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from ..antlr import grammars
from ..antlr_speed.peer import Peer
from ..errors import ToolError, exit_status
from .inputs import Shape, read_valid, shapes
from .interfaces import Umbel
from .peers import Peers

_REPOSITORY = Path(__file__).resolve().parents[2]
_FEATURES = "lex check parse lisp tree json html dot walk count query recovery load"
# These keep many times their input in memory, so they take the peers' sample of one large file.
_ONLY_SAMPLES = {"html", "dot", "recovery"}
_ONLY_SAMPLES_IN_PYTHON = {"lex", "tree", "query"}


def main() -> int:
    with tempfile.TemporaryDirectory() as work:
        return exit_status(lambda: _measure(_arguments(), Path(work)))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.matrix", description=__doc__)
    add = parser.add_argument
    add("inputs", type=Path, help="a folder of inputs")
    add("-g", "--grammar", type=Path, action="append", required=True, help="a .g4 file; repeatable")
    add("--start", required=True, help="the start rule")
    add("--query", required=True, help="a query for the grammar")
    add("--tree-sitter", nargs=2, metavar=("MODULE", "QUERY"), help="the same for tree-sitter")
    add("--jar", type=Path, default=os.environ.get("ANTLR_JAR"), help="default: $ANTLR_JAR")
    add("--binaries", type=Path, default=_REPOSITORY / "target/release", help="their folder")
    add("--large-mib", type=int, default=1024, help="the size of the large file")
    add("--features", nargs="+", default=_FEATURES.split(), choices=_FEATURES.split())
    args = parser.parse_args()
    if args.jar is None:
        parser.error("name ANTLR's complete jar with --jar or ANTLR_JAR")
    return args


def _measure(args: argparse.Namespace, work: Path) -> bool:
    """Returns whether Umbel is faster in every cell that has a peer."""
    chosen = grammars.choose(args.grammar, args.start, None)
    if chosen is None:
        raise ToolError(f"no parser grammar has the rule {args.start}")
    own = Umbel(args.binaries, args.grammar, args.start, args.query)
    peers = Peers(Peer(args.jar, chosen, args.start, work), *(args.tree_sitter or (None, "")))
    texts = read_valid(own.load(), args.inputs)
    print(f"{len(texts):,} distinct valid files of {sum(map(len, texts)):,} bytes")
    gains = []
    for rank, shape in enumerate(shapes(own.load(), texts, args.large_mib << 20, work)):
        size = shape.valid.size // len(shape.valid.texts)
        print(f"\n| {shape.valid.name}, {size:,} bytes each | CLI | Rust | Python | Arrow |")
        print("|---|---|---|---|---|")
        for feature in (it for it in args.features if it != "load" or rank == 0):
            interfaces = ("CLI", "Rust", "Python", "Arrow")
            cells = [_cell(own, peers, interface, feature, shape) for interface in interfaces]
            print(f"| {feature} | {' | '.join(text for text, _ in cells)} |", flush=True)
            gains += [gain for _, gain in cells if gain is not None]
    return all(gain > 1 for gain in gains)


def _cell(
    own: Umbel, peers: Peers, interface: str, feature: str, shape: Shape
) -> tuple[str, float | None]:
    given, sample = shape.valid, shape.valid_sample
    if feature == "recovery":
        given, sample = shape.broken, shape.broken_sample
    if given.is_one_by_one and (interface == "CLI" or feature == "load"):
        given = sample = given.first
    scale = given.size / sample.size
    is_heavy = feature in _ONLY_SAMPLES or (
        interface in ("Python", "Arrow") and feature in _ONLY_SAMPLES_IN_PYTHON
    )
    is_sampled = is_heavy and scale > 1 and len(given.texts) == 1
    seconds = getattr(own, interface.lower())(feature, sample if is_sampled else given)
    if seconds is None:
        return "", None
    theirs = peers.fastest(interface, feature, sample if is_sampled else given, sample)
    gain = theirs and theirs / seconds
    seconds *= scale if is_sampled else 1
    seconds /= len(given.texts) if given.is_one_by_one else 1
    beside = f" ({gain:.{0 if gain >= 10 else 1}f}×)" if gain else ""
    return f"{'~' * is_sampled}{_duration(seconds)}{beside}", gain


def _duration(seconds: float) -> str:
    unit, name = next(it for it in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= it[0])
    value = seconds / (unit or 1e-6)
    return f"{value:.{0 if value >= 10 else 1}f} {name}"


if __name__ == "__main__":
    sys.exit(main())
