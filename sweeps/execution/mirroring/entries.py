"""What MLflow should show of a store: a run for each point of the grid, and for pooled folds."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....infra.digests import digest_json
from ....infra.store.contents import Store
from ....infra.store.records import Spent, TrialRecord
from ....infra.tracking.entries import Entry
from ....infra.tracking.names import mark_of
from ...plan.axes import AXES, Cell, Role, axes_with, name_parts, shown, without
from ...plan.cost import purpose_of
from ...plan.plan import Plan
from ...plan.scores import USUAL
from ...plan.trial import Evaluation, Trial
from ...questions.question import mixed_among
from ...tasks.kinds import TASKS
from ...tasks.scorer import Counts, pooled
from .score_names import ABROAD, Pattern, ScoreNames


class Entries:
    def __init__(self, plan: Plan, store: Store) -> None:
        self._plan, self._store, self._names = plan, store, ScoreNames(plan)
        self.points: dict[str, list[Trial]] = {}
        """By trial key. Points with the same training data and settings share a model."""
        for trial in plan.trials:
            self.points.setdefault(trial.key, []).append(trial)

    def blank(self, point: Trial) -> Entry:
        """What is known before it has run."""
        key = f"{point.key}/{self.points[point.key].index(point)}"
        return Entry(key, point.name, _params(point), other_params=AXES)

    def of_trial(self, key: str) -> list[Entry]:
        """One for each of its points."""
        folder = self._store.trial(key)
        record, failure = folder.record(), folder.failure()
        entries, costs = [], _costs(folder.spent(), record)
        for point in self.points.get(key, ()):
            counts = self._counts(point)
            entry = self._scored(self.blank(point), point, counts)
            tags: dict[str, object] = {"failure": "", "purpose": purpose_of(point)}
            if record:
                known = record["provenance"]
                tags |= {**record["facts"], "code": known["code"], "device": known["device"]}
                entry = dataclasses.replace(
                    entry, curve=record["curve"], state=str(record["started"])
                )
            status = "KILLED" if record or any(counts) else None
            if record and all(counts):
                status = "FINISHED"
            elif failure:
                status, tags["failure"] = "FAILED", failure["cause"]
            entries.append(dataclasses.replace(entry, status=status, costs=costs, tags=tags))
        return entries

    def of_pooled_folds(self) -> Iterator[Entry]:
        """A cross-validated score is that of all folds together, so it is no one trial's."""
        cells: defaultdict[Cell, list[Trial]] = defaultdict(list)
        for trial in self._plan.tested:
            if "fold" in trial.axes:
                cells[without(trial.axes, ["fold"])].append(trial)
        numbers: defaultdict[str, int] = defaultdict(int)
        for folds in cells.values():
            keys = "+".join(trial.key for trial in folds)
            numbers[keys] += 1
            whole = dataclasses.replace(folds[0], axes=folds[0].axes | {"fold": "all"})
            params = whole.training["settings"] | whole.axes | {"trial": keys}
            entry = Entry(f"{digest_json(keys)}/{numbers[keys]}", whole.name, params, AXES)
            parts = zip(*map(self._counts, folds), strict=True)
            counts = [pooled(list(filter(None, part))) if all(part) else None for part in parts]
            status = "FINISHED" if all(counts) else "KILLED" if any(counts) else None
            yield dataclasses.replace(self._scored(entry, whole, counts), status=status)

    def _counts(self, point: Trial) -> list[Counts | None]:
        folder, keys = self._store.trial(point.key), [e.key for e in point.evaluations]
        records = zip(keys, folder.evaluations(keys), strict=True)
        return [folder.counts(key) if record else None for key, record in records]

    def _scored(self, entry: Entry, point: Trial, counts: Sequence[Counts | None]) -> Entry:
        task, main = TASKS[point.kind], None
        scores: dict[str, float] = {}
        chosen, columns = _main_evaluation(point), []
        for evaluation, found in zip(point.evaluations, counts, strict=True):
            metrics = task.metrics(found, task.settings(**evaluation.scoring)) if found else {}
            pattern = self._names.pattern(point, evaluation)
            names = {metric: pattern.of(metric) for metric in metrics}
            # Another test set's name may end as one of these metrics begins.
            names |= {
                m: name + mark_of(pattern.start) for m, name in names.items() if name in scores
            }
            scores |= {names[metric]: float(value) for metric, value in metrics.items()}
            asked = [m for m in self._plan.metric if m in names] or [task.metric]
            own = [names[metric] for metric in asked if metric in names]
            columns += own if evaluation.part == "test" else []
            if evaluation is chosen and own:
                main = own[0]

        def is_untrue(name: str) -> bool:
            """A score that the store has lost, another point's, or one whose name is in doubt."""
            return name.startswith(("test_", "dev_")) and (
                ABROAD in name or any(pattern.matches(name) for pattern in self._doubtful())
            )

        return dataclasses.replace(
            entry,
            scores=scores,
            main_score=main,
            cell=_cell_name(point),
            columns=columns,
            is_untrue=is_untrue,
        )

    def _doubtful(self) -> Iterator[Pattern]:
        """Under a name that the plan uses, an earlier plan's score would enter a cell's mean."""
        yield from self._names.ambiguous
        yield from self._names.patterns()


def _cell_name(point: Trial) -> str:
    """Its axes but those of chance. A candidate, a placebo run and a single fold are in no cell."""
    if purpose_of(point) != "runs" or point.axes.get("fold", "all") != "all":
        return ""
    plain, rest = name_parts(dict(without(point.axes, axes_with(Role.CHANCE))))
    settings = (f"{name}={_one_word(value)}" for name, value in rest.items())
    return " ".join([*map(_one_word, plain.values()), *settings])


def _one_word(value: object) -> str:
    """So that two cells never get one name. A tuple is a list once the plan has been stored."""
    text = shown(list(value) if isinstance(value, tuple) else value)
    return repr(text) if " " in text else text


def _costs(spent: Spent | None, record: TrialRecord | None) -> dict[str, float]:
    """A user's parser keeps the names that it has given to its learning curves."""
    found = {**(spent or {}), "parameters": record and record["facts"].get("parameters")}
    curves = {name for point in record["curve"] for name in point} if record else ()
    return {n: v for n, v in found.items() if isinstance(v, int | float) and n not in curves}


def _main_evaluation(point: Trial) -> Evaluation | None:
    """On its own treebank's mixed test set, or else its first, under the usual settings."""
    kept = [evaluation for evaluation in point.evaluations if evaluation.part == "test"]
    usual: dict[str, Any] = {"test_treebank": point.axes["treebank"], **USUAL, "test_on": None}
    for name in usual:
        if name == "test_on":
            usual[name] = mixed_among([evaluation.axes[name] for evaluation in kept])
        kept = [e for e in kept if e.axes.get(name) == usual[name]] or kept
    return kept[0] if kept else None


def _params(trial: Trial) -> Mapping[str, Any]:
    inputs = trial.training
    digests = {f"{name}_digest": inputs.get(name) for name in ("train", "dev", "vectors")}
    trees = {f"trees.{name}": value for name, value in inputs.get("trees", {}).items()}
    known = {name: value for name, value in digests.items() if value}
    return inputs["settings"] | trees | known | trial.axes | {"trial": trial.key}
