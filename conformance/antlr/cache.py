"""ANTLR's results on disk, keyed by content, so that a rerun costs only Umbel's time.

`digests/` is all that a comparison needs, and is small enough to carry to another machine.
`outputs/` holds the trees themselves, and serves only to show where one differs.
"""

import gzip
import json
import os
import tempfile
from pathlib import Path

from .suite import Answer, Record, Suite, Verdict, digest

# Raise this when the oracle would answer differently.
_VERSION = 1


class Cache:
    def __init__(self, folder: Path, interpret: bool) -> None:
        self._folder = folder
        self._interpret = interpret

    def record(self, suite: Suite) -> Record:
        """A missing or damaged entry reads as one with no answers."""
        try:
            stored = json.loads(self._record_path(suite).read_bytes())
            answers = {
                example: Answer(Verdict(verdict), output)
                for example, (verdict, output) in stored["answers"].items()
            }
            return Record(stored["refusal"], stored["start_is_referenced"], answers)
        except (OSError, ValueError, KeyError, TypeError):
            return Record()

    def outputs(self, suite: Suite) -> dict[str, str]:
        """Trees or tokens, by their digest."""
        try:
            return dict(json.loads(gzip.decompress(self._outputs_path(suite).read_bytes())))
        except (OSError, ValueError, EOFError):
            return {}

    def store(self, suite: Suite, record: Record, new_outputs: dict[str, str]) -> None:
        outputs = json.dumps(self.outputs(suite) | new_outputs).encode()
        _write(self._outputs_path(suite), gzip.compress(outputs, compresslevel=1))
        stored = {
            "refusal": record.refusal,
            "start_is_referenced": record.start_is_referenced,
            "answers": {
                example: (answer.verdict.value, answer.digest)
                for example, answer in record.answers.items()
            },
        }
        _write(self._record_path(suite), json.dumps(stored, separators=(",", ":")).encode())

    def _record_path(self, suite: Suite) -> Path:
        return self._folder / "digests" / f"{self._key(suite)}.json"

    def _outputs_path(self, suite: Suite) -> Path:
        return self._folder / "outputs" / f"{self._key(suite)}.json.gz"

    def _key(self, suite: Suite) -> str:
        files = (*suite.grammars.roots, *suite.grammars.imports)
        contents = [(file.name, digest(file.read_bytes())) for file in files]
        return digest(json.dumps([_VERSION, self._interpret, suite.start, contents]).encode())


def _write(path: Path, content: bytes) -> None:
    """Atomic, since another run may be reading the same cache."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        partial.write(content)
    os.replace(partial.name, path)
