"""Makes the classes and constants that ANTLR would generate for a grammar."""

import builtins
import keyword
from collections.abc import Callable
from typing import Any

from ._contexts import ErrorNode, ParserRuleContext, TerminalNode, computed
from ._walking import DEFAULTS, Handlers, ParseTreeListener, ParseTreeVisitor

# A token's name, literal and channel; a node's rule, label, children and fields.
TokenOutline = tuple[str, str | None, int | None]
NodeOutline = tuple[str, str | None, dict[str, bool], dict[str, bool]]

# In ANTLR these are attributes of each context, which hide a rule of the same name.
_KEPT = {"start", "stop", "children", "parser", "exception", "parentCtx"}
_ESCAPED = {*keyword.kwlist, *dir(builtins), "rule", "parserRule"}


def generate(
    kinds: list[str], tokens: list[TokenOutline], nodes: list[NodeOutline], channels: list[str]
) -> tuple[dict[str, Any], list[type], list[tuple[int, dict[str, int]]]]:
    """The parser's names, the classes, and for each kind its class and those of its labels."""
    stems = [_capitalized(label or rule) for rule, label, _, _ in nodes]
    # Of kinds with one name, nodes have the first.
    ids = {kind: index for index, kind in reversed(list(enumerate(kinds)))}
    parents: list[set[int]] = [set() for _ in kinds]
    for rule, _, children, _ in nodes:
        for child in children.keys() & ids.keys():
            parents[ids[child]].add(ids[rule])
    handlers = Handlers([(stem, ids[node[0]]) for stem, node in zip(stems, nodes)], parents)
    shared = {"_handlers": handlers, "__module__": "umbel"}
    classes = [type(it.__name__, (it,), dict(shared)) for it in (ErrorNode, TerminalNode)]
    of_rules: dict[str, tuple[int, dict[str, int]]] = {}
    base: type
    for stem, (rule, label, children, fields) in zip(stems, nodes):
        if label is None:
            of_rules[rule], base = (len(classes), {}), ParserRuleContext
        else:
            of_rules[rule][1][label], base = len(classes), classes[of_rules[rule][0]]
        members: dict[str, object] = {
            name: _accessor(ids[name], several)
            for name, several in children.items()
            if name.isidentifier() and name not in _KEPT and name in ids
        }
        members |= {name: _field(name, collects) for name, collects in fields.items()}
        members |= {f"{name}_": it for name, it in members.items() if name in _ESCAPED}
        members |= {**shared, "_stem": stem, "_rule_index": len(of_rules) - 1}
        classes.append(type(f"{stem}Context", (base,), members))

    listener = {f"{verb}{stem}": _ignore for stem in stems for verb in ("enter", "exit")}
    visitor = {f"visit{stem}": _visit_children for stem in stems}
    names = _token_names(tokens) | {it.__name__: it for it in classes[2:]}
    names |= {f"RULE_{rule}": index for index, rule in enumerate(of_rules)}
    channels = ["DEFAULT_TOKEN_CHANNEL", "HIDDEN", *channels]
    names |= {name: number for number, name in enumerate(channels) if name not in names}
    names["channelNames"] = channels
    names["ruleNames"] = list(of_rules)
    names["Listener"] = type("Listener", (ParseTreeListener,), {**listener, DEFAULTS: True})
    names["Visitor"] = type("Visitor", (ParseTreeVisitor,), {**visitor, DEFAULTS: True})
    return names, classes, [of_rules.get(kind, (1, {})) for kind in kinds]


def _token_names(tokens: list[TokenOutline]) -> dict[str, Any]:
    types = {name: number or -1 for number, (name, _, _) in enumerate(tokens)}
    symbolic = [name if name.isidentifier() else None for name, _, _ in tokens[1:]]
    return {
        **{f"T__{types[name] - 1}": types[name] for name in types if name[0] == "'"},
        **types,
        "symbolicNames": [name or "<INVALID>" for name in (None, *symbolic)],
        "literalNames": [
            literal or (name if name[0] == "'" else "<INVALID>") for name, literal, _ in tokens
        ],
        "_types": types,
        "_channels": {name: channel for name, _, channel in tokens},
    }


def _capitalized(name: str) -> str:
    return name[0].upper() + name[1:]


def _ignore(self: object, ctx: ParserRuleContext) -> None:
    pass


def _visit_children(self: ParseTreeVisitor, ctx: ParserRuleContext) -> Any:
    return self.visitChildren(ctx)


def _accessor(kind: int, has_several: bool) -> Callable[..., Any]:
    def one(self: ParserRuleContext) -> Any:
        return self._nth(kind, 0)

    def several(self: ParserRuleContext, i: int | None = None) -> Any:
        return self._all(kind) if i is None else self._nth(kind, i) if i >= 0 else None

    return several if has_several else one


def _field(name: str, collects: bool) -> computed[Any]:
    def get(self: ParserRuleContext) -> Any:
        found = [it.symbol if isinstance(it, TerminalNode) else it for it in self._fields(name)]
        return found if collects else found[-1] if found else None

    return computed(get)
