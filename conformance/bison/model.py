"""A grammar as Bison reports it, and what a parser says of a text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str
    symbols: tuple[str, ...]


@dataclass(frozen=True)
class Grammar:
    rules: list[Rule]
    """By Bison's rule number. The first holds the start symbol and the end of input."""
    tokens: dict[str, int]
    """The number of each terminal, by the name that rules use: its alias if it has one."""
    identifiers: dict[int, str]
    """The declared name of each token number that has one."""


@dataclass(frozen=True)
class Outcome:
    verdict: str
    """`accepted`, `rejected` or `ambiguous`; from Bison also `merged` or `undecided`."""
    error_offset: int | None = None
    steps: tuple[str, ...] = ()
    """The tree in postorder: `NUMBER:START:END` for a token, `NAME/CHILDREN` for a rule."""
