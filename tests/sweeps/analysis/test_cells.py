import itertools

import pytest

from parsesweep.sweeps.analysis.cells import across_architectures
from parsesweep.sweeps.plan.results import Point
from parsesweep.sweeps.plan.scores import Scores


def points(architecture, kind="dependency", **axes):
    fixed = {"treebank": "t", "train_on": "all", "test_on": "all", "seed": 1}
    return [
        Point(fixed | {"architecture": architecture} | dict(zip(axes, values, strict=True)), kind)
        for values in itertools.product(*axes.values())
    ]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_lacking_axis_matches_every_value_in_any_order(order):
    systems = [points("a", rare=[0]), points("b", rare=[0, 1]), points("c", depth=[5, 6])]
    cells = across_architectures(Scores.of(point for place in order for point in systems[place]))
    found = {
        (dict(cell)["rare"], dict(cell)["depth"]): sorted(p.axes["architecture"] for p in members)
        for cell, members in cells.items()
    }
    assert found == {
        (rare, depth): names
        for rare, names in ((0, ["a", "b", "c"]), (1, ["b", "c"]))
        for depth in (5, 6)
    }


def test_kinds_of_tree_stay_apart():
    both = points("a") + points("b", "constituency", preset=["pen"])
    assert [len(members) for members in across_architectures(Scores.of(both)).values()] == [1, 1]
