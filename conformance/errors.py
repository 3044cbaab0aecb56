"""What the runners have in common when a comparison cannot be made."""


class ToolError(Exception):
    """A program is missing, or failed for a reason other than its input's syntax."""
