"""How often a study claims that a setting differs from its baseline when it does not.

    python -m benchmarks.null_comparisons [--studies 2000] [--treebanks 1 3 20] [--effect 0]

Counts are generated and no parser is trained; tests and correction are the product's own.
"""

import argparse
import itertools
import time
from collections import Counter
from dataclasses import dataclass

import numpy as np

from parsesweep.datasets.sentence import Tally
from parsesweep.stats.inference.units import Units
from parsesweep.sweeps.analysis.analyse import Analysis
from parsesweep.sweeps.analysis.findings import Finding
from parsesweep.sweeps.analysis.study_results import StudyResults
from parsesweep.sweeps.plan.completion import Status
from parsesweep.sweeps.plan.plan import Plan
from parsesweep.sweeps.plan.results import Result
from parsesweep.sweeps.plan.scores import Scores

THRESHOLDS, SEEDS = (0, 1), (1, 2, 3)

# Standard deviations in points of LAS.
DOCUMENT = 3.0
DOCUMENT_BY_SETTING = 0.7
TRAINING_SET = 0.5
SEED = 0.4
"""A model's luck, which shows on dev and test data alike."""


@dataclass(frozen=True)
class Scenario:
    treebanks: int
    effect: float = 0.0
    """What the second threshold truly gains, in points."""
    setting_by_training_set: float = 0.0
    """How far that gain varies between training sets, of which each treebank has one."""


def generated_study(scenario: Scenario, rng: np.random.Generator) -> StudyResults:
    """Each treebank has 8 to 200 documents of unequal size in its test set."""
    tally = Tally()
    shape = len(THRESHOLDS), len(SEEDS)
    results = []
    for treebank in map(str, range(scenario.treebanks)):
        gain = scenario.effect + rng.normal(0, scenario.setting_by_training_set)
        quality = 75 + rng.normal(0, TRAINING_SET) + rng.normal(0, SEED, (*shape, 1))
        quality[1] += gain
        documents = round(8 * 25 ** rng.random())
        fixed = {"treebank": treebank, "train_on": "all", "test_on": "all", "data_seed": 1}
        fixed |= {"architecture": "transition"}
        words = np.ceil(rng.lognormal(np.log(10_000 / documents), 0.7, documents)).astype(int)
        scores = quality + rng.normal(0, DOCUMENT, documents)
        scores += rng.normal(0, DOCUMENT_BY_SETTING, (len(THRESHOLDS), 1, documents))
        # Runs agree on most words: a quarter of a binomial's variance is each run's own.
        scores += rng.normal(0, 1, scores.shape) * np.sqrt(75 * 25 / 4 / words)
        right = np.rint(words * scores.clip(0, 100) / 100).astype(int).reshape(-1, documents)
        units = Units("document", np.arange(documents))
        totals = dict.fromkeys(("length", "words", "content_gold", "content_test"), words)
        runs = itertools.product(THRESHOLDS, SEEDS)
        for (threshold, seed), found in zip(runs, right, strict=True):
            axes = fixed | {"rare_threshold": threshold, "seed": seed}
            counts = totals | dict.fromkeys(("uas", "las", "las_universal", "clas"), found)
            results.append(Result(axes, "dependency", "", {}, counts, tally, {}, units))
    return StudyResults(Plan("generated"), Scores.of(results), Status(0, 0, 0, []))


def outcomes(findings: list[Finding]) -> dict[str, bool]:
    """The first finding is the study's verdict: across its treebanks, or on its only one."""
    across = findings[0].across
    counted = across is not None and across.higher + across.lower > 0
    others = across.others if across else None
    return {
        "any claim": counted or any(finding.reading == "difference" for finding in findings),
        "verdict": findings[0].reading == "difference",
        "others exclude 0": others is not None and others[0] * others[1] > 0,
    }


def rates_of(scenario: Scenario, studies: int) -> dict[str, float]:
    rng = np.random.default_rng([scenario.treebanks, 0])
    counts: Counter[str] = Counter()
    for _ in range(studies):
        found = outcomes(Analysis(generated_study(scenario, rng)).primary)
        counts.update({name: int(happened) for name, happened in found.items()})
    return {name: 100 * count / studies for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--treebanks", type=int, nargs="+", default=[1, 3, 20])
    parser.add_argument("--effect", type=float, default=0.0, help="a true gain, in points")
    parser.add_argument("--varying", type=float, default=0.0, help="its spread over training sets")
    options = parser.parse_args()
    for treebanks in options.treebanks:
        started = time.process_time()
        scenario = Scenario(treebanks, options.effect, options.varying)
        rates = ", ".join(f"{n} {r:.1f}%" for n, r in rates_of(scenario, options.studies).items())
        seconds = time.process_time() - started
        print(f"{treebanks} treebank(s): {rates} ({seconds:.0f} CPU s)", flush=True)


if __name__ == "__main__":
    main()
