"""results.csv and tests.csv, as pandas frames."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..results import Result
from .groups import Families

_CELL = ("treebank", "language", "balance", "architecture", "rare_threshold")
_RESULT_START = ("trial", *_CELL[:3], "train_on", "architecture", "seed", "rare_threshold")
_TEST_END = (
    "test_on",
    "metric",
    "a",
    "b",
    "method",
    "seeds",
    "difference",
    "p",
    "p_holm",
    "reason",
)


def results_frame(results: Sequence[Result]) -> pd.DataFrame:
    rows = [
        result.axes | {"trial": result.trial, "metric": metric, "value": value}
        for result in results
        for metric, value in result.metrics.items()
    ]
    return _frame(rows, _RESULT_START, ("test_on", "metric", "value"), ["value"])


def tests_frame(families: Families) -> pd.DataFrame:
    rows = [
        dict(cell) | dataclasses.asdict(comparison) | {"metric": metric}
        for cell, by_metric in families.items()
        for metric, family in by_metric.items()
        for comparison in family
    ]
    return _frame(rows, _CELL, _TEST_END, ["difference", "p", "p_holm"])


def to_csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would run as a formula gets an apostrophe before it."""

    def inert(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@")) else value

    texts = frame.select_dtypes(["object", "string"]).columns
    safe = frame.assign(**{name: frame[name].map(inert, na_action="ignore") for name in texts})
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _frame(
    rows: Sequence[dict[str, Any]], start: Sequence[str], end: Sequence[str], floats: Sequence[str]
) -> pd.DataFrame:
    """An axis that some architectures lack is empty there, and keeps its type elsewhere."""
    names = dict.fromkeys(
        [*start, *(name for row in rows for name in row if name not in end), *end]
    )
    columns = {name: [row.get(name) for row in rows] for name in names}
    return pd.DataFrame(
        {
            name: pd.array(values, dtype="float64" if name in floats else None if rows else object)
            for name, values in columns.items()
        }
    )
