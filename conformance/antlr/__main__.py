"""The command line: `python3 -m conformance.antlr --help`."""

import argparse
import fnmatch
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import descriptors, folders
from .cache import Cache
from .oracle import Oracle, OracleError
from .report import report
from .runner import Runner
from .suite import LeftOut, Suite
from .umbel import Umbel

_TARGET = Path(__file__).resolve().parents[2] / "target"


def _command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m conformance.antlr",
        description="Compares Umbel with real ANTLR.",
        epilog="Exit status: 0 if all agree, 1 for a mismatch, 2 for an incomplete run.",
    )
    add = parser.add_argument
    add(
        "mode",
        choices=["folder", "descriptors"],
        help="grammars laid out like grammars-v4, or the descriptors of ANTLR's runtime tests",
    )
    add("root", type=Path, help="the folder that holds them")
    add("--list", type=Path, help="a TSV file of the grammars to run: folder, entry_rule, g4_files")
    add("--only", action="append", metavar="NAME", help="a name, its parent or a glob; repeatable")
    add("--umbel", type=Path, default=_TARGET / "release/umbel", help="the binary under test")
    add("--device", choices=["cpu", "gpu", "auto"], default="cpu", help="where Umbel parses")
    add("--jar", type=Path, default=os.getenv("ANTLR_JAR") or None, help="default: $ANTLR_JAR")
    add("--cache", type=Path, default=_TARGET / "conformance/antlr", help="for ANTLR's results")
    add("--cache-only", action="store_true", help="start no Java; implied when there is no jar")
    add("--interpret", action="store_true", help="use ANTLR's interpreters, which need no javac")
    add("--jobs", type=int, default=1, metavar="N", help="grammars at a time, each with a JVM")
    add("--antlr-timeout", type=float, default=30, metavar="SECONDS", help="for each example")
    add("--retry", action="store_true", help="ask ANTLR again where it gave no answer")
    add("--umbel-timeout", type=float, default=120, metavar="SECONDS", help="for each grammar")
    add("-v", "--verbose", action="store_true", help="list every mismatch, and what is left out")
    return parser


def _suites(options: argparse.Namespace) -> Iterator[Suite | LeftOut]:
    def is_wanted(name: str) -> bool:
        globs = [glob + rest for glob in options.only or ["*"] for rest in ("", "/*")]
        return any(fnmatch.fnmatchcase(name, glob) for glob in globs)

    root = options.root.resolve()
    if options.mode == "folder":
        return folders.read(root, options.list, is_wanted)
    # The files outlive the run, so that a mismatch can be reproduced by hand.
    return descriptors.read(root, options.cache.resolve() / "descriptors", is_wanted)


def main() -> int:
    parser = _command_line()
    options = parser.parse_args()
    jar = None if options.cache_only else options.jar
    if not options.root.is_dir():
        parser.error(f"{options.root} is not a folder")
    for file in (options.umbel, options.list, jar):
        if file is not None and not file.is_file():
            parser.error(f"{file} is not a file")
    if jar is not None and shutil.which("java") is None:
        parser.error("there is no `java` on the path; --cache-only needs none")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    n_oracles = 0 if jar is None else options.jobs
    runner = Runner(
        Umbel(options.umbel.resolve(), options.device, options.umbel_timeout),
        Cache(options.cache, options.interpret),
        [Oracle(options.jar, options.interpret, options.antlr_timeout) for _ in range(n_oracles)],
        options.retry,
    )
    try:
        return report(runner.run(_suites(options), options.jobs), options.verbose)
    except (OracleError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
