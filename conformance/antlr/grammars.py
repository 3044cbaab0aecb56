"""Just enough reading of `.g4` files to tell which of them belong together."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Literals and sets are matched too, since they may hold what looks like the start of a comment.
_NOISE = re.compile(r"/\*.*?\*/|//[^\n]*|'(?:\\.|[^'\\\n])*'|\[(?:\\.|[^\]\\\n])*\]", re.DOTALL)
_HEADER = re.compile(r"\b(?:(lexer|parser)\s+)?grammar\s+\w+\s*;")
_IMPORTS = re.compile(r"(?<=[;}])\s*import\s+([\w\s,=]+);")
_VOCABULARY = re.compile(r"\btokenVocab\s*=\s*(\w+)")


@dataclass(frozen=True)
class GrammarSet:
    # What ANTLR is run on, in order: each gives its vocabulary to the next.
    roots: tuple[Path, ...]
    # What ANTLR and Umbel find by themselves.
    imports: tuple[Path, ...]

    @property
    def main(self) -> Path:
        return self.roots[-1]


def gather(main: Path) -> GrammarSet:
    """Follows `tokenVocab` and `import` to the files beside `main`."""
    roots = [main]
    while match := _VOCABULARY.search(_skeleton(roots[0])):
        source = _beside(main, match[1])
        if source is None or source in roots:
            break
        roots.insert(0, source)
    files = list(roots)
    for file in files:  # The list grows, so imports of imports are followed too.
        for names in _IMPORTS.findall(_skeleton(file)):
            for name in names.split(","):
                imported = _beside(main, name.split("=")[-1].strip())
                if imported is not None and imported not in files:
                    files.append(imported)
    return GrammarSet(tuple(roots), tuple(files[len(roots) :]))


def choose(files: Iterable[Path], start: str | None, name: str | None) -> GrammarSet | None:
    """The parser among `files` that has the rule `start`; of several, the one called `name`."""
    parsers = [gather(file) for file in files if not _is_lexer(file)]
    imported = {file for parser in parsers for file in parser.imports}
    parsers = [parser for parser in parsers if parser.main not in imported]
    if start is not None and len(parsers) > 1:
        parsers = [parser for parser in parsers if _defines(parser, start)]
    named = [parser for parser in parsers if parser.main.stem in (name, f"{name}Parser")]
    return next(iter(named or parsers), None)


def first_rule_with_eof(grammars: GrammarSet) -> str | None:
    """How grammars-v4 finds a start rule that nothing names."""
    match = re.search(r"[;}]\s*([a-z]\w*)\s*:[^;]*\bEOF\b", _skeleton(grammars.main))
    return match[1] if match else None


def _skeleton(file: Path) -> str:
    return _NOISE.sub(" ", file.read_text(encoding="utf-8", errors="replace"))


def _beside(file: Path, name: str) -> Path | None:
    path = file.with_name(f"{name}.g4")
    return path if path.is_file() else None


def _is_lexer(file: Path) -> bool:
    header = _HEADER.search(_skeleton(file))
    return header is not None and header[1] == "lexer"


def _defines(grammars: GrammarSet, rule: str) -> bool:
    definition = re.compile(rf"[;}}]\s*{re.escape(rule)}\s*(:|@|returns\b|locals\b|options\b)")
    return any(definition.search(_skeleton(file)) for file in (grammars.main, *grammars.imports))
