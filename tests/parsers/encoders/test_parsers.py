import dataclasses
import functools
import json

import numpy as np
import pytest
import torch

from parsesweep.datasets.sentence import Bracket, Sentence, Tally
from parsesweep.infra.errors import InputError
from parsesweep.parsers.encoders.batches import Corpus
from parsesweep.parsers.encoders.network import dropout
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.registry import ARCHITECTURES
from parsesweep.parsers.span.settings import Decoding
from tests.parsers.encoders.support import (
    Killed,
    KillingCheckpoint,
    bare,
    files_of,
    held_out,
    on_both,
    scorer,
    to_learn,
    train,
)

pytestmark = pytest.mark.slow


@functools.cache
def learnt(name):
    return train(name, to_learn(), epochs=5).parser


def untagged(sentences):
    return [Sentence(sentence.words) for sentence in sentences]


@on_both
def test_it_learns_trees_and_tags_from_words_alone(name):
    found = learnt(name).parse(untagged(held_out())).sentences
    assert min(scorer(name)(held_out(), found).values()) > 55
    tags = [zip(a.tags, b.tags, strict=True) for a, b in zip(held_out(), found, strict=True)]
    assert np.mean([a == b for pairs in tags for a, b in pairs]) > 0.8


@on_both
def test_without_gold_tags_the_inputs_tags_change_nothing(name):
    parser = learnt(name)
    assert parser.parse(bare(held_out())).sentences == [
        dataclasses.replace(found, xpos=given.xpos)
        for given, found in zip(
            held_out(), parser.parse(untagged(held_out())).sentences, strict=True
        )
    ]


@on_both
def test_gold_tags_are_read_required_and_passed_on(name):
    parser = train(name, gold_tags=True).parser
    parses = parser.parse(bare(held_out()))
    assert [s.tags for s in parses.sentences] == [s.tags for s in held_out()]
    assert not parses.tagged
    strange = parser.parse([Sentence(s.words, ("?",) * len(s)) for s in held_out()])
    assert strange.tally["words whose tag was not seen in training"] == sum(map(len, held_out()))
    assert scorer(name)(held_out(), strange.sentences) != scorer(name)(held_out(), parses.sentences)
    with pytest.raises(InputError, match="lacks them"):
        parser.parse(untagged(held_out()))


@on_both
def test_a_sentences_parse_does_not_depend_on_its_batch(name):
    parser, sentences = learnt(name), bare(held_out())
    assert parser.parse(sentences).sentences == [parser.parse([s]).sentences[0] for s in sentences]
    corpus, network = Corpus(sentences, parser.vocabulary), parser.networks[0]
    with torch.no_grad():
        together = network.pair_scores(network(corpus.batch(np.arange(len(sentences))), None)[0])
        for number, sentence in enumerate(sentences[:10]):
            alone = network.pair_scores(network(corpus.batch(np.array([number])), None)[0])[0]
            size = len(sentence) + 1
            torch.testing.assert_close(together[number, :size, :size], alone, atol=1e-4, rtol=1e-4)


@on_both
def test_a_seed_fixes_the_model_and_a_killed_run_resumes_to_it(name, tmp_path):
    before = torch.get_rng_state()
    whole = train(name, epochs=3)
    assert torch.equal(before, torch.get_rng_state())
    reported = []
    training = {"checkpoint": KillingCheckpoint(), "report": lambda n, _: reported.append(n)}
    with pytest.raises(Killed):
        train(name, training=training, epochs=3)
    resumed = train(name, training=training, epochs=3)
    assert reported == [1, 2, 3] and resumed.curve == whole.curve
    assert files_of(resumed.parser, tmp_path / "a") == files_of(whole.parser, tmp_path / "b")
    assert train(name, epochs=3, seed=2).curve != whole.curve


