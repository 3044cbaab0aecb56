"""tree-sitter through its Python binding. As a program it takes MODULE QUERY FEATURE CORPUS."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def works(module: str, query: str) -> dict[str, Callable[[bytes], object]]:
    """By feature."""
    binding = importlib.import_module("tree_sitter")
    language = binding.Language(importlib.import_module(module).language())
    parser, compiled = binding.Parser(language), binding.Query(language, query)

    def walk(text: bytes) -> Any:
        cursor = parser.parse(text).walk()
        while kind := cursor.node.type:
            if not cursor.goto_first_child():
                while not cursor.goto_next_sibling():
                    if not cursor.goto_parent():
                        return kind

    def matches(text: bytes) -> object:
        return binding.QueryCursor(compiled).matches(parser.parse(text).root_node)

    return {
        **dict.fromkeys(("check", "parse", "recovery"), parser.parse),
        "lisp": lambda text: str(parser.parse(text).root_node),
        "walk": walk,
        "query": matches,
    }


if __name__ == "__main__":
    work = works(sys.argv[1], sys.argv[2])[sys.argv[3]]
    for text in Path(sys.argv[4]).read_bytes().split(b"\0\0")[:-1]:
        work(text)
