"""Times Umbel through each interface, on one core. A feature that an interface lacks gives None."""

import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import umbel

from ..antlr_speed.peer import run
from ..errors import ToolError
from .inputs import Input

_SECONDS = 0.4
_COMMANDS = {
    "lex": ["lex"],
    "check": ["check"],
    "parse": ["parse", "--format", "summary"],
    "recovery": ["parse", "--format", "summary"],
    "count": ["count"],
    "load": ["check"],
    **{name: ["parse", "--format", name] for name in ("lisp", "tree", "json", "html", "dot")},
}


def best_time(work: Callable[[], object]) -> float:
    """Of as many calls as fit in a moment, and at least one."""
    started, best = time.perf_counter(), float("inf")
    while best == float("inf") or time.perf_counter() - started < _SECONDS:
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def time_each(work: Callable[[Any], object], items: Sequence[object]) -> float:
    return best_time(lambda: deque(map(work, items), 0))


def time_process(command: Sequence[str | Path], statuses: Sequence[int] = (0,)) -> float:
    def work() -> None:
        quiet = subprocess.DEVNULL
        status = subprocess.run(command, stdout=quiet, stderr=quiet, check=False).returncode
        if status not in statuses:
            raise ToolError(f"{command[0]} ended with status {status}")

    return best_time(work)


@dataclass
class Umbel:
    binaries: Path
    grammars: list[Path]
    start: str
    query: str

    def load(self) -> umbel.Parser:
        return umbel.Parser.from_grammar(*self.grammars, start=self.start, device="cpu", threads=1)

    def _options(self) -> list[str | Path]:
        return [*(word for file in self.grammars for word in ("-g", file)), "--start", self.start]

    def cli(self, feature: str, given: Input) -> float | None:
        words = ["query", self.query] if feature == "query" else _COMMANDS.get(feature)
        if words is None:
            return None
        command = [self.binaries / "umbel", *words, *self._options(), "-j1", "--device=cpu"]
        return time_process([*command, given.path], (0, 1) if feature == "recovery" else (0,))

    def rust(self, feature: str, given: Input) -> float | None:
        command: list[str | Path] = [self.binaries / "umbel-bench", "cell", "--case", feature]
        command += self._options()
        command += ["--one-by-one"] * given.is_one_by_one
        return float(run([*command, "--query", self.query, "--corpus", given.corpus]))

    def python(self, feature: str, given: Input) -> float | None:
        parser = self.load()
        works: dict[str, Callable[[bytes], object]] = {
            "lex": parser.lex,
            "parse": parser.parse,
            "lisp": lambda text: str(parser.parse(text)),
            "tree": lambda text: parser.parse(text).root.outline(),
            "html": lambda text: parser.parse(text).html(),
            "walk": lambda text: deque((node.kind for node in parser.parse(text).nodes()), 0),
            "count": parser.count,
            "query": lambda text: parser.query(self.query, text),
            "recovery": lambda text: parser.parse(text, recover=True),
            "load": lambda _: self.load(),
        }
        return time_each(works[feature], given.texts) if feature in works else None

    def arrow(self, feature: str, given: Input) -> float | None:
        import pyarrow  # type: ignore[import-not-found,import-untyped,unused-ignore]

        parser = self.load()
        works: dict[str, Callable[[Any], object]] = {
            "check": parser.check_batch,
            "parse": parser.parse_batch,
            "query": lambda column: parser.query_batch(self.query, column),
        }
        if feature not in works:
            return None
        groups = [[text] for text in given.texts] if given.is_one_by_one else [given.texts]
        columns = [pyarrow.array(group, pyarrow.large_binary()) for group in groups]
        return time_each(works[feature], columns)
