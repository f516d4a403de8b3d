import dataclasses
import json
import subprocess
import sys

import pytest

from parsesweep.datasets.labels import strip_functions
from parsesweep.datasets.readers.trees import read_trees
from parsesweep.datasets.sentence import Bracket, Sentence
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError
from parsesweep.parsers.pcfgla import parser as pcfgla
from parsesweep.parsers.pcfgla.model import ARRAYS_FILE
from parsesweep.parsers.pcfgla.settings import Decoding, Settings
from parsesweep.parsers.protocol import MODEL_FILE
from parsesweep.parsers.registry import architecture_named, description_of
from parsesweep.stats.scoring.brackets import bracket_scores
from tests.conftest import ROOT

from .treebanks import random_treebank, trained_on, tree

TRAIN, DEV = random_treebank(200), random_treebank(30, seed=1)
GOLD = Decoding(tags="gold")


@pytest.fixture(scope="module")
def parser():
    return trained_on(TRAIN, cycles=3).parser


def saved(parser, folder):
    folder.mkdir(exist_ok=True)
    parser.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Checkpoints:
    def __init__(self, state=None):
        self.state = state
        self.offered = []

    def load(self):
        return self.state

    def save(self, state):
        self.offered.append(state())


def test_the_seed_alone_decides_the_bytes(parser, tmp_path):
    other = saved(trained_on(TRAIN, cycles=3, seed=2).parser, tmp_path / "other")
    again = saved(trained_on(TRAIN, DEV, cycles=3).parser, tmp_path / "again")
    assert again == saved(parser, tmp_path / "first")
    assert again[ARRAYS_FILE] != other[ARRAYS_FILE]


@pytest.mark.parametrize("decoding", [None, GOLD, Decoding(decoder="viterbi")])
def test_a_loaded_model_parses_alike_in_any_order(parser, tmp_path, decoding):
    files = saved(parser, tmp_path)
    name = description_of(tmp_path)["architecture"]
    loaded = architecture_named(name).implementation.load(tmp_path, "cpu", 1)
    assert (
        loaded.parse(DEV[::-1], decoding).sentences[::-1] == parser.parse(DEV, decoding).sentences
    )
    assert saved(loaded, tmp_path) == files


@pytest.mark.parametrize("cycles", [0, 3])
def test_a_run_resumed_after_any_cycle_ends_as_an_undisturbed_one(tmp_path, cycles):
    checkpoints = Checkpoints()
    whole = trained_on(TRAIN, DEV, checkpoints, cycles=cycles)
    assert len(checkpoints.offered) == max(cycles, 1)
    for done, state in enumerate(checkpoints.offered, 1):
        later = Checkpoints(state)
        resumed = trained_on(TRAIN, DEV, later, cycles=cycles)
        assert later.offered == checkpoints.offered[done:]
        assert (resumed.curve, resumed.facts) == (whole.curve, whole.facts)
        assert saved(resumed.parser, tmp_path) == saved(whole.parser, tmp_path)


def test_a_damaged_or_foreign_checkpoint_is_ignored_and_counted(parser, tmp_path):
    foreign = Checkpoints()
    trained_on(TRAIN, checkpoint=foreign, cycles=3, seed=2)
    for state in (foreign.offered[0], b"rubbish"):
        trained = trained_on(TRAIN, checkpoint=Checkpoints(state), cycles=3)
        assert saved(trained.parser, tmp_path) == saved(parser, tmp_path)
        assert trained.tally == {"checkpoints ignored: damaged or from another run": 1}


def test_each_cycle_reports_likelihood_and_f1():
    reported = []
    trained = trained_on(
        TRAIN,
        DEV,
        report=lambda step, metrics: reported.append({"step": step, **metrics}),
        cycles=2,
    )
    assert reported == trained.curve
    assert [point["step"] for point in reported] == [1, 2]
    assert reported[0]["log_likelihood"] < reported[1]["log_likelihood"] < 0
    assert reported[1]["dev_f1"] > 50


