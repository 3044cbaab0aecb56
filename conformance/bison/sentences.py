"""Derives random sentences, as lists of token numbers."""

from collections import defaultdict
from collections.abc import Collection
from random import Random

from .model import Grammar, Rule


class Sentences:
    """Uses only the rules that can be derived down to the `available` tokens."""

    def __init__(self, grammar: Grammar, available: Collection[int], random: Random) -> None:
        self.random = random
        self.start = grammar.rules[0].symbols[0]
        self.available = sorted(available)
        self.tokens = {
            name: number
            for name, number in grammar.tokens.items()
            if number in available or number == 0
        }
        # A cost counts nodes rather than tokens, so that empty rules and cycles use up a budget.
        self.costs = dict.fromkeys(self.tokens, 1)
        changed = True
        while changed:
            changed = False
            for rule in filter(self._is_usable, grammar.rules[1:]):
                if rule.name not in self.costs or self._cost(rule) < self.costs[rule.name]:
                    self.costs[rule.name], changed = self._cost(rule), True
        self.rules: dict[str, list[tuple[int, Rule]]] = defaultdict(list)
        for rule in filter(self._is_usable, grammar.rules[1:]):
            self.rules[rule.name].append((self._cost(rule), rule))

    def covering(self, count: int) -> list[list[int]]:
        """Each sentence aims at one rule, as blind choices rarely get deep into a big grammar.

        One sentence in four is then damaged.
        """
        parents: dict[str, tuple[Rule, int]] = {}
        reached = [self.start]
        for name in reached:
            for _, rule in self.rules[name]:
                for position, symbol in enumerate(rule.symbols):
                    if symbol not in parents and symbol != self.start:
                        parents[symbol] = rule, position
                        reached.append(symbol)
        targets = [rule for name in reached for _, rule in self.rules[name]]
        self.random.shuffle(targets)
        sentences = []
        for index in range(count if targets else 0):
            rule = targets[index % len(targets)]
            spare = self.random.choice((0, 5, 15, 40, 100, 300))
            sentence = self.derive(rule.symbols, spare)
            while rule.name != self.start:
                rule, position = parents[rule.name]
                before = self.derive(rule.symbols[:position], spare // 8)
                sentence = before + sentence + self.derive(rule.symbols[position + 1 :], spare // 8)
            sentences.append(self._damaged(sentence) if self.random.random() < 0.25 else sentence)
        return sentences

    def derive(self, symbols: tuple[str, ...], spare: int) -> list[int]:
        """A derivation with at most `spare` more nodes than the smallest."""
        sentence: list[int] = []
        pending = self._share(symbols, spare)
        while pending:
            symbol, spare = pending.pop()
            if symbol in self.tokens:
                sentence.append(self.tokens[symbol])
                continue
            budget = self.costs[symbol] + spare
            cost, rule = self.random.choice([c for c in self.rules[symbol] if c[0] <= budget])
            pending += self._share(rule.symbols, budget - cost)
        return [token for token in sentence if token]

    def _share(self, symbols: tuple[str, ...], spare: int) -> list[tuple[str, int]]:
        weights = [0 if symbol in self.tokens else self.random.random() for symbol in symbols]
        total = sum(weights) or 1
        shares = [int(spare * (weight / total)) for weight in weights]
        return list(zip(symbols, shares, strict=True))[::-1]

    def _damaged(self, sentence: list[int]) -> list[int]:
        place = self.random.randint(0, len(sentence))
        n_removed, n_added = self.random.choice(((1, 0), (0, 1), (1, 1), (len(sentence), 0)))
        added = self.random.sample(self.available, min(n_added, len(self.available)))
        return sentence[:place] + added + sentence[place + n_removed :]

    def _is_usable(self, rule: Rule) -> bool:
        return all(symbol in self.costs for symbol in rule.symbols)

    def _cost(self, rule: Rule) -> int:
        return 1 + sum(self.costs[symbol] for symbol in rule.symbols)
