"""Times the Python package, for `umbel-bench python`, which passes the texts and Rust's times."""

import importlib
import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import antlr4
import pyarrow as pa

import umbel

_GRAMMAR = Path(__file__).resolve().parents[2] / "umbel/grammars/SysY.g4"
_ANTLR_SHARE = 40


def _best(work: Callable[[], object], repeat: int, number: int = 1) -> float:
    return min(timeit.repeat(work, "import gc; gc.enable()", repeat=repeat, number=number)) / number


def _listener(base: Any) -> Any:
    class Names(base):  # type: ignore[misc]
        def __init__(self) -> None:
            self.functions: list[str] = []
            self.variables: list[str] = []
            self.n_blocks = 0

        def enterFuncDef(self, ctx: Any) -> None:
            self.functions.append(ctx.Ident().getText())

        def enterVarDef(self, ctx: Any) -> None:
            self.variables.append(ctx.Ident().getText())

        def exitBlock(self, ctx: Any) -> None:
            self.n_blocks += 1

    return Names


def _compare_listeners(parser: umbel.Parser, texts: list[str], folder: Path) -> None:
    generate = ["java", "-jar", os.environ["ANTLR_JAR"], "-Dlanguage=Python3", "-Xexact-output-dir"]
    subprocess.run([*generate, "-o", folder, _GRAMMAR], check=True)
    sys.path.append(str(folder))
    lexer, peer, base = (
        getattr(importlib.import_module(f"SysY{part}"), f"SysY{part}")
        for part in ("Lexer", "Parser", "Listener")
    )
    peer = peer(None)
    peer._interp.predictionMode = antlr4.PredictionMode.SLL
    theirs, ours = _listener(base), _listener(parser.Listener)

    def by_antlr(texts: list[str]) -> object:
        listener = theirs()
        for text in texts:
            peer.setTokenStream(antlr4.CommonTokenStream(lexer(antlr4.InputStream(text))))
            antlr4.ParseTreeWalker.DEFAULT.walk(listener, peer.compUnit())
        return vars(listener)

    def by_umbel(texts: list[str]) -> object:
        listener = ours()
        for text in texts:
            parser.parse(text).walk(listener)
        return vars(listener)

    sample = texts[::_ANTLR_SHARE]
    assert by_antlr(sample) == by_umbel(sample), "the listeners disagree"
    slow = sum(map(len, sample)) / _best(lambda: by_antlr(sample), 2) / 1e6
    fast = sum(map(len, texts)) / _best(lambda: by_umbel(texts), 5) / 1e6
    print(
        f"| Parse and walk, three rules | {fast:.0f} MB/s | ANTLR: {slow:.2f} MB/s | {fast / slow:.0f}× as fast |"
    )


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    folder, (rust_parse, rust_check) = Path(sys.argv[1]), map(float, sys.argv[2:])
    large, texts, rows = ((folder / name).read_text() for name in ("large", "texts", "rows"))
    parser = umbel.Parser.from_language("sysy", device="cpu", threads=1)
    column = pa.array(rows.split("\0"))
    print("\n| One core | Python | Beside it | |\n|---|---|---|---|")
    for name, own, rust in [
        ("`parse`, 1 MB", _best(lambda: parser.parse(large), 100), rust_parse),
        ("`check_batch`, a million rows", _best(lambda: parser.check_batch(column), 5), rust_check),
    ]:
        print(
            f"| {name} | {own * 1e3:.2f} ms | Rust: {rust * 1e3:.2f} ms | {own / rust - 1:+.0%} |"
        )
    line = _best(lambda: parser.parse("int main() { return 1 + 2; }"), 5, 20_000)
    print(f"| `parse`, one line | {line * 1e6:.1f} µs | | |")
    sizes = [parser.check_batch(column) and _resident_mb() for _ in range(100)]
    print(f"| Memory after 1 and 100 such batches | {sizes[0]:.0f} and {sizes[-1]:.0f} MB | | |")
    _compare_listeners(parser, texts.split("\0"), folder)


if __name__ == "__main__":
    main()
