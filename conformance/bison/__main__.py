"""Compares Umbel with real Bison and Flex. Needs bison, flex and gcc, and g++ for --stubs.

The exit status is 0 if the two sides agree, 1 if they differ, and 2 if they cannot be compared.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from ..errors import ToolError
from . import grammars, random_grammars, source, timing, tools
from .comparison import Score
from .pairs import Pair
from .subject import Subject

_LR_TYPES = ("lalr", "ielr", "canonical-lr")


def _arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="python3 -m conformance.bison", description=__doc__)
    add = parser.add_argument
    add("grammar", nargs="?", type=path, help="a Bison file")
    add("scanner", nargs="?", type=path, help="its Flex file")
    add("--random", type=int, metavar="N", help="check N random grammars instead of a file")
    add("--count", type=int, default=1000, help="texts to generate for each grammar")
    add("--seed", type=int, default=1)
    add("--lr-type", choices=_LR_TYPES, help="set lr.type on both sides")
    add("--glr", action="store_true", help="add %%glr-parser on both sides")
    add("--no-precedence", action="store_true", help="drop precedence on both sides")
    add("--stubs", type=path, help="C++ that declares what Flex actions use, to run them whole")
    add("--time", action="store_true", help="time the pair instead of checking it")
    add("--binaries", type=path, default="target/release", help="holds umbel and umbel-bench")
    add("--keep", type=path, metavar="FOLDER", help="leave the generated files here")
    arguments = parser.parse_args()
    if (arguments.grammar is None) == (arguments.random is None):
        parser.error("give either a grammar or --random")
    if (arguments.time or arguments.stubs) and not arguments.scanner:
        parser.error("--time and --stubs need a Flex file")
    return arguments


def _check_random(arguments: argparse.Namespace, overrides: source.Overrides, work: Path) -> Score:
    total = Score()
    for seed in range(arguments.seed, arguments.seed + arguments.random):
        # A seed for each grammar lets one of them be rerun alone.
        random = Random(seed)
        lr_type = overrides.lr_type or _LR_TYPES[seed % len(_LR_TYPES)]
        text = random_grammars.generate(random, overrides.glr)
        text = source.override(text, replace(overrides, lr_type=lr_type))
        try:
            score = grammars.check(text, arguments.binaries, work, arguments.count, random)
        except ToolError as error:
            score = Score(mismatches=[str(error)])
        total.counts.update(score.counts, grammars=1)
        if score.mismatches:
            total.mismatches.append(f"seed {seed}")
            print(f"seed {seed}:\n{text}{score}\n", flush=True)
    return total


def _run(arguments: argparse.Namespace, work: Path) -> int:
    overrides = source.Overrides(arguments.lr_type, arguments.glr, arguments.no_precedence)
    random = Random(arguments.seed)
    if arguments.grammar is None:
        score = _check_random(arguments, overrides, work)
    else:
        text = source.override(tools.read(arguments.grammar), overrides)
        if arguments.scanner is None:
            score = grammars.check(text, arguments.binaries, work, arguments.count, random)
        else:
            files = tools.write(work / "grammar.y", text), arguments.scanner
            stubs = tools.read(arguments.stubs) if arguments.stubs else None
            pair = Pair(Subject(arguments.binaries, files, work), stubs, random)
            if arguments.time:
                print(timing.measure(pair))
                return 0
            score = pair.check(arguments.count)
    print(score)
    return 1 if score.mismatches else 0


def main() -> int:
    arguments = _arguments()
    sys.setrecursionlimit(20_000)  # Python's JSON reader recurses on a tree's depth.
    try:
        with tempfile.TemporaryDirectory() as temporary:
            work = arguments.keep or Path(temporary)
            work.mkdir(parents=True, exist_ok=True)
            return _run(arguments, work)
    except (ToolError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
