"""Reads a Flex file, and rewrites it to compile without the program that it belongs to."""

import re
from dataclasses import dataclass

from . import c_code

_PATTERN = re.compile(r'(?:"(?:\\.|[^"\\])*"|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.|\S)+')
_CODE = re.compile(r"^%\{.*?%\}|^%top\s*\{.*?^\}|^[ \t]*/\*.*?\*/", re.DOTALL | re.MULTILINE)
_LEAVING = re.compile(r"\A(?:exit|throw)\b.*", re.DOTALL)
# Other options shape the scanner's interface, which the driver decides.
_MATCHING_OPTIONS = {"caseless", "case-insensitive", "stack", "nodefault"}
_STREAM_WORDS = {
    *("return", "BEGIN", "yy_push_state", "yy_pop_state", "yyterminate", "ECHO"),
    *("yyless", "yymore", "REJECT", "unput", "input", "goto"),
}


@dataclass(frozen=True)
class ScannerRule:
    conditions: tuple[str, ...]
    pattern: str
    action: str


class Scanner:
    def __init__(self, text: str) -> None:
        head, body = re.split(r"(?m)^%%.*\n?", text)[:2]
        lines = _CODE.sub("", head).splitlines()
        self.conditions = [line for line in lines if re.match(r"%[sx]", line, re.IGNORECASE)]
        self.definitions: dict[str, str] = {}
        self.options: set[str] = set()
        for line in lines:
            if match := re.match(r"([A-Za-z_][\w-]*)\s+(.*\S)", line):
                self.definitions[match[1]] = match[2]
            elif line.startswith("%option"):
                self.options |= _MATCHING_OPTIONS.intersection(line.split())
        self.stream_words = set(_STREAM_WORDS)
        self.macros = []
        for macro in re.finditer(r"(?m)^[ \t]*#\s*define\s+(\w+)(?:\\\n|.)*", head):
            if c_code.words(macro[0]) & self.stream_words and not macro[1].startswith("YY_"):
                self.stream_words.add(macro[1])
                self.macros.append(macro[0])
        self.rules = _read_rules(body)

    def rewrite(self, stubs: str | None) -> str:
        """With `stubs` to declare what they use, actions stay whole; else they set no values."""
        lines = ["%{", stubs or "", *self.macros, "%}"]
        lines.append(" ".join(["%option noyywrap never-interactive", *sorted(self.options)]))
        lines += self.conditions
        lines += [f"{name} {pattern}" for name, pattern in self.definitions.items()]
        lines.append("%%")
        for rule in self.rules:
            action = rule.action
            if action != "|":
                action = f"{{ {self._pruned(action) if stubs is None else action}\n}}"
            # The driver's scanner is not reentrant.
            action = re.sub(r",?\s*\byyscanner\b", "", action)
            conditions = f"<{','.join(rule.conditions)}>" if rule.conditions else ""
            lines.append(f"{conditions}{rule.pattern} {action}")
        return "\n".join([*lines, ""])

    def _pruned(self, action: str) -> str:
        # The driver's ECHO rejects the text, as leaving the program does.
        statements = (_LEAVING.sub("ECHO;", it) for it in c_code.statements(action))
        return " ".join(
            statement
            for statement in statements
            if c_code.words(statement) & self.stream_words or statement.startswith("yyerror")
        )


def _read_rules(body: str) -> list[ScannerRule]:
    rules = []
    scopes: list[tuple[str, ...]] = []
    start = 0
    # Indented text is code, except in the scope of a start condition.
    skipped = r"%\{(?s:.*?)%\}|\n|[ \t]*/\*(?s:.*?)\*/|[ \t]+"
    while start < len(body):
        if match := re.compile(skipped + ("" if scopes else ".*")).match(body, start):
            start = match.end()
            continue
        if scopes and body[start] == "}":
            scopes.pop()
            start += 1
            continue
        conditions = scopes[-1] if scopes else ()
        if match := re.compile(r"<([\w,*]+)>(\{(?=\s))?").match(body, start):
            conditions += tuple(match[1].split(","))
            start = match.end()
            if match[2]:
                scopes.append(conditions)
                continue
        if not (match := _PATTERN.match(body, start)):
            raise ValueError(f"no Flex pattern at {body[start : start + 40]!r}")
        start = c_code.line_end(body, match.end())
        rules.append(ScannerRule(conditions, match[0], body[match.end() : start].strip()))
    return rules
