"""Finds ways to write each token, and the text that may stand between tokens."""

import re
from collections import defaultdict
from random import Random

from . import patterns
from .peer import Peer
from .scanner import Scanner, ScannerRule

_SAMPLES_PER_RULE = 300
_ENTERS = re.compile(r"\b(?:BEGIN|yy_push_state)\b[\s(]*(\w+)|\byy_pop_state\b")


class Spellings:
    def __init__(self, scanner: Scanner, peer: Peer, random: Random) -> None:
        self.random = random
        rules: dict[str, list[ScannerRule]] = defaultdict(list)
        for rule in scanner.rules:
            for condition in rule.conditions or ("INITIAL",):
                if rule.pattern != "<<EOF>>":
                    rules["INITIAL" if condition == "*" else condition].append(rule)
        drawn = (
            self._draw(rule, rules, scanner)
            for rule in rules["INITIAL"]
            for _ in range(_SAMPLES_PER_RULE)
        )
        candidates = list(dict.fromkeys(filter(None, drawn)))

        self.tokens: dict[int, list[str]] = defaultdict(list)
        self.skipped: list[str] = []
        self.others: list[str] = []
        known = set(peer.grammar.tokens.values())
        for text, line in zip(candidates, peer.run("tokens", candidates), strict=True):
            if not line:
                self.skipped.append(text)
            elif line.strip().isdigit() and int(line) in known:
                self.tokens[int(line)].append(text)
            else:
                self.others.append(text)
        self.blanks = [text for text in self.skipped if text.isspace()]
        self.space = " " if peer.run("tokens", [" "]) == [""] else ""

    def varied(self, sentence: list[int]) -> str:
        """Tokens may touch, and so run together; a few texts get a piece that is no token."""
        random = self.random
        gaps = [[self.space], [""], self.blanks or [""], self.skipped or [""]]
        weights = [random.random() for _ in gaps]
        text = ""
        for token in sentence:
            gap = random.choice(random.choices(gaps, weights)[0])
            word = random.choice(self.tokens[token])
            # Always joining words would leave almost no long text valid.
            if not gap and _would_join(text, word) and random.random() < 0.95:
                gap = self.space
            text += gap + word
        if random.random() < 0.1:
            place = random.randint(0, len(text))
            text = text[:place] + random.choice([*self.others, "é"]) + text[place:]
        return text + random.choice(random.choice(gaps))

    def plain(self, sentence: list[int]) -> str:
        """As people write: a space between words, and around half of the punctuation."""
        text = ""
        for token in sentence:
            word = self.random.choice(self.tokens[token])
            spaced = text and (_would_join(text, word) or self.random.random() < 0.5)
            text += self.space + word if spaced else word
        return text

    def _draw(
        self, rule: ScannerRule, rules: dict[str, list[ScannerRule]], scanner: Scanner
    ) -> str:
        """Follows start conditions back to the first, to get whole strings and comments."""
        text, condition = "", "INITIAL"
        for _ in range(30):
            text += patterns.sample(rule.pattern, scanner.definitions, self.random)
            if entered := _ENTERS.search(rule.action):
                condition = entered[1] or "INITIAL"
            if condition == "INITIAL" or not rules.get(condition):
                break
            weights = [1 if _ENTERS.search(inner.action) else 4 for inner in rules[condition]]
            rule = self.random.choices(rules[condition], weights)[0]
        if scanner.options & {"caseless", "case-insensitive"}:
            return self.random.choice((text, text.lower(), text.upper(), text.title()))
        return text


def _would_join(text: str, word: str) -> bool:
    return (text[-1:] + word[0]).replace("_", "a").isalnum()
