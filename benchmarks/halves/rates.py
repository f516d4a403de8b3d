"""What the findings of many studies without any effect say, and how their errors fit."""

import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from parsesweep.stats.inference.estimates import Declined, Estimate, GroupEffects, Overall
from parsesweep.sweeps.analysis.answering.judging import judge
from parsesweep.sweeps.analysis.answering.measurement import Measurement
from parsesweep.sweeps.analysis.records.findings import Finding, Topic
from parsesweep.sweeps.plan.results import Point

QUESTIONS = ("test-gap", "own-group-advantage", "training-group")
MARGIN = 12.0
"""Far above the errors, where an effect of its size is most often called negligible."""

Study = Mapping[str, GroupEffects]
_POINTS = [Point({"train_on": "generic", "data_half": 1}, "dependency")]


def findings_of(study: Study) -> dict[str, Finding]:
    """With the correction and the readings of a report."""
    family = [
        Measurement(
            Topic((), (question, "a", "b"), _POINTS),
            found.overall,
            "halves",
            parts=found.against_rest,
        )
        for question, found in study.items()
    ]
    return dict(zip(study, judge(family, MARGIN), strict=True))


def shifted(found: GroupEffects, size: float) -> GroupEffects:
    """As if the first group had this true effect, which moves estimates and leaves their errors.

    An F test is left as it is.
    """

    def moved(test: Estimate | Overall | Declined) -> Estimate:
        if not isinstance(test, Estimate):
            return test
        return dataclasses.replace(test, difference=test.difference + size)

    first, part = next(iter(found.against_rest.items()))
    return GroupEffects(moved(found.overall), found.against_rest | {first: moved(part)})


class Rates:
    """Values by question and measure, one for each study."""

    def __init__(self) -> None:
        self.values: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def add(self, study: Study) -> dict[str, Finding]:
        findings = findings_of(study)
        claims = [finding.reading == "difference" for finding in findings.values()]
        self.values["any", "claim"].append(any(claims))
        for sign, name in ((1, "negligible at +margin"), (-1, "negligible at -margin")):
            planted = {question: shifted(found, sign * MARGIN) for question, found in study.items()}
            for question, finding in findings_of(planted).items():
                self.values[question, name].append(finding.under_margin)
        for question, finding in findings.items():
            self.values[question, "declined"].append(finding.reading == "declined")
            self.values[question, "p ≤ 0.05"].append(finding.excludes_zero)
            self.values[question, "detectable"].append(finding.detectable or np.inf)
            found = study[question]
            parts = [part for part in found.against_rest.values() if isinstance(part, Estimate)]
            if len(parts) > 2:
                self.values[question, "a group's p ≤ 0.05"] += [part.p <= 0.05 for part in parts]
            for test in [found.overall] if isinstance(found.overall, Estimate) else parts:
                self.values[question, "estimate"].append(test.difference)
                self.values[question, "stated error"].append(test.error)
        return findings

    def __getitem__(self, key: tuple[str, str]) -> float:
        """Errors and spreads are root mean squares; the detectable size is the median."""
        question, measure = key
        if measure in ("stated error", "true spread"):
            values = self.values[question, "estimate" if measure == "true spread" else measure]
            return float(np.mean(np.square(values)) ** 0.5)
        return (statistics.median if measure == "detectable" else statistics.fmean)(
            self.values[key]
        )

    def table(self, title: str) -> str:
        questions = [question for question in QUESTIONS if (question, "declined") in self.values]
        sizes = ["estimate", "stated error", "true spread", "detectable"]
        shares = list(dict.fromkeys(m for q, m in self.values if q != "any" and m not in sizes))
        claims = self.values["any", "claim"]
        rows = [[f"{title}: a claim in {sum(claims)} of {len(claims)}", *questions]]
        rows.append(["---"] * len(rows[0]))
        for measure in shares + sizes:
            form = ".2f" if measure in sizes else ".1%"
            known = [measure == "true spread" or self.values.get((q, measure)) for q in questions]
            cells = (
                format(self[q, measure], form) if there else "-"
                for q, there in zip(questions, known, strict=True)
            )
            rows.append([measure, *cells])
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)
