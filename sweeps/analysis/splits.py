"""The gap between two groups in each split by itself, so that no single draw is chosen."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...stats.inference.audit import audit
from ...stats.inference.comparisons import ALPHA
from ...stats.inference.jackknife import jackknife_test
from ..plan.results import Result, select, split_by
from .answering.counts import distinct_splits
from .asking.selection import is_halves
from .records.findings import EVERY, Topic
from .records.questions import TEST_GAP
from .secondary import as_raw, evidence_of


@dataclass(frozen=True)
class GapRate:
    mean: float | None
    significant: int
    """The splits in which the jackknife test, uncorrected, finds it."""
    declined: int = 0


@dataclass(frozen=True)
class SplitRates:
    topic: Topic
    splits: int
    flagged: int
    """The splits in which the audit finds that balancing made a difference in length."""
    raw: GapRate
    at_equal_length: GapRate


def split_rates(
    topics: Sequence[Topic], results: Sequence[Result], treebanks: Mapping[str, Any]
) -> list[SplitRates]:
    rates = []
    for topic in topics:
        if topic.question != TEST_GAP or topic.asked[1] == EVERY or is_halves(topic.points[0]):
            continue
        axes = dict(topic.cell)
        splits = split_by(distinct_splits(select(results, **axes)), "data_seed")
        splits = {seed: own for seed, own in splits.items() if evidence_of(topic, own).contrast}
        if len(splits) > 1:
            flagged = {
                split["data_seed"]
                for split in treebanks[axes["treebank"]]["splits"]
                if split["balance"] == axes["balance"] and (split["data_seed"],) in splits
                if any(flag.rule == "length" for flag in audit(split, topic.asked[1:]))
            }
            raw, equal = (_rate(t, list(splits.values())) for t in (as_raw(topic), topic))
            rates.append(SplitRates(topic, len(splits), len(flagged), raw, equal))
    return rates


def _rate(topic: Topic, splits: Sequence[Sequence[Result]]) -> GapRate:
    contrasts = (evidence_of(topic, results).contrast for results in splits)
    tests = [jackknife_test(contrast) for contrast in contrasts if contrast]
    gaps = [test.difference for test in tests if test.difference is not None]
    significant = sum(test.p is not None and test.p <= ALPHA for test in tests)
    declined = sum(test.p is None for test in tests)
    return GapRate(statistics.fmean(gaps) if gaps else None, significant, declined)
