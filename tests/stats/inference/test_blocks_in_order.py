"""Without ids, a test set's documents are unknown, and may be longer than its blocks."""

import numpy as np
import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.stats.inference.contrast import system_difference
from parsesweep.stats.inference.estimator import estimate
from parsesweep.stats.inference.runs import Run, Scored
from parsesweep.stats.inference.splits import Splits
from parsesweep.stats.inference.units import units_of

SIZE = 600
(UNITS,) = units_of([[Sentence((f"w{n}",)) for n in range(SIZE)]])
WORDS = np.full(SIZE, 20)


@pytest.mark.parametrize("document", [1, 60])
def test_intervals_cover_whatever_the_length_of_the_documents(document):
    rng, missed = np.random.default_rng(document), 0
    for _ in range(300):
        gain = np.repeat(rng.normal(0, 0.05, SIZE // document), document)
        runs = [
            Run(side, {"t": Scored(rng.binomial(WORDS, share)[None], WORDS[None], UNITS, WORDS)})
            for side, share in (("a", 0.7 + gain), ("b", 0.7))
        ]
        missed += estimate(system_difference("a", "b", ["t"]), runs, Splits)[0].test.p <= 0.05
    assert 3 <= missed <= 24
