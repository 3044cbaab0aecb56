"""Takes suites through the cache, the oracle and Umbel, several at a time."""

import functools
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from .cache import Cache
from .compare import Finding, Kind, judge
from .oracle import Oracle
from .suite import LeftOut, Record, Suite, Verdict, digest
from .umbel import Umbel, UmbelError


@dataclass(frozen=True)
class Compared:
    name: str
    findings: list[Finding]


@dataclass(frozen=True)
class Failed:
    """Umbel gave no verdicts for a grammar that ANTLR runs."""

    name: str
    reason: str
    n_examples: int


@dataclass(frozen=True)
class Uncached:
    """The cache lacks some answers, and there is no ANTLR to ask."""

    name: str


Outcome = Compared | Failed | Uncached | LeftOut


class Runner:
    def __init__(self, umbel: Umbel, cache: Cache, oracles: list[Oracle], retry: bool) -> None:
        """With no oracles, the cache alone answers."""
        self._umbel = umbel
        self._cache = cache
        self._oracles = oracles
        self._retry = retry
        # Last in, first out, so that a second JVM starts only while the first is busy.
        self._idle: queue.LifoQueue[Oracle] = queue.LifoQueue()
        for oracle in oracles:
            self._idle.put(oracle)

    def run(self, suites: Iterable[Suite | LeftOut], jobs: int) -> Iterator[Outcome]:
        pool = ThreadPoolExecutor(jobs)
        try:
            yield from pool.map(self._run_one, suites)
        finally:
            pool.shutdown(cancel_futures=True)
            for oracle in self._oracles:
                oracle.close()

    def _lacks(self, record: Record, key: str) -> bool:
        answer = record.answers.get(key)
        return answer is None or (self._retry and answer.verdict is Verdict.NO_ANSWER)

    def _run_one(self, suite: Suite | LeftOut) -> Outcome:
        if isinstance(suite, LeftOut):
            return suite
        record = self._cache.record(suite)
        keys = {example: digest(example.read_bytes()) for example in suite.examples}
        missing = {key: example for example, key in keys.items() if self._lacks(record, key)}
        if missing and record.refusal is None:
            if not self._oracles:
                return Uncached(suite.name)
            oracle = self._idle.get()
            try:
                self._cache.store(suite, record, oracle.complete(suite, record, missing.values()))
            finally:
                self._idle.put(oracle)
        if record.refusal is not None:
            return LeftOut(suite.name, f"ANTLR refuses the grammar: {record.refusal}")

        answers = {example: record.answers[key] for example, key in keys.items()}
        findings = [
            Finding(example, Kind.NO_ANSWER)
            for example, answer in answers.items()
            if answer.verdict is Verdict.NO_ANSWER
        ]
        for finding in findings:
            del answers[finding.example]
        # Where ANTLR reports an error some prefix is often valid, so Umbel must see all the input.
        stops_early = any(answer.verdict is Verdict.STOPPED_EARLY for answer in answers.values())
        suite = replace(suite, prefix=suite.prefix and stops_early)
        try:
            results = self._umbel.run(suite, list(answers))
        except UmbelError as error:
            return Failed(suite.name, str(error), len(keys))
        outputs = functools.cache(lambda: self._cache.outputs(suite))
        for (example, answer), result in zip(answers.items(), results, strict=True):
            findings.append(judge(suite, record, example, answer, result, outputs))
        return Compared(suite.name, findings)
