"""`diff`: did a rerun replicate, and if not, what else differed?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...infra.store.contents import Store
from ...stats.inference.estimates import ALPHA, Estimate
from ...stats.inference.holm import holm
from ...stats.inference.reruns import paired_shifts, shifts
from ..analysis.selection import SIZE
from ..analysis.study_results import StudyResults, read_study_results
from ..designs.design import Design
from ..plan.axes import RUN_AXES, Cell, shown
from ..plan.plan import Plan
from ..plan.results import Result
from ..plan.scores import Scores
from ..report.formats.table import described
from ..report.sections.settings import methods_of

RerunVerdict = Literal["identical", "within seed noise", "changed"]

_MOST_NAMED = 8
_NOISE_DEPENDS_ON = ("treebank", "architecture", "test_treebank", SIZE)
_OF_THE_CODE = ("parsesweep", "code")
_OF_THE_DATA = ("generated", "vectors")
_OF_THE_STUDY = ("parsers", "scorer", "placebo", "left_out")


@dataclass(frozen=True)
class Diff:
    verdict: RerunVerdict
    scores: list[str]
    data: list[str]
    settings: list[str]
    code: list[str]
    libraries: list[str]

    @property
    def replicated(self) -> bool:
        return self.verdict != "changed"

    def __str__(self) -> str:
        parts = {name: lines for name, lines in vars(self).items() if name != "verdict"}
        lines = [f"{name}: {line}" for name, found in parts.items() for line in found or ["same"]]
        return "\n".join([f"The rerun is {self.verdict}.", *lines])


def diff(baseline: str | Path, rerun: str | Path) -> Diff:
    """Other data or settings make a rerun `changed`, unless every count is the same."""
    old, new = (read_study_results(Plan.load(s), s) for s in map(Store.open, (baseline, rerun)))
    before, after = methods_of(old), methods_of(new)
    data, settings = _inputs(old, new, before, after)
    a, b = before["trained_with"], after["trained_with"]
    others = [name for name in a | b if name not in _OF_THE_CODE]
    code, libraries = (list(_changes(_only(a, n), _only(b, n))) for n in (_OF_THE_CODE, others))
    verdict, scores = _scores(old, new)
    if verdict != "identical" and (data or settings):
        verdict = "changed"
    return Diff(verdict, *map(_shortened, (scores, data, settings, code, libraries)))


def _inputs(
    old: StudyResults, new: StudyResults, before: Mapping[str, Any], after: Mapping[str, Any]
) -> tuple[list[str], list[str]]:
    data: list[str] = []
    names = [{"treebanks": sorted(methods["treebanks"])} for methods in (before, after)]
    settings = list(_changes(names[0], names[1]))
    for name in (name for name in before["treebanks"] if name in after["treebanks"]):
        a, b = before["treebanks"][name], after["treebanks"][name]
        data += _changes(a.get("sha256", {}), b.get("sha256", {}), f"{name}: SHA-256 of ")
        data += _changes(_only(a, _OF_THE_DATA), _only(b, _OF_THE_DATA), f"{name}.")
        rest = [key for key in a | b if key not in (*_OF_THE_DATA, "sha256", "credit")]
        settings += _changes(_only(a, rest), _only(b, rest), f"{name}.")
    settings += _changes(_only(before, _OF_THE_STUDY), _only(after, _OF_THE_STUDY))
    if not data and not settings and _prepared(old) != _prepared(new):
        data.append("the same files and settings gave other training, dev or test sets")
    return data, settings


def _only(values: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    return {key: values.get(key) for key in keys}


def _prepared(study: StudyResults) -> set[str]:
    tests = {evaluation.test for trial in study.plan.trials for evaluation in trial.evaluations}
    return tests | {
        trial.training[part] for trial in study.plan.trials for part in ("train", "dev")
    }


def _changes(
    before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = ""
) -> Iterator[str]:
    for name in dict.fromkeys([*before, *after]):
        a, b = before.get(name), after.get(name)
        if isinstance(a, dict) and isinstance(b, dict):
            yield from _changes(a, b, f"{prefix}{name}.")
        elif _text(a) != _text(b):
            yield f"{prefix}{name} was {_text(a)} and is {_text(b)}"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "present"
    listed = value if isinstance(value, list) else [] if value is None else [value]
    return ", ".join(sorted(map(shown, listed))) or "absent"


def _shortened(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return [*lines[:_MOST_NAMED], *([f"and {more} more"] if more > 0 else [])]


def _scores(old: StudyResults, new: StudyResults) -> tuple[RerunVerdict, list[str]]:
    sides = {"baseline": old, "rerun": new}
    faults = [
        f"the {name} has only {side.status.done} of its {side.status.planned} trials"
        for name, side in sides.items()
        if side.status.done < side.status.planned
    ]
    a, b = ({frozenset(r.axes.items()): r for r in side.results} for side in sides.values())
    for name, only in zip(sides, (a.keys() - b.keys(), b.keys() - a.keys()), strict=True):
        faults += [f"{len(only):,} scores are only in the {name}"] if only else []
    pairs = [(a[point], b[point]) for point in a if point in b]
    differing = sum(not _same_counts(*pair) for pair in pairs)
    if not differing:
        equal = f"{len(pairs):,} scores are equal in every count"
        return "changed" if faults else "identical", [*faults, equal]
    cells = Scores.of(first for first, _ in pairs).over(*RUN_AXES)
    twins = {cell: [b[frozenset(r.axes.items())] for r in seeds] for cell, seeds in cells.items()}
    beyond = list(_beyond_seed_noise(cells, twins, old.design))
    largest = max(abs(_score(first) - _score(second)) for first, second in pairs)
    faults_and_moves = [*faults, f"{differing:,} of {len(pairs):,} differ, by up to {largest:.2f}"]
    return "changed" if faults or beyond else "within seed noise", faults_and_moves + beyond


def _same_counts(a: Result, b: Result) -> bool:
    return all(np.array_equal(column, b.counts.get(name, ())) for name, column in a.counts.items())


def _score(result: Result) -> float:
    return result.metrics[result.metric]


def _beyond_seed_noise(
    old: Mapping[Cell, Scores[Result]], new: Mapping[Cell, Sequence[Result]], design: Design
) -> Iterator[str]:
    """With Holm's correction over all cells. Those with sets of like size share one seed noise."""
    systems: dict[tuple[object, ...], list[Cell]] = {}
    for cell, (first, *_) in old.items():
        # Halves leave the groups' test sets as unequal as they are.
        apart = [*_NOISE_DEPENDS_ON, *([] if design.one_test_set else ["test_on"])]
        systems.setdefault(tuple(map(first.axes.get, apart)), []).append(cell)
    moved: dict[Cell, Estimate] = {}
    for cells in systems.values():
        scores = [(list(map(_score, old[cell])), list(map(_score, new[cell]))) for cell in cells]
        test = shifts if design.one_test_set else paired_shifts
        moved |= zip(cells, test(scores), strict=True)
    for cell, p in zip(old, holm([moved[cell].p for cell in old]), strict=True):
        if p <= ALPHA:
            why = "beyond seed noise" if moved[cell].degrees else "and one seed shows no noise"
            yield f"{described(cell)} moves by {moved[cell].difference:+.2f}, {why}"