@pytest.mark.parametrize("name", [MODEL_FILE, ARRAYS_FILE])
@pytest.mark.parametrize("damage", ["missing", "cut", "changed", "list"])
def test_a_damaged_model_is_an_input_error(parser, tmp_path, name, damage):
    data = saved(parser, tmp_path)[name]
    changed = data.replace(b"dog", b"dig") if name == MODEL_FILE else data[:-9] + b"123456789"
    (tmp_path / name).unlink()
    if damage != "missing":
        contents = {"cut": data[:-20], "changed": changed, "list": b"[]"}
        (tmp_path / name).write_bytes(contents[damage])
    with pytest.raises(InputError, match="damaged"):
        pcfgla.load(tmp_path)


def test_another_architectures_model_is_refused(tmp_path):
    (tmp_path / MODEL_FILE).write_text(json.dumps({"architecture": "graph", "format": 1}))
    with pytest.raises(InputError, match="not a pcfgla model"):
        pcfgla.load(tmp_path)


def test_with_its_own_tags_it_never_looks_at_the_input_tree(parser):
    misled = [dataclasses.replace(sentence, tags=("C",) * len(sentence)) for sentence in DEV]
    bare = [Sentence(sentence.words) for sentence in DEV]
    assert parser.parse(misled) == parser.parse(bare)


def test_gold_tags_are_kept_even_against_the_words(parser):
    sentences = [dataclasses.replace(sentence, words=("the",) * len(sentence)) for sentence in DEV]
    parses = parser.parse(sentences, GOLD)
    assert [sentence.tags for sentence in parses.sentences] == [sentence.tags for sentence in DEV]
    assert not parses.tally


def test_the_fallbacks_when_gold_tags_allow_no_parse(parser):
    # No tree ends in D. The first two tags are possible, though the words speak against them.
    sentence = Sentence(("ran", "dog", "the", "cat"), ("N", "V", "D", "D"))
    no_parse = "sentences whose gold tags allow no parse: fallback "

    fewest = parser.parse([sentence], GOLD)
    assert fewest.sentences[0].tags == ("N", "V", "D", "N")
    assert fewest.tally == {no_parse + "fewest-tags": 1, "gold tags given up": 1}

    own = parser.parse([sentence], Decoding(tags="gold", fallback="own-tags"))
    assert own.sentences == parser.parse([sentence]).sentences
    changed = sum(a != b for a, b in zip(own.sentences[0].tags, sentence.tags, strict=True))
    assert own.tally == {no_parse + "own-tags": 1, "gold tags given up": changed}

    none = parser.parse([sentence], Decoding(tags="gold", fallback="unparsed"))
    assert none.sentences == [Sentence(sentence.words)]
    assert none.tally == {"sentences unparsed: their gold tags allow no tree": 1}


def test_many_impossible_gold_tags_still_give_a_tree(parser):
    # Two conjunctions are never neighbours, so at least half of these must go.
    parses = parser.parse([Sentence(("and",) * 61, ("C",) * 61)], GOLD)
    assert parses.sentences[0].brackets
    assert parses.tally["gold tags given up"] == 31


def test_an_unknown_gold_tag_frees_that_word_alone(parser):
    parses = parser.parse([Sentence(("ran", "dog", "the", "cat"), ("N", "V", "?", "N"))], GOLD)
    assert parses.sentences[0].tags == ("N", "V", "D", "N")
    assert parses.tally["gold tags not seen in training"] == parses.tally["gold tags given up"] == 1


def test_gold_tags_must_be_there(parser):
    with pytest.raises(InputError, match=r"in\.txt:3: gold tags are missing"):
        parser.parse([Sentence(("dog",), file="in.txt", line=3)], GOLD)


