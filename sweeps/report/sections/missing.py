"""What an unfinished or uneven sweep lacks."""

from ...analysis.study_results import StudyResults
from ...plan.axes import shown
from ...plan.results import Result
from ..formats.table import Table, columns, entries

_MOST_NAMED = 12


def missing_results(study: StudyResults) -> list[str]:
    status = study.status
    sentences = []
    if status.done < status.planned:
        sentences.append(
            f"Unfinished: {status.done} of {status.planned} trials are done and {status.failed} "
            "failed. Tables and findings rest on the finished ones. Run the study again to go on."
        )
    for names, planned in study.scores.by("treebank", "architecture").items():
        if lacking := planned.keep(lambda point: not isinstance(point, Result)):
            where = [
                f"{axis} {', '.join(map(shown, values))}"
                for axis in planned[0].axes
                if len(values := lacking.values(axis)) < len(planned.values(axis))
                and len(values) <= _MOST_NAMED
            ]
            detail = f" ({'; '.join(where)})" if where else ""
            counts = f"{len(lacking):,} of {len(planned):,}"
            sentences.append(f"{', '.join(names)}: {counts} scores are missing{detail}.")
    return sentences


def missing_table(study: StudyResults) -> Table:
    """The counts, and each failure with its cause."""
    status = study.status
    rows = [entries(failure.name, failure.trial, failure.cause) for failure in status.failures]
    if waiting := status.planned - status.done - status.failed:
        rows.append(
            entries(f"{waiting:,} others" if rows else f"{waiting:,} trials", "", "not run")
        )
    return Table("missing", "Trials without a result", columns("trial", "key", "cause"), rows, 3)
