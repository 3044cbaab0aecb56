"""What listeners and visitors import from ANTLR's runtime, under the same names."""

from ._contexts import ErrorNode, ParserRuleContext, ParseTree, TerminalNode
from ._tokens import CommonTokenStream, InputStream, Token
from ._walking import ParseTreeListener, ParseTreeVisitor, ParseTreeWalker

RuleContext = RuleNode = ParserRuleContext
TerminalNodeImpl = TerminalNode
ErrorNodeImpl = ErrorNode
CommonToken = Token


class Trees:
    @staticmethod
    def toStringTree(t: object, ruleNames: object = None, recog: object = None) -> str:
        return t.toStringTree() if isinstance(t, ParseTree) else str(t)


__all__ = [
    "CommonToken",
    "CommonTokenStream",
    "ErrorNode",
    "ErrorNodeImpl",
    "InputStream",
    "ParseTree",
    "ParseTreeListener",
    "ParseTreeVisitor",
    "ParseTreeWalker",
    "ParserRuleContext",
    "RuleContext",
    "RuleNode",
    "TerminalNode",
    "TerminalNodeImpl",
    "Token",
    "Trees",
]
