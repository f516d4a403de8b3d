"""What both parsers promise, from training to the model folder."""

import dataclasses
import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from parsesweep.datasets.readers.vectors import WordVectors
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.parsers.feedforward.training import fit
from parsesweep.parsers.feedforward.vocabulary import UNKNOWN
from parsesweep.parsers.graph.parser import GraphParser
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import architecture_named, description_of
from parsesweep.parsers.transition.parser import TransitionParser
from parsesweep.stats.scoring.attachment import attachment_scores
from tests.conftest import ROOT
from tests.parsers.feedforward import plain

TRAIN, DEV = plain.learnable_sentences(60, seed=1), plain.learnable_sentences(20, seed=2)
KINDS = {"transition": TransitionParser, "graph": GraphParser}
BATCH = {"transition": {"batch_transitions": 64}, "graph": {"batch_words": 32}}


@pytest.fixture(params=KINDS)
def name(request):
    return request.param


def small(name, **changes):
    sizes = {"word_dim": 8, "tag_dim": 8, "hidden_dim": 32, "epochs": 3, **BATCH[name]}
    return architecture_named(name).settings(**sizes | changes)


def train(name, settings=None, **changes):
    training = Training(**{"train": TRAIN, "dev": DEV, "score": attachment_scores} | changes)
    return architecture_named(name).implementation.train(settings or small(name), training)


def saved(trained, folder):
    folder.mkdir()
    trained.parser.save(folder)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


class Checkpoints:
    def __init__(self, start=None):
        self.start, self.states = start, []

    def load(self):
        return self.start

    def save(self, state):
        self.states.append(state())


def scripted(*values):
    values = iter(values)
    return lambda gold, predicted: {"las": next(values)}


@pytest.mark.parametrize("hardware", plain.PATHS.values(), ids=plain.PATHS)
def test_a_regular_language_is_learnt_perfectly(name, hardware):
    points = []
    training = Training(TRAIN, DEV, attachment_scores, lambda *point: points.append(point))
    settings = small(name, epochs=12, learning_rate=0.01, dropout=0.1)
    trained = fit(KINDS[name], settings, training, hardware)
    test = plain.learnable_sentences(30, seed=3)
    parsed = trained.parser.parse([sentence.without_tree() for sentence in test]).sentences
    assert parsed == test
    assert trained.curve == [{"step": step, **metrics} for step, metrics in points]
    assert [step for step, _ in points] == list(range(1, 13))
    assert points[-1][1]["dev_las"] == points[-1][1]["dev_uas"] == 100
    assert points[-1][1]["loss"] < points[0][1]["loss"] / 3


def test_the_seed_alone_decides_the_bytes(name, tmp_path):
    first = saved(train(name), tmp_path / "first")
    other = saved(train(name, small(name, seed=2)), tmp_path / "other")
    random.seed(9), np.random.seed(9), torch.manual_seed(9)
    before = torch.get_rng_state(), np.random.get_state()[1].copy(), torch.get_num_threads()
    assert saved(train(name), tmp_path / "again") == first
    assert other["weights.safetensors"] != first["weights.safetensors"]
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()
    assert before[2] == torch.get_num_threads()


