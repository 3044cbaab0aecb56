"""Draws random strings that probably match a Flex pattern. The real scanner has the last word."""

import re
import string
from functools import cache
from random import Random

_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t\n\r\f"
_ATOM = re.compile(
    r'"(?:\\.|[^"\\])*"|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\{[^}]*\}'
    r"|\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}|.)|\(\?[\w-]*:|."
)
_POSIX_CLASSES = {
    "alnum": "A-Za-z0-9",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_REPEATS = {"?": (0, 1), "*": (0, 6), "+": (1, 6)}


def sample(pattern: str, definitions: dict[str, str], random: Random) -> str:
    return _choice(_ATOM.findall(pattern)[::-1], definitions, random)


def _choice(atoms: list[str], definitions: dict[str, str], random: Random) -> str:
    """Pops atoms up to the end of the group."""
    alternatives: list[list[list[str]]] = [[]]
    while atoms and (atom := atoms.pop()) != ")":
        if atom == "|":
            alternatives.append([])
        elif atom == "/":
            atoms.clear()  # Trailing context is not part of the token.
        elif atom not in ("^", "$"):
            item, depth = [atom], int(atom[0] == "(")
            while depth:
                item.append(atoms.pop())
                depth += (item[-1][0] == "(") - (item[-1] == ")")
            n_copies = 1
            while atoms and (bounds := _bounds(atoms[-1])):
                atoms.pop()
                n_copies *= random.randint(*bounds)
            alternatives[-1] += [item] * n_copies
    return "".join(_item(item, definitions, random) for item in random.choice(alternatives))


def _item(item: list[str], definitions: dict[str, str], random: Random) -> str:
    atom = item[0]
    if atom[0] == "(":
        return _choice(item[:0:-1], definitions, random)
    if atom[0] == "{":
        return sample(definitions.get(atom[1:-1], ""), definitions, random)
    if atom[0] == "[" or atom == ".":
        return random.choice(_members(atom) or [""])
    return re.sub(
        r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|.)", _unescape, re.sub('^"|(?<!^.)"$', "", atom)
    )


def _bounds(atom: str) -> tuple[int, int] | None:
    if match := re.fullmatch(r"\{(\d+)(,?)(\d*)\}", atom):
        return int(match[1]), int(match[3] or int(match[1]) + 3 * len(match[2]))
    return _REPEATS.get(atom)


def _unescape(escape: re.Match[str]) -> str:
    if re.match(r"\\([0-7abfnrtv]|x..)", escape[0]):
        return escape[0].encode().decode("unicode_escape").replace("\0", "")
    return escape[0][1]


@cache
def _members(atom: str) -> list[str]:
    atom = re.sub(r"\[:(\w+):\]", lambda name: _POSIX_CLASSES.get(name[1], "!-~"), atom)
    return re.findall(atom[0] + re.sub(r"(?<!\\)\[", r"\[", atom[1:]), _ALPHABET)
