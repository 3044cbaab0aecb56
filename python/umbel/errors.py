"""What can go wrong."""


class Error(Exception):
    """The base of Umbel's exceptions."""


class _PlacedError(Error, ValueError):
    """`line` and `column` count from 1. `str` shows the message with its source line."""

    def __init__(self, message: str, line: int | None, column: int | None, shown: str) -> None:
        self.message, self.line, self.column, self._shown = message, line, column, shown

    def __str__(self) -> str:
        return self._shown.removeprefix("error: ")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.message!r}, line={self.line}, column={self.column})"


class ParseError(_PlacedError):
    """The input is invalid. `start` and `end` index it, and `expected` could have come there."""

    line: int
    column: int

    def __init__(
        self,
        message: str,
        line: int,
        column: int,
        shown: str,
        start: int,
        end: int,
        expected: list[str],
    ) -> None:
        super().__init__(message, line, column, shown)
        self.start, self.end, self.expected = start, end, expected


class GrammarError(_PlacedError):
    """The grammar cannot be used. The attributes are of the first reason, and `str` has all."""


class QueryError(_PlacedError):
    """The query cannot be used."""


class LimitError(Error):
    """The input is past one of the limits."""


class DeviceError(Error):
    """The GPU was asked for and cannot be used."""
