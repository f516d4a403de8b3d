"""When placebo runs may stop: once further draws can change no verdict."""

import dataclasses
from collections.abc import Collection

from ...stats.inference.judge import is_settled
from ..plan.completion import Status
from ..plan.results import Point, Result
from .hypotheses import primary_hypotheses
from .measure import measure
from .study_results import StudyResults


def settled(study: StudyResults) -> dict[str, bool]:
    """For each treebank with placebo runs, whether its remaining draws can be left out.

    That is so when its real runs are done, and so many draws have reached the real value of each
    primary finding that none could be a difference, even if no further draw did.
    """
    drawn = study.scores.keep(lambda point: point.axes.get("placebo")).values("treebank")
    if not drawn:
        return {}
    real = study.scores.real().by("treebank")
    tested = [one for one in primary_hypotheses(study.aims) if one.draws]
    return {
        name: len(real[name,].finished()) == len(real[name,])
        and all(is_settled(measure(one).evidence) for one in tested if one.treebank == name)
        for name in drawn
    }


def without_needless_draws(study: StudyResults, treebanks: Collection[str]) -> StudyResults:
    """As if the draws that these treebanks have not made had never been planned."""

    def is_needed(point: Point) -> bool:
        drawn = point.axes.get("placebo") and point.axes["treebank"] in treebanks
        return not drawn or isinstance(point, Result)

    trials, status = study.plan.trials, study.status
    drawn = {t.key for t in trials if t.axes.get("placebo") and t.axes["treebank"] in treebanks}
    needless = drawn - {t.key for t in trials if not t.axes.get("placebo")} - set(study.records)
    failures = [failure for failure in status.failures if failure.trial not in needless]
    planned = max(status.done, len({trial.key for trial in trials} - needless))
    status = Status(planned, status.done, len(failures), failures)
    return dataclasses.replace(study, scores=study.scores.keep(is_needed), status=status)
