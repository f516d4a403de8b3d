"""How often findings about groups are wrong in generated studies without an effect.

    python -m benchmarks.halves.generated [--studies 2000] [--seed 1] [--scenarios NAME ...]

`found` plants the size that a study states as detectable in that study; `found elsewhere` plants
the size that the study before it stated. Only the question at hand gets the effect.
"""

import argparse
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.halves.corpus import Corpus, Scenario
from benchmarks.halves.rates import Rates, contrasts_of, shifted, verdicts_of
from parsesweep.stats.inference.contrast import Compares, Contrast
from parsesweep.stats.inference.estimates import Overall
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.halves import Halves
from parsesweep.stats.inference.runs import Run
from parsesweep.stats.inference.splits import Splits

SCENARIOS = (
    Scenario("24 authors", (12, 12)),
    Scenario("87 authors", (43, 44)),
    Scenario("670 authors", (335, 335)),
    Scenario("heavy tails", (43, 44), heavy_tails=True),
    Scenario("one to three", (22, 65)),
    Scenario("four groups", (22, 22, 22, 21)),
    Scenario("four groups of six", (6, 6, 6, 6)),
    Scenario("hidden genre", (43, 44), styles=1, likeness=1.5),
    Scenario("dialogues", (43, 44), dialogues=1.0),
    Scenario("noisy seeds", (43, 44), seed=1.0, likeness=0.2),
    Scenario("two repeats", (43, 44), repeats=2),
    Scenario("trained on everyone", (22, 22, 22, 21), cheap=True),
    Scenario("one split, four groups", (8, 8, 8, 8), one_split=True),
)


def simulate(scenario: Scenario, studies: int, seed: int) -> Rates:
    rng = np.random.default_rng([seed, zlib.crc32(scenario.name.encode())])
    rates, contrasts = Rates(), contrasts_of(scenario.groups, scenario.trained)
    sampling = Splits if scenario.one_split else Halves
    earlier: dict[str, float | None] = {}
    for number in range(studies):
        runs = Corpus(scenario, rng).runs()
        study = {name: estimate(one, runs, sampling)[0] for name, one in contrasts.items()}
        stated = {name: verdict.detectable for name, verdict in rates.add(study).items()}
        for question, contrast in contrasts.items():
            sizes = [("found", stated[question]), ("found elsewhere", earlier.get(question))]
            if overall := isinstance(study[question].test, Overall):
                sizes = [sizes[number // 2 % 2]]  # these need new estimates, and so take turns
            for name, size in sizes:
                if not size:
                    continue
                gain = (-1) ** number * size
                if overall:
                    (planted,) = estimate(contrast, _gaining(runs, contrast, gain), sampling)
                else:
                    planted = shifted(study[question], gain)
                verdict = verdicts_of({**study, question: planted})[question]
                right_way = overall or gain * verdict.difference > 0
                rates.values[question, name].append(verdict.reading == "difference" and right_way)
        earlier = stated
    return rates


def _gaining(runs: Sequence[Run], contrast: Contrast, points: float) -> list[Run]:
    """With a gain for the first group: on its text, or for its models, as the contrast asks."""
    by_text, changed = contrast.compares == Compares.TEST_GROUPS, []
    for run in runs:
        gained = {
            test: replace(scored, part=scored.part + points * scored.whole / 100)
            for test, scored in run.tested.items()
            if (test if by_text else run.row) == contrast.names[0]
        }
        changed.append(replace(run, tested={**run.tested, **gained}))
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    by_name = {scenario.name: scenario for scenario in SCENARIOS}
    parser.add_argument("--scenarios", nargs="+", default=by_name, choices=by_name, metavar="NAME")
    options = parser.parse_args()
    for name in options.scenarios:
        start = time.process_time()
        table = simulate(by_name[name], options.studies, options.seed).table(name)
        print(f"{table}\n{time.process_time() - start:.0f} CPU s\n", flush=True)


if __name__ == "__main__":
    main()
