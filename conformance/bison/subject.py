"""Runs Umbel, and puts what it prints in the same terms as the peer's results."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import tools
from .model import Grammar, Outcome


@dataclass(frozen=True)
class Subject:
    binaries: Path
    files: tuple[Path, ...]
    work: Path

    def refusal(self) -> str | None:
        """Why the grammar does not load, if it does not."""
        empty = tools.write(self.work / "empty", "")
        done = tools.run(*self._command("umbel", "check"), empty, statuses=(0, 1, 2))
        return done.stderr if done.returncode == 2 else None

    def parse(self, texts: list[str], grammar: Grammar) -> list[Outcome]:
        folder = self.work / "inputs"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for index, text in enumerate(texts):
            tools.write(folder / f"{index:07}", text)
        options = ["--format", "jsonl", "--device", "cpu", "--no-ignore", "--no-recover", "inputs"]
        done = tools.run(*self._command("umbel", "parse"), *options, cwd=self.work, statuses=(0, 1))
        ambiguous = set(re.findall(r"warning: ambiguous.*\n *--> (inputs/\d+)", done.stderr))
        numbers = grammar.tokens | {name: number for number, name in grammar.identifiers.items()}
        outcomes = []
        for text, line in zip(texts, done.stdout.splitlines(), strict=True):
            row = json.loads(line)
            if row["ok"]:
                verdict = "ambiguous" if row["path"] in ambiguous else "accepted"
                outcomes.append(Outcome(verdict, steps=_steps(row["tree"], numbers)))
            else:
                outcomes.append(Outcome("rejected", _offset(text, row["errors"][0])))
        return outcomes

    def time(self, corpus: Path) -> tuple[float, int]:
        """The seconds and the nodes of the best pass."""
        done = tools.run(*self._command("umbel-bench", "files"), "--corpus", corpus)
        _, n_nodes, _, seconds = done.stdout.split()
        return float(seconds), int(n_nodes)

    def _command(self, binary: str, command: str) -> list[str]:
        options = [word for file in self.files for word in ("-g", str(file))]
        return [str(self.binaries / binary), command, *options]


def _steps(root: dict[str, Any], numbers: dict[str, int]) -> tuple[str, ...]:
    steps, pending = [], [root]
    while pending:
        node = pending.pop()
        if "children" in node:
            steps.append(f"{node['kind']}/{len(node['children'])}")
            pending += node["children"]
        elif node["kind"] == "EOF" and node["start"] == node["end"]:
            steps.append("end")
        else:
            steps.append(f"{numbers.get(node['kind'], node['kind'])}:{node['start']}:{node['end']}")
    return tuple(reversed(steps))


def _offset(text: str, error: dict[str, Any]) -> int | None:
    if error["line"] is None:
        return None
    *before, line = text.split("\n")[: error["line"]]
    return len("\n".join([*before, line[: error["column"] - 1]]).encode())
