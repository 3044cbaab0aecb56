"""Builds the parser that ANTLR generates, and runs it through `SpeedPeer.java`."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ..antlr.grammars import GrammarSet
from ..antlr.suite import digest
from ..errors import ToolError

_SOURCE = Path(__file__).with_name("SpeedPeer.java")
# With the JVM's default collector and heap, ANTLR is several times slower.
# The heap is touched beforehand, or a short run would spend its time on page faults.
_JVM_FLAGS = ("-XX:+UseSerialGC", "-Xms4g", "-Xmn3g", "-Xmx8g", "-XX:+AlwaysPreTouch", "-Xss512m")
_END_OF_TEXT = b"\0\0"


class Group(Enum):
    SLL = "sll"
    # SLL gives up, and full LL accepts.
    LL = "ll"
    REJECTED = "rejected"
    # SLL gives up, and no time was left to try full LL.
    UNTRIED = "untried"


@dataclass(frozen=True)
class Timing:
    """The best pass over the first `n_texts` texts."""

    mode: str
    n_texts: int
    n_nodes: int
    seconds: float


class Peer:
    def __init__(self, jar: Path, grammars: GrammarSet, start: str, work: Path) -> None:
        self._jar = jar.resolve()
        self._start = start
        files = (_SOURCE, jar, *grammars.roots, *grammars.imports)
        key = digest(" ".join(digest(file.read_bytes()) for file in files).encode())
        self._classes = work / f"parser-{key}"
        if not self._classes.is_dir():
            self._build(grammars)
        name = grammars.main.stem
        is_combined = (self._classes / f"{name}Parser.java").is_file()
        self._parser = f"{name}Parser" if is_combined else name
        self._lexer = f"{name}Lexer" if is_combined else grammars.roots[0].stem

    def sort(self, texts: Sequence[bytes], seconds: float) -> list[Group]:
        """Verdicts are kept by content, so a rerun takes up only the new and the untried texts."""
        cache = self._classes / f"groups-{self._start}.json"
        known: dict[str, str] = json.loads(cache.read_bytes()) if cache.is_file() else {}
        untried = Group.UNTRIED.value
        if pending := [text for text in texts if known.get(digest(text), untried) == untried]:
            known.update(zip(map(digest, pending), self._ask(pending, seconds, ["sort"])))
            cache.write_text(json.dumps(known))
        return [Group(known[digest(text)]) for text in texts]

    def time(self, texts: Sequence[bytes], group: Group, seconds: float) -> Timing:
        """In the fastest mode that handles `group`, on as many texts as `seconds` allow."""
        modes = ["SLL"] if group is Group.SLL else ["LL", "SLL_THEN_LL"]
        timings = [
            Timing(mode, int(n_texts), int(n_nodes), float(best))
            for mode, n_texts, n_nodes, best in map(str.split, self._ask(texts, seconds, modes))
        ]
        return min(timings, key=lambda timing: timing.seconds)

    def time_feature(self, feature: str, texts: Sequence[bytes], seconds: float) -> float:
        """The best pass of one of the features of `conformance.matrix`."""
        return float(self._ask(texts, seconds, ["feature", feature])[0])

    def one_pass(self, feature: str, corpus: Path) -> list[str | Path]:
        """A command that does the same once, in a JVM that is tuned to start quickly."""
        flags = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        return [*self._command(flags, corpus, 0), "feature", feature]

    def _command(self, flags: Sequence[str], corpus: Path, seconds: float) -> list[str | Path]:
        java = ["java", *flags, "-cp", f"{self._jar}{os.pathsep}{self._classes}", "SpeedPeer"]
        return [*java, self._lexer, self._parser, self._start, corpus, str(seconds)]

    def _build(self, grammars: GrammarSet) -> None:
        """The folder gets its name last, so an interrupted build is never taken for a whole one."""
        partial = self._classes.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        options = ["-no-listener", "-encoding", "UTF-8", "-Xexact-output-dir"]
        for grammar in grammars.roots:
            run(["java", "-jar", self._jar, *options, "-o", partial, grammar.resolve()])
        sources = [_SOURCE, *partial.glob("*.java"), *grammars.main.parent.glob("Java/*.java")]
        run(["javac", "-encoding", "UTF-8", "-cp", self._jar, "-d", partial, *sources])
        partial.rename(self._classes)

    def _ask(self, texts: Sequence[bytes], seconds: float, words: list[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            corpus = write_corpus(Path(scratch, "corpus"), texts)
            return run([*self._command(_JVM_FLAGS, corpus, seconds), *words]).splitlines()


def write_corpus(path: Path, texts: Iterable[bytes]) -> Path:
    """In the form that both the peer and `umbel-bench files` read."""
    path.write_bytes(b"".join(text + _END_OF_TEXT for text in texts))
    return path


def run(command: Sequence[str | Path]) -> str:
    """Returns the command's standard output."""
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise ToolError(f"{command[0]} failed: {result.stderr.strip() or result.stdout.strip()}")
    return result.stdout
