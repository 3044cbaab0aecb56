"""Reads and edits a Bison file as a list of pieces that join up to its exact text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import c_code

PRECEDENCE = ("%left", "%right", "%nonassoc", "%binary", "%precedence")
_PIECE = re.compile(
    rf"\s+|{c_code.COMMENT}|%\{{.*?%\}}|%%|%[\w-]+|_\((?:{c_code.LITERAL})\)|{c_code.LITERAL}"
    r"|<(?:->|[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>|\[[\w.\s-]*\]|[\w.][\w.-]*|.",
    re.DOTALL,
)


@dataclass(frozen=True)
class Overrides:
    """Changes made to the grammar for both sides."""

    lr_type: str | None = None
    glr: bool = False
    no_precedence: bool = False


def split(text: str) -> list[str]:
    pieces: list[str] = []
    start = n_separators = 0
    while n_separators < 2 and (match := _PIECE.match(text, start)):
        end = c_code.block_end(text, start) if match[0] == "{" else match.end()
        pieces.append(text[start:end])
        n_separators += match[0] == "%%"
        start = end
    return [*pieces, text[start:]]


def significant(pieces: list[str]) -> list[str]:
    """The pieces that shape the parser, and actions. Types and named references do not."""
    ignored = ("/*", "//", "%{", "<", "[")
    return [piece for piece in pieces if piece.strip() and not piece.startswith(ignored)]


def directives(pieces: list[str]) -> Iterator[list[str]]:
    """Groups pieces so that each directive opens a group, which also holds its arguments."""
    group: list[str] = []
    for piece in pieces:
        if group and piece.startswith(("%", ";")):
            yield group
            group = []
        group.append(piece)
    yield group


def definition(text: str, variable: str) -> str | None:
    """The value of a `%define`, without its braces or quotes."""
    for group in directives(significant(split(text))):
        if group[:2] == ["%define", variable]:
            return "".join(group[2:]).strip('{}" ')
    return None


def without_expectations(text: str) -> str:
    return _without(text, ("%expect", "%expect-rr", "%expect_rr"))


def override(text: str, overrides: Overrides) -> str:
    if overrides == Overrides():
        return text
    edited = ""
    for group in directives(split(without_expectations(text))):
        if overrides.lr_type and significant(group)[:2] == ["%define", "lr.type"]:
            continue
        if overrides.no_precedence and group[0] in PRECEDENCE:
            # The names must stay declared. After `%token`, a string would become an alias.
            names = [piece for piece in group[1:] if not piece.startswith('"')]
            group = ["%token", *names] if significant(names) else []
        edited += "".join(group)
    if overrides.no_precedence:
        edited = _without(edited, ("%prec",))
    if overrides.lr_type:
        edited = f"%define lr.type {overrides.lr_type}\n{edited}"
    return f"%glr-parser\n{edited}" if overrides.glr else edited


def _without(text: str, unwanted: tuple[str, ...]) -> str:
    """Removes directives that take one argument."""
    kept = []
    pieces = iter(split(text))
    for piece in pieces:
        if piece in unwanted:
            next(argument for argument in pieces if significant([argument]))
        else:
            kept.append(piece)
    return "".join(kept)
