import dataclasses

import pytest

from parsesweep.datasets.corpus.spec import PARTS, TreebankSpec
from parsesweep.datasets.corpus.treebank import load_treebank
from parsesweep.datasets.generated import GeneratedSettings
from parsesweep.datasets.sampling.splits import make_splits
from parsesweep.datasets.sentence import Tally
from parsesweep.stats.inference.audit import audit, mean_length
from parsesweep.sweeps.study.profiling import add_split, profile_treebank

GROUPS = ["f", "m"]


def described(lengths=(10, 10), raw=(10, 10), largest=0.2, **changes):
    sizes = {
        name: {
            "sentences": 100,
            "tokens": 100 * length,
            "authors": 12,
            "two_largest_authors_share": largest if name == "f" else 0.2,
        }
        for name, length in zip(GROUPS, lengths, strict=True)
    }
    return {
        **dict.fromkeys(PARTS, sizes),
        "raw_length": dict(zip(GROUPS, raw, strict=True)),
        "shared": {"authors": 0, "documents": 0, "sentences": 0},
        "unknown_words": {"f": {"f": 0.1, "m": 0.3}, "m": {"f": 0.2, "m": 0.1}},
        "nonprojective": {"f": None, "m": None},
    } | changes


def rules(split):
    return {flag.rule: round(flag.size, 6) for flag in audit(split, GROUPS)}


def test_an_even_split_raises_no_flag():
    assert rules(described()) == {}


@pytest.mark.parametrize(
    ("lengths", "raw", "expected"),
    [
        ((10, 10.4), (10, 10), {"length": 0.4}),
        ((10, 10.2), (10, 10), {}),
        ((10, 12), (10, 11.3), {"length": 0.7}),
        ((10, 12), (10, 12), {}),
        ((10, 10), (10, 12), {}),
        ((11, 10), (10, 12), {"length": 1}),
    ],
)
def test_only_the_length_gap_that_balancing_added_is_flagged(lengths, raw, expected):
    assert rules(described(lengths, raw)) == expected


def test_anything_shared_by_train_and_test_is_flagged():
    split = described(shared={"authors": 3, "documents": 0, "sentences": 1})
    assert rules(split) == {"shared authors": 3, "shared sentences": 1}


def test_two_authors_with_over_half_the_words_are_flagged():
    assert rules(described(largest=0.5)) == {}
    assert rules(described(largest=0.51)) == {"dominance f train": 0.51, "dominance f test": 0.51}


def test_rates_are_flagged_from_three_points_apart():
    assert rules(described(nonprojective={"f": 0.10, "m": 0.12})) == {}
    (flag,) = audit(described(nonprojective={"f": 0.10, "m": 0.14}), GROUPS)
    assert flag.text.endswith("f 10.0%, m 14.0%")
    unknown = {"f": {"f": 0.1, "m": 0.1}, "m": {"f": 0.1, "m": 0.15}}
    assert list(rules(described(unknown_words=unknown)).values()) == [0.05]


@pytest.fixture(scope="module")
def treebank():
    return load_treebank("t", TreebankSpec(generated=GeneratedSettings()))


def audited(treebank, balance):
    (split,) = make_splits(treebank, balance, 1)
    profile = profile_treebank(treebank, Tally())
    add_split(profile, treebank, {"balance": balance, "data_seed": 1}, split)
    return split, profile["splits"][0], audit(profile["splits"][0], treebank.groups)


@pytest.mark.parametrize(("balance", "flagged"), [("garimella", True), ("length-matched", False)])
def test_garimellas_longer_sentences_are_flagged_on_generated_data(treebank, balance, flagged):
    split, profiled, flags = audited(treebank, balance)
    lengths = [len(sentence) for part in PARTS for sentence in getattr(split, part)["male"]]
    assert mean_length(profiled, "male") == pytest.approx(sum(lengths) / len(lengths))
    assert any("male sentences" in f.text for f in flags if f.rule == "length") == flagged
    assert "shared authors" not in {flag.rule for flag in flags}


def test_a_split_by_sentence_is_flagged_for_its_shared_authors(treebank):
    *_, flags = audited(dataclasses.replace(treebank, split_by="sentence"), "random")
    assert {"shared authors", "shared documents"} <= {flag.rule for flag in flags}


def test_training_sets_of_equal_sentences_and_unequal_words_are_flagged():
    split = described(lengths=(27, 16), raw=(27, 16))
    assert rules(split) == {"words": 27 / 16}
    assert audit(split, GROUPS, trained=["all"]) == []


def test_halves_balance_only_their_training_sets():
    split = described(test=described(lengths=(10, 14))["test"])
    assert list(rules(split)) == ["length"]
    assert rules(split | {"data_half": 1}) == {}
