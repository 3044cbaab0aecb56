"""Decides, for each example, whether Umbel's result is the one that ANTLR's calls for."""

import codecs
import os
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .suite import Answer, Record, Suite, Verdict, digest
from .umbel import Result

_CONTEXT = 50


class Kind(Enum):
    SAME_OUTPUT = "same tree or tokens"
    BOTH_REJECT = "rejected by both"
    # The documented differences.
    LEFT_OVER = "by design: ANTLR ignores text left over, Umbel rejects"
    DROPPED = "by design: ANTLR reports a lexer error and carries on, Umbel rejects"
    START_REFERENCED = "by design: ANTLR gives up under a referenced start rule, Umbel accepts"
    BYTE_ORDER_MARK = "by design: ANTLR trips on a byte order mark, Umbel accepts"
    NO_ANSWER = "no answer from ANTLR"
    MISMATCH = "MISMATCH"


@dataclass(frozen=True)
class Finding:
    example: Path
    kind: Kind
    detail: str = ""


def judge(
    suite: Suite,
    record: Record,
    example: Path,
    answer: Answer,
    result: Result,
    outputs: Callable[[], dict[str, str]],
) -> Finding:
    """`outputs` gives ANTLR's full trees, and is called only to describe a mismatch."""

    def mismatch(detail: str) -> Finding:
        return Finding(example, Kind.MISMATCH, detail)

    verdict = answer.verdict
    if verdict is Verdict.ACCEPTED or (verdict is Verdict.STOPPED_EARLY and suite.prefix):
        if not result.ok:
            return mismatch(f"ANTLR accepts; Umbel says {result.output[:200]}")
        if digest(result.output.encode()) != answer.digest:
            return mismatch(_first_difference(outputs().get(answer.digest), result.output))
        if not _is_as_stated(suite, result.output):
            return mismatch("ANTLR and Umbel agree, but not with the output that the test states")
        return Finding(example, Kind.SAME_OUTPUT)

    if not result.ok:
        kinds = {Verdict.STOPPED_EARLY: Kind.LEFT_OVER, Verdict.LEXER_ERROR: Kind.DROPPED}
        return Finding(example, kinds.get(verdict, Kind.BOTH_REJECT))
    if verdict is Verdict.LEXER_ERROR:
        if example.read_bytes().startswith(codecs.BOM_UTF8):
            return Finding(example, Kind.BYTE_ORDER_MARK)
    elif record.start_is_referenced:
        return Finding(example, Kind.START_REFERENCED)
    return mismatch(f"Umbel accepts; ANTLR's verdict is {verdict.value}")


def _is_as_stated(suite: Suite, output: str) -> bool:
    if suite.stated is None:
        return True
    if suite.start is not None:
        return all(subtree in output for subtree in suite.stated)
    fields = output.split("\t") if output else []
    tokens = zip(fields[::3], fields[2::3], strict=True)
    return suite.stated == tuple(f"{place} {text}" for place, text in tokens)


def _first_difference(expected: str | None, actual: str) -> str:
    if expected is None:
        return "the output differs; the cache has only a digest of ANTLR's"
    offset = len(os.path.commonprefix([expected, actual]))
    window = slice(max(offset - _CONTEXT, 0), offset + _CONTEXT)
    return f"at character {offset}, ANTLR has {expected[window]!r} and Umbel {actual[window]!r}"
