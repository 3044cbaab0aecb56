"""Checks a grammar together with its own Flex file."""

from random import Random

from ..errors import ToolError
from . import source, tools
from .comparison import Score, compare_conflicts, compare_texts
from .peer import Peer
from .scanner import Scanner
from .sentences import Sentences
from .spellings import Spellings
from .subject import Subject


class Pair:
    def __init__(self, subject: Subject, stubs: str | None, random: Random) -> None:
        if reason := subject.refusal():
            raise ToolError(f"Umbel refuses the pair:\n{reason}")
        self.subject = subject
        self.text = tools.read(subject.files[0])
        self.scanner = Scanner(tools.read(subject.files[1]))
        prefix = source.definition(self.text, "api.token.prefix") or ""
        self.peer = Peer(self.text, prefix, subject.work)
        # C++ takes the actions of both languages, and lets a stub accept any argument.
        self.peer.compile(self.scanner.rewrite(stubs), compiler="gcc" if stubs is None else "g++")
        self.spellings = Spellings(self.scanner, self.peer, random)
        self.sentences = Sentences(self.peer.grammar, self.spellings.tokens, random)

    def check(self, count: int) -> Score:
        score = Score()
        compare_conflicts(self.text, self.subject, score)
        texts = dict.fromkeys(map(self.spellings.varied, self.sentences.covering(count)))
        if not texts:
            raise ToolError("no sentence can be written with the tokens that were found")
        compare_texts(list(texts), self.peer, self.subject, score)
        return score
