"""When placebo runs may stop: once further draws can change no verdict."""

import dataclasses
from collections.abc import Collection

from ..plan.completion import Status
from ..plan.results import Point, split_by
from .answering.counts import Finished
from .answering.groups import measure_groups
from .answering.judging import is_settled
from .asking.topics import primary_topics
from .study_results import StudyResults


def settled(study_results: StudyResults) -> dict[str, bool]:
    """For each treebank with placebo runs, whether its remaining draws can be left out.

    That is so when its real runs are done, and so many draws have reached the real value of each
    primary finding that none could be a difference, even if no further draw did.
    """
    study = study_results
    drawn = split_by((point for point in study.planned if point.axes.get("placebo")), "treebank")
    if not drawn:
        return {}
    everything, chosen = Finished(study.results), Finished(study.chosen)
    real = split_by((point for point in study.planned if not point.axes.get("placebo")), "treebank")
    topics = [topic for topic in primary_topics(study.aims) if topic.draws]
    return {
        name: len(everything.of(real[name,])) == len(real[name,])
        and all(is_settled(measure_groups(t, chosen)) for t in topics if t.treebank == name)
        for (name,) in drawn
    }


def without_needless_draws(study: StudyResults, treebanks: Collection[str]) -> StudyResults:
    """As if the draws that these treebanks have not made had never been planned."""
    finished = Finished(study.results)

    def is_needless(point: Point) -> bool:
        drawn = point.axes.get("placebo") and point.axes["treebank"] in treebanks
        return bool(drawn and not finished.of([point]))

    drawn = {
        t.key for t in study.trials if t.axes.get("placebo") and t.axes["treebank"] in treebanks
    }
    needed = {t.key for t in study.trials if not t.axes.get("placebo")}
    needless, status = drawn - needed - set(study.records), study.status
    failures = [failure for failure in status.failures if failure.trial not in needless]
    planned = max(status.done, len({trial.key for trial in study.trials} - needless))
    return dataclasses.replace(
        study,
        planned=[point for point in study.planned if not is_needless(point)],
        status=Status(planned, status.done, len(failures), failures),
    )
