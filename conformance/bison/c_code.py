"""Just enough of C's syntax to skip, split and prune the code in grammar files."""

import re

COMMENT = r"/\*.*?\*/|//[^\n]*"
LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_PIECE = re.compile(rf"{COMMENT}|{LITERAL}|\w+|.", re.DOTALL)


def block_end(text: str, start: int) -> int:
    """The offset after the brace that closes the one at `start`."""
    depth = 0
    for piece in _PIECE.finditer(text, start):
        depth += (piece[0] == "{") - (piece[0] == "}")
        if depth == 0:
            return piece.end()
    raise ValueError("a block of code is not closed")


def line_end(text: str, start: int) -> int:
    """The offset of the first newline outside braces and comments, where a Flex action ends."""
    depth = 0
    for piece in _PIECE.finditer(text, start):
        depth += (piece[0] == "{") - (piece[0] == "}")
        if depth == 0 and piece[0] == "\n":
            return piece.start()
    return len(text)


def words(code: str) -> set[str]:
    """The pieces of `code`; a word inside a comment or a literal is not one."""
    return set(_PIECE.findall(code))


def statements(code: str) -> list[str]:
    """The outermost statements, with plain blocks opened and comments left out."""
    found: list[str] = []
    current, depth = "", 0
    for piece in _PIECE.findall(code):
        if piece.startswith(("/*", "//")) or (piece in "{}" and not current.strip()):
            continue
        current += piece
        depth += (piece in "({") - (piece in ")}")
        if depth == 0 and piece in ";}":
            if found and re.match(r"\s*else\b", current):
                current = found.pop() + current
            found.append(current.strip())
            current = ""
    return [statement for statement in [*found, current.strip()] if statement]
