"""What MLflow's UI shows under the links that `ui` prints, held against `results.csv`."""

import json
import re

import pandas as pd
import pytest

from parsesweep.infra.store.contents import Store
from parsesweep.infra.tracking.client import import_mlflow
from parsesweep.infra.tracking.database import tracking_uri
from parsesweep.infra.tracking.ui import trials_view
from parsesweep.sweeps.plan.plan import Plan

CHANCE = ["seed", "data_seed", "data_repeat", "data_half", "placebo"]
USUAL = {"punctuation": "True", "preset": "pen", "functions": "False", "tags": "own"}


def shown_groups(out, loaded=100):
    """Each group's params and means. As in the UI, they rest on the first runs that are found."""
    store = Store(out)
    client = import_mlflow().MlflowClient(uri := tracking_uri(store), uri)
    links = trials_view(store, Plan.load(store).study, [], 5000)
    for experiment, key in re.findall(r"experiments/(\d+)/runs\?.*ShareKey=(.+)", links):
        view = json.loads(client.get_experiment(experiment).tags[f"mlflow.sharedViewState.{key}"])
        order = [f"{view['orderByKey']} {'ASC' if view['orderByAsc'] else 'DESC'}"]
        runs = client.search_runs(
            [experiment], view["searchFilter"], max_results=loaded, order_by=order
        )
        (by,) = view["groupBy"]["groupByKeys"]
        assert (by["mode"], view["groupBy"]["aggregateFunction"]) == ("tag", "average")
        columns = [column.removeprefix("metrics.")[1:-1] for column in view["selectedColumns"]]
        for name in {run.data.tags[by["groupByData"]] for run in runs}:
            own = [run.data for run in runs if run.data.tags[by["groupByData"]] == name]
            means = pd.DataFrame([one.metrics for one in own]).reindex(columns=columns).mean()
            yield own[0].params, means.dropna().to_dict()


def assert_means_agree(out, results=None, groups=None, metrics=("las_universal", "f1"), loaded=100):
    """`results` is by default the report's file; `groups` has their names in MLflow, if other."""
    rows = pd.read_csv(results or out / "report/results.csv", dtype=str, keep_default_na=False)
    rows = rows[rows.metric.isin(metrics) & (rows.get("placebo", "0") == "0")]
    expected = {}
    for row in rows.drop(columns=["trial", *CHANCE], errors="ignore").to_dict("records"):
        group, metric, value = row.pop("test_on"), row.pop("metric"), float(row.pop("value"))
        name = f"test_{(groups or {}).get(group, group)}_{metric}"
        for axis, usual in (USUAL | {"test_treebank": row["treebank"]}).items():
            if (setting := row.pop(axis, "") or usual) != usual:
                name += f".{axis}-{setting}"
        cell = frozenset((axis, value) for axis, value in row.items() if value)
        expected.setdefault(cell, {}).setdefault(name, []).append(value)
    assert expected
    for params, means in shown_groups(out, loaded):
        if means:
            (cell,) = (cell for cell in expected if cell <= params.items())
            wanted = {name: sum(own) / len(own) for name, own in expected.pop(cell).items()}
            assert means == pytest.approx(wanted)
    assert not expected
