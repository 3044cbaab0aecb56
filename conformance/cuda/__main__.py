"""Checks the CUDA grammar on folders of source files.

`corpora` gives the share of each folder that parses. `mutations` gives the share that Umbel rejects
of mutations that clang rejects. `tree-sitter` compares function definitions and kernel launches.
The exit status is 1 if a share is below its bar, and 2 if a tool failed.
"""

import argparse
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import ToolError
from ..scores import Scores, add_arguments, report
from ..subject import Umbel
from . import outline
from .mutations import rejected_mutants

_EXTENSIONS = "cu,cuh,h,hpp,hxx,inl,cc,cpp,cxx"
_BARS = {"corpora": 97.0, "mutations": 90.0, "tree-sitter": 99.0}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.cuda", description=__doc__)
    add_arguments(parser, _BARS)
    add = parser.add_argument
    add("--grammar-arguments", default="-l cuda", help="default: %(default)s")
    add("--extensions", default=_EXTENSIONS, help="default: %(default)s")
    add("--clang", default="clang++", help="the judge of mutations")
    args = parser.parse_args()
    umbel = Umbel(args.umbel, shlex.split(args.grammar_arguments))
    check = {"corpora": _corpora, "mutations": _mutations, "tree-sitter": _tree_sitter}[args.check]
    return report(lambda: check(umbel, args), args, _BARS)


def _sources(folders: Sequence[Path], extensions: str) -> list[Path]:
    suffixes = {f".{extension}" for extension in extensions.split(",")}
    files = []
    for folder in folders:
        found = [path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file()]
        if not found:
            raise ToolError(f"no source files in {folder}")
        files += sorted(found)
    return files


def _corpora(umbel: Umbel, args: argparse.Namespace) -> Scores:
    scores = {}
    for folder in args.folders:
        files = _sources([folder], args.extensions)
        scores[str(folder)] = umbel.score(files, args.verbose)
    return scores


def _mutations(umbel: Umbel, args: argparse.Namespace) -> Scores:
    files = _sources(args.folders, args.extensions)
    valid = [file for file, error in zip(files, umbel.errors(files)) if error is None]
    mutants = list(rejected_mutants(valid, args.clang, args.count or 1000, args.seed))
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, f"{index}.cu") for index in range(len(mutants))]
        for copy, mutant in zip(copies, mutants):
            copy.write_bytes(mutant.text)
        errors = umbel.errors(copies)
    for mutant, error in zip(mutants, errors):
        if error is None and args.verbose:
            print(f"{mutant.origin}:{mutant.line}: accepted after changing {mutant.change}")
    n_origins = len({mutant.origin for mutant in mutants})
    n_rejected = len(errors) - errors.count(None)
    return {f"rejected, of mutations to {n_origins:,} files": (n_rejected, len(errors))}


def _tree_sitter(umbel: Umbel, args: argparse.Namespace) -> Scores:
    """An item that only one side has counts against Umbel, as do all those of a file it rejects."""
    peer = outline.TreeSitter()
    expected = {
        file: items
        for file in _sources(args.folders, args.extensions)
        if (items := peer.outline(file.read_bytes())) is not None
    }
    if not any(expected.values()):
        raise ToolError("tree-sitter finds nothing to compare")
    n_shared: Counter[str] = Counter()
    n_either: Counter[str] = Counter()
    for (file, theirs), tree in zip(expected.items(), umbel.trees(list(expected)), strict=True):
        text = file.read_bytes()
        ours = outline.from_umbel(tree, text) if tree else set()
        n_shared.update(item.kind for item in ours & theirs)
        n_either.update(item.kind for item in ours | theirs)
        for item in sorted(ours ^ theirs) if args.verbose else ():
            line = text.count(b"\n", 0, item.offset) + 1
            side = "Umbel" if item in ours else "tree-sitter"
            print(f"{file}:{line}: only {side} has the {item.kind} {item.name}")
    return {
        f"{kind}, in {len(expected):,} files": (n_shared[kind], n_items)
        for kind, n_items in sorted(n_either.items())
    }


if __name__ == "__main__":
    sys.exit(main())
