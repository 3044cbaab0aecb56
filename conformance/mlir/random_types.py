"""Seeded MLIR types, most of them valid, and damage for any MLIR text."""

import re
from collections.abc import Callable
from random import Random

ALIASES = """!row = vector<4xf32>
!call = (i32) -> !row
#shift = affine_map<(i)[n] -> (i + n)>
#space = 3 : i32
#steps = strided<[2, 1]>
"""

TOKEN = re.compile(
    r'//.*|"(?:[^"\\\n]|\\.)*"|[%^#!@][\w$.-]+|\d+\.\d*(?:e[+-]?\d+)?|0x[\da-fA-F]+(?!\w)|\d+'
    r"|(?<=[\d?*\]])x|[A-Za-z_][\w$.]*|->|\S"
)

_FLOATS = """f16 bf16 tf32 f32 f64 f80 f128 f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN
    f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU"""
_EDGES = [2**7, 2**8, 2**24, 2**31, 2**32, 2**63, 2**64]


def damage(rng: Random, text: str) -> tuple[str, str]:
    """The text with a token deleted, doubled, replaced or swapped, and what was done."""
    tokens = [token for token in TOKEN.finditer(text) if not token[0].startswith("//")]
    index = rng.randrange(len(tokens))
    token, after = tokens[index], tokens[min(index + 1, len(tokens) - 1)]
    start, end, other = token.start(), token.end(), rng.choice(tokens)[0]
    end, new = rng.choice(
        [
            (end, ""),
            (end, f"{token[0]} {token[0]}"),
            (end, f" {rng.choice('(){}[]<>,:=')} "),
            (end, f" {other} {token[0]}"),
            (after.end(), f" {after[0]} {token[0]} "),
        ]
    )
    return text[:start] + new + text[
        end:
    ], f"{text[max(0, start - 50) : start]}«{text[start:end]}»{new}"


