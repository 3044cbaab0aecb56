"""Makes one-token mutations, and keeps those that clang's parser rejects.

Clang sees each file without its includes, so no toolkit is needed. Unknown names are then semantic
errors, which are ignored. A file is used only if it has no syntax error before the mutation.
"""

import random
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import ToolError

_MAX_BYTES = 60_000
_MAX_TRIES_A_MUTANT = 20

# Mutations are placed without Umbel's lexer, so that its faults cannot hide any.
_LEXEME = re.compile(
    rb"""(?P<ignored> (?://|\#) (?:\\\r?\n|[^\n])* | /\*.*?\*/ )
    | R"(?P<delimiter>[^(\s]*)\(.*?\)(?P=delimiter)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+'
    | \.?\d(?:[eEpP][-+]|[\w.'])* | [\w$\x80-\xff]+
    | <<< | >>> | \.\.\. | :: | -> | \+\+ | -- | && | \|\| | (?:<<|>>|[-+*/%^&|<>=!])=? | \S""",
    re.DOTALL | re.VERBOSE,
)
_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include.*", re.MULTILINE)
_SYNTAX_ERROR = re.compile(rb"error: .*\[Parse Issue\]$", re.MULTILINE)

_PRELUDE = b"""
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__
#define __forceinline__ inline
#define __align__(n) __attribute__((aligned(n)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
typedef unsigned long size_t, uint64_t;
typedef unsigned uint, uint32_t;
typedef long int64_t;
typedef int int32_t;
struct dim3 { unsigned x, y, z; dim3(unsigned = 1, unsigned = 1, unsigned = 1); };
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
int cudaConfigureCall(dim3, dim3, size_t = 0, void* = 0);
"""
_CLANG_OPTIONS = (
    *("-x", "cuda", "-std=c++20", "--cuda-host-only", "-nocudainc", "-nocudalib", "-fsyntax-only"),
    *("-w", "-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics"),
    "-fdiagnostics-show-category=name",
)


@dataclass(frozen=True)
class Mutant:
    origin: Path
    line: int
    change: str
    text: bytes


def rejected_mutants(files: Sequence[Path], clang: str, count: int, seed: int) -> Iterator[Mutant]:
    """Gives `count` mutants, or raises `ToolError`."""

    @cache
    def is_usable(file: Path) -> bool:
        text = file.read_bytes()
        return len(text) <= _MAX_BYTES and len(_spans(text)) > 1 and not _rejects(clang, text)

    rng = random.Random(seed)
    n_found = 0
    for _ in range(count * _MAX_TRIES_A_MUTANT if files else 0):
        file = rng.choice(files)
        if is_usable(file):
            mutant = _mutate(file, rng)
            if _rejects(clang, mutant.text):
                yield mutant
                n_found += 1
                if n_found == count:
                    return
    raise ToolError(f"found only {n_found} mutations that clang rejects")


def _spans(text: bytes) -> list[tuple[int, int]]:
    return [match.span() for match in _LEXEME.finditer(text) if not match["ignored"]]


def _mutate(file: Path, rng: random.Random) -> Mutant:
    text = file.read_bytes()
    spans = _spans(text)
    index = rng.randrange(len(spans) - 1)
    (start, end), (next_start, next_end) = spans[index : index + 2]
    token, following = text[start:end], text[next_start:next_end]
    other = text[slice(*rng.choice(spans))]
    end, pieces = rng.choice(
        [
            (end, []),
            (end, [token, token]),
            (end, [other]),
            (end, [other, token]),
            (next_end, [following, text[end:next_start], token]),
        ]
    )
    new = b" ".join(pieces)
    old_words, new_words = (b" ".join(part.split()) for part in (text[start:end], new))
    change = (b"`%s` to `%s`" % (old_words, new_words)).decode(errors="replace")
    line = text.count(b"\n", 0, start) + 1
    return Mutant(file, line, change, b" ".join([text[:start], new, text[end:]]))


def _rejects(clang: str, text: bytes) -> bool:
    source = _PRELUDE + _INCLUDE.sub(b"", text.removeprefix(b"\xef\xbb\xbf"))
    command = [clang, *_CLANG_OPTIONS, "-"]
    result = subprocess.run(command, input=source, capture_output=True, check=False)
    return _SYNTAX_ERROR.search(result.stderr) is not None
