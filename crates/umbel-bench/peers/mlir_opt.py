"""Usage: mlir_opt.py CORPUS. Prints the best time that mlir-opt's parser takes over generic forms.

The texts become one input, so that one context serves them all, and nothing is verified.
"""

import re
import subprocess
import sys
from pathlib import Path

ALIAS = re.compile(r"(?<![\w%])([#!][A-Za-z_]\w*)(?![\w.<])")
COMMAND = [
    "mlir-opt-22",
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=false",
    "--mlir-print-op-generic",
    "--mlir-timing",
    "-o=/dev/null",
]


def parser_seconds(text: str) -> float:
    run = subprocess.run(COMMAND, input=text, text=True, capture_output=True, check=False)
    row = re.search(r"([\d.]+) \(.*\) +Parser", run.stderr)
    if run.returncode != 0 or row is None:
        sys.exit(f"it takes only generic forms that it printed: {run.stderr[:300]}")
    return float(row[1])


def set_apart(text: str, index: int) -> str:
    """Gives a text's aliases, structs and distinct attributes names of their own."""
    defined = set(re.findall(r"(?m)^([#!]\w+) =", text))
    text = ALIAS.sub(lambda it: f"{it[1]}_{index}" if it[1] in defined else it[1], text)
    text = re.sub(r'struct<"(\w)', rf'struct<"{index}\1', text)
    return text.replace("distinct[", f"distinct[{index + 1}000")


texts = Path(sys.argv[1]).read_text().split("\0\0")
whole = "\n".join(set_apart(text, index) for index, text in enumerate(texts))
print(min(parser_seconds(whole) for _ in range(5)), 0)