def test_a_fresh_process_trains_the_same_bytes_without_heavy_imports(tmp_path):
    script = """
import pickle, sys
from parsesweep.parsers.protocol import Training
from parsesweep.parsers.registry import architecture_named
jobs, sentences = pickle.load(sys.stdin.buffer)
assert not {"torch", "numba", "pydantic"} & set(sys.modules)
for name, settings, folder in jobs:
    module = architecture_named(name).implementation
    module.train(settings, Training(sentences, [], None)).parser.save(folder)
assert not {"torch._dynamo", "ray", "mlflow", "pydantic", "gensim"} & set(sys.modules)
"""
    jobs = [(name, small(name, word_dim=70), tmp_path / name) for name in KINDS]
    for *_, folder in jobs:
        folder.mkdir()
    message = pickle.dumps((jobs, TRAIN))
    subprocess.run([sys.executable, "-c", script], input=message, cwd=ROOT, check=True)
    for name, settings, folder in jobs:
        here = saved(train(name, settings, dev=[]), tmp_path / f"{name}-here")
        assert here == {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("scores", [(1, 2, 3), (5, 2, 3)], ids=["best later", "best earlier"])
def test_a_resumed_run_equals_an_undisturbed_one(name, scores, tmp_path):
    checkpoints = Checkpoints()
    whole = train(name, score=scripted(*scores), checkpoint=checkpoints)
    expected = saved(whole, tmp_path / "whole")
    for done, state in enumerate(checkpoints.states, 1):
        later = Checkpoints(state)
        resumed = train(name, score=scripted(*scores[done:]), checkpoint=later)
        assert saved(resumed, tmp_path / str(done)) == expected
        assert (resumed.curve, resumed.facts) == (whole.curve, whole.facts)
        assert later.states == checkpoints.states[done:]


def test_the_first_epoch_with_the_best_dev_las_is_kept(name, tmp_path):
    longer = train(name, small(name, epochs=4, rate_decay="none"), score=scripted(1, 7, 7, 3))
    shorter = train(name, small(name, epochs=2, rate_decay="none"), dev=[])
    assert longer.facts["best_epoch"] == shorter.facts["best_epoch"] == 2
    weights = "weights.safetensors"
    assert saved(longer, tmp_path / "a")[weights] == saved(shorter, tmp_path / "b")[weights]


def test_a_loaded_model_parses_and_saves_as_the_trained_one(name, tmp_path):
    trained = train(name)
    files = saved(trained, tmp_path / "model")
    name = description_of(tmp_path / "model")["architecture"]
    loaded = architecture_named(name).implementation.load(tmp_path / "model")
    assert loaded.parse(DEV) == trained.parser.parse(DEV)
    assert saved(dataclasses.replace(trained, parser=loaded), tmp_path / "again") == files


def test_a_damaged_model_folder_is_an_input_error(name, tmp_path):
    folder = tmp_path / "model"
    files = saved(train(name), folder)
    description = json.loads(files["model.json"])
    damages = [(file, None) for file in files]
    damages += [(file, content[: len(content) // 2]) for file, content in files.items()]
    damages += [("weights.safetensors", files["weights.safetensors"][:-4] + b"\1\2\3\4")]
    changes = [{"format": 99}, {"architecture": "pcfgla"}, {"settings": None}, {"sha256": {}}]
    for change in ({"hidden_dim": 10**9}, {"colour": 1}, {"epochs": 0}):
        changes.append({"settings": description["settings"] | change})
    damages += [("model.json", json.dumps(description | change).encode()) for change in changes]
    for file, content in [*damages, ("model.json", b"[]")]:
        (folder / file).unlink() if content is None else (folder / file).write_bytes(content)
        with pytest.raises(InputError) as raised:
            architecture_named(name).implementation.load(folder)
        assert raised.value.file == str(folder)
        (folder / file).write_bytes(files[file])


def test_sentences_of_any_length_get_a_tree_with_one_root(name):
    forest = Sentence(("a", "b"), ("A", "B"), heads=(0, 0), relations=("root", "root"))
    sentences = [*plain.random_sentences([1, 500, 6]), forest]
    parser = train(name, small(name, epochs=1), train=sentences, dev=[forest]).parser
    assert parser.parse([]).sentences == []
    unknown = Sentence(("new", "words"), ("NEW", "A"), attributes={"sent_id": "7"}, group="f")
    given = [*sentences, Sentence(()), unknown]
    parses = parser.parse(given)
    assert parses.tally == {"words whose tag was not seen in training": 1}
    for before, after in zip(given, parses.sentences, strict=True):
        assert dataclasses.replace(after, heads=before.heads, relations=before.relations) == before
        assert len(after.heads) == len(before) and plain.is_tree(after.heads)
        assert after.heads.count(0) == bool(before.words)
        assert [head == 0 for head in after.heads] == [r == "root" for r in after.relations]


def test_one_word_sentences_are_enough_to_train_on(name):
    parser = train(name, train=plain.random_sentences([1, 1])).parser
    assert sorted(parser.parse(plain.random_sentences([3])).sentences[0].relations) == [
        "dep",
        "dep",
        "root",
    ]


def test_the_tag_column_is_read_and_missing_tags_are_an_input_error(name):
    def moved(sentences):
        return [dataclasses.replace(s, tags=None, xpos=s.tags, file="x", line=4) for s in sentences]

    by_xpos = train(name, small(name, tag_column="xpos"), train=moved(TRAIN), dev=moved(DEV))
    by_upos = train(name)
    assert by_xpos.curve == by_upos.curve
    with pytest.raises(InputError, match=r"x:4: .*UPOS"):
        by_upos.parser.parse(moved(DEV))
    with pytest.raises(InputError, match="XPOS"):
        by_xpos.parser.parse(DEV)
    with pytest.raises(InputError, match="UPOS"):
        train(name, dev=moved(DEV), checkpoint=None)


def test_pretrained_vectors_start_the_words_that_they_cover(name):
    matrix = np.arange(24, dtype=np.float32).reshape(3, 8) / 24
    vectors = WordVectors(("v1", "absent", "the"), matrix)
    trained = train(name, small(name, embedding_rate=0), vectors=vectors)
    ids = trained.parser.vocabulary.word_ids
    embedding = trained.parser.network.parameters["embedding.word"].numpy()
    assert (embedding[[ids["v1"], ids["the"]]] == matrix[[0, 2]]).all()
    assert trained.facts["word_vectors"] == "pretrained"
    types = {word for sentence in TRAIN for word in sentence.words}
    assert trained.facts["word_vector_coverage"] == 2 / len(types)
    assert train(name).facts["word_vectors"] == "random"
    with pytest.raises(InputError, match="word_dim = 8"):
        train(name, small(name, word_dim=9), vectors=vectors)


@pytest.mark.parametrize("threshold", [0, 3, 1000])
def test_words_seen_at_most_threshold_times_are_unknown(name, threshold):
    vocabulary = train(name, small(name, rare_threshold=threshold, epochs=1)).parser.vocabulary
    words = [word for sentence in TRAIN for word in sentence.words]
    ids = vocabulary.tokens([Sentence(tuple(words), ("X",) * len(words))], "upos").words[1:-1]
    assert (ids == UNKNOWN).tolist() == [words.count(word) <= threshold for word in words]


def test_the_papers_schedule_trains(name):
    settings = architecture_named(name).settings(schedule="paper", epochs=2, word_dim=8)
    curve = train(name, settings, train=TRAIN[:3]).curve
    assert len(curve) == 2 and np.isfinite([point["loss"] for point in curve]).all()


def test_divergence_and_a_missing_device_are_input_errors(name):
    with pytest.raises(InputError, match="diverged"):
        train(name, small(name, learning_rate=1e37, weight_decay=0))
    for device in ("tpu", "cuda:99", "cuda:x"):
        with pytest.raises(InputError, match="device"):
            train(name, device=device)
