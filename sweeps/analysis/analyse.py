"""From a study's results to all that a report says of them. Nothing is drawn or written here."""

import functools
from collections.abc import Iterator

from ..plan.results import Result
from ..plan.scores import Scores
from .examples import Examples, examples_of
from .findings import Finding, judged
from .hypotheses import EVERY, Hypothesis, cell_hypotheses, primary_hypotheses
from .malformed import under_other_choices
from .measure import measure
from .notes import Note, NoteKind, merged
from .outlook import stage_notes
from .placebos import settled
from .primary import primary_findings
from .ranking import Movement, rank_choices
from .remarks import design_notes, finding_notes
from .resampling import Resampled, resample_all
from .score_tables import (
    Curve,
    GroupScore,
    SystemScores,
    group_scores,
    learning_curves,
    system_scores,
)
from .selection import in_domain
from .shared_text import SharedText
from .single_tests import Family, single_tests
from .split_rates import SplitRates, split_rates
from .study_results import StudyResults, without_needless_draws
from .tuning import Choice
from .tuning_curves import Race, races
from .usage import Usage, usage_of
from .where import Where, where_of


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
        """The same questions in single cells, where those differ. They claim nothing."""
        answered = {finding.hypothesis.identity for finding in self.primary}
        cells = [measure(one) for one in self._cells if one.identity not in answered]
        across = [finding for finding in self._pooled if not finding.primary]
        return across + judged(cells, self._given.plan.margin)

    @property
    def findings(self) -> list[Finding]:
        return self.primary + [other for _, other in self.under_other_choices] + self.secondary

    @functools.cached_property
    def under_other_choices(self) -> list[tuple[Finding, Finding]]:
        """Each primary finding, with what it is under another value of `malformed`."""
        return under_other_choices(self.primary, self._given.aims, self._shared)

    @functools.cached_property
    def where(self) -> Where:
        """The primary findings in slices."""
        items, named = self._given.items, self._given.plan.constructions
        return where_of(self.primary, items, self._shared, named) if items else Where()

    @functools.cached_property
    def examples(self) -> list[Examples]:
        items = self._given.items
        return examples_of(self.where, items) if items and items.has_trees else []

    @functools.cached_property
    def usage(self) -> Usage:
        if not (items := self._given.items):
            return Usage()
        self.where  # noqa: B018  # it reads the gold trees, and counts their uses on the way
        kinds = {point.axes["treebank"]: point.kind for point in self._given.real}
        counts = {name: uses for name, kind in kinds.items() if (uses := items.uses(name, kind))}
        return usage_of(counts, self._given.plan.constructions, items.own)

    @property
    def tuned(self) -> list[Choice]:
        return self._given.tuning.choices

    @functools.cached_property
    def races(self) -> list[Race]:
        """The tuning curves, once every candidate has a result or has failed."""
        study = self._given
        ended = {result.trial for result in study.dev} | {f.trial for f in study.status.failures}
        return races(self.tuned) if all(t.key in ended for t in study.plan.candidates) else []

    @functools.cached_property
    def reported(self) -> Scores[Result]:
        """Test results with the real labels and the chosen values, without the tuned axes."""
        return self._given.aims.real.finished()

    @functools.cached_property
    def families(self) -> list[Family]:
        return single_tests(self._given.aims)

    @functools.cached_property
    def system_scores(self) -> list[SystemScores]:
        """One table per metric."""
        return system_scores(self._given.aims)

    @functools.cached_property
    def group_scores(self) -> list[GroupScore]:
        return group_scores(self._given.aims)

    @functools.cached_property
    def curves(self) -> list[Curve]:
        return learning_curves(self._given.aims)

    @functools.cached_property
    def notes(self) -> list[Note]:
        given = self._given
        own = [finding.hypothesis for finding in self.primary if finding.treebank != EVERY]
        design = design_notes(given.aims, own, given.tuning)
        staged = stage_notes(given.plan, self._pooled, self._shared)
        return merged([*staged, *design, *finding_notes(self.primary), *self._of_the_results()])

    @functools.cached_property
    def resampled(self) -> list[Resampled]:
        return resample_all(in_domain(self.reported), self._given.design)

    @functools.cached_property
    def rankings(self) -> dict[tuple[str, str, str], list[Movement]]:
        """Where runs are tested on different text, a range of their scores would be the text's."""
        resampled = self.resampled if self._given.design.one_test_set else []
        scores = self.reported if self._given.plan.candidates else self._given.real.finished()
        return rank_choices(in_domain(scores), resampled)

    @functools.cached_property
    def rates(self) -> list[SplitRates]:
        return split_rates(self._cells, self._given.plan.treebanks)

    @functools.cached_property
    def _pooled(self) -> list[Finding]:
        measured = list(map(measure, primary_hypotheses(self._given.aims)))
        return primary_findings(measured, self._shared, self._given.plan.margin)

    @functools.cached_property
    def _shared(self) -> SharedText:
        return SharedText(self._given.results, self._given.plan.treebanks)

    @functools.cached_property
    def _cells(self) -> list[Hypothesis]:
        return cell_hypotheses(self._given.aims)

    def _of_the_results(self) -> Iterator[Note]:
        if self.tuned and not self._given.plan.candidates:
            yield Note(NoteKind.SAME_SEEDS, {"axes": self._given.plan.tuned_axes})
        for choice in self.tuned:
            if choice.score is None:
                facts = {"axes": tuple(choice.chosen)}
                yield Note(NoteKind.NO_DEV_SCORES, facts, (choice.treebank,))
        for metric, scores in self._given.aims.by_metric.items():
            kinds = {point.kind for point in scores or self.reported}
            lacking = (r for r in self.reported if r.kind in kinds and metric not in r.scored)
            if systems := tuple(dict.fromkeys(r.axes["architecture"] for r in lacking)):
                yield Note(NoteKind.NO_SUCH_METRIC, {"systems": systems, "metric": metric})
        for finding in self.primary:
            draws, planned = len(finding.evidence.placebos), finding.evidence.draws
            if 0 < draws < planned and finding.treebank in self._stopped and not finding.declined:
                facts_of_draws = {"draws": draws, "planned": planned}
                yield Note(NoteKind.PLACEBOS_STOPPED, facts_of_draws, (finding.treebank,))

    @functools.cached_property
    def _stopped(self) -> list[str]:
        return [name for name, is_settled in settled(self._given.aims).items() if is_settled]
