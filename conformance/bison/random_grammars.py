"""Small random grammars, dense in the conflicts that real ones are written to avoid."""

from random import Random

_TOKENS = ["'a'", "'b'", "'c'", "'d'", "'e'"]
_NAMES = ["s", "t", "u", "v", "w"]
_ASSOCIATIVITIES = ["%left", "%right", "%nonassoc", "%precedence"]


def generate(random: Random, glr: bool) -> str:
    tokens = _TOKENS[: random.randint(2, len(_TOKENS))]
    names = _NAMES[: random.randint(1, len(_NAMES))]
    ranked = random.sample(tokens, random.randint(0, len(tokens)))
    lines: list[str] = []
    for index, token in enumerate(ranked):
        if index and random.random() < 0.3:
            lines[-1] += f" {token}"
        else:
            lines.append(f"{random.choice(_ASSOCIATIVITIES)} {token}")
    lines.append("%%")
    for index, name in enumerate(names):
        # One alternative uses only later names, so that every name derives a sentence.
        alternatives = [_alternative(tokens + names[index + 1 :], ranked, random)]
        for _ in range(random.randint(1, 2)):
            alternatives.append(_alternative(tokens + names, ranked, random))
        if random.random() < 0.4:
            alternatives.append(f"{name} {random.choice(tokens)} {name}")
        # Every name is also used: unused rules corrupt Bison 3.8's IELR and canonical tables.
        if index + 1 < len(names):
            before, after = random.choices(["", *tokens], k=2)
            alternatives.append(f"{before} {names[index + 1]} {after}")
        if glr and random.random() < 0.5:
            alternatives = [f"{items} %dprec {random.randint(1, 4)}" for items in alternatives]
        random.shuffle(alternatives)
        lines.append(f"{name}: {' | '.join(alternatives)};")
    return "\n".join([*lines, ""])


def _alternative(symbols: list[str], ranked: list[str], random: Random) -> str:
    items = random.choices(symbols, k=random.choice((0, 1, 1, 2, 2, 2, 3, 3, 4)))
    if items and random.random() < 0.1:
        items.insert(random.randrange(len(items)), "{}")
    if ranked and random.random() < 0.15:
        items.append(f"%prec {random.choice(ranked)}")
    return " ".join(items)
