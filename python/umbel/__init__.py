"""Runs ANTLR and Bison grammars with no code generation, on CPU cores or an NVIDIA GPU.

>>> tree = Parser.from_language("json").parse('{"a": [1, 2]}')
>>> [node.text for node in tree.nodes("Number")]
['1', '2']
"""

import os

from . import _umbel, mlir
from ._umbel import Match, Node, Parser, Table, Token, Tree
from .errors import DeviceError, Error, GrammarError, LimitError, ParseError, QueryError

__version__ = _umbel.VERSION
__all__ = [
    "DeviceError",
    "Error",
    "GrammarError",
    "LimitError",
    "Match",
    "Node",
    "ParseError",
    "Parser",
    "QueryError",
    "Table",
    "Token",
    "Tree",
    "mlir",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_umbel.note_fork)
