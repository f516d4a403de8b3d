"""How often findings about groups are wrong in generated studies without an effect.

    python -m benchmarks.halves.generated [--studies 2000] [--seed 1] [--scenarios NAME ...]

`found` plants the size that a study states as detectable in that study; `found elsewhere` plants
the size that the study before it stated. Only the question at hand gets the effect.
"""

import argparse
import dataclasses
import time
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.halves.corpus import Corpus, Scenario
from benchmarks.halves.rates import QUESTIONS, Rates, Study, findings_of, shifted
from parsesweep.stats.inference.estimates import Overall
from parsesweep.stats.inference.groups.halves import halves_answers
from parsesweep.stats.inference.groups.splits import split_effects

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
    rates, questions = Rates(), QUESTIONS[:1] if scenario.cheap else QUESTIONS
    earlier: dict[str, float | None] = {}
    for number in range(studies):
        answer = _answering(Corpus(scenario, rng))
        study = answer(questions)
        stated = {question: finding.detectable for question, finding in rates.add(study).items()}
        for question in questions:
            sizes = [("found", stated[question]), ("found elsewhere", earlier.get(question))]
            if isinstance(study[question].overall, Overall):
                sizes = [sizes[number // 2 % 2]]  # these need new estimates, and so take turns
            for name, size in sizes:
                if size:
                    found = _is_found(study, question, (-1) ** number * size, answer)
                    rates.values[question, name].append(found)
        earlier = stated
    return rates


def _answering(corpus: Corpus) -> Callable[..., Study]:
    """A function from questions, and a gain for the first group, to their answers."""
    scenario = corpus.scenario
    sets = scenario.groups, scenario.trained
    counts = corpus.split() if scenario.one_split else dict(enumerate(corpus.halves()))

    def answer(questions: Sequence[str], gain: float = 0.0) -> Study:
        changed = dict(counts)
        for key, one in counts.items() if gain else ():
            system = one.system if scenario.one_split else one.train_on
            if (one.test_on if "test-gap" in questions else system) == scenario.groups[0]:
                changed[key] = dataclasses.replace(one, part=one.part + gain * one.whole / 100)
        if scenario.one_split:
            return {q: split_effects(q, [changed], *sets) for q in questions}
        return halves_answers(questions, list(changed.values()), *sets)

    return answer


def _is_found(study: Study, question: str, size: float, answer: Callable[..., Study]) -> bool:
    overall = isinstance(study[question].overall, Overall)
    planted = answer([question], size)[question] if overall else shifted(study[question], size)
    finding = findings_of({**study, question: planted})[question]
    return finding.reading == "difference" and (overall or size * finding.estimate > 0)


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
