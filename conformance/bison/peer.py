"""Builds and runs the parser that Bison generates, with Flex's scanner if there is one."""

import re
from pathlib import Path
from xml.etree import ElementTree

from . import recording, source, tools
from .model import Grammar, Outcome, Rule

_HERE = Path(__file__).parent.resolve()


def count_conflicts(text: str, work: Path) -> tuple[int, int]:
    """Bison's shift/reduce and reduce/reduce counts, for a grammar with its own actions."""
    path = tools.write(work / "counted.y", source.without_expectations(text))
    # Some grammars are valid only with a header, which other target languages refuse.
    header = ["--header"] if "api.header.include" in text else []
    flags = ["-Wnone", "-Wconflicts-sr", "-Wconflicts-rr", "-fsyntax-only", *header]
    report = tools.run("bison", *flags, path.name, cwd=work).stderr
    shift_reduce, reduce_reduce = (
        sum(map(int, re.findall(rf"warning: (\d+) {kind}/reduce conflict", report)))
        for kind in ("shift", "reduce")
    )
    return shift_reduce, reduce_reduce


class Peer:
    def __init__(self, text: str, token_prefix: str, work: Path) -> None:
        self.work = work
        self.has_merges = "%merge" in source.split(text)
        tools.write(work / "parser.y", recording.rewrite(text, token_prefix))
        tools.run("bison", "-Wnone", "--xml", "--header", "-o", "parser.c", "parser.y", cwd=work)
        self.grammar = _read_grammar(work, token_prefix)

    def compile(
        self, scanner: str | None = None, *, compiler: str = "gcc", timed_tables: str | None = None
    ) -> None:
        """With `timed_tables`, Flex's option for its table layout, the build is for timing."""
        flags = ["-O2", "-DTIMED"] if timed_tables else []
        if scanner:
            tools.write(self.work / "scanner.l", scanner)
            layout = timed_tables or "-Cem"
            tools.run("flex", "-8", layout, "-o", "scanner.c", "scanner.l", cwd=self.work)
            flags.append("-DSCANNER")
        # With a signed char, `return yytext[0]` of a byte above ASCII would end the input early.
        flags += ["-funsigned-char", "-w", "-I.", f"-I{_HERE}"]
        tools.run(compiler, *flags, "parser.c", "-o", "peer", cwd=self.work)

    def run(self, mode: str, texts: list[str]) -> list[str]:
        corpus = tools.write_corpus(self.work / "texts", texts)
        return tools.run(self.work / "peer", mode, corpus).stdout.splitlines()

    def parse(self, texts: list[str]) -> list[Outcome]:
        return [self._outcome(line) for line in self.run("trees", texts)]

    def _outcome(self, line: str) -> Outcome:
        if "undecided" in line:
            return Outcome("undecided")
        verdict, offset, *steps = line.split()
        if verdict == "ambiguous" and self.has_merges:
            verdict = "merged"
        return Outcome(
            verdict, None if offset == "-1" else int(offset), tuple(map(self._step, steps))
        )

    def _step(self, step: str) -> str:
        if ":" in step:
            # The end of input has no text, whatever the scanner last held.
            return "end" if step.startswith("0:") else step
        rule = self.grammar.rules[int(step)]
        # Bison drops the `$` from a mid-rule action that sets a value, as all of these do.
        return f"{re.sub('^@', '$@', rule.name)}/{len(rule.symbols)}"


def _read_grammar(work: Path, token_prefix: str) -> Grammar:
    rules, tokens = [], {}
    with (work / "parser.xml").open("rb") as report:
        for _, element in ElementTree.iterparse(report):
            if element.tag == "rule":
                symbols = tuple(symbol.text or "" for symbol in element.iter("symbol"))
                rules.append(Rule(element.findtext("lhs", ""), symbols))
            elif element.tag == "terminal":
                tokens[element.attrib["name"]] = int(element.attrib["token-number"])
            elif element.tag == "grammar":
                break  # The automaton follows, and can be hundreds of megabytes.
    declared = re.findall(rf"(?m)^ +{token_prefix}(\w+) = (\d+)", tools.read(work / "parser.h"))
    return Grammar(rules, tokens, {int(number): name for name, number in declared})
