"""Rewrites a Bison file, in any target language, as a C one whose actions build a tree."""

from collections.abc import Iterator

from . import source

_SHAPING = (
    *source.PRECEDENCE,
    *("%token", "%term", "%start", "%glr-parser", "%default-prec", "%no-default-prec"),
)
_ANNOTATIONS = ("%prec", "%dprec", "%merge", "%expect", "%expect-rr")


def rewrite(text: str, token_prefix: str) -> str:
    pieces = source.significant(source.split(text)[:-1])
    separator = pieces.index("%%")
    declarations, rules = pieces[:separator], []
    body = iter(pieces[separator + 1 :])
    for piece in body:
        if piece.startswith("%") and piece not in (*_ANNOTATIONS, "%empty"):
            # A declaration may also stand between rules, ended by a semicolon.
            declarations += [piece, *iter(lambda: next(body, ";"), ";")]
        else:
            rules.append(piece)

    lines = [
        '%code requires {\n#include "tree.h"\n}',
        "%define api.pure",
        "%define api.value.type {NodeId}",
        f"%define api.token.prefix {{{token_prefix}}}",
    ]
    for group in source.directives(declarations):
        if group and (group[0] in _SHAPING or "".join(group).startswith("%definelr.")):
            lines.append(" ".join(group))
    glr = "%glr-parser" in declarations
    lines.append("%%")
    lines += [f"{name}: {_alternative(items, glr)};" for name, items in _alternatives(rules)]
    return "\n".join([*lines, "%%", '#include "driver.c"', ""])


def _alternatives(pieces: list[str]) -> Iterator[tuple[str, list[str]]]:
    name = ""
    items: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        if following == ":" or piece == "|":
            if name:
                yield name, items
            name, items = name if piece == "|" else piece, []
        elif piece not in (":", ";", "%empty"):
            items.append(piece)
    yield name, items


def _alternative(items: list[str], glr: bool) -> str:
    # Each skeleton has its own name for the rule that is being reduced.
    rule = "yyrule" if glr else "yyn"
    # Unless it can merge, Bison stops at an ambiguity, and never sees a later syntax error.
    annotations = ["%merge <merge>"] if glr else []
    symbols = []
    pieces = iter(items)
    for piece in pieces:
        if piece in ("%prec", "%dprec"):
            annotations += [piece, next(pieces)]
        elif piece in ("%expect", "%expect-rr"):
            next(pieces)
        elif piece != "%merge":
            symbols.append(piece)
    if symbols and symbols[-1].startswith("{"):
        symbols.pop()
    mid_rule = f"{{ $$ = tree_rule({rule}, 0); }}"
    symbols = [mid_rule if symbol.startswith("{") else symbol for symbol in symbols]
    links = "".join(f"tree_link(${i}, ${i + 1}); " for i in range(1, len(symbols)))
    action = f"{{ {links}$$ = tree_rule({rule}, {'$1' if symbols else 0}); }}"
    return " ".join([*symbols, *annotations, action])
