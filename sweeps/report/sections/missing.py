"""What an unfinished or uneven sweep lacks."""

from ...analysis.study_results import StudyResults
from ...plan.axes import shown
from ...plan.results import split_by, values_of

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
