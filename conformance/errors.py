"""What the runners have in common when a comparison cannot be made."""

import sys
from collections.abc import Callable


class ToolError(Exception):
    """A program is missing, or failed for a reason other than its input's syntax."""


def exit_status(run: Callable[[], bool]) -> int:
    """0 if the run holds, 1 if not, and 2 with a message if it could not be made."""
    try:
        return 0 if run() else 1
    except (ImportError, OSError, ToolError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
