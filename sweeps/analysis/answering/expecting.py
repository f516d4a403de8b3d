"""The measurement that a topic is expected to give, from the sizes of its test units."""

from collections.abc import Mapping, Sequence

from ....datasets.sampling.records import TreebankProfile
from ....stats.inference.estimates import FEWEST_UNITS, Declined
from ....stats.inference.groups.power import foresee, foresee_systems
from ....stats.inference.verdicts import Basis
from ...plan.results import Point, real, select, split_by, values_of
from ..asking.selection import is_halves
from ..records.findings import Topic
from .measurement import Measurement, Test

_USUAL_SENTENCE = 15


def expected(topic: Topic, treebanks: Mapping[str, TreebankProfile]) -> Measurement:
    """In a study without any effect. It is "missing" where the plan does not hold the sizes."""
    points, question, profile = real(topic.points), topic.question, treebanks[topic.treebank]
    basis, samples = _basis(topic, points, profile)
    words = treebanks[topic.test_treebank or topic.treebank].get("unit_words", {})
    tested = {name: words[name] for name in values_of(points, "test_on") if name in words}
    if not words:
        return Measurement(topic, Declined("missing"), basis)
    if question.about_groups and set(topic.values) <= set(tested):
        groups = {name: tested[name] for name in topic.values}
        return Measurement(topic, _of_groups(topic, points, groups, profile, basis), basis)
    sizes = [size for own in (tested or words).values() for size in own]
    by_sentence = len(sizes) < FEWEST_UNITS and basis != "halves" and not question.about_groups
    if by_sentence:
        sizes = [_USUAL_SENTENCE] * (sum(sizes) // _USUAL_SENTENCE)
    side = select(points, **{question.axis: topic.values[1]})
    test = foresee_systems(sizes, samples, len(side) // len(values_of(side, "test_on")))
    return Measurement(topic, test, basis, by_sentence=by_sentence)


def _basis(topic: Topic, points: Sequence[Point], profile: TreebankProfile) -> tuple[Basis, int]:
    """With the number of repeats, splits or seeds. Given files are the same for every data seed."""
    if is_halves(points[0]):
        return "halves", len(values_of(points, "data_repeat"))
    splits = 1 if profile["split_by"] == "the given files" else len(values_of(points, "data_seed"))
    if splits > 1:
        same_authors = profile["split_by"] == "sentence" or "fold" in profile["splits"][0]
        return "seeds" if topic.question.about_training and same_authors else "splits", splits
    seeds = len(values_of(points, "seed"))
    return "seeds" if seeds > 1 else "single runs", seeds


def _of_groups(
    topic: Topic,
    points: Sequence[Point],
    words: Mapping[str, Sequence[int]],
    profile: TreebankProfile,
    basis: Basis,
) -> Test:
    models = split_by(points, "train_on", "test_on", "data_seed", "data_repeat", "data_half")
    runs, name = min(map(len, models.values())), topic.question.name
    if basis == "halves":
        return foresee(words, "halves", len(values_of(points, "data_repeat")), runs)[name]
    splits = len(values_of(points, "data_seed")) if basis == "splits" else 1
    test = foresee(words, "split", 1, runs, splits)[name]
    whole = [split["test"] for split in profile["splits"] if "fold" not in split]
    lone = [group for group in words if any(sets[group]["authors"] == 1 for sets in whole)]
    if lone and not isinstance(test, Declined):
        return Declined("lone unit", group=lone[0], units=1)
    return test
