"""Checks that what a study asks about is in its grid: baseline, tuned axes, questions, metric."""

import dataclasses
from collections import defaultdict
from typing import Any

from ...infra.settings import setting_error, suggestion
from ...stats.scoring.titles import metric_suggestion
from ..plan.axes import CANDIDATE, Role, axes_with, shown
from ..plan.plan import Plan
from ..plan.terms import Comparison
from ..questions.table import GROUP_QUESTIONS
from ..tasks.kinds import TASKS
from .grid import axis_label, unknown_name

_Values = dict[str, list[Any]]


def checked_comparison(plan: Plan) -> Comparison:
    """The plan's comparison, with each value of the baseline as the trials spell it."""
    values = _comparable_values(plan)
    baseline = {}
    for name, asked in plan.comparison.baseline.items():
        key = f"comparison.baseline.{name}"
        known = _values_of(key, name, values)
        if axis_label(asked) not in known:
            remedy = f"Add it to the grid, or choose from: {', '.join(map(shown, known))}."
            raise setting_error(key, f"no trial has {name} = {shown(asked)}", remedy)
        baseline[name] = known[known.index(axis_label(asked))]
    for name in plan.comparison.tune:
        _values_of("comparison.tune", name, values)
        if name == "architecture":
            remedy = "Architectures are always compared. To tune them, name their settings here."
            raise setting_error("comparison.tune", "cannot name `architecture`", remedy)
        if name in baseline:
            remedy = "An axis is either tuned or compared: remove it from one."
            raise setting_error("comparison.tune", f"'{name}' is also in the baseline", remedy)
    return dataclasses.replace(plan.comparison, baseline=baseline)


def check_questions(plan: Plan) -> None:
    known = [*GROUP_QUESTIONS, *_comparable_values(plan)]
    for name in plan.questions:
        if name not in known:
            raise unknown_name("questions", name, known)


def check_metric(plan: Plan) -> None:
    kinds = dict.fromkeys(trial.kind for trial in plan.trials)
    known = [name for kind in kinds for name in TASKS[kind].testable]
    for name in plan.metric:
        if name not in known:
            cause = f"'{name}' is no metric of {' or '.join(kinds)} trees"
            raise setting_error("metric", cause, metric_suggestion(name, known))
        if any(name in TASKS[kind].aligned_only for kind in kinds):
            remedy = "`score` and `compare` give it, with `--set align=true`."
            raise setting_error("metric", f"a study's parsers have no score '{name}'", remedy)
        scorings = (e.scoring for trial in plan.trials for e in trial.evaluations)
        if name == "well_formed" and not all("malformed" in scoring for scoring in scorings):
            remedy = 'Add malformed = "wrong" under [evaluation].'
            raise setting_error("metric", f"'{name}' is not counted", remedy)


def _comparable_values(plan: Plan) -> _Values:
    """The values of each axis whose models can be scored on the same sentences."""
    apart = {*axes_with(Role.CHANCE, Role.DATA), "test_on", "test_treebank"} - {"train_sentences"}
    apart |= {CANDIDATE} if plan.searches else set()
    values: defaultdict[str, dict[Any, None]] = defaultdict(dict)
    for trial in plan.trials:
        for axes in (trial.axes, *(evaluation.axes for evaluation in trial.evaluations)):
            for name, value in axes.items():
                values[name][value] = None
    return {name: list(found) for name, found in values.items() if name not in apart}


def _values_of(key: str, name: str, values: _Values) -> list[Any]:
    if name not in values:
        remedy = f"List its values under [grid]. {suggestion(name, values)}"
        raise setting_error(key, f"the grid does not vary '{name}'", remedy)
    return values[name]
