"""Grids that cross `encoder = "none"` with settings which only an encoder has."""

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.sweeps.analysis.aims import Aims
from parsesweep.sweeps.analysis.hypotheses import cell_hypotheses, primary_hypotheses
from parsesweep.sweeps.plan.results import planned_points
from parsesweep.sweeps.plan.scores import Scores
from tests.parsers.encoders.support import make_encoder
from tests.sweeps.support import plan_of

pytestmark = pytest.mark.slow

STUDY = """
[treebanks.toy]
generated = { sentences = 300, authors = 40 }

[grid]
train_on = "generic"
architecture = "biaffine"
seed = 1
encoder = ["none", "tiny"]
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idle")
    make_encoder(folder / "tiny")
    return lambda *overrides: plan_of(folder, *overrides, text=STUDY)


def cells(plan, *names):
    return [tuple(trial.axes[name] for name in ("encoder", *names)) for trial in plan.trials]


def test_the_model_without_an_encoder_is_trained_once_and_compared_at_no_layer(plan):
    found = plan("grid.encoder_layer=[1,2]")
    assert cells(found, "encoder_layer") == [("none", 1), ("tiny", 1), ("tiny", 2)]
    assert "without an encoder at any encoder_layer but 1" in found.left_out[0]
    aims = Aims(found, Scores.of(planned_points(found)))
    asked = [*primary_hypotheses(aims), *cell_hypotheses(aims)]
    assert {"encoder", "encoder_layer"} <= {one.question.axis for one in asked}
    for one in asked:
        if one.question.axis == "encoder_layer":
            assert one.scores.values("encoder") == ["tiny"]


@pytest.mark.parametrize(
    "change",
    ["comparison.baseline.encoder_layer=2", 'exclude=[{encoder="none", encoder_layer=1}]'],
)
def test_it_keeps_the_layer_of_the_baseline_or_the_one_that_is_not_excluded(plan, change):
    found = plan("grid.encoder_layer=[1,2]", change)
    assert cells(found, "encoder_layer") == [("none", 2), ("tiny", 1), ("tiny", 2)]


def test_only_the_cell_with_nothing_to_finetune_is_left_out(plan):
    found = plan("grid.finetune=[false,true]", "grid.encoder_rate=[0.1,0.2]")
    assert cells(found, "finetune", "encoder_rate") == [
        ("none", False, 0.1),
        ("tiny", False, 0.1),
        ("tiny", True, 0.1),
        ("tiny", True, 0.2),
    ]
    assert found.left_out[0].startswith("biaffine with finetune = true and encoder = none")
    assert cells(plan("parsers.biaffine.finetune=true")) == [("tiny",)]
    with pytest.raises(InputError, match="finetune needs an `encoder`"):
        plan("grid.encoder=none", "grid.finetune=true")
