"""Times a pair from text to tree, on one core, against the fastest of Flex's table layouts."""

import os
from pathlib import Path

from ..errors import ToolError
from . import tools
from .pairs import Pair
from .sentences import Sentences

_CORPUS_BYTES = 10_000_000
_LAYOUTS = ("-Cf", "-Cfa", "-CF")
# Deriving is slow, so sentences are reused with new spellings. This many tokens are still far
# more than a branch predictor can learn.
_POOL_TOKENS = 300_000


def measure(pair: Pair) -> str:
    texts = _texts(pair)
    corpus = tools.write_corpus(pair.subject.work / "corpus", texts)
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    peer_runs, umbel_runs = [], []
    # The sides take turns, so that a busy spell does not fall on only one of them.
    for layout in _LAYOUTS:
        peer_runs.append((*_time_peer(pair, layout, corpus), layout))
        umbel_runs.append(pair.subject.time(corpus))
    peer_seconds, peer_nodes, layout = min(peer_runs)
    umbel_seconds, umbel_nodes = min(umbel_runs)
    if peer_nodes != umbel_nodes:
        raise ToolError(f"Bison built {peer_nodes} nodes, and Umbel {umbel_nodes}")
    return (
        f"MB={megabytes:.1f} texts={len(texts)} nodes={peer_nodes} flex={layout}"
        f" peer_MB/s={megabytes / peer_seconds:.0f} umbel_MB/s={megabytes / umbel_seconds:.0f}"
        f" ratio={peer_seconds / umbel_seconds:.2f} load={os.getloadavg()[0]:.1f}"
    )


def _time_peer(pair: Pair, layout: str, corpus: Path) -> tuple[float, int]:
    pair.peer.compile(pair.scanner.rewrite(None), timed_tables=layout)
    seconds, n_nodes = tools.run(pair.peer.work / "peer", "time", corpus).stdout.split()
    return float(seconds), int(n_nodes)


def _texts(pair: Pair) -> list[str]:
    if item := _list_item(pair.sentences):
        whole = [pair.spellings.space.join(_distinct(pair, item))]
        if whole[0] and _accepted(pair, whole):
            return whole
    if texts := _distinct(pair, (pair.sentences.start,)):
        return texts
    raise ToolError("too few distinct valid texts can be generated")


def _list_item(sentences: Sentences) -> tuple[str, ...] | None:
    """What repeats at the end of a file, if the grammar has such a list with no separator."""
    last_names = [sentences.start]
    for name in last_names:
        for _, rule in sentences.rules[name]:
            match rule.symbols:
                case (first, second, *_) if first == name and second not in sentences.tokens:
                    return rule.symbols[1:]
                case (*_, last) if last not in sentences.tokens and last not in last_names:
                    last_names.append(last)
    return None


def _distinct(pair: Pair, symbols: tuple[str, ...]) -> list[str]:
    """Enough valid texts to fill the corpus, or none."""
    sentences, random = pair.sentences, pair.sentences.random
    pool, n_tokens = [], 0
    while n_tokens < _POOL_TOKENS:
        pool.append(sentences.derive(symbols, random.choice((30, 100, 300, 1000))))
        n_tokens += len(pool[-1]) + 1
    texts: dict[str, None] = {}
    size = 0
    while size < _CORPUS_BYTES:
        drawn = dict.fromkeys(map(pair.spellings.plain, random.choices(pool, k=len(pool))))
        fresh = _accepted(pair, [text for text in drawn if text and text not in texts])
        if len(fresh) < len(pool) / 100:
            return []
        texts |= dict.fromkeys(fresh)
        size += sum(map(len, fresh))
    return list(texts)


def _accepted(pair: Pair, texts: list[str]) -> list[str]:
    verdicts = zip(texts, pair.peer.run("verdicts", texts), strict=True)
    return [text for text, verdict in verdicts if verdict.startswith("accepted")]
