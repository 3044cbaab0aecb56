"""Usage: peer.py CORPUS lex|tree. Prints the best time of a warm pass, and what it counted."""

import importlib
import sys
import time
from pathlib import Path
from typing import Any


def count_nodes(node: Any) -> int:
    return 1 + sum(count_nodes(child) for child in getattr(node, "children", None) or [])


def main() -> None:
    # The lexer and the parser are generated beside this file just before it runs.
    antlr = importlib.import_module("antlr4")
    lexer_class = importlib.import_module("SysYLexer").SysYLexer
    parser_class = importlib.import_module("SysYParser").SysYParser
    sys.setrecursionlimit(100_000)
    texts = Path(sys.argv[1]).read_text(encoding="utf-8").split("\0\0")[:-1]
    times, count = [], 0
    for is_first in (True, False):
        start = time.perf_counter()
        for text in texts:
            lexer = lexer_class(antlr.InputStream(text))
            if sys.argv[2] == "lex":
                count += len(lexer.getAllTokens()) * is_first
                continue
            parser = parser_class(antlr.CommonTokenStream(lexer))
            parser._interp.predictionMode = antlr.PredictionMode.SLL
            tree = parser.compUnit()
            count += count_nodes(tree) if is_first else 0
        times.append(time.perf_counter() - start)
    print(min(times), count)


if __name__ == "__main__":
    main()
