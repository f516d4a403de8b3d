import math

import numpy as np
import pytest

from parsesweep.parsers.feedforward.network import Input, Network, NetworkShape, dropout_masks
from parsesweep.parsers.feedforward.vocabulary import RESERVED, ROOT, UNKNOWN, drop_words
from tests.parsers.feedforward.plain import KERNELS


@pytest.mark.parametrize("count", [1, 4])
def test_a_word_seen_c_times_is_dropped_with_probability_alpha_over_alpha_plus_c(count):
    words = np.append(ROOT, np.repeat(np.arange(RESERVED, 50_000), count))
    dropped = drop_words(words, 0.25, np.random.default_rng(0))
    assert (dropped == UNKNOWN).mean() == pytest.approx(0.25 / (0.25 + count), abs=0.005)
    assert ((dropped == words) | (dropped == UNKNOWN)).all()
    assert drop_words(words, 1e9, np.random.default_rng(0))[0] == ROOT


@pytest.mark.parametrize("rate", [0, 0.2, 0.5])
def test_dropout_keeps_the_expected_value(rate):
    masks = dropout_masks((3, 333, 101), rate, np.random.default_rng(0))
    assert (masks == 0).mean() == pytest.approx(rate, abs=0.005)
    assert masks.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("method", "fans"), [("kaiming", (230, 40)), ("xavier", (270, 100))])
def test_weights_begin_within_the_bounds_of_the_whole_layer(method, fans):
    inputs = Input("word", 9, 20, 10), Input("tag", 9, 10, 3)
    network = Network(NetworkShape(inputs, (40, 60), "relu", method), KERNELS)
    network.initialise(np.random.default_rng(0))
    for name, fan in zip(("weight.0.tag", "weight.1"), fans, strict=True):
        weight, bound = network.parameters[name], math.sqrt(6 / fan)
        assert [weight.min(), weight.max()] == pytest.approx([-bound, bound], rel=0.01)
