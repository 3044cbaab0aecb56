"""Asks real ANTLR, through `Oracle.java`, for whatever the cache lacks."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path

from .suite import Answer, Record, Suite, Verdict, digest

_SOURCE = Path(__file__).with_name("Oracle.java")
_LOAD_SECONDS = 900
# The oracle watches the clock itself, between tokens. Past this much more, it is stuck.
_GRACE_SECONDS = 20


class OracleError(Exception):
    """The JVM failed for a reason that says nothing about the grammar, so nothing is cached."""


class Oracle:
    """One JVM, started when first needed. Not for use by two threads at once."""

    def __init__(self, jar: Path, interpret: bool, seconds: float) -> None:
        self._jar = jar
        self._interpret = interpret
        self._seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None

    def complete(self, suite: Suite, record: Record, examples: Iterable[Path]) -> dict[str, str]:
        """Adds answers for `examples` to `record`, and returns their outputs by digest."""
        outputs: dict[str, str] = {}
        is_loaded = False
        with tempfile.TemporaryDirectory() as scratch:
            for example in examples:
                if not is_loaded:
                    self._load(suite, record, tempfile.mkdtemp(dir=scratch))
                    if record.refusal is not None:
                        break
                request = ["run", str(self._seconds), str(example)]
                reply = self._ask(request, self._seconds + _GRACE_SECONDS)
                is_loaded = reply is not None
                verdict, output = reply or (Verdict.NO_ANSWER.value, "")
                answer = Answer(Verdict(verdict), digest(output.encode()))
                record.answers[digest(example.read_bytes())] = answer
                outputs[answer.digest] = output
        return outputs

    def close(self) -> None:
        if self._process is not None:
            with self._process as process:
                process.kill()
            self._process = None

    def _load(self, suite: Suite, record: Record, scratch: str) -> None:
        mode = "interpret" if self._interpret else "generate"
        request = ["load", mode, scratch, suite.start or "", *map(str, suite.grammars.roots)]
        reply = self._ask(request, _LOAD_SECONDS)
        if reply is None:
            raise OracleError(f"the JVM ended while loading {suite.name}")
        status, detail = reply
        if status == "loaded":
            record.start_is_referenced = detail == "true"
        else:
            record.refusal = detail

    def _ask(self, request: list[str], seconds: float) -> tuple[str, str] | None:
        """Returns None if the JVM died or had to be killed; the next request starts another."""
        process = self._process = self._process or self._start()
        assert process.stdin is not None and process.stdout is not None
        watchdog = threading.Timer(seconds, process.kill)
        watchdog.start()
        try:
            process.stdin.write("\t".join(request).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline()
        finally:
            watchdog.cancel()
        if not line.endswith(b"\n"):
            self.close()
            return None
        status, _, detail = line[:-1].decode().partition("\t")
        return status, detail

    def _start(self) -> subprocess.Popen[bytes]:
        flags = ["-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", "-XX:+DisplayVMOutputToStderr"]
        command = ["java", *flags, "-Xms1g", "-Xmx4g", "-cp", str(self._jar), str(_SOURCE)]
        # Java takes the encoding of file names from the locale.
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
