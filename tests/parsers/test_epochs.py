"""The default length of training follows from the training set."""

import itertools
import json

import pytest

from parsesweep.datasets.generated import GeneratedSettings, generate
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from parsesweep.parsers.epochs import between_scores
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.sweeps.plan.estimate import seconds_of
from tests.parsers.feedforward.test_training import Checkpoints, saved
from tests.sweeps.support import filled_store, plan_of

FEWEST = {"transition": 5, "graph": 4, "biaffine": 7, "span": 7}
SENTENCES = generate(GeneratedSettings(sentences=8, authors=4, mean_length=4))
STUDY = """[treebanks.toy]
generated = { sentences = 300, authors = 60, mean_length = 5 }
min_test_sentences = 10
[grid]
train_on = "all"
balance = "none"
architecture = "graph"
seed = 1
[parsers.graph]
word_dim = 4
hidden_dim = 4
"""


@pytest.fixture(params=FEWEST)
def architecture(request):
    return ARCHITECTURES[request.param]


def test_more_words_take_fewer_epochs(architecture):
    sizes = [0, 10, *(round(1000 * 1.5**step) for step in range(18))]
    epochs = [architecture.settings().sized(words).epochs for words in sizes]
    assert epochs == sorted(epochs, reverse=True)
    assert epochs[0] == epochs[1] > 3 * epochs[-1] == 3 * FEWEST[architecture.name]


def test_smaller_batches_take_fewer_epochs(architecture):
    batch = "batch_transitions" if architecture.name == "transition" else "batch_words"
    assert architecture.settings(**{batch: 10}).sized(3000).epochs == FEWEST[architecture.name]


def test_a_length_that_is_given_stays(architecture):
    given = architecture.settings(epochs=3)
    assert given.sized(100) == given
    assert architecture.settings(dev_every=1).sized(100).dev_every == 1


@pytest.mark.parametrize("name", ["transition", "graph"])
def test_the_papers_schedule_has_its_own_length(name):
    assert ARCHITECTURES[name].settings(schedule="paper").sized(100).epochs == 10


@pytest.mark.parametrize("key", ["epochs", "dev_every"])
@pytest.mark.parametrize("value", [-1, 1.5, "many"])
def test_a_length_that_is_no_count_is_refused(architecture, key, value):
    with pytest.raises(InputError, match=key):
        build(architecture.settings, {key: value})


@pytest.mark.parametrize(("epochs", "every"), list(itertools.product([1, 6, 7], [0, 3, 9])))
def test_each_epoch_is_trained_once_wherever_a_run_resumes(epochs, every):
    settings = ARCHITECTURES["graph"].settings(epochs=epochs, dev_every=every)
    runs = list(between_scores(settings, []))
    assert list(itertools.chain(*runs)) == list(range(1, epochs + 1))
    assert all(len(run) == (every or 1) for run in runs[1:])
    for done, run in enumerate(runs, 1):
        assert list(between_scores(settings, [{"step": run[-1]}])) == runs[done:]


def trained(architecture, dev=SENTENCES, checkpoint=None, **values):
    small = {"hidden_dim": 4} | ({"word_dim": 4} if architecture.takes_vectors else {})
    training = Training(SENTENCES, dev, lambda gold, found: {"las": 1}, checkpoint=checkpoint)
    return architecture.implementation.train(architecture.settings(**small | values), training)


def test_a_small_set_trains_longer_without_scoring_dev_more_often(architecture, tmp_path):
    model = trained(architecture)
    epochs = json.loads(saved(model, tmp_path / "model")["model.json"])["settings"]["epochs"]
    assert model.curve[-1]["step"] == epochs > 3 * FEWEST[architecture.name]
    assert 1 < len(model.curve) <= FEWEST[architecture.name]
    assert all("dev_las" in point for point in model.curve)
    assert model.facts.get("best_epoch") in (None, model.curve[0]["step"])


def test_scoring_dev_less_often_changes_no_weight_and_survives_a_kill(architecture, tmp_path):
    checkpoints = Checkpoints()
    runs = {
        "always": trained(architecture, [], epochs=5),
        "whole": trained(architecture, [], checkpoints, epochs=5, dev_every=3),
    }
    resumed = trained(architecture, [], Checkpoints(checkpoints.states[0]), epochs=5, dev_every=3)
    assert resumed.curve == runs["whole"].curve == runs["always"].curve[1::3]
    runs["resumed"] = resumed
    assert len({saved(run, tmp_path / n)["weights.safetensors"] for n, run in runs.items()}) == 1


def test_a_trial_is_planned_priced_and_trained_with_one_length(tmp_path):
    plan, store = filled_store(tmp_path, text=STUDY)
    (trial,) = plan.trials
    epochs = trial.training["settings"]["epochs"]
    assert store.trial(trial.key).record()["curve"][-1]["step"] == epochs > FEWEST["graph"]
    (shorter,) = plan_of(tmp_path, "parsers.graph.epochs=4", text=STUDY).trials
    assert seconds_of(trial) > seconds_of(shorter)
