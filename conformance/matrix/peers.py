"""The time of the fastest peer for a cell."""

import sys
from pathlib import Path

from ..antlr_speed.peer import Peer
from . import tree_sitter_peer
from .inputs import Input
from .interfaces import time_each, time_process

_ANTLR_FEATURES = ("lex", "check", "parse", "lisp", "walk", "recovery")
_ANTLR_SECONDS = 3.0


class Peers:
    def __init__(self, antlr: Peer, module: str | None, query: str) -> None:
        self._antlr = antlr
        self._script: list[str | Path] = [
            sys.executable,
            Path(tree_sitter_peer.__file__),
            module or "",
            query,
        ]
        self._works = tree_sitter_peer.works(module, query) if module else {}
        self._known: dict[tuple[str, str], dict[str, float]] = {}

    def fastest(self, interface: str, feature: str, given: Input, sample: Input) -> float | None:
        """Python is set only beside what Python can call. A short command is set beside whole
        processes, and a long one beside a warm peer that reads its files as fast as ripgrep.
        """
        if interface == "CLI" and sample.is_one_by_one:
            commands: list[list[str | Path]] = []
            if feature in self._works:
                commands.append([*self._script, feature, sample.corpus])
            if feature in _ANTLR_FEATURES:
                commands.append(self._antlr.one_pass(feature, sample.corpus))
            return min(map(time_process, commands), default=None)
        times = self._warm(feature, sample)
        names = ["tree-sitter"] if interface in ("Python", "Arrow") else times
        best = min((times[name] for name in names if name in times), default=None)
        if best is None:
            return None
        search = ["rg", "-j1", "--quiet", "--no-mmap", "--fixed-strings", "\x01\x02"]
        reading = time_process([*search, given.path], (0, 1)) if interface == "CLI" else 0
        return best * given.size / sample.size + reading

    def _warm(self, feature: str, sample: Input) -> dict[str, float]:
        if (feature, sample.name) not in self._known:
            times = self._known[feature, sample.name] = {}
            if feature in self._works:
                times["tree-sitter"] = time_each(self._works[feature], sample.texts)
            if feature in _ANTLR_FEATURES:
                times["ANTLR"] = self._antlr.time_feature(feature, sample.texts, _ANTLR_SECONDS)
        return self._known[feature, sample.name]
