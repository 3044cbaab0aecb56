"""MLIR's types, checked and spelled as MLIR does."""

from ._umbel import Type, type_of, types

__all__ = ["Type", "type_of", "types"]
