"""What the findings of many studies without any effect say, and how their errors fit."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from parsesweep.stats.inference.contrast import Contrast
from parsesweep.stats.inference.estimates import Estimate, Test
from parsesweep.stats.inference.estimator import Evidence
from parsesweep.stats.inference.judge import Verdict, judge
from parsesweep.sweeps.plan.results import Point
from parsesweep.sweeps.plan.scores import Scores
from parsesweep.sweeps.questions.table import GROUP_QUESTIONS

MARGIN = 12.0
"""Far above the errors, where an effect of its size is most often called negligible."""

Study = Mapping[str, Evidence]
"""By question."""


def contrasts_of(groups: Sequence[str], trained: Sequence[str]) -> dict[str, Contrast]:
    """By question: those that a study with these test and training sets asks."""
    grid = ({"train_on": row, "test_on": test} for row in trained for test in groups)
    scores = Scores.of(Point(axes, "dependency") for axes in grid)
    return {
        name: question.contrast(sides, scores)
        for name, question in GROUP_QUESTIONS.items()
        if len(sides := question.sides(scores)) > 1
    }


def verdicts_of(study: Study) -> dict[str, Verdict]:
    """With the correction and the readings of a report."""
    return dict(zip(study, judge(list(study.values()), MARGIN), strict=True))


def shifted(found: Evidence, size: float) -> Evidence:
    """As if the first group had this true effect, which moves estimates and leaves their errors.

    An F test is left as it is.
    """

    def moved(test: Test) -> Test:
        if not isinstance(test, Estimate):
            return test
        return replace(test, difference=test.difference + size)

    first = {group: moved(found.parts[group]) for group in list(found.parts)[:1]}
    return replace(found, test=moved(found.test), parts={**found.parts, **first})


class Rates:
    """Values by question and measure, one for each study."""

    def __init__(self) -> None:
        self.values: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def add(self, study: Study) -> dict[str, Verdict]:
        verdicts = verdicts_of(study)
        claims = [verdict.reading == "difference" for verdict in verdicts.values()]
        self.values["any", "claim"].append(any(claims))
        for question, verdict in verdicts.items():
            found = verdict.evidence
            self.values[question, "declined"].append(verdict.reading == "declined")
            self.values[question, "p ≤ 0.05"].append(verdict.excludes_zero)
            if found.replicated:
                self.values[question, "detectable"].append(verdict.detectable or np.inf)
            # The other questions stay far inside the margin, so Holm's correction helps least.
            for sign, name in ((1, "negligible at +margin"), (-1, "negligible at -margin")):
                planted = verdicts_of({**study, question: shifted(found, sign * MARGIN)})
                self.values[question, name].append(planted[question].under_margin)
            parts = [part for part in found.parts.values() if isinstance(part, Estimate)]
            if parts:
                self.values[question, "a group's p ≤ 0.05"] += [part.p <= 0.05 for part in parts]
            for test in [found.test] if isinstance(found.test, Estimate) else parts:
                self.values[question, "estimate"].append(test.difference)
                self.values[question, "stated error"].append(test.error)
        return verdicts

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
        questions = [name for name in GROUP_QUESTIONS if (name, "declined") in self.values]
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
