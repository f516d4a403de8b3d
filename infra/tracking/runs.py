"""One store's runs in an experiment, read once and then kept in step with what we write."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .names import mlflow_name, shortened

STORE_TAG = "parsesweep.store"
KEY_TAG = "parsesweep.trial"
IN_PLAN_TAG = "in_plan"
CELL_TAG = "cell"
COLUMNS_TAG = "parsesweep.columns"
_NAME_TAG = "mlflow.runName"
_LONGEST_NAME = 250
_LONGEST_VALUE = 4000
_BATCH = 100

Curve = Sequence[Mapping[str, float]]


@dataclass
class Run:
    id: str
    artifact_uri: str
    status: str
    is_deleted: bool
    params: dict[str, str]
    metrics: dict[str, float]
    """The latest value of each."""
    tags: dict[str, str]
    history: dict[str, dict[int, float]] = field(default_factory=dict)
    """The values by step, of the metrics that have been asked for."""


def as_text(values: Mapping[str, object]) -> dict[str, str]:
    """Params or tags as MLflow keeps them."""
    return {
        shortened(mlflow_name(name), _LONGEST_NAME): str(value)[:_LONGEST_VALUE]
        for name, value in values.items()
    }


def is_same(kept: float | None, value: float) -> bool:
    """Databases keep no infinity, and some lose the last digits."""
    return kept is not None and (not math.isfinite(value) or math.isclose(kept, value))


class Runs:
    """Each call writes only what differs, and counts that in `changes`.

    A run is held under a key: a trial's, with an ending `/N` if several runs show that trial.
    """

    def __init__(self, mlflow: Any, client: Any, experiment: str, store_id: str) -> None:
        self._entities, self._client = mlflow.entities, client
        self._experiment, self._store_id = experiment, store_id
        self.held: dict[str, Run] = {}
        self._free: defaultdict[str, list[Run]] = defaultdict(list)
        self.changes = 0
        query, view, page = f"tags.`{STORE_TAG}` = '{store_id}'", self._entities.ViewType.ALL, None
        while True:
            found = client.search_runs([experiment], query, view, page_token=page)
            for run in map(_run_of, found):
                self._free[run.tags[KEY_TAG]].append(run)
            if not (page := found.token):
                break

    def free(self) -> Iterator[Run]:
        """Those that no key holds."""
        return (run for runs in self._free.values() for run in runs)

    def hold(self, key: str, fits: Callable[[Run], bool] = lambda run: True) -> Run | None:
        """The key's run if it fits, else another of its trial's that does."""
        free = self._free[trial_of(key)]
        if key in self.held:
            free.insert(0, self.held.pop(key))
        for run in sorted(free, key=lambda run: run.is_deleted):
            if fits(run):
                free.remove(run)
                self.held[key] = run
                return run
        return None

    def create(self, key: str, name: str, tags: Mapping[str, str]) -> Run:
        tags = {**tags, STORE_TAG: self._store_id, KEY_TAG: trial_of(key)}
        name = shortened(name, _LONGEST_NAME)
        run = _run_of(self._client.create_run(self._experiment, tags=tags, run_name=name))
        self.held[key] = run
        self.changes += 1
        return run

    def set_deleted(self, run: Run, is_deleted: bool) -> None:
        """MLflow only hides a deleted run: it can be restored, and its model still loads."""
        if run.is_deleted != is_deleted:
            (self._client.delete_run if is_deleted else self._client.restore_run)(run.id)
            run.is_deleted = is_deleted
            self.changes += 1

    def set_name(self, run: Run, name: str) -> None:
        if run.tags.get(_NAME_TAG) != (name := shortened(name, _LONGEST_NAME)):
            self._client.update_run(run.id, name=name)
            run.tags[_NAME_TAG] = name
            self.changes += 1

    def set_status(self, run: Run, status: str) -> None:
        if run.status != status:
            if status == "RUNNING":
                self._client.update_run(run.id, status=status)
            else:
                self._client.set_terminated(run.id, status)
            run.status = status
            self.changes += 1

    def history(self, run: Run, name: str) -> dict[int, float]:
        if name not in run.history:
            found = self._client.get_metric_history(run.id, name) if name in run.metrics else ()
            run.history[name] = {metric.step: metric.value for metric in found}
        return run.history[name]

    def log(
        self,
        run: Run,
        params: Mapping[str, object] | None = None,
        scores: Mapping[str, float] | None = None,
        curve: Curve = (),
        tags: Mapping[str, object] | None = None,
    ) -> None:
        """Params cannot change in MLflow, so the first ones stay."""
        new_params = {n: v for n, v in as_text(params or {}).items() if n not in run.params}
        new_tags = {n: v for n, v in as_text(tags or {}).items() if run.tags.get(n) != v}
        points = [
            (n, v, step) for n, v, step in points_of(curve) if step not in self.history(run, n)
        ]
        points += [
            (n, v, 0) for n, v in (scores or {}).items() if not is_same(run.metrics.get(n), v)
        ]
        now, make = int(time.time() * 1000), self._entities
        lists: dict[str, list[Any]] = {
            "metrics": [make.Metric(name, value, now, step) for name, value, step in points],
            "params": [make.Param(*item) for item in new_params.items()],
            "tags": [make.RunTag(*item) for item in new_tags.items()],
        }
        for kind, items in lists.items():  # tags last, as one may say that all else is there
            for start in range(0, len(items), _BATCH):
                batch = {kind: items[start : start + _BATCH]}
                self._client.log_batch(run.id, **batch, synchronous=True)
                self.changes += 1
        run.params |= new_params
        run.tags |= new_tags
        for name, value, step in points:
            run.metrics[name] = value
            if name in run.history:
                run.history[name][step] = value


def trial_of(key: str) -> str:
    return key.partition("/")[0]


def points_of(curve: Curve) -> Iterator[tuple[str, float, int]]:
    for point in curve:
        step = int(point["step"])
        yield from ((mlflow_name(name), v, step) for name, v in point.items() if name != "step")


def _run_of(found: Any) -> Run:
    info, data = found.info, found.data
    is_deleted = info.lifecycle_stage == "deleted"
    known = dict(data.params), dict(data.metrics), dict(data.tags)
    return Run(info.run_id, info.artifact_uri, info.status, is_deleted, *known)
