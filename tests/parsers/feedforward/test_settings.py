import dataclasses
import json

import pytest

from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from parsesweep.parsers.graph.settings import Settings as Graph
from parsesweep.parsers.transition.settings import Settings as Transition

pytestmark = pytest.mark.parametrize("kind", [Transition, Graph], ids=["transition", "graph"])


def as_json(settings):
    return json.dumps(dataclasses.asdict(settings))


def test_a_schedule_fills_in_only_what_was_not_given(kind):
    paper = build(kind, {"schedule": "paper", "epochs": 2})
    assert paper.learning_rate == {Transition: 1e-5, Graph: 1e-3}[kind]
    assert (paper.epochs, paper.rate_decay, paper.weight_decay) == (2, "none", 0)
    for settings in (paper, kind().sized(1000)):
        assert "null" not in as_json(settings)
        assert build(kind, json.loads(as_json(settings))) == settings


def test_equal_settings_are_written_alike(kind):
    assert as_json(kind(dropout=0)) == as_json(build(kind, {"dropout": 0.0}))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("epochs", 0),
        ("seed", -1),
        ("dropout", 1),
        ("learning_rate", 0),
        ("weight_decay", 1e4),
        ("word_dropout", -0.1),
        ("hidden_layers", 0),
        ("schedule", "slow"),
        ("tag_column", "lemma"),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(kind, key, value):
    with pytest.raises(InputError, match=key):
        build(kind, {key: value})
    with pytest.raises(ValueError, match=key):
        kind(**{key: value})
