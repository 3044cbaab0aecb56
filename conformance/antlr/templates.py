"""Turns a descriptor's grammar, a StringTemplate with target code in it, into a plain grammar.

Actions are emptied: those of the descriptors print or compute values, which changes neither tokens
nor trees. Code that does change them makes the descriptor unusable.
"""

import re

TRUE_PREDICATE = "{true}?"

_STRING = r'"(?:\\.|[^"\\])*"'
# An argument may hold another template, one level deep.
_ARGUMENTS = rf'(?:{_STRING}|<(?:{_STRING}|[^>"])*>|[^<>"])*'
_TEMPLATE = re.compile(
    rf"\\(?P<escaped>[\\<}}])|<!.*?!>|<(?P<name>\w+)\((?P<arguments>{_ARGUMENTS})>", re.DOTALL
)
# These appear in rules' arguments and return values, which stay, or in predicates. Others vanish.
_EXPANSIONS = {
    "True": "true",
    "IntArg": "int {}",
    "VarRef": "{}",
    "StringType": "String",
    "StringList": "Object",
}
_STEERING = {
    "PositionAdjustingLexer": "overrides the lexer's methods",
    "TreeNodeWithAltNumField": "overrides the tree's node class",
}
# Comments, literals, sets and option blocks come first, so that their braces are passed over.
_CODE = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | '(?:\\.|[^'\\])*' | \[(?:\\.|[^\]\\])*\]
    | \b(?:options|tokens|channels)\s*\{[^}]*\}
    | (?P<named>@[\w:]+\s*)? \{(?P<code>(?:[^{}]|\{[^{}]*\})*)\} (?P<predicate>\?)?""",
    re.DOTALL | re.VERBOSE,
)


class NeedsCodeError(Exception):
    """The result depends on target code."""


def expand(template: str) -> str:
    return _CODE.sub(_without_code, _TEMPLATE.sub(_expansion, template))


def _expansion(match: re.Match[str]) -> str:
    name = match["name"]
    if name is None:
        return match["escaped"] or ""
    if name in _STEERING:
        raise NeedsCodeError(_STEERING[name])
    return _EXPANSIONS.get(name, "").format(match["arguments"].strip('")'))


def _without_code(match: re.Match[str]) -> str:
    if match["code"] is None:
        return match[0]
    if match["predicate"] is None:
        return "" if match["named"] else "{}"
    if match["code"].strip() != "true":
        raise NeedsCodeError("has a predicate that is not simply true")
    return TRUE_PREDICATE
