import gc
import importlib
import os
import subprocess
import weakref

import pytest

from umbel import antlr

TEXT = "// é\né = 2 * (#3 + 4); // one\n// two\nprint é / 7, é - 1;\n" + "x" * 300 + " = 1;"


def test_a_listener_gets_its_nodes_in_order(calc):
    events = []

    class Listener(calc.Listener):
        def enterAssign(self, ctx):
            super().enterAssign(ctx)
            events.append((ctx.name.text, ctx.ID().getText(), ctx.expr() is ctx.value))

        def exitProduct(self, ctx):
            events.append(
                (ctx.op.type == calc.MUL, ctx.expr(1).getText(), ctx.expr(2), len(ctx.expr()))
            )

        def exitPrint(self, ctx):
            events.append([type(it) for it in ctx.args] == [calc.ProductContext, calc.SumContext])
            assert isinstance(ctx, calc.StatementContext) and ctx.parentCtx.getChild(1) is ctx

    calc.parse(TEXT[:-305]).walk(Listener())
    assert events == [("é", "é", True), (True, "(#3+4)", None, 2), (False, "7", None, 2), True]


def test_a_visitor_returns_values(calc):
    class Evaluator(calc.Visitor):
        def visitNumber(self, ctx):
            return int(ctx.INT().getText())

        def visitSum(self, ctx):
            return self.visit(ctx.expr(0)) + (1 if ctx.ADD() else -1) * self.visit(ctx.expr(1))

    class Adder(Evaluator):
        def aggregateResult(self, aggregate, nextResult):
            return (aggregate or 0) + (nextResult or 0)

    tree = calc.parse("a = 2 * 5; b = 1 + 2 - 7;")
    assert [Evaluator().visit(it.value) for it in tree.context.statement()] == [5, -4]
    assert (Evaluator().visit(tree), Adder().visit(tree)) == (None, 3)


def test_depth_is_no_limit(calc):
    class Counter(calc.Listener, calc.Visitor):
        count = 0

        def exitGroup(self, ctx):
            self.count += 1

        visitNumber = exitGroup

    tree, counter = calc.parse("a=" + "(" * 50_000 + "1" + ")" * 50_000 + ";"), Counter()
    tree.walk(counter)
    counter.visit(tree)
    assert counter.count == 50_001


def test_attributes_last_as_long_as_the_tree(calc):
    class Mark:
        pass

    tree = calc.parse("a = 1;")
    tree.context.statement(0).mark = Mark()
    gc.collect()
    mark = weakref.ref(tree.context.statement(0).mark)
    del tree
    gc.collect()
    assert mark() is None


def test_hidden_tokens_and_error_nodes(calc):
    tree = calc.parse(TEXT)
    start = tree.context.statement(1).start
    hidden = antlr.CommonTokenStream(tree).getHiddenTokensToLeft(start.tokenIndex)
    assert [(it.text, it.line, it.column) for it in hidden] == [("// one", 2, 18), ("// two", 3, 0)]

    listener, errors = antlr.ParseTreeListener(), []
    listener.visitErrorNode = lambda node: errors.append((str(node), node.parentCtx.getRuleIndex()))
    antlr.ParseTreeWalker().walk(listener, calc.parse("a = = 1; b = 2; c = 3", recover=True))
    assert errors == [("=", calc.RULE_statement), ("<missing ';'>", calc.RULE_statement)]


def describe(runtime, root):
    """All that a listener can see, short of the tree's own identity."""
    events = []

    def shown(value):
        if isinstance(value, list | tuple):
            return [shown(it) for it in value]
        return (
            (type(value).__name__.removesuffix("Impl"), value.getText())
            if hasattr(value, "getChildCount")
            else str(value)
        )

    class Recorder(runtime.ParseTreeListener):
        def enterEveryRule(self, ctx):
            stream, index = ctx.parser.getTokenStream(), ctx.start.tokenIndex
            seen = [
                ctx,
                ctx.parentCtx,
                ctx.children,
                ctx.start,
                ctx.stop,
                ctx.depth(),
                ctx.getChild(1),
            ]
            seen += [
                ctx.getSourceInterval(),
                ctx.toStringTree(recog=ctx.parser),
                ctx.getRuleIndex(),
            ]
            seen += [stream.getHiddenTokensToLeft(index), stream.getText(ctx.start, ctx.stop)]
            seen += [ctx.start.getInputStream().getText(ctx.start.start, ctx.stop.stop)]
            for name in [
                "name",
                "value",
                "args",
                "left",
                "op",
                "expr",
                "ID",
                "MUL",
                "ADD",
                "type_",
                "EOF",
            ]:
                member = getattr(ctx, name, "absent")
                seen.append(member() if callable(member) else member)
            events.append(shown(seen))

        def visitTerminal(self, node):
            events.append(shown([node, node.symbol, node.getSourceInterval()]))

    runtime.ParseTreeWalker().walk(Recorder(), root)
    return events


@pytest.mark.skipif("ANTLR_JAR" not in os.environ, reason="it needs ANTLR's complete jar")
def test_a_listener_sees_what_it_would_in_antlr(calc, calc_path, tmp_path, monkeypatch):
    antlr4 = pytest.importorskip("antlr4")
    generate = ["java", "-jar", os.environ["ANTLR_JAR"], "-Dlanguage=Python3", "-encoding", "utf-8"]
    subprocess.run([*generate, "-Xexact-output-dir", "-o", tmp_path, calc_path], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    tokens = antlr4.CommonTokenStream(
        importlib.import_module("CalcLexer").CalcLexer(antlr4.InputStream(TEXT))
    )
    theirs = importlib.import_module("CalcParser").CalcParser(tokens)
    assert describe(antlr, calc.parse(TEXT)) == describe(antlr4, theirs.program())
    assert (calc.ruleNames, calc.symbolicNames) == (theirs.ruleNames, theirs.symbolicNames)


def test_assignments_hold_and_tokens_are_shared(calc):
    tree = calc.parse("a = 1;")
    first = tree.context.statement(0)
    assert first.start is first.ID().symbol is antlr.CommonTokenStream(tree).get(0)
    assert first.start.source[0].inputStream.getText(0, 2) == "a =" and calc.HIDDEN == 1
    first.node, first.value, first.stop.text = 1, 2, "!"
    del first
    again = tree.context.statement(0)
    assert (again.node, again.value, again.stop.clone().text) == (1, 2, "!")
