"""Runs mlir-opt on many small inputs."""

import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

SEPARATOR = "\n// -----\n"
_INPUTS_A_CALL = 500


def split(text: str) -> list[str]:
    """The inputs of a test file."""
    return re.split(r"(?m)^// -----$", text)


@dataclass(frozen=True)
class MlirOpt:
    program: str

    def print(self, inputs: Sequence[str], *options: str) -> list[str | None]:
        """Each input as mlir-opt prints it, or None if it is rejected."""
        starts = range(0, len(inputs), _INPUTS_A_CALL)
        with ThreadPoolExecutor() as pool:
            parts = pool.map(
                lambda at: self._call(inputs[at : at + _INPUTS_A_CALL], options), starts
            )
        return [output for part in parts for output in part]

    def _call(self, inputs: Sequence[str], options: Sequence[str]) -> list[str | None]:
        command = [self.program, "--allow-unregistered-dialect", "--mlir-disable-threading"]
        run = subprocess.run(
            [*command, "--split-input-file", *options],
            input=SEPARATOR.join(inputs).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        outputs = split(run.stdout.decode(errors="replace"))
        if run.returncode in (0, 1) and len(outputs) == len(inputs):
            return [output.strip() or None for output in outputs]
        if len(inputs) == 1:
            return [None]
        # It has crashed, or found a separator inside a line.
        half = len(inputs) // 2
        return self._call(inputs[:half], options) + self._call(inputs[half:], options)
