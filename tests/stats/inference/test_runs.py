import numpy as np

from parsesweep.stats.inference.runs import Run, end_to_end, grouped, together
from tests.stats.blocks import counts


def listed(own):
    return own.units.numbers.tolist(), own.part.tolist(), own.whole.tolist()


def test_units_add_up_their_sentences_in_each_column():
    own = counts([[1, 2, 0, 4], [0, 1, 1, 1]], [[2, 3, 0, 5], [1, 1, 1, 2]], units=[7, -3, 5, 7])
    assert own.units.distinct[0].tolist() == [-3, 5, 7]
    assert np.array(own.by_unit).tolist() == [[[2, 0, 5], [1, 1, 1]], [[3, 0, 7], [1, 1, 3]]]


def test_sets_end_to_end_keep_their_sentences_and_an_author_of_both_is_one_unit():
    first = counts([[1, 2], [0, 1]], [[3, 4], [1, 1]], units=[9, 5], lengths=[30, 40])
    both = end_to_end([first, counts([[5], [2]], [[6], [2]], units=[9], lengths=[60])])
    assert listed(both) == ([9, 5, 9], [[1, 2, 5], [0, 1, 2]], [[3, 4, 6], [1, 1, 2]])
    assert (both.lengths.tolist(), both.units.kind) == ([30, 40, 60], "author")
    assert both.by_unit[0].tolist() == [[2, 6], [1, 2]]
    assert listed(end_to_end([first])) == listed(first)


def test_models_together_add_up_on_the_units_that_all_were_tested_on():
    models = [
        counts([[1, 2, 3, 4], [1, 0, 1, 0]], 10, units=[8, 2, 8, 5]),
        counts([[5, 6, 7], [0, 1, 1]], 20, units=[2, 9, 8]),
        counts([[8, 9, 1], [1, 1, 1]], 30, units=[8, 5, 2]),
    ]
    assert listed(together(models)) == (
        [2, 8],
        [[2 + 5 + 1, 1 + 3 + 7 + 8], [0 + 0 + 1, 1 + 1 + 1 + 1]],
        [[60, 70], [60, 70]],
    )


def test_models_without_a_unit_in_common_have_nothing_together():
    assert listed(together([counts([1], units=[1]), counts([1], units=[2])])) == ([], [[]], [[]])


def test_runs_are_grouped_by_all_the_named_fields():
    a, b, c, d = Run("x", {}, 1), Run("x", {}, 2), Run("y", {}, 1), Run("x", {}, 1, sample=2)
    assert grouped([a, b, c, d], "row", "seed") == [[a, d], [b], [c]]
