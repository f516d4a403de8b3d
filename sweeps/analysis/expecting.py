"""The evidence that a hypothesis is expected to give, from the sizes of its test units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...datasets.sampling.records import TreebankProfile
from ...stats.inference.estimates import Declined, Test
from ...stats.inference.estimator import Basis, Evidence, is_replicated
from ...stats.inference.power import foresee_groups, foresee_systems
from .bars import barred
from .hypotheses import Hypothesis
from .measure import Measured
from .selection import CHANCE


def expected(asked: Hypothesis) -> Measured:
    """In a study without any effect. It is "missing" where the plan does not tell its size."""
    treebanks = asked.plan.treebanks
    compares, profile = asked.question.compares, treebanks[asked.treebank]
    unit = treebanks[asked.test_treebank or asked.treebank].get("unit", "unit")
    basis, samples = asked.design.expected_basis(asked.scores.real(), profile, compares)
    test = _test(asked, treebanks, basis, samples)
    if isinstance(test, Declined):  # placebo draws need no number of units
        test = Declined("missing") if asked.draws else replace(test, unit=unit)
    replicated = bool(asked.draws) or is_replicated(compares, basis)
    evidence = Evidence(test, basis, replicated=replicated, unit=unit, draws=asked.draws)
    return Measured(asked, barred(asked, evidence, named=profile.get("named", True)))


def _test(
    asked: Hypothesis, treebanks: Mapping[str, TreebankProfile], basis: Basis, samples: int
) -> Test:
    scores, question = asked.scores.real(), asked.question
    words = treebanks[asked.test_treebank or asked.treebank].get("unit_words", {})
    tested = {name: words[name] for name in scores.values("test_on") if name in words}
    if not words:
        return Declined("missing")
    if question.about_groups and {*asked.values} <= {*tested}:
        groups = {name: tested[name] for name in asked.values}
        models = scores.by("train_on", "test_on", *(name for name in CHANCE if name != "seed"))
        test = foresee_groups(
            question.compares, groups, basis, samples, min(map(len, models.values()))
        )
        return _lone_unit(groups, treebanks[asked.treebank], asked, test) or test
    side = scores.where(**{question.axis: asked.values[1]})
    sizes = [size for own in (tested or words).values() for size in own]
    return foresee_systems(sizes, samples, len(side) // len(side.values("test_on")))


def _lone_unit(
    groups: Mapping[str, Sequence[int]], profile: TreebankProfile, asked: Hypothesis, test: Test
) -> Declined | None:
    """Each split needs two units of each group, however many all splits have together."""
    if isinstance(test, Declined) or not asked.design.one_test_set:
        return None
    whole = [split["test"] for split in profile["splits"] if "fold" not in split]
    lone = (group for group in groups if any(sets[group]["authors"] == 1 for sets in whole))
    return next((Declined("lone unit", group=group, units=1) for group in lone), None)
