"""The gap between two groups in each split by itself, so that no single draw is chosen."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...datasets.sampling.records import TreebankProfile
from ...stats.inference.audit import audit
from ...stats.inference.estimates import ALPHA, Test
from .hypotheses import Hypothesis
from .measure import measure
from .selection import distinct_splits


@dataclass(frozen=True)
class GapRate:
    mean: float | None
    significant: int
    """The splits in which the jackknife test, uncorrected, finds it."""
    declined: int = 0


@dataclass(frozen=True)
class SplitRates:
    hypothesis: Hypothesis
    splits: int
    flagged: int
    """The splits in which the audit finds that balancing made a difference in length."""
    raw: GapRate
    at_equal_length: GapRate


def split_rates(
    cells: Sequence[Hypothesis], treebanks: Mapping[str, TreebankProfile]
) -> list[SplitRates]:
    rates = []
    for asked in (one for one in cells if one.question.axis == "test_on" and not one.overall):
        splits = distinct_splits(asked.scores.real().finished()).by("data_seed")
        if len(splits) < 2:
            continue
        real = asked.scores.real()
        found = {s: measure(replace(asked, scores=real.where(data_seed=s))) for (s,) in splits}
        gaps = {seed: (one.raw, one.evidence.test) for seed, one in found.items() if one.raw}
        if len(gaps) > 1:
            flagged = {
                split["data_seed"]
                for split in treebanks[asked.treebank]["splits"]
                if split["balance"] == dict(asked.cell)["balance"] and split["data_seed"] in gaps
                if any(flag.rule == "length" for flag in audit(split, asked.sides))
            }
            raw, equal = map(_rate, zip(*gaps.values(), strict=True))
            rates.append(SplitRates(asked, len(gaps), len(flagged), raw, equal))
    return rates


def _rate(tests: Sequence[Test]) -> GapRate:
    gaps = [test.difference for test in tests if test.difference is not None]
    significant = sum(test.p is not None and test.p <= ALPHA for test in tests)
    declined = sum(test.p is None for test in tests)
    return GapRate(statistics.fmean(gaps) if gaps else None, significant, declined)
