"""The command line and the report of a runner whose checks each give shares."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from .errors import ToolError

_REPOSITORY = Path(__file__).resolve().parents[1]

# For each row of the report, how many cases passed, and how many there were.
Scores = dict[str, tuple[int, int]]


def add_arguments(parser: argparse.ArgumentParser, bars: Mapping[str, float]) -> None:
    add = parser.add_argument
    add("check", choices=bars)
    add("folders", type=Path, nargs="*")
    add("--umbel", type=Path, default=_REPOSITORY / "target/release/umbel", help="its path")
    add("--bar", type=float, help=f"the lowest percentage that passes; by default {bars}")
    add("--count", type=int, help="how many cases to generate")
    add("--seed", type=int, default=0)
    add("-v", "--verbose", action="store_true", help="list the cases that fail")


def report(check: Callable[[], Scores], args: argparse.Namespace, bars: Mapping[str, float]) -> int:
    """Prints the scores, and returns the exit status."""
    # `json` recurses once for each level of a tree.
    sys.setrecursionlimit(20_000)
    try:
        scores = check()
        if not scores or not all(n_cases for _, n_cases in scores.values()):
            raise ToolError("there is nothing to compare")
    except (OSError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for name, (n_passed, n_cases) in scores.items():
        print(f"{name}: {n_passed:,} of {n_cases:,} ({n_passed / n_cases:.2%})")
    bar = bars[args.check] if args.bar is None else args.bar
    return int(any(100 * n_passed < bar * n_cases for n_passed, n_cases in scores.values()))
