"""What bars a hypothesis from any test, however its scores come out."""

from dataclasses import replace

from ...datasets.sampling.records import TreebankProfile
from ...stats.inference.estimates import Cause, Declined
from ...stats.inference.estimator import Evidence
from .hypotheses import Hypothesis


def barred(asked: Hypothesis, evidence: Evidence, *, named: bool) -> Evidence:
    """Declined, if it must be. `named` is whether nearly all its test text has an id."""
    if (cause := _bar(asked, evidence.unit, named)) is None:
        return evidence
    declined = Declined(cause, evidence.test.difference, unit=evidence.unit)
    parts = {n: replace(declined, difference=own.difference) for n, own in evidence.parts.items()}
    return replace(evidence, test=declined, parts=parts, placebos=(), draws=0, unfinished=False)


def _bar(asked: Hypothesis, unit: str, named: bool) -> Cause | None:
    if asked.question.about_groups and not named:
        return "no ids"
    profile = asked.plan.treebanks.get(asked.test_treebank or asked.treebank)
    if profile is None:
        return None
    if unit != "author" and _halves_without_authors(profile):
        return "authors lost"
    # Placebo labels are shuffled among the same units, so their draws have the same advantage.
    seen = any(split["shared"].get(f"{unit}s") for split in profile["splits"])
    if asked.question.compares.about_training and seen and not asked.draws:
        return "dealt finer"
    return None


def _halves_without_authors(profile: TreebankProfile) -> bool:
    """Version 0.1.0 stored no authors with halves that it dealt by document or sentence."""
    known = any(sizes["authors"] for sizes in profile["raw"].values())
    return known and "unit" not in profile and any("data_half" in one for one in profile["splits"])
