import functools
import itertools

import numpy as np
import pytest

from parsesweep.parsers.decoders.brackets import best_spans, span_marginals

pytestmark = pytest.mark.slow


@functools.cache
def all_bracketings(words):
    """[bracketings, first, last]: every set of spans of which none cross, without the whole."""
    sets = [[]]
    for c, d in itertools.combinations_with_replacement(range(words), 2):
        if (c, d) != (0, words - 1):
            sets += [[*s, (c, d)] for s in sets if not any(a < c <= b < d for a, b in s)]
    chosen = np.zeros((len(sets), words, words))
    for number, spans in enumerate(sets):
        for span in spans:
            chosen[number][span] = 1
    return chosen


@pytest.mark.parametrize("words", range(1, 7))
def test_the_sum_and_the_marginals_are_those_over_all_bracketings(words):
    random, chosen = np.random.default_rng(words), all_bracketings(words)
    for scale in (0.0, 1.0, 3.0, 200.0):
        scores = (scale * random.normal(size=(words, words))).astype(np.float32)
        totals = (chosen * scores).sum((1, 2))
        expected_sum = np.logaddexp.reduce(totals)
        expected = np.tensordot(np.exp(totals - expected_sum), chosen, 1)
        expected[0, -1] = 1
        log_sum, marginals = span_marginals(scores)
        assert log_sum == pytest.approx(expected_sum)
        np.testing.assert_allclose(marginals, expected, atol=1e-8)


@pytest.mark.parametrize("words", range(1, 7))
def test_cky_finds_the_best_bracketing_in_opening_order(words):
    random, chosen = np.random.default_rng(words), all_bracketings(words)
    for draw in range(60):
        gains = random.normal(draw % 3 - 1, size=(words, words))
        spans = [tuple(span) for span in best_spans(gains).tolist()]
        best = chosen[(chosen * gains).sum((1, 2)).argmax()]
        expected = [(0, words - 1), *map(tuple, np.argwhere(best).tolist())]
        assert spans == sorted(expected, key=lambda span: (span[0], -span[1]))
