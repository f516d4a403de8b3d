"""The primary findings by question, and the names that tell them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ....stats.inference.estimates import ALPHA, Estimate
from ....stats.scoring.titles import metric_title
from ...analysis.analyse import Analysis
from ...analysis.findings import Finding
from ...analysis.hypotheses import is_planted
from ...questions.question import Question
from ...questions.table import GROUP_QUESTIONS
from .names import system_name, treebank_name, value_name
from .statements import unnamed

_READINGS = ("difference", "suggestive", "negligible", "inconclusive", "unreplicated", "declined")


@dataclass(frozen=True)
class QuestionFindings:
    """One question, and the findings that answer it."""

    question: Question
    leading: Sequence[Finding]
    """Those across treebanks, and those that are part of none. None is declined."""

    @property
    def findings(self) -> list[Finding]:
        return [one for lead in self.leading for one in (*members_of(lead), lead)]


@dataclass(frozen=True)
class PrimaryFindings:
    asked: Sequence[QuestionFindings]
    declined: Sequence[Finding]
    planted: Mapping[str, bool]
    """Whether an effect of the groups was planted, where that differs between the treebanks."""
    several_places: bool
    several_metrics: bool
    same_axes: Mapping[str, object]
    """Those that are held at one value in all findings, and compared in none."""

    def place(self, finding: Finding, joined: str = ", ") -> str:
        """Its treebank and the settings that it is held at, as far as they tell it from others."""
        parts = [treebank_name(finding)] if self.several_places else []
        if finding.question.about_groups and finding.treebank in self.planted and parts:
            parts[0] += " (effect planted)" if self.planted[finding.treebank] else " (none planted)"
        ignored = ("treebank", "language", "test_treebank", *self.same_axes)
        held = tuple(item for item in finding.hypothesis.cell if item[0] not in ignored)
        return joined.join([*parts, *([system_name(held)] if held else [])])

    def opening(self, finding: Finding) -> str:
        """Its place, to start a sentence."""
        start = "Averaged over" if finding.across else "On" if self.several_places else "With"
        return f"{start} {place}, " if (place := self.place(finding, ", with ")) else ""

    def label(self, finding: Finding, asked: QuestionFindings) -> str:
        """For its line in a plot or table."""
        place = f"mean of {self.place(finding)}" if finding.across else self.place(finding)
        parts = [place, metric_title(finding.metric) if self.several_metrics else ""]
        if len({frozenset(one.sides) for one in asked.leading}) > 1:
            a, b = map(value_name, finding.sides)
            parts.insert(0, "" if finding.overall else f"{a} vs {b}")
        if finding.overall and not finding.across:
            parts.append(f"all {len(finding.hypothesis.values)} groups")
        return ", ".join(filter(None, parts)) or treebank_name(finding)


def by_question(analysis: Analysis) -> PrimaryFindings:
    treebanks, findings = analysis.study.plan.treebanks, analysis.primary
    effects = {name: is_planted(one) for name, one in treebanks.items() if one["generated"]}
    planted = effects if len(set(effects.values())) > 1 else {}
    tested = [finding for finding in findings if finding.reading != "declined"]
    covered = {_key(member) for finding in tested for member in members_of(finding)}
    leading: dict[Question, list[Finding]] = {}
    for finding in tested:
        if _key(finding) not in covered:
            leading.setdefault(finding.question, []).append(finding)
    # Whoever brings their own systems' output asks about those first.
    first = [question for question in leading if not question.about_groups]
    order = [*(first if analysis.study.systems else ()), *GROUP_QUESTIONS.values(), *leading]
    same = unnamed([finding.hypothesis for finding in findings])
    compared = {finding.question.axis for finding in findings}
    return PrimaryFindings(
        asked=[
            QuestionFindings(question, leading[question])
            for question in sorted(leading, key=order.index)
        ],
        declined=[finding for finding in findings if finding.reading == "declined"],
        planted=planted,
        several_places=len({(f.treebank, f.hypothesis.test_treebank) for f in findings}) > 1,
        several_metrics=len({finding.metric for finding in findings}) > 1,
        same_axes={axis: value for axis, value in same.items() if axis not in compared},
    )


def members_of(finding: Finding) -> Sequence[Finding]:
    return finding.across.members if finding.across else ()


def weight_of(finding: Finding) -> tuple[int, float]:
    """Sorts the findings that say most to the front."""
    return _READINGS.index(finding.reading), finding.p or 0.0


def length_misleads(finding: Finding) -> bool:
    """Whether a gap shows in the scores as they stand, and is gone at equal length."""
    raw = finding.raw
    return isinstance(raw, Estimate) and raw.p <= ALPHA and not finding.excludes_zero


def _key(finding: Finding) -> object:
    return finding.hypothesis.cell, finding.question, finding.sides, finding.metric
