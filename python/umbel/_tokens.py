"""ANTLR's tokens and streams. The stream of a tree is lexed when it is first needed."""

from bisect import bisect_left
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import takewhile
from typing import Any
from weakref import WeakValueDictionary

from . import _umbel


class InputStream:
    def __init__(self, source: str | bytes) -> None:
        self.strdata, self.size = source, len(source)

    def getText(self, start: int, stop: int) -> str:
        text = self.strdata[start : stop + 1]
        return text if isinstance(text, str) else text.decode(errors="replace")

    def __str__(self) -> str:
        return self.getText(0, self.size)


class _Lexer:
    """What `tokenSource` gives: the parser's names, and this tree's text."""

    def __init__(self, parser: _umbel.Parser, source: str | bytes) -> None:
        self._parser, self.inputStream = parser, InputStream(source)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)


class Token:
    """Lines count from 1 and columns from 0, and `stop` is the offset of the last character."""

    INVALID_TYPE, EOF, DEFAULT_CHANNEL, HIDDEN_CHANNEL = 0, -1, 0, 1
    type: int
    channel: int
    start: int
    stop: int
    line: int
    column: int
    text: str
    _stream: "CommonTokenStream"

    def __init__(self, stream: "CommonTokenStream", **attributes: object) -> None:
        vars(self).update(attributes, _stream=stream)

    def __setattr__(self, name: str, value: object) -> None:
        # A token that has been changed must last as long as its stream.
        self._stream._changed.append(self)
        vars(self)[name] = value

    def clone(self) -> "Token":
        return copy(self)

    @property
    def tokenIndex(self) -> int:
        is_missing = self.stop < self.start and self.type != self.EOF
        return -1 if is_missing else bisect_left(self._stream._starts, self.start)

    def getInputStream(self) -> InputStream:
        return self._stream.tokenSource.inputStream

    def getTokenSource(self) -> "_Lexer":
        return self._stream.tokenSource

    @property
    def source(self) -> tuple["_Lexer", InputStream]:
        return self.getTokenSource(), self.getInputStream()

    def __repr__(self) -> str:
        text = self.text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")
        channel = f",channel={self.channel}" if self.channel else ""
        place = f"{self.start}:{self.stop}='{text}',<{self.type}>{channel}"
        return f"[@{self.tokenIndex},{place},{self.line}:{self.column}]"


class CommonTokenStream:
    """Every token that is not skipped, hidden ones too. `CommonTokenStream(tree)` is that tree's."""

    parser: _umbel.Parser
    source: str | bytes
    _live: "WeakValueDictionary[tuple[int, str], Token]"
    _changed: list[Token]

    def __new__(cls, tree: _umbel.Tree) -> "CommonTokenStream":  # noqa: PYI034
        shared = tree.context._shared
        if cls not in shared:
            # It does not keep the tree, which can then be freed without the cycle collector.
            own = shared[cls] = super().__new__(cls)
            own.parser, own.source = tree.parser, tree.source
            own._live, own._changed = WeakValueDictionary(), []
        stream: CommonTokenStream = shared[cls]
        return stream

    def __deepcopy__(self, memo: object) -> "CommonTokenStream":
        return self

    @property
    def tokenSource(self) -> _Lexer:
        return _Lexer(self.parser, self.source)

    def _token(self, own: _umbel.Node | _umbel.Token, channel: int = 0) -> Token:
        key = start, kind = own.start, own.kind
        token = self._live.get(key)
        if token is None:
            token = self._live[key] = Token(
                self,
                type=self.parser._types.get(kind, Token.INVALID_TYPE),
                channel=channel,
                start=start,
                stop=own.end - 1,
                line=own.line,
                column=own.column - 1,
                text=own.text or (str(own) if isinstance(own, _umbel.Node) else ""),
            )
        return token

    @cached_property
    def tokens(self) -> list[Token]:
        seen = {it.start for it in self.parser.lex(self.source, recover=True)}
        tokens = []
        for own in self.parser.lex(self.source, all=True, recover=True):
            channel = 0 if own.start in seen else self.parser._channels.get(own.kind)
            if channel is not None:
                tokens.append(self._token(own, channel))
        return [*tokens, self._eof()]

    def _eof(self) -> Token:
        end, lines = len(self.source), str(InputStream(self.source)).split("\n")
        place = {"start": end, "stop": end - 1, "line": len(lines), "column": len(lines[-1])}
        token = Token(self, type=Token.EOF, channel=0, text="<EOF>", **place)
        return self._live.setdefault((end, "EOF"), token)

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
