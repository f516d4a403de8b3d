"""False claims, power and runs saved, for studies with a search and with seeds in stages.

    python -m benchmarks.stages [--studies 500] [--planted 100] [SCENARIO …]

Counts are generated and no parser is trained. The plan, the choice on dev data, the stages and the
verdicts are the product's own. No setting changes a score, so without `effect` any claim of a
difference is false.
"""

import argparse
import dataclasses
import statistics
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomlkit

from benchmarks.null_comparisons import DOCUMENT, DOCUMENT_BY_SETTING, SEED
from parsesweep.datasets.sentence import Tally
from parsesweep.stats.inference.units import Units
from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.findings import Finding
from parsesweep.sweeps.analysis.stages import Results, stage_of
from parsesweep.sweeps.analysis.study_results import StudyResults
from parsesweep.sweeps.plan.completion import Status
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import Result, planned_points
from parsesweep.sweeps.plan.scores import Scores
from parsesweep.sweeps.plan.trial import Part, Trial
from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan

EFFECT = MARGIN = 1.0


@dataclass(frozen=True)
class Scenario:
    seed: float = SEED
    """The standard deviation of a model's luck, which shows on dev and test data alike."""
    documents: int = 100
    treebanks: int = 1
    tried: int = 1
    """The learning rates that one side tries. The other has one."""


SCENARIOS = {
    "steady": Scenario(seed=0.15),
    "usual": Scenario(),
    "noisy": Scenario(seed=0.8),
    "few-documents": Scenario(documents=8),
    "unequal-search": Scenario(tried=8),
    "unequal-search-on-5": Scenario(tried=8, treebanks=5),
}


class Text:
    """A dev or test set of about 13,000 words, in documents of unequal size."""

    def __init__(self, documents: int, rng: np.random.Generator) -> None:
        self._rng, self.units = rng, Units("document", np.arange(documents))
        self._words = np.ceil(rng.lognormal(np.log(10_000 / documents), 0.7, documents)).astype(int)
        self._ease = rng.normal(0, DOCUMENT_BY_SETTING, (2, documents))
        self._ease += rng.normal(0, DOCUMENT, documents)

    def counts(self, side: int, quality: float) -> dict[str, np.ndarray]:
        # Runs agree on most words: a quarter of a binomial's variance is each run's own.
        scores = self._rng.normal(quality + self._ease[side], np.sqrt(75 * 25 / 4 / self._words))
        right = np.rint(self._words * scores.clip(0, 100) / 100).astype(int)
        totals = dict.fromkeys(("length", "words", "content_gold", "content_test"), self._words)
        return totals | dict.fromkeys(("uas", "las", "las_universal", "clas"), right)


class GeneratedResults(Results):
    """Every trial has ended, and its counts are drawn when a stage first reads them."""

    def __init__(self, scenario: Scenario, effect: float, rng: np.random.Generator) -> None:
        self._scenario, self._effect, self._rng = scenario, effect, rng
        self._texts: dict[tuple[str, Part], Text] = {}
        self._luck: dict[str, float] = {}
        self._drawn: dict[tuple[str, Part], Result] = {}

    def pending(self, trials: Iterable[Trial]) -> list[Trial]:
        return []

    def read(self, plan: Plan, part: Part) -> list[Result]:
        return [self._result(t, part) for t in plan.trials if t.evaluations[0].part == part]

    def _result(self, trial: Trial, part: Part) -> Result:
        if (trial.key, part) not in self._drawn:
            rng, axes = self._rng, trial.axes | trial.evaluations[0].axes
            if (place := (axes["treebank"], part)) not in self._texts:
                self._texts[place] = Text(self._scenario.documents, rng)
            text, side = self._texts[place], int(axes["architecture"] == "graph")
            luck = self._luck.setdefault(trial.key, rng.normal(0, self._scenario.seed))
            counts = text.counts(side, 75 + side * self._effect + luck)
            found = Result(axes, trial.kind, trial.key, {}, counts, Tally(), {}, text.units)
            self._drawn[trial.key, part] = found
        return self._drawn[trial.key, part]


def plan_for(scenario: Scenario) -> Plan:
    """Its treebanks only give the trials their keys."""
    generated = ({"sentences": 200, "authors": 100, "seed": n} for n in range(scenario.treebanks))
    grid = {"architecture": ["transition", "graph"], "train_on": "all", "seed": "auto"}
    grid["balance"] = "none"
    study = {
        "margin": MARGIN,
        "treebanks": {f"t{n}": {"generated": own} for n, own in enumerate(generated)},
        "grid": grid,
        "evaluation": {"test_on": "all"},
    }
    if scenario.tried > 1:
        grid["learning_rate"] = {"graph": [n / 1000 for n in range(1, scenario.tried + 1)]}
        study["comparison"] = {"tune": "learning_rate"}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "study.toml").write_text(tomlkit.dumps(study))
        return make_plan(load_study(path))


def findings_of(plan: Plan, results: Results) -> tuple[list[Finding], int]:
    """With the seeds that the study used."""
    plan = stage_of(plan, results).plan
    scores = Scores.of(planned_points(plan), results.read(plan, "test"))
    study = StudyResults(plan, scores, Status(0, 0, 0, []), dev=results.read(plan, "dev"))
    return Analysis(study).primary, len(scores.values("seed"))


def _summary(name: str, studies: int, planted: int) -> str:
    plan, parts = plan_for(scenario := SCENARIOS[name]), []
    for effect, count in ((0.0, studies), (EFFECT, planted)):
        rng = np.random.default_rng([list(SCENARIOS).index(name), int(effect)])
        rows = []
        for _ in range(count):
            findings, seeds = findings_of(plan, results := GeneratedResults(scenario, effect, rng))
            readings = [finding.reading for finding in findings]
            if effect:
                (fixed, *_), _ = findings_of(dataclasses.replace(plan, staged=""), results)
                row = {"found": readings[0] == "difference"}
                row["found with ten seeds"] = fixed.reading == "difference"
                row["falsely negligible"] = "negligible" in readings
            else:
                row = {"false claims": "difference" in readings}
                row["negligible"] = readings[0] == "negligible"
            rows.append({label: 100.0 * value for label, value in row.items()} | {"seeds": seeds})
        means = (f"{n} {statistics.fmean(row[n] for row in rows):.1f}" for n in rows[0])
        parts.append(f"  effect {effect:g}, {count} studies: {', '.join(means)}")
    return "\n".join([name, *parts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)}")
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--planted", type=int, default=100)
    options = parser.parse_args()
    for name in options.scenarios or SCENARIOS:
        print(_summary(name, options.studies, options.planted), flush=True)


if __name__ == "__main__":
    main()
