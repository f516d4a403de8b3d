"""The parts of the network that are off unless a setting asks for them."""

import dataclasses
import itertools

import numpy as np
import pytest
import safetensors.torch
import torch

from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from parsesweep.parsers.encoders.batches import Corpus
from parsesweep.parsers.encoders.side_tasks import classes_of, common_labels
from parsesweep.parsers.registry import ARCHITECTURES
from tests.parsers.encoders.support import (
    PARTS,
    Killed,
    KillingCheckpoint,
    bare,
    files_of,
    held_out,
    on_both,
    to_learn,
    train,
)

TREE = Sentence(
    ("my", "dog", "sees", "cats"),
    xpos=("PRP$", "NN", "VBZ", "NNS"),
    heads=(2, 3, 0, 3),
    relations=("nmod:poss", "nsubj", "root", "obj"),
)


def test_a_words_side_labels_are_its_xpos_and_its_supertag():
    known = common_labels([TREE, TREE])
    assert known == (TREE.xpos, ("nmod>", "nsubj>L", "root<LR", "obj<"))
    other = Sentence(("go", "home"), heads=(0, 1), relations=("root", "obj"))
    assert common_labels([TREE, TREE, other]) == (known[0], ("obj<", *known[1][:3]))
    assert classes_of([other, TREE], known).tolist() == [[-1, -1, 1, 2, 3, 4], [0, 4, 1, 2, 3, 4]]


@pytest.mark.slow
@pytest.mark.parametrize(("key", "value"), PARTS["biaffine"].items())
def test_each_part_changes_what_the_layers_learn(key, value, tmp_path):
    first, second = (
        safetensors.torch.load(
            files_of(train("biaffine", epochs=1, **values).parser, tmp_path / name)[
                "weights.safetensors"
            ]
        )["forwards.0.weight_hh_l0"]
        for name, values in (("without", {}), ("with", {key: value}))
    )
    assert not first.equal(second)


@pytest.mark.slow
@on_both
def test_a_model_with_all_parts_resumes_loads_and_reads_only_words(name, tmp_path):
    sentences = [dataclasses.replace(s, xpos=s.tags) for s in to_learn()[:60]]
    parts = PARTS[name] | {"networks": 2}
    whole = train(name, sentences, **parts).parser
    killing = {"checkpoint": KillingCheckpoint()}
    with pytest.raises(Killed):
        train(name, sentences, killing, **parts)
    resumed = train(name, sentences, killing, **parts).parser
    assert files_of(resumed, tmp_path / "resumed") == files_of(whole, tmp_path / "whole")
    loaded = ARCHITECTURES[name].implementation.load(tmp_path / "whole")
    tagged = [dataclasses.replace(s, xpos=s.tags) for s in bare(held_out())]
    assert loaded.parse([Sentence(s.words) for s in tagged]).sentences == [
        dataclasses.replace(found, xpos=None) for found in whole.parse(tagged).sentences
    ]


@pytest.mark.slow
def test_an_ensemble_takes_the_tree_that_its_networks_together_find_likeliest():
    together = train("biaffine", networks=2).parser
    alone = train("biaffine").parser.weights()
    first, second = (network.state_dict() for network in together.networks)
    assert all(alone[name].equal(first[name]) for name in alone)
    assert not first["labeller.weight"].equal(second["labeller.weight"])
    for sentence in (Sentence(s.words[start : start + 4]) for s in held_out() for start in (0, 1)):
        batch = Corpus([sentence], together.vocabulary).batch(np.array([0]))
        with torch.no_grad():
            odds = [n.pair_scores(n(batch, None)[0])[0].softmax(1) for n in together.networks]
        both, words = (odds[0].double() * odds[1]).numpy(), range(1, len(sentence) + 1)
        trees = filter(is_tree, itertools.product([0, *words], repeat=len(words)))
        best = max(trees, key=lambda heads, both=both, words=words: both[words, heads].prod())
        assert together.parse([sentence]).sentences[0].heads == best


def is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads, 1) if head in reached}
    return heads.count(0) == 1 and len(reached) > len(heads)


@pytest.mark.slow
def test_the_parts_do_without_any_tags():
    untagged = [dataclasses.replace(s, tags=None, xpos=None) for s in to_learn()[:60]]
    curve = train("biaffine", untagged, **PARTS["biaffine"]).curve
    assert curve[1]["loss"] < curve[0]["loss"]


@pytest.mark.parametrize("values", [{"label_smoothing": 1}, {"side_tasks": True}, {"networks": 0}])
def test_what_span_cannot_do_is_refused(values):
    with pytest.raises(InputError, match=next(iter(values))):
        build(ARCHITECTURES["span"].settings, values)
