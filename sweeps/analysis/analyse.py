"""From a study's results to all that a report says of them. Nothing is drawn or written here."""

import functools
from collections.abc import Iterator

from ...stats.inference.comparisons import ALPHA
from ...stats.inference.permutation import placebos_needed
from ..plan.results import Result, real, values_of
from .answering.counts import Finished
from .answering.primary import primary_findings
from .answering.scores import group_scores, learning_curves, system_scores
from .asking.remarks import design_notes, merged, scope_notes
from .asking.selection import in_domain, is_halves
from .asking.topics import primary_topics
from .families import Family, compare_all, compare_with_baselines
from .placebos import settled, without_needless_draws
from .ranking import Movement, rank_choices
from .records.findings import EVERY, Finding
from .records.notes import Note, NoteKind
from .records.scores import Choice, Curve, GroupScore, SystemScores
from .resampling import Resampled, resample_all
from .secondary import secondary_findings
from .splits import SplitRates, split_rates
from .study_results import StudyResults


class Analysis:
    """Each part is computed when it is first asked for."""

    def __init__(self, study_results: StudyResults) -> None:
        self._given = study_results

    @functools.cached_property
    def study(self) -> StudyResults:
        """Placebo draws that could change no verdict do not count as missing in it."""
        return without_needless_draws(self._given, self._stopped) if self._stopped else self._given

    @functools.cached_property
    def primary(self) -> list[Finding]:
        """The study's claims, as one Holm family. Those across treebanks come first."""
        return [finding for finding in self._pooled if finding.primary]

    @functools.cached_property
    def secondary(self) -> list[Finding]:
        """The same questions in single cells. They describe, and claim nothing."""
        given = self._given
        cells = secondary_findings(given.aims, given.chosen, self.primary, given.margin)
        return [finding for finding in self._pooled if not finding.primary] + cells

    @property
    def findings(self) -> list[Finding]:
        return self.primary + self.secondary

    @property
    def tuned(self) -> list[Choice]:
        return self._given.tuning.choices

    @functools.cached_property
    def reported(self) -> list[Result]:
        """Test results with the real labels and the chosen values, without the tuned axes."""
        return real(self._given.chosen)

    @functools.cached_property
    def families(self) -> list[Family]:
        """The single tests. Repeated halves have none."""
        aims = self._given.aims
        on_splits = [point for point in aims.real if not is_halves(point)]
        return compare_all(on_splits, self.reported) + compare_with_baselines(aims, self.reported)

    @functools.cached_property
    def system_scores(self) -> list[SystemScores]:
        """One table per metric."""
        return system_scores(self._given.aims, self._finished)

    @functools.cached_property
    def group_scores(self) -> list[GroupScore]:
        return group_scores(self._given.aims, self._finished)

    @functools.cached_property
    def curves(self) -> list[Curve]:
        return learning_curves(self._given.aims, self._finished)

    @functools.cached_property
    def notes(self) -> list[Note]:
        given = self._given
        own = [finding for finding in self.primary if finding.treebank != EVERY]
        scopes = ((f.topic, f.speaks_for) for f in own if f.reading != "declined")
        design = design_notes(given.aims, [finding.topic for finding in own], given.tuning)
        return merged([*design, *scope_notes(scopes), *self._of_the_results()])

    @functools.cached_property
    def resampled(self) -> list[Resampled]:
        """In domain, and on a split: halves have no one test set."""
        return resample_all([r for r in in_domain(self.reported) if not is_halves(r)])

    @functools.cached_property
    def rankings(self) -> dict[tuple[str, str, str], list[Movement]]:
        return rank_choices(in_domain(self._given.real), self.resampled)

    @functools.cached_property
    def rates(self) -> list[SplitRates]:
        topics = [finding.topic for finding in self.secondary if not finding.across]
        return split_rates(topics, self.reported, self._given.treebanks)

    @functools.cached_property
    def _pooled(self) -> list[Finding]:
        given = self._given
        return primary_findings(primary_topics(given.aims), given.chosen, given.margin)

    @functools.cached_property
    def _finished(self) -> Finished:
        return Finished(self._given.chosen)

    def _of_the_results(self) -> Iterator[Note]:
        for choice in self.tuned:
            if choice.score is None:
                facts = {"axes": tuple(choice.chosen)}
                yield Note(NoteKind.NO_DEV_SCORES, facts, (choice.treebank,))
        for metric, points in self._given.aims.by_metric.items():
            lacking = [r for r in self.reported if metric not in r.exact]
            kinds = {point.kind for point in points or lacking}
            if systems := values_of((r for r in lacking if r.kind in kinds), "architecture"):
                yield Note(NoteKind.NO_SUCH_METRIC, {"systems": tuple(systems), "metric": metric})
        questions = sum(finding.p is not None for finding in self.primary)
        for finding in self.primary:
            for names in finding.across.dependent if finding.across else ():
                if not finding.topic.test_treebank:
                    yield Note(NoteKind.SHARED_TEST_TEXT, {"names": tuple(names)})
            draws, place = {"draws": len(finding.placebos)}, (finding.treebank,)
            if finding.cause == "few placebos":
                needs = {"questions": questions, "needed": placebos_needed(ALPHA / questions)}
                yield Note(NoteKind.FEW_PLACEBOS, draws | needs, place)
            elif (
                0 < len(finding.placebos) < finding.topic.draws
                and finding.treebank in self._stopped
            ):
                yield Note(
                    NoteKind.PLACEBOS_STOPPED, draws | {"planned": finding.topic.draws}, place
                )

    @functools.cached_property
    def _stopped(self) -> list[str]:
        return [name for name, is_settled in settled(self._given).items() if is_settled]


def analyse(study_results: StudyResults) -> Analysis:
    return Analysis(study_results)
