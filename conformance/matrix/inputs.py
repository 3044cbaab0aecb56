"""The four sizes of input, in the forms that the interfaces take them in."""

import random
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path

import umbel

from ..antlr_speed.peer import write_corpus
from ..errors import ToolError

_N_SMALL_FILES = 100_000
_SMALL_BYTES = 2_000
_FILES_PER_FOLDER = 500
_N_LINES = 10_000
# The peers take this much of a larger input, and their time is scaled up.
_PEER_BYTES = 4_000_000


@dataclass
class Input:
    name: str
    texts: list[bytes]
    folder: Path
    is_one_by_one: bool
    """Whether each text gets a call of its own, and the time is that of one call."""

    @property
    def size(self) -> int:
        return sum(map(len, self.texts))

    @cached_property
    def first(self) -> "Input":
        return Input(self.name, self.texts[:1], self.folder / "first", self.is_one_by_one)

    @cached_property
    def corpus(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return write_corpus(self.folder / "corpus", self.texts)

    @cached_property
    def path(self) -> Path:
        """One file, or a folder of them."""
        for index, text in enumerate(self.texts):
            file = self.folder / "files" / str(index // _FILES_PER_FOLDER) / str(index)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text)
        return file if len(self.texts) == 1 else self.folder / "files"


@dataclass
class Shape:
    """An input, the same with an error in each text, and as much of each as the peers take."""

    valid: Input
    broken: Input
    valid_sample: Input
    broken_sample: Input


def read_valid(parser: umbel.Parser, folder: Path) -> list[bytes]:
    """The distinct valid files in UTF-8, each ending with a line break."""
    files = (path for path in folder.rglob("*") if path.is_file())
    decoded = {path.read_bytes().decode("utf-8-sig", "ignore") for path in files}
    texts = sorted((text + "\n").encode() for text in decoded if text.strip() and "\0" not in text)
    valid = [text for text in texts if _is_valid(parser, text)]
    if not valid:
        raise ToolError(f"the grammar accepts no file in {folder}")
    return valid


def shapes(parser: umbel.Parser, texts: list[bytes], large: int, work: Path) -> Iterator[Shape]:
    lines = sorted({line + b"\n" for text in texts for line in text.splitlines()})
    statements = (line for line in random.Random(0).sample(lines, len(lines)) if len(line) > 20)
    valid_lines = (line for line in statements if _is_valid(parser, line) and parser.lex(line))
    typical = sorted(texts, key=len)[len(texts) // 2 : len(texts) * 9 // 10]
    small = [text for text in texts if len(text) < _SMALL_BYTES]
    joinable = _joinable(parser, texts)
    for name, chosen, is_one_by_one, is_joined in [
        ("One line", list(islice(valid_lines, _N_LINES)), True, False),
        ("One file", _up_to(_PEER_BYTES // 2, _shuffled(typical)), True, False),
        (f"{_N_SMALL_FILES:,} files", list(islice(_shuffled(small), _N_SMALL_FILES)), False, False),
        (f"{large >> 20:,} MiB", _up_to(large, _shuffled(joinable)), False, True),
    ]:
        sample = _up_to(_PEER_BYTES, iter(chosen))
        valid = [[b"".join(it)] if is_joined else it for it in (chosen, sample)]
        if is_joined and not _is_valid(parser, valid[1][0]):
            raise ToolError("the files are not valid when they are joined")
        forms = [form for it in valid for form in (it, _broken(parser, it))]
        folders = (work / name / str(rank) for rank in range(len(forms)))
        yield Shape(*(Input(name, *it, is_one_by_one) for it in zip(forms, folders)))


def _is_valid(parser: umbel.Parser, text: bytes) -> bool:
    try:
        parser.parse(text)
    except umbel.ParseError:
        return False
    return True


def _joinable(parser: umbel.Parser, texts: list[bytes]) -> list[bytes]:
    """Without those that open a token which another text would close."""
    counts = {text: len(parser.lex(text)) for text in texts}
    while True:
        starts = [token.start for token in parser.lex(b"".join(counts) * 2, recover=True)]
        ends = zip(counts, accumulate(map(len, counts)), accumulate(counts.values()))
        spoiled = next((text for text, end, n in ends if bisect_left(starts, end) != n), None)
        if spoiled is None:
            return list(counts)
        del counts[spoiled]


def _shuffled(texts: Sequence[bytes]) -> Iterator[bytes]:
    rng = random.Random(0)
    while True:
        yield from rng.sample(texts, len(texts))


def _up_to(n_bytes: int, texts: Iterator[bytes]) -> list[bytes]:
    taken = []
    while n_bytes > 0 and (text := next(texts, None)) is not None:
        taken.append(text)
        n_bytes -= len(text)
    return taken


def _broken(parser: umbel.Parser, texts: list[bytes]) -> list[bytes]:
    """Each without one of its first tokens, from the middle on, where that makes it invalid."""

    def without_token(text: bytes) -> bytes:
        tokens = parser.lex(text[:_SMALL_BYTES], recover=True)
        for token in tokens[len(tokens) // 2 :]:
            if not _is_valid(parser, edited := text[: token.start] + text[token.end :]):
                return edited
        return text

    known = {text: without_token(text) for text in set(texts)}
    return [known[text] for text in texts]
