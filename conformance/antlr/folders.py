"""Reads a folder laid out like grammars-v4: a `desc.xml` beside each grammar."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from . import grammars
from .suite import LeftOut, Suite

# These lie among the examples, but are what other runners expect of them.
_EXPECTATIONS = (".tree", ".errors")


@dataclass(frozen=True)
class _Entry:
    folder: str
    start: str | None = None
    files: tuple[str, ...] = ()


def read(
    root: Path, listing: Path | None, is_wanted: Callable[[str], bool]
) -> Iterator[Suite | LeftOut]:
    """A listing has the column `folder`, and may have `entry_rule` and `g4_files`."""
    for entry in _listed(listing) if listing else _found(root):
        name = root.name if entry.folder == "." else entry.folder
        if is_wanted(name):
            try:
                yield _suite(name, root / entry.folder, entry)
            except (OSError, ElementTree.ParseError) as error:
                yield LeftOut(name, str(error))


def _found(root: Path) -> list[_Entry]:
    folders = sorted(desc.parent for desc in root.rglob("desc.xml"))
    return [_Entry(folder.relative_to(root).as_posix()) for folder in folders]


def _listed(listing: Path) -> list[_Entry]:
    with listing.open(encoding="utf-8", newline="") as lines:
        return [
            _Entry(
                row["folder"],
                row.get("entry_rule") or None,
                tuple(name for name in (row.get("g4_files") or "").split(",") if name),
            )
            for row in csv.DictReader(lines, delimiter="\t")
        ]


def _suite(name: str, folder: Path, entry: _Entry) -> Suite | LeftOut:
    settings = _settings(folder / "desc.xml") | _settings(folder / "pom.xml")

    def setting(*tags: str) -> list[str]:
        return next((settings[tag] for tag in tags if tag in settings), [])

    start = entry.start or next(iter(setting("entry-point", "entryPoint")), None)
    grammar_name = next(iter(setting("grammar-name", "grammarName")), None)
    files = [folder / file for file in entry.files] or sorted(folder.glob("*.g4"))
    chosen = grammars.choose(files, start, grammar_name)
    if chosen is None:
        return LeftOut(name, "no parser grammar")
    start = start or grammars.first_rule_with_eof(chosen)
    if start is None:
        return LeftOut(name, "no entry rule")
    patterns = setting("inputs", "exampleFiles") or ["examples"]
    examples = sorted({path for pattern in patterns for path in _examples(folder, pattern)})
    if not examples:
        return LeftOut(name, "no examples")
    return Suite(name, chosen, start, tuple(examples))


def _settings(file: Path) -> dict[str, list[str]]:
    """The texts of a file's elements, by tag, whatever their depth and namespace."""
    settings: dict[str, list[str]] = {}
    if file.is_file():
        for element in ElementTree.parse(file).iter():
            if text := (element.text or "").strip():
                settings.setdefault(element.tag.rpartition("}")[2], []).append(text)
    return settings


def _examples(folder: Path, pattern: str) -> Iterator[Path]:
    """A pattern is a glob or a folder."""
    paths = (folder / pattern).rglob("*") if (folder / pattern).is_dir() else folder.glob(pattern)
    return (path for path in paths if path.is_file() and path.suffix not in _EXPECTATIONS)
