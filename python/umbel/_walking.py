"""Listeners and visitors. Only the methods that a user has written are called."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from . import _umbel

if TYPE_CHECKING:
    from ._contexts import ParseTree

# A class with this in its own dictionary has only default methods.
DEFAULTS = "_has_only_defaults"
# In the order of the first two classes of a grammar.
_OF_TOKENS = ("visitErrorNode", "visitTerminal")
_STEERING = {"visitChildren", "defaultResult", "aggregateResult", "shouldVisitNextChild"}


class ParseTreeListener:
    _has_only_defaults = True

    def enterEveryRule(self, ctx: Any) -> None: ...
    def exitEveryRule(self, ctx: Any) -> None: ...
    def visitTerminal(self, node: Any) -> None: ...
    def visitErrorNode(self, node: Any) -> None: ...


class ParseTreeWalker:
    DEFAULT: "ParseTreeWalker"

    def walk(self, listener: object, t: "_umbel.Tree | ParseTree") -> None:
        walk(t.context if isinstance(t, _umbel.Tree) else t, listener)


ParseTreeWalker.DEFAULT = ParseTreeWalker()


class ParseTreeVisitor:
    _has_only_defaults = True

    def visit(self, tree: Any) -> Any:
        return tree.accept(self)

    def visitChildren(self, node: Any) -> Any:
        if isinstance(node, _umbel.Tree):
            node = node.context
        plan = node._handlers.for_visitor(self)
        if plan is not None:
            return plan.visit_children(node, self)
        result = self.defaultResult()
        for child in node._children():
            if not self.shouldVisitNextChild(node, result):
                break
            result = self.aggregateResult(result, child.accept(self))
        return result

    def visitTerminal(self, node: Any) -> Any:
        return self.defaultResult()

    def visitErrorNode(self, node: Any) -> Any:
        return self.defaultResult()

    def defaultResult(self) -> Any:
        return None

    def aggregateResult(self, aggregate: Any, nextResult: Any) -> Any:
        return nextResult

    def shouldVisitNextChild(self, node: Any, currentResult: Any) -> bool:
        return True


def walk(root: Any, listener: object) -> None:
    root._handlers.for_listener(listener).walk(root, listener)


def _written(handler: object, names: set[str]) -> frozenset[str]:
    """Those of the names that a listener or a visitor has, other than as defaults."""
    found = set(filter(names.__contains__, getattr(handler, "__dict__", ())))
    for own in map(vars, type(handler).__mro__[:-1]):
        if "__getattr__" in own or "__getattribute__" in own:
            return frozenset(name for name in names if hasattr(handler, name))
        if DEFAULTS not in own:
            found.update(filter(names.__contains__, own))
    return frozenset(found)


class Handlers:
    """Makes the plans for one grammar.

    `classes` has the stem and the kind of each class of rules. `parents` has, for each kind, those
    of the rules that can have it as a child.
    """

    def __init__(self, classes: Sequence[tuple[str, int]], parents: Sequence[set[int]]) -> None:
        stems, self._parents = [stem for stem, _ in classes], parents
        self._kinds = [kind for _, kind in classes]
        tokens: list[tuple[list[str], list[str]]] = [([name], []) for name in _OF_TOKENS]
        self._listening = tokens + [
            (["enterEveryRule", f"enter{stem}"], [f"exit{stem}", "exitEveryRule"]) for stem in stems
        ]
        self._visiting = tokens + [([f"visit{stem}"], []) for stem in stems]
        self._listener_names = {name for pair in self._listening for it in pair for name in it}
        self._visitor_names = _STEERING | {names[0] for names, _ in self._visiting}
        self._of_listeners: dict[frozenset[str], _umbel.Plan] = {}
        self._of_visitors: WeakKeyDictionary[type, _umbel.Plan | None] = WeakKeyDictionary()

    def for_listener(self, listener: object) -> _umbel.Plan:
        names = _written(listener, self._listener_names)
        if names not in self._of_listeners:
            self._of_listeners[names] = self._plan(self._listening, names)
        return self._of_listeners[names]

    def for_visitor(self, visitor: object) -> _umbel.Plan | None:
        """None if the visitor steers the visit itself, or has handlers that its class lacks."""
        if not self._visitor_names.isdisjoint(getattr(visitor, "__dict__", ())):
            return None
        try:
            return self._of_visitors[type(visitor)]
        except KeyError:
            names = _written(visitor, self._visitor_names)
            plan = self._plan(self._visiting, names) if names.isdisjoint(_STEERING) else None
            return self._of_visitors.setdefault(type(visitor), plan)

    def _plan(
        self, possible: list[tuple[list[str], list[str]]], names: frozenset[str]
    ) -> _umbel.Plan:
        indices = {sys.intern(name): index for index, name in enumerate(names)}

        def kept(own: list[str]) -> list[int]:
            return [indices[name] for name in own if name in names]

        of_classes = [(kept(entering), kept(leaving)) for entering, leaving in possible]
        if not names.isdisjoint(_OF_TOKENS):
            return _umbel.Plan(list(indices), of_classes, [(True, True)] * len(self._parents))
        wanted = {kind for kind, own in zip(self._kinds, of_classes[2:]) if any(own)}
        pending, above = list(wanted), set[int]()
        while pending:
            found = self._parents[pending.pop()] - above
            above |= found
            pending += found
        kinds = range(len(self._parents))
        return _umbel.Plan(
            list(indices), of_classes, [(kind in wanted, kind in above) for kind in kinds]
        )
