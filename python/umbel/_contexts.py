"""Nodes in ANTLR's conventions. They are made on demand, and their names are ANTLR's."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from . import _umbel, _walking
from ._tokens import CommonTokenStream, Token

_Value = TypeVar("_Value")


class computed(Generic[_Value]):
    """A property that an assignment replaces, as it would ANTLR's plain attribute."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute

    def __get__(self, context: object, owner: object = None) -> _Value:
        return self if context is None else self._compute(context)  # type: ignore[return-value]


class ParseTree(_umbel.Context):
    @computed
    def node(self) -> _umbel.Node:
        """The same node in Umbel's conventions. A rule or label of this name hides it."""
        return self._node

    def _walk(self, listener: object) -> None:
        _walking.walk(self, listener)

    def getParent(self) -> Any:
        return self.parentCtx

    def getChildCount(self) -> int:
        return len(self._children())

    def getChild(self, i: int, ttype: type | None = None) -> Any:
        children = [it for it in self._children() if ttype is None or isinstance(it, ttype)]
        return children[i] if i < len(children) else None

    def toStringTree(self, ruleNames: object = None, recog: object = None) -> str:
        return str(self._node)

    def __setattr__(self, name: str, value: object) -> None:
        # A context with attributes must last as long as its tree.
        self._shared[self] = self
        self.__dict__[name] = value

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {repr(self._node).partition(' ')[2]}"

    def _token(self) -> Token:
        stream = self._shared.get(CommonTokenStream) or CommonTokenStream(self._node.tree)
        return stream._token(self._node)


class TerminalNode(ParseTree):
    @computed
    def symbol(self) -> Token:
        return self._token()

    getSymbol = getPayload = ParseTree._token

    def getSourceInterval(self) -> tuple[int, int]:
        return self.symbol.tokenIndex, self.symbol.tokenIndex

    def accept(self, visitor: Any) -> Any:
        return visitor.visitTerminal(self)

    def __str__(self) -> str:
        return self.getText()


class ErrorNode(TerminalNode):
    def accept(self, visitor: Any) -> Any:
        return visitor.visitErrorNode(self)


class _ParserView:
    """What `ctx.parser` gives: the parser's names, and this tree's tokens."""

    def __init__(self, tree: _umbel.Tree) -> None:
        self._tree, self._input = tree, CommonTokenStream(tree)

    def getNumberOfSyntaxErrors(self) -> int:
        return len(self._tree.errors)

    def getTokenStream(self) -> CommonTokenStream:
        return self._input

    getInputStream = getTokenStream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._input.parser, name)


class ParserRuleContext(ParseTree):
    exception = None
    _rule_index: int
    # What follows `enter`, `exit` and `visit` in the names of its handlers.
    _stem: str

    @computed
    def children(self) -> list[Any] | None:
        return self._children() or None

    @computed
    def start(self) -> Token:
        token = self._edge(False)
        return token._token() if token else self.parser._input.tokens[-1]

    @computed
    def stop(self) -> Token | None:
        """As in ANTLR's Python runtime, that is never `EOF`."""
        token: TerminalNode | None = self._edge(True)
        if token is None or token._node.kind != "EOF":
            return token.symbol if token else None
        return next((it for it in self.parser._input.tokens[-2::-1] if it.channel == 0), None)

    @computed
    def parser(self) -> _ParserView:
        return _ParserView(self._node.tree)

    def getPayload(self) -> "ParserRuleContext":
        return self

    getRuleContext = getPayload

    def getRuleIndex(self) -> int:
        return self._rule_index

    def getAltNumber(self) -> int:
        """ANTLR's own contexts do not record it either."""
        return 0

    def depth(self) -> int:
        count, context = 1, self.parentCtx
        while context:
            count, context = count + 1, context.parentCtx
        return count

    def isEmpty(self) -> bool:
        return self.parentCtx is None

    def getChildren(self, predicate: Callable[[Any], bool] | None = None) -> Iterator[Any]:
        return filter(predicate, self._children())

    def getTokens(self, ttype: int) -> list[TerminalNode]:
        tokens = (it for it in self._children() if isinstance(it, TerminalNode))
        return [it for it in tokens if it.symbol.type == ttype]

    def getToken(self, ttype: int, i: int) -> TerminalNode | None:
        return next(iter(self.getTokens(ttype)[i:]), None)

    def getTypedRuleContexts(self, ctxType: type) -> list[Any]:
        return [it for it in self._children() if isinstance(it, ctxType)]

    def getTypedRuleContext(self, ctxType: type, i: int) -> Any:
        return self.getChild(i, ctxType)

    def getSourceInterval(self) -> tuple[int, int]:
        return (self.start.tokenIndex, self.stop.tokenIndex) if self.stop else (-1, -2)

    def enterRule(self, listener: object) -> None:
        getattr(listener, f"enter{self._stem}", id)(self)

    def exitRule(self, listener: object) -> None:
        getattr(listener, f"exit{self._stem}", id)(self)

    def accept(self, visitor: Any) -> Any:
        return (getattr(visitor, "visit" + self._stem, None) or visitor.visitChildren)(self)
