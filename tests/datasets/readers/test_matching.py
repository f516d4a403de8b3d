"""Which sentence and word of malformed output stands for which of gold."""

import functools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsesweep.datasets.readers.malformed.sentences import match_sentences
from parsesweep.datasets.readers.malformed.words import match_words
from parsesweep.datasets.subsequence import common_subsequence

WORDS = st.lists(st.sampled_from("abc"), max_size=9).map(tuple)


@given(WORDS, WORDS)
def test_the_subsequence_is_as_long_as_by_recursion(left, right):
    @functools.cache
    def longest(a, b):
        if not a or not b:
            return 0
        return max(longest(a[1:], b), longest(a, b[1:]), (a[0] == b[0]) + longest(a[1:], b[1:]))

    pairs = list(common_subsequence(left, right))
    assert len(pairs) == longest(left, right)
    assert all(left[a] == right[b] for a, b in pairs)
    assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))


@pytest.mark.parametrize(
    ("gold", "written", "places"),
    [
        ("a a b", "x a b", [0, 1, 2]),
        ("I do n't know", "I don't know", [0, None, 3]),
        ("Hello", "Hi", [0]),
        ("a b c .", "x y z .", [None, None, None, 3]),
    ],
)
def test_changed_words_are_paired_only_where_that_is_clear(gold, written, places):
    assert match_words(gold.split(), written.split()) == places


def conversation(rng, size):
    """Every third sentence is one of two stock phrases."""
    return [
        tuple(f"w{int(rng.paretovariate(0.4))}" for _ in range(rng.randint(6, 12)))
        if number % 3
        else rng.choice([("yes", "."), ("no", ".")])
        for number in range(size)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_sentences_are_found_after_a_long_gap_though_each_is_damaged(seed):
    gold = conversation(random.Random(seed), 600)
    kept = [*range(101), *range(400, 600)]
    partners = match_sentences(gold, [(*gold[place], "more") for place in kept])
    assert partners == {place: number for number, place in enumerate(kept)}


def test_sentences_are_found_where_no_word_is_rare():
    rng = random.Random(3)
    gold = conversation(rng, 90) * 10
    kept = [place for place in range(len(gold)) if place > 100 or rng.random() < 0.6]
    partners = match_sentences(gold, [(*gold[place], "more") for place in kept])
    assert [gold[place] for place in sorted(partners, key=partners.get)] == [gold[n] for n in kept]


def test_sentences_are_found_in_any_order():
    rng = random.Random(1)
    gold = conversation(rng, 300)
    written = rng.sample(gold, len(gold))
    partners = match_sentences(gold, written)
    assert [written[partners[place]] for place in range(len(gold))] == gold


def test_of_two_answers_the_first_counts():
    gold = conversation(random.Random(2), 30)
    partners = match_sentences(gold, [words for words in gold for _ in range(2)])
    assert partners == {place: 2 * place for place in range(len(gold))}
