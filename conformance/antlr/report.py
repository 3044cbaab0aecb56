"""Prints a line for each grammar that differs, and then the totals."""

from collections import Counter
from collections.abc import Iterable

from .compare import Kind
from .runner import Compared, Failed, Outcome, Uncached
from .suite import LeftOut

# Umbel's verdict on these goes unchecked, so they are worth a look.
_NOTABLE = (Kind.START_REFERENCED, Kind.BYTE_ORDER_MARK, Kind.NO_ANSWER)


def report(outcomes: Iterable[Outcome], verbose: bool) -> int:
    """Returns the exit status: 1 for a mismatch, or else 2 for a run that is incomplete."""
    grammars: Counter[str] = Counter()
    examples: Counter[str] = Counter()
    for outcome in outcomes:
        match outcome:
            case LeftOut(name, reason):
                grammars["left out"] += 1
                if verbose:
                    print(f"left out {name}: {reason}", flush=True)
            case Uncached(name):
                grammars["not in the cache"] += 1
                if verbose:
                    print(f"not in the cache: {name}", flush=True)
            case Failed(name, reason, n_examples):
                grammars["not run by Umbel"] += 1
                examples["not run by Umbel"] += n_examples
                print(f"FAILED {name}: {reason}", flush=True)
            case Compared():
                grammars[_summarize(outcome, verbose)] += 1
                examples.update(finding.kind.value for finding in outcome.findings)
    for title, counts in (("grammars", grammars), ("examples", examples)):
        print(f"{counts.total()} {title}")
        for label, count in counts.most_common():
            print(f"{count:8} {label}")
    if grammars["differ"] or grammars["not run by Umbel"]:
        return 1
    return 2 if grammars["not in the cache"] or not examples else 0


def _summarize(outcome: Compared, verbose: bool) -> str:
    """Prints what a grammar's findings call for, and returns the total that it counts towards."""
    mismatches = [finding for finding in outcome.findings if finding.kind is Kind.MISMATCH]
    share = f"{len(mismatches)} of {len(outcome.findings)}"
    for finding in mismatches if verbose else mismatches[:1]:
        print(f"DIFFERS {outcome.name} ({share}): {finding.example}: {finding.detail}", flush=True)
    for finding in outcome.findings:
        if verbose and finding.kind in _NOTABLE:
            print(f"note {outcome.name}: {finding.example}: {finding.kind.value}", flush=True)
    if mismatches:
        return "differ"
    if any(finding.kind is Kind.SAME_OUTPUT for finding in outcome.findings):
        return "agree"
    return "agree, but have no example that ANTLR accepts"
