"""ANTLR's tokens and streams. The stream of a tree is lexed when it is first needed."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import Any

from . import _umbel


class InputStream:
    def __init__(self, source: str | bytes) -> None:
        self.strdata, self.size = source, len(source)

    def getText(self, start: int, stop: int) -> str:
        text = self.strdata[start : stop + 1]
        return text if isinstance(text, str) else text.decode(errors="replace")

    def __str__(self) -> str:
        return self.getText(0, self.size)


class Token:
    """Lines count from 1 and columns from 0, and `stop` is the offset of the last character."""

    INVALID_TYPE, EOF, DEFAULT_CHANNEL, HIDDEN_CHANNEL = 0, -1, 0, 1

    def __init__(
        self, stream: "CommonTokenStream", own: _umbel.Node | _umbel.Token, channel: int = 0
    ) -> None:
        self._stream, self.channel = stream, channel
        self.type: int = stream.parser._types.get(own.kind, self.INVALID_TYPE)
        self.start, self.stop = own.start, own.end - 1
        self.line, self.column = own.line, own.column - 1
        self.text = own.text or (str(own) if isinstance(own, _umbel.Node) else "")

    @property
    def tokenIndex(self) -> int:
        is_missing = self.stop < self.start and self.type != self.EOF
        return -1 if is_missing else bisect_left(self._stream._starts, self.start)

    def getInputStream(self) -> InputStream:
        return InputStream(self._stream.source)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Token)
            and self._stream is other._stream
            and (self.start, self.type) == (other.start, other.type)
        )

    def __hash__(self) -> int:
        return hash((self.start, self.type))

    def __repr__(self) -> str:
        text = self.text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
        channel = f",channel={self.channel}" if self.channel else ""
        place = f"{self.start}:{self.stop}='{text}',<{self.type}>{channel}"
        return f"[@{self.tokenIndex},{place},{self.line}:{self.column}]"


class CommonTokenStream:
    """Every token that is not skipped, hidden ones too. `CommonTokenStream(tree)` is that tree's."""

    parser: _umbel.Parser
    source: str | bytes

    def __new__(cls, tree: _umbel.Tree) -> "CommonTokenStream":  # noqa: PYI034
        shared = tree.context._shared
        if cls not in shared:
            # It does not keep the tree, which can then be freed without the cycle collector.
            own = shared[cls] = super().__new__(cls)
            own.parser, own.source = tree.parser, tree.source
        stream: CommonTokenStream = shared[cls]
        return stream

    @cached_property
    def tokens(self) -> list[Token]:
        seen = {it.start for it in self.parser.lex(self.source, recover=True)}
        tokens = []
        for own in self.parser.lex(self.source, all=True, recover=True):
            channel = 0 if own.start in seen else self.parser._channels.get(own.kind)
            if channel is not None:
                tokens.append(Token(self, own, channel))
        return [*tokens, self._eof()]

    def _eof(self) -> Token:
        token, lines = Token.__new__(Token), str(InputStream(self.source)).split("\n")
        token._stream, token.channel, token.type, token.text = self, 0, Token.EOF, "<EOF>"
        token.start, token.stop = len(self.source), len(self.source) - 1
        token.line, token.column = len(lines), len(lines[-1])
        return token

    @cached_property
    def _starts(self) -> list[int]:
        return [token.start for token in self.tokens]

    def fill(self) -> None:
        """The tokens are always all there."""

    def get(self, index: int) -> Token:
        return self.tokens[index]

    def getTokens(self, start: int, stop: int, types: set[int] | None = None) -> list[Token]:
        return [it for it in self.tokens[:-1][start:stop] if types is None or it.type in types]

    def getText(self, start: Any = None, stop: Any = None) -> str:
        first, last = (it.tokenIndex if isinstance(it, Token) else it for it in (start, stop))
        tokens = self.tokens[first : None if last is None else last + 1]
        return "".join(it.text for it in tokens if it.type != Token.EOF)

    def getHiddenTokensToLeft(self, tokenIndex: int, channel: int = -1) -> list[Token] | None:
        return self._hidden(range(tokenIndex - 1, -1, -1), channel)[::-1] or None

    def getHiddenTokensToRight(self, tokenIndex: int, channel: int = -1) -> list[Token] | None:
        return self._hidden(range(tokenIndex + 1, len(self.tokens)), channel) or None

    def _hidden(self, indices: Iterable[int], channel: int) -> list[Token]:
        hidden = takewhile(lambda it: it.channel != 0, map(self.get, indices))
        return [it for it in hidden if channel in (-1, it.channel)]
