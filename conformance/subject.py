"""Runs Umbel on the files of a bundled language."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import ToolError

Json = dict[str, Any]

_FILES_A_CALL = 200


@dataclass(frozen=True)
class Umbel:
    program: Path
    grammar_arguments: Sequence[str]

    def errors(self, files: Sequence[Path]) -> list[str | None]:
        """Each file's error with its place, or None if it is valid."""
        return [
            None if row["ok"] else "{line}:{column}: {message}".format(**row["errors"][0])
            for row in self.rows("check", files, "--no-recover")
        ]

    def score(self, files: Sequence[Path], lists_errors: bool) -> tuple[int, int]:
        """How many of the files are valid, and how many there are."""
        errors = self.errors(files)
        for file, error in zip(files, errors):
            if error and lists_errors:
                print(f"{file}:{error}")
        return errors.count(None), len(files)

    def trees(self, files: Sequence[Path]) -> Iterator[Json | None]:
        return (row["tree"] for row in self.rows("parse", files, "--no-recover"))

    def rows(self, verb: str, files: Sequence[Path], *more: str) -> Iterator[Json]:
        for start in range(0, len(files), _FILES_A_CALL):
            batch = files[start : start + _FILES_A_CALL]
            options = [verb, *self.grammar_arguments, "--format", "jsonl", *more]
            n_rows = 0
            with subprocess.Popen(
                [self.program, *options, *batch], stdout=subprocess.PIPE
            ) as umbel:
                for line in umbel.stdout or ():
                    n_rows += 1
                    yield json.loads(line)
            if umbel.returncode not in (0, 1) or n_rows != len(batch):
                raise ToolError(f"{self.program} {verb} failed with status {umbel.returncode}")
