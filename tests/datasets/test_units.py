import dataclasses
import random

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from parsesweep.datasets.sampling.partition import partition
from parsesweep.datasets.sentence import Sentence
from parsesweep.datasets.translations import run_parallel, sampled_ids, share_ids
from parsesweep.datasets.units import Links
from parsesweep.stats.inference.units import units_of


def spoken(pairs):
    return [
        Sentence((f"w{n}",), author=f"s{a}", document=f"d{d}") for n, (a, d) in enumerate(pairs)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_linked_authors_are_the_connected_components_and_are_never_parted(seed):
    rng = random.Random(seed)
    pairs = [(author, rng.randrange(400)) for author in range(100) for _ in range(2)]
    graph = np.zeros((500, 500))
    graph[[a for a, _ in pairs], [100 + d for _, d in pairs]] = 1
    component = connected_components(graph, directed=False)[1]
    sentences = spoken(pairs)
    links = Links(sentences)
    found = {(links.author(s), component[int(s.author[1:])]) for s in sentences}
    assert len(found) == len(dict(found)) == len({*component[:100]}) < 100
    (parts,) = partition(sentences, "author", np.random.default_rng(seed))
    assert not {s.document for s in parts["train"]} & {s.document for s in parts["test"]}


def test_one_interviewer_links_nobody_and_other_talks_stay_linked():
    interviews = [(speaker, number) for number in range(1, 9) for speaker in (0, number)]
    sentences = spoken([*interviews, (20, 20), (21, 20)])
    links = Links(sentences)
    assert len(set(map(links.author, sentences))) == 10 and links.left_apart == 9


@pytest.mark.parametrize(("size", "blocks"), [(3, 1), (29, 2), (30, 3), (200, 20), (5000, 20)])
def test_sentences_without_ids_fall_into_contiguous_blocks(size, blocks):
    (units,) = units_of([[Sentence((f"w{n}",)) for n in range(size)]])
    assert (units.kind, units.named) == ("block", False)
    assert len(units.distinct[0]) == 1 + np.count_nonzero(np.diff(units.numbers)) == blocks
    assert np.ptp(np.bincount(units.distinct[1])) <= 1


def test_speakers_are_linked_across_the_test_sets_of_their_groups():
    first, second = units_of([spoken([(1, 1), (3, 2)]), spoken([(2, 1), (4, 3)])])
    assert list(first.numbers == second.numbers) == [True, False]


def treebank(ids, lengths):
    return sampled_ids(
        [
            dataclasses.replace(Sentence(("w",) * length), attributes={"sent_id": name})
            for name, length in zip(ids, lengths, strict=True)
        ]
    )


def test_translations_share_ids_and_counted_ids_must_have_like_lengths_too():
    rng = np.random.default_rng(1)
    first, unrelated = rng.integers(5, 40, (2, 1000))
    translated = first + rng.integers(-4, 5, 1000)
    counted, named = [f"test-s{n}" for n in range(1000)], [f"n{7 * n}" for n in range(1000)]
    assert share_ids(treebank(named, first), treebank(named[::2], unrelated[::2]))
    assert share_ids(treebank(counted, first), treebank(counted, translated))
    assert not share_ids(treebank(counted, first), treebank(counted, unrelated))
    assert not share_ids(treebank(named, first), treebank(counted, translated))
    assert run_parallel(first, translated) and not run_parallel(first, unrelated)
