"""The names of the operations at top level and in function bodies."""

from collections.abc import Iterator

from ..subject import Json


def _children(node: Json, kind: str) -> Iterator[Json]:
    """The nearest descendants of a kind."""
    for child in node.get("children", ()):
        if child["kind"] == kind:
            yield child
        else:
            yield from _children(child, kind)


def names(node: Json) -> list[str]:
    """Each is without its dialect, which a custom form may leave out. Modules are seen through."""
    found = []
    for operation in _children(node, "operation"):
        form = next(it for it in operation["children"] if it["kind"].endswith("Operation"))
        name = form["children"][0]["text"].strip('"')
        short = name.rpartition(".")[2]
        is_module = name in ("module", "builtin.module")
        found += [short] * (not is_module)
        if is_module or short == "func":
            found += names(operation)
    return found
