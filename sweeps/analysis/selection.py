"""Ways to pick among a study's scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...datasets.corpus.spec import ALL, GENERIC
from ..plan.axes import Cell, Role, axes_with
from ..plan.results import Point, Result
from ..plan.scores import USUAL, P, Scores
from ..questions.question import groups_among, mixed_among

CHANCE = axes_with(Role.CHANCE)
TEST_TEXT = ("test_treebank", "test_on")
PLACE = ("treebank", "language", "test_treebank")
SIZE = "train_sentences"


def tested_abroad(point: Point) -> str | None:
    """The other treebank that it is tested on."""
    tested = point.axes.get("test_treebank")
    return None if tested == point.axes["treebank"] else tested


def in_domain(scores: Scores[P]) -> Scores[P]:
    return scores.keep(lambda point: tested_abroad(point) is None)


def by_place(scores: Scores[P]) -> dict[Cell, Scores[P]]:
    """By the treebank that is trained on, and the one that is tested on."""
    return {
        tuple((name, own[0].axes[name]) for name in PLACE if name in own[0].axes): own
        for own in scores.by(*PLACE).values()
    }


def by_kind(scores: Scores[P]) -> list[Scores[P]]:
    """Those of dependency trees, and those of constituency trees."""
    systems = scores.by("architecture").values()
    kinds = dict.fromkeys(own[0].kind for own in systems)
    return [scores.among(own for own in systems if own[0].kind == kind) for kind in kinds]


def scoring_axes(point: Point) -> list[str]:
    """The choices made after training, other than the test text."""
    return [name for name in point.axes_with(Role.EVALUATION) if name not in TEST_TEXT]


def held_at(scores: Scores[P], axes: Iterable[str], prefer: Mapping[str, Any]) -> Scores[P]:
    """One value of each of these axes: the preferred, or else the first."""
    return scores.narrowed(*({*scores[0].axes, *prefer} - {*axes}), prefer=prefer)


def under_one_scorer(
    scores: Scores[P], baseline: Mapping[str, Any] = USUAL, but: Sequence[str] = ()
) -> Scores[P]:
    """Asking again under each scorer setting would only weaken every answer."""
    return scores.among(
        held_at(own, {*scoring_axes(own[0])} - {*but}, {**USUAL, **baseline})
        for own in scores.by("treebank", "architecture").values()
    )


def at_full_size(scores: Scores[P]) -> Scores[P]:
    """Of a learning curve, the largest size that most training sets reach."""
    sizes = scores.by(SIZE)
    if len(sizes) < 2:
        return scores
    return sizes[max(sizes, key=lambda size: (len(sizes[size].values("train_on")), size))]


def on_whole_text(scores: Scores[P]) -> Scores[P]:
    """Those on the test sets that together hold all that was parsed, and each sentence once."""
    tests = scores.values("test_on")
    groups = groups_among(tests)
    if ALL in tests or (len(groups) < 2 and GENERIC in tests):
        return scores.where(test_on=ALL if ALL in tests else GENERIC)
    return scores.keep(lambda point: point.axes["test_on"] in groups)


def on_mixed_test(scores: Scores[P]) -> Scores[P]:
    """Those on the test set that mixes the groups; failing that, on the study's first."""
    tests = scores.values("test_on")
    return scores.where(test_on=mixed_among(tests) or tests[0])


def distinct_splits(results: Scores[Result]) -> Scores[Result]:
    """Without the data seeds that only repeat another's models, as given files make them do.

    Taken for splits, they would not vary at all, and so hide the variance over seeds.
    """
    first: dict[frozenset[str], Scores[Result]] = {}
    for own in results.by("data_seed").values():
        first.setdefault(frozenset(result.trial for result in own.real()), own)
    return results.among(first.values())


def varying(scores: Scores[Point], *roles: Role) -> list[str]:
    """The axes of these roles that take several values; a setting, within one architecture."""
    systems = scores.by("architecture")
    found = ["architecture"] * (Role.SYSTEM in roles and len(systems) > 1)
    for own in systems.values():
        found += [name for name in own[0].axes_with(*roles) if len(own.values(name)) > 1]
    return list(dict.fromkeys(found))
