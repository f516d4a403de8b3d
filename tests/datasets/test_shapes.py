import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets import shapes
from parsesweep.datasets.shapes import depths_of, word_in_cycle

DIMENSIONS = [
    shapes.SENTENCE_LENGTH,
    shapes.DEPENDENCY_LENGTH,
    shapes.DISTANCE_TO_ROOT,
    shapes.SPAN_LENGTH,
]


@st.composite
def trees(draw):
    """Any tree, crossing arcs and several words under the root included."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 12)) + 1)))
    heads = {word: draw(st.sampled_from([0, *order[:place]])) for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


@given(trees())
def test_distance_to_root_equals_walking_up_from_every_word(heads):
    def walk(word):
        return 1 + walk(heads[word - 1]) if word else 0

    assert shapes.distances_to_root(heads) == [walk(word + 1) for word in range(len(heads))]


def test_a_chain_of_five_thousand_words_needs_no_recursion():
    assert shapes.distances_to_root([*range(2, 5001), 0]) == list(range(5000, 0, -1))


def test_a_cycle_is_an_error_rather_than_an_endless_walk():
    with pytest.raises(ValueError, match="cycle"):
        shapes.distances_to_root([0, 3, 2])


def test_dependency_length_is_the_distance_to_the_head_and_zero_for_the_root():
    assert shapes.dependency_lengths([3, 3, 0, 3, 1]) == [2, 1, 0, 1, 4]


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_every_value_falls_in_the_bin_that_names_it_and_bins_are_in_order(dimension):
    names = [shapes.bin_of(dimension, value) for value in range(1, 100)]
    assert tuple(dict.fromkeys(names)) == shapes.bins_of(dimension)
    for value, name in enumerate(names, 1):
        bounds = [int(bound) for bound in name.replace("+", "-99").split("-")]
        assert bounds[0] <= value <= bounds[-1]


def test_depths_and_cycles_agree_with_walking_up_from_each_word():
    for heads in itertools.product(range(5), repeat=4):
        paths = [[word] for word in range(1, 5)]
        for path in paths:
            while path[-1] and len(path) < 10:
                path.append(heads[path[-1] - 1])
        assert depths_of(heads) == [0 if path[-1] else len(path) - 1 for path in paths]
        assert word_in_cycle(heads) in ([p[0] for p in paths if p[0] in p[1:]] or [None])
