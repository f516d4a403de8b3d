"""What an unfinished or uneven sweep lacks."""

from ...analysis.study_results import StudyResults
from ...plan.axes import shown
from ...plan.results import split_by, values_of
from ..formats.table import Table, columns, entries

_MOST_NAMED = 12


def missing_results(material: StudyResults) -> list[str]:
    status = material.status
    sentences = []
    if status.done < status.planned:
        sentences.append(
            f"Unfinished: {status.done} of {status.planned} trials are done and {status.failed} "
            "failed. Tables and findings rest on the finished ones. Run the study again to go on."
        )
    have = {tuple(result.axes.items()) for result in material.results}
    for names, planned in split_by(material.planned, "treebank", "architecture").items():
        if lacking := [point for point in planned if tuple(point.axes.items()) not in have]:
            where = [
                f"{axis} {', '.join(map(shown, values))}"
                for axis in planned[0].axes
                if len(values := values_of(lacking, axis)) < len(values_of(planned, axis))
                and len(values) <= _MOST_NAMED
            ]
            detail = f" ({'; '.join(where)})" if where else ""
            counts = f"{len(lacking):,} of {len(planned):,}"
            sentences.append(f"{', '.join(names)}: {counts} scores are missing{detail}.")
    return sentences


def missing_table(material: StudyResults) -> Table:
    """The counts, and each failure with its cause."""
    status = material.status
    rows = [entries(failure.name, failure.trial, failure.cause) for failure in status.failures]
    if waiting := status.planned - status.done - status.failed:
        rows.append(
            entries(f"{waiting:,} others" if rows else f"{waiting:,} trials", "", "not run")
        )
    return Table("missing", "Trials without a result", columns("trial", "key", "cause"), rows, 3)