class Types:
    """With `has_dialects` off, no dialect's type or attribute stands where only it can judge."""

    def __init__(self, rng: Random, has_dialects: bool) -> None:
        self._rng = rng
        self._has_dialects = has_dialects

    def type(self, depth: int = 3) -> str:
        if depth <= 0:
            return self._scalar()
        below = depth - 1
        return self._one_of(
            self._scalar,
            lambda: self._pick("none", "!row", "!call", "!missing"),
            lambda: f"complex<{self._element(below)}>",
            lambda: f"tuple<{self._list(lambda: self._member(below))}>",
            lambda: f"({self._list(lambda: self._member(below))}) -> {self._results(below)}",
            lambda: self._shaped("vector", below),
            *[lambda: self._shaped("tensor", below)] * 3,
            *[lambda: self._shaped("memref", below)] * 5,
        )

    def _pick(self, *texts: str) -> str:
        return self._rng.choice(texts)

    def _one_of(self, *makers: Callable[[], str]) -> str:
        return self._rng.choice(makers)()

    def _is_rare(self) -> bool:
        return self._rng.random() < 0.04

    def _list(self, make: Callable[[], str], count: int | None = None) -> str:
        count = self._rng.randrange(4) if count is None or self._is_rare() else count
        return self._pick(", ", ",", " , ").join(make() for _ in range(count))

    def _natural(self) -> str:
        if self._is_rare():
            return str(self._rng.choice(_EDGES) - self._rng.randrange(2))
        return self._pick(
            *["1", "1", "2", "3", "4", "4", "6", "8", "10", "16", "128", "007", "0x10", "0"]
        )

    def _scalar(self) -> str:
        integer = self._pick("i", "i", "si", "ui") + self._pick(
            "1", "8", "32", "64", self._natural()
        )
        return self._pick(integer, integer, "f32", "index", self._pick(*_FLOATS.split()))

    def _element(self, depth: int) -> str:
        return self.type(depth) if self._rng.random() < 0.2 else self._scalar()

    def _opaque(self, sign: str) -> str:
        body = self._pick(
            "", "<>", "<a, [b]>", '<"x>">', "<(i1)->{4x?xf32}>", "< tensor<?x*> ; \\ >"
        )
        name = self._pick("foo.bar", "foo.a.b_1", "foo.a-b", "foo.1", "foo", "a$.b", "a-b.c")
        return sign + name + self._pick(body, "<word>", "<word<1>>")

    def _member(self, depth: int) -> str:
        return (
            self._opaque("!")
            if self._has_dialects and self._rng.random() < 0.2
            else self.type(depth)
        )

    def _results(self, depth: int) -> str:
        return self._pick(self._member(depth), f"({self._list(lambda: self._member(depth))})")

    def _shaped(self, kind: str, depth: int) -> str:
        gap, rank = self._pick("", "", "", " "), self._rng.randrange(4)
        odd = "[" + self._natural() + "]" if (kind == "vector") != self._is_rare() else "?"
        sizes = [self._pick(self._natural(), self._natural(), odd) for _ in range(rank)]
        sizes = ["*"] if self._rng.random() < 0.08 else sizes
        element, rest = self._element(depth), []
        if self._has_dialects and self._rng.random() < 0.1:
            element = {"tensor": self._opaque("!"), "vector": "!llvm.ptr<1>"}.get(
                kind, "!ptr.ptr<#ptr.generic_space>"
            )
        if kind == "tensor" and self._rng.random() < 0.5:
            rest.append(self._attribute(depth, self._has_dialects))
        if kind == "memref":
            rest += [self._layout(rank)] * (self._rng.random() < 0.7)
            rest += [self._space(depth)] * (self._rng.random() < 0.4)
            rest += [self._layout(rank)] * self._is_rare()
        shape = "".join(f"{size}{gap}x{gap}" for size in sizes)
        return f"{kind}{gap}<{shape}{', '.join([element, *rest])}>"

    def _layout(self, rank: int) -> str:
        def stride() -> str:
            return self._pick("?", self._natural(), self._natural(), "-" + self._natural())

        offset = self._pick("", f", offset: {stride()}")
        return self._one_of(
            lambda: f"strided<[{self._list(stride, rank)}]{offset}>",
            lambda: self._pick("#shift", "#steps"),
            *[lambda: self._affine("map", rank)] * 4,
        )

    def _affine(self, kind: str, rank: int) -> str:
        dimensions = self._rng.sample(["d0", "d1", "i", "mod", "f32"], rank)
        symbols = self._rng.sample(["s0", "n", "to"], self._rng.randrange(3))
        domain = f"({', '.join(dimensions)})" + (f"[{', '.join(symbols)}]" if symbols else "")

        def expression(depth: int = 3, names: list[str] = dimensions + symbols) -> str:
            if depth == 0 or self._rng.random() < 0.2:
                return self._pick(*names, *names, self._natural())
            left, by = (
                expression(depth - 1, names),
                expression(0, names if self._is_rare() else symbols),
            )
            return self._pick(
                f"{left} {self._pick('+', '-')} {expression(depth - 1, names)}",
                f"{left} {self._pick('+', '-')} ({expression(depth - 1, names)})",
                f"({left}) {self._pick('*', 'floordiv', 'ceildiv', 'mod')} {self._pick(by, by, '-' + by)}",
                self._pick(
                    f"{by} * {left}", f"-({left})", f"{left} - (({left}) floordiv {by}) * {by}"
                ),
            )

        if kind == "set":
            tests = self._list(
                lambda: f"{expression()} {self._pick('>=', '<=', '==')} {expression(1)}"
            )
            return f"affine_set<{domain} : ({tests})>"
        return f"affine_map<{domain} -> ({self._pick(', '.join(dimensions), *[self._list(expression)] * 5)})>"

    def _space(self, depth: int) -> str:
        if self._has_dialects and self._rng.random() < 0.2:
            return self._pick("#gpu.address_space<workgroup>", "#spirv.storage_class<Uniform>")
        return self._pick(self._natural(), "#space", self._attribute(depth, False))

    def _attribute(self, depth: int, has_dialects: bool) -> str:
        def inner() -> str:
            return self._attribute(depth - 1, has_dialects) if depth > 0 else "unit"

        def entry() -> str:
            return self._pick("a", "b", "z.y", "i32", '"a b"', '"c"') + self._pick(
                "", f" = {inner()}"
            )

        sign = self._pick("", "", "-")
        decimal = self._pick(
            "0.0", "1.", "0.1", "2.5e3", "1.0e-40", "3.0e400", f"{self._rng.random() * 99:.9f}"
        )
        return self._one_of(
            lambda: (
                sign
                + self._natural()
                + self._pick("", " : i1", " : i8", " : si8", " : ui32", " : index", " : f32")
            ),
            lambda: (
                sign
                + decimal
                + self._pick(
                    "", " : f16", " : bf16", " : f32", " : f80", " : f128", " : f8E5M2", " : i8"
                )
            ),
            lambda: (
                self._pick('""', '"text"', r'"\n\"\\\41é"')
                + self._pick("", "", " : i32", " : none")
            ),
            lambda: self._pick(
                "unit", "true", "false", "@a", '@"b"::@"c d"', "#space", "#shift", "#steps"
            ),
            lambda: f"[{self._list(inner)}]",
            lambda: f"{{{self._list(entry)}}}",
            lambda: self._affine(self._pick("map", "set"), self._rng.randrange(3)),
            lambda: self._opaque("#") if has_dialects else self.type(depth),
        )
