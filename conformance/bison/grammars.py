"""Checks a grammar on its own: each token is written as its number."""

from pathlib import Path
from random import Random

from . import source, tools
from .comparison import Score, compare_conflicts, compare_texts
from .peer import Peer
from .sentences import Sentences
from .subject import Subject


def check(text: str, binaries: Path, work: Path, count: int, random: Random) -> Score:
    # A prefix keeps token names that suit another target language from clashing in C.
    peer = Peer(text, "PEER_TOKEN_", work)
    peer.compile()
    prefix = source.definition(text, "api.token.prefix") or ""
    returns = {}
    for name, number in peer.grammar.tokens.items():
        if name.startswith("'"):
            returns[number] = name
        elif number and name != "error" and number in peer.grammar.identifiers:
            returns[number] = prefix + peer.grammar.identifiers[number]
    rules = "".join(f"{number} return {token};\n" for number, token in returns.items())
    scanner = tools.write(work / "numbers.l", f"%%\n{rules}[ ] ;\n")
    subject = Subject(binaries, (tools.write(work / "grammar.y", text), scanner), work)

    score = Score()
    if reason := subject.refusal():
        score.mismatches.append(f"the grammar is refused: {reason}")
        return score
    compare_conflicts(text, subject, score)
    sentences = Sentences(peer.grammar, returns, random).covering(count)
    texts = ["".join(f"{token} " for token in sentence) for sentence in sentences]
    compare_texts(list(dict.fromkeys(texts)), peer, subject, score)
    return score
