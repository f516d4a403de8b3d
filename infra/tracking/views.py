"""Saved views in which MLflow's UI groups the runs by cell, and shows each cell's mean scores.

The UI loads a hundred runs at a time, and averages only those that it has loaded. So a larger
study is dealt to several views, each with whole cells.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .runs import CELL_TAG, COLUMNS_TAG, IN_PLAN_TAG, STORE_TAG, Run, Runs

LOADED_AT_ONCE = 100
_PAGE_TAG = "parsesweep.page"
_NAME_COLUMN = "attributes.`Run Name`"
_PIXELS_A_LETTER, _WIDEST = 7.5, 700

Page = dict[str, list[Run]]
"""The runs of one view, by cell."""


def deal_pages(runs: Runs) -> list[Page]:
    """Tags each run with its page, if there are several."""
    cells = defaultdict(list)
    for run in (*runs.held.values(), *runs.free()):
        if run.tags.get(CELL_TAG) and run.tags[IN_PLAN_TAG] == "true" and not run.is_deleted:
            cells[run.tags[CELL_TAG]].append(run)
    pages: list[Page] = [{}]
    for cell, own in sorted(cells.items()):
        if pages[-1] and len(runs_on(pages[-1])) + len(own) > LOADED_AT_ONCE:
            pages.append({})
        pages[-1][cell] = own
    for number, page in enumerate(pages if pages[1:] else (), 1):
        for run in runs_on(page):
            runs.log(run, tags={_PAGE_TAG: number})
    return pages


def runs_on(page: Page) -> list[Run]:
    return [run for own in page.values() for run in own]


def view_of(page: Page, number: int | None, store_id: str, axes: Sequence[str]) -> dict[str, Any]:
    """As the UI saves one. `number` is None for the only page; `axes` are the params to show."""
    conditions = [f"tags.{CELL_TAG} != ''", f"tags.{IN_PLAN_TAG} = 'true'"]
    conditions.append(f"tags.`{STORE_TAG}` = '{store_id}'")  # stores can share an experiment
    conditions += [f"tags.`{_PAGE_TAG}` = '{number}'"] if number else []
    scores = {name for run in runs_on(page) for name in run.tags[COLUMNS_TAG].splitlines()}
    columns = [f"metrics.`{name}`" for name in sorted(scores)]
    longest = max(map(len, page), default=0)
    return {
        "searchFilter": " and ".join(conditions),
        "orderByKey": f"tags.`{CELL_TAG}`",
        "orderByAsc": True,
        "groupBy": {
            "aggregateFunction": "average",
            "groupByKeys": [{"mode": "tag", "groupByData": CELL_TAG}],
        },
        "groupsExpanded": {f"tag.{CELL_TAG}.{cell}": False for cell in page},
        "selectedColumns": [*columns, *(f"params.`{axis}`" for axis in axes)],
        "columnOrder": [_NAME_COLUMN],
        "columnWidths": {_NAME_COLUMN: min(_WIDEST, round(200 + _PIXELS_A_LETTER * longest))},
    }
