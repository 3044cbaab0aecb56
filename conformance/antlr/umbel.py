"""Runs Umbel's command line on a suite."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .suite import Suite


class UmbelError(Exception):
    """Umbel gave no verdicts: it refused the grammar, crashed or ran out of time."""


@dataclass(frozen=True)
class Result:
    ok: bool
    # The tree or the tokens, on one line as the oracle gives them; or else the first error.
    output: str


@dataclass(frozen=True)
class Umbel:
    binary: Path
    device: str
    seconds: float

    def run(self, suite: Suite, examples: Sequence[Path]) -> list[Result]:
        if suite.start is None:
            return [self._lex(suite, example) for example in examples]
        return self._parse(suite, examples) if examples else []

    def _lex(self, suite: Suite, example: Path) -> Result:
        done = self._call(["lex"], suite, [example])
        if done.returncode != 0:
            return Result(False, _complaint(done.stderr))
        return Result(True, "\t".join(_lines(done.stdout)))

    def _parse(self, suite: Suite, examples: Sequence[Path]) -> list[Result]:
        options = ["--start", str(suite.start), "--device", self.device, "--no-recover"]
        options += ["--prefix"] if suite.prefix else []
        done = self._call(["parse", "--format", "lisp", *options], suite, examples)
        trees = _lines(done.stdout)
        # A file with an error prints no line, so only then is a second call needed, to tell which.
        errors: list[str | None] = [None] * len(examples)
        if done.returncode != 0:
            rows = self._call(["check", "--format", "jsonl", *options], suite, examples).stdout
            errors = [_first_error(row) for row in _lines(rows)]
        if len(errors) != len(examples) or errors.count(None) != len(trees):
            raise UmbelError(
                f"of {len(examples)} files, `check` accepts {errors.count(None)}"
                f" but `parse` prints {len(trees)} trees: {_complaint(done.stderr)}"
            )
        remaining = iter(trees)
        return [
            Result(True, next(remaining)) if error is None else Result(False, error)
            for error in errors
        ]

    def _call(
        self, arguments: list[str], suite: Suite, examples: Sequence[Path]
    ) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.binary), *arguments, "-g", str(suite.grammars.main)]
        command += ["--ignore-code"] if suite.ignore_code else []
        command += ["--", *map(str, examples)]
        try:
            done = subprocess.run(command, capture_output=True, timeout=self.seconds, check=False)
        except subprocess.TimeoutExpired:
            raise UmbelError(f"not done after {self.seconds:g} s") from None
        if done.returncode not in (0, 1):
            raise UmbelError(f"status {done.returncode}: {_complaint(done.stderr)}")
        return done


def _lines(output: bytes) -> list[str]:
    """Not `splitlines`, which also splits at characters that a token's text may hold."""
    return output.decode(errors="replace").split("\n")[:-1]


def _complaint(stderr: bytes) -> str:
    """A diagnostic's message and place, without the excerpt."""
    return " ".join(line.strip() for line in _lines(stderr.lstrip())[:2])[:300]


def _first_error(row: str) -> str | None:
    errors = json.loads(row)["errors"]
    return "{line}:{column}: {message}".format(**errors[0]) if errors else None
