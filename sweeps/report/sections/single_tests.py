"""Every test of one cell, side by side."""

from collections.abc import Sequence

from ....stats.scoring.titles import metric_title
from ...analysis.single_tests import Family
from ...designs.design import Design
from ...plan.axes import Cell
from ...tasks.kinds import TASKS
from ..formats.table import Table, columns, described, entries, p_value, signed, slug

_WITH_INTERVAL = ("bootstrap", "jackknife")


def test_tables(families: Sequence[Family], factor: str, design: Design) -> list[Table]:
    """For each task's main metric; tests.csv has the others."""
    cells: dict[Cell, list[Family]] = {}
    for family in families:
        if family.factor == factor and family.metric in {task.metric for task in TASKS.values()}:
            cells.setdefault(family.cell, []).append(family)
    return [_table(cell, factor, own, design) for cell, own in cells.items()]


def _table(cell: Cell, factor: str, families: Sequence[Family], design: Design) -> Table:
    header = columns("test", "a", "b", "a minus b")
    # The jackknife's estimate is over all seeds; Wilcoxon's is over those that a and b share.
    whole = max(families, key=lambda family: family.method == "jackknife")
    rows = [[*entries(c.test_on, c.a, c.b), signed(c.outcome.difference)] for c in whole.tests]
    reasons: dict[tuple[str, str], None] = {}
    for family in families:
        found = [comparison.outcome for comparison in family.tests]
        reasons |= {(family.method, one.reason): None for one in found if one.reason}
        if all(one.p is None for one in found):
            continue
        interval = ("low", "high") if family.method in _WITH_INTERVAL else ()
        header += [(family.method, name) for name in (*interval, "p", "Holm")]
        for row, comparison, one in zip(rows, family.tests, found, strict=True):
            row += [signed(getattr(one, name)) for name in interval]
            row += [p_value(one.p), p_value(comparison.p_holm, bold=True)]
    notes = [
        f"{metric_title(whole.metric)}. Each method's {len(rows)} comparison(s) are one Holm "
        f"family. {design.about_single_tests}",
        "These tests are checks on one cell of the grid. A claim rests on the primary findings.",
        *(f"{method} declines: {reason}." for method, reason in reasons),
    ]
    title = described(cell)
    return Table(slug(f"tests {factor} {title}"), f"Tests: {title}", header, rows, 3, notes)