@on_both
def test_a_saved_model_parses_the_same_and_a_damaged_one_is_refused(name, tmp_path):
    parser, load = learnt(name), ARCHITECTURES[name].implementation.load
    parser.save(tmp_path)
    assert load(tmp_path).parse(bare(held_out())) == parser.parse(bare(held_out()))
    description = json.loads((tmp_path / "model.json").read_text())
    description["settings"]["hidden_dim"] = 8
    (tmp_path / "model.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match="do not fit its settings"):
        load(tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match="has changed"):
        load(tmp_path)


@on_both
def test_any_script_and_any_length_gets_a_tree(name):
    texts = [("猫",), ("猫", "が", "寝る", "。"), ("القط", "", "😀", "İ"), ("a",) * 300]
    for found in learnt(name).parse([Sentence(words) for words in texts]).sentences:
        assert len(found.tags) == len(found)
        if name == "biaffine":
            assert found.heads.count(0) == found.relations.count("root") == 1
        else:
            assert found.brackets[0] == Bracket("ROOT", 0, len(found))
            assert all(bracket.label != "ROOT" for bracket in found.brackets[1:])
    assert learnt(name).parse([]).sentences == []
    assert learnt(name).parse([Sentence(())]).sentences[0].words == ()


def test_a_rare_word_has_no_vector_of_its_own_and_no_cue_that_is_its_alone():
    words = ("The", "the", "cat", "hat", "cat", "zoo")
    tree = Sentence(words, None, None, (0, 1, 1, 1, 1, 1), ("root", *["dep"] * 5))
    trained = train("biaffine", [tree], rare_threshold=1)
    assert trained.parser.vocabulary.words == ("cat", "the")
    assert set(trained.parser.vocabulary.cues) == {"=Ll", ">1t", ">2at"}
    assert trained.tally == {"training sentences without tags to learn from": 1}
    assert not trained.parser.parse([Sentence(words)]).tagged


def test_crossing_arcs_are_learnt_and_several_roots_are_joined():
    crossing = Sentence(tuple("abcd"), tuple("WXYZ"), None, (3, 4, 0, 3), ("x", "y", "root", "z"))
    roots = Sentence(tuple("ef"), tuple("WX"), None, (0, 0), ("root", "root"))
    trained = train("biaffine", [crossing] * 20 + [roots], epochs=25, dropout=0)
    assert trained.parser.parse([Sentence(crossing.words)]).sentences == [crossing]
    assert trained.tally == {"training trees with several roots: joined under one": 1}


def test_chains_flat_phrases_and_function_labels_are_learnt():
    spans = [("ROOT", 0, 5), ("S", 0, 5), ("NP-SBJ", 0, 1), ("VP", 1, 5), ("S", 2, 5), ("VP", 2, 5)]
    tree = Sentence(tuple("abcde"), tuple("VWXYZ"), brackets=tuple(Bracket(*s) for s in spans))
    long = Sentence(("a",) * 501, ("V",) * 501, brackets=(Bracket("ROOT", 0, 501),))
    trained = train("span", [tree] * 20 + [long], epochs=25, dropout=0)
    assert trained.parser.parse([Sentence(tree.words)]).sentences == [tree]
    assert trained.tally == {"training sentences left out: more than 500 words": 1}
    short = trained.parser.parse([Sentence(tree.words)], Decoding(max_length=4))
    assert short.sentences[0].brackets is None
    assert short.tally == {"sentences unparsed: more than 4 words": 1}


def test_the_span_loss_has_the_gradient_that_it_claims():
    parser, trees = learnt("span"), sorted(held_out(), key=len)[:2]
    batch = Corpus(trees, parser.vocabulary).batch(np.arange(2))
    gold = np.array([(n, *p[:2]) for n in (0, 1) for p in parser.pairs_of(trees[n], Tally())])
    size = len(trees[1]) + 1
    scores = torch.tensor(np.random.default_rng(0).normal(size=(2, size, size)), requires_grad=True)
    assert torch.autograd.gradcheck(lambda values: parser.tree_loss(values, batch, gold), scores)


def test_dropout_keeps_the_mean_of_tensors_of_any_size():
    drop = dropout(0.25, np.random.default_rng(0), Hardware.named())
    for size in (50_000, 600_000, 1_100_000, 1_500_000):
        for _ in range(5):
            kept = drop(torch.ones(size))
            assert float(kept.mean()) == pytest.approx(1, abs=0.02)
            assert float((kept == 0).float().mean()) == pytest.approx(0.25, abs=0.02)
