"""Runs other programs, and writes the corpus files that they read."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..errors import ToolError

_TIME_LIMIT = 300


def run(
    *command: str | Path, cwd: Path | None = None, statuses: tuple[int, ...] = (0,)
) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C"},  # Bison's messages are read.
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIME_LIMIT,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(str(error)[:300]) from error
    if done.returncode not in statuses:
        raise ToolError(f"{command[0]} exited with {done.returncode}:\n{done.stderr[:1500]}")
    return done


def read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")


def write(path: Path, text: str) -> Path:
    path.write_text(text, "utf-8", "surrogateescape")
    return path


def write_corpus(path: Path, texts: Iterable[str]) -> Path:
    return write(path, "".join(f"{text}\0\0" for text in texts))
