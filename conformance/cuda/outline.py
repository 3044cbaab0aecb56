"""Lists a file's function definitions and kernel launches, from Umbel's tree and tree-sitter's.

A definition counts if it has a body. Both kinds are placed where their name starts.
"""

import importlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import ToolError
from ..subject import Json

DEFINITION = "function definition"
LAUNCH = "kernel launch"


class Item(NamedTuple):
    kind: str
    offset: int
    name: str


def _item(kind: str, text: bytes, start: int, end: int) -> Item:
    return Item(kind, start, b"".join(text[start:end].split()).decode(errors="replace"))


def from_umbel(root: Json, text: bytes) -> set[Item]:
    items = set()
    for node in _walk(root):
        if node.get("label") == "KernelLaunch":
            callee = node["children"][0]
            items.add(_item(LAUNCH, text, callee["start"], callee["end"]))
        elif node["kind"] in ("functionDefinition", "localFunction") and _field(node, "body"):
            name = _function_name(node)
            items.add(_item(DEFINITION, text, name["start"], name["end"]))
    return items


def _walk(root: Json) -> Iterator[Json]:
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += node.get("children", ())


def _field(node: Json, name: str) -> Json | None:
    return next((child for child in node["children"] if child.get("field") == name), None)


def _function_name(node: Json) -> Json:
    holders = ("signature", "functionDeclarator", "constructorDeclarator", "macroCall")
    while (name := _field(node, "name")) is None:
        node = next(child for child in node["children"] if child["kind"] in holders)
    return name


class TreeSitter:
    def __init__(self) -> None:
        try:
            runtime = importlib.import_module("tree_sitter")
            grammar = importlib.import_module("tree_sitter_cuda")
        except ImportError as error:
            raise ToolError(f"{error}; run `pip install tree-sitter tree-sitter-cuda`") from error
        self._parser = runtime.Parser(runtime.Language(grammar.language()))

    def outline(self, text: bytes) -> set[Item] | None:
        """None if tree-sitter finds an error."""
        root = self._parser.parse(text).root_node
        if root.has_error:
            return None
        items = set()
        stack = [root]
        while stack:
            node = stack.pop()
            stack += node.named_children
            if node.type == "kernel_call_syntax":
                callee = node.parent.child_by_field_name("function")
                items.add(_item(LAUNCH, text, callee.start_byte, callee.end_byte))
            elif node.type == "function_definition" and node.child_by_field_name("body"):
                items.add(_item(DEFINITION, text, *_peer_name_span(node)))
        return items


def _peer_name_span(definition: Any) -> tuple[int, int]:
    name = definition.child_by_field_name("declarator")
    while name.type.endswith("_declarator"):
        name = name.child_by_field_name("declarator") or name.named_children[-1]
    last = name
    while last.type == "qualified_identifier":
        last = last.child_by_field_name("name")
    if last.type != "operator_cast":
        return name.start_byte, name.end_byte
    # tree-sitter's name for a conversion function takes in the parameters.
    while last.type != "abstract_function_declarator" and last.named_children:
        last = last.child_by_field_name("declarator") or last.named_children[-1]
    return name.start_byte, last.start_byte
