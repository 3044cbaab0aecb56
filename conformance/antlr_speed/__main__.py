"""Times Umbel and ANTLR Java from text to tree on one core, and prints Markdown rows.

Inputs that ANTLR handles in SLL mode are timed apart from those that send it to full LL. The exit
status is 1 if Umbel fails on a sample or counts other nodes than ANTLR, and 2 if nothing was timed.
"""

import argparse
import os
import random
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..antlr import grammars
from ..errors import ToolError, exit_status
from .peer import Group, Peer, Timing, run, write_corpus

_REPOSITORY = Path(__file__).resolve().parents[2]
_HEADER = (
    "| Grammar | ANTLR's mode | Input, KB | Timed, KB | ANTLR, MB/s | Umbel, MB/s | Gain | First pass, MB/s | Nodes |\n"
    "|---|---|---|---|---|---|---|---|---|"
)
_MODE_NAMES = {"SLL": "SLL", "LL": "LL", "SLL_THEN_LL": "SLL, then LL"}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.antlr_speed", description=__doc__)
    add = parser.add_argument
    add("inputs", type=Path, help="a folder of inputs")
    add("-g", "--grammar", type=Path, action="append", required=True, help="a .g4 file; repeatable")
    add("--start", required=True, help="the start rule")
    add("--name", help="what the rows call the grammar")
    add("--jar", type=Path, default=os.environ.get("ANTLR_JAR"), help="default: $ANTLR_JAR")
    add("--bench", type=Path, default=_REPOSITORY / "target/release/umbel-bench", help="its path")
    add(
        "--work",
        type=Path,
        default=_REPOSITORY / "target/antlr-speed",
        help="keeps ANTLR's parser, its verdicts, and the groups as corpus_sll and corpus_ll",
    )
    add("--seconds", type=float, default=30, help="ANTLR's time for each group")
    add("--sort-seconds", type=float, default=120, help="time for checking what SLL gives up on")
    add("--no-header", action="store_true", help="print rows to append to a table")
    args = parser.parse_args()
    if args.jar is None:
        parser.error("name ANTLR's complete jar with --jar or ANTLR_JAR")
    return args


def _compare(args: argparse.Namespace) -> bool:
    """Returns whether Umbel agreed with ANTLR on every sample."""
    chosen = grammars.choose(args.grammar, args.start, None)
    if chosen is None:
        raise ToolError(f"no parser grammar has the rule {args.start}")
    texts = _read_texts(args.inputs)
    peer = Peer(args.jar, chosen, args.start, args.work)
    groups = peer.sort(texts, args.sort_seconds)
    for group in (Group.REJECTED, Group.UNTRIED):
        if n_texts := groups.count(group):
            print(f"note: left out, {group.value} by ANTLR: {n_texts}", file=sys.stderr)
    if Group.SLL not in groups and Group.LL not in groups:
        raise ToolError(f"ANTLR accepts no file in {args.inputs}")

    if not args.no_header:
        print(_HEADER)
    agrees = True
    for group in (Group.SLL, Group.LL):
        members = [text for text, its_group in zip(texts, groups) if its_group is group]
        write_corpus(args.work / f"corpus_{group.value}", members)
        if members:
            antlr = peer.time(members, group, args.seconds)
            umbel = _time_umbel(args, members[: antlr.n_texts])
            print(_row(args.name or chosen.main.stem, members, antlr, umbel), flush=True)
            agrees &= umbel is not None and umbel.n_nodes == antlr.n_nodes
    return agrees


@dataclass(frozen=True)
class _UmbelTiming:
    n_nodes: int
    seconds: float
    first_seconds: float
    """With a grammar that has just been loaded, and so remembers no conflict."""


def _read_texts(folder: Path) -> list[bytes]:
    """Distinct, and shuffled so that any prefix is a fair sample."""
    texts = sorted({path.read_bytes() for path in folder.rglob("*") if path.is_file()})
    usable = [text for text in texts if b"\0" not in text]
    if n_binary := len(texts) - len(usable):
        print(f"note: left out, holding a zero byte: {n_binary}", file=sys.stderr)
    random.Random(0).shuffle(usable)
    return usable


def _time_umbel(args: argparse.Namespace, texts: Sequence[bytes]) -> _UmbelTiming | None:
    """A failure is reported and gives None, since ANTLR's figure is still worth printing."""
    options = [word for file in args.grammar for word in ("-g", file)]
    with tempfile.TemporaryDirectory() as scratch:
        corpus = write_corpus(Path(scratch, "corpus"), texts)
        try:
            output = run([args.bench, "files", *options, "--start", args.start, "--corpus", corpus])
        except ToolError as error:
            print(f"error: {error}", file=sys.stderr)
            return None
    seconds, n_nodes, _, first_seconds = output.split()
    return _UmbelTiming(int(n_nodes), float(seconds), float(first_seconds))


def _row(name: str, texts: Sequence[bytes], antlr: Timing, umbel: _UmbelTiming | None) -> str:
    n_bytes = sum(map(len, texts[: antlr.n_texts]))

    def speed(seconds: float) -> str:
        return _figure(n_bytes / 1e6 / seconds)

    sizes = [f"{size / 1e3:,.0f}" for size in (sum(map(len, texts)), n_bytes)]
    cells = [name, _MODE_NAMES[antlr.mode], *sizes, speed(antlr.seconds)]
    if umbel is None:
        cells += ["failed", "", "", ""]
    else:
        agrees = umbel.n_nodes == antlr.n_nodes
        nodes = "same" if agrees else f"{umbel.n_nodes:,}, not {antlr.n_nodes:,}"
        gain = f"{_figure(antlr.seconds / umbel.seconds)}×"
        cells += [speed(umbel.seconds), gain, speed(umbel.first_seconds), nodes]
    return f"| {' | '.join(cells)} |"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    sys.exit(exit_status(lambda: _compare(_arguments())))
