"""Every test between two systems on one test set, and Holm's correction."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from .bootstrap import bootstrap_test
from .contrasts import Block, Inference, difference, estimate
from .jackknife import jackknife_test
from .permutation import seed_permutation, sentence_permutation
from .wilcoxon import wilcoxon_p

ALPHA = 0.05
SEED_METHODS = ("wilcoxon", "permutation")
METHODS = (*SEED_METHODS, "bootstrap", "jackknife", "sentence-permutation")


@dataclass(frozen=True)
class Comparison:
    test_on: str
    a: str
    b: str
    inference: Inference
    """Of a minus b."""
    p_holm: float | None


def compare_family(
    blocks: Mapping[str, Mapping[str, Block | None]], method: str
) -> list[Comparison]:
    """Every pair of systems on every test set (test set, then system), as one Holm family.

    None stands for a system without results. Its comparisons count in the family all the same, so
    that no corrected p rises when a sweep goes on.
    """
    pairs = [
        (test_on, a, b, compare(systems[a], systems[b], method))
        for test_on, systems in blocks.items()
        for a, b in itertools.combinations(systems, 2)
    ]
    adjusted = holm([1.0 if found.p is None else found.p for *_, found in pairs])
    return [
        Comparison(*pair, None if pair[3].p is None else p_holm)
        for pair, p_holm in zip(pairs, adjusted, strict=True)
    ]


def compare(a: Block | None, b: Block | None, method: str) -> Inference:
    if a is None or b is None:
        return Inference(method, None, reason="results are missing")
    contrast, seeds = difference(a, b), (len(a.seeds), len(b.seeds))
    if method == "wilcoxon":
        return _wilcoxon(a, b)
    if method == "bootstrap":
        return bootstrap_test(contrast)
    if method == "jackknife":
        return jackknife_test(contrast)
    if method == "permutation" and min(seeds) > 1:
        return seed_permutation(a.scores, b.scores)
    if method == "sentence-permutation" and max(seeds) == 1:
        return sentence_permutation(a, b)
    reason = "fewer than two seeds" if method == "permutation" else "it is for single runs"
    return Inference(method, estimate(contrast), reason=reason)


def _wilcoxon(a: Block, b: Block) -> Inference:
    first, second = (
        {
            seed: Fraction(100 * int(part.sum()), max(1, int(whole.sum())))
            for seed, part, whole in zip(block.seeds, block.part, block.whole, strict=True)
        }
        for block in (a, b)
    )
    pairs = [first[seed] - second[seed] for seed in first if seed in second]
    mean = float(sum(pairs) / len(pairs)) if pairs else None
    if len(pairs) < 2:
        return Inference("wilcoxon", mean, reason="fewer than two seeds in common")
    return Inference("wilcoxon", mean, wilcoxon_p(pairs))


def holm(values: Sequence[float]) -> list[float]:
    """Written out, as statsmodels runs a full garbage collection on every call."""
    adjusted = [0.0] * len(values)
    highest = 0.0
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        highest = adjusted[index] = max(highest, min(1.0, (len(values) - rank) * values[index]))
    return adjusted
