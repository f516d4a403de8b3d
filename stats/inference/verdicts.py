"""The rules by which a report says that a difference is there, is not, or cannot be told."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .comparisons import ALPHA, holm
from .contrasts import NOTHING_SCORED, Contrast, Inference, estimate, is_scored
from .estimates import Declined, Estimate
from .jackknife import TRAINING_SHARE, jackknife_estimate
from .permutation import placebo_detectable, placebo_test, placebos_needed

Verdict = Literal["difference", "none", "declined"]
Basis = Literal["placebos", "splits", "seeds", "single runs", "halves"]

MOST_RETESTED = 0.5
"""Splits that share more of their test units than this also train on the same ones."""


@dataclass(frozen=True)
class Evidence:
    contrast: Contrast | None
    """None while results are missing."""
    placebos: Sequence[float] = ()
    """The same statistic from each finished placebo draw."""
    about_training: bool = False
    """Whether the systems that it compares were trained on different groups."""


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    basis: Basis
    """The widest source of chance that the test covers, besides the test units."""
    inference: Inference
    p_holm: float | None = None
    detectable: float | None = None


def answer_all(questions: Sequence[Evidence]) -> list[Answer]:
    """One Holm family, so that a study without any effect claims one at most ALPHA of the time."""
    tested = [_test(evidence) for evidence in questions]
    # A question that its design cannot answer costs the others nothing; one that is late does.
    family = [
        place
        for place, (evidence, (inference, _)) in enumerate(zip(questions, tested, strict=True))
        if inference.p is not None or evidence.contrast is None
    ]
    values = [1.0 if (p := tested[place][0].p) is None else p for place in family]
    adjusted = dict(zip(family, holm(values), strict=True))
    level = ALPHA / max(1, len(family))

    answers = []
    for place, (evidence, (inference, spread)) in enumerate(zip(questions, tested, strict=True)):
        basis = basis_of(evidence)
        if inference.p is None:
            answers.append(Answer("declined", basis, inference))
            continue
        placebos = evidence.placebos
        detectable = spread.detectable(level) if spread else placebo_detectable(placebos, level)
        verdict: Verdict = "difference" if adjusted[place] <= ALPHA + 1e-12 else "none"
        if verdict == "none" and detectable is None:
            reason = (
                f"{len(placebos)} placebo draws cannot reach significance among {len(family)} "
                f"question(s); {placebos_needed(level)} would"
            )
            verdict, inference = "declined", dataclasses.replace(inference, reason=reason)
        answers.append(Answer(verdict, basis, inference, adjusted[place], detectable))
    return answers


def _test(evidence: Evidence) -> tuple[Inference, Estimate | None]:
    if evidence.contrast is None:
        return Inference("", None, reason="results are missing"), None
    if not is_scored(evidence.contrast):
        return Inference("", None, reason=NOTHING_SCORED), None
    if evidence.placebos:
        return placebo_test(estimate(evidence.contrast), evidence.placebos), None
    found = estimate_of(evidence)
    return found.inference(), found if isinstance(found, Estimate) else None


def estimate_of(evidence: Evidence) -> Estimate | Declined:
    """The jackknife's answer, whatever placebo draws there are."""
    if evidence.contrast is None:
        return Declined("missing")
    general = evidence.about_training and _basis_of_runs(evidence) == "splits"
    shared = TRAINING_SHARE if general and _follows_model_quality(evidence.contrast) else 0.0
    return jackknife_estimate(evidence.contrast, shared)


def _follows_model_quality(contrast: Contrast) -> bool:
    """Whether a model that is better on all text moves it. The own-group advantage stays put."""
    net: defaultdict[str, float] = defaultdict(float)
    for weight, block in contrast:
        net[block.system] += weight
    return any(abs(weight) > 1e-9 for weight in net.values())


def _retested(contrast: Contrast) -> float:
    """The share of one split's test units that another split tests too, on average."""
    tested: defaultdict[int, set[int]] = defaultdict(set)
    for _, block in contrast:
        tested[block.split].update(block.by_unit[0].tolist())
    times = Counter(unit for units in tested.values() for unit in units).values()
    return sum(n * (n - 1) for n in times) / max(1, (len(tested) - 1) * sum(times))


def basis_of(evidence: Evidence) -> Basis:
    """The widest source of chance that its test covers, besides the test units."""
    return "placebos" if evidence.placebos else _basis_of_runs(evidence)


def _basis_of_runs(evidence: Evidence) -> Basis:
    blocks = [block for _, block in evidence.contrast or ()]
    if len({block.split for block in blocks}) > 1:
        # As with folds, given files, or authors whose sentences are split: no new training sample.
        same = evidence.about_training and _retested(evidence.contrast or []) > MOST_RETESTED
        return "seeds" if same else "splits"
    return "seeds" if all(len(block.seeds) > 1 for block in blocks) else "single runs"
