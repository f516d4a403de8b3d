import functools
import itertools
from collections import Counter

import pytest

from parsesweep.datasets.corpus.spec import TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.generated import GeneratedSettings
from parsesweep.datasets.sampling.splits import make_splits
from parsesweep.infra.errors import InputError
from parsesweep.sweeps.study.file import load_study

METHODS = ["garimella", "length-matched", "random", "none"]
UNITS = ["author", "document", "sentence"]


@functools.cache
def treebank(authors=80, **spec):
    return load_treebank("t", TreebankSpec(generated=GeneratedSettings(authors=authors), **spec))


def ids(sentences):
    return {sentence.attributes["sent_id"] for sentence in sentences}


def parts_of(split):
    return split.train, split.dev, split.test


@pytest.mark.parametrize("balance", METHODS)
@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("folds", [None, 5])
def test_no_unit_is_in_two_parts_and_every_sentence_is_accounted_for(balance, unit, folds):
    bank = treebank(split_by=unit, folds=folds)
    for split in make_splits(bank, balance, 1):
        units = [
            {getattr(s, unit, s.attributes["sent_id"]) for found in part.values() for s in found}
            for part in parts_of(split)
        ]
        assert not any(a & b for a, b in itertools.combinations(units, 2))
        used = sum(len(part["all"]) for part in parts_of(split))
        left_out = sum(count for note, count in split.tally.items() if "left out" in note)
        assert used + left_out == len(bank.sentences)


@pytest.mark.parametrize("balance", METHODS[:3])
def test_groups_and_the_generic_set_have_one_size_and_generic_is_half_of_each(balance):
    (split,) = make_splits(treebank(), balance, 1)
    for part in parts_of(split):
        assert len(part["female"]) == len(part["male"]) == len(ids(part["generic"]))
        shares = [len(ids(part["generic"]) & ids(part[name])) for name in ("female", "male")]
        assert sum(shares) == len(part["generic"]) and abs(shares[0] - shares[1]) <= 1


@pytest.mark.parametrize("limit", [None, 100])
def test_length_matching_holds_in_every_part_also_after_sampling(limit):
    (split,) = make_splits(treebank(train_sentences=limit), "length-matched", 1)
    for part in parts_of(split):
        female, male, generic = (Counter(map(len, part[n])) for n in ("female", "male", "generic"))
        assert female == male == generic
    assert limit is None or {len(found) for found in split.train.values()} == {limit}


def test_each_group_is_split_80_10_10():
    (split,) = make_splits(treebank(split_by="sentence"), "none", 1)
    assert [len(part["female"]) for part in parts_of(split)] == [400, 50, 50]
    assert [len(part["male"]) for part in parts_of(split)] == [1200, 150, 150]


def test_cross_validation_tests_every_sentence_once():
    bank = treebank(folds=5)
    tested = [s for split in make_splits(bank, "none", 1) for s in split.test["all"]]
    assert len(tested) == len(ids(tested)) == len(bank.sentences)


def test_the_data_seed_alone_decides_the_split():
    first, again, other = (make_splits(treebank(), "random", seed) for seed in (1, 1, 2))
    assert first == again
    assert ids(first[0].test["all"]) != ids(other[0].test["all"])


def test_a_group_with_too_few_authors_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"group 'female' has 2 author.*halves"):
        make_splits(treebank(authors=8), "random", 1)
    assert make_splits(treebank(authors=12), "random", 1)


@pytest.mark.parametrize("name", ["is_icepahc", "ja_keyaki", "de_pcc"])
def test_constituency_treebanks_have_600_test_trees_and_5000_for_training(catalog_data, name):
    bank = load_treebank(name, load_study("replicability").study.treebanks[name])
    (split,) = make_splits(bank, "none", 1)
    assert len(split.test["all"]) >= 600
    assert (len(split.train["all"]) == 5000) == (name != "de_pcc")
    assert not {s.document for s in split.test["all"]} & {s.document for s in split.train["all"]}