def test_unparsed_sentences_keep_their_place_and_are_counted(parser):
    long = Sentence(("dog",) * 500, ("N",) * 500, group="a")
    parses = parser.parse([Sentence(()), long, Sentence(("dog",))])
    assert parses.sentences == [
        Sentence(()),
        Sentence(long.words, group="a"),
        tree("(ROOT (NP (N dog)))"),
    ]
    assert parses.tally == {
        "sentences unparsed: no words": 1,
        "sentences unparsed: more than 200 words": 1,
    }
    assert parser.parse([]).sentences == []


def test_500_words_are_parsed_if_allowed_and_a_chart_is_bounded(parser):
    words = ("the", "dog", "saw", "cat", "and") * 99 + ("the", "dog", "saw", "the", "cat")
    sentences = [Sentence(words), Sentence(words * 20)]
    parses = parser.parse(sentences, Decoding(max_length=10_000))
    assert parses.sentences[0].brackets[0] == ("ROOT", 0, 500)
    assert parses.tally["sentences unparsed: too long for the chart's memory"] == 1


@pytest.mark.parametrize("cycles", [0, 3])
@pytest.mark.parametrize(
    "texts",
    [
        ["(T w)"],
        ["(S (A a) (B b))", "(NP (C c) (C c) (C c))", "(D d)"],
        ["(X (A a) (B b)) (C c) (Y (D d))"],
        ["(ROOT (A (B (C (D (E (T w)))))))", "(ROOT (F (F (U u) (A (A a)))))"],
    ],
    ids=["no phrases", "several tops", "no top", "long chains"],
)
def test_trees_come_out_in_the_shape_that_was_trained(texts, cycles):
    sentences = [tree(text) for text in texts]
    parses = trained_on(sentences * 5, cycles=cycles, rare_threshold=0).parser.parse(sentences)
    assert [(s.tags, set(s.brackets)) for s in parses.sentences] == [
        (s.tags, set(s.brackets)) for s in sentences
    ]


def test_a_length_that_no_tree_has_is_unparsed():
    parses = trained_on([tree("(S (A a) (B b))")], cycles=1).parser.parse([Sentence(("a",) * 3)])
    assert parses.tally == {"sentences unparsed: the grammar allows no tree": 1}


def test_training_counts_sentences_without_trees_and_refuses_bad_ones():
    trained = trained_on([Sentence(("a",)), *TRAIN], cycles=0)
    assert trained.tally == {"training sentences left out: no constituency tree": 1}
    with pytest.raises(InputError, match="no constituency trees"):
        trained_on([])
    with pytest.raises(InputError, match="crosses"):
        trained_on([Sentence(("a",), ("T",), brackets=(Bracket("S", 0, 2),))])


@pytest.mark.parametrize(
    ("cls", "key", "value"),
    [
        (Settings, "cycles", -1),
        (Settings, "seed", -1),
        (Settings, "split_noise", 0),
        (Settings, "rule_smoothing", float("nan")),
        (Decoding, "tags", "silver"),
        (Decoding, "coarse_pruning", 1),
        (Decoding, "max_length", 0),
    ],
)
def test_settings_out_of_range_are_refused(cls, key, value):
    with pytest.raises(ValueError, match=key):
        cls(**{key: value})


def test_the_settings_import_no_numba_and_the_parser_no_torch():
    program = (
        "import sys, parsesweep.parsers.pcfgla.settings\n"
        "assert not {'numba', 'pydantic'} & set(sys.modules)\n"
        "import parsesweep.parsers.pcfgla.parser\n"
        "assert not {'torch', 'pydantic', 'parsesweep.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_substates_beat_the_treebank_grammar_on_english(shared):
    def read(name, size):
        trees = read_trees(shared / "benchmark/constituency" / name)
        return [strip_functions(next(trees), TreeSettings()) for _ in range(size)]

    train, dev = read("train.mrg", 1500), read("dev.mrg", 100)
    plain, split = (
        bracket_scores(dev, trained_on(train, cycles=cycles).parser.parse(dev).sentences)["f1"]
        for cycles in (0, 2)
    )
    assert split > plain + 8 > 55
