"""Checks the bundled MLIR against mlir-opt.

`types` compares verdicts and spellings on generated types. `corpora` gives the share of each folder's
valid files that parse. `mutations` gives the share that Umbel rejects of those that mlir-opt's parser
rejects, in the five exact dialects. `generic` compares the operations of each input with those of its
generic form. The exit status is 1 if a share is below its bar, and 2 if a tool failed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random

from ..errors import ToolError
from ..scores import Scores, add_arguments, report
from ..subject import Umbel
from . import operations
from .oracle import MlirOpt, split
from .random_types import ALIASES, Types, damage

_BARS = {"types": 100.0, "corpora": 99.5, "mutations": 99.0, "generic": 100.0}
_GENERIC = "--mlir-print-op-generic"
_NO_VERIFIER = ("--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false")
_EXACT = {"builtin", "func", "arith", "cf", "scf"}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m conformance.mlir", description=__doc__)
    add_arguments(parser, _BARS)
    parser.add_argument("--mlir-opt", type=MlirOpt, default="mlir-opt-22")
    parser.add_argument("--keep", type=Path, help="a folder for the generic forms")
    args = parser.parse_intermixed_args()
    check = {"types": _types, "corpora": _corpora, "mutations": _mutations, "generic": _generic}
    return report(lambda: check[args.check](Umbel(args.umbel, ["-l", "mlir"]), args), args, _BARS)


@contextmanager
def _written(texts: Sequence[str]) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{index}.mlir") for index in range(len(texts))]
        for file, text in zip(files, texts):
            file.write_text(text)
        yield files


def _sources(folders: Sequence[Path]) -> dict[Path, str]:
    files = [file for folder in folders for file in sorted(folder.rglob("*.mlir"))]
    if not files:
        raise ToolError("there are no .mlir files")
    return {file: file.read_text(errors="replace") for file in files}


def _inputs(folders: Sequence[Path]) -> list[tuple[Path, str]]:
    return [(file, part) for file, text in _sources(folders).items() for part in split(text)]


def _types(umbel: Umbel, args: argparse.Namespace) -> Scores:
    """Each type stands in a tuple after an integer type whose width is its number."""
    rng, texts = Random(args.seed), []
    for index in range(args.count or 100_000):
        is_damaged = index % 3 == 0
        text = Types(rng, has_dialects=not is_damaged).type()
        text = damage(rng, text)[0] if is_damaged else text
        texts.append(f'{ALIASES}"a.b"() {{t = tuple<i{index}, {text}>}} : () -> ()\n')
    printed = args.mlir_opt.print(texts, "--mlir-print-local-scope")
    with _written(texts) as files:
        command = [str(umbel.program), "mlir", "types", str(files[0].parent)]
        lines = (
            subprocess.run(command, capture_output=True, check=False).stdout.decode().splitlines()
        )
    ours = {int(found[1]): line for line in lines if (found := re.match(r"tuple<i(\d+),", line))}
    n_equal = 0
    for index, (text, output) in enumerate(zip(texts, printed)):
        theirs = output and output.partition("{t = ")[2].rpartition("} : () -> ()")[0]
        n_equal += ours.get(index) == theirs
        if ours.get(index) != theirs and args.verbose:
            print(f"{text.splitlines()[-1]}\n  mlir-opt: {theirs}\n  Umbel:    {ours.get(index)}")
    return {f"the same, with {printed.count(None):,} invalid": (n_equal, len(texts))}


def _corpora(umbel: Umbel, args: argparse.Namespace) -> Scores:
    """A file counts as valid unless it says that it expects an error."""
    scores = {}
    for folder in args.folders:
        expects_error = re.compile(r"expected-error|RUN: *not ").search
        files = [file for file, text in _sources([folder]).items() if not expects_error(text)]
        scores[str(folder)] = umbel.score(files, args.verbose)
    return scores


def _mutations(umbel: Umbel, args: argparse.Namespace) -> Scores:
    def is_exact(text: str) -> bool:
        dialects = set(re.findall(r"(?<![\w%@^.$-])([a-z_]\w*)\.\w", re.sub("//.*", "", text)))
        return bool(dialects) and dialects <= _EXACT and len(text) < 20_000

    texts = [text for _, text in _inputs(args.folders) if is_exact(text)]
    texts = [text for text, output in zip(texts, args.mlir_opt.print(texts)) if output]
    rng, count = Random(args.seed), args.count or 1000
    mutants = [damage(rng, rng.choice(texts)) for _ in range(2 * count)]
    printed = args.mlir_opt.print([text for text, _ in mutants], _GENERIC, *_NO_VERIFIER)
    mutants = [mutant for mutant, output in zip(mutants, printed) if output is None][:count]
    with _written([text for text, _ in mutants]) as files:
        errors = umbel.errors(files)
    for (_, change), error in zip(mutants, errors):
        if error is None and args.verbose:
            print(f"accepted: {change!r}")
    n_rejected = len(errors) - errors.count(None)
    return {f"rejected, of mutations to {len(texts):,} inputs": (n_rejected, len(errors))}


def _generic(umbel: Umbel, args: argparse.Namespace) -> Scores:
    inputs = _inputs(args.folders)
    printed = args.mlir_opt.print([text for _, text in inputs], _GENERIC)
    cases = [(file, text, output) for (file, text), output in zip(inputs, printed) if output]
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
        for index, output in enumerate(dict.fromkeys(output for *_, output in cases)):
            (args.keep / f"{index}.mlir").write_text(output)
    n_equal = 0
    with _written([text for _, *texts in cases for text in texts]) as files:
        names = [tree and operations.names(tree) for tree in umbel.trees(files)]
    for (file, *_), custom, generic in zip(cases, names[::2], names[1::2]):
        n_equal += custom is not None and custom == generic
        if (custom is None or custom != generic) and args.verbose:
            print(f"{file}:\n  custom:  {custom}\n  generic: {generic}")
    return {"the same operations": (n_equal, len(cases))}


if __name__ == "__main__":
    sys.exit(main())
