"""Compares the two sides' conflict counts and outcomes, and keeps the score."""

from collections import Counter
from dataclasses import dataclass, field, replace
from os.path import commonprefix

from . import source, tools
from .model import Grammar, Outcome
from .peer import Peer, count_conflicts
from .subject import Subject


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    mismatches: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        fields = [f"{name}={count}" for name, count in self.counts.items()]
        # The shortest ones make the best reproducers.
        examples = sorted(self.mismatches, key=len)[:3]
        return "\n  ".join([" ".join([*fields, f"mismatches={len(self.mismatches)}"]), *examples])


def compare_conflicts(text: str, subject: Subject, score: Score) -> None:
    shift_reduce, reduce_reduce = count_conflicts(text, subject.work)
    score.counts.update({"shift/reduce": shift_reduce, "reduce/reduce": reduce_reduce})
    if source.definition(text, "lr.type") not in (None, "lalr"):
        return  # Umbel splits states in its own way, and does not check `%expect`.
    bare = source.without_expectations(text)

    def refusal(n_shift: int, n_reduce: int) -> str | None:
        # Only a GLR grammar may expect reduce/reduce conflicts; the counts are the same.
        header = f"%glr-parser\n%expect-rr {n_reduce}\n" if n_reduce or reduce_reduce else ""
        path = tools.write(subject.work / "expecting.y", f"{header}%expect {n_shift}\n{bare}")
        return replace(subject, files=(path, *subject.files[1:])).refusal()

    if reason := refusal(shift_reduce, reduce_reduce):
        score.mismatches.append(f"Bison's conflict counts are refused: {reason}")
    for wrong in (shift_reduce + 1, reduce_reduce), (shift_reduce, reduce_reduce + 1):
        if "conflicts" not in (refusal(*wrong) or ""):
            score.mismatches.append(f"the wrong conflict counts {wrong} are not refused")


def compare_texts(texts: list[str], peer: Peer, subject: Subject, score: Score) -> None:
    expected = {}
    for text, theirs in zip(texts, peer.parse(texts), strict=True):
        if theirs.verdict == "undecided":
            score.counts["undecided"] += 1  # Bison ran out of time or memory.
        else:
            expected[text] = theirs
    actual = subject.parse(list(expected), peer.grammar) if expected else []
    start_is_cyclic = _start_is_cyclic(peer.grammar)
    for (text, theirs), ours in zip(expected.items(), actual, strict=True):
        # Bison accepts as soon as it has the start symbol, and so misses the parses that go on.
        if start_is_cyclic and (theirs.verdict, ours.verdict) == ("accepted", "ambiguous"):
            ours = replace(ours, verdict="accepted")
        if difference := _difference(theirs, ours):
            score.mismatches.append(f"{text!r}: {difference}")
        else:
            score.counts[theirs.verdict] += 1


def _difference(theirs: Outcome, ours: Outcome) -> str | None:
    if theirs.verdict == "merged" and ours.verdict != "rejected":
        return None  # The tree would be whatever the grammar's own function made of the parses.
    if theirs.verdict != ours.verdict:
        return f"Bison: {theirs.verdict}, Umbel: {ours.verdict}"
    if theirs.error_offset not in (None, ours.error_offset):
        return f"error offset, Bison: {theirs.error_offset}, Umbel: {ours.error_offset}"
    if theirs.verdict == "accepted" and theirs.steps != ours.steps:
        first = len(commonprefix([theirs.steps, ours.steps]))
        window = slice(first, first + 4)
        return f"from step {first}, Bison: {theirs.steps[window]}, Umbel: {ours.steps[window]}"
    return None


def _start_is_cyclic(grammar: Grammar) -> bool:
    """Whether the start symbol derives itself and nothing else."""
    start = grammar.rules[0].symbols[0]
    nullable: set[str] = set()
    derives_start: set[str] = set()
    n_known = -1
    while n_known < (n_known := len(nullable) + len(derives_start)):
        for rule in grammar.rules:
            solid = [symbol for symbol in rule.symbols if symbol not in nullable]
            if not solid:
                nullable.add(rule.name)
            if len(solid) <= 1 and {start, *derives_start}.intersection(solid or rule.symbols):
                derives_start.add(rule.name)
    return start in derives_start
