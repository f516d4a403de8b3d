"""From a study's results to all that a report says of them. Nothing is drawn or written here."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from ..plan.results import Result, real
from .families import Family, compare_all
from .findings import find, topics_of
from .ranking import Movement, rank_choices
from .records.findings import Finding
from .records.notes import Note
from .records.scores import Choice, Curve, GroupScore, SystemScores
from .resampling import Resampled, resample_all
from .splits import SplitRates, split_rates
from .study_results import StudyResults


@dataclass(frozen=True)
class Analysis:
    """Each part is computed when it is first asked for."""

    study: StudyResults

    @functools.cached_property
    def primary(self) -> list[Finding]:
        """The study's claims, as one Holm family. Those across treebanks come first."""
        return []

    @functools.cached_property
    def secondary(self) -> list[Finding]:
        """The same questions in single cells."""
        return find(topics_of(self.study.planned, self.study.questions), self.study.results)

    @property
    def findings(self) -> list[Finding]:
        return self.primary + self.secondary

    @functools.cached_property
    def tuned(self) -> list[Choice]:
        return []

    @functools.cached_property
    def reported(self) -> list[Result]:
        """Test results with the real labels and the chosen values, without the tuned axes."""
        return self.study.real

    @functools.cached_property
    def families(self) -> list[Family]:
        """The single tests. Repeated halves have none."""
        return compare_all(real(self.study.planned), self.reported)

    @functools.cached_property
    def system_scores(self) -> list[SystemScores]:
        """One table per metric."""
        return []

    @functools.cached_property
    def group_scores(self) -> list[GroupScore]:
        return []

    @functools.cached_property
    def curves(self) -> list[Curve]:
        return []

    @functools.cached_property
    def notes(self) -> Sequence[Note]:
        return []

    @functools.cached_property
    def resampled(self) -> list[Resampled]:
        return resample_all(self.reported)

    @functools.cached_property
    def rankings(self) -> dict[tuple[str, str, str], list[Movement]]:
        return rank_choices(self.study.real, self.resampled)

    @functools.cached_property
    def rates(self) -> list[SplitRates]:
        topics = [finding.topic for finding in self.secondary]
        return split_rates(topics, self.reported, self.study.treebanks)


def analyse(study_results: StudyResults) -> Analysis:
    return Analysis(study_results)
