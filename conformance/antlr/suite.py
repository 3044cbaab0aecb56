"""What both kinds of corpus are read into, and what ANTLR says about it."""

import hashlib
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from .grammars import GrammarSet


@dataclass(frozen=True)
class Suite:
    """A grammar with its examples."""

    name: str
    grammars: GrammarSet
    # With no start rule, tokens are compared in place of trees.
    start: str | None
    examples: tuple[Path, ...]
    # Whether to compare trees, under `--prefix`, where ANTLR stops before the end of the input.
    prefix: bool = False
    # Whether the grammar has predicates, all of which are true.
    ignore_code: bool = False
    # What the corpus expects of the one example: `LINE:COL TEXT` for each token, or subtrees.
    stated: tuple[str, ...] | None = None


@dataclass(frozen=True)
class LeftOut:
    """A grammar or a descriptor that cannot be compared."""

    name: str
    reason: str


class Verdict(Enum):
    ACCEPTED = "accepted"
    # No error was reported, but the start rule returned before the end of the input.
    STOPPED_EARLY = "stopped-early"
    LEXER_ERROR = "lexer-error"
    PARSER_ERROR = "parser-error"
    # ANTLR ran out of time or memory, or threw.
    NO_ANSWER = "no-answer"


@dataclass(frozen=True)
class Answer:
    """ANTLR's result for one example."""

    verdict: Verdict
    # Of the tree or the tokens.
    digest: str


@dataclass
class Record:
    """ANTLR's results for one grammar."""

    refusal: str | None = None
    start_is_referenced: bool = False
    # By the digest of the example's content.
    answers: dict[str, Answer] = field(default_factory=dict)


def digest(content: bytes) -> str:
    """64 bits: ample against accidents, and short enough to keep the cache small."""
    return hashlib.sha256(content).hexdigest()[:16]
