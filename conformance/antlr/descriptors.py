"""Reads the descriptors of ANTLR's runtime tests: each is a grammar, an input and an output."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from . import grammars, templates
from .suite import LeftOut, Suite

_SECTION = re.compile(
    r"^\[(notes|type|grammar|slaveGrammar|start|input|output|errors|flags|skip)\]\n", re.MULTILINE
)
_GRAMMAR_NAME = re.compile(r"\bgrammar\s+(\w+)")
# As in `[@0,0:1='ab',<1>,1:0]`. `EOF`, of type -1, and tokens with a channel do not match.
_TOKEN = re.compile(r"^\[@\d+,\d+:-?\d+='(.*)',<\d+>,(\d+):(\d+)\]$", re.MULTILINE)


def read(root: Path, scratch: Path, is_wanted: Callable[[str], bool]) -> Iterator[Suite | LeftOut]:
    """Each descriptor's grammars and input are written to a folder of its own under `scratch`."""
    for file in sorted(root.rglob("*.txt")):
        name = file.relative_to(root).with_suffix("").as_posix()
        if is_wanted(name):
            try:
                yield _suite(name, _sections(file), scratch / name)
            except templates.NeedsCodeError as error:
                yield LeftOut(name, str(error))


def _sections(file: Path) -> dict[str, list[str]]:
    """Trims each value by the rules of ANTLR's own reader, since they shape the input."""
    _, *parts = _SECTION.split(file.read_bytes().decode().replace("\r\n", "\n"))
    sections: dict[str, list[str]] = {}
    for section, text in zip(parts[::2], parts[1::2], strict=True):
        value = text.strip(" \t\r\n")
        if value.startswith('"""'):
            value = value.replace('"""', "")
        elif "\n" in value:
            value += "\n"
        sections.setdefault(section, []).append(value)
    return sections


def _suite(name: str, sections: dict[str, list[str]], folder: Path) -> Suite | LeftOut:
    def section(key: str) -> str:
        return sections.get(key, [""])[0]

    if "grammar" not in sections:
        return LeftOut(name, "not a descriptor")
    if "predictionMode=SLL" in section("flags"):
        return LeftOut(name, "tests SLL prediction")

    folder.mkdir(parents=True, exist_ok=True)
    texts = [templates.expand(t) for t in (section("grammar"), *sections.get("slaveGrammar", []))]
    files = [folder / f"{_GRAMMAR_NAME.findall(text)[0]}.g4" for text in texts]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode())
    example = folder / "input"
    example.write_bytes(section("input").encode())

    is_parser = section("type").endswith("Parser")
    stated = None
    if not is_parser:
        # ANTLR shows an empty token at the very end as `<EOF>`.
        tokens = _TOKEN.findall(section("output").replace(":-1='<EOF>'", ":-1=''"))
        stated = tuple(f"{line}:{int(column) + 1} {text}" for text, line, column in tokens)
    elif "ToStringTree" in section("grammar"):
        stated = tuple(line for line in section("output").split("\n") if line.startswith("("))
    return Suite(
        name,
        grammars.gather(files[0]),
        section("start") if is_parser else None,
        (example,),
        prefix=is_parser,
        ignore_code=any(templates.TRUE_PREDICATE in text for text in texts),
        stated=stated,
    )
